// Makes new trees from a tree: renamed, filtered, reversed or split. The input is never changed.

import { nameId } from "./profile.js";
import { Tree, TreeBuilder } from "./tree.js";

/** @import { Profile } from "./profile.js" */
/** @import { Clocked, Weights } from "./tree.js" */
/** @import { View } from "./view.js" */

/** The frame that takes the weight of a stack whose frames are all hidden, as in folded-filter. */
const HIDDEN_STACK = "[hidden]";

/** The name that a view gives each frame: grouped by a part of it, shortened, or hidden. */
export class Naming {
  /**
   * @param {Profile} profile
   * @param {Pick<View, "group" | "names" | "hidden">} view
   * @param {string} [kept]  a name from another grouping, which its frames keep
   */
  constructor(profile, { group, names, hidden }, kept) {
    const grouping = profile.renamings[group];
    this.profile = profile;
    this.group = group;
    this.shortening = names === "short" ? profile.renamings.short : undefined;
    /** For each name id, the id of the name that is shown. */
    this.shown = profile.names.map((_, id) => this.#shortened(grouping?.to[id] ?? id));
    this.joinsCaller = grouping?.joinsCaller ?? [];
    const keptIds = kept === undefined ? [] : this.#formerSourcesOf(kept);
    const keptName = kept === undefined ? -1 : nameId(profile, kept);
    for (const id of keptIds) this.shown[id] = keptName;
    /** @type {boolean[]} By name id. */
    this.isHidden = hidden.length > 0 ? this.shown.map(() => false) : [];
    for (const id of hidden.flatMap((name) => this.#hiddenBy(name))) this.isHidden[id] = true;
    this.hiddenStack = nameId(profile, HIDDEN_STACK);
    this.changesNothing = !grouping && !this.shortening && keptIds.length + hidden.length === 0;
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
    return name === HIDDEN_STACK || this.#hiddenBy(name).length > 0;
  }

  /**
   * Another naming's name for the frames that are shown as `name`, or null if it has several.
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

  /**
   * The ids of the input's names that some grouping, or none, would show as `name`.
   * @param {string} name
   */
  #formerSourcesOf(name) {
    const { renamings, tree } = this.profile;
    const wanted = nameId(this.profile, name);
    const isForm = (/** @type {number} */ id) =>
      id === wanted || renamings.short?.to[id] === wanted;
    const groupings = Object.values(renamings);
    return [...new Set(tree.name)].filter(
      (id) => isForm(id) || groupings.some((each) => each && isForm(each.to[id])),
    );
  }

  /**
   * A name that was hidden under another grouping goes on hiding the same frames.
   * @param {string} name
   */
  #hiddenBy(name) {
    const sources = this.sourcesOf(name);
    return sources.length > 0 ? sources : this.#formerSourcesOf(name);
  }

  /** @param {number} id */
  #shortened(id) {
    return this.shortening?.to[id] ?? id;
  }
}

/** @typedef {Pick<Naming, "shown" | "isHidden" | "joinsCaller" | "hiddenStack" | "changesNothing">} Rules */

/**
 * Gives the frames their shown names, removes the hidden ones, and merges siblings that share a
 * name. A removed frame's own weight goes to its caller.
 * @param {Tree} tree
 * @param {Rules} naming
 */
export function mergeFrames(tree, naming) {
  if (naming.changesNothing && !tree.start) return tree;
  const builder = new TreeBuilder(tree);
  const copies = copyFrames(builder, naming, (parent, _, name) => builder.child(parent, name));
  for (let node = 0; node < tree.size; node++) {
    const isHiddenWhole = node > 0 && copies[node] === 0 && tree.endsStack(node);
    const copy = isHiddenWhole ? builder.child(0, naming.hiddenStack) : copies[node];
    builder.addWeight(copy, node, "self");
  }
  return builder.finish();
}

/**
 * As mergeFrames, but the frames of a flame chart keep their place in time, and merge only with
 * one that ends where they start. A stack that is hidden whole leaves a gap.
 * @param {Tree} tree
 * @param {Rules} naming
 */
export function renameChart(tree, naming) {
  const { start, clocked, after } = tree;
  if (naming.changesNothing || !start) return tree;
  const endOf = (/** @type {number} */ node) =>
    clocked?.end[node] ?? start[node] + after.total[node];
  const builder = new TreeBuilder(tree);
  const [firsts, lasts, lastChild] = [[0], [0], [0]];
  const copies = copyFrames(builder, naming, (parent, node, name) => {
    let copy = lastChild[parent];
    const follows =
      copy &&
      endOf(lasts[copy]) === start[node] &&
      clocked?.lift[lasts[copy]] === clocked?.lift[node];
    if (!follows || builder.nodes.name[copy] !== name) {
      copy = lastChild[parent] = builder.append(parent, name);
      firsts[copy] = node;
      lastChild[copy] = 0;
    }
    lasts[copy] = node;
    return copy;
  });
  copies.forEach((copy, node) => builder.addWeight(copy, node, "self"));
  builder.nodes.start = firsts.map((node) => start[node]);
  builder.nodes.clocked = clocked && {
    end: lasts.map(endOf),
    lift: firsts.map((node) => clocked.lift[node]),
  };
  return builder.finish();
}

/**
 * Returns each node's copy, which `place` makes. A node that is hidden, or that joins its caller,
 * shares the caller's copy.
 * @param {TreeBuilder} builder
 * @param {Rules} naming
 * @param {(parent: number, sourceNode: number, name: number) => number} place
 */
function copyFrames({ source, nodes }, { shown, isHidden, joinsCaller }, place) {
  const copies = new Int32Array(source.size);
  for (let node = 1; node < source.size; node++) {
    const parent = copies[source.parent[node]];
    const name = source.name[node];
    const joins = joinsCaller[name] && nodes.name[parent] === shown[name];
    copies[node] = joins || isHidden[name] ? parent : place(parent, node, shown[name]);
  }
  return copies;
}

/**
 * The same frames, with only the weight of the stacks that are flagged.
 * @param {Tree} tree
 * @param {Uint8Array} flags  by the node at which a stack ends
 */
export function keepStacks(tree, flags) {
  const { parent, name, start, clocked, after, before } = tree;
  const kept = (/** @type {Weights} */ { self }) =>
    self.map((weight, node) => (flags[node] ? weight : 0n));
  return new Tree({
    parent,
    name,
    start,
    clocked: clocked && withoutEmptyTracks(tree, clocked, flags),
    after: kept(after),
    before: before && kept(before),
  });
}

/**
 * Closes the gaps that the tracks with no flagged stack would leave in a flame chart.
 * @param {Tree} tree
 * @param {Clocked} clocked
 * @param {Uint8Array} flags
 */
function withoutEmptyTracks(tree, { end, lift }, flags) {
  const used = new Set(lift.filter((_, node) => flags[node] && tree.endsStack(node)));
  const tracks = [...new Set(lift)].sort((a, b) => a - b);
  /** @type {Map<number, number>} */
  const lifts = new Map();
  let rows = 0;
  for (const [i, track] of tracks.entries()) {
    lifts.set(track, rows);
    if (used.has(track)) rows += (tracks[i + 1] ?? track) - track;
  }
  return { end, lift: lift.map((track) => lifts.get(track) ?? 0) };
}

/**
 * Reverses every stack, so that a frame's children are its callers.
 * @param {Tree} tree
 */
export function reverseStacks(tree) {
  const builder = new TreeBuilder(tree);
  for (let node = 0; node < tree.size; node++) {
    if (tree.endsStack(node)) addReversed(builder, node, node, "self");
  }
  return builder.finish();
}

/**
 * Adds the stack from the node `first` back to the root, with the weight of the node `weighed`.
 * @param {TreeBuilder} builder
 * @param {number} first
 * @param {number} weighed
 * @param {keyof Weights} part
 */
function addReversed(builder, first, weighed, part) {
  const { parent, name } = builder.source;
  let leaf = 0;
  for (let node = first; node > 0; node = parent[node]) leaf = builder.child(leaf, name[node]);
  builder.addWeight(leaf, weighed, part);
}

/**
 * What one function calls and what calls it: two trees of equal weight, both rooted at it.
 * A stack is split at the function's outermost frame, so recursion counts once.
 * @param {Tree} tree
 * @param {number} name
 */
export function splitAtFunction(tree, name) {
  const OUTSIDE = -1;
  const callees = new TreeBuilder(tree, name);
  const callers = new TreeBuilder(tree, name);
  const copy = new Int32Array(tree.size).fill(OUTSIDE);
  for (let node = 1; node < tree.size; node++) {
    const parent = copy[tree.parent[node]];
    if (parent !== OUTSIDE) {
      copy[node] = callees.child(parent, tree.name[node]);
    } else if (tree.name[node] === name) {
      copy[node] = 0;
      addReversed(callers, tree.parent[node], node, "total");
    } else {
      continue;
    }
    callees.addWeight(copy[node], node, "self");
  }
  return { callees: callees.finish(), callers: callers.finish() };
}
