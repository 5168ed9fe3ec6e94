// The table of functions beside the graph, which a search narrows to the matching ones. The lines
// of the chosen function are listed under it.

import { groupDigits, percent, relativeChange, signed } from "../draw/describe.js";
import { button, html } from "../draw/dom.js";
import { listedForms } from "../draw/labels.js";
import { sortRows } from "../model/functions.js";

/** @import { Column, FunctionRow } from "../model/functions.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { App } from "./app.js" */

const PAGE_ROWS = 200;
const WEIGHT_PARTS = /** @type {const} */ (["self", "total"]);
const PART_HEADINGS = { self: "Self", total: "Total" };

/** @type {Record<string, string | undefined>} */
const NAME_HEADINGS = { line: "Line", file: "File", module: "Module" };
/** @type {Record<string, string | undefined>} */
const MARK_MEANINGS = { "_[k]": "kernel", "_[j]": "JIT", "_[i]": "inlined", "_[w]": "waker" };

/**
 * The directions that clicks on a heading go through, each with its sign and its meaning.
 * @param {Column} column
 * @returns {Record<string, [sign: string, meaning: string]>}
 */
function directionsOf(column) {
  if (column === "name") return { usual: ["▴", "A to Z"], descending: ["▾", "Z to A"] };
  if (!column.endsWith("Change")) {
    return { usual: ["▾", "the heaviest first"], ascending: ["▴", "the lightest first"] };
  }
  return {
    usual: ["±", "the largest change first"],
    descending: ["▾", "growth first"],
    ascending: ["▴", "shrinkage first"],
  };
}

export class FunctionTable {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.functionList = html("div", { id: "functions" });
    this.lineList = html("div", { id: "lines" });
    this.element = html("aside", {}, this.functionList, this.lineList);
    this.splitter = splitterFor(this.element);
    this.limit = PAGE_ROWS;
    /** A key for the rows and their order. When it changes, the table scrolls back to its top. */
    this.selection = "";
    /** @type {{ element: HTMLElement, forms: string[] }[]} */
    this.names = [];
    new ResizeObserver(() => this.#fitNames()).observe(this.element);
    this.element.addEventListener("keydown", (event) => this.#moveFocus(event));
  }

  /** @param {Scene} scene */
  show(scene) {
    const { element, functionList } = this;
    const { view } = scene;
    element.hidden = this.splitter.hidden = view.table === "off";
    element.classList.toggle("differential", scene.isDifferential);
    const { search, table, sort, group, thread } = view;
    const selection = [search, view.case, table, sort, group, thread].join();
    const scrollTop = selection === this.selection ? functionList.scrollTop : 0;
    if (selection !== this.selection) this.limit = PAGE_ROWS;
    this.selection = selection;

    const focused = element.querySelector(":focus")?.getAttribute("name");
    this.names = [];
    this.lineList.hidden = scene.lines.length === 0;
    this.lineList.replaceChildren(...this.#lines(scene));
    functionList.replaceChildren(...(view.table === "off" ? [] : this.#functions(scene)));
    this.#fitNames();
    functionList.scrollTop = scrollTop;
    this.#buttons()
      .find(({ name }) => name === focused)
      ?.focus({ preventScroll: true });
  }

  /** Gives each name its longest form that fits. All try a form at once, which takes one layout. */
  #fitNames() {
    for (let stage = 0, { names } = this; names.length > 0; stage++) {
      for (const { element, forms } of names) element.textContent = forms[stage];
      names = names.filter(
        ({ element, forms }) => forms[stage + 1] && element.scrollWidth > element.clientWidth,
      );
    }
  }

  #buttons() {
    return [...this.element.querySelectorAll("button")];
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (step === 0) return;
    const buttons = this.#buttons();
    buttons[buttons.findIndex((each) => each === event.target) + step]?.focus();
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {Scene} scene */
  #functions(scene) {
    const { view, matches } = scene;
    const { omittedNote } = this.app.profile.settings;
    const wanted = scene.rows.filter((row) => matches.length === 0 || matches[0].names[row.name]);
    const column = /** @type {Column} */ (view.table);
    const rows = sortRows(wanted, column, view.sort).slice(0, this.limit);
    const head = this.#head(scene, NAME_HEADINGS[view.group] ?? "Function", (key, text) =>
      this.#sortButton(scene, key, text),
    );
    const body = this.#body(scene, rows, (name) =>
      this.app.focusOn(name === view.focus ? null : name),
    );
    return [
      omittedNote && html("p", { class: "quiet" }, `≥ marks a lower bound: ${omittedNote}.`),
      html("table", {}, head, body),
      wanted.length === 0 &&
        matches.length > 0 &&
        html(
          "p",
          { class: "quiet" },
          scene.absence ? `The match is ${scene.absence}.` : "No name matches.",
        ),
      wanted.length > rows.length && this.#moreButton(wanted.length - rows.length),
    ].filter((part) => part instanceof Element);
  }

  /**
   * The heaviest lines, in the order of the source.
   * @param {Scene} scene
   */
  #lines(scene) {
    const { app } = this;
    const { labels } = app.profile;
    if (scene.lines.length === 0) return [];
    const rows = sortRows([...scene.lines], "total").slice(0, PAGE_ROWS);
    const { compare } = new Intl.Collator("en", { numeric: true });
    rows.sort((a, b) => compare(labels[a.name], labels[b.name]));
    const heading =
      rows.length < scene.lines.length ? `Its ${PAGE_ROWS} heaviest lines` : "Its lines";
    const head = this.#head(scene, heading, (_, text) => html("span", {}, text));
    const body = this.#body(scene, rows, (name) => app.focusOn(name, { group: "line" }));
    return [html("table", {}, head, body)];
  }

  /**
   * @param {Scene} scene
   * @param {string} nameHeading
   * @param {(column: Column, text: string) => Node | string} content  of a heading
   */
  #head({ isDifferential }, nameHeading, content) {
    const heading = (/** @type {Column} */ column, /** @type {string} */ text, attributes = {}) =>
      html("th", attributes, content(column, text));
    const name = heading("name", nameHeading);
    if (!isDifferential) {
      const parts = WEIGHT_PARTS.map((part) => heading(part, PART_HEADINGS[part], { colspan: 2 }));
      return html("thead", {}, html("tr", {}, ...parts, name));
    }
    const groups = WEIGHT_PARTS.map((part) =>
      html("th", { colspan: 3, class: "group" }, PART_HEADINGS[part]),
    );
    const columns = WEIGHT_PARTS.flatMap((part) => [
      heading(`${part}Before`, "before", { class: "detail" }),
      heading(part, "after", { class: "detail" }),
      heading(`${part}Change`, "change"),
    ]);
    return html(
      "thead",
      {},
      html("tr", {}, ...groups, html("th")),
      html("tr", {}, ...columns, name),
    );
  }

  /**
   * @param {Scene} scene
   * @param {Column} column
   * @param {string} text
   */
  #sortButton({ view }, column, text) {
    const directions = directionsOf(column);
    const sorts = Object.keys(directions);
    const isOn = column === view.table;
    const next = isOn ? sorts[(sorts.indexOf(view.sort) + 1) % sorts.length] : "usual";
    const attributes = {
      name: column,
      title: `Sort: ${directions[next][1]}`,
      "aria-pressed": String(isOn),
      "data-sign": isOn ? (directions[view.sort] ?? directions.usual)[0] : "",
    };
    return button(attributes, text, () => this.app.change({ table: column, sort: next }));
  }

  /**
   * @param {Scene} scene
   * @param {FunctionRow[]} rows
   * @param {(name: string) => void} open
   */
  #body(scene, rows, open) {
    const { names, labels } = this.app.profile;
    const forms = listedForms(rows.map((row) => labels[row.name]));
    const elements = rows.map((row, i) => {
      const name = names[row.name];
      const isChosen = String(name === scene.view.focus);
      const text = html("span", { class: "fitted" });
      this.names.push({ element: text, forms: forms[i] });
      const link = html("button", { name: row.name, "aria-pressed": isChosen }, text);
      const mark = this.#tellingMark(row.name);
      if (mark) link.append(html("span", { class: "quiet" }, ` ${mark}`));
      const numbers = WEIGHT_PARTS.flatMap((part) => this.#numbers(scene, row, part));
      const element = html("tr", {}, ...numbers, html("td", { title: name }, link));
      // The second click of a double-click would close the function again.
      element.addEventListener("click", ({ detail }) => detail > 1 || open(name));
      return element;
    });
    return html("tbody", {}, ...elements);
  }

  /**
   * The meaning of a mark such as "_[k]", on a waker or if only the mark tells two names apart.
   * @param {number} id
   */
  #tellingMark(id) {
    const { names, labels, isWaker } = this.app.profile;
    const meaning = MARK_MEANINGS[names[id].slice(labels[id].length)];
    if (!meaning || isWaker[id]) return meaning;
    return labels.indexOf(labels[id]) !== labels.lastIndexOf(labels[id]) ? meaning : "";
  }

  /**
   * Frames that were left out of the file may have any name, so every row is then a lower bound.
   * @param {Scene} scene
   * @param {FunctionRow} row
   * @param {"self" | "total"} part
   */
  #numbers(scene, row, part) {
    const { describer, profile } = this.app;
    const brief = (/** @type {bigint} */ weight) => describer.format.brief(weight);
    const [atLeast, about] = profile.settings.omittedNote ? ["≥", "≈"] : ["", ""];
    const weight = html("td", { class: "detail" }, atLeast + brief(row[part]));
    if (!scene.isDifferential) {
      return [weight, html("td", { class: "quiet" }, atLeast + percent(row[part], scene.whole))];
    }
    const before = row[`${part}Before`];
    const isNoise = scene.noise.explains(before, row[part], part === "self" ? row.name : null);
    const title = relativeChange(before, row[part]) + (isNoise ? ", within noise" : "");
    return [
      html("td", { class: "detail" }, atLeast + brief(before)),
      weight,
      html(
        "td",
        { class: isNoise ? "change quiet" : "change", title },
        about + signed(row[`${part}Change`], brief),
      ),
    ];
  }

  /** @param {number} remaining */
  #moreButton(remaining) {
    return button({ class: "more" }, `${groupDigits(remaining)} more…`, () => {
      const firstNew = this.functionList.querySelectorAll("button").length - 1;
      this.limit *= 2;
      this.show(this.app.scene);
      this.#buttons()[firstNew].focus();
    });
  }
}

/** @type {Record<string, number | undefined>} */
const KEY_STEPS = { ArrowLeft: 80, ArrowRight: -80 };

/**
 * A handle that widens the element on its right, by dragging or with the arrow keys.
 * @param {HTMLElement} element  whose style takes its width from --width
 */
function splitterFor(element) {
  const title = "Drag to widen the table";
  const handle = html("div", { id: "splitter", role: "separator", tabindex: 0, title });
  const setWidth = (/** @type {number} */ width) =>
    element.style.setProperty("--width", `${width}px`);
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (!handle.hasPointerCapture(pointerId)) return;
    setWidth(element.getBoundingClientRect().right - clientX - handle.offsetWidth / 2);
  });
  handle.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.stopPropagation();
    setWidth(element.offsetWidth + step);
  });
  return handle;
}
