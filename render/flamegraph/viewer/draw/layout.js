// Places the frames of a zoom, in pixels. Only frames that are wide enough to see are visited.

/** @import { Pane, Zoom } from "../model/pane.js" */

/** A frame narrower than this, in pixels, is drawn but is too thin to point at. */
export const POINTABLE_WIDTH = 2;
/** A frame narrower than this is not drawn, nor what it calls. */
const VISIBLE_WIDTH = 0.1;
/** Thin siblings are gathered in runs of at most this width, so that a click zooms in far. */
const RUN_WIDTH = 32;
/** The pointer may miss a thin frame by this much. */
const POINTER_SLACK = 1;

/** @typedef {{ x: number, width: number, depth: number }} Place */
/** @typedef {Place & { node: number, isAncestor: boolean }} Box */
/** @typedef {Place & { node: number, band: [number, number] }} Run  some children of `node` */

export class Layout {
  /**
   * @param {Zoom} zoom
   * @param {number} width  in pixels
   */
  constructor(zoom, width) {
    this.pane = zoom.pane;
    this.zoom = zoom;
    this.scale = width / this.pane.zoomedWidth(zoom);
    /** @type {Box[]} */
    this.boxes = this.pane.tree
      .path(zoom.node)
      .map((node, depth) => ({ node, depth, x: 0, width, isAncestor: true }));
    /** @type {Run[]} Siblings that are too thin to point at. */
    this.bands = [];
    /** @type {Run[]} Siblings that are too thin to draw. */
    this.subpixelRuns = [];
    this.zoomDepth = this.depth = this.boxes.length - 1;
    this.boxes[this.zoomDepth].isAncestor = zoom.band !== undefined;

    // The list grows while it is read, so this goes through the tree level by level.
    for (let i = this.zoomDepth; i < this.boxes.length; i++) this.#placeChildren(this.boxes[i]);
    if (this.pane.clocked) {
      for (const places of [this.boxes, this.subpixelRuns])
        places.sort((a, b) => a.depth - b.depth);
    }
  }

  /**
   * What a click on a run zooms to.
   * @param {Run} run
   * @returns {Zoom}
   */
  targetOfRun({ node, band }) {
    const { pane } = this;
    const isOne = band[1] - band[0] === 1;
    return isOne ? { pane, node: pane.children(node)[band[0]] } : { pane, node, band };
  }

  /**
   * The thin frame, or else the subpixel run, that is at a point or next to it.
   * @param {number} x
   * @param {number} depth
   * @returns {Zoom | null}
   */
  thinTargetAt(x, depth) {
    const box = nearestPlace(this.boxes, x, depth);
    if (box && box.width < POINTABLE_WIDTH) return { pane: this.pane, node: box.node };
    const run = nearestPlace(this.subpixelRuns, x, depth);
    return run && this.targetOfRun(run);
  }

  /**
   * The parts of the subpixel runs whose nodes are flagged.
   * @param {(node: number) => boolean} isFlagged
   */
  flaggedSubpixelRuns(isFlagged) {
    /** @type {Run[]} */
    const runs = [];
    const { start } = this.pane;
    for (const { node, band, depth, x: left } of this.subpixelRuns) {
      const children = this.pane.children(node);
      for (let position = band[0], x = left; position < band[1]; position++) {
        const width = this.pane.width(children[position]) * this.scale;
        if (start)
          x = left + Number(start[children[position]] - start[children[band[0]]]) * this.scale;
        if (isFlagged(children[position])) extendRuns(runs, { x, width, depth }, node, position);
        x += width;
      }
    }
    return runs;
  }

  /** @param {Box} parent */
  #placeChildren(parent) {
    const { pane, scale } = this;
    const children = pane.children(parent.node);
    const band = parent.isAncestor ? this.zoom.band : undefined;
    const origin = band ? children[band[0]] : parent.node;
    const end = band ? band[1] : children.length;
    let x = band ? 0 : parent.x + pane.indent(parent.node) * scale;
    for (let position = band ? band[0] : 0; position < end; position++) {
      const node = children[position];
      const width = pane.width(node) * scale;
      if (pane.start) x = parent.x + Number(pane.start[node] - pane.start[origin]) * scale;
      const lift = pane.clocked && parent.node === 0 && !band ? pane.clocked.lift[node] : 0;
      const box = { node, depth: parent.depth + 1 + lift, x, width, isAncestor: false };
      if (!pane.isPlaceholder(node)) this.#place(box, parent, position);
      x += width;
    }
  }

  /**
   * @param {Box} box
   * @param {Box} parent
   * @param {number} position  among the parent's children
   */
  #place(box, parent, position) {
    if (box.width >= VISIBLE_WIDTH) this.boxes.push(box);
    else extendRuns(this.subpixelRuns, box, parent.node, position);
    if (box.width < POINTABLE_WIDTH && parent.width >= POINTABLE_WIDTH) {
      extendRuns(this.bands, box, parent.node, position);
    }
    this.depth = Math.max(this.depth, box.depth);
  }
}

/**
 * @template {Place} P
 * @param {P[]} places  row by row
 * @param {number} x
 * @param {number} depth
 */
function nearestPlace(places, x, depth) {
  let nearest = null;
  let least = POINTER_SLACK;
  for (const place of places) {
    if (place.depth > depth) break;
    const distance = Math.max(place.x - x, x - place.x - place.width);
    if (place.depth === depth && distance <= least) [nearest, least] = [place, distance];
  }
  return nearest;
}

/**
 * Adds a child to the last run if it follows on from it, or else starts a new one.
 * @param {Run[]} runs
 * @param {Place} place
 * @param {number} parent
 * @param {number} position
 */
function extendRuns(runs, { x, width, depth }, parent, position) {
  const last = runs.at(-1);
  const follows = last?.node === parent && last.depth === depth && last.band[1] === position;
  if (follows && x + width - last.x <= RUN_WIDTH) {
    last.width = x + width - last.x;
    last.band[1]++;
  } else {
    runs.push({ x, width, depth, node: parent, band: [position, position + 1] });
  }
}

/**
 * Where the static picture has its root frame.
 * @typedef {object} PictureGeometry
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} rowHeight
 */

/** Pictures round to a tenth of a pixel. */
const CORNER_TOLERANCE = 0.1;

/**
 * The frame whose top left corner is at this point of the picture, for flamegraph.pl's links.
 * @param {Pane} pane  as the picture shows it
 * @param {PictureGeometry} picture
 * @param {{ x: number, y: number }} corner
 */
export function frameAtCorner(pane, picture, corner) {
  const rows = (corner.y - picture.y) / picture.rowHeight;
  const depth = Math.round(pane.growsDown ? rows : -rows);
  const distance = (/** @type {{ x: number }} */ box) => Math.abs(picture.x + box.x - corner.x);
  const [nearest] = new Layout({ pane, node: 0 }, picture.width).boxes
    .filter((box) => box.depth === depth && distance(box) <= CORNER_TOLERANCE)
    .sort((a, b) => distance(a) - distance(b));
  return nearest ? { pane, node: nearest.node } : null;
}
