// Every key and what it does. The help page and a frame's menu are made from these tables.

import { sideNeighbour, verticalNeighbour } from "../draw/navigate.js";
import { hasWaits } from "../model/threads.js";
import { OMITTED_NAME } from "../model/tree.js";

/** @import { Frame, Zoom } from "../model/pane.js" */
/** @import { App } from "./app.js" */

/**
 * @typedef {object} Command
 * @property {string[]} keys  as keyName gives them
 * @property {string} text
 * @property {(app: App, key: string) => void} run
 * @property {(app: App) => boolean} [isOffered]  whether this graph has the command
 */

/** @type {Command[]} */
const VIEW_COMMANDS = [
  { keys: ["Ctrl-F", "F3", "/"], text: "Search", run: (app) => app.toolbar.startSearch() },
  { keys: ["Ctrl-I"], text: "Ignore case", run: (app) => app.cycle("case") },
  {
    keys: ["n", "N"],
    text: "Next, previous match",
    run: (app, key) => app.stepMatch(key === "n" ? 1 : -1),
  },
  { keys: ["←", "→", "↑", "↓"], text: "Move from frame to frame", run: moveSelection },
  { keys: ["Backspace"], text: "Zoom out one level", run: (app) => app.zoomOut() },
  { keys: ["Esc"], text: "Clear the search, then the zoom", run: (app) => app.escape() },
  { keys: ["r"], text: "Callees or callers", run: (app) => app.cycle("stack") },
  { keys: ["i"], text: "Flame or icicle", run: (app) => app.cycle("shape") },
  { keys: ["o"], text: "Order of the frames", run: (app) => app.cycle("order") },
  { keys: ["t"], text: "Table of functions", run: (app) => app.toggleTable() },
  {
    keys: ["g"],
    text: "Group by function, line, file or module",
    run: (app) => app.cycle("group"),
    isOffered: (app) => app.profile.settings.renamings.includes("function"),
  },
  {
    keys: ["S"],
    text: "Full or short names",
    run: (app) => app.cycle("names"),
    isOffered: (app) => app.profile.settings.renamings.includes("short"),
  },
  {
    keys: ["T"],
    text: "Choose one thread",
    run: (app) => app.popups.showThreads(),
    isOffered: (app) => hasWaits(app.profile),
  },
  {
    keys: ["b"],
    text: "Before or after",
    run: (app) => app.cycle("side"),
    isOffered: (app) => app.scene.isDifferential,
  },
  {
    keys: ["d"],
    text: "Colour by self or total change",
    run: (app) => app.cycle("color"),
    isOffered: (app) => app.scene.isDifferential,
  },
  { keys: ["?"], text: "This help", run: (app) => app.popups.showHelp() },
];

/** @type {Command[]} */
export const TIME_COMMANDS = [
  {
    keys: ["[", "]"],
    text: "Earlier, later range",
    run: (app, key) => app.timeline?.actions.moveRange(key === "]" ? 1 : -1),
  },
  {
    keys: ["{", "}"],
    text: "Halve, double the range",
    run: (app, key) => app.timeline?.actions.resizeRange(key === "}" ? 2 : 0.5),
  },
  {
    keys: [",", "."],
    text: "Earlier, later start",
    run: (app, key) => app.timeline?.actions.moveBound(0, key === "." ? 1 : -1),
  },
  {
    keys: ["<", ">"],
    text: "Earlier, later end",
    run: (app, key) => app.timeline?.actions.moveBound(1, key === ">" ? 1 : -1),
  },
  {
    keys: ["+", "-"],
    text: "Zoom the axis",
    run: (app, key) => app.timeline?.actions.zoom(key === "+" ? 0.5 : 2),
  },
  { keys: ["a"], text: "Strip, lanes or heat map", run: (app) => app.cycle("axis") },
  {
    keys: ["v"],
    text: "Compare the range with the rest",
    run: (app) => app.timeline?.actions.toggleCompare(),
  },
];

/** @param {App} app */
export function offeredCommands(app) {
  return VIEW_COMMANDS.filter(({ isOffered }) => isOffered?.(app) ?? true);
}

/**
 * @typedef {object} FrameCommand
 * @property {string[]} keys
 * @property {string} text
 * @property {(app: App, frame: Frame, name: string) => void} run
 */

/** @type {FrameCommand[]} */
export const FRAME_COMMANDS = [
  { keys: ["Enter"], text: "Zoom", run: (app, frame) => app.zoomTo(frame) },
  { keys: ["f"], text: "Callers and callees", run: (app, _, name) => app.focusOn(name) },
  { keys: ["s"], text: "Search for this function", run: searchForFrame },
  { keys: ["h"], text: "Hide this function", run: (app, _, name) => app.hide(name) },
  {
    keys: ["c"],
    text: "Copy the name",
    run: (app, frame) => app.copy(app.describer.label(frame), "the name"),
  },
  {
    keys: ["C"],
    text: "Copy the stack",
    run: (app, frame) => app.copy(app.describer.stack(frame), app.describer.stackExtent(frame)),
  },
];

/**
 * A band, "all" and "[omitted]" are not functions, so they can only be zoomed to.
 * @param {Zoom} target
 */
export function commandsFor({ pane, node, band }) {
  return !band && pane.tree.name[node] > OMITTED_NAME ? FRAME_COMMANDS : FRAME_COMMANDS.slice(0, 1);
}

/**
 * @param {App} app
 * @param {FrameCommand} command
 * @param {Frame} frame
 */
export function runOnFrame(app, command, frame) {
  command.run(app, frame, app.profile.names[frame.pane.tree.name[frame.node]]);
}

/**
 * @param {App} app
 * @param {Frame} frame
 */
function searchForFrame(app, frame) {
  const literal = app.describer.label(frame).replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  app.change({ search: `^${literal}$` });
}

/**
 * @param {App} app
 * @param {string} key
 */
function moveSelection(app, key) {
  const { scene } = app;
  const from = app.selected ?? (app.hovered?.band ? null : app.hovered) ?? scene.zoom;
  const isSideways = key === "←" || key === "→";
  app.graph.element.focus();
  app.select(
    isSideways
      ? sideNeighbour(scene, from, key === "→" ? 1 : -1)
      : verticalNeighbour(scene, from, key === "↓"),
  );
}

/** @type {Record<string, string | undefined>} */
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/** @param {KeyboardEvent} event */
function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Many keyboards type "[" and its like with AltGr or Option, which count as Alt, or Ctrl and Alt.
  if (altKey) return !metaKey && /^[[\]{}<>/?]$/.test(key) ? key : "";
  if (ctrlKey || metaKey) return shiftKey ? "" : `Ctrl-${key.toUpperCase()}`;
  return KEY_NAMES[key] ?? key;
}

/**
 * Runs the key's command, and tells whether there was one.
 * @param {App} app
 * @param {KeyboardEvent} event
 */
export function handleKey(app, event) {
  const key = keyName(event);
  if (key === "Enter" && event.target instanceof HTMLButtonElement) return false;
  if (app.popups.isOpen) return app.popups.handleKey(key);
  if (event.target === app.toolbar.input) {
    if (key === "Enter") {
      app.graph.element.focus();
      app.stepMatch(1);
      return true;
    }
    if (!/^(Ctrl-.|F3|Esc)$/.test(key)) return false;
  }

  const commands = [...offeredCommands(app), ...(app.timeline ? TIME_COMMANDS : [])];
  const command = commands.find(({ keys }) => keys.includes(key));
  if (command) {
    command.run(app, key);
    return true;
  }
  const frame = app.target();
  const frameCommand = frame && commandsFor(frame).find(({ keys }) => keys.includes(key));
  if (frameCommand) runOnFrame(app, frameCommand, frame);
  return Boolean(frameCommand);
}
