// The view is everything that the reader has chosen. It is kept in the URL's query:
//
//     cpu.svg?s=^ext4_&order=weight&since=2&until=3

import { SECOND } from "./clock.js";

/** @import { Interval, TimeAxis } from "./moments.js" */
/** @import { Settings } from "./profile.js" */

/**
 * @typedef {object} View
 * @property {string} search
 * @property {string} zoom  see ZoomIds in pane.js
 * @property {string | null} focus  the function whose callers and callees are shown
 * @property {string[]} hidden
 * @property {string | null} thread  the outermost frame whose stacks alone are shown
 * @property {string} group  the part of the name by which frames are grouped, or "none"
 * @property {string} names
 * @property {string} case
 * @property {string} stack
 * @property {string} shape
 * @property {string} order
 * @property {string} side
 * @property {string} color
 * @property {string} table  the column by which the table is sorted, or "off"
 * @property {string} sort  the table's direction
 * @property {string} axis
 * @property {TimeView} time
 */

/**
 * The reader's selection and scroll position in a view. Changing them adds no entry to the history.
 * @typedef {object} Position
 * @property {string} selected  the selected frame, named as a zoom is
 * @property {number} [row]  the row in the middle of the window, if the graph has been scrolled
 * @property {boolean} [isAway]  the selected frame is out of sight
 * @property {number} [scrolled]  in pixels
 */

/** @typedef {Exclude<keyof View, "search" | "zoom" | "focus" | "hidden" | "thread" | "time">} Choice */

/**
 * The values that each choice can take in this graph.
 * @param {Settings} settings
 * @param {boolean} differential
 * @returns {Record<Choice, string[]>}
 */
export function viewChoices({ order, renamings, timeAxis }, differential) {
  const changes = differential ? ["selfBefore", "totalBefore", "selfChange", "totalChange"] : [];
  return {
    group: ["none", ...renamings.filter((key) => key !== "short")],
    names: renamings.includes("short") ? ["full", "short"] : ["full"],
    case: ["match", "ignore"],
    stack: ["callees", "callers"],
    shape: ["flame", "icicle"],
    order: order === "time" ? ["time", "name", "weight"] : ["name", "weight"],
    side: differential ? ["before", "after"] : ["after"],
    color: differential ? ["self", "total"] : ["self"],
    table: ["off", "name", "self", "total", ...changes],
    sort: ["usual", "ascending", "descending"],
    axis: timeAxis ? ["strip", "lanes", "heat"] : ["strip"],
  };
}

/**
 * The view that the command line asked for.
 * @param {Settings} settings
 * @returns {View}
 */
export function defaultView(settings) {
  return {
    search: "",
    zoom: "",
    focus: null,
    hidden: [],
    thread: null,
    group: "none",
    names: "full",
    case: "match",
    stack: settings.reversed ? "callers" : "callees",
    shape: settings.inverted ? "icicle" : "flame",
    order: settings.order,
    side: "after",
    color: "self",
    table: "off",
    sort: "usual",
    axis: "strip",
    time: ALL_TIME,
  };
}

/**
 * @param {Settings} settings
 * @param {View} view
 */
function choiceEntries(settings, view) {
  return /** @type {[Choice, string[]][]} */ (
    Object.entries(viewChoices(settings, settings.differential || view.time.versus !== null))
  );
}

/**
 * A "+" stays a plus, as in flamegraph.pl's URLs: people type ?s=a+b and mean the expression.
 * @param {string} query
 */
function parseQuery(query) {
  return new URLSearchParams(query.replaceAll("+", "%2B"));
}

/**
 * What the query leaves out, or gets wrong, takes its default.
 * @param {string} query
 * @param {Settings} settings
 */
export function viewFromQuery(query, settings) {
  const parameters = parseQuery(query);
  const view = defaultView(settings);
  view.search = parameters.get("s") ?? "";
  view.zoom = parameters.get("z") ?? "";
  view.focus = parameters.get("focus");
  view.thread = parameters.get("thread");
  view.hidden = [...new Set(parameters.getAll("hide"))];
  view.time = timeFromQuery(parameters, settings.timeAxis);
  for (const [choice, values] of choiceEntries(settings, view)) {
    view[choice] = values.find((value) => value === parameters.get(choice)) ?? view[choice];
  }
  return view;
}

/**
 * flamegraph.pl's links name a zoom by its frame's corner in the picture: ?x=718.0&y=69.
 * @param {string} query
 */
export function cornerFromQuery(query) {
  const parameters = parseQuery(query);
  const [x, y] = ["x", "y"].map((key) => Number(parameters.get(key) || NaN));
  return Number.isFinite(x + y) ? { x, y } : null;
}

/**
 * The query for a view, without its "?". Parameters of `current` that are not ours stay, since a
 * server may need them to find the file.
 * @param {View} view
 * @param {Settings} settings
 * @param {string} current
 */
export function queryFromView(view, settings, current) {
  const defaults = defaultView(settings);
  const choices = choiceEntries(settings, view).map(([choice]) => choice);
  const ours = new URLSearchParams();
  addTimeToQuery(view.time, ours);
  if (view.search) ours.append("s", view.search);
  if (view.zoom) ours.append("z", view.zoom);
  if (view.focus !== null) ours.append("focus", view.focus);
  if (view.thread !== null) ours.append("thread", view.thread);
  for (const name of view.hidden) ours.append("hide", name);
  for (const choice of choices) {
    if (view[choice] !== defaults[choice]) ours.append(choice, view[choice]);
  }
  const keys = ["s", "z", "focus", "thread", "hide", ...choices];
  if (settings.timeAxis) keys.push(...TIME_PARAMETERS);
  if (cornerFromQuery(current)) keys.push("x", "y");
  return replaceParameters(current, keys, ours);
}

/**
 * @param {string} query
 * @returns {Position}
 */
export function positionFromQuery(query) {
  const parameters = parseQuery(query);
  const row = Number(parameters.get("row") || NaN);
  return {
    selected: parameters.get("sel") ?? "",
    row: Number.isFinite(row) ? row : undefined,
    isAway: parameters.has("away"),
  };
}

/**
 * @param {string} query
 * @param {Position} position
 */
export function queryWithPosition(query, { selected, row, isAway }) {
  const ours = new URLSearchParams();
  if (selected) ours.append("sel", selected);
  if (row !== undefined) ours.append("row", String(row));
  if (selected && isAway) ours.append("away", "1");
  return replaceParameters(query, ["sel", "row", "away"], ours);
}

/**
 * @param {string} query
 * @param {string[]} keys  of the parameters to remove. The others stay as they were written.
 * @param {URLSearchParams} added
 */
function replaceParameters(query, keys, added) {
  const others = query.split(/^\?|&/).filter((pair) => !keys.includes(pair.split("=")[0]));
  const ours = added.toString().replaceAll("+", "%20").replaceAll("%2C", ",");
  return [...others, ours].filter(Boolean).join("&");
}

/**
 * @typedef {object} TimeView
 * @property {Interval | null} range  what the graph shows
 * @property {Interval | "rest" | null} versus  what the range is compared with
 * @property {Interval | null} window  what the axis is zoomed to
 */

/** @type {TimeView} */
export const ALL_TIME = { range: null, versus: null, window: null };
const TIME_PARAMETERS = ["since", "until", "versus", "window"];

/**
 * If the file has rounded its times, the bounds widen to whole ticks, where weights are exact.
 * @param {(string | null)[]} bounds  in seconds; a missing one is that end of the profile
 * @param {TimeAxis} axis
 * @returns {Interval | null}
 */
function parseInterval([since, until], { duration, tick, coarseNote }) {
  if (!since && !until) return null;
  const from = Math.max(Math.round(Number(since) * SECOND), 0);
  const to = until ? Math.round(Number(until) * SECOND) : Math.max(duration, from + tick);
  if (!Number.isFinite(from + to) || from >= to) return null;
  return coarseNote ? [Math.floor(from / tick) * tick, Math.ceil(to / tick) * tick] : [from, to];
}

/**
 * @param {URLSearchParams} parameters
 * @param {TimeAxis | null} axis
 * @returns {TimeView}
 */
function timeFromQuery(parameters, axis) {
  if (!axis) return ALL_TIME;
  const pair = (/** @type {string} */ key) =>
    parseInterval(parameters.get(key)?.split(",") ?? [], axis);
  const range = parseInterval([parameters.get("since"), parameters.get("until")], axis);
  const versus = parameters.get("versus") === "rest" ? "rest" : pair("versus");
  return { range, versus: range && versus, window: pair("window") };
}

/**
 * Says so if the query gives a stretch of time that viewFromQuery had to leave out.
 * @param {string} query
 * @param {Settings} settings
 */
export function badTimeInQuery(query, { timeAxis }) {
  const parameters = parseQuery(query);
  const { range, versus, window } = timeFromQuery(parameters, timeAxis);
  const bad = Object.entries({ since: range, until: range, versus, window })
    .filter(([key, parsed]) => timeAxis && parameters.get(key) && !parsed)
    .map(([key]) => `${key}=${parameters.get(key)}`);
  return bad.length > 0 ? `The link has no valid range of time: ${bad.join(", ")}` : "";
}

/**
 * The view with its comparison of two ranges ended, and with no choice that needs one.
 * @param {View} view
 * @returns {View}
 */
export function withoutComparison(view) {
  const table = view.table.replace(/Before|Change/, "");
  const sort = table === view.table ? view.sort : "usual";
  return {
    ...view,
    time: { ...view.time, versus: null },
    side: "after",
    color: "self",
    table,
    sort,
  };
}

/**
 * @param {TimeView} time
 * @param {URLSearchParams} parameters
 */
function addTimeToQuery({ range, versus, window }, parameters) {
  const seconds = (/** @type {Interval} */ interval) => interval.map((ns) => String(ns / SECOND));
  if (range) {
    const [since, until] = seconds(range);
    parameters.append("since", since);
    parameters.append("until", until);
  }
  if (versus) parameters.append("versus", versus === "rest" ? versus : seconds(versus).join());
  if (window) parameters.append("window", seconds(window).join());
}
