// Opens graphs from file:// URLs in one browser, and reads them as a user sees them.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, it, after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { draw } from "../viewer/support.js";
import { IS_FIREFOX, launchBrowser } from "./launch.js";

/** The total is 200, so a frame's share is half its weight. */
export const PROFILE = `\
main;parse;read;sys_read_[k] 30
main;parse;lex 20
main;parse 10
main;render;draw;draw 60
main;render;read 20
main;Read 10
idle 50
`;

export const WHITE = "rgb(255,255,255)";
export const GREY = "rgb(208,208,208)";

export const DIFFERENTIAL = "app;scan 100 300\napp;sort 200 150\napp;fresh 0 50\napp;gone 100 0\n";

/** One stack, of f0 and so on. */
export const tower = (depth) => `${Array.from({ length: depth }, (_, n) => `f${n}`).join(";")} 1\n`;

let browser;
let folder;
let fileCount = 0;

/** Groups tests that share a browser. */
export function inBrowser(title, defineTests) {
  describe(title, () => {
    before(async () => {
      folder = mkdtempSync(join(tmpdir(), "flamefold-browser-"));
      browser = await launchBrowser();
    });
    after(async () => {
      await browser?.close();
      rmSync(folder, { recursive: true });
    });
    defineTests();
  });
}

/** Saves the text, and returns its path. */
export function save(text, extension) {
  const path = join(folder, `${++fileCount}.${extension}`);
  writeFileSync(path, text);
  return path;
}

export function graphUrl(folded, ...flags) {
  return pathToFileURL(save(draw(folded, ...flags), "svg")).href;
}

/** Playwright emulates these only in Chromium. */
const EMULATED = ["colorScheme", "isMobile", "javaScriptEnabled"];

/** A test with a page of its own. An uncaught error or a use of the network fails it. */
export function check(title, body, pageOptions = {}) {
  const skip = IS_FIREFOX && EMULATED.some((option) => option in pageOptions);
  it(title, { skip }, async () => {
    const page = await browser.newPage({ viewport: { width: 1020, height: 600 }, ...pageOptions });
    const faults = [];
    // Firefox also reports the history write that a sandbox refuses, although it is caught.
    page.on("pageerror", ({ stack }) => stack.startsWith("Security Error") || faults.push(stack));
    page.on(
      "request",
      (request) => request.url().startsWith("file:") || faults.push(request.url()),
    );
    try {
      await body(new Viewer(page), page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  });
}

export class Viewer {
  /** Takes a page, or a frame in one. */
  constructor(page) {
    this.page = page;
  }

  async open(folded, { flags = [], query = "" } = {}) {
    await this.page.goto(graphUrl(folded, ...flags) + query);
  }

  /** The frames that are drawn, from left to right and then downwards. */
  async frames() {
    const frames = await this.page.$$eval("#frames g", (groups) =>
      groups.map((group) => {
        const rect = group.querySelector("rect");
        // Firefox counts a frame's outline into getBoundingClientRect().
        const box = rect.getBBox();
        const { x, y } = new DOMPoint(box.x, box.y).matrixTransform(rect.getScreenCTM());
        const width = Math.round(box.width * 100) / 100;
        const title = group.querySelector("title").textContent;
        const label = group.querySelector("text")?.textContent ?? "";
        const name = title.slice(0, title.lastIndexOf(" ("));
        return { name, title, label, x, y, width, fill: rect.getAttribute("fill") };
      }),
    );
    return frames.sort((a, b) => Math.round(a.x - b.x) || a.y - b.y);
  }

  async frame(name, index = 0) {
    const found = (await this.frames()).filter((frame) => frame.name === name)[index];
    assert.ok(found, `no frame ${name} is drawn`);
    return found;
  }

  /** "name width" for each frame on the same row as this one. */
  async row(name) {
    const { y } = await this.frame(name);
    const row = (await this.frames()).filter((frame) => frame.y === y);
    return row.map((frame) => `${frame.name} ${Math.round(frame.width)}`);
  }

  /** The names of the frames that the window shows whole. */
  async framesInSight() {
    const { top, bottom } = await this.page.$eval("#graph", (graph) =>
      graph.getBoundingClientRect().toJSON(),
    );
    const frames = (await this.frames()).filter(({ y }) => y >= top && y + 15 <= bottom);
    return frames.map(({ name }) => name);
  }

  async highlighted() {
    const frames = (await this.frames()).filter(({ fill }) => fill === "rgb(230,0,230)");
    return frames.map(({ name }) => name);
  }

  async hover(name, index = 0) {
    const { x, y, width } = await this.frame(name, index);
    await this.page.mouse.move(x + width / 2, y + 7);
  }

  async click(name, options = {}) {
    const { x, y, width } = await this.frame(name);
    await this.page.mouse.click(x + width / 2, y + 7, options);
  }

  /** Firefox's driver counts clicks by the clock, so the second is made here. */
  async doubleClick(x, y) {
    await this.page.mouse.click(x, y);
    await this.page.evaluate(
      ([clientX, clientY]) => {
        const click = new MouseEvent("click", { bubbles: true, detail: 2, clientX, clientY });
        document.elementFromPoint(clientX, clientY).dispatchEvent(click);
      },
      [x, y],
    );
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Presses the key, and returns what that gave to the clipboard. */
  async copied(key) {
    await this.page.evaluate(() => {
      navigator.clipboard.writeText = async (text) => (window.copied = text);
    });
    await this.press(key);
    return this.page.evaluate(() => window.copied);
  }

  /** Asks the page, since page.url() may not have heard of the last step yet. */
  query() {
    return this.page.evaluate(() => location.search);
  }

  text(id) {
    return this.page.$eval(`#${id}`, (element) => element.textContent);
  }

  /** The id, or else the text, of the element that has the keyboard. */
  focused() {
    return this.page.evaluate(
      () => document.activeElement.id || document.activeElement.textContent,
    );
  }

  /** The table's cells, a row at a time. */
  table(id = "functions") {
    return this.page.$$eval(`#${id} tbody tr`, (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")),
    );
  }

  /** Whether the element lies wholly inside the window. */
  async isInSight(id) {
    return this.page.$eval(`#${id}`, (element) => {
      const { top, bottom, left, right, height } = element.getBoundingClientRect();
      return height > 0 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    });
  }
}
