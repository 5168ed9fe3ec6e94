// Which changes of a differential are within noise. common/view/coloring.c has the same rule.

import { COMPARISON_DECIMALS, baselineScale } from "./moments.js";

/** @import { Profile } from "./profile.js" */
/** @import { View } from "./view.js" */

/** In standard deviations. Two would let chance colour some of a graph's hundreds of frames. */
const NOISE_LIMIT = 3.5;

export class Noise {
  /**
   * @param {Profile} profile
   * @param {View} view
   */
  constructor({ settings, moments }, { time, hidden, group, names }) {
    const divisor = Number(settings.divisor);
    const [before, after] = settings.periods.map((period) => period / divisor);
    /** The weights of one sample on the two sides, added up. 0 if either is not known. */
    this.periods = before && after && before + after;
    if (time.versus && moments) {
      const period = (after || moments.period) * 10 ** COMPARISON_DECIMALS;
      this.periods = period * (1 + baselineScale(time, moments.axis));
    }
    // folded-compare has judged the self weights of the functions as the input names them.
    const isAsJudged = hidden.length === 0 && group === "none" && names === "full";
    this.changed = isAsJudged && settings.changed ? new Set(settings.changed) : null;
  }

  get isKnown() {
    return this.periods > 0 || this.changed !== null;
  }

  /**
   * Whether two weights differ, but by no more than chance explains.
   * @param {bigint} before
   * @param {bigint} after
   * @param {number | null} name  of the function, if these are its self weights
   */
  explains(before, after, name) {
    if (before === after) return false;
    if (this.changed && name !== null) return !this.changed.has(name);
    const deviation = Math.sqrt((Number(before + after) / 2) * this.periods);
    return Math.abs(Number(after - before)) < NOISE_LIMIT * deviation;
  }
}
