// The call tree, as parallel arrays with an element for each node. Node 0 is the root, and a parent
// comes before its children, so one loop forwards or backwards visits callers or callees first.

/** Two name ids are reserved. The other ids follow in byte order of their names. */
export const ROOT_NAME = 0;
export const OMITTED_NAME = 1;
/** Above any name id: a file holds a million frames at most, with a few forms of each name. */
const NAME_LIMIT = 2 ** 24;

/**
 * Weights are whole multiples of the profile's divisor, so that every sum is exact.
 * @typedef {{ self: bigint[], total: bigint[] }} Weights
 */

/**
 * @typedef {object} Nodes
 * @property {number[]} parent
 * @property {number[]} name
 * @property {bigint[]} after  self weights
 * @property {bigint[] | null} before  self weights of a differential's first profile
 * @property {bigint[] | null} start  where each frame of a flame chart begins
 * @property {Clocked | null} [clocked]  if this is given, `start` is a time in ns
 * @property {Origin} [origin]
 */

/**
 * Where each frame ends, and on which track it is, in a flame chart that has a clock.
 * @typedef {object} Clocked
 * @property {bigint[]} end
 * @property {number[]} lift  the number of rows that the tracks below take up
 */

/**
 * @typedef {object} Origin
 * @property {Tree} source  the tree from which this one was made
 * @property {Int32Array} copies  for each node of `source`, the node here that got its self weight,
 *   or -1 if none was recorded, in which case it counts as going with its parent
 */

export class Tree {
  /** @param {Nodes} nodes */
  constructor({ parent, name, after, before, start, clocked, origin }) {
    this.size = parent.length;
    this.parent = parent;
    this.name = name;
    this.start = start;
    this.clocked = clocked;
    this.origin = origin;
    this.after = sumWeights(parent, after);
    this.before = before && sumWeights(parent, before);
    this.firstChild = new Int32Array(this.size);
    this.nextSibling = new Int32Array(this.size);
    for (let node = this.size - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[parent[node]];
      this.firstChild[parent[node]] = node;
    }
  }

  /** @param {number} node */
  children(node) {
    const children = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) {
      children.push(child);
    }
    return children;
  }

  /**
   * The nodes from the root to `node`, both included.
   * @param {number} node
   */
  path(node) {
    const path = [node];
    while (node > 0) {
      node = this.parent[node];
      path.push(node);
    }
    return path.reverse();
  }

  /** @param {number} node */
  endsStack(node) {
    return Boolean(this.after.self[node] || this.before?.self[node]);
  }

  /** @param {string} side */
  weights(side) {
    return side === "before" && this.before ? this.before : this.after;
  }

  /**
   * Follows the origins back to the first tree. `copies` gives, for each node of that source, the
   * node of this tree that has its self weight, or -1 if none has.
   * @returns {{ source: Tree, copies: Int32Array }}
   */
  fromSource() {
    if (!this.origin) return { source: this, copies: new Int32Array(this.size).map((_, i) => i) };
    const step = this.origin.copies.slice();
    const { parent } = this.origin.source;
    for (let node = 1; node < step.length; node++) {
      if (step[node] < 0) step[node] = step[parent[node]];
    }
    const { source, copies } = this.origin.source.fromSource();
    return { source, copies: copies.map((copy) => (copy < 0 ? -1 : step[copy])) };
  }

  /**
   * Flags the stacks of the first tree that pass through a chosen frame of this one.
   * @param {(node: number) => boolean} isChosen
   */
  stacksThrough(isChosen) {
    const flags = new Uint8Array(this.size);
    for (let node = 0; node < this.size; node++) {
      flags[node] = flags[this.parent[node]] || Number(isChosen(node));
    }
    return new Uint8Array(this.fromSource().copies.map((copy) => (copy < 0 ? 0 : flags[copy])));
  }
}

/**
 * @param {number[]} parent
 * @param {bigint[]} self
 * @returns {Weights}
 */
export function sumWeights(parent, self) {
  const total = self.slice();
  for (let node = parent.length - 1; node > 0; node--) {
    const sum = total[parent[node]];
    // A parent with one child and no self weight shares the child's bigint, which saves making one.
    total[parent[node]] = sum === 0n ? total[node] : sum + total[node];
  }
  return { self, total };
}

/** Makes a new tree out of the frames and weights of another. */
export class TreeBuilder {
  /**
   * @param {Tree} source
   * @param {number} rootName
   */
  constructor(source, rootName = ROOT_NAME) {
    this.source = source;
    this.copies = new Int32Array(source.size).fill(-1);
    /** @type {Nodes} */
    this.nodes = {
      parent: [0],
      name: [rootName],
      after: [0n],
      before: source.before && [0n],
      start: null,
      origin: { source, copies: this.copies },
    };
    // Most frames are an only child, so only the later siblings need a look-up table.
    this.firstChild = [0];
    /** @type {Map<number, number>} */
    this.laterChildren = new Map();
  }

  /**
   * Adds a frame, whether or not the parent already has one of that name.
   * @param {number} parent
   * @param {number} name
   */
  append(parent, name) {
    this.firstChild.push(0);
    this.nodes.name.push(name);
    this.nodes.after.push(0n);
    this.nodes.before?.push(0n);
    return this.nodes.parent.push(parent) - 1;
  }

  /**
   * The parent's child of that name, added if it is new.
   * @param {number} parent
   * @param {number} name
   */
  child(parent, name) {
    const first = (this.firstChild[parent] ||= this.append(parent, name));
    if (this.nodes.name[first] === name) return first;

    const key = parent * NAME_LIMIT + name;
    let child = this.laterChildren.get(key);
    if (child === undefined) this.laterChildren.set(key, (child = this.append(parent, name)));
    return child;
  }

  /**
   * Adds the self or total weight of a node of the source to the self weight of `node`.
   * @param {number} node
   * @param {number} sourceNode
   * @param {keyof Weights} part
   */
  addWeight(node, sourceNode, part) {
    const { after, before } = this.nodes;
    this.copies[sourceNode] = node;
    after[node] += this.source.after[part][sourceNode];
    if (before && this.source.before) before[node] += this.source.before[part][sourceNode];
  }

  finish() {
    return new Tree(this.nodes);
  }
}
