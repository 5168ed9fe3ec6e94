// Names a zoom in a few characters: "HASH", "HASH.N" or "HASH.N.FROM.TO".
//
// HASH is a hash of the names on the frame's stack, so a link survives a change of order and a new
// recording of the same program. N counts the earlier frames with the same hash, of which a flame
// chart has many. FROM and TO are the positions of a band of the frame's children.

/** @import { Pane, Zoom } from "./pane.js" */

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
