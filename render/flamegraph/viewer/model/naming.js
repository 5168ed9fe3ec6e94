// The name that a view gives each frame: grouped by a part of it, shortened, or hidden.

import { nameId } from "./profile.js";

/** @import { Profile } from "./profile.js" */
/** @import { View } from "./view.js" */

/** The frame that takes the weight of a stack whose frames are all hidden, as in folded-filter. */
const HIDDEN_STACK = "[hidden]";

export class Naming {
  /**
   * @param {Profile} profile
   * @param {Pick<View, "group" | "names" | "hidden">} view
   */
  constructor(profile, { group, names, hidden }) {
    const grouping = profile.renamings[group];
    this.profile = profile;
    this.group = group;
    this.shortening = names === "short" ? profile.renamings.short : undefined;
    /** For each name id, the id of the name that is shown. */
    this.shown = profile.names.map((_, id) => this.#shortened(grouping?.to[id] ?? id));
    this.joinsCaller = grouping?.joinsCaller ?? [];
    const ids = new Set(hidden.map((name) => nameId(profile, name)));
    /** By name id. `hidden` may list a frame by the input's name or by the shown one. */
    this.isHidden = ids.size > 0 ? this.shown.map((to, id) => ids.has(id) || ids.has(to)) : [];
    this.hiddenStack = nameId(profile, HIDDEN_STACK);
    this.changesNothing = !grouping && !this.shortening && ids.size === 0;
  }

  /**
   * The ids of the input's names that are shown as `name`.
   * @param {string} name
   */
  sourcesOf(name) {
    const id = nameId(this.profile, name);
    const sources = this.profile.tree.name.filter((source) => this.shown[source] === id);
    return [...new Set(sources)];
  }

  /**
   * Whether a frame is shown by this name.
   * @param {string} name
   */
  shows(name) {
    return name === HIDDEN_STACK || this.sourcesOf(name).length > 0;
  }

  /**
   * Whether hiding this name would hide a frame.
   * @param {string} name
   */
  canHide(name) {
    return this.profile.tree.name.includes(nameId(this.profile, name)) || this.shows(name);
  }

  /**
   * What another naming calls the frames that are shown as `name`, or null if it has several names
   * for them.
   * @param {string} name
   * @param {Naming} other
   */
  translate(name, other) {
    const [id, ...more] = new Set(this.sourcesOf(name).map((source) => other.shown[source]));
    return id === undefined || more.length > 0 ? null : this.profile.names[id];
  }

  /**
   * The ids of the input's names whose lines the table lists for `name`. If `name` is itself one
   * line of a function, all the lines of that function are listed.
   * @param {string} name
   */
  partsOf(name) {
    const sources = this.sourcesOf(name);
    const functions = this.profile.renamings.function?.to;
    if (!functions || (this.group !== "none" && this.group !== "line")) return sources;
    const functionOf = (/** @type {number} */ id) => this.#shortened(functions[id]);
    const wanted = new Set(sources.map(functionOf));
    return [...new Set(this.profile.tree.name.filter((id) => wanted.has(functionOf(id))))];
  }

  /** @param {number} id */
  #shortened(id) {
    return this.shortening?.to[id] ?? id;
  }
}
