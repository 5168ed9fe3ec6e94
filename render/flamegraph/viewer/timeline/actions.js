// What the keys, the buttons and the pointer can do on the time axis. Each action changes the view.

import { roundStep } from "../model/clock.js";
import { withoutComparison } from "../model/view.js";

/** @import { Clock } from "../model/clock.js" */
/** @import { Interval, TimeAxis } from "../model/moments.js" */
/** @import { TimeView, View } from "../model/view.js" */
/** @import { App } from "../page/app.js" */
/** @import { Timeline } from "./timeline.js" */

/** The axis zooms in until it shows this many ticks. */
const MIN_WINDOW_TICKS = 20;
/** With no range, a key selects about this share of what the axis shows. */
const FIRST_RANGE_SHARE = 1 / 20;
/** A zoom to the range leaves this share of it on either side. */
const RANGE_MARGIN = 0.25;

export class TimeActions {
  /**
   * @param {App} app
   * @param {TimeAxis} axis
   * @param {Clock} clock
   */
  constructor(app, axis, clock) {
    this.app = app;
    this.axis = axis;
    this.clock = clock;
  }

  get time() {
    return this.app.scene.view.time;
  }

  /** @returns {Interval} what the axis shows */
  get shown() {
    return this.time.window ?? [0, this.axis.duration];
  }

  /**
   * @param {Partial<TimeView>} changes
   * @param {boolean} replace  replace the current history entry instead of adding one
   */
  set(changes, replace = false) {
    const { view, zoom } = this.app.scene;
    const time = { ...view.time, ...changes };
    if (!time.range) time.versus = null;
    // A zoom to a band, or to a frame of a flame chart, means nothing in another range.
    const isChart = zoom.pane.order === "time";
    const willBeChart = view.order === "time" && this.app.scenes.hasTimeOrder({ ...view, time });
    const reweighs = "range" in changes || "versus" in changes;
    const losesZoom = reweighs && (zoom.band || isChart || willBeChart);
    const kept = view.time.versus && !time.versus ? withoutComparison(view) : view;
    this.app.change({ ...kept, time, zoom: losesZoom ? "" : view.zoom }, replace);
  }

  /** Ends the comparison, or else clears the range, or else the axis's zoom. */
  clear() {
    const { versus, range } = this.time;
    this.set(versus ? { versus: null } : range ? { range: null } : { window: null });
  }

  toggleCompare() {
    if (!this.time.range) this.app.status.showBriefly("Select a range of time to compare");
    else this.set({ versus: this.time.versus ? null : "rest" });
  }

  /**
   * Moves the range by its own length.
   * @param {1 | -1} direction
   */
  moveRange(direction) {
    const { range } = this.time;
    if (!range) return this.#selectAtEdge(direction);
    const length = range[1] - range[0];
    const from = Math.max(range[0] + direction * length, 0);
    if (from < this.axis.duration) this.#selectAndReveal([from, from + length]);
  }

  /**
   * Halves or doubles the range's length, and keeps its start.
   * @param {0.5 | 2} factor
   */
  resizeRange(factor) {
    const { tick, duration } = this.axis;
    const [from, to] = this.time.range ?? [0, duration];
    const length = Math.ceil(((to - from) * factor) / tick) * tick;
    if (factor < 1 || to < duration) this.#selectAndReveal([from, from + length]);
  }

  /**
   * Moves one bound of the range to the next edge of a bar or cell.
   * @param {0 | 1} bound  the start or the end
   * @param {1 | -1} direction
   */
  moveBound(bound, direction) {
    const cell = this.app.timeline?.grid.cell ?? this.axis.tick;
    /** @type {Interval} */
    const range = [...(this.time.range ?? this.shown)];
    const time = this.clock.floor(range[bound] + (direction > 0 ? cell : -1), cell);
    range[bound] = Math.max(time, 0);
    if (range[0] < range[1] && time < this.axis.duration + cell) this.set({ range });
  }

  /**
   * Zooms the axis around the range. Zooming in goes at least until the range nearly fills it.
   * @param {0.5 | 2} factor
   */
  zoom(factor) {
    const [left, right] = this.shown;
    const [from, to] = this.time.range ?? this.shown;
    const aroundRange = (to - from) * (1 + 2 * RANGE_MARGIN);
    const length = Math.min((right - left) * factor, factor < 1 ? aroundRange : Infinity);
    this.set({ window: this.#windowOf((from + to - length) / 2, length) });
  }

  /**
   * @param {number} place  the share of the width at which the time under the pointer stays
   * @param {number} factor
   * @param {boolean} replace
   */
  zoomAt(place, factor, replace) {
    const [left, right] = this.shown;
    const length = Math.max((right - left) * factor, MIN_WINDOW_TICKS * this.axis.tick);
    this.set({ window: this.#windowOf(left + place * (right - left - length), length) }, replace);
  }

  /**
   * @param {number} share  of the width
   * @param {boolean} replace
   */
  pan(share, replace) {
    const [left, right] = this.shown;
    this.set({ window: this.#windowOf(left + share * (right - left), right - left) }, replace);
  }

  /** @param {1 | -1} direction  1 selects at the left edge of the axis, and -1 at the right */
  #selectAtEdge(direction) {
    const [left, right] = this.shown;
    const step = roundStep((right - left) * FIRST_RANGE_SHARE, this.axis.tick);
    const from = this.clock.floor(direction > 0 ? left : right - 1, step);
    this.set({ range: [Math.max(from, 0), from + step] });
  }

  /** @param {Interval} range */
  #selectAndReveal(range) {
    const [left, right] = this.shown;
    const length = Math.max(right - left, range[1] - range[0]);
    const from = Math.min(Math.max(left, range[1] - length), range[0]);
    this.set({ range, window: this.#windowOf(from, length) });
  }

  /**
   * The nearest window that lies within the profile, or null if that is all of it.
   * @param {number} from
   * @param {number} wantedLength
   * @returns {Interval | null}
   */
  #windowOf(from, wantedLength) {
    const { tick, duration } = this.axis;
    const length = Math.max(Math.round(wantedLength / tick), MIN_WINDOW_TICKS) * tick;
    if (Math.max(length, wantedLength) >= duration) return null;
    const left = Math.ceil(Math.min(Math.max(from, 0), duration - length) / tick) * tick;
    return [left, left + length];
  }
}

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

/** The mouse, a finger and the wheel on the time axis. */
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
    /** @type {View[]} The views in which the last two presses came. */
    this.pressedIn = [];
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    // In Chromium and Safari, a drag with Shift would move the whole SVG.
    surface.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#release(event));
    surface.addEventListener("pointercancel", () => this.cancel());
    surface.addEventListener("pointerleave", () => timeline.showPointer(null));
    surface.addEventListener("dblclick", (event) => this.#doubleClick(event));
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
    this.pressedIn = [...this.pressedIn.slice(-1), this.timeline.app.scene.view];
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
   * Zooms at the pointer, and brings back the range if the first click has cleared it.
   * @param {MouseEvent} event
   */
  #doubleClick(event) {
    const { actions, app, grid } = this.timeline;
    const place = this.#locate(event).x / grid.width;
    const [first = app.scene.view] = this.pressedIn;
    const hasCleared = first.time.range !== actions.time.range;
    if (hasCleared) app.change(first, true);
    actions.zoomAt(place, 0.5, hasCleared);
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
