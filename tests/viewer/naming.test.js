// Grouped and shortened names, against folded-filter and against sums worked out here.

import assert from "node:assert/strict";
import { test } from "node:test";
import { viewChoices } from "../../render/flamegraph/viewer/model/view.js";
import { filtered, foldedText, load, randomStacks, stackAt, stacksOf } from "./support.js";

const FRAMES = {
  a: "scan<int>:scan.h:9 [app]",
  b: "scan<char>:scan.h:9 [app] <0x4010>",
  c: "scan<int>:scan.h:31 [app]",
  d: "read:fs/read.c:7 [vmlinux]_[k]",
  e: "[app]",
  f: "worker",
};
const FOLDED = foldedText(
  randomStacks(11, 300).map(([frames, weight]) => [frames.map((key) => FRAMES[key]), weight]),
);

for (const flags of [[], ["--reverse"], ["--flamechart"]]) {
  test(`every grouping gives folded-filter's stacks ${flags}`, () => {
    const { profile, look } = load(FOLDED, ...flags);
    for (const group of ["none", "function", "line", "file", "module"]) {
      for (const names of ["full", "short"]) {
        const steps = [group !== "none" && `--group=${group}`, names === "short" && "--short"];
        const { tree } = look({ group, names, stack: "callees" }).panes[0];
        assert.deepEqual(stacksOf(profile, tree), filtered(FOLDED, ...steps.filter(Boolean)));
      }
    }
  });
}

test("only the parts that a profile has are offered", () => {
  const offered = (folded) => {
    const { group, names } = viewChoices(load(folded).profile.settings, false);
    return [...group, ...names].join(" ");
  };
  assert.equal(offered("main;[libc.so.6];[[vdso]];read_[k] 1\n"), "none full");
  assert.equal(offered("main [app];f<int> [app] 1\n"), "none function module full short");
  assert.equal(offered("main (app.py:12) 1\n"), "none function line file full");
});

test("siblings stay in the order of their shown names", () => {
  const { profile, look } = load("a [z] 1\nb [y] 1\nM 1\nc 1\n");
  const [pane] = look({ group: "module" }).panes;
  const names = pane.children(0).map((node) => stackAt(profile, pane.tree, node));
  assert.deepEqual(names, ["M", "[y]", "[z]", "c"]);
});

test("in a flame chart, only neighbours merge", () => {
  const { profile, look } = load("f:a.c:1 1\nf:a.c:2 2\ng:a.c:9 4\nf:a.c:1 8\n", "--flamechart");
  const [pane] = look({ group: "function" }).panes;
  const place = (node) =>
    `${stackAt(profile, pane.tree, node)} ${pane.start[node]}+${pane.weight(node)}`;
  assert.deepEqual(pane.children(0).map(place).sort(), ["f 0+3", "f 7+8", "g 3+4"]);
});

test("a function's lines count recursion once, and no other function's", () => {
  const folded = "f:a.c:9;f:a.c:9;f:a.c:10 1\nf:a.c:9;g:a.c:10 2\nf:a.c:10 4\nf 8\ng:a.c:10 16\n";
  for (const flags of [[], ["--reverse"]]) {
    const { profile, look } = load(folded, ...flags);
    for (const view of [{ group: "function", focus: "f" }, { focus: "f:a.c:9" }]) {
      const { lines } = look({ ...view, table: "self" });
      const rows = lines.map((row) => `${profile.names[row.name]} ${row.self} ${row.total}`);
      assert.deepEqual(rows.sort(), ["a.c:10 5 5", "a.c:9 0 3", "f 8 8"]);
    }
  }
});

test("a name that no grouping has is left out of the view", () => {
  const { look } = load(FOLDED);
  assert.equal(look({ focus: "scan.h" }).view.focus, "scan.h");
  const { view, problem } = look({ focus: "scan.c" });
  assert.deepEqual([view.focus, problem], [null, "This graph has no frame named scan.c"]);
});
