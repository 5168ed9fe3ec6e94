// The mouse, a finger and the wheel on the time axis.

/** @import { Interval } from "../model/moments.js" */
/** @import { Timeline } from "./timeline.js" */

/** In pixels. A press that moves less is a click, and one this near to a bound drags that bound. */
const DRAG_SLACK = 4;
/** The wheel doubles the zoom over this many pixels. */
const WHEEL_PIXELS_PER_DOUBLING = 240;
/** Turns of the wheel that come within this time of each other make one step in the history. */
const WHEEL_PAUSE_MS = 500;

/**
 * @typedef {object} Drag
 * @property {PointerEvent} press
 * @property {Interval} anchor  what stays selected wherever the pointer goes
 * @property {boolean} isBaseline
 * @property {Interval | null} interval  null until the pointer has moved
 */

export class AxisPointer {
  /**
   * @param {Timeline} timeline
   * @param {SVGElement} surface
   */
  constructor(timeline, surface) {
    this.timeline = timeline;
    this.surface = surface;
    /** @type {Drag | null} */
    this.drag = null;
    this.wheeledAt = -Infinity;
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    // In Chromium and Safari, a drag with Shift would move the whole SVG.
    surface.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#release(event));
    surface.addEventListener("pointercancel", () => this.cancel());
    surface.addEventListener("pointerleave", () => timeline.showPointer(null));
    surface.addEventListener("dblclick", () => timeline.actions.zoom(0.5));
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** Cancels the drag, and returns whether there was one. */
  cancel() {
    if (!this.drag) return false;
    this.drag = null;
    this.timeline.showSelection();
    return true;
  }

  /** @param {MouseEvent} event */
  #locate({ clientX, clientY }) {
    const { left, top } = this.surface.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const cell = this.timeline.grid.cellAt(x, y);
    return { x, y, cell, interval: this.timeline.grid.interval(cell) };
  }

  /**
   * If x is at one bound of the range, returns the time of the other bound.
   * @param {number} x
   */
  #oppositeBound(x) {
    const { grid, time } = this.timeline;
    if (!time.range || grid.rows > 1) return undefined;
    const [from, to] = time.range;
    const isAt = (/** @type {number} */ bound) =>
      bound >= grid.shown[0] && bound <= grid.shown[1] && Math.abs(grid.x(bound) - x) < DRAG_SLACK;
    if (isAt(to)) return from;
    return isAt(from) ? to : undefined;
  }

  /** @param {PointerEvent} press */
  #press(press) {
    if (press.button !== 0) return;
    const { x, interval } = this.#locate(press);
    const isBaseline = press.shiftKey && this.timeline.time.range !== null;
    const bound = isBaseline ? undefined : this.#oppositeBound(x);
    /** @type {Interval} */
    const anchor = bound === undefined ? interval : [bound, bound];
    this.drag = { press, anchor, isBaseline, interval: null };
    this.surface.setPointerCapture(press.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { drag, timeline } = this;
    const { x, y, cell, interval } = this.#locate(event);
    timeline.showPointer({ cell, y });
    this.surface.classList.toggle("resizing", this.#oppositeBound(x) !== undefined);
    if (!drag) return;
    const { press, anchor } = drag;
    const moved = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (!drag.interval && moved < DRAG_SLACK) return;
    drag.interval = [
      Math.max(Math.min(anchor[0], interval[0]), 0),
      Math.max(anchor[1], interval[1], 1),
    ];
    timeline.showSelection({ [drag.isBaseline ? "versus" : "range"]: drag.interval });
  }

  /**
   * A click outside the range clears it.
   * @param {PointerEvent} event
   */
  #release(event) {
    const { drag } = this;
    const { actions, time } = this.timeline;
    this.drag = null;
    if (drag?.interval) {
      actions.set({ [drag.isBaseline ? "versus" : "range"]: drag.interval });
    } else if (drag && time.range) {
      const [from, to] = this.#locate(event).interval;
      if (to <= time.range[0] || from >= time.range[1]) actions.set({ range: null });
    }
  }

  /**
   * The wheel is left to scroll where there is something to scroll: a host page, or the lanes.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    const { actions, grid } = this.timeline;
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    const isPan = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!isPan && !event.ctrlKey && (window !== top || this.timeline.canScroll)) return;
    event.preventDefault();
    const replace = event.timeStamp - this.wheeledAt < WHEEL_PAUSE_MS;
    this.wheeledAt = event.timeStamp;
    if (isPan) return actions.pan(sideways / grid.width, replace);
    const factor = 2 ** (event.deltaY / WHEEL_PIXELS_PER_DOUBLING);
    actions.zoomAt(this.#locate(event).x / grid.width, factor, replace);
  }
}
