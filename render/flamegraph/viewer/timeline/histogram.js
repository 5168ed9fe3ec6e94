// Divides the visible time into a grid of equal cells, and adds up the moments in each, by lane and
// by state. A lane holds the stacks of one root frame. The stacks that the thread, the zoom, the
// chosen function and the search select are "highlighted", and are summed apart too.

import { DAY, HOUR, MILLISECOND, MINUTE, SECOND, roundStep } from "../model/clock.js";
import { nameId } from "../model/profile.js";
import { SceneBuilder } from "../model/scene.js";
import { STATES, stacksOfThread } from "../model/threads.js";
import { ALL_TIME } from "../model/view.js";

/** @import { Clock } from "../model/clock.js" */
/** @import { Interval, Moments } from "../model/moments.js" */
/** @import { Pane } from "../model/pane.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Naming } from "../model/transform.js" */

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

/** The cells lie in one row for bars, and in columns for the heat map. */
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
   * The time that a cell covers.
   * @param {number} index
   * @returns {Interval}
   */
  interval(index) {
    return [this.origin + index * this.cell, this.origin + (index + 1) * this.cell];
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

const MAX_LANES = 40;

/** @typedef {number[]} Lane  the names of its root frames; the last lane takes all that are left */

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
  for (const [name] of [...weights].sort((a, b) => b[1] - a[1] || a[0] - b[0])) {
    if (lanes.length < MAX_LANES) lanes.push([]);
    laneOfName[name] = lanes.length - 1;
    lanes[lanes.length - 1].push(name);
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
   * The scene without its range. A flame chart's is kept, since its frames have their own times.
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
    const { zoom, matches, matchedWeight } = this.inAllTime(scene);
    const onlyWakers = matchedWeight === 0n;
    const zoomed = scene.zoom.band ? this.#bandIn(zoom.pane, zoom.node, scene) : [zoom.node];
    const chosen = new Set(zoomed);
    const flags = zoom.pane.tree.stacksThrough((node) => chosen.has(node));
    if (matches.length === 0) return flags;
    const matched = matches.map((found) =>
      found.pane.tree.stacksThrough((node) => found.hasAs(node, onlyWakers)),
    );
    return flags.map((flag, node) => flag & (matched[0][node] | (matched[1]?.[node] ?? 0)));
  }

  /**
   * Finds a zoomed band's frames by name, since their positions differ in a pane of all time.
   * @param {Pane} pane
   * @param {number} parent
   * @param {Scene} scene
   */
  #bandIn(pane, parent, { zoom }) {
    const names = new Set(zoom.pane.zoomed(zoom).map((node) => zoom.pane.tree.name[node]));
    return pane.children(parent).filter((node) => names.has(pane.tree.name[node]));
  }
}
