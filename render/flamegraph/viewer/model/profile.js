// Decodes the profile that the SVG carries. embed/embed.h describes the format.

import { Moments } from "./moments.js";
import { OMITTED_NAME, Tree } from "./tree.js";

/** @import { TimeAxis } from "./moments.js" */

/**
 * @typedef {object} FrameAttributes  one line of a --nameattr file
 * @property {string} [title]
 * @property {Record<string, string>} group
 * @property {Record<string, string>} link
 */

/** @typedef {[size: number, name: string]} Unit  in ns or bytes; lists of units ascend by size */

/**
 * @typedef {object} Settings
 * @property {string} title
 * @property {string} subtitle
 * @property {string} warning  what the profile lacks, or ""
 * @property {string} countName  the weights' unit, or "" if it is not known
 * @property {{ size: number, units: Unit[] } | null} scale  for a unit of time or of size:
 *   its own size, and the units in which weights can be shown
 * @property {string} nameType
 * @property {string} vanishedNote
 * @property {string} omittedNote
 * @property {number} width  0 to fill the window
 * @property {number} frameHeight
 * @property {number} fontSize
 * @property {number} factor
 * @property {string} divisor  what a weight of 1 stands for, as a decimal number
 * @property {string} order
 * @property {boolean} reversed
 * @property {boolean} inverted
 * @property {boolean} differential
 * @property {boolean} negate
 * @property {boolean} colorByWidth
 * @property {boolean} colorByWaiting
 * @property {Record<"search" | "more" | "less" | "wide" | "narrow" | "waiting" | "noise", number>} colors
 * @property {[color: number, meaning: string][]} legend
 * @property {Record<number, FrameAttributes | undefined>} attributes  by name id
 * @property {[before: number, after: number]} periods  the mean weight of a sample, or 0
 * @property {number[]} [changed]  the name ids of the functions that folded-compare found changed
 * @property {number} frameCount
 * @property {string[]} renamings  some of "function", "line", "file", "module" and "short"
 * @property {TimeAxis | null} timeAxis
 */

/**
 * What each name becomes, by name id.
 * @typedef {object} Renaming
 * @property {number[]} to
 * @property {boolean[]} joinsCaller  the frame merges with its caller if both get the same name
 */

/**
 * @typedef {object} Profile
 * @property {Settings} settings
 * @property {string[]} names  by name id: the input's names, and their renamed forms
 * @property {string[]} labels  as shown: without a mark such as _[k]
 * @property {boolean[]} isWaker  by name id: the frame ended a wait, and did not spend its time
 * @property {number[]} colors  by name id, as 0xRRGGBB
 * @property {Record<string, Renaming | undefined>} renamings  by the keys that the settings list
 * @property {Tree} tree
 * @property {Moments | null} moments
 */

const FIRST_DIGIT = "?".charCodeAt(0);
const RADIX = 32;
const MARK = /_\[[kjiw]\]/;

export class NumberReader {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get done() {
    return this.at >= this.text.length;
  }

  number() {
    let value = 0;
    let digit;
    do {
      digit = this.text.charCodeAt(this.at++) - FIRST_DIGIT;
      value = value * RADIX + (digit % RADIX);
    } while (digit >= RADIX);
    return value;
  }

  /** Reads a number exactly, however large it is. */
  weight() {
    const start = this.at;
    const value = this.number();
    if (value <= Number.MAX_SAFE_INTEGER) return value === 0 ? 0n : BigInt(value);

    let exact = 0n;
    for (let at = start; at < this.at; at++) {
      exact = exact * BigInt(RADIX) + BigInt((this.text.charCodeAt(at) - FIRST_DIGIT) % RADIX);
    }
    return exact;
  }
}

/**
 * @param {(part: "settings" | "names" | "renamings" | "numbers" | "times") => string} textOf
 * @returns {Profile}
 */
export function decodeProfile(textOf) {
  /** @type {Settings} */
  const settings = JSON.parse(textOf("settings"));
  const reader = new NumberReader(textOf("numbers"));
  const names = textOf("names").split("\n").slice(0, -1);
  const colors = names.map(() => reader.number());
  const renamingReader = new NumberReader(textOf("renamings"));
  const renamings = settings.renamings.map((key) => [key, decodeRenaming(renamingReader, names)]);
  const labels = names.map((name) => (MARK.test(name.slice(-4)) ? name.slice(0, -4) : name));
  const isWaker = names.includes("[blocked]") ? names.map((name) => name.endsWith("_[w]")) : [];
  const { timeAxis, divisor } = settings;
  const moments =
    timeAxis && new Moments(new NumberReader(textOf("times")), timeAxis, Number(divisor));
  const tree = decodeTree(reader, settings);
  return {
    settings,
    names,
    labels,
    isWaker,
    colors,
    renamings: Object.fromEntries(renamings),
    tree,
    moments,
  };
}

/**
 * @param {NumberReader} reader
 * @param {string[]} names
 * @returns {Renaming}
 */
function decodeRenaming(reader, names) {
  const numbers = names.map(() => reader.number());
  return {
    to: numbers.map((number, id) => number >> 1 || id),
    joinsCaller: numbers.map((number) => number % 2 === 1),
  };
}

/**
 * The id of a name, or -1. The reserved ids are never found, since no function has them.
 * @param {Profile} profile
 * @param {string} name
 */
export function nameId({ names }, name) {
  return names.indexOf(name, OMITTED_NAME + 1);
}

/**
 * @param {NumberReader} reader
 * @param {Settings} settings
 */
function decodeTree(reader, { frameCount, differential, order, timeAxis }) {
  const numbers = () => /** @type {number[]} */ (new Array(frameCount).fill(0));
  const weights = () => /** @type {bigint[]} */ (new Array(frameCount).fill(0n));
  const [parents, name, after] = [numbers(), numbers(), weights()];
  const before = differential ? weights() : null;
  const start = order === "time" ? weights() : null;
  const clocked = start && timeAxis && { end: weights(), lift: numbers() };
  for (let node = 0; node < frameCount; node++) {
    let parent = Math.max(node - 1, 0);
    for (let climb = reader.number(); climb > 0; climb--) parent = parents[parent];
    parents[node] = parent;
    name[node] = reader.number();
    after[node] = reader.weight();
    if (before) before[node] = reader.weight();
    if (start) start[node] = start[parent] + reader.weight();
    if (start && clocked) {
      clocked.end[node] = start[node] + reader.weight();
      clocked.lift[node] = node > 0 && parent === 0 ? reader.number() : clocked.lift[parent];
    }
  }
  return new Tree({ parent: parents, name, after, before, start, clocked });
}
