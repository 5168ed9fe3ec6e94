// Divides the visible time into cells of equal length, and places them: in one row for bars, and in
// columns for the heat map.

import { DAY, HOUR, MILLISECOND, MINUTE, SECOND, roundStep } from "../model/clock.js";

/** @import { Clock } from "../model/clock.js" */
/** @import { Interval, Moments } from "../model/moments.js" */

/** @typedef {{ x: number, y: number, width: number, height: number }} Area */

const MIN_BAR_WIDTH = 2;
const MIN_COLUMN_WIDTH = 1.25;
const MIN_BARS = 100;
/** With fewer samples in a bar, the bars would show the rhythm of the sampling and not the load. */
const SAMPLES_PER_BAR = 3;

/** @type {[column: number, rows: number][]} What a column of the heat map can stand for. */
const HEAT_COLUMNS = [
  [MILLISECOND, 50],
  [10 * MILLISECOND, 50],
  [100 * MILLISECOND, 50],
  [SECOND, 50],
  [MINUTE, 60],
  [HOUR, 60],
  [DAY, 24],
];

export class Grid {
  /**
   * @param {Interval} shown  the time from the left edge to the right
   * @param {{ origin: number, cell: number, rows: number }} cells  the first begins at `origin`
   * @param {{ width: number, height: number }} size  in pixels
   */
  constructor(shown, { origin, cell, rows }, { width, height }) {
    this.shown = shown;
    this.origin = origin;
    this.cell = cell;
    this.rows = rows;
    this.column = cell * rows;
    this.count = Math.ceil((shown[1] - origin) / this.column) * rows;
    this.width = width;
    this.height = height;
  }

  /** @param {number} time */
  x(time) {
    const [left, right] = this.shown;
    return Math.min(Math.max((time - left) / (right - left), 0), 1) * this.width;
  }

  /**
   * The cell at a point, or the nearest one.
   * @param {number} x
   * @param {number} y
   */
  cellAt(x, y) {
    const [left, right] = this.shown;
    const within = (/** @type {number} */ place, /** @type {number} */ count) =>
      Math.min(Math.max(Math.floor(place), 0), count - 1);
    const time = left + (x / this.width) * (right - left);
    const column = within((time - this.origin) / this.column, this.count / this.rows);
    return column * this.rows + within((1 - y / this.height) * this.rows, this.rows);
  }

  /**
   * The time from one cell to another, both included, in either order.
   * @param {number} a
   * @param {number} b
   * @returns {Interval}
   */
  interval(a, b = a) {
    const { origin, cell } = this;
    return [origin + Math.min(a, b) * cell, origin + (Math.max(a, b) + 1) * cell];
  }

  /**
   * What an interval covers. In the heat map it goes up each column and on to the next.
   * @param {Interval} interval
   * @returns {Area[]}
   */
  areas([from, to]) {
    const { origin, column } = this;
    if (this.rows === 1) return [this.#area(from, to, 0, 1)];
    const first = origin + Math.floor((from - origin) / column) * column;
    const last = origin + Math.ceil((to - origin) / column - 1) * column;
    const [bottom, top] = [(from - first) / column, (to - last) / column];
    if (first === last) return [this.#area(first, first + column, bottom, top)];
    return [
      this.#area(first, first + column, bottom, 1),
      this.#area(first + column, last, 0, 1),
      this.#area(last, last + column, 0, top),
    ];
  }

  /**
   * @param {number} left  a time
   * @param {number} right
   * @param {number} bottom  a share of the height
   * @param {number} top
   */
  #area(left, right, bottom, top) {
    const x = this.x(left);
    const { height } = this;
    return { x, y: (1 - top) * height, width: this.x(right) - x, height: (top - bottom) * height };
  }
}

/**
 * @param {Moments} moments
 * @param {Clock} clock
 * @param {Interval} shown
 * @param {{ width: number, height: number }} size
 */
export function barGrid({ axis, instantCount }, clock, shown, size) {
  const length = shown[1] - shown[0];
  const samples = instantCount > 0 ? (instantCount * length) / axis.duration : Infinity;
  const bars = Math.min(size.width / MIN_BAR_WIDTH, Math.max(samples / SAMPLES_PER_BAR, MIN_BARS));
  const cell = roundStep(length / bars, axis.tick);
  return new Grid(shown, { origin: clock.floor(shown[0], cell), cell, rows: 1 }, size);
}

/**
 * A column stands for a second, unless the columns would then be too few or too narrow.
 * @param {Moments} moments
 * @param {Clock} clock
 * @param {Interval} shown
 * @param {{ width: number, height: number }} size
 */
export function heatGrid({ axis: { tick } }, clock, [from, to], size) {
  const least = Math.min((to - from) / 20, SECOND);
  const fits = (/** @type {[number, number]} */ [column]) =>
    column > tick && column >= least && ((to - from) / column) * MIN_COLUMN_WIDTH <= size.width;
  const [length, mostRows] = HEAT_COLUMNS.find(fits) ?? [DAY, 24];
  const cell = roundStep(length / mostRows, tick);
  const rows = Math.ceil(length / cell);
  const origin = clock.floor(from, cell * rows);
  const end = origin + Math.ceil((to - origin) / (cell * rows)) * cell * rows;
  return new Grid([origin, end], { origin, cell, rows }, size);
}
