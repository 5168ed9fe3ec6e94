// The browser's history. An entry's URL holds the view and the position in it. The entry's state
// adds the scroll position in pixels, which would mean nothing in another window.

import { positionFromQuery, queryWithPosition } from "../model/view.js";

/** @import { Position } from "../model/view.js" */

/** Browsers limit the rate of history writes, so the position is saved after a pause. */
const PAUSE_MS = 200;

export class ViewHistory {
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
      // A sandboxed frame, a data: URL and Firefox's <object> have no history. The viewer needs
      // none.
    }
  }
}
