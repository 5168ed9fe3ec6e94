// The times at which each frame got its self weight, and the profile within a range of time. A
// moment is an instant, such as a sample, or a span, such as a wait. embed/times.h has the format.

import { SECOND } from "./clock.js";
import { Tree } from "./tree.js";

/** @import { NumberReader, Profile, Unit } from "./profile.js" */
/** @import { Nodes } from "./tree.js" */
/** @import { TimeView } from "./view.js" */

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

const MAX_EVENTS = 200;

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
    /** Whether the moments are single events, such as kernel reports, and not a stream of samples. */
    this.areEvents =
      this.instantCount === axis.count &&
      (axis.clock === "calendar" ||
        axis.count <= MAX_EVENTS ||
        axis.duration / axis.count > SECOND / 10);
  }

  /** The weight of a typical sample, or 0 where weights were measured or have been merged. */
  get period() {
    if (this.instantCount < this.axis.count || this.axis.coarseNote) return 0;
    const sum = this.weights.reduce((a, b) => a + b, 0);
    return this.weights.reduce((a, b) => a + b * b, 0) / sum;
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
   * The first and the last time at which a chosen frame has an instant in the interval, or null.
   * @param {(node: number) => boolean} isChosen
   * @param {Interval} interval
   */
  firstAndLast(isChosen, [from, to]) {
    let [first, last] = [Infinity, -Infinity];
    for (const series of this.series) {
      if (series.isSpan || !isChosen(series.node)) continue;
      const [start, end] = [this.#firstToReach(series, from), this.#firstToReach(series, to)];
      if (start === end) continue;
      first = Math.min(first, this.times[start]);
      last = Math.max(last, this.times[end - 1]);
    }
    return first <= last ? { first, last } : null;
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

/**
 * A comparison's weights have this many more decimals than the profile's. With whole samples, a
 * baseline that is scaled down would give one sample to a few stacks, and none to the others.
 */
export const COMPARISON_DECIMALS = 2;

/**
 * The tree keeps the nodes that weigh nothing in the range, so that a zoom survives a new range.
 * @param {Profile} profile
 * @param {TimeView} time
 */
export function treeInRange({ tree, moments }, time) {
  const { range, versus } = time;
  if (!moments || !range) return tree;
  const weigh = (/** @type {Interval[]} */ intervals, /** @type {number} */ scale) =>
    toWholeWeights(weightsWithin(moments, intervals, tree.size), scale);
  const parts = 10 ** COMPARISON_DECIMALS;
  const after = weigh([range], 1);
  return new Tree({
    parent: tree.parent,
    name: tree.name,
    after: versus ? after.map((weight) => weight && weight * BigInt(parts)) : after,
    before: versus && weigh(baseline(time), parts * baselineScale(time, moments.axis)),
    ...chartWithin(tree, range),
  });
}

/**
 * The stretches of time that the range is compared with.
 * @param {TimeView} time
 * @returns {Interval[]}
 */
function baseline({ range, versus }) {
  if (!range || !versus) return [];
  if (versus !== "rest") return [versus];
  return [
    [0, range[0]],
    [range[1], Infinity],
  ];
}

/**
 * The factor that scales the baseline to the range's length, so that steady work shows no change.
 * @param {TimeView} time
 * @param {TimeAxis} axis
 */
export function baselineScale(time, { duration }) {
  const length = (/** @type {Interval[]} */ intervals) =>
    intervals.reduce((sum, [from, to]) => sum + Math.max(Math.min(to, duration) - from, 0), 0);
  const baselineLength = length(baseline(time));
  return time.range && baselineLength > 0 ? length([time.range]) / baselineLength : 1;
}

/**
 * @param {Moments} moments
 * @param {Interval[]} intervals
 * @param {number} size  of the tree
 */
function weightsWithin(moments, intervals, size) {
  const weights = new Float64Array(size);
  for (const interval of intervals) {
    for (const series of moments.series) {
      weights[series.node] += moments.weightWithin(series, interval);
    }
  }
  return weights;
}

/**
 * Rounds the scaled weights, and carries each rounding error to the next node. A frame's
 * descendants follow it, so its total is off by less than 1, however many light stacks it has.
 * @param {Float64Array} weights
 * @param {number} scale
 */
function toWholeWeights(weights, scale) {
  const whole = new Array(weights.length).fill(0n);
  let carry = 0;
  for (let node = 0; node < weights.length; node++) {
    if (weights[node] === 0) continue;
    const exact = weights[node] * scale + carry;
    const rounded = Math.round(exact);
    whole[node] = BigInt(rounded);
    carry = exact - rounded;
  }
  return whole;
}

/**
 * A flame chart's frames, cut off at the bounds of the range.
 * @param {Tree} tree
 * @param {Interval} range
 * @returns {Pick<Nodes, "start" | "clocked">}
 */
function chartWithin({ start, clocked }, range) {
  if (!start || !clocked) return { start: null };
  const [from, to] = range.map(BigInt);
  const clamp = (/** @type {bigint} */ time) => (time < from ? from : time > to ? to : time);
  const end = clocked.end.map(clamp);
  end[0] = to;
  return { start: start.map(clamp), clocked: { end, lift: clocked.lift } };
}
