// Adds up the moments in each cell of a grid, by lane and by state. A lane holds the stacks of one
// root frame. The stacks that the thread, the zoom, the chosen function and the search select are
// "highlighted", and are summed apart too, so that the axis shows when they ran.

import { nameId } from "../model/profile.js";
import { SceneBuilder } from "../model/scene.js";
import { STATES, stacksOfThread } from "../model/threads.js";
import { ALL_TIME } from "../model/view.js";

/** @import { Moments } from "../model/moments.js" */
/** @import { Naming } from "../model/naming.js" */
/** @import { Pane } from "../model/pane.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Grid } from "./grid.js" */

const MAX_LANES = 40;

/**
 * @typedef {object} Lane
 * @property {number[]} names  of its root frames; the last lane takes all that are left over
 * @property {number} weight
 */

/**
 * Weights by cell of a grid, for each of the STATES.
 * @typedef {{ all: Float64Array[], highlighted: Float64Array[] }} Histogram
 */

/**
 * The shown name of each node's outermost frame that is not hidden.
 * @param {Profile} profile
 * @param {Naming} naming
 */
function rootNames({ tree, settings }, { shown, isHidden, hiddenStack }) {
  const roots = new Int32Array(tree.size);
  for (let node = 1; node < tree.size; node++) {
    const inherited = roots[tree.parent[node]];
    const own = isHidden[tree.name[node]] ? 0 : shown[tree.name[node]];
    roots[node] = settings.reversed ? own || inherited : inherited || own;
  }
  return roots.map((name) => name || hiddenStack);
}

/**
 * The lanes, the heaviest first, and the lane of each node.
 * @param {Profile} profile
 * @param {Moments} moments
 * @param {Naming} naming
 */
export function splitIntoLanes(profile, moments, naming) {
  const roots = rootNames(profile, naming);
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (const series of moments.series) {
    const name = roots[series.node];
    weights.set(name, (weights.get(name) ?? 0) + moments.weightWithin(series, [0, Infinity]));
  }

  /** @type {Lane[]} */
  const lanes = [];
  const laneOfName = new Int32Array(profile.names.length);
  for (const [name, weight] of [...weights].sort((a, b) => b[1] - a[1] || a[0] - b[0])) {
    if (lanes.length < MAX_LANES) lanes.push({ names: [], weight: 0 });
    const last = lanes.length - 1;
    laneOfName[name] = last;
    lanes[last].names.push(name);
    lanes[last].weight += weight;
  }
  return { lanes, laneOfNode: roots.map((name) => laneOfName[name]) };
}

/**
 * @param {Moments} moments
 * @param {Grid} grid
 * @param {object} nodes  arrays with an element for each node
 * @param {Uint8Array} nodes.states
 * @param {Uint8Array | null} nodes.highlighted
 * @param {Int32Array | null} nodes.laneOfNode  null if there is only one lane
 * @param {number} laneCount
 * @returns {Histogram[]}
 */
export function laneHistograms(moments, grid, { states, highlighted, laneOfNode }, laneCount) {
  const byState = () => STATES.map(() => new Float64Array(grid.count));
  const histograms = Array.from({ length: laneCount }, () => ({
    all: byState(),
    highlighted: byState(),
  }));
  for (const series of moments.series) {
    const { node } = series;
    const histogram = histograms[laneOfNode?.[node] ?? 0];
    moments.addToCells(series, grid, histogram.all[states[node]]);
    if (highlighted?.[node]) moments.addToCells(series, grid, histogram.highlighted[states[node]]);
  }
  return histograms;
}

/**
 * Flags the stacks of the profile's own tree that pass through a chosen frame of a pane.
 * @param {Pane} pane
 * @param {(node: number) => boolean} isChosen
 */
function stacksThrough({ tree }, isChosen) {
  const flags = new Uint8Array(tree.size);
  for (let node = 0; node < tree.size; node++) {
    flags[node] = flags[tree.parent[node]] || Number(isChosen(node));
  }
  return new Uint8Array(tree.fromSource().copies.map((copy) => (copy < 0 ? 0 : flags[copy])));
}

export class HighlightedStacks {
  /**
   * @param {Profile} profile
   * @param {SceneBuilder["findNames"]} findNames
   */
  constructor(profile, findNames) {
    // The stacks are highlighted outside the range too, so they are found in a scene of all time.
    this.scenes = new SceneBuilder(profile, findNames);
  }

  /**
   * Flags the nodes of the profile's tree, or returns null if the view selects nothing.
   * @param {Scene} scene
   */
  flags(scene) {
    const { profile } = this.scenes;
    const { thread } = scene.view;
    const flags = this.#flagsInPanes(scene);
    if (thread === null) return flags;
    return stacksOfThread(profile, nameId(profile, thread)).map(
      (flag, node) => flag & (flags?.[node] ?? 1),
    );
  }

  /**
   * The scene without its range. A flame chart's scene is kept, since its frames have their own
   * times.
   * @param {Scene} scene
   */
  inAllTime(scene) {
    const { view, zoom } = scene;
    const { order } = zoom.pane;
    if (!view.time.range || order === "time") return scene;
    return this.scenes.build({ ...view, time: ALL_TIME, order, table: "off" });
  }

  /** @param {Scene} scene */
  #flagsInPanes(scene) {
    const { view } = scene;
    if (view.zoom === "" && view.focus === null && scene.matches.length === 0) return null;
    const { zoom, matches } = this.inAllTime(scene);
    const zoomed = scene.zoom.band ? this.#bandIn(zoom.pane, zoom.node, scene) : [zoom.node];
    const chosen = new Set(zoomed);
    const flags = stacksThrough(zoom.pane, (node) => chosen.has(node));
    if (matches.length === 0) return flags;
    const matched = matches.map((found) => stacksThrough(found.pane, (node) => found.has(node)));
    return flags.map((flag, node) => flag & (matched[0][node] | (matched[1]?.[node] ?? 0)));
  }

  /**
   * Finds the frames of a zoomed band by name, since they have other positions in a pane of all
   * time.
   * @param {Pane} pane
   * @param {number} parent
   * @param {Scene} scene
   */
  #bandIn(pane, parent, { zoom }) {
    const names = new Set(zoom.pane.zoomed(zoom).map((node) => zoom.pane.tree.name[node]));
    return pane.children(parent).filter((node) => names.has(pane.tree.name[node]));
  }
}
