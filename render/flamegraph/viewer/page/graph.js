// Keeps the painted frames in step with the scene and the window, and listens to the mouse.

import { html, setAttributes, svg } from "../draw/dom.js";
import { Layout, POINTABLE_WIDTH } from "../draw/layout.js";
import { Painter } from "../draw/painter.js";
import { isZoomed } from "../model/pane.js";

/** @import { Frame } from "../model/pane.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Position } from "../model/view.js" */
/** @import { App } from "./app.js" */

/** Only this many rows beyond the window are painted, since a stack may be of any depth. */
const SPARE_ROWS = 400;

/**
 * A key for the panes' directions and roots. When it changes, the scroll position is reset.
 * @param {Scene} scene
 */
function orientation({ panes }) {
  return panes.map((pane) => [pane.growsDown, pane.showsCallers, pane.tree.name[0]]).join();
}

export class Graph {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.rowHeight = app.profile.settings.frameHeight;
    this.painter = new Painter(app.profile);
    this.outline = svg("rect", { id: "selection", rx: 2 });
    const canvas = svg("svg", {}, ...this.painter.layers, this.outline);
    this.scroller = new Scroller(canvas, this.rowHeight);
    this.element = this.scroller.element;
    /** @type {Layout[]} */
    this.layouts = [];
    this.paintedAt = 0;
    /** @type {Partial<Position> | null} Where to scroll at the next draw. The zoom, by default. */
    this.destination = null;
    this.#followWindow();
    this.#followMouse();
  }

  /** The width that the frames fill, in pixels. */
  get width() {
    return Math.max(this.scroller.width - 2 * SIDE_MARGIN, 1);
  }

  /** The row is left out if the graph would open there anyway. */
  get position() {
    const { scroller } = this;
    const { scrolled, middleRow } = scroller;
    const frame = this.app.selected ?? this.app.scene.zoom;
    const box = this.#boxOf(frame);
    const isAway = box !== undefined && !scroller.shows(this.painter.rowTop(frame.pane, box.depth));
    return {
      scrolled,
      isAway,
      row: isAway || Math.abs(scrolled) >= this.rowHeight ? middleRow : undefined,
    };
  }

  /**
   * @param {Scene} scene
   * @param {Scene} previous
   * @param {Position} [position]  to restore
   */
  show(scene, previous, position) {
    const isReoriented = orientation(scene) !== orientation(previous);
    if (position || isReoriented) this.scroller.scrolled = 0;
    if (position || isReoriented || scene.view.zoom !== previous.view.zoom) {
      this.destination = position ?? {};
    }
    const isSame = scene.panes === previous.panes && scene.view.color === previous.view.color;
    if (this.destination || !isSame) this.#draw();
    else this.painter.highlight(scene, this.layouts);
  }

  /** @param {Frame} frame */
  isPointable(frame) {
    return (this.#boxOf(frame)?.width ?? 0) >= POINTABLE_WIDTH;
  }

  /**
   * Outlines a frame and scrolls to it.
   * @param {Frame | null} frame
   */
  showSelection(frame) {
    const box = frame && this.#boxOf(frame);
    this.#placeOutline(frame);
    if (frame && box) this.scroller.reveal(this.painter.rowTop(frame.pane, box.depth));
  }

  /** @param {Frame} frame */
  #boxOf({ pane, node }) {
    return this.layouts.find((each) => each.pane === pane)?.boxes.find((box) => box.node === node);
  }

  /** @param {Frame | null} frame */
  #placeOutline(frame) {
    const box = frame && this.#boxOf(frame);
    if (frame && box) setAttributes(this.outline, this.painter.rectangle(frame.pane, box));
    this.outline.style.display = box ? "" : "none";
  }

  #draw() {
    const { scroller, destination } = this;
    const { scene, selected } = this.app;
    const { panes, zoom } = scene;
    scroller.measure();
    if (scroller.isHidden) return;
    // A zoom into a function's callers or callees hides the other pane, whose scale would differ.
    const zooms = isZoomed(zoom) ? [zoom] : panes.map((pane) => ({ pane, node: 0 }));
    this.layouts = zooms
      .filter(({ pane }) => pane.weight(0) > 0)
      .map((each) => new Layout(each, this.width));

    const [above, below] = [false, true].map(
      (down) =>
        (this.layouts.find(({ pane }) => pane.growsDown === down)?.depth ?? 0) * this.rowHeight,
    );
    if (panes.length === 1) scroller.rootPlace = panes[0].growsDown ? 0 : 1;
    else if (zooms.length > 1) scroller.shareWindow(above, below);
    this.destination = null;
    if (destination) this.#scrollTo(destination, scroller.holds(above, below));
    scroller.fit(above, below);
    this.#placeOutline(selected);
    // A link may come from a taller window, in which the selected frame was in sight.
    const wasInSight = destination?.selected && !destination.isAway;
    if (wasInSight && destination.scrolled === undefined) this.showSelection(selected);
    this.#paint();
  }

  /**
   * @param {Partial<Position>} destination
   * @param {boolean} showsAll  the window is high enough for every row
   */
  #scrollTo({ scrolled, row }, showsAll) {
    const { scroller } = this;
    const { zoom } = this.app.scene;
    const { pane, node } = zoom;
    if (scrolled !== undefined) {
      scroller.scrolled = scrolled;
    } else if (showsAll || (row === undefined && !isZoomed(zoom))) {
      scroller.scrolled = 0;
    } else if (row !== undefined) {
      scroller.centre(-row * this.rowHeight);
    } else {
      const y = this.painter.rowTop(pane, pane.tree.path(node).length - 1);
      scroller.makeRoomBeyond(y, pane.growsDown);
    }
  }

  #paint() {
    const { height, rootInWindow, scrolled } = this.scroller;
    const spare = SPARE_ROWS * this.rowHeight;
    this.paintedAt = scrolled;
    this.painter.paint(this.app.scene, this.layouts, (pane, depth) => {
      const isSharedRoot = depth === 0 && pane !== this.layouts[0].pane;
      const top = rootInWindow + this.painter.rowTop(pane, depth);
      return !isSharedRoot && top >= -spare && top <= height + spare;
    });
  }

  #followWindow() {
    const { scroller } = this;
    new ResizeObserver(() => scroller.isResized && this.#draw()).observe(this.element);
    this.element.addEventListener("scroll", () => {
      // A resize also fires this event, and must not change the scroll position.
      if (scroller.isResized || scroller.isHidden) return;
      scroller.follow();
      const moved = Math.abs(scroller.scrolled - this.paintedAt);
      if (moved > (SPARE_ROWS * this.rowHeight) / 2) this.#paint();
    });
  }

  /**
   * Thin frames have no elements of their own, and are found by their place.
   * @param {MouseEvent} event
   */
  #targetOf(event) {
    const target = this.painter.targetOf(event.target);
    if (target) return target;
    const { x, y } = this.scroller.pointOf(event);
    const row = Math.floor(y / this.rowHeight);
    const layout = this.layouts.find(({ pane }) => pane.growsDown === row > 0);
    return layout?.thinTargetAt(x, Math.abs(row)) ?? null;
  }

  #followMouse() {
    const { app, element } = this;
    const hover = (/** @type {MouseEvent} */ event) => {
      const target = this.#targetOf(event);
      element.classList.toggle("pointing", target !== null);
      if (target !== app.hovered) app.hover(target);
    };
    element.addEventListener("mousemove", hover);
    // A frame that a key moves under a resting pointer must not replace the selection's details.
    element.addEventListener("mouseover", (event) => app.selected || hover(event));
    element.addEventListener("mouseleave", () => app.hover(null));
    element.addEventListener("click", (event) => {
      const target = this.#targetOf(event);
      // A link from --nameattr is followed, but a Ctrl-click on it zooms.
      const isLink = event.target instanceof Element && event.target.closest("a");
      if (isLink && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      // The first click of a double-click may have brought another frame under the pointer.
      if (event.detail > 1 && !target?.band) return;
      app.select(null);
      app.hover(target);
      if (target) app.zoomTo(target);
    });
    element.addEventListener("contextmenu", (event) => {
      const target = this.#targetOf(event);
      if (!target || target.band || event.shiftKey) return;
      event.preventDefault();
      app.popups.showMenu(target, event.clientX, event.clientY);
    });
  }
}

const SIDE_MARGIN = 10;
const END_MARGIN = 4;
/** After a zoom, this many rows of the zoomed frame's callers stay in the window. */
const CALLER_ROWS = 3;

/**
 * The graph's scrolling area. The scroll position is kept relative to the root's row, which is at
 * y = 0 on the canvas, so that no row moves in the window when the graph's height changes.
 */
class Scroller {
  /**
   * @param {SVGSVGElement} canvas
   * @param {number} rowHeight
   */
  constructor(canvas, rowHeight) {
    this.canvas = canvas;
    this.rowHeight = rowHeight;
    this.element = html("div", { id: "graph", tabindex: 0 }, canvas);
    this.width = 0;
    this.height = 0;
    /** Where the root's row is before any scrolling: 0 at the window's top, 1 at its bottom. */
    this.rootPlace = 1;
    /** How far the reader has scrolled from there. */
    this.scrolled = 0;
    /** How far the root's row is below the top of the canvas. */
    this.rootTop = 0;
  }

  get isResized() {
    return this.element.clientWidth !== this.width || this.element.clientHeight !== this.height;
  }

  /** How far below the top of the window the root's row is. */
  get rootInWindow() {
    return END_MARGIN + Math.round(this.rootPlace * this.#freeHeight) - this.scrolled;
  }

  /** A page that is hidden has no size, and nothing can be placed in it. */
  get isHidden() {
    return this.width === 0 || this.height === 0;
  }

  get middleRow() {
    return Math.round((this.rootInWindow - this.height / 2) / this.rowHeight);
  }

  get #freeHeight() {
    return Math.max(this.height - this.rowHeight - 2 * END_MARGIN, 1);
  }

  measure() {
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
  }

  /**
   * Where the pointer is on the canvas.
   * @param {MouseEvent} event
   */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: clientX - left - SIDE_MARGIN, y: clientY - top - this.rootTop };
  }

  /** Call this when the element has been scrolled. */
  follow() {
    this.scrolled += this.element.scrollTop - (this.rootTop - this.rootInWindow);
  }

  /**
   * Places the root midway between two panes, unless one needs room that the other spares.
   * @param {number} above  how far the frames reach, in pixels
   * @param {number} below
   */
  shareWindow(above, below) {
    const [up, down] = [above / this.#freeHeight, below / this.#freeHeight];
    this.rootPlace = up + down <= 1 ? (1 + up - down) / 2 : Math.min(up, Math.max(0.5, 1 - down));
  }

  /**
   * Puts a row in the middle of the window. Call fit() after this.
   * @param {number} y
   */
  centre(y) {
    this.#moveRowTo(y, Math.round(this.height / 2));
  }

  /**
   * Scrolls so that most of the window shows a zoomed row and its descendants. If they have half of
   * the window already, the row stays under the pointer. Call fit() after this.
   * @param {number} y
   * @param {boolean} growsDown
   */
  makeRoomBeyond(y, growsDown) {
    const lowest = this.height - this.rowHeight - END_MARGIN;
    const behind = growsDown ? this.rootInWindow + y : lowest - (this.rootInWindow + y);
    if (behind >= 0 && behind <= this.height / 2) return;
    const margin = Math.min(CALLER_ROWS * this.rowHeight, Math.floor(this.height / 4));
    this.#moveRowTo(y, growsDown ? margin : lowest - margin);
  }

  /**
   * Whether the window holds all the frames without scrolling.
   * @param {number} above  how far the frames reach, in pixels
   * @param {number} below
   */
  holds(above, below) {
    return (
      above <= this.rootPlace * this.#freeHeight && below <= (1 - this.rootPlace) * this.#freeHeight
    );
  }

  /**
   * @param {number} y
   * @param {number} top  in the window
   */
  #moveRowTo(y, top) {
    this.scrolled += this.rootInWindow + y - top;
  }

  /**
   * Sizes the canvas to the frames, and to whatever blank the window shows beyond them.
   * @param {number} above  how far the frames reach, in pixels
   * @param {number} below
   */
  fit(above, below) {
    this.scrolled = Math.min(Math.max(this.scrolled, -above), below);
    const { width, rootInWindow } = this;
    this.rootTop = Math.max(above + END_MARGIN, rootInWindow);
    const height =
      this.rootTop + Math.max(below + this.rowHeight + END_MARGIN, this.height - rootInWindow);
    const viewBox = [-SIDE_MARGIN, -this.rootTop, width, height].join(" ");
    setAttributes(this.canvas, { width, height, viewBox });
    this.element.scrollTop = this.rootTop - rootInWindow;
  }

  /**
   * Whether a row is in the window.
   * @param {number} y
   */
  shows(y) {
    const top = this.rootInWindow + y;
    return top >= 0 && top <= this.height - this.rowHeight;
  }

  /**
   * Brings a row into the window, if it is not there.
   * @param {number} y
   */
  reveal(y) {
    if (this.shows(y)) return;
    const top = this.rootInWindow + y;
    const lowest = this.height - this.rowHeight;
    const margin = 2 * this.rowHeight + END_MARGIN;
    this.element.scrollTop += top - (top < 0 ? margin : lowest - margin);
    this.follow();
  }
}
