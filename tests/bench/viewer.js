// usage: node tests/bench/viewer.js FOLDED [RUNS]
//
// Times opening, zooming and searching a graph in Chromium, each up to the painted frame, and
// gives the file's size. For timed input it also times a new range.
// If flamegraph.pl is on PATH, or $PEER names a program, its SVG of that input is timed by turns.
// A graph is open once it is painted with its controls, and loaded once all of its file is parsed too.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchBrowser } from "../browser/launch.js";

const BIN = process.env.BIN ?? fileURLToPath(new URL("../../build/bin", import.meta.url));
const PEER = process.env.PEER ?? "flamegraph.pl";
const SEARCH = "alloc|lock";

/** Runs in the page, before its own scripts. */
function installStopwatch() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const isUsable = () =>
    document.querySelector("#viewer #frames rect") || document.readyState === "complete";
  window.opened = new Promise((done) => {
    // This task runs straight after the paint, where a timer would wait for the parser.
    const afterPaint = () =>
      scheduler.postTask(() => done(performance.now()), { priority: "user-blocking" });
    const look = () => (isUsable() ? afterPaint() : requestAnimationFrame(look));
    requestAnimationFrame(look);
  });
  window.loaded = new Promise((done) => addEventListener("load", done))
    .then(painted)
    .then(() => performance.now());
  window.time = async (action) => {
    // The browser goes on rastering after a frame, and that must not count against the next step.
    await new Promise((done) => setTimeout(done, 300));
    await painted();
    const start = performance.now();
    action();
    await painted();
    return performance.now() - start;
  };
}

/** Clicks the heaviest frame that has less than half of the weight: the same one in both files. */
function zoom() {
  const share = (title) => Number(/([\d.]+)%\)$/.exec(title.textContent)?.[1]);
  const titles = [...document.querySelectorAll("#frames title")].filter((t) => share(t) < 50);
  titles.sort((a, b) => share(b) - share(a) || a.textContent.localeCompare(b.textContent));
  const frame = titles[0].parentNode.querySelector("rect");
  return window.time(() => frame.dispatchEvent(new MouseEvent("click", { bubbles: true })));
}

function unzoom() {
  const button = document.getElementById("unzoom");
  return window.time(() => button.dispatchEvent(new MouseEvent("click", { bubbles: true })));
}

/** Our #search is a text box, and flamegraph.pl's is a button that opens a prompt. */
function search(pattern) {
  const control = document.getElementById("search");
  window.prompt = () => pattern;
  control.value = pattern;
  const type = control instanceof HTMLInputElement ? "input" : "click";
  return window.time(() => control.dispatchEvent(new MouseEvent(type, { bubbles: true })));
}

/** The median over the first few twentieths of the time axis. */
async function nextRange() {
  const press = () =>
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "]", bubbles: true }));
  const times = [];
  while (times.length < 5) times.push(await window.time(press));
  if (!document.getElementById("selected")) throw new Error("the key selected no range");
  return times.sort((a, b) => a - b)[2];
}

async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  await page.addInitScript(installStopwatch);
  // A new window keeps the browser busy for a while.
  await page.waitForTimeout(1000);
  await page.goto(pathToFileURL(file).href);
  const [opening, loading] = await page.evaluate(() => Promise.all([window.opened, window.loaded]));
  // flamegraph.pl's graph opens at its tips. Both must show the same rows, to paint as much.
  await page.evaluate(() => scrollTo(0, 1e6));
  const times = {
    "open, ms": opening,
    "load, ms": loading,
    "zoom, ms": await page.evaluate(zoom),
    "reset zoom, ms": await page.evaluate(unzoom),
    "search, ms": await page.evaluate(search, SEARCH),
  };
  if (!/^Matched: [\d.]+%/.test(await page.textContent("#matched"))) {
    throw new Error(`nothing in ${file} matches ${SEARCH}`);
  }
  if (await page.$("#timeline")) times["new range, ms"] = await page.evaluate(nextRange);
  await page.close();
  return { ...times, "size, kB": statSync(file).size / 1000 };
}

/** The SVG's path, or null if there is no such program. */
function draw(program, folded, file) {
  const { error, status, stdout, stderr } = spawnSync(program, [folded], { maxBuffer: Infinity });
  if (error?.code === "ENOENT") return null;
  if (status !== 0) throw error ?? new Error(`${program}: ${stderr}`);
  writeFileSync(file, stdout);
  return file;
}

function median(values) {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

function report(ours, theirs) {
  const print = (name, ...cells) =>
    console.log(name.padEnd(16) + cells.map((cell) => cell.padStart(15)).join(""));
  print("viewer", "flamegraph", ...(theirs ? [basename(PEER), "ours / theirs"] : []));
  for (const name of Object.keys(ours[0])) {
    const our = median(ours.map((run) => run[name]));
    const their = theirs?.[0][name] && median(theirs.map((run) => run[name]));
    print(name, our.toFixed(0), ...(their ? [their.toFixed(0), (our / their).toFixed(2)] : []));
  }
}

const [folded, runs = "7"] = process.argv.slice(2);
if (!folded) {
  console.error("usage: node tests/bench/viewer.js FOLDED [RUNS]");
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), "flamefold-bench-"));
const browser = await launchBrowser();
try {
  const ours = draw(join(BIN, "flamegraph"), folded, join(folder, "ours.svg"));
  if (!ours) throw new Error(`there is no flamegraph in ${BIN}: run make`);
  const files = [ours, draw(PEER, folded, join(folder, "peer.svg"))].filter(Boolean);
  const results = files.map(() => []);
  for (let run = 0; run < Number(runs); run++) {
    for (const [i, file] of files.entries()) results[i].push(await measure(browser, file));
  }
  report(...results);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
