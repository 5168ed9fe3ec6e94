// The time axis above the graph: a strip, lanes or a heat map, with the selected range on it.

import { cssColor } from "../draw/color.js";
import { WeightFormat, groupDigits, percent } from "../draw/describe.js";
import { button, focusAfterClicks, html, setAttributes, svg } from "../draw/dom.js";
import { Clock } from "../model/clock.js";
import { baselineScale } from "../model/moments.js";
import { STATES, statesOfNodes, threadsOfNodes } from "../model/threads.js";
import { OMITTED_NAME } from "../model/tree.js";
import { AxisPointer, TimeActions } from "./actions.js";
import {
  HighlightedStacks,
  barGrid,
  heatGrid,
  laneHistograms,
  splitIntoLanes,
} from "./histogram.js";
import { ChartRuler, areaPath, plotBars, plotHeat, plotMarks } from "./plot.js";

/** @import { Interval, Moments } from "../model/moments.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { TimeView } from "../model/view.js" */
/** @import { App } from "../page/app.js" */
/** @import { Histogram, Lane } from "./histogram.js" */

/** Heights in units of the font's size. A strip or a lane with waits is half as high again. */
const STRIP_HEIGHT_EM = 4;
const LANE_HEIGHT_EM = 1.7;
const HEAT_HEIGHT_EM = 12.5;
/** In a window that is no higher than this, the strip and the heat map take half their height. */
const LOW_WINDOW = 480;

function isWindowLow() {
  return window === top && innerHeight <= LOW_WINDOW;
}

export class Timeline {
  /**
   * @param {App} app
   * @param {Moments} moments
   */
  constructor(app, moments) {
    this.app = app;
    this.moments = moments;
    this.clock = new Clock(moments.axis);
    this.actions = new TimeActions(app, moments.axis, this.clock);
    this.states = statesOfNodes(app.profile);
    this.stateNames = STATES.filter((_, i) =>
      moments.series.some((s) => this.states[s.node] === i),
    );
    this.highlightedStacks = new HighlightedStacks(app.profile, app.scenes.findNames);
    this.grid = barGrid(moments, this.clock, this.actions.shown, { width: 1, height: 1 });
    /** @type {Histogram[]} */
    this.histograms = [];
    /** @type {Lane[]} Empty unless lanes are shown. */
    this.lanes = [];
    /** @type {Int32Array | null} */
    this.laneOfNode = null;
    /** @type {Uint8Array | null} */
    this.highlighted = null;
    this.highlightedFor = this.plottedFor = "";

    this.bar = new TimeBar(app, this.actions);
    this.ruler = new ChartRuler(app, this.clock);
    this.labels = html("div", { id: "lane-labels" });
    this.plot = svg("svg", { id: "plot" });
    this.selection = svg("g");
    this.cursor = svg("path", { id: "cursor" });
    const hint = "Time axis: the arrow keys select a range";
    const attributes = { id: "axis", tabindex: 0, role: "application", "aria-label": hint };
    this.surface = svg("svg", attributes, this.selection, this.cursor);
    this.marks = svg("svg", { id: "marks" });
    this.area = html("div", { class: "area" }, this.plot, this.surface);
    this.scroller = html("div", { class: "lanes" }, this.labels, this.area);
    this.element = html("section", { id: "timeline" }, this.bar.element, this.scroller, this.marks);
    this.pointer = new AxisPointer(this, this.surface);
    this.#listen();
  }

  get time() {
    return this.actions.time;
  }

  get canScroll() {
    return this.scroller.scrollHeight > this.scroller.clientHeight;
  }

  /** @param {Scene} scene */
  show(scene) {
    const { view, matches } = scene;
    // The highlight and the plot do not depend on the range, so a new range keeps both.
    const highlightedFor = JSON.stringify([{ ...view, time: null, axis: null }, matches.length]);
    if (highlightedFor !== this.highlightedFor)
      this.highlighted = this.highlightedStacks.flags(scene);
    this.highlightedFor = highlightedFor;
    this.element.className = `${view.axis} ${this.highlighted ? "has-highlighted" : ""}`;
    const color = matches.length > 0 ? cssColor(this.app.profile.settings.colors.search) : "";
    this.element.style.setProperty("--highlighted", color);
    this.ruler.show();
    this.bar.show(scene, this.#colorKey(scene));
    this.#draw();
  }

  /** @param {Partial<TimeView>} [dragged]  what a drag would change */
  showSelection(dragged) {
    const { grid } = this;
    const time = { ...this.time, ...dragged };
    const path = (/** @type {Interval} */ interval) => grid.areas(interval).map(areaPath).join("");
    const shapes = [];
    if (time.range) {
      const outside = path([grid.origin, time.range[0]]) + path([time.range[1], grid.shown[1]]);
      shapes.push(svg("path", { class: "outside", d: outside }));
      shapes.push(svg("path", { id: "selected", d: path(time.range) }));
    }
    if (Array.isArray(time.versus)) {
      shapes.push(svg("path", { id: "baseline", d: path(time.versus) }));
    }
    this.selection.replaceChildren(...shapes);
    this.bar.showRange(time, !dragged);
  }

  /** @param {{ cell: number, y: number } | null} point */
  showPointer(point) {
    const { grid } = this;
    const areas = point ? grid.areas(grid.interval(point.cell)) : [];
    this.cursor.setAttribute("d", areas.map(areaPath).join(""));
    this.bar.pointed.textContent = point ? this.#pointerText(point) : "";
  }

  /**
   * "+2.34 s · monotonic 728.51 · 12 samples in 10 ms". The time is that of the cell's start, or of
   * its first event.
   * @param {{ cell: number, y: number }} point
   */
  #pointerText({ cell, y }) {
    const { grid, histograms } = this;
    const format = new WeightFormat(this.app.profile.settings);
    const lane = Math.floor((y / grid.height) * histograms.length);
    const { all, highlighted } = histograms[Math.min(Math.max(lane, 0), histograms.length - 1)];
    const amount = (/** @type {Float64Array[]} */ parts) => {
      const weight = BigInt(Math.round(parts.reduce((sum, cells) => sum + cells[cell], 0)));
      return format.scaled(weight) ?? format.amount(weight);
    };
    const byState = () =>
      this.stateNames.map((name) => `${amount([all[STATES.indexOf(name)]])} ${name}`).join(", ");
    const weights = this.highlighted
      ? `${amount(highlighted)} of ${amount(all)}`
      : this.#hasWaits
        ? byState()
        : amount(all);
    const isInLane = (/** @type {number} */ node) => (this.laneOfNode?.[node] ?? lane) === lane;
    const event =
      this.moments.areEvents && this.moments.firstAndLast(isInLane, grid.interval(cell));
    const time = this.clock.pointText(event ? event.first : Math.max(grid.interval(cell)[0], 0));
    return `${time} · ${weights} in ${this.clock.lengthText(grid.cell)}`;
  }

  get #hasWaits() {
    return this.stateNames.some((name) => name !== STATES[0]);
  }

  /**
   * @param {Scene} scene
   * @returns {[kind: string, meaning: string][]}
   */
  #colorKey(scene) {
    const { view, zoom, matches } = scene;
    if (!this.highlighted) return this.#hasWaits ? this.stateNames.map((name) => [name, name]) : [];
    const isChosen = view.zoom !== "" || view.focus !== null;
    // If the range lacks the zoomed frame, the graph shows a caller, but the axis marks the frame.
    const frame =
      isChosen &&
      this.app.describer.label(zoom.band ? zoom : this.highlightedStacks.inAllTime(scene).zoom);
    return [
      [
        "highlighted",
        [matches.length > 0 && "matches", frame, view.thread].filter(Boolean).join(" in "),
      ],
    ];
  }

  #draw() {
    const { profile, scenes, scene } = this.app;
    const { axis, time } = scene.view;
    const inputs = () =>
      [this.highlightedFor, axis, time.window, this.area.clientWidth, isWindowLow()].join();
    if (inputs() !== this.plottedFor && this.area.clientWidth > 0) {
      const split =
        axis === "lanes" ? splitIntoLanes(profile, this.moments, scenes.naming(scene.view)) : null;
      this.lanes = split?.lanes ?? [];
      this.grid = this.#makeGrid(axis);
      this.laneOfNode = split?.laneOfNode ?? null;
      this.histograms = laneHistograms(this.moments, this.grid, this, this.lanes.length || 1);
      this.#paint(axis === "heat");
      this.plottedFor = inputs();
    }
    this.showSelection();
  }

  /** @param {string} axis */
  #makeGrid(axis) {
    const em = this.app.profile.settings.fontSize / (isWindowLow() && axis !== "lanes" ? 2 : 1);
    const laneEm =
      (axis === "lanes" ? LANE_HEIGHT_EM : STRIP_HEIGHT_EM) * (this.#hasWaits ? 1.5 : 1);
    const height =
      Math.round(em * (axis === "heat" ? HEAT_HEIGHT_EM : laneEm)) * (this.lanes.length || 1);
    // The height comes first, since a scroll bar for the lanes takes from the width.
    this.area.style.height = this.labels.style.height = `${height}px`;
    const size = { width: this.area.clientWidth, height };
    const gridOf = axis === "heat" ? heatGrid : barGrid;
    return gridOf(this.moments, this.clock, this.actions.shown, size);
  }

  /** @param {boolean} isHeat */
  #paint(isHeat) {
    const { grid, histograms } = this;
    const hasHighlight = this.highlighted !== null;
    const shapes = isHeat
      ? plotHeat(grid, histograms[0], hasHighlight)
      : plotBars(grid, histograms, hasHighlight);
    this.plot.replaceChildren(...shapes);
    this.marks.replaceChildren(...plotMarks(grid, this.clock, this.app.profile.settings.fontSize));
    setAttributes(this.marks, { width: grid.width });
    // The heat map's labels are offsets within a column, from the top down.
    const offsets = [grid.column, grid.column / 2].map((ns) => this.clock.lengthText(ns));
    const labels = isHeat
      ? [...offsets, "0"].map((text) => html("span", {}, text))
      : this.lanes.map((lane) => this.#laneLabel(lane));
    this.labels.replaceChildren(...labels);
    this.showPointer(null);
  }

  /** @param {Lane} names */
  #laneLabel(names) {
    const { app } = this;
    if (names.length > 1) return html("span", {}, `${groupDigits(names.length)} others`);
    const label = app.profile.labels[names[0]];
    if (names[0] === OMITTED_NAME) return html("span", {}, label);
    return button({ title: label }, label, () => this.#openLane(names[0]));
  }

  /** @param {number} id  the name of its root frame */
  #openLane(id) {
    const { app } = this;
    const { view, panes, zoom } = app.scene;
    const [pane] = panes;
    const name = app.profile.names[id];
    if (view.thread !== null && threadsOfNodes(app.profile).includes(id))
      return app.showThread(name);
    const hasRootFrames = !pane.showsCallers && view.focus === null && pane.order !== "time";
    const node =
      hasRootFrames && pane.tree.children(0).find((child) => pane.tree.name[child] === id);
    if (node) app.zoomTo({ pane, node: node === zoom.node ? 0 : node });
    else app.focusOn(name === view.focus ? null : name);
  }

  #listen() {
    const { actions } = this;
    new ResizeObserver(() => this.#draw()).observe(this.element);
    focusAfterClicks(this.element, this.surface);
    this.surface.addEventListener("keydown", (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.shiftKey) actions.resizeRange(direction > 0 ? 2 : 0.5);
      else actions.moveRange(direction > 0 ? 1 : -1);
    });
  }
}

const AXIS_VIEWS = [
  ["strip", "Strip", "Weight over time (a)"],
  ["lanes", "Lanes", "A lane for each root frame (a)"],
  ["heat", "Heat map", "Seconds across, and the time within each upward (a)"],
];

/** The line above the axis: its controls, the range in words, and what is under the pointer. */
class TimeBar {
  /**
   * @param {App} app
   * @param {TimeActions} actions
   */
  constructor(app, actions) {
    this.app = app;
    this.actions = actions;
    const control = (/** @type {string[]} */ [id, text, title], /** @type {() => void} */ action) =>
      button({ id, title }, text, action);
    this.views = AXIS_VIEWS.map(([value, text, title]) =>
      control([`axis-${value}`, text, title], () => app.choose("axis", value)),
    );
    const zooms = [
      control(["axis-in", "+", "Zoom the axis in (+)"], () => actions.zoom(0.5)),
      control(["axis-out", "−", "Zoom the axis out (-)"], () => actions.zoom(2)),
    ];
    this.whole = control(["axis-whole", "All", "Show the whole axis"], () =>
      actions.set({ window: null }),
    );
    this.compare = control(
      ["compare", "Compare", "Against the rest (v), or Shift-drag a second range"],
      () => actions.toggleCompare(),
    );
    this.clear = control(["clear-range", "×", "Clear the range (Esc)"], () =>
      actions.set({ range: null }),
    );
    this.range = html("span", { id: "range", role: "status" });
    this.key = html("span", { id: "time-key" });
    this.pointed = html("span", { id: "pointed" });
    const groups = [this.views, [...zooms, this.whole], [this.range, this.clear, this.compare]];
    const parts = groups.map((group) => html("div", {}, ...group));
    const heading = html("b", {}, `Time${actions.clock.zone && " (UTC)"}`);
    this.element = html("div", { class: "bar" }, heading, ...parts, this.pointed, this.key);
  }

  /**
   * @param {Scene} scene
   * @param {[kind: string, meaning: string][]} key  what the plot's colours stand for
   */
  show({ view }, key) {
    const { range, versus, window } = view.time;
    this.views.forEach((element, i) =>
      element.setAttribute("aria-pressed", String(AXIS_VIEWS[i][0] === view.axis)),
    );
    this.compare.setAttribute("aria-pressed", String(versus !== null));
    this.compare.hidden = this.clear.hidden = range === null;
    this.whole.disabled = window === null;
    this.key.replaceChildren(
      ...key.map(([kind, meaning]) => html("span", {}, html("i", { class: kind }), meaning)),
    );
  }

  /**
   * @param {TimeView} time
   * @param {boolean} isSettled  false during a drag, when the scene still has the old range
   */
  showRange(time, isSettled) {
    const text = this.#rangeText(time, isSettled);
    this.range.textContent = this.range.title = text;
    this.range.classList.toggle("quiet", time.range === null);
  }

  /**
   * @param {TimeView} time
   * @param {boolean} isSettled
   */
  #rangeText(time, isSettled) {
    const { clock, axis } = this.actions;
    const { range, versus } = time;
    if (!range) return "Drag to select a range";
    const text = clock.intervalText(range);
    if (versus) {
      const scale = baselineScale(time, axis);
      const scaling = scale === 1 ? "" : ` × ${Number(scale.toPrecision(3))}`;
      return `${text} against ${versus === "rest" ? "the rest" : clock.intervalText(versus)}${scaling}`;
    }
    const { scenes, scene, profile } = this.app;
    // The root's self weight is only what --total adds.
    const { total, self } = profile.tree.after;
    const share = percent(scenes.allThreads(scene.view).after.total[0], total[0] - self[0]);
    return isSettled ? `${text}, ${share} of the weight` : text;
  }
}
