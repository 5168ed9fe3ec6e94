import assert from "node:assert/strict";
import { test } from "node:test";
import { LabelFitter } from "../../render/flamegraph/viewer/draw/labels.js";
import { Layout } from "../../render/flamegraph/viewer/draw/layout.js";
import { sideNeighbour, verticalNeighbour } from "../../render/flamegraph/viewer/draw/navigate.js";
import { load, manyThinFrames, nodeAt, stackAt } from "./support.js";

/** "stack x+width" for each frame but the root, at 100 pixels. */
function places({ profile, look }, view) {
  const { zoom } = look(view);
  return new Layout(zoom, 100).boxes
    .slice(1)
    .map(({ node, x, width }) => `${stackAt(profile, zoom.pane.tree, node)} ${x}+${width}`);
}

test("a frame's own weight is at its left by name, and at its right by weight", () => {
  const graph = load("m 10\nm;a 20\nm;b 70\n");
  assert.deepEqual(places(graph, {}), ["m 0+100", "m;a 10+20", "m;b 30+70"]);
  assert.deepEqual(places(graph, { order: "weight" }), ["m 0+100", "m;b 0+70", "m;a 70+20"]);
});

test("a flame chart keeps its times, also with a frame hidden, and merges when sorted", () => {
  const chart = load("m;z 10\nm 20\nm;h;a 30\nm;z 40\n", "--flamechart");
  assert.deepEqual(places(chart, { hidden: ["h"] }), [
    "m 0+100",
    "m;z 0+10",
    "m;a 30+30",
    "m;z 60+40",
  ]);
  assert.deepEqual(places(chart, { order: "name" }), [
    "m 0+100",
    "m;h 20+30",
    "m;z 50+50",
    "m;h;a 20+30",
  ]);
});

test("frames that were cut leave their room empty", () => {
  assert.deepEqual(places(load("a 2\nb 98\n", "--minwidth=5%"), {}), ["b 2+98"]);
});

test("bands cover every frame that is too thin, and lead to it in a few zooms", () => {
  const { zoom } = load(manyThinFrames()).look();
  let layout = new Layout(zoom, 1000);
  assert.equal(layout.boxes.length, 3);
  assert.equal(
    layout.bands.reduce((sum, { band }) => sum + band[1] - band[0], 0),
    30000,
  );
  for (let clicks = 0; clicks < 2; clicks++) {
    layout = new Layout({ pane: zoom.pane, ...layout.bands[3] }, 1000);
  }
  assert.deepEqual(layout.bands, []);
  assert.equal(layout.depth, 4);
});

test("matches that are too thin to draw are marked over their true width", () => {
  const { zoom, matches } = load(manyThinFrames()).look({ search: "^grab$" });
  const runs = new Layout(zoom, 1000).flaggedSubpixelRuns((node) => matches[0].leadsToMatch[node]);
  assert.equal(Math.round(runs.reduce((sum, { width }) => sum + width, 0)), 375);
});

test("the arrows go to the heaviest child, the parent, and across towers", () => {
  const { profile, look } = load("a;x 1\na;y 5\nb;z 1\nc 1\n");
  const scene = look();
  const [pane] = scene.panes;
  const go = (move, stack, how) =>
    stackAt(
      profile,
      pane.tree,
      move(scene, { pane, node: nodeAt(profile, pane.tree, stack) }, how).node,
    );
  assert.equal(go(verticalNeighbour, "a", false), "a;y");
  assert.equal(go(verticalNeighbour, "a;y", false), "a;y");
  assert.equal(go(verticalNeighbour, "a;y", true), "a");
  assert.equal(go(sideNeighbour, "a;y", 1), "b;z");
  assert.equal(go(sideNeighbour, "b;z", -1), "a;y");
  assert.equal(go(sideNeighbour, "b;z", 1), "c");
  assert.equal(go(sideNeighbour, "a;x", -1), "a;x");
});

test("a label is cut between characters, and dropped where little would remain", () => {
  const fitter = new LabelFitter((text) => [...text].length);
  assert.equal(fitter.fit("abcdef", 6), "abcdef");
  assert.equal(fitter.fit("abcdef", 5), "abc..");
  assert.equal(fitter.fit("a😀😀😀😀😀", 4), "a😀..");
  assert.equal(fitter.fit("abcdef", 3), "");
});
