// Searching. The expression is tried once on each name, and the matching frames are then found in
// the tree, so frames that are too narrow to draw count too.

import { isZoomed } from "./pane.js";

/** @import { Frame, Pane, Zoom } from "./pane.js" */

export const BAD_EXPRESSION = "Bad regular expression: ";

/**
 * Throws a SyntaxError for a bad expression. A ".*" at either end is dropped: it changes no
 * result, and multiplies the time by the length of a name.
 * @param {string} search
 * @param {boolean} ignoresCase
 */
export function compileSearch(search, ignoresCase) {
  const { source, flags } = new RegExp(search, ignoresCase ? "i" : "");
  const trimmed = source.replace(/^(\.\*\??)+|(\\.)|(\.\*\??)+$/g, "$2");
  return new RegExp(trimmed, flags);
}

/**
 * Flags the names that match. A worker gets this function as text, so it must call no other.
 * @param {string[]} labels
 * @param {RegExp} expression
 */
export function matchNames(labels, expression) {
  const matched = new Uint8Array(labels.length);
  for (let id = 0; id < labels.length; id++) matched[id] = Number(expression.test(labels[id]));
  return matched;
}

/**
 * The matches among the zoomed frames and their descendants.
 * @param {Matches[]} matches
 * @param {Zoom} zoom
 * @returns {Frame[]}
 */
export function matchingFrames(matches, zoom) {
  const shown = isZoomed(zoom) ? matches.filter(({ pane }) => pane === zoom.pane) : matches;
  return shown.flatMap((each, index) =>
    each
      .nodesUnder(each.pane.zoomed(zoom))
      // A function's callers and callees share their root.
      .filter((node) => node > 0 || index === 0)
      .map((node) => ({ pane: each.pane, node })),
  );
}

/** The frames of one pane whose names match. */
export class Matches {
  /**
   * @param {Pane} pane
   * @param {Uint8Array} names  from matchNames
   * @param {boolean[]} isWaker
   */
  constructor(pane, names, isWaker) {
    const { tree, weights } = pane;
    this.pane = pane;
    this.names = names;
    this.isWaker = isWaker;
    this.count = 0;
    /** Flags the frames that match or lead to a match. */
    this.leadsToMatch = new Uint8Array(tree.size);
    const { leadsToMatch } = this;
    const { name, parent } = tree;
    for (let node = tree.size - 1; node >= 0; node--) {
      if (names[name[node]] && weights.total[node] > 0n) {
        this.count++;
        for (let up = node; !leadsToMatch[up]; up = parent[up]) leadsToMatch[up] = 1;
      }
    }
  }

  /** @param {number} node */
  has(node) {
    return this.names[this.pane.tree.name[node]] === 1;
  }

  /**
   * Whether the frame matches and is a waker, or matches and is none.
   * @param {number} node
   * @param {boolean} isWaker
   */
  hasAs(node, isWaker) {
    return this.has(node) && Boolean(this.isWaker[this.pane.tree.name[node]]) === isWaker;
  }

  /**
   * The matches among these frames and their descendants.
   * @param {number[]} roots
   * @param {(node: number) => boolean} [isEnd]  leave out what such a frame leads to
   */
  nodesUnder(roots, isEnd) {
    const { tree } = this.pane;
    const nodes = roots.filter((node) => this.leadsToMatch[node]);
    // The list grows while it is read.
    for (const node of nodes) {
      if (isEnd?.(node)) continue;
      for (let child = tree.firstChild[node]; child; child = tree.nextSibling[child]) {
        if (this.leadsToMatch[child]) nodes.push(child);
      }
    }
    return nodes.filter((node) => this.has(node));
  }

  /**
   * The weight of the stacks that have a match in these frames or their descendants, each once.
   * @param {number[]} roots
   * @param {boolean} ofWakers  count the wakers that match, in place of all other frames
   */
  weightUnder(roots, ofWakers = false) {
    const { total } = this.pane.weights;
    const counts = (/** @type {number} */ node) => this.hasAs(node, ofWakers);
    return this.nodesUnder(roots, counts)
      .filter(counts)
      .reduce((sum, node) => sum + total[node], 0n);
  }
}
