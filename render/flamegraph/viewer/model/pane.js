// A pane is a tree as it is shown: one side of its weights, an order of siblings, and a direction.
// The graph has one pane, or two for a function's callees and its callers.

import { OMITTED_NAME } from "./tree.js";

/** @import { Tree } from "./tree.js" */

/** @typedef {{ pane: Pane, node: number }} Frame */

/**
 * A zoomed frame. With `band`, only its children from one position up to another are zoomed to.
 * @typedef {Frame & { band?: [from: number, to: number] }} Zoom
 */

/** @param {Zoom} zoom */
export function isZoomed({ node, band }) {
  return node > 0 || band !== undefined;
}

export class Pane {
  /**
   * @param {Tree} tree
   * @param {object} how
   * @param {string} how.side
   * @param {string} how.order
   * @param {boolean} how.showsCallers  a frame's children are its callers
   * @param {boolean} how.growsDown
   */
  constructor(tree, { side, order, showsCallers, growsDown }) {
    this.tree = tree;
    this.side = side;
    this.weights = tree.weights(side);
    this.order = order;
    this.showsCallers = showsCallers;
    this.growsDown = growsDown;
    // A differential flame chart has start times for AFTER only.
    this.start = order === "time" && this.weights === tree.after ? tree.start : null;
    this.clocked = this.start && tree.clocked;
    /** @type {Map<number, number[]>} */
    this.sorted = new Map();
  }

  /** @param {number} node */
  weight(node) {
    return Number(this.weights.total[node]);
  }

  /**
   * A frame's weight, or in a flame chart with a clock its length in ns.
   * @param {number} node
   */
  width(node) {
    const { start, clocked } = this;
    return start && clocked ? Number(clocked.end[node] - start[node]) : this.weight(node);
  }

  /**
   * The children that have a width, from left to right.
   * @param {number} node
   */
  children(node) {
    let children = this.sorted.get(node);
    if (!children) {
      children = this.tree.children(node).filter((child) => this.weights.total[child] > 0n);
      if (this.order !== "time" && children.length > 1)
        children.sort((a, b) => this.#compare(a, b));
      this.sorted.set(node, children);
    }
    return children;
  }

  /**
   * Whether the node only keeps the place of frames that were left out of the file.
   * @param {number} node
   */
  isPlaceholder(node) {
    return this.tree.name[node] === OMITTED_NAME && !this.tree.firstChild[node];
  }

  /**
   * The weight between a frame's left edge and its first child. In order of name, "a" sorts before
   * "a;b", so the frame's self weight lies to the left of its children.
   * @param {number} node
   */
  indent(node) {
    return this.order === "name" && node > 0 ? Number(this.weights.self[node]) : 0;
  }

  /**
   * The frames that fill the width under this zoom.
   * @param {Zoom} zoom
   */
  zoomed({ node, band }) {
    return band ? this.children(node).slice(...band) : [node];
  }

  /**
   * The weight that fills the width under this zoom.
   * @param {Zoom} zoom
   */
  zoomedWeight(zoom) {
    const nodes = this.zoomed(zoom);
    const { total } = this.weights;
    if (!this.start || this.clocked) return nodes.reduce((sum, node) => sum + total[node], 0n);
    const last = nodes[nodes.length - 1];
    return this.start[last] + total[last] - this.start[nodes[0]];
  }

  /**
   * The width of the zoomed frames, in the unit of width().
   * @param {Zoom} zoom
   */
  zoomedWidth(zoom) {
    const interval = this.interval(zoom);
    return interval ? interval[1] - interval[0] : Number(this.zoomedWeight(zoom));
  }

  /**
   * When the zoomed frames ran, if this is a flame chart with a clock.
   * @param {Zoom} zoom
   * @returns {[from: number, to: number] | null}
   */
  interval(zoom) {
    const { start, clocked } = this;
    if (!start || !clocked) return null;
    const nodes = this.zoomed(zoom);
    return [Number(start[nodes[0]]), Number(clocked.end[nodes[nodes.length - 1]])];
  }

  /**
   * @param {number} a
   * @param {number} b
   */
  #compare(a, b) {
    const byName = this.tree.name[a] - this.tree.name[b];
    if (this.order === "name") return byName;
    const placeholdersLast = Number(this.isPlaceholder(a)) - Number(this.isPlaceholder(b));
    return placeholdersLast || this.weight(b) - this.weight(a) || byName;
  }
}
