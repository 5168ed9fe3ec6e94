// Finds the next frame for the arrow keys and for a walk through the matches.

import { isZoomed } from "../model/pane.js";
import { matchingFrames } from "../model/search.js";
import { POINTABLE_WIDTH } from "./layout.js";

/** @import { Frame, Pane, Zoom } from "../model/pane.js" */
/** @import { Scene } from "../model/scene.js" */

/** A selected frame that is too narrow to see is zoomed to at least this share of the width. */
const REVEALED_SHARE = 0.03;

/**
 * The children that the zoom shows.
 * @param {Zoom} zoom
 * @param {Pane} pane
 * @param {number} node
 */
function drawnChildren(zoom, pane, node) {
  let children = pane.children(node);
  if (zoom.pane === pane && node === zoom.node && zoom.band) children = pane.zoomed(zoom);
  // Only a node with a lower number than the zoomed one can be its ancestor.
  if (zoom.pane === pane && node < zoom.node) {
    const path = pane.tree.path(zoom.node);
    if (path.includes(node)) children = [path[path.indexOf(node) + 1]];
  }
  return children.filter((child) => !pane.isPlaceholder(child));
}

/**
 * Whether the frame is a zoomed one, or an ancestor or a descendant of one.
 * @param {Scene} scene
 * @param {Zoom | null} target
 */
export function isInZoom({ panes, zoom }, target) {
  if (!target || target.band || !panes.includes(target.pane)) return false;
  const { pane, node } = target;
  if (!isZoomed(zoom)) return true;
  if (pane !== zoom.pane) return false;
  const zoomed = new Set(pane.zoomed(zoom));
  const { tree } = pane;
  return tree.path(node).some((each) => zoomed.has(each)) || tree.path(zoom.node).includes(node);
}

/**
 * The frame above or below: the parent, or the heaviest child.
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {boolean} down
 * @returns {Frame}
 */
export function verticalNeighbour({ panes, zoom }, frame, down) {
  const shown = isZoomed(zoom) ? [zoom.pane] : panes;
  // A function's callers and callees share their root.
  const pane = (frame.node === 0 && shown.find((each) => each.growsDown === down)) || frame.pane;
  let node = pane.tree.parent[frame.node];
  if (pane.growsDown === down) {
    const children = drawnChildren(zoom, pane, frame.node);
    if (children.length === 0) return frame;
    node = children.reduce((best, child) =>
      pane.weight(child) > pane.weight(best) ? child : best,
    );
  }
  return { pane: node === 0 ? shown[0] : pane, node };
}

/**
 * The frame to the left (-1) or right (1) inside the zoom: on the same row if the neighbouring
 * stack is that deep, or else that stack's last frame.
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {1 | -1} step
 * @returns {Frame}
 */
export function sideNeighbour({ zoom }, frame, step) {
  const { pane } = frame;
  const zoomed = zoom.pane === pane ? zoom.node : 0;
  let node = frame.node;
  for (let climbed = 0; node > zoomed; climbed++, node = pane.tree.parent[node]) {
    const siblings = drawnChildren(zoom, pane, pane.tree.parent[node]);
    let next = siblings[siblings.indexOf(node) + step];
    if (next === undefined) continue;
    for (; climbed > 0; climbed--) {
      next = drawnChildren(zoom, pane, next).at(step > 0 ? 0 : -1) ?? next;
    }
    return { pane, node: next };
  }
  return frame;
}

/**
 * `zoom` if the frame can be pointed at there, or else the widest zoom that shows the frame well.
 * @param {Frame} frame
 * @param {Zoom} zoom  which holds the frame
 * @param {number} width  of the graph, in pixels
 * @returns {Zoom}
 */
export function zoomToShow({ pane, node }, zoom, width) {
  const own = pane.width(node);
  if (own * width >= POINTABLE_WIDTH * zoom.pane.zoomedWidth(zoom)) return zoom;
  const fits = (/** @type {number} */ caller) => own >= REVEALED_SHARE * pane.width(caller);
  return { pane, node: pane.tree.path(node).find(fits) ?? node };
}

/**
 * Goes through the matches within a zoom, the heaviest first. It remembers that zoom, since the
 * viewer has to leave it for each match that is too narrow to see.
 */
export class MatchWalk {
  /**
   * @param {Pick<Scene, "matches" | "zoom">} scene
   * @param {Frame | null} from
   */
  constructor({ matches, zoom }, from) {
    this.zoom = zoom;
    this.hasZoomed = false;
    this.frames = matchingFrames(matches, zoom).sort(
      (a, b) => b.pane.weight(b.node) - a.pane.weight(a.node) || a.node - b.node,
    );
    this.at = this.frames.findIndex(({ pane, node }) => pane === from?.pane && node === from.node);
  }

  /**
   * @param {1 | -1} step
   * @returns {Frame | undefined}
   */
  step(step) {
    const count = this.frames.length;
    this.at = (Math.max(this.at + step, -1) + count) % count;
    return this.frames[this.at];
  }

  /**
   * The same walk in the next scene, or null if that has another search, zoom or selection.
   * @param {Scene} previous
   * @param {Scene} scene
   * @param {Frame | null} selected
   */
  resume(previous, scene, selected) {
    const { matches, view } = scene;
    const zoom = carriedOver(this.zoom, previous, scene);
    const isSame =
      matches[0]?.names === previous.matches[0]?.names && view.zoom === previous.view.zoom;
    if (!zoom || !isSame) return null;
    const walk = new MatchWalk({ matches, zoom }, selected);
    walk.hasZoomed = this.hasZoomed;
    return walk.at >= 0 ? walk : null;
  }
}

/**
 * The same frame in the next scene, or null if that has other frames. A scene that only lays them
 * out anew, as an icicle or in another order, has new panes.
 * @template {Frame} F
 * @param {F} frame
 * @param {Scene} previous
 * @param {Scene} scene
 * @returns {F | null}
 */
export function carriedOver(frame, previous, { panes }) {
  const pane = panes[previous.panes.indexOf(frame.pane)];
  return pane?.tree === frame.pane.tree && pane.weight(frame.node) > 0 ? { ...frame, pane } : null;
}

/**
 * Finds a frame again in a pane that names frames differently. If it splits there, its heaviest
 * part is taken. Neither pane may reverse the file's stacks.
 * @param {Frame} frame
 * @param {Pane} pane
 * @returns {Frame | null}
 */
export function counterpart({ pane: old, node }, pane) {
  const { source, copies } = old.tree.fromSource();
  const { total } = source.weights(old.side);
  let heaviest = -1;
  copies.forEach((copy, each) => {
    if (copy === node && (heaviest < 0 || total[each] > total[heaviest])) heaviest = each;
  });
  return heaviest < 0 ? null : { pane, node: pane.tree.fromSource().copies[heaviest] };
}
