// Running, blocked and preempted time, and single threads.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cssColor, frameColors } from "../../render/flamegraph/viewer/draw/color.js";
import { listThreads, totalsByState } from "../../render/flamegraph/viewer/model/threads.js";
import { draw, load, nodeAt, stacksOf, staticFrames } from "./support.js";

const WALL = `\
app;main;work 1
app;main;work;[preempted] 2
app;main;lock;[blocked];--;work_[w] 4
app;main;work;lock;[blocked] 8
pool;lock;[blocked] 16
`;

for (const flags of [[], ["--reverse"]]) {
  const { profile, look } = load(WALL, ...flags);
  const times = (view, stack, index = 0) => {
    const pane = look({ stack: "callees", ...view }).panes[index];
    const node = nodeAt(profile, pane.tree, stack);
    return totalsByState(profile, pane).map((totals) => Number(totals[node]));
  };

  test(`a frame's time divides by state in every view ${flags}`, () => {
    assert.deepEqual(times({}, ""), [1, 28, 2]);
    assert.deepEqual(times({}, "app;main;work"), [1, 8, 2]);
    assert.deepEqual(times({}, "app;main;lock;[blocked];--"), [0, 4, 0]);
    assert.deepEqual(times({ hidden: ["[blocked]", "work"] }, "app;main"), [1, 12, 2]);
    assert.deepEqual(times({ stack: "callers" }, "[blocked];lock"), [0, 24, 0]);
    assert.deepEqual(times({ focus: "work" }, "main", 1), [1, 8, 2]);
    assert.deepEqual(times({ focus: "lock", thread: "app" }, ""), [0, 12, 0]);
  });

  test(`the thread that ran comes first, and can be shown alone ${flags}`, () => {
    const threads = listThreads(profile, profile.tree.after);
    assert.deepEqual(
      threads.map((thread) => `${profile.names[thread.name]} ${thread.times}`),
      ["app 1,12,2", "pool 0,16,0"],
    );
    const { panes, whole } = look({ thread: "pool", stack: "callees" });
    assert.deepEqual(stacksOf(profile, panes[0].tree), { "pool;lock;[blocked]": 16 });
    assert.equal(whole, 16n);
    assert.equal(look({ thread: "lock" }).view.thread, null);
  });
}

test("--colors=wall gives the picture's colours", () => {
  const { profile, look } = load(WALL, "--colors=wall");
  const scene = look();
  const colorOf = frameColors(scene, scene.panes[0]);
  assert.deepEqual(
    profile.tree.name.map((_, node) => cssColor(colorOf(node))),
    staticFrames(draw(WALL, "--colors=wall")).map(({ fill }) => fill),
  );
});
