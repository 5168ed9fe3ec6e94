// The times at which each frame got its self weight. A moment is either an instant, such as a
// sample, or a span, such as a wait. embed/times.h describes the format.

/** @import { NumberReader, Unit } from "./profile.js" */

/**
 * All times are ns from the start of the profile.
 * @typedef {object} TimeAxis
 * @property {string} clock  its name, or ""
 * @property {string} start  in seconds on that clock, as a decimal number
 * @property {number} duration
 * @property {number} tick  the time of every instant is a multiple of this
 * @property {number} spanTick  the start of every span is a multiple of this
 * @property {string} coarseNote  says that times were rounded to the tick, if they were
 * @property {number} count  of moments
 * @property {Unit[]} units  for lengths of time
 */

/** @typedef {[from: number, to: number]} Interval  `to` is not included */

/**
 * The moments of one frame that are all instants or all spans, from index `first` up to `end`.
 * @typedef {{ node: number, isSpan: boolean, first: number, end: number }} Series
 */

export class Moments {
  /**
   * @param {NumberReader} reader
   * @param {TimeAxis} axis
   * @param {number} divisor  what a weight of 1 stands for; for a span, that is in ns
   */
  constructor(reader, axis, divisor) {
    this.axis = axis;
    this.divisor = divisor;
    this.times = new Float64Array(axis.count);
    this.weights = new Float64Array(axis.count);
    /** @type {Series[]} */
    this.series = [];
    this.instantCount = 0;
    while (!reader.done) this.#readSeries(reader);
  }

  /**
   * The series' weight in an interval. A span that crosses a bound counts with its part inside.
   * @param {Series} series
   * @param {Interval} interval
   */
  weightWithin(series, [from, to]) {
    const { times, weights, divisor } = this;
    const { isSpan, end } = series;
    let sum = 0;
    for (let i = this.#firstToReach(series, from); i < end && times[i] < to; i++) {
      if (isSpan) {
        const inside = Math.min(times[i] + weights[i] * divisor, to) - Math.max(times[i], from);
        if (inside > 0) sum += inside / divisor;
      } else {
        sum += weights[i];
      }
    }
    return sum;
  }

  /**
   * Adds a series to cells of equal length, the first of which begins at `origin`.
   * @param {Series} series
   * @param {{ origin: number, cell: number }} grid
   * @param {Float64Array} cells
   */
  addToCells(series, { origin, cell }, cells) {
    const { times, weights, divisor } = this;
    const { isSpan, end } = series;
    const limit = cells.length * cell;
    for (let i = this.#firstToReach(series, origin); i < end && times[i] - origin < limit; i++) {
      const time = times[i] - origin;
      if (isSpan) {
        const stop = Math.min(time + weights[i] * divisor, limit);
        for (let at = Math.max(Math.floor(time / cell), 0); at * cell < stop; at++) {
          cells[at] += (Math.min(stop, (at + 1) * cell) - Math.max(time, at * cell)) / divisor;
        }
      } else {
        cells[Math.floor(time / cell)] += weights[i];
      }
    }
  }

  /**
   * Where a scan for moments at `time` or later can start. Spans must all be scanned, since even
   * the first one may last that long.
   * @param {Series} series
   * @param {number} time
   */
  #firstToReach({ isSpan, first, end }, time) {
    let low = first;
    for (let high = isSpan ? first : end; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.times[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** @param {NumberReader} reader */
  #readSeries(reader) {
    const previous = this.series.at(-1) ?? { node: 0, end: 0 };
    const node = previous.node + reader.number();
    const size = reader.number();
    const commonWeight = reader.number();
    const isSpan = size % 2 === 1;
    const first = previous.end;
    const end = first + Math.floor(size / 2);
    const tick = isSpan ? this.axis.spanTick : this.axis.tick;
    for (let i = first, ticks = 0; i < end; i++) {
      ticks += reader.number();
      this.times[i] = ticks * tick;
      this.weights[i] = commonWeight || reader.number();
    }
    this.series.push({ node, isSpan, first, end });
    if (!isSpan) this.instantCount += end - first;
  }
}
