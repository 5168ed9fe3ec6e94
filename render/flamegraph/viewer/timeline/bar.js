// The line above the time axis: its controls, the range in words, and what is under the pointer.

import { button, html } from "../draw/dom.js";
import { percent } from "../draw/format.js";
import { baselineScale } from "../model/range.js";

/** @import { Scene } from "../model/scene.js" */
/** @import { TimeView } from "../model/view.js" */
/** @import { App } from "../page/app.js" */
/** @import { TimeActions } from "./actions.js" */

const AXIS_VIEWS = [
  ["strip", "Strip", "Weight over time (a)"],
  ["lanes", "Lanes", "A lane for each root frame (a)"],
  ["heat", "Heat map", "Seconds across, and the time within each upward (a)"],
];

export class TimeBar {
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
    this.element = html("div", { class: "bar" }, ...parts, this.pointed, this.key);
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
