// The viewer's state and its actions. Every action makes a new view. The scene is derived from that
// view, and then each part of the page and the URL are brought up to date.

import { isColoredByTotalOnly } from "../draw/color.js";
import { Describer } from "../draw/describe.js";
import { html, showsFocus } from "../draw/dom.js";
import { frameAtCorner } from "../draw/layout.js";
import { MatchWalk, carriedOver, counterpart, isInZoom, zoomToShow } from "../draw/navigate.js";
import { nameId } from "../model/profile.js";
import { LOST_ZOOM, SceneBuilder, isOnlyOnOtherSide, otherSide } from "../model/scene.js";
import {
  badTimeInQuery,
  cornerFromQuery,
  defaultView,
  positionFromQuery,
  queryFromView,
  queryWithPosition,
  viewChoices,
  viewFromQuery,
} from "../model/view.js";
import { Timeline } from "../timeline/timeline.js";
import { handleKey } from "./commands.js";
import { Graph } from "./graph.js";
import { Popups } from "./popups.js";
import { SearchWorker } from "./search_worker.js";
import { StatusBar } from "./status.js";
import { FunctionTable } from "./table.js";
import { Toolbar } from "./toolbar.js";

/** @import { PictureGeometry } from "../draw/layout.js" */
/** @import { Frame, Zoom } from "../model/pane.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Choice, Position, View } from "../model/view.js" */

/** The parts of a view that decide which frame a zoom names. */
const SHAPE = ["hidden", "group", "names", "stack", "thread", "order", "side"];

export class App {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    const worker = new SearchWorker(profile.labels, () => {
      const { wantsMatch } = this;
      this.#show(this.scene.view);
      if (wantsMatch) this.stepMatch(1);
    });
    this.scenes = new SceneBuilder(profile, (expression) => worker.matchNames(expression));
    this.scene = this.scenes.build(viewFromQuery(location.search, profile.settings));
    /** @type {Zoom | null} */
    this.hovered = null;
    /** @type {Frame | null} The frame that the keyboard has selected. */
    this.selected = null;
    /** @type {MatchWalk | null} */
    this.walk = null;
    /** @type {View[]} The views that a run of calls to #reshape() went through, the latest first. */
    this.trail = [];
    this.isTyping = false;
    /** Whether a step to a match waits for a search that runs in the background. */
    this.wantsMatch = false;
    this.history = new ViewHistory(() => this.#position());

    this.describer = new Describer(this.scene);
    this.graph = new Graph(this);
    this.toolbar = new Toolbar(this);
    this.table = new FunctionTable(this);
    this.status = new StatusBar(profile.settings);
    this.popups = new Popups(this);
    this.timeline = profile.moments && new Timeline(this, profile.moments);
    // The chips are above the graph only, so that the table stays put when a click in it adds one.
    const beside = html("div", { id: "beside-table" }, this.toolbar.filters, this.graph.element);
    const main = html("main", {}, beside, this.table.splitter, this.table.element);
    const parts = [this.toolbar.element, main, this.status.element, this.popups.element];
    this.element = html("div", { id: "viewer" }, ...parts);
    if (this.timeline) main.replaceWith(this.timeline.element, main, this.timeline.ruler.element);
  }

  /** Call this once `element` is in the document. */
  start() {
    const showUrl = () => {
      this.isTyping = false;
      this.#show(
        viewFromQuery(location.search, this.profile.settings),
        this.history.savedPosition(),
      );
      const badTime = badTimeInQuery(location.search, this.profile.settings);
      if (badTime) this.status.showMessage(badTime);
    };
    showUrl();
    this.graph.element.addEventListener("scroll", () => this.history.savePositionOnPause());
    addEventListener("popstate", showUrl);
    addEventListener("keydown", (event) => handleKey(this, event) && event.preventDefault());
  }

  /**
   * @param {Partial<View>} changes
   * @param {boolean} replace  replace the current history entry instead of adding one
   */
  change(changes, replace = false) {
    const query = () => queryFromView(this.scene.view, this.profile.settings, location.search);
    const oldQuery = query();
    if (!replace) this.history.savePosition();
    this.isTyping = false;
    this.#show({ ...this.scene.view, ...changes });
    this.history.write(replace || query() === oldQuery ? "replaceState" : "pushState", query());
  }

  /**
   * @param {Choice} choice
   * @param {string} value
   */
  choose(choice, value) {
    const { view, zoom, panes } = this.scene;
    if (choice === "color" && isColoredByTotalOnly(this.scene, panes[0])) {
      return this.status.showBriefly("Reversed stacks are coloured by total change");
    }
    if (choice === "order" && value === "time" && !this.scenes.hasTimeOrder(view)) {
      return this.status.showBriefly(
        "Time order is lost where stacks are reversed, merged or compared",
      );
    }
    if (choice === "group" || choice === "names") return this.rename({ [choice]: value });
    if (choice === "stack") return this.#reshape({ stack: value, focus: null }, { zoom: "" });
    if (choice === "order" && value === "time" && zoom.pane.order !== "time") {
      // In time order the zoomed frame splits into many, and the first may lie outside the range.
      const chart = this.scenes.build({ ...view, order: value, zoom: "" });
      return this.change({ order: value, zoom: this.scenes.zoomIds.encodeIn(zoom, chart.panes) });
    }
    // A band's positions depend on the order and the side, so changing either keeps only its frame.
    const losesBand = zoom.band && (choice === "order" || choice === "side");
    const leavesChart = choice === "order" && zoom.pane.order === "time" && value !== "time";
    const kept = losesBand || leavesChart ? view.zoom.split(".")[0] : view.zoom;
    this.change({ [choice]: value, zoom: losesBand && zoom.node === 0 ? "" : kept });
  }

  /** @param {Choice} choice */
  cycle(choice) {
    const { view, panes, isDifferential } = this.scene;
    let values = viewChoices(this.profile.settings, isDifferential)[choice];
    if (!this.scenes.hasTimeOrder(view)) values = values.filter((value) => value !== "time");
    const current = choice === "order" ? panes[0].order : view[choice];
    this.choose(choice, values[(values.indexOf(current) + 1) % values.length]);
  }

  toggleTable() {
    const first = this.scene.isDifferential ? "selfChange" : "self";
    this.change({ table: this.scene.view.table === "off" ? first : "off", sort: "usual" });
  }

  /**
   * @param {Zoom} zoom
   * @param {boolean} replace  as for change()
   */
  zoomTo(zoom, replace = false) {
    this.change({ zoom: this.scenes.zoomIds.encode(zoom) }, replace);
  }

  zoomOut() {
    const { pane, node, band } = this.scene.zoom;
    this.zoomTo({ pane, node: band ? node : pane.tree.parent[node] });
  }

  /**
   * @param {string | null} name
   * @param {Partial<View>} changes  to make in the same step
   */
  focusOn(name, changes = {}) {
    const view = { ...this.scene.view, ...changes, focus: name, zoom: "" };
    const isAbsent = name !== null && isOnlyOnOtherSide(this.scenes.build(view).panes[0]);
    // The function's lines are listed under the table, so the table is opened.
    if (name !== null && view.table === "off" && this.profile.renamings.line) view.table = "self";
    if (isAbsent) view.side = otherSide(view.side);
    this.#reshape({ ...changes, focus: name }, view);
  }

  /** @param {string} name */
  hide(name) {
    const { view, zoom } = this.scene;
    const hidden = [...view.hidden, name];
    if (zoom.pane.order === "time") return this.#changeInChart({ hidden });
    const kept =
      name === view.focus ? "" : this.scenes.zoomIds.encode(zoom, nameId(this.profile, name));
    this.#reshape({ hidden }, { zoom: kept });
  }

  /** @param {string} name */
  unhide(name) {
    const { view, zoom } = this.scene;
    const hidden = view.hidden.filter((each) => each !== name);
    if (zoom.pane.order === "time") return this.#changeInChart({ hidden });
    const { panes } = this.scenes.build({ ...view, hidden, zoom: "" });
    const shown = this.scenes.naming({ ...view, hidden }).shown[nameId(this.profile, name)];
    this.#reshape({ hidden }, { zoom: this.scenes.zoomIds.encodeIn(zoom, panes, shown) });
  }

  /**
   * A flame chart has many frames with one stack, so its zoom is kept by place and not by name.
   * @param {Partial<View>} changes
   */
  #changeInChart(changes) {
    const { view, zoom } = this.scene;
    const { panes } = this.scenes.build({ ...view, ...changes, zoom: "" });
    const frame = zoom.node > 0 && counterpart(zoom, panes[0]);
    this.#reshape(changes, { zoom: frame ? this.scenes.zoomIds.encode(frame) : "" });
  }

  /**
   * Makes a change that merges frames or takes some away, after which the zoom and the chosen
   * function can only be guessed. If it undoes earlier such changes, they are as they were then.
   * @param {Partial<View>} changes
   * @param {Partial<View>} guess
   */
  #reshape(changes, guess) {
    const { view } = this.scene;
    const isAlike = (/** @type {View} */ a, /** @type {View} */ b, /** @type {string[]} */ more) =>
      /** @type {(keyof View)[]} */ ([...SHAPE, ...more]).every(
        (key) => JSON.stringify(a[key]) === JSON.stringify(b[key]),
      );
    if (!this.trail[0] || !isAlike(this.trail[0], view, ["zoom", "focus"])) this.trail = [view];
    const wanted = { ...view, ...guess, ...changes };
    const earlier = this.trail.find((each) => isAlike(each, wanted, Object.keys(changes)));
    this.change(earlier ? { ...wanted, zoom: earlier.zoom, focus: earlier.focus } : wanted);
    this.trail.unshift(this.scene.view);
  }

  /** @param {string | null} thread */
  showThread(thread) {
    this.#reshape({ thread }, { zoom: "" });
  }

  /**
   * Groups or shortens the names, and keeps what it can of the view.
   * @param {Partial<View>} changes
   */
  rename(changes) {
    const { scenes } = this;
    const { view, zoom } = this.scene;
    const [from, to] = [view, { ...view, ...changes, focus: null }].map((each) =>
      scenes.naming(each),
    );
    // A chosen function is renamed to another function, but does not turn into its file or module.
    const isRenamed = changes.names !== undefined || changes.group === "function";
    const focus =
      view.focus !== null && isRenamed
        ? (from.translate(view.focus, to) ?? view.focus)
        : view.focus;
    const renamed = scenes.build({ ...view, ...changes, focus });
    const isAsInFile =
      view.focus === null && zoom.pane.showsCallers === this.profile.settings.reversed;
    const frame = isAsInFile && zoom.node > 0 && counterpart(zoom, renamed.panes[0]);
    this.#reshape(changes, {
      focus,
      zoom: frame ? scenes.zoomIds.encode(frame) : renamed.view.zoom,
    });
  }

  /**
   * All the keystrokes of one search make one step in the history.
   * @param {string} search
   */
  typeSearch(search) {
    this.change({ search }, this.isTyping);
    this.isTyping = true;
  }

  /**
   * All the zooms on one walk through the matches make one step in the history.
   * @param {1 | -1} step
   */
  stepMatch(step) {
    const walk = this.walk ?? new MatchWalk(this.scene, this.selected);
    this.walk = null;
    const frame = walk.step(step);
    this.wantsMatch = !frame;
    if (!frame) return;
    const before = this.scene.view.zoom;
    this.zoomTo(zoomToShow(frame, walk.zoom, this.graph.width), walk.hasZoomed);
    walk.hasZoomed ||= this.scene.view.zoom !== before;
    this.select(frame);
    this.status.showMatchPosition(walk);
    this.walk = walk;
  }

  /** Clears the first that is set of: search, zoom, chosen function, thread, range of time. */
  escape() {
    if (this.timeline?.pointer.cancel()) return;
    const { search, zoom, focus, thread } = this.scene.view;
    this.graph.element.focus();
    if (search !== "") this.change({ search: "" });
    else if (zoom !== "") this.change({ zoom: "" });
    else if (focus !== null) this.focusOn(null);
    else if (thread !== null) this.showThread(null);
    else this.timeline?.actions.clear();
    this.select(null);
  }

  /**
   * @param {string} text
   * @param {string} what  such as "the name"
   */
  async copy(text, what) {
    try {
      await navigator.clipboard.writeText(text);
      this.status.showBriefly(`Copied ${what}`);
    } catch {
      this.popups.showTextToCopy(text, what);
    }
  }

  /** @param {Zoom | null} target */
  hover(target) {
    this.hovered = target;
    this.status.showDetails(this.describer, target ?? this.selected);
  }

  /** @param {Frame | null} frame */
  select(frame) {
    if (frame && !this.graph.isPointable(frame)) {
      this.zoomTo(zoomToShow(frame, this.scene.zoom, this.graph.width));
    }
    this.selected = frame && { pane: frame.pane, node: frame.node };
    this.graph.showSelection(frame);
    this.status.show(this.scene);
    this.hover(null);
    this.history.savePositionOnPause();
  }

  /** The frame, or the band of frames, that a key acts on. */
  target() {
    return this.hovered ?? this.selected;
  }

  /** @returns {Position} */
  #position() {
    const selected = this.selected ? this.scenes.zoomIds.encode(this.selected) : "";
    return { selected, ...this.graph.position };
  }

  /** @param {PictureGeometry} picture */
  zoomToLinkedCorner(picture) {
    const corner = cornerFromQuery(location.search);
    if (!corner) return;
    const [pane] = this.scenes.build(defaultView(this.profile.settings)).panes;
    const frame = frameAtCorner(pane, picture, corner);
    this.change(frame ? { zoom: this.scenes.zoomIds.encode(frame) } : {}, true);
    if (!frame) this.status.showMessage(LOST_ZOOM);
  }

  /**
   * @param {View} view
   * @param {Position} [position]  to restore
   */
  #show(view, position) {
    const previous = this.scene;
    const hadFocus = this.element.contains(document.activeElement);
    this.scene = this.scenes.build(view);
    this.describer = new Describer(this.scene);
    this.wantsMatch = false;
    this.selected = this.selected && carriedOver(this.selected, previous, this.scene);
    if (position) {
      const { selected } = position;
      this.selected = selected ? this.scenes.zoomIds.decode(selected, this.scene.panes) : null;
    }
    if (!isInZoom(this.scene, this.selected)) this.selected = null;
    if (!isInZoom(this.scene, this.hovered) || position) this.hovered = null;
    this.walk = (!position && this.walk?.resume(previous, this.scene, this.selected)) || null;
    // The graph comes last, since it gets the room that the other parts leave.
    this.toolbar.show(this.scene);
    this.timeline?.show(this.scene);
    this.table.show(this.scene);
    this.status.show(this.scene);
    if (this.walk) this.status.showMatchPosition(this.walk);
    this.graph.show(this.scene, previous, position);
    this.hover(this.hovered);
    // The control that had the focus, such as Reset Zoom or a chip, may just have vanished.
    if (hadFocus && !showsFocus(this.element)) this.graph.element.focus({ preventScroll: true });
  }
}

/** Browsers limit the rate of history writes, so the position is saved after a pause. */
const PAUSE_MS = 200;

/**
 * The browser's history. An entry's URL holds the view and the position in it. The entry's state
 * adds the scroll position in pixels, which would mean nothing in another window.
 */
class ViewHistory {
  /** @param {() => Position} currentPosition */
  constructor(currentPosition) {
    this.currentPosition = currentPosition;
    this.timer = 0;
  }

  /** @returns {Position} */
  savedPosition() {
    return { ...positionFromQuery(location.search), scrolled: history.state?.scrolled };
  }

  savePositionOnPause() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.savePosition(), PAUSE_MS);
  }

  savePosition() {
    this.write("replaceState", location.search);
  }

  /**
   * @param {"pushState" | "replaceState"} method
   * @param {string} query  of the view
   */
  write(method, query) {
    clearTimeout(this.timer);
    const position = this.currentPosition();
    const url = new URL(location.href);
    url.search = queryWithPosition(query, position);
    if (url.href === location.href && position.scrolled === (history.state?.scrolled ?? 0)) return;
    try {
      history[method]({ scrolled: position.scrolled }, "", url);
    } catch {
      // Sandboxed frames, data: URLs and Firefox's <object> have no history. The viewer needs none.
    }
  }
}
