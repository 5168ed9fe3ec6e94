// Keeps the painted frames in step with the scene and the window, and listens to the mouse.

import { setAttributes, svg } from "../draw/dom.js";
import { Layout, POINTABLE_WIDTH } from "../draw/layout.js";
import { Painter } from "../draw/painter.js";
import { SIDE_MARGIN, Scroller } from "../draw/scroller.js";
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
    if (destination?.selected && destination.scrolled === undefined) this.showSelection(selected);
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
    // Frames that the keyboard moves under a resting pointer must not replace the selection's
    // details.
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
