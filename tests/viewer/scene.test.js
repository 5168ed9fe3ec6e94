// Each view against the same operation done on a plain list of stacks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeMatches } from "../../render/flamegraph/viewer/draw/describe.js";
import { sortRows } from "../../render/flamegraph/viewer/model/functions.js";
import { compileSearch } from "../../render/flamegraph/viewer/model/search.js";
import { foldedText, load, merged, nodeAt, randomStacks, stacksOf, sumOf } from "./support.js";

const stacks = randomStacks(7, 200);
const { profile, scenes, look } = load(foldedText(stacks));

const edited = (edit, from = stacks) => merged(from.map(([frames, w]) => [edit([...frames]), w]));
const through = (name) => stacks.filter(([frames]) => frames.includes(name));
const shown = (view, pane = 0) => stacksOf(profile, look(view).panes[pane].tree);

test("the callers view reverses every stack", () => {
  assert.deepEqual(
    shown({ stack: "callers" }),
    edited((frames) => frames.reverse()),
  );
});

test("a file drawn with --reverse turns back into the input", () => {
  const reversed = load(foldedText(stacks), "--reverse");
  const { tree } = reversed.look({ stack: "callees" }).panes[0];
  assert.deepEqual(stacksOf(reversed.profile, tree), merged(stacks));
});

test("hidden frames give their weight to their callers", () => {
  assert.deepEqual(
    shown({ hidden: ["a", "d"] }),
    edited((frames) => {
      const kept = frames.filter((name) => name !== "a" && name !== "d");
      return kept.length > 0 ? kept : ["[hidden]"];
    }),
  );
});

test("with --total, both profiles of a differential have that width", () => {
  const diff = load("m;a 10 30\nm;b 20 0\n", "--total=100");
  const unit = BigInt(diff.profile.settings.divisor);
  for (const side of ["before", "after"]) assert.equal(diff.look({ side }).whole * unit, 100n);
});

test("a function's callees and callers part at its outermost frame", () => {
  const callees = edited((frames) => frames.slice(frames.indexOf("c") + 1), through("c"));
  const callers = edited((frames) => frames.slice(0, frames.indexOf("c")).reverse(), through("c"));
  assert.deepEqual(shown({ focus: "c" }, 0), callees);
  assert.deepEqual(shown({ focus: "c" }, 1), callers);
});

test("the table counts recursion once", () => {
  const rows = sortRows(look({ table: "name" }).rows, "name");
  assert.deepEqual(
    rows.map((row) => [profile.names[row.name], Number(row.self), Number(row.total)]),
    [..."abcdef"].map((name) => [
      name,
      sumOf(stacks.filter(([frames]) => frames.at(-1) === name)),
      sumOf(through(name)),
    ]),
  );
});

test("the table of a differential sorts changes by size, whatever their sign", () => {
  const diff = load("m;up 10 13\nm;down 20 11\nm;same 5 5\n");
  const rows = sortRows(diff.look({ table: "self" }).rows, "selfChange");
  assert.deepEqual(
    rows.map((row) => [diff.profile.names[row.name], row.selfChange, row.totalChange]),
    [
      ["down", -9n, -9n],
      ["up", 3n, 3n],
      ["m", 0n, -6n],
      ["same", 0n, 0n],
    ],
  );
});

test("a stack with several matches counts once, in every view", () => {
  const expected = sumOf(stacks.filter(([frames]) => frames.some((name) => /[ab]/.test(name))));
  for (const view of [{}, { stack: "callers" }, { focus: "e" }, { order: "weight" }]) {
    assert.equal(Number(look({ ...view, search: "[ab]" }).matchedWeight), expected);
  }
});

test("under a zoom, a search also gives its share of the zoomed frame", () => {
  const small = load("a;x 1\na;y 3\nb;x 6\n");
  const [pane] = small.look().panes;
  const zoom = small.scenes.zoomIds.encode({ pane, node: nodeAt(small.profile, pane.tree, "a") });
  assert.deepEqual(describeMatches(small.look({ search: "x", zoom })), {
    share: "Matched: 70.0%",
    extent: "of all stacks · in the zoom: 25.0%, 1 of 2 frames",
  });
});

test("a match on the way to the zoom is named, and not counted as within it", () => {
  const small = load("a;x 1\na;y 3\n");
  const [pane] = small.look().panes;
  const zoom = small.scenes.zoomIds.encode({ pane, node: nodeAt(small.profile, pane.tree, "a;y") });
  assert.equal(
    describeMatches(small.look({ search: "a", zoom })).extent,
    "of all stacks · in the zoom: none of 1 frame; a caller of it matches",
  );
});

test("only a .* that changes no result is dropped from a search", () => {
  const searches = [".*a.*b.*", ".*?a|.*", "a\\.*", "a\\\\.*", "[.*]", "^.*a"];
  assert.deepEqual(
    searches.map((search) => compileSearch(search, false).source),
    ["a.*b", "a|", "a\\.*", "a\\\\", "[.*]", "^.*a"],
  );
});

test("the root is no function, so searching for `all` does not match it", () => {
  assert.equal(look({ search: "all" }).matchedWeight, 0n);
});

test("a bad expression is a problem and no error", () => {
  const scene = look({ search: "(" });
  assert.match(scene.problem, /^Bad regular expression: /);
  assert.deepEqual(scene.matches, []);
});

test("names and frames that the profile lacks are dropped from the view", () => {
  for (const stale of [{ focus: "zz" }, { hidden: ["zz"] }, { zoom: "zz" }, { zoom: "<>" }]) {
    const scene = look(stale);
    assert.deepEqual(scene.view, look().view);
    assert.notEqual(scene.problem, "");
  }
});

test("a zoom id leads back to its frame, in each pane", () => {
  const { panes } = look({ focus: "c" });
  for (const pane of panes) {
    for (let node = 1; node < pane.tree.size; node++) {
      const found = scenes.zoomIds.decode(scenes.zoomIds.encode({ pane, node }), panes);
      assert.ok(found.pane === pane && found.node === node);
    }
  }
});

test("a zoom id finds the same stack in another recording", () => {
  const [first, second] = [load("a;b 1\na;c 2\n"), load("0;x 5\na;a2 1\na;c 9\n")];
  const [pane] = first.look().panes;
  const zoom = first.scenes.zoomIds.encode({ pane, node: nodeAt(first.profile, pane.tree, "a;c") });
  assert.equal(second.look({ zoom }).zoom.node, nodeAt(second.profile, second.profile.tree, "a;c"));
});

test("a zoom id tells apart the frames of a flame chart that have one stack", () => {
  const chart = load("a 1\nb 2\na 3\n", "--flamechart");
  const [pane] = chart.look().panes;
  const zoom = chart.scenes.zoomIds.encode({ pane, node: 3 });
  assert.equal(pane.weight(chart.look({ zoom }).zoom.node), 3);
});

test("a zoom on a frame that vanished falls back to its caller", () => {
  const diff = load("a;gone 5 0\na;kept 1 1\nb 1 1\n");
  const [pane] = diff.look({ side: "before" }).panes;
  const zoom = diff.scenes.zoomIds.encode({
    pane,
    node: nodeAt(diff.profile, pane.tree, "a;gone"),
  });
  assert.equal(diff.look({ zoom }).zoom.node, nodeAt(diff.profile, pane.tree, "a"));
});
