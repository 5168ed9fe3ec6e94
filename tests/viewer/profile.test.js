// What flamegraph embeds is what the viewer reads, and the two draw it alike.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cssColor, frameColors } from "../../render/flamegraph/viewer/draw/color.js";
import { Describer, WeightFormat } from "../../render/flamegraph/viewer/draw/describe.js";
import { Layout } from "../../render/flamegraph/viewer/draw/layout.js";
import { draw, foldedText, load, merged, randomStacks, stacksOf, staticFrames } from "./support.js";

test("the embedded tree holds every stack of the input", () => {
  const stacks = randomStacks(1, 500);
  const { profile } = load(foldedText(stacks));
  assert.deepEqual(stacksOf(profile, profile.tree), merged(stacks));
});

test("names stay as they are, and labels lose only the mark", () => {
  const { profile } = load(`a<b>&amp "c" ]]>;描画\tx;read_[k];x_[q] 1\n`);
  const ids = profile.tree.name.slice(1);
  assert.deepEqual(
    ids.map((id) => profile.names[id]),
    [`a<b>&amp "c" ]]>`, "描画\tx", "read_[k]", "x_[q]"],
  );
  assert.deepEqual(
    ids.slice(2).map((id) => profile.labels[id]),
    ["read", "x_[q]"],
  );
});

test("weights past 2^53 and fractions stay exact", () => {
  const { profile } = load("a 18446744073709551000\nb 0.000000001\nc 614\n");
  const format = new WeightFormat(profile.settings);
  assert.deepEqual(
    profile.tree.after.total.map((weight) => format.count(weight)),
    ["18,446,744,073,709,551,614.000000001", "18,446,744,073,709,551,000", "0.000000001", "614"],
  );
});

test("a differential keeps the paths that vanished", () => {
  const { profile } = load("a;gone 6 0\na;kept 2 4\n");
  assert.deepEqual(stacksOf(profile, profile.tree, "before"), { "a;gone": 6, "a;kept": 2 });
  assert.deepEqual(stacksOf(profile, profile.tree, "after"), { "a;kept": 4 });
  assert.equal(profile.settings.vanishedNote, "6 (75.00% of before) on paths that vanished");
});

test("--minwidth cuts frames, and their weight does not pass for the caller's own", () => {
  const { profile } = load("a 10\na;b 1\na;c;d 2\na;wide 85\na;z 2\n", "--minwidth=5%");
  assert.deepEqual(stacksOf(profile, profile.tree), { a: 10, "a;[omitted]": 5, "a;wide": 85 });
  assert.equal(profile.settings.omittedNote, "4 narrow frames left out of this file by --minwidth");
});

test("--minwidth keeps a frame that is wide in either profile of a differential", () => {
  const { profile } = load("gone 50 0\nsmall 1 1\nwide 49 99\n", "--minwidth=5%");
  assert.deepEqual(profile.names.slice(2), ["[hidden]", "gone", "wide"]);
});

test("a stack 100,000 frames deep is read and laid out", () => {
  const { look } = load(`${"f;".repeat(99999)}leaf 1\n`, "--minwidth=0");
  assert.equal(new Layout(look({ stack: "callers", table: "self" }).zoom, 1000).depth, 100000);
});

function liveFrames(folded, flags) {
  const { look } = load(folded, ...flags);
  const scene = look();
  const { pane } = scene.zoom;
  const describer = new Describer(scene);
  const colorOf = frameColors(scene, pane);
  return new Layout(scene.zoom, 1180).boxes.map(({ node, x, width }) => ({
    title: `${describer.label({ pane, node })} ${describer.numbers({ pane, node })}`,
    x: x + 10,
    width,
    fill: cssColor(colorOf(node)),
  }));
}

const plain = foldedText(randomStacks(2));
const differential = foldedText(randomStacks(3).map(([frames, w], i) => [frames, (i * 7) % 30, w]));

for (const [folded, ...flags] of [
  [plain],
  [plain, "--sort=weight"],
  [plain, "--reverse", "--colors=java"],
  [plain, "--flamechart"],
  [plain, "--total=5000", "--colordiffusion"],
  [plain, "--factor=0.001"],
  [plain, "--factor=1e15"],
  ["a 5\nb 27\n", "--countname=ties"],
  [differential, "--countname=changes"],
  [differential, "--negate", "--colors=colorblind"],
  [differential, "--total=5000"],
]) {
  test(`the viewer words, colours and places frames as the picture does: ${flags}`, () => {
    const inOrder = (frames) => frames.sort((a, b) => a.title.localeCompare(b.title) || a.x - b.x);
    const expected = inOrder(staticFrames(draw(folded, "--countname=n", ...flags)));
    const actual = inOrder(liveFrames(folded, ["--countname=n", ...flags]));
    const looks = (frames) => frames.map(({ title, fill }) => `${title} ${fill}`);
    assert.deepEqual(looks(actual), looks(expected));
    for (const [i, { title, x, width }] of expected.entries()) {
      assert.ok(Math.abs(actual[i].x - x) + Math.abs(actual[i].width - width) < 0.2, title);
    }
  });
}
