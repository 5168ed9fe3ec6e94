// The graph's scrolling area. The scroll position is kept relative to the root's row, which is at
// y = 0 on the canvas, so that no row moves in the window when the graph's height changes.

import { html, setAttributes } from "./dom.js";

export const SIDE_MARGIN = 10;
const END_MARGIN = 4;
/** After a zoom, this many rows of the zoomed frame's callers stay in the window. */
const CALLER_ROWS = 3;

export class Scroller {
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

  get position() {
    const { scrolled, rootInWindow, height, rowHeight } = this;
    const row = Math.round((rootInWindow - height / 2) / rowHeight);
    return { scrolled, row: Math.abs(scrolled) < rowHeight ? undefined : row };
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
   * Places the root between two panes: in the middle, unless one pane needs room that the other
   * spares.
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
   * Brings a row into the window, if it is not there.
   * @param {number} y
   */
  reveal(y) {
    const top = this.rootInWindow + y;
    const lowest = this.height - this.rowHeight;
    if (top >= 0 && top <= lowest) return;
    const margin = 2 * this.rowHeight + END_MARGIN;
    this.element.scrollTop += top - (top < 0 ? margin : lowest - margin);
    this.follow();
  }
}
