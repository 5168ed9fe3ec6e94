// Shortens names that do not fit. The start of a long name seldom tells it apart from others. In
//
//     std::__detail::_Executor<char const*, true>::_M_dfs
//
// the function says most, then its class, then the scope around that, and the arguments least. So
// a name is split into such pieces, and loses them in the opposite order.

import { html } from "./dom.js";

/** @typedef {"arguments" | "scope" | "class" | "function" | "bracket"} PieceKind */
/** @typedef {{ text: string, kind: PieceKind }} Piece */

/** An operator's name comes first, so that its signs are not taken for brackets. */
const NAME_TOKEN = /operator ?(?:\(\)|[-<>=]+)|->|::|\w+|[^]/g;
/** Dots separate scopes in "java.util.Map.get" and "net/http.(*conn).serve", not in "f.isra.0". */
const DOTTED_SCOPES = /[./][A-Z(][\w$*)]*\./;

/**
 * Splits a name into pieces. Joined, their texts give the name again.
 * @param {string} name
 * @returns {Piece[]}
 */
function namePieces(name) {
  const levels = name.startsWith("[") ? null : splitLevels(name);
  if (!levels) return [{ text: name, kind: "function" }];
  /** @type {Piece[]} */
  const pieces = [];
  for (const [index, level] of levels.entries()) {
    const kind = /** @type {const} */ (["function", "class"])[levels.length - 1 - index] ?? "scope";
    for (const piece of level)
      addPiece(pieces, piece.text, piece.kind === "function" ? kind : piece.kind);
  }
  return pieces;
}

/**
 * A list of pieces for each level of scope, or null if the brackets do not pair up.
 * @param {string} name
 */
function splitLevels(name) {
  const separators = DOTTED_SCOPES.test(name) ? ["::", "/", "."] : ["::", "/"];
  /** @type {Piece[][]} */
  const levels = [[]];
  let depth = 0;
  let opensLevel = false;
  let isPastFunction = false;
  for (const { 0: token, index } of name.matchAll(NAME_TOKEN)) {
    const level = levels[levels.length - 1];
    if (token === "<" || token === "(") {
      // Rust's "<T as Trait>::" and "(anonymous namespace)::" are scopes, not arguments.
      if (depth++ === 0) opensLevel = level.length === 0;
      addPiece(level, token, opensLevel ? "function" : depth > 1 ? "arguments" : "bracket");
    } else if (token === ">" || token === ")") {
      if (--depth < 0) return null;
      addPiece(level, token, opensLevel ? "function" : depth > 0 ? "arguments" : "bracket");
    } else if (depth > 0) {
      addPiece(level, token, opensLevel ? "function" : "arguments");
    } else {
      addPiece(level, token, "function");
      const rest = name.slice(index + token.length, index + token.length + 1);
      // A source file or a module follows, whose path has no scopes.
      isPastFunction ||= token === ":" || (token === " " && /[[/(]/.test(rest));
      if (!isPastFunction && separators.includes(token) && /\D/.test(rest)) levels.push([]);
    }
  }
  return depth === 0 ? levels : null;
}

/**
 * @param {Piece[]} pieces
 * @param {string} text
 * @param {PieceKind} kind
 */
function addPiece(pieces, text, kind) {
  const last = pieces.at(-1);
  if (last?.kind === kind) last.text += text;
  else pieces.push({ text, kind });
}

const ELLIPSIS = "..";

/**
 * Ever shorter forms of a name: without arguments, from its class on, and the function alone.
 * @param {string} name
 */
function abbreviations(name) {
  const pieces = namePieces(name);
  const texts = pieces.map(({ text, kind }) =>
    kind === "arguments" && text.length > ELLIPSIS.length ? ELLIPSIS : text,
  );
  const from = (/** @type {string} */ kind) => {
    const first = pieces.findIndex((piece) => piece.kind === kind);
    return texts.slice(Math.max(first, 0)).join("");
  };
  const whole = texts.join("");
  const forms = [from("class"), from("function")];
  return {
    forms: [whole, ...forms.map((form) => (form === whole ? form : ELLIPSIS + form))],
    bare: forms[1],
  };
}

/** Cuts names to the width of their frames. */
export class LabelFitter {
  /** @param {(text: string) => number} measure  the width of a text in pixels */
  constructor(measure) {
    this.measure = measure;
    /** @type {Map<string, number>} */
    this.widths = new Map();
    /** @type {Map<string, ReturnType<typeof abbreviations>>} */
    this.abbreviated = new Map();
    this.ellipsisWidth = measure(ELLIPSIS);
  }

  /**
   * The longest form of the name that fits, or else the beginning of its function.
   * @param {string} name
   * @param {number} room  in pixels
   */
  fit(name, room) {
    const beginning = this.#cut(name, room);
    if (beginning === name || beginning === "") return beginning;
    const { forms, bare } = this.abbreviated.get(name) ?? abbreviations(name);
    this.abbreviated.set(name, { forms, bare });
    return forms.find((form) => this.#cut(form, room) === form) ?? this.#cut(bare, room);
  }

  /**
   * The whole name if it fits, else its beginning and "..", or "" if two characters do not fit.
   * @param {string} name
   * @param {number} room
   */
  #cut(name, room) {
    let width = 0;
    let end = 0;
    let cut = 0;
    for (const character of name) {
      width += this.#widthOf(character);
      if (width > room) return cut < 2 ? "" : name.slice(0, cut) + ELLIPSIS;
      end += character.length;
      if (width + this.ellipsisWidth <= room) cut = end;
    }
    return name;
  }

  /** @param {string} character */
  #widthOf(character) {
    let width = this.widths.get(character);
    if (width === undefined) this.widths.set(character, (width = this.measure(character)));
    return width;
  }
}

/** An ellipsis would take as much room as a piece this short. */
const MIN_SHRINKING_LENGTH = 4;

/**
 * A name as an HTML element, whose pieces the style sheet shrinks in order when room is short.
 * @param {string} label
 */
export function nameElement(label) {
  const spans = namePieces(label).map(({ text, kind }) =>
    html("span", text.length < MIN_SHRINKING_LENGTH ? {} : { class: kind }, text),
  );
  return html("span", { class: "name" }, ...spans);
}

/** The kinds of piece that the forms of a listed name leave out, from the longest form on. */
const LOST_KINDS = [["arguments"], ["arguments", "scope"], ["arguments", "scope", "class"]];

/**
 * Ever shorter forms of each name in a list. All keep the words that tell a name apart from those
 * that would otherwise read alike, and the last ones keep only the last such word.
 * @param {string[]} labels
 */
export function listedForms(labels) {
  const pieces = labels.map(namePieces);
  const stages = LOST_KINDS.map((lost) => {
    const outlines = pieces.map((each) => withoutKinds(each, lost, []));
    /** @type {Map<string, string[]>} */
    const groups = new Map();
    for (const [i, outline] of outlines.entries()) {
      if (!groups.get(outline)?.push(labels[i])) groups.set(outline, [labels[i]]);
    }
    return labels.map((label, i) => {
      const alike = (groups.get(outlines[i]) ?? []).filter((other) => other !== label);
      const places = [...new Set(alike.map((other) => firstDifference(label, other)))];
      places.sort((a, b) => a - b);
      return [places, places.slice(-1)].map((kept) => withoutKinds(pieces[i], lost, kept));
    });
  });
  return labels.map((label, i) => [
    ...new Set([label, ...[0, 1].flatMap((words) => stages.map((stage) => stage[i][words]))]),
  ]);
}

/**
 * Where the word starts in which two names first differ.
 * @param {string} label
 * @param {string} other
 */
function firstDifference(label, other) {
  let place = 0;
  while (label[place] === other[place]) place++;
  const isInWord = /\w/.test(label.charAt(place) + other.charAt(place));
  while (isInWord && place > 0 && /\w/.test(label[place - 1])) place--;
  return place;
}

/**
 * The name with an ellipsis for each stretch that it loses.
 * @param {Piece[]} pieces
 * @param {string[]} lost  kinds of piece
 * @param {number[]} places  at which a word is kept all the same, in ascending order
 */
function withoutKinds(pieces, lost, places) {
  const firstKept = pieces.findIndex(({ kind }) => kind !== "bracket" && !lost.includes(kind));
  let [form, start] = ["", 0];
  for (const [i, { text, kind }] of pieces.entries()) {
    const isKept = i >= firstKept && (kind !== "arguments" || text.length < MIN_SHRINKING_LENGTH);
    let end = 0;
    for (const place of isKept ? [] : places) {
      if (place < start + end || place >= start + text.length) continue;
      const [word] = /^\W*\w*/.exec(text.slice(place - start)) ?? [""];
      form += (place > start + end ? "…" : "") + word;
      end = place - start + word.length;
    }
    form += isKept ? text : end < text.length ? "…" : "";
    start += text.length;
  }
  return form.replace(/…+/g, "…");
}
