// A scene is all that a view shows: panes, a zoom, matches and the table's rows. It is derived from
// the profile's tree in steps, each of which is cached:
//
//     range of time -> thread -> names -> reversal or chosen function -> panes -> zoom and matches

import { functionRows } from "./functions.js";
import { treeInRange } from "./moments.js";
import { Noise } from "./noise.js";
import { Pane, ZoomIds } from "./pane.js";
import { nameId } from "./profile.js";
import { BAD_EXPRESSION, Matches, compileSearch, matchNames } from "./search.js";
import { stacksOfThread, threadsOfNodes } from "./threads.js";
import {
  Naming,
  keepStacks,
  mergeFrames,
  renameChart,
  reverseStacks,
  splitAtFunction,
} from "./transform.js";
import { OMITTED_NAME } from "./tree.js";
import { withoutComparison } from "./view.js";

/** @import { FunctionRow } from "./functions.js" */
/** @import { Zoom } from "./pane.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Tree } from "./tree.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Scene
 * @property {Profile} profile
 * @property {View} view  the view that was asked for, without names that this profile lacks
 * @property {Tree} base  the profile's tree within the range of time and the thread
 * @property {boolean} isDifferential
 * @property {Noise} noise
 * @property {Pane[]} panes  one, or a function's callees and its callers
 * @property {Zoom} zoom
 * @property {bigint} whole  the weight that shares are taken of
 * @property {Matches[]} matches  for each pane, or empty with no search
 * @property {bigint} matchedWeight  of all the profile's stacks that have a match
 * @property {bigint} wokenWeight  of the waits whose waker has a match
 * @property {string} absence  why the search finds no frame, if a function does match
 * @property {FunctionRow[]} rows  empty unless the table is open
 * @property {FunctionRow[]} lines  of the chosen function, if the table is open
 * @property {string} problem  what was wrong with the view that was asked for
 */

export const LOST_ZOOM = "The frame that was zoomed is not in this graph";

/** @param {string} side */
export function otherSide(side) {
  return side === "after" ? "before" : "after";
}

/**
 * Whether the pane is blank, and would not be with the other profile of a differential.
 * @param {Pane} pane
 */
export function isOnlyOnOtherSide({ weights, tree: { after, before } }) {
  return before !== null && weights.total[0] === 0n && after.total[0] + before.total[0] > 0n;
}

export class SceneBuilder {
  /**
   * @param {Profile} profile
   * @param {(expression: RegExp) => Uint8Array | string} findNames  flags the names that match,
   *   or says why it cannot
   */
  constructor(profile, findNames = (expression) => matchNames(profile.labels, expression)) {
    this.findNames = findNames;
    this.profile = profile;
    this.zoomIds = new ZoomIds(profile.names);
    /** @type {Map<string, { inputs: unknown[], result: unknown }>} */
    this.steps = new Map();
    this.problem = "";
  }

  /**
   * @param {View} wanted
   * @returns {Scene}
   */
  build(wanted) {
    this.problem = "";
    const view = this.#withBaseline(this.#withKnownNames(wanted));
    const base = this.#base(view);
    const panes = this.#panes(view);
    const zoom = this.#zoom(view, panes);
    if (view.time.range && panes[0].weight(0) === 0) this.problem = emptyRangeProblem(view, base);
    if (isOnlyOnOtherSide(panes[0])) {
      this.problem = `${view.focus ?? "Everything"} is ${this.#onlyOnOtherSide(view)}`;
    }
    const matches = this.#matches(view, panes);
    return {
      profile: this.profile,
      view: zoom ? view : { ...view, zoom: "" },
      base,
      isDifferential: base.before !== null,
      noise: this.#cached("noise", [base, this.naming(view)], () => new Noise(this.profile, view)),
      panes,
      zoom: zoom ?? { pane: panes[0], node: 0 },
      whole: base.weights(view.side).total[0],
      matches,
      ...this.#matchedWeights(view, matches[0]),
      absence: matches[0]?.count === 0 ? this.#absence(view, matches[0].names) : "",
      rows: view.table === "off" ? [] : this.#rows(view),
      lines: view.table === "off" ? [] : this.#lines(view),
      problem: this.problem,
    };
  }

  /**
   * Whether the view's frames can stand in the order of the input.
   * @param {View} view
   */
  hasTimeOrder({ focus, stack, thread, time }) {
    const { order, reversed, timeAxis } = this.profile.settings;
    // A chart's frame lies in the range or in the baseline, so only merged frames can be compared.
    if (time.versus) return false;
    // With no clock, a frame's position is the weight to its left, which includes other threads.
    if (thread !== null && !timeAxis) return false;
    return order === "time" && focus === null && (stack === "callers") === reversed;
  }

  /** @param {View} view */
  naming(view) {
    const inputs = [view.group, view.names, view.hidden.join("\n")];
    const plain = this.#cached("naming", inputs, () => new Naming(this.profile, view));
    const { focus } = view;
    if (focus === null) return plain;
    return this.#cached("kept", [plain, focus], () =>
      plain.shows(focus) ? plain : new Naming(this.profile, view, focus),
    );
  }

  /**
   * The profile's own tree, weighed within the view's range of time.
   * @param {View} view
   */
  allThreads({ time }) {
    const inputs = [String(time.range), String(time.versus)];
    return this.#cached("range", inputs, () => treeInRange(this.profile, time));
  }

  /**
   * Computes a step again only when its inputs have changed, so that zooming rebuilds no tree.
   * @template T
   * @param {string} step
   * @param {unknown[]} inputs
   * @param {() => T} compute
   */
  #cached(step, inputs, compute) {
    let last = this.steps.get(step);
    if (!last || last.inputs.some((input, i) => input !== inputs[i])) {
      last = { inputs, result: compute() };
      this.steps.set(step, last);
    }
    return /** @type {T} */ (last.result);
  }

  /**
   * @param {View} view
   * @returns {View}
   */
  #withKnownNames(view) {
    const naming = this.naming(view);
    const inputs = [naming, view.focus, view.thread];
    const { known, problem } = this.#cached("known", inputs, () => knownNames(view, naming));
    this.problem = problem;
    return { ...view, ...known };
  }

  /**
   * Ends a comparison with a time in which nothing fell, since everything would seem to have grown.
   * @param {View} view
   */
  #withBaseline(view) {
    if (!view.time.versus || this.allThreads(view).before?.total[0]) return view;
    const where = view.time.versus === "rest" ? "outside this range" : "in the second range";
    this.problem = `Nothing fell ${where}, so there is nothing to compare with`;
    return withoutComparison(view);
  }

  /** @param {View} view */
  #onlyOnOtherSide({ side }) {
    const other = (side === "after") === this.profile.settings.negate ? "After" : "Before";
    return `only in ${other}: press b to see it`;
  }

  /**
   * Why a search finds no frame although a function matches, or "" if none does.
   * @param {View} view
   * @param {Uint8Array} names
   */
  #absence(view, names) {
    const [base, { shown, isHidden }] = [this.#base(view), this.naming(view)];
    const isOn = (/** @type {string} */ side, /** @type {boolean} */ hidden) => {
      const { total } = base.weights(side);
      return base.name.some(
        (id, node) => names[shown[id]] && Boolean(isHidden[id]) === hidden && total[node] > 0n,
      );
    };
    if (isOn(view.side, false)) return "";
    if (isOn(otherSide(view.side), false)) return this.#onlyOnOtherSide(view);
    return isOn("before", true) || isOn("after", true) ? "hidden: its chip brings it back" : "";
  }

  /** @param {View} view */
  #base(view) {
    const { profile } = this;
    const { thread } = view;
    const tree = this.allThreads(view);
    if (thread === null) return tree;
    return this.#cached("thread", [tree, thread], () =>
      keepStacks(tree, stacksOfThread(profile, nameId(profile, thread))),
    );
  }

  /**
   * The base tree with its shown names, merged, and reversed if the file has the other direction.
   * @param {View} view
   * @param {boolean} showsCallers
   */
  #tree(view, showsCallers) {
    const [base, naming] = [this.#base(view), this.naming(view)];
    const merged = this.#cached("merge", [base, naming], () => mergeFrames(base, naming));
    if (showsCallers === this.profile.settings.reversed) return merged;
    return this.#cached("reverse", [merged], () => reverseStacks(merged));
  }

  /** @param {View} view */
  #chart(view) {
    const [base, naming] = [this.#base(view), this.naming(view)];
    return this.#cached("chart", [base, naming], () => renameChart(base, naming));
  }

  /** @param {View} view */
  #panes(view) {
    const { side, order, focus, shape } = view;
    const showsCallers = focus === null && view.stack === "callers";
    const isChart = order === "time" && this.hasTimeOrder(view);
    const tree = isChart ? this.#chart(view) : this.#tree(view, showsCallers);
    return this.#cached("panes", [tree, side, order, focus, shape], () => {
      const growsDown = shape === "icicle";
      if (focus === null) return [makePane(tree, view, showsCallers, growsDown)];
      const { callees, callers } = this.#cached("split", [tree, focus], () =>
        splitAtFunction(tree, nameId(this.profile, focus)),
      );
      return [makePane(callees, view, false, growsDown), makePane(callers, view, true, !growsDown)];
    });
  }

  /**
   * @param {View} view
   * @param {Pane[]} panes
   * @returns {Zoom | null}
   */
  #zoom(view, panes) {
    const zoom = this.#cached("zoom", [view.zoom, panes], () =>
      this.zoomIds.decode(view.zoom, panes),
    );
    if (!zoom) this.problem = LOST_ZOOM;
    if (!zoom || zoom.pane.weight(zoom.node) > 0) return zoom;

    // The frame weighs nothing on this side or in this range, so its nearest caller is shown.
    const { pane } = zoom;
    if (view.time.range && view.side === "after") {
      this.problem = notInRange(this.profile.labels[pane.tree.name[zoom.node]]);
    }
    const callers = pane.tree.path(zoom.node).filter((node) => pane.weight(node) > 0);
    return { pane, node: callers.pop() ?? 0 };
  }

  /**
   * @param {View} view
   * @param {Pane[]} panes
   */
  #matches(view, panes) {
    if (view.search === "") return [];
    try {
      const names = this.findNames(compileSearch(view.search, view.case === "ignore"));
      if (typeof names !== "string") {
        // "all" and "[omitted]" are not functions, and never match.
        names.fill(0, 0, OMITTED_NAME + 1);
        return this.#cached("matches", [names, panes], () =>
          panes.map((pane) => new Matches(pane, names, this.profile.isWaker)),
        );
      }
      this.problem = names;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      this.problem = BAD_EXPRESSION + error.message.split(": ").pop();
    }
    return [];
  }

  /**
   * @param {View} view
   * @param {Matches | undefined} matches
   */
  #matchedWeights(view, matches) {
    if (!matches) return { matchedWeight: 0n, wokenWeight: 0n };
    return this.#cached("share", [matches], () => {
      // One function's panes hold only a part of the profile.
      const everything = () => makePane(this.#tree(view, false), view, false, false);
      const all =
        view.focus === null ? matches : new Matches(everything(), matches.names, matches.isWaker);
      return {
        matchedWeight: all.weightUnder([0]),
        wokenWeight: all.isWaker.length > 0 ? all.weightUnder([0], true) : 0n,
      };
    });
  }

  /** @param {View} view */
  #rows(view) {
    const tree = this.#tree(view, false);
    return this.#cached("rows", [tree], () => functionRows(tree, this.profile.settings.negate));
  }

  /** @param {View} view */
  #lines(view) {
    const { renamings, settings } = this.profile;
    const { focus } = view;
    const lineOf = renamings.line?.to;
    if (focus === null || !lineOf) return [];
    const [base, naming] = [this.#base(view), this.naming(view)];
    return this.#cached("lines", [base, naming, focus], () => {
      const parts = new Set(naming.partsOf(focus));
      // Other functions may have frames on the same lines. They are given a name that gets no row.
      const shown = naming.shown.map((_, id) => (parts.has(id) ? lineOf[id] : OMITTED_NAME));
      const tree = mergeFrames(base, { ...naming, shown, joinsCaller: [], changesNothing: false });
      const rows = functionRows(settings.reversed ? reverseStacks(tree) : tree, settings.negate);
      return rows.filter(({ name }) => name !== naming.hiddenStack);
    });
  }
}

/** @param {string} name */
function notInRange(name) {
  return `This range of time has nothing of ${name}`;
}

/**
 * @param {View} view
 * @param {Tree} base
 */
function emptyRangeProblem({ focus, thread }, base) {
  const name = base.after.total[0] > 0n ? focus : thread;
  return name === null ? "Nothing fell in this range of time" : notInRange(name);
}

/**
 * Splits the names in a view into those that this profile has, and a message on the first that it lacks.
 * @param {View} view
 * @param {Naming} naming
 */
function knownNames(view, naming) {
  const { profile } = naming;
  const isThread = (/** @type {string} */ name) =>
    threadsOfNodes(profile).includes(nameId(profile, name));
  const hidden = view.hidden.filter((name) => naming.canHide(name));
  const focus = view.focus !== null && naming.shows(view.focus) ? view.focus : null;
  const thread = view.thread !== null && isThread(view.thread) ? view.thread : null;
  const missing = [view.focus, view.thread, ...view.hidden].find(
    (name) => name !== null && ![focus, thread, ...hidden].includes(name),
  );
  if (focus !== null && hidden.includes(focus)) {
    return { known: { hidden, focus: null, thread }, problem: `${focus} is hidden` };
  }
  const problem = missing === undefined ? "" : `This graph has no frame named ${missing}`;
  return { known: { hidden, focus, thread }, problem };
}

/**
 * Falls back from time order to name order, if the tree was merged and so has no start times.
 * @param {Tree} tree
 * @param {View} view
 * @param {boolean} showsCallers
 * @param {boolean} growsDown
 */
function makePane(tree, view, showsCallers, growsDown) {
  const order = view.order === "time" && !tree.start ? "name" : view.order;
  return new Pane(tree, { side: view.side, order, showsCallers, growsDown });
}
