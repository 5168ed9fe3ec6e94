// The rows of the table: the weights of all frames that share a name, added up.

import { OMITTED_NAME } from "./tree.js";

/** @import { Tree, Weights } from "./tree.js" */

/**
 * @typedef {object} FunctionRow
 * @property {number} name
 * @property {bigint} self  in a differential, of the later profile
 * @property {bigint} total  recursion counted once
 * @property {bigint} selfBefore
 * @property {bigint} totalBefore
 * @property {bigint} selfChange
 * @property {bigint} totalChange
 */

/** @typedef {keyof FunctionRow} Column */

/**
 * @param {Tree} tree
 * @param {boolean} negate  the profiles of a differential were given in the opposite order
 * @returns {FunctionRow[]}
 */
export function functionRows(tree, negate) {
  const isSwapped = negate && tree.before !== null;
  const later = sumByName(tree, tree.weights(isSwapped ? "before" : "after"));
  const earlier = tree.before ? sumByName(tree, isSwapped ? tree.after : tree.before) : later;
  later.delete(OMITTED_NAME);
  return [...later]
    .map(([name, { self, total }]) => {
      const { self: selfBefore = 0n, total: totalBefore = 0n } = earlier.get(name) ?? {};
      const [selfChange, totalChange] = [self - selfBefore, total - totalBefore];
      return { name, self, total, selfBefore, totalBefore, selfChange, totalChange };
    })
    .filter((row) => row.total + row.totalBefore > 0n);
}

/**
 * Walks the tree depth first. Only the outermost frame of a name in a stack adds to its total.
 * @param {Tree} tree
 * @param {Weights} weights
 */
function sumByName(tree, weights) {
  /** @type {Map<number, { self: bigint, total: bigint }>} */
  const sums = new Map();
  const open = new Int32Array(tree.name.reduce((a, b) => Math.max(a, b)) + 1);
  let node = tree.firstChild[0];
  while (node) {
    const name = tree.name[node];
    let sum = sums.get(name);
    if (!sum) sums.set(name, (sum = { self: 0n, total: 0n }));
    sum.self += weights.self[node];
    if (open[name]++ === 0) sum.total += weights.total[node];
    let next = tree.firstChild[node];
    for (; node && !next; node = tree.parent[node]) {
      open[tree.name[node]]--;
      next = tree.nextSibling[node];
    }
    node = next;
  }
  return sums;
}

/**
 * In the "usual" order, names ascend, weights descend, and changes descend by their absolute size.
 * Ties go to the row with the larger total.
 * @param {FunctionRow[]} rows
 * @param {Column} column
 * @param {string} sort  "usual", "ascending" or "descending"
 */
export function sortRows(rows, column, sort = "usual") {
  const rank = (/** @type {FunctionRow} */ row) => {
    const value = Number(row[column]);
    if (sort === "usual") return column === "name" ? value : -Math.abs(value);
    return sort === "ascending" ? value : -value;
  };
  return rows.sort((a, b) => rank(a) - rank(b) || Number(b.total - a.total) || a.name - b.name);
}
