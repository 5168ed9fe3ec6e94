// Draws the time axis as SVG: the bars of the strip and the lanes, the heat map, and the marks.

import { svg } from "../draw/dom.js";
import { roundStep } from "../model/clock.js";
import { STATES } from "../model/threads.js";
import { Grid } from "./histogram.js";

/** @import { Clock } from "../model/clock.js" */
/** @import { App } from "../page/app.js" */
/** @import { Area, Histogram } from "./histogram.js" */

/** A bar with any weight is at least this high, in pixels. */
const MIN_BAR_HEIGHT = 1.5;
const HEAT_LEVELS = 12;
const MARK_SPACING_EM = 9;
const MARK_LENGTH = 4;

/** @param {Area} area */
export function areaPath({ x, y, width, height }) {
  const [left, right] = [x.toFixed(1), (x + width).toFixed(1)];
  return `M${left} ${y.toFixed(1)}H${right}V${(y + height).toFixed(1)}H${left}z`;
}

/** @param {Float64Array[]} states */
function waitingCells([, blocked, preempted]) {
  return blocked.map((weight, cell) => weight + preempted[cell]);
}

/** @param {Float64Array} cells */
function largestCell(cells) {
  return cells.reduce((a, b) => Math.max(a, b), 0);
}

/**
 * @param {Grid} grid
 * @param {Float64Array} cells
 * @param {number} base  the y at which the bars stand
 * @param {number} scale  pixels for a unit of weight; bars go up if it is negative
 * @param {string} kind
 */
function barPath(grid, cells, base, scale, kind) {
  let path = "";
  cells.forEach((weight, cell) => {
    if (weight === 0) return;
    const [{ x, width }] = grid.areas(grid.interval(cell));
    const height = Math.sign(scale) * Math.max(Math.abs(weight * scale), MIN_BAR_HEIGHT);
    path += areaPath({ x, y: base, width: Math.max(width, 1), height });
  });
  return svg("path", { class: kind, d: path });
}

/**
 * Running goes up from a lane's base line and waiting hangs below it. Each has a scale of its own,
 * since most threads mostly wait, and all lanes share the two.
 * @param {Grid} grid
 * @param {Histogram[]} histograms  one for each lane
 * @param {boolean} hasHighlight
 */
export function plotBars(grid, histograms, hasHighlight) {
  const mostRunning = Math.max(...histograms.map(({ all }) => largestCell(all[0])));
  const mostWaiting = Math.max(...histograms.map(({ all }) => largestCell(waitingCells(all))));
  const pitch = grid.height / histograms.length;
  const room = pitch - 2;
  const below = mostWaiting === 0 ? 0 : mostRunning === 0 ? room : Math.floor(0.4 * room);
  const [up, down] = [(below - room) / mostRunning, below / mostWaiting];

  return histograms.map(({ all, highlighted }, lane) => {
    const base = (lane + 1) * pitch - below;
    const paths = [
      svg("path", { class: "rule", d: `M0 ${base + 0.5}H${grid.width}` }),
      barPath(grid, all[0], base, up, STATES[0]),
      // Blocked time is drawn over all waiting, so what stays visible is the preempted time.
      barPath(grid, waitingCells(all), base, down, STATES[2]),
      barPath(grid, all[1], base, down, STATES[1]),
    ];
    if (hasHighlight) {
      paths.push(barPath(grid, highlighted[0], base, up, "highlighted"));
      paths.push(barPath(grid, waitingCells(highlighted), base, down, "highlighted"));
    }
    return svg("g", { class: "lane" }, ...paths);
  });
}

/**
 * @param {Grid} grid
 * @param {Float64Array} cells
 * @param {string} kind
 */
function heatPaths(grid, cells, kind) {
  const largest = largestCell(cells);
  const paths = new Array(HEAT_LEVELS).fill("");
  cells.forEach((weight, cell) => {
    if (weight === 0) return;
    const level = Math.ceil((weight / largest) * HEAT_LEVELS) - 1;
    paths[level] += areaPath(grid.areas(grid.interval(cell))[0]);
  });
  const levels = paths.map((d, level) =>
    svg("path", { d, "fill-opacity": (level + 1.5) / (HEAT_LEVELS + 0.5) }),
  );
  return svg("g", { class: kind }, ...levels);
}

/**
 * The map shows running alone if there is any, since running and waiting add up to a constant.
 * Waits that are highlighted are shown all the same, in a lighter shade.
 * @param {Grid} grid
 * @param {Histogram} histogram
 * @param {boolean} hasHighlight
 */
export function plotHeat(grid, { all, highlighted }, hasHighlight) {
  const map =
    largestCell(all[0]) > 0
      ? heatPaths(grid, all[0], STATES[0])
      : heatPaths(grid, waitingCells(all), STATES[1]);
  if (!hasHighlight) return [map];
  return [
    map,
    heatPaths(grid, waitingCells(highlighted), "highlighted waiting"),
    heatPaths(grid, highlighted[0], "highlighted"),
  ];
}

/**
 * The times under the plot.
 * @param {Grid} grid
 * @param {Clock} clock
 * @param {number} em  the size of the font
 */
export function plotMarks(grid, clock, em) {
  const [from, to] = grid.shown;
  const step = roundStep(((to - from) * MARK_SPACING_EM * em) / grid.width, grid.column);
  const marks = [];
  for (let time = clock.floor(from, step); time < to; time += step) {
    if (time < from || (time < 0 && !clock.isCalendar)) continue;
    const x = Math.round(grid.x(time)) + 0.5;
    const text = clock.markText(time, step);
    marks.push(svg("path", { class: "rule", d: `M${x} 0v${MARK_LENGTH + em}` }));
    const fits = x + 0.6 * em * text.length < grid.width;
    if (fits) marks.push(svg("text", { x: x + 3, y: em + 1 }, text));
  }
  return marks;
}

/** The marks of time under a flame chart. They follow the graph's zoom, not the time axis. */
export class ChartRuler {
  /**
   * @param {App} app
   * @param {Clock} clock
   */
  constructor(app, clock) {
    this.app = app;
    this.clock = clock;
    this.element = svg("svg", { id: "ruler" });
    new ResizeObserver(() => this.show()).observe(app.graph.element);
  }

  show() {
    const { scene, graph, profile } = this.app;
    const interval = scene.zoom.pane.interval(scene.zoom);
    this.element.style.display = interval ? "" : "none";
    if (!interval || interval[0] === interval[1]) return this.element.replaceChildren();
    const size = { width: graph.width, height: 0 };
    const grid = new Grid(interval, { origin: interval[0], cell: 1, rows: 1 }, size);
    this.element.replaceChildren(...plotMarks(grid, this.clock, profile.settings.fontSize));
  }
}
