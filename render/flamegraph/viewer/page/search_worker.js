// An expression such as (a+)+$ can run for years, and a.*b.*c for minutes on long names. Only a
// worker can be stopped, so the page itself runs a search only if it is sure to be quick.

import { matchNames } from "../model/search.js";

const TIME_LIMIT_S = 5;
/** About a tenth of a second. */
const MAX_STEPS_ON_PAGE = 3e7;

/**
 * How many steps the expression may take from one place in a name, at the worst.
 * @param {RegExp} expression
 * @param {number} length  of the longest name
 */
function worstSteps({ source }, length) {
  const operators = source.replace(/\\[1-9k]/g, "*").replace(/\\.|\[(\\.|[^\]])*\]/g, "x");
  if (/\)[*+{]/.test(operators)) return Infinity;
  const count = (/** @type {RegExp} */ pattern) => operators.split(pattern).length - 1;
  const branches = (count(/\|/) + 1) ** Math.max(count(/\(/), 1) * 2 ** count(/\?/);
  return branches * length ** count(/[*+{]/);
}

export class SearchWorker {
  /**
   * @param {string[]} labels
   * @param {() => void} onDone  called when a search that had to wait has its result
   */
  constructor(labels, onDone) {
    this.labels = labels;
    this.onDone = onDone;
    this.asked = "";
    /** @type {Uint8Array | string} */
    this.result = "";
    this.stop = () => {};
  }

  /**
   * Flags the names that match, or else says why there is no result, or none yet.
   * @param {RegExp} expression
   */
  matchNames(expression) {
    if (String(expression) === this.asked) return this.result;
    this.stop();
    this.asked = String(expression);
    if (this.#isQuick(expression)) this.result = matchNames(this.labels, expression);
    else this.#start(expression);
    return this.result;
  }

  /** @param {RegExp} expression */
  #isQuick(expression) {
    const places = this.labels.reduce((sum, { length }) => sum + length, 0);
    const longest = this.labels.reduce((most, { length }) => Math.max(most, length), 0);
    return places * worstSteps(expression, longest) <= MAX_STEPS_ON_PAGE;
  }

  /** @param {RegExp} expression */
  #start(expression) {
    this.result = "Searching…";
    const finish = (/** @type {Uint8Array | string} */ result) => {
      this.stop();
      this.result = result;
      this.onDone();
    };
    const script = `onmessage = ({ data }) => postMessage((${matchNames})(...data));`;
    const worker = new Worker(`data:text/javascript,${encodeURIComponent(script)}`);
    const tooSlow = `The search was stopped after ${TIME_LIMIT_S} s: try fewer repeats`;
    const timer = setTimeout(finish, TIME_LIMIT_S * 1000, tooSlow);
    this.stop = () => {
      clearTimeout(timer);
      worker.terminate();
      worker.onmessage = worker.onerror = null;
    };
    worker.onmessage = ({ data }) => finish(data);
    // Where the page may have no workers, the search runs with no time limit.
    worker.onerror = () => finish(matchNames(this.labels, expression));
    worker.postMessage([this.labels, expression]);
  }
}
