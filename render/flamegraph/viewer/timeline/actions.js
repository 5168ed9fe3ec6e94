// What the keys, the buttons and the pointer can do on the time axis. Each action changes the view.

import { roundStep } from "../model/clock.js";

/** @import { Clock } from "../model/clock.js" */
/** @import { Interval, TimeAxis } from "../model/moments.js" */
/** @import { TimeView, View } from "../model/view.js" */
/** @import { App } from "../page/app.js" */

/** The axis zooms in until it shows this many ticks. */
const MIN_WINDOW_TICKS = 20;
/** With no range, a key selects about this share of what the axis shows. */
const FIRST_RANGE_SHARE = 1 / 20;
/** A zoom to the range leaves this share of it on either side. */
const RANGE_MARGIN = 0.25;

/**
 * @param {View} view
 * @returns {Partial<View>}
 */
function withoutComparison({ table, sort }) {
  const column = table.replace(/Before|Change/, "");
  return { side: "after", color: "self", table: column, sort: column === table ? sort : "usual" };
}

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
    const plain = view.time.versus && !time.versus ? withoutComparison(view) : {};
    this.app.change({ time, zoom: losesZoom ? "" : view.zoom, ...plain }, replace);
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
   * Zooms the axis around the range. Zooming in goes at least so far that the range nearly fills
   * it.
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

/** @type {{ keys: string[], text: string, run: (actions: TimeActions, key: string) => void }[]} */
export const TIME_COMMANDS = [
  {
    keys: ["[", "]"],
    text: "Earlier, later range",
    run: (actions, key) => actions.moveRange(key === "]" ? 1 : -1),
  },
  {
    keys: ["{", "}"],
    text: "Halve, double the range",
    run: (actions, key) => actions.resizeRange(key === "}" ? 2 : 0.5),
  },
  {
    keys: ["+", "-"],
    text: "Zoom the axis",
    run: (actions, key) => actions.zoom(key === "+" ? 0.5 : 2),
  },
  { keys: ["a"], text: "Strip, lanes or heat map", run: ({ app }) => app.cycle("axis") },
  {
    keys: ["v"],
    text: "Compare the range with the rest",
    run: (actions) => actions.toggleCompare(),
  },
];
