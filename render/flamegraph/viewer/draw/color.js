// The colour of each frame. Colours by name come from the file; scales match common/view's.

import { WAKER_SEPARATOR, totalsByState } from "../model/threads.js";
import { ROOT_NAME } from "../model/tree.js";

/** @import { Pane } from "../model/pane.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Weights } from "../model/tree.js" */

const WHITE = 0xffffff;
/** The least change gets this much of its hue, so that it differs from no change. */
const FAINTEST_CHANGE = 0.15;
/** A hairline is too thin to show a faint hue, so any change gets this much of it. */
const HAIRLINE_CHANGE = 0.75;
const HAIRLINE_UNCHANGED = 0xdcdcdc;
/** A hairline keeps only these bits of its colour, so that few paths draw all of them. */
const HAIRLINE_COLOR_BITS = 0xe0e0e0;
const HAIRLINE_COLOR_ROUNDING = 0x101010;

/** @param {number} color */
export function cssColor(color) {
  return `rgb(${color >> 16},${(color >> 8) & 0xff},${color & 0xff})`;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share  0 gives `from`, 1 gives `to`
 */
function blend(from, to, share) {
  let color = 0;
  for (const shift of [16, 8, 0]) {
    const start = (from >> shift) & 0xff;
    color |= Math.round(start + (((to >> shift) & 0xff) - start) * share) << shift;
  }
  return color;
}

/**
 * Whether a frame has changed, but by no more than chance explains.
 * @param {Scene} scene
 * @param {Pane} pane
 * @param {keyof Weights} part
 * @param {number} node
 */
export function isNoise({ noise }, { tree, showsCallers }, part, node) {
  const { name, after, before } = tree;
  if (!before || name[node] === ROOT_NAME) return false;
  const judged = part === "self" && !showsCallers ? name[node] : null;
  return noise.explains(before[part][node], after[part][node], judged);
}

/**
 * After less before, or 0 if that is within noise. The root has no change, since its self weight is
 * only what --total adds.
 * @param {Scene} scene
 * @param {Pane} pane
 * @param {keyof Weights} part
 * @param {number} node
 */
export function changeOf(scene, pane, part, node) {
  const { name, after, before } = pane.tree;
  if (!before || name[node] === ROOT_NAME || isNoise(scene, pane, part, node)) return 0;
  return Number(after[part][node] - before[part][node]);
}

/** @type {WeakMap<bigint[], number>} */
const largestChanges = new WeakMap();

/**
 * @param {Scene} scene
 * @param {Pane} pane
 * @param {keyof Weights} part
 */
function largestChange(scene, pane, part) {
  const weights = pane.tree.after[part];
  let largest = largestChanges.get(weights);
  if (largest === undefined) {
    largest = weights.reduce(
      (most, _, node) => Math.max(most, Math.abs(changeOf(scene, pane, part, node))),
      0,
    );
    largestChanges.set(weights, largest);
  }
  return largest;
}

/**
 * In stacks that the viewer has reversed, self weight lies on the outermost caller and means
 * nothing. A graph drawn with --reverse still offers it, to open with the picture's colours.
 * @param {Scene} scene
 * @param {Pane} pane
 */
export function isColoredByTotalOnly({ profile, view }, pane) {
  return pane.showsCallers && (!profile.settings.reversed || view.focus !== null);
}

/**
 * Whether a pane of a differential is coloured by self or by total change.
 * @param {Scene} scene
 * @param {Pane} pane
 */
export function coloredPart(scene, pane) {
  return scene.view.color === "total" || isColoredByTotalOnly(scene, pane) ? "total" : "self";
}

/**
 * @param {Scene} scene
 * @param {Pane} pane
 * @returns {(node: number) => number}
 */
export function frameColors(scene, pane) {
  const { profile } = scene;
  const { colors, colorByWidth, colorByWaiting } = profile.settings;
  const { tree } = pane;
  if (tree.before) {
    const part = coloredPart(scene, pane);
    const largest = largestChange(scene, pane, part);
    return (node) => {
      const change = changeOf(scene, pane, part, node);
      if (change === 0) return isNoise(scene, pane, part, node) ? colors.noise : WHITE;
      const strength = FAINTEST_CHANGE + ((1 - FAINTEST_CHANGE) * Math.abs(change)) / largest;
      return blend(WHITE, change > 0 ? colors.more : colors.less, strength);
    };
  }
  if (colorByWidth) {
    const whole = Number(scene.whole);
    return (node) => blend(colors.narrow, colors.wide, Math.sqrt(pane.weight(node) / whole));
  }
  const colorOfName = (/** @type {number} */ node) => profile.colors[tree.name[node]];
  if (!colorByWaiting) return colorOfName;
  const [, blocked, preempted] = totalsByState(profile, pane);
  return (node) => {
    const name = tree.name[node];
    if (profile.isWaker[name] || profile.names[name] === WAKER_SEPARATOR) return colorOfName(node);
    const waiting = Number(blocked[node] + preempted[node]) / pane.weight(node);
    return blend(colorOfName(node), colors.waiting, waiting);
  };
}

/**
 * @param {Profile} profile
 * @param {number} change
 */
export function hairlineChangeColor({ settings: { colors } }, change) {
  if (change === 0) return HAIRLINE_UNCHANGED;
  return blend(WHITE, change > 0 ? colors.more : colors.less, HAIRLINE_CHANGE);
}

/**
 * As frameColors, for frames that are too thin to point at.
 * @param {Scene} scene
 * @param {Pane} pane
 * @returns {(node: number) => number}
 */
export function hairlineColors(scene, pane) {
  if (pane.tree.before) {
    const part = coloredPart(scene, pane);
    return (node) => hairlineChangeColor(scene.profile, changeOf(scene, pane, part, node));
  }
  const colorOf = frameColors(scene, pane);
  return (node) => (colorOf(node) & HAIRLINE_COLOR_BITS) | HAIRLINE_COLOR_ROUNDING;
}
