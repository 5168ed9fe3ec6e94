// The profile within a range of time, alone or as a differential against a baseline of other time.

import { Tree } from "./tree.js";

/** @import { Interval, Moments, TimeAxis } from "./moments.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Nodes } from "./tree.js" */
/** @import { TimeView } from "./view.js" */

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
 * descendants follow it in the tree, so its total is off by less than 1, however many light stacks
 * it has.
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
