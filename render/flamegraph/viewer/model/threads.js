// The thread and the state of each stack. In "java;read;[blocked]" the outermost frame names the
// thread, and the mark gives the state. A stack with no mark is running.

import { nameId } from "./profile.js";
import { OMITTED_NAME, sumWeights } from "./tree.js";

/** @import { Pane } from "./pane.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Weights } from "./tree.js" */

export const STATES = ["running", "blocked", "preempted"];
/** The frame between a wait and the stack that ended it. */
export const WAKER_SEPARATOR = "--";

/** @type {WeakMap<Pane, bigint[][]>} */
const totalsOfPanes = new WeakMap();

/**
 * For each of the STATES, the name id of its mark, or -1 if the profile has no such frame.
 * @param {Profile} profile
 */
function marksOf(profile) {
  return STATES.map((state, i) => (i > 0 ? nameId(profile, `[${state}]`) : -1));
}

/** @param {Profile} profile */
export function hasWaits(profile) {
  return marksOf(profile).some((name) => name >= 0);
}

/**
 * Each node's index in STATES. The mark need not be the leaf, since a waker's stack may follow it.
 * @param {Profile} profile
 */
export function statesOfNodes(profile) {
  const { tree } = profile;
  const marks = marksOf(profile);
  const states = new Uint8Array(tree.size);
  for (let node = 1; node < tree.size; node++) {
    states[node] = states[tree.parent[node]] || Math.max(marks.indexOf(tree.name[node]), 0);
  }
  return states;
}

/**
 * For each of the STATES, how much of each frame's total is in that state. The states come from the
 * profile's tree, since a pane may lack the marks: they can be hidden, and callers have none.
 * @param {Profile} profile
 * @param {Pane} pane
 */
export function totalsByState(profile, pane) {
  const known = totalsOfPanes.get(pane);
  if (known) return known;

  const { tree } = pane;
  const { source, copies } = tree.fromSource();
  const { self } = source.weights(pane.side);
  const selves = STATES.map(() => /** @type {bigint[]} */ (new Array(tree.size).fill(0n)));
  statesOfNodes(profile).forEach((state, node) => {
    if (node > 0 && self[node] && copies[node] >= 0) selves[state][copies[node]] += self[node];
  });
  const totals = selves.map((weights) => sumWeights(tree.parent, weights).total);
  totalsOfPanes.set(pane, totals);
  return totals;
}

/** @typedef {{ name: number, times: bigint[] }} Thread  with its weight in each of the STATES */

/**
 * For each node, the name id of the thread of the stack that ends there.
 * @param {Profile} profile
 */
export function threadsOfNodes({ tree, settings }) {
  const threads = Int32Array.from(tree.name);
  if (settings.reversed) return threads.map((name, node) => (tree.endsStack(node) ? name : 0));
  for (let node = 1; node < tree.size; node++)
    threads[node] = threads[tree.parent[node]] || threads[node];
  return threads;
}

/**
 * Flags the nodes at which a stack of that thread ends.
 * @param {Profile} profile
 * @param {number} name
 */
export function stacksOfThread(profile, name) {
  return new Uint8Array(threadsOfNodes(profile).map((thread) => Number(thread === name)));
}

/**
 * Sorts by running time, since an idle thread has as much total weight as a busy one.
 * @param {Profile} profile
 * @param {Weights} weights  of the profile's own nodes
 * @returns {Thread[]}
 */
export function listThreads(profile, { self }) {
  const states = statesOfNodes(profile);
  /** @type {Map<number, Thread>} */
  const threads = new Map();
  threadsOfNodes(profile).forEach((name, node) => {
    if (name <= OMITTED_NAME || !self[node]) return;
    const thread = threads.get(name) ?? { name, times: STATES.map(() => 0n) };
    threads.set(name, thread);
    thread.times[states[node]] += self[node];
  });
  return [...threads.values()].sort(
    (a, b) => Number(b.times[0] - a.times[0] || b.times[1] - a.times[1]) || a.name - b.name,
  );
}
