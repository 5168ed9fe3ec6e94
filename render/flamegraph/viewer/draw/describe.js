// Numbers, frames and matches in words. Counts and shares must read exactly as in the picture.

import { Clock } from "../model/clock.js";
import { COMPARISON_DECIMALS } from "../model/moments.js";
import { isZoomed } from "../model/pane.js";
import { matchingFrames } from "../model/search.js";
import { STATES, hasWaits, totalsByState } from "../model/threads.js";
import { OMITTED_NAME, ROOT_NAME } from "../model/tree.js";
import { coloredPart, isNoise } from "./color.js";

/** @import { Frame, Pane, Zoom } from "../model/pane.js" */
/** @import { Settings } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Matches } from "../model/search.js" */
/** @import { Weights } from "../model/tree.js" */

const WEIGHT_DECIMALS = 9;
const LARGE_COUNT = 100n;
/** Finding a frame's times visits every frame, and must keep up with the pointer. */
const MAX_FRAMES_FOR_TIMES = 300000;

/**
 * "1234.500" as "1,234.5".
 * @param {string | number} decimal
 */
export function groupDigits(decimal) {
  const [whole, fraction = ""] = String(decimal).split(".");
  const digits = fraction.replace(/0+$/, "");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (digits && `.${digits}`);
}

/**
 * As printf's "%.*f": a tie goes to the even digit, where toFixed() rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  if (value >= 2 ** 53) return String(BigInt(value));
  // Only an odd multiple of 2^-(decimals + 1) lies exactly halfway, and one more digit holds it.
  const isTie = (value * 2 ** (decimals + 1)) % 2 === 1;
  const roundedDown = isTie ? value.toFixed(decimals + 1).replace(/\.?5$/, "") : "";
  return /[02468]$/.test(roundedDown) ? roundedDown : value.toFixed(decimals);
}

/**
 * "5.67%".
 * @param {bigint} part
 * @param {bigint} whole
 */
export function percent(part, whole) {
  return `${fixed(whole === 0n ? 0 : (100 * Number(part)) / Number(whole), 2)}%`;
}

/**
 * "+50.00% of before", "new" or "gone".
 * @param {bigint} before
 * @param {bigint} after
 */
export function relativeChange(before, after) {
  if (before === after) return "unchanged";
  if (before === 0n || after === 0n) return before === 0n ? "new" : "gone";
  return `${signed(after - before, (size) => percent(size, before))} of before`;
}

/**
 * "37.5%", with more digits where it would read as nothing or as everything.
 * @param {bigint} part
 * @param {bigint} whole
 */
export function matchedShare(part, whole) {
  if (part === 0n) return "0%";
  if (part === whole) return "100%";
  const value = (100 * Number(part)) / Number(whole);
  const margin = Math.min(value, 100 - value);
  const decimals = margin >= 0.05 ? 1 : Math.min(Math.ceil(-Math.log10(margin)) + 1, 12);
  return `${value.toFixed(decimals)}%`;
}

/**
 * @param {bigint} change
 * @param {(size: bigint) => string} format
 */
export function signed(change, format) {
  if (change < 0n) return `-${format(-change)}`;
  return change > 0n ? `+${format(change)}` : format(change);
}

/** Writes weights in the profile's units. */
export class WeightFormat {
  /**
   * @param {Pick<Settings, "divisor" | "factor" | "countName" | "scale">} settings
   * @param {number} extraDecimals  1 if weights count in tenths of the divisor, 2 in hundredths
   */
  constructor({ divisor, factor, countName, scale }, extraDecimals = 0) {
    const [whole, fraction = ""] = divisor.split(".");
    this.divisorDigits = BigInt(whole + fraction);
    this.decimals = fraction.length + extraDecimals;
    this.parts = 10n ** BigInt(extraDecimals);
    this.factor = factor;
    this.countName = countName;
    this.scale = scale;
  }

  /**
   * "1,234.5".
   * @param {bigint} weight
   */
  count(weight) {
    if (this.factor === 1) return groupDigits(this.#decimal(weight));
    // These are the steps that the picture's C code takes, since each of them rounds.
    const billionths =
      (this.#digits(weight) * 10n ** BigInt(WEIGHT_DECIMALS)) / 10n ** BigInt(this.decimals);
    const value = (Number(billionths) / 10 ** WEIGHT_DECIMALS) * this.factor;
    // A double holds 15 digits; decimals beyond those would be noise.
    const decimals = 14 - Math.floor(Math.log10(Math.max(value, 1)));
    return groupDigits(fixed(value, Math.min(Math.max(decimals, 0), WEIGHT_DECIMALS)));
  }

  /**
   * "1,234 samples", or "1,234" if the unit is not known.
   * @param {bigint} weight
   */
  amount(weight) {
    return this.count(weight) + (this.countName && ` ${this.countName}`);
  }

  /**
   * "55.8 ms" or "3.7 MiB", or null if the count is neither a time nor a size.
   * @param {bigint} weight
   */
  scaled(weight) {
    if (!this.scale) return null;
    const { units } = this.scale;
    const value = Number(this.#decimal(weight)) * this.factor * this.scale.size;
    // What would be rounded up to "1,000.0 µs" is given as "1.0 ms".
    const reached = units.filter(([each], i) => i === 0 || value >= each - 0.05 * units[i - 1][0]);
    const [size, name] = reached[reached.length - 1];
    const [whole, tenths] = (value / size).toFixed(1).split(".");
    const isExact = size === 1 && tenths === "0";
    return `${groupDigits(whole)}${isExact ? "" : `.${tenths}`} ${name}`;
  }

  /**
   * The shortest form that a table or a line of details has room for.
   * @param {bigint} weight
   */
  brief(weight) {
    return this.scaled(weight) ?? this.count(weight);
  }

  /**
   * The count's digits, without a decimal point. A large count has its extra decimals rounded off.
   * @param {bigint} weight
   */
  #digits(weight) {
    const { parts } = this;
    const exact = weight * this.divisorDigits;
    return exact < LARGE_COUNT * parts ? exact : ((exact + parts / 2n) / parts) * parts;
  }

  /** @param {bigint} weight */
  #decimal(weight) {
    const digits = String(this.#digits(weight)).padStart(this.decimals + 1, "0");
    const point = digits.length - this.decimals;
    return `${digits.slice(0, point)}.${digits.slice(point)}`;
  }
}

export class Describer {
  /** @param {Scene} scene */
  constructor(scene) {
    const { profile, view } = scene;
    this.scene = scene;
    this.profile = profile;
    this.format = new WeightFormat(profile.settings, view.time.versus ? COMPARISON_DECIMALS : 0);
    this.hasWaits = hasWaits(profile);
    this.clock = profile.moments && new Clock(profile.moments.axis);
  }

  /** @param {Zoom} target  a frame, or a band of its children */
  label({ pane, node, band }) {
    if (!band) return this.profile.labels[pane.tree.name[node]];
    return `${groupDigits(band[1] - band[0])} narrow frames`;
  }

  /**
   * What the details call the target: "Function:".
   * @param {Zoom} target
   */
  kind({ pane, node, band }) {
    if (band) return "";
    return this.profile.isWaker[pane.tree.name[node]]
      ? "Woken by:"
      : this.profile.settings.nameType;
  }

  /**
   * "(1,234 samples, 5.67%)", and on a differential "(1,234 samples, 5.67%; +1.20%)", with
   * the change that gives the frame its colour.
   * @param {Zoom} target
   */
  numbers(target) {
    const { pane, node, band } = target;
    const { after, before, name } = pane.tree;
    const weight = pane.zoomedWeight(target);
    const amount = this.format.amount(weight);
    if (name[node] === ROOT_NAME && !band) return `(${amount}, 100%)`;
    const part = coloredPart(this.scene, pane);
    const change =
      before && !band ? `; ${this.changeShare(after[part][node] - before[part][node])}` : "";
    return `(${amount}, ${percent(weight, this.scene.whole)}${change})`;
  }

  /**
   * "+1.20%": a change as a share of AFTER's total.
   * @param {bigint} change
   */
  changeShare(change) {
    const whole = this.scene.base.after.total[0];
    return signed(this.profile.settings.negate ? -change : change, (size) => percent(size, whole));
  }

  /**
   * The second line of the details.
   * @param {Zoom} target
   */
  facts(target) {
    if (target.band) return ["click, or press Enter, to zoom in on them"];
    const { pane, node } = target;
    const hasSelf = !pane.showsCallers && pane.tree.name[node] !== ROOT_NAME;
    const interval = pane.interval(target);
    return [
      this.#eventsFact(target) ?? (interval && this.clock?.intervalText(interval)),
      this.#weightFact(target, "total"),
      this.hasWaits && this.#statesFact(target),
      hasSelf && this.#weightFact(target, "self"),
      this.#zoomFact(target),
      this.#omittedFact(target),
      this.#isLowerBound(pane) && "at least: the file leaves frames out",
    ].filter((fact) => typeof fact === "string");
  }

  /**
   * The names from the outermost caller inwards, as a folded line has them.
   * @param {Frame} frame
   */
  stack({ pane, node }) {
    const ids = pane.tree.path(node).map((each) => pane.tree.name[each]);
    if (pane.showsCallers) ids.reverse();
    return ids
      .filter((id) => id !== ROOT_NAME)
      .map((id) => this.profile.names[id])
      .join(";");
  }

  /**
   * Says how much of a stack stack() gives. A reversed pane, or a function's, has only a part.
   * @param {Frame} frame
   */
  stackExtent({ pane, node }) {
    const { view } = this.scene;
    if (view.focus === null && !pane.showsCallers) return "the stack";
    const count = pane.tree.path(node).length - Number(view.focus === null);
    const frames = count === 1 ? "1 frame" : `${count} frames`;
    if (view.focus === null) return `a part of the stack: its innermost ${frames}`;
    const end = pane.showsCallers ? "up to" : "from";
    return `a part of the stack: ${frames} ${end} the chosen function`;
  }

  /**
   * "self 55.8 ms (1.20%)", and on a differential "self 100 → 300 (+200, +40.00% of all after)".
   * @param {Frame} frame
   * @param {keyof Weights} part
   */
  #weightFact({ pane, node }, part) {
    const { format } = this;
    const { after, before, name } = pane.tree;
    // The root's self weight is only what --total adds.
    const isRoot = name[node] === ROOT_NAME && pane.order !== "time";
    const weightIn = (/** @type {Weights} */ side) =>
      side[part][node] - (isRoot ? side.self[0] : 0n);
    const weight = weightIn(after);
    if (!before) {
      return `${part} ${format.scaled(weight) ?? format.amount(weight)} (${percent(weight, this.scene.whole)})`;
    }
    const weights = [weightIn(before), weight];
    const [from, to] = this.profile.settings.negate ? [...weights].reverse() : weights;
    const change = signed(to - from, (size) => format.brief(size));
    const base = this.profile.settings.negate ? "before" : "after";
    const share = this.changeShare(weights[1] - weights[0]);
    const note = isNoise(this.scene, pane, part, node) ? ", within noise" : "";
    return `${part} ${format.brief(from)} → ${format.brief(to)} (${change}, ${share} of all ${base}${note})`;
  }

  /**
   * "of which running 1.2 s (25.00%), blocked 3.6 s (75.00%)".
   * @param {Frame} frame
   */
  #statesFact({ pane, node }) {
    const times = totalsByState(this.profile, pane).map((totals) => totals[node]);
    const whole = times.reduce((sum, time) => sum + time);
    // The mark of a wait may be among the frames that the file leaves out.
    const { omittedNote } = this.profile.settings;
    const names = omittedNote ? ["running or left out", ...STATES.slice(1)] : STATES;
    const parts = times.map(
      (time, state) =>
        time > 0n && `${names[state]} ${this.format.brief(time)} (${percent(time, whole)})`,
    );
    return whole > 0n ? `of which ${parts.filter(Boolean).join(", ")}` : null;
  }

  /**
   * "at 2026-03-14 02:00:07 UTC", or the first and the last of several times.
   * @param {Frame} frame
   */
  #eventsFact({ pane, node }) {
    const { clock, scene } = this;
    const { moments, tree } = this.profile;
    const { range, versus } = scene.view.time;
    if (!clock || !moments?.areEvents || versus || tree.size > MAX_FRAMES_FOR_TIMES) return null;
    const flags = pane.tree.stacksThrough((each) => each === node);
    const isChosen = (/** @type {number} */ each) => flags[each] > 0 && scene.base.endsStack(each);
    const times = moments.firstAndLast(isChosen, range ?? [0, Infinity]);
    if (!times) return null;
    const [first, last] = [times.first, times.last].map((time) => clock.readingText(time));
    return first === last ? `at ${first}` : `first at ${first}, last at ${last}`;
  }

  /** @param {Frame} frame */
  #zoomFact({ pane, node }) {
    const zoom = this.scene.zoom.pane === pane ? this.scene.zoom : { pane, node: 0 };
    const zoomed = pane.zoomedWeight(zoom);
    const weight = pane.weights.total[node];
    const isPart = isZoomed(zoom) || this.scene.view.focus !== null;
    return isPart && weight <= zoomed ? `${percent(weight, zoomed)} of the zoomed frame` : null;
  }

  /**
   * Whether weights may be too low. A stack that the file cuts short is missing from a pane that
   * merges stacks by an inner frame.
   * @param {Pane} pane
   */
  #isLowerBound(pane) {
    const { view } = this.scene;
    const { omittedNote, reversed } = this.profile.settings;
    // A reversed stack that is cut short has lost its thread.
    const isCutOff = pane.showsCallers !== reversed || (reversed && view.thread !== null);
    return omittedNote !== "" && (view.focus !== null || isCutOff);
  }

  /** @param {Frame} frame */
  #omittedFact({ pane, node }) {
    const omitted = pane
      .children(node)
      .filter((child) => pane.tree.name[child] === OMITTED_NAME)
      .reduce((sum, child) => sum + pane.weights.total[child], 0n);
    return omitted > 0n ? `${this.format.brief(omitted)} in frames left out of this file` : null;
  }
}

/**
 * The two lines on a search: "Matched: 37.5%", and "78 frames" or the matches within the zoom.
 * @param {Scene} scene
 */
export function describeMatches(scene) {
  const { matches, matchedWeight, wokenWeight, absence, zoom, whole, view } = scene;
  const inZoomedPane = matches.find(({ pane }) => pane === zoom.pane);
  if (!inZoomedPane) return { share: "", extent: "" };
  const sharedRoot = Number(matches.length > 1 && inZoomedPane.has(0) && zoom.pane.weight(0) > 0);
  const count = matches.reduce((sum, each) => sum + each.count, -sharedRoot);
  const frames = count === 1 ? "1 frame" : `${groupDigits(count)} frames`;
  let extent = view.focus === null ? frames : `of all stacks · ${frames} here`;
  if (isZoomed(zoom)) extent = `of all stacks · ${matchesInZoom(scene, inZoomedPane, frames)}`;
  const woken = wokenWeight > 0n ? ` · woken by a match: ${matchedShare(wokenWeight, whole)}` : "";
  return {
    share: `Matched: ${matchedShare(matchedWeight, whole)}${woken}`,
    extent: absence || extent,
  };
}

/**
 * "in the zoom: 25.0%, 3 of 78 frames". A matching ancestor of the zoom counts in neither figure.
 * @param {Scene} scene
 * @param {Matches} found  in the zoomed pane
 * @param {string} frames  the count of all matches, as text
 */
function matchesInZoom({ matches, zoom }, found, frames) {
  const { pane, node, band } = zoom;
  const count = matchingFrames(matches, zoom).length;
  const share = matchedShare(found.weightUnder(pane.zoomed(zoom)), pane.zoomedWeight(zoom));
  const inside = count > 0 ? `${share}, ${groupDigits(count)}` : "none";
  const leading = pane.tree.path(node).slice(0, band ? undefined : -1);
  const outer = pane.showsCallers ? "callee" : "caller";
  const note = leading.some((each) => found.has(each)) ? `; a ${outer} of it matches` : "";
  return `in the zoom: ${inside} of ${frames}${note}`;
}
