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
 * @param {string[]} others  the names shown beside it, from which it should be told apart
 */
export function nameElement(label, others = []) {
  const spans = withDifference(namePieces(label), firstDifference(label, others)).map(
    ({ text, kind }) =>
      html("span", text.length < MIN_SHRINKING_LENGTH ? {} : { class: kind }, text),
  );
  return html("span", { class: "name" }, ...spans);
}

/**
 * An element for each name. Names that differ only in arguments keep the first differing word.
 * @param {string[]} labels
 */
export function nameElements(labels) {
  const outlines = labels.map((label) =>
    namePieces(label)
      .map(({ text, kind }) => (kind === "arguments" ? "" : text))
      .join(""),
  );
  /** @type {Map<string, string[]>} */
  const alike = new Map();
  for (const [i, outline] of outlines.entries()) {
    if (!alike.get(outline)?.push(labels[i])) alike.set(outline, [labels[i]]);
  }
  return labels.map((label, i) => nameElement(label, alike.get(outlines[i])));
}

/**
 * Where the word starts in which the label first differs from the most similar other, or -1.
 * @param {string} label
 * @param {string[]} others
 */
function firstDifference(label, others) {
  let common = -1;
  for (const other of others.filter((each) => each !== label)) {
    let length = 0;
    while (label[length] === other[length]) length++;
    common = Math.max(common, length);
  }
  while (common > 0 && /\w/.test(label[common - 1])) common--;
  return common;
}

/**
 * If the offset `place` lies within arguments, makes the word there a piece of its own.
 * @param {Piece[]} pieces
 * @param {number} place
 * @returns {{ text: string, kind: string }[]}
 */
function withDifference(pieces, place) {
  return pieces.flatMap((piece) => {
    const { text, kind } = piece;
    const at = place;
    place -= text.length;
    if (kind !== "arguments" || at < 0 || at >= text.length) return [piece];
    const end = at + (/^\W*\w*/.exec(text.slice(at))?.[0].length ?? 0);
    return [
      { text: text.slice(0, at), kind },
      { text: text.slice(at, end), kind: "difference" },
      { text: text.slice(end), kind },
    ];
  });
}
