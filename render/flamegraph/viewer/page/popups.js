// The popups over the graph, one at a time: help, a frame's menu, the threads and text to copy.

import { groupDigits } from "../draw/describe.js";
import { button, html } from "../draw/dom.js";
import { STATES, listThreads } from "../model/threads.js";
import {
  FRAME_COMMANDS,
  TIME_COMMANDS,
  commandsFor,
  offeredCommands,
  runOnFrame,
} from "./commands.js";

/** @import { Frame } from "../model/pane.js" */
/** @import { App } from "./app.js" */

const WINDOW_MARGIN = 4;

export class Popups {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {HTMLElement | null} The control that had the focus before the popup opened. */
    this.opener = null;
    // The backdrop takes the click that closes a popup, so that it does not zoom as well.
    this.element = html("div", { id: "backdrop", hidden: "" });
    for (const type of ["click", "contextmenu"]) {
      this.element.addEventListener(type, (event) => {
        if (event.target !== this.element) return;
        event.preventDefault();
        this.close();
      });
    }
  }

  get isOpen() {
    return !this.element.hidden;
  }

  close() {
    this.#setOpen(false);
    this.element.replaceChildren();
    (this.opener ?? this.app.graph.element).focus();
  }

  showHelp() {
    const commands = offeredCommands(this.app);
    const advice = html(
      "p",
      { class: "quiet" },
      "A frame is as wide as its share of the profile. Click one to zoom, or right-click it for " +
        "its menu. Searches are regular expressions. Back undoes a step, and the address holds " +
        "the whole view.",
    );
    const frameKeys = html("div", {}, keyList("The frame pointed at", FRAME_COMMANDS), advice);
    if (this.app.timeline) advice.before(keyList("Time", TIME_COMMANDS));
    this.#open(
      html("div", { id: "help", role: "dialog" }, keyList("The graph", commands), frameKeys),
    );
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   */
  showMenu(frame, x, y) {
    const items = commandsFor(frame).map((command) => {
      const [key] = command.keys;
      const content = [command.text, html("kbd", {}, key)];
      return button({ role: "menuitem", "aria-keyshortcuts": key }, content, () => {
        this.close();
        runOnFrame(this.app, command, frame);
      });
    });
    const menu = html("div", { id: "menu", role: "menu" }, ...items);
    this.app.select(frame);
    this.#open(menu);
    const { left, top, width, height } = this.element.getBoundingClientRect();
    menu.style.left = `${Math.min(x - left, width - menu.offsetWidth - WINDOW_MARGIN)}px`;
    menu.style.top = `${Math.min(y - top, height - menu.offsetHeight - WINDOW_MARGIN)}px`;
  }

  showThreads() {
    this.#open(
      threadList(this.app, (name) => {
        this.close();
        this.app.showThread(name);
      }),
    );
  }

  /**
   * While a popup is open, no key acts on the graph behind it. Returns whether the key was used.
   * @param {string} key
   */
  handleKey(key) {
    if (key === "Esc" || key === "?") {
      this.close();
      return true;
    }
    const items = [...this.element.querySelectorAll("button")];
    const current = items.findIndex((item) => item === document.activeElement);
    if (key === "↓") items[(current + 1) % items.length]?.focus();
    if (key === "↑") items.at(Math.max(current, 0) - 1)?.focus();
    const chosen = items.find((item) => item.getAttribute("aria-keyshortcuts") === key);
    chosen?.click();
    return chosen !== undefined || (items.length > 0 && /^[←→↑↓]$/.test(key));
  }

  /**
   * For pages that may not use the clipboard, such as those served over plain HTTP.
   * @param {string} text
   * @param {string} what
   */
  showTextToCopy(text, what) {
    const area = html("textarea", { readonly: "", rows: 6 }, text);
    this.#open(html("div", { id: "copy", role: "dialog" }, `Press Ctrl-C to copy ${what}`, area));
    area.focus();
    area.select();
  }

  /** @param {HTMLElement} popup */
  #open(popup) {
    this.opener = this.app.element.querySelector("button:focus-visible");
    this.element.replaceChildren(popup);
    this.#setOpen(true);
    popup.tabIndex = -1;
    popup.focus();
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.element.hidden = !isOpen;
    for (const part of this.app.element.children) {
      part.toggleAttribute("inert", isOpen && part !== this.element);
    }
  }
}

/**
 * @param {string} heading
 * @param {{ keys: string[], text: string }[]} commands
 */
function keyList(heading, commands) {
  const entries = commands.flatMap(({ keys, text }) => [
    html("dt", {}, ...keys.map((key) => html("kbd", {}, key))),
    html("dd", {}, text),
  ]);
  return html("section", {}, html("h2", {}, heading), html("dl", {}, ...entries));
}

const MAX_THREADS = 2000;

/**
 * The menu of threads, each with its time in each state.
 * @param {App} app
 * @param {(name: string | null) => void} choose
 */
function threadList({ profile, scenes, scene, describer }, choose) {
  const { view } = scene;
  const threads = listThreads(profile, scenes.allThreads(view).weights(view.side));
  const item = (/** @type {string | null} */ name, /** @type {bigint[]} */ times) => {
    const attributes = { role: "menuitem", "aria-pressed": String(name === view.thread) };
    const texts = times.map((time) => (time ? describer.format.brief(time) : "–"));
    return button(attributes, cells([name ?? "All threads", ...texts]), () => choose(name));
  };
  const sums = STATES.map((_, state) => threads.reduce((sum, { times }) => sum + times[state], 0n));
  const more = threads.length - MAX_THREADS;
  const note = `${groupDigits(more)} more ran less. ?thread=NAME in the address shows any.`;
  return html(
    "div",
    { id: "threads", role: "menu" },
    html("div", { class: "quiet" }, ...cells(["thread", ...STATES])),
    item(null, sums),
    ...threads.slice(0, MAX_THREADS).map(({ name, times }) => item(profile.names[name], times)),
    more > 0 ? html("p", { class: "quiet" }, note) : "",
  );
}

/** @param {string[]} texts */
function cells(texts) {
  return texts.map((text) => html("span", {}, text));
}
