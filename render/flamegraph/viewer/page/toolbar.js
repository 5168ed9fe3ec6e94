// The title, the search box and the row of controls.

import { coloredPart } from "../draw/color.js";
import { button, focusAfterClicks, html } from "../draw/dom.js";
import { nameElement } from "../draw/labels.js";
import { otherSide } from "../model/scene.js";
import { BAD_EXPRESSION } from "../model/search.js";
import { hasWaits } from "../model/threads.js";
import { viewChoices } from "../model/view.js";

/** @import { Scene } from "../model/scene.js" */
/** @import { Choice } from "../model/view.js" */
/** @import { App } from "./app.js" */

/** @type {Partial<Record<Choice, Record<string, [text: string, hint: string]>>>} */
const SWITCHES = {
  stack: {
    callees: ["Callees", "Start at the outermost callers (r)"],
    callers: ["Callers", "Reverse the stacks, to see who calls the busy functions (r)"],
  },
  shape: {
    flame: ["Flame", "Grow upwards (i)"],
    icicle: ["Icicle", "Grow downwards (i)"],
  },
  order: {
    time: ["Time", "In the order of the input (o)"],
    name: ["A–Z", "Order by name (o)"],
    weight: ["Weight", "The heaviest first (o)"],
  },
  group: {
    none: ["Ungrouped", "Frames as the input names them (g)"],
    function: ["Function", "Name each frame by its function alone (g)"],
    line: ["Line", "Name each frame by its line of source (g)"],
    file: ["File", "One frame for neighbours in one source file (g)"],
    module: ["Module", "One frame for neighbours in one program or library (g)"],
  },
  names: {
    full: ["Full", "Whole names (S)"],
    short: ["Short", "No template or generic arguments; what then reads alike merges (S)"],
  },
  side: {
    before: ["Before", "Widths of the earlier profile (b)"],
    after: ["After", "Widths of the later profile (b)"],
  },
  color: {
    self: ["Δ self", "Colour by the change in a frame's own weight (d)"],
    total: ["Δ total", "Colour by the change in a frame and all that it calls (d)"],
  },
};

export class Toolbar {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {{ element: HTMLElement, isOn: (scene: Scene) => boolean }[]} */
    this.toggles = [];
    this.input = this.#searchInput();
    this.switches = this.#makeSwitches();
    this.unzoom = button({ id: "unzoom" }, "Reset Zoom", () => app.change({ zoom: "" }));
    this.filters = html("div", { id: "filters" });
    const { title, subtitle, warning } = app.profile.settings;
    const heading = html("div", { id: "title", title }, title);
    this.element = html(
      "header",
      {},
      html("div", { class: "top" }, this.unzoom, heading, this.#searchBox()),
      html(
        "div",
        { class: "account" },
        html("span", { id: "subtitle", class: "quiet" }, subtitle),
        html("span", { id: "warning" }, warning),
      ),
      html("nav", {}, ...this.switches.values(), this.#extras()),
    );
    focusAfterClicks(this.element, app.graph.element);
  }

  /** @param {Scene} scene */
  show(scene) {
    const { view, matches } = scene;
    for (const { element, isOn } of this.toggles) {
      element.setAttribute("aria-pressed", String(isOn(scene)));
    }
    const choices = viewChoices(this.app.profile.settings, scene.isDifferential);
    for (const [choice, element] of this.switches) element.hidden = choices[choice].length < 2;
    if (this.input.value !== view.search) this.input.value = view.search;
    this.input.setAttribute("aria-invalid", String(scene.problem.startsWith(BAD_EXPRESSION)));
    this.element.classList.toggle("searching", matches.length > 0);
    this.unzoom.classList.toggle("hide", view.zoom === "");
    this.filters.replaceChildren(...this.#filterChips(scene));
  }

  startSearch() {
    this.input.focus();
    this.input.select();
  }

  #searchInput() {
    const input = html("input", {
      id: "search",
      placeholder: "Search",
      title: "A regular expression (Ctrl-F)",
      spellcheck: "false",
      autocomplete: "off",
    });
    input.addEventListener("input", () => this.app.typeSearch(input.value));
    input.addEventListener("blur", () => (this.app.isTyping = false));
    return input;
  }

  #searchBox() {
    const { app } = this;
    const previous = { id: "previous", title: "Previous match (N)", class: "step" };
    const next = { id: "next", title: "Next match (n)", class: "step" };
    return html(
      "div",
      { class: "search" },
      button(previous, "‹", () => app.stepMatch(-1)),
      button(next, "›", () => app.stepMatch(1)),
      this.input,
      this.#toggle(
        button({ id: "ignorecase", title: "Ignore case (Ctrl-I)" }, "ic", () => app.cycle("case")),
        ({ view }) => view.case === "ignore",
      ),
    );
  }

  #makeSwitches() {
    const choices = viewChoices(this.app.profile.settings, true);
    return new Map(
      /** @type {Choice[]} */ (Object.keys(SWITCHES)).map((choice) => [
        choice,
        html("div", {}, ...choices[choice].map((value) => this.#option(choice, value))),
      ]),
    );
  }

  /**
   * @param {Choice} choice
   * @param {string} value
   */
  #option(choice, value) {
    // --negate is for profiles that were given in the opposite order.
    const isSwapped = choice === "side" && this.app.profile.settings.negate;
    const meant = isSwapped ? otherSide(value) : value;
    const [text, title] = SWITCHES[choice]?.[value] ?? [value, ""];
    const element = button({ id: `${choice}-${value}`, title }, text, () =>
      this.app.choose(choice, meant),
    );
    return this.#toggle(element, (scene) => {
      const { view, panes } = scene;
      if (choice === "color") return coloredPart(scene, panes[0]) === value;
      if (choice === "stack" && view.focus !== null) return true;
      return (choice === "order" ? panes[0].order : view[choice]) === meant;
    });
  }

  #extras() {
    const { app } = this;
    const hint = "Functions by self and total weight (t)";
    const table = button({ id: "show-table", title: hint }, "Table", () => app.toggleTable());
    const help = button({ id: "show-help", title: "Help (?)" }, "?", () => app.popups.showHelp());
    const threads = button({ id: "show-threads", title: "Choose one thread (T)" }, "Threads", () =>
      app.popups.showThreads(),
    );
    threads.hidden = !hasWaits(app.profile);
    return html(
      "div",
      {},
      this.#toggle(threads, ({ view }) => view.thread !== null),
      this.#toggle(table, ({ view }) => view.table !== "off"),
      help,
    );
  }

  /**
   * @param {HTMLElement} element
   * @param {(scene: Scene) => boolean} isOn
   */
  #toggle(element, isOn) {
    this.toggles.push({ element, isOn });
    return element;
  }

  /**
   * A chip for the chosen function, the thread and each hidden name. A click undoes the choice.
   * @param {Scene} scene
   */
  #filterChips({ view }) {
    const { app } = this;
    const chips = view.hidden.map((name) => chip("Hidden:", name, () => app.unhide(name)));
    if (view.thread !== null)
      chips.unshift(chip("Thread:", view.thread, () => app.showThread(null)));
    if (view.focus === null) return chips;
    const halves =
      view.shape === "flame" ? "Callees above, callers below:" : "Callers above, callees below:";
    return [chip(halves, view.focus, () => app.focusOn(null)), ...chips];
  }
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {() => void} undo
 */
function chip(kind, name, undo) {
  return button({ title: `Undo: ${name}` }, [`${kind} `, nameElement(name), " ×"], undo);
}
