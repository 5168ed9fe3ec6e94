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

const FNV_PRIME = 0x01000193;

/** @param {string} text */
function hashText(text) {
  let hash = text.length + 1;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), FNV_PRIME);
  return hash;
}

/**
 * @param {number} stackHash
 * @param {number} nameHash
 */
function extendHash(stackHash, nameHash) {
  return Math.imul(stackHash ^ (stackHash >>> 15), 0x2c1b3c6d) ^ nameHash;
}

/**
 * A function's callers and its callees may have the same stack, and must not be confused.
 * @param {Pane} pane
 */
function rootHash(pane) {
  return pane.showsCallers ? 2 : 1;
}

/**
 * Names a zoom in a few characters: "HASH", "HASH.N" or "HASH.N.FROM.TO".
 *
 * HASH is a hash of the names on the frame's stack, so a link survives a change of order and a new
 * recording of the same program. N counts the earlier frames with the same hash, of which a flame
 * chart has many. FROM and TO are the positions of a band of the frame's children.
 */
export class ZoomIds {
  /** @param {string[]} names */
  constructor(names) {
    this.names = names;
    /** @type {number[]} */
    this.nameHashes = new Array(names.length);
  }

  /**
   * @param {Zoom} zoom
   * @param {number} [without]  a name that is about to be hidden
   */
  encode({ pane, node, band }, without) {
    if (node === 0 && !band) return "";
    const hash = this.#stackHash(pane, node, without);
    const key = (hash >>> 0).toString(36);
    if (without !== undefined) return hash === rootHash(pane) ? "" : key;
    const earlier = this.#framesWithHash(pane, hash).indexOf(node);
    return (earlier || band ? [key, earlier, ...(band ?? [])] : [key]).join(".");
  }

  /**
   * The zoom that `encode` named, or null if no pane has that frame.
   * @param {string} id
   * @param {Pane[]} panes
   * @returns {Zoom | null}
   */
  decode(id, panes) {
    if (id === "") return { pane: panes[0], node: 0 };
    const parts = /^([0-9a-z]{1,7})(?:\.(\d+)(?:\.(\d+)\.(\d+))?)?$/.exec(id);
    if (!parts) return null;
    const [earlier, from, to] = parts.slice(2).map((part) => Number(part ?? 0));
    for (const pane of panes) {
      const node = this.#framesWithHash(pane, parseInt(parts[1], 36) | 0).at(earlier);
      if (node === undefined) continue;
      const hasBand = from < to && to <= pane.children(node).length;
      return hasBand ? { pane, node, band: [from, to] } : { pane, node };
    }
    return null;
  }

  /**
   * The zoom's id in other panes. If several of their frames have its stack, the heaviest is taken.
   * @param {Zoom} zoom
   * @param {Pane[]} panes
   * @param {number} [name]  a name that the zoom's own pane hides, and that `panes` show
   */
  encodeIn({ pane: old, node }, panes, name) {
    const pane = panes.find(({ showsCallers }) => showsCallers === old.showsCallers);
    if (!pane || node === 0) return "";
    const [heaviest] = this.#framesWithHash(pane, this.#stackHash(old, node), name).sort(
      (a, b) => pane.weight(b) - pane.weight(a),
    );
    return heaviest ? this.encode({ pane, node: heaviest }) : "";
  }

  /** @param {number} name */
  #nameHash(name) {
    return (this.nameHashes[name] ??= hashText(this.names[name]));
  }

  /**
   * @param {Pane} pane
   * @param {number} node
   * @param {number} [without]
   */
  #stackHash(pane, node, without) {
    const names = pane.tree.path(node).map((frame) => pane.tree.name[frame]);
    return names
      .slice(1)
      .filter((name) => name !== without)
      .reduce((hash, name) => extendHash(hash, this.#nameHash(name)), rootHash(pane));
  }

  /**
   * @param {Pane} pane
   * @param {number} hash
   * @param {number} [without]  a name that is left out of the hashes
   */
  #framesWithHash(pane, hash, without) {
    const { parent, name, size } = pane.tree;
    const hashes = new Int32Array(size);
    hashes[0] = rootHash(pane);
    const found = hashes[0] === hash ? [0] : [];
    for (let node = 1; node < size; node++) {
      hashes[node] = hashes[parent[node]];
      if (name[node] === without) continue;
      hashes[node] = extendHash(hashes[node], this.#nameHash(name[node]));
      if (hashes[node] === hash) found.push(node);
    }
    return found;
  }
}
