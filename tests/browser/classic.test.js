// What a user of flamegraph.pl expects, with true numbers. The frames are 1,000 pixels wide.

import assert from "node:assert/strict";
import { draw, manyThinFrames } from "../viewer/support.js";
import { PROFILE, check, inBrowser } from "./support.js";

inBrowser("hover, zoom and search", () => {
  check(
    "hovering gives the total, the frame's own weight and its share of the zoom",
    async (viewer) => {
      await viewer.open(PROFILE);
      await viewer.hover("parse");
      assert.equal(
        await viewer.text("details"),
        "Function: parse (60, 30.00%) total 60 (30.00%) · self 10 (5.00%)",
      );
      await viewer.click("main");
      await viewer.hover("parse");
      assert.match(await viewer.text("details"), /30\.00%.* · 40\.00% of the zoomed frame$/);
    },
  );

  check("a count of nanoseconds is also given in milliseconds", async (viewer) => {
    await viewer.open("a;b 55800000\na 200\n", { flags: ["--countname=ns", "--nametype=Call:"] });
    await viewer.hover("b");
    assert.match(await viewer.text("details"), /^Call: b \(55,800,000 ns, 100.00%\) total 55.8 ms/);
  });

  check("no unit is named where none is known, but in the picture", async (viewer, page) => {
    const perfPeriods = "a;b;@1=250000,+0.5 500000\na;[blocked];@2=500000 500000\n";
    for (const query of ["?table=self&s=b", "?axis=heat&since=0&until=0.7&versus=rest"]) {
      await viewer.open(`# flamefold clock=monotonic\n${perfPeriods}`, { query });
      await viewer.hover("b");
      assert.match(await viewer.text("details"), /^Function: b \(500,000, /);
      assert.doesNotMatch(await viewer.text("viewer"), /sample/i);
      await page.hover("#axis");
      assert.match(await viewer.text("pointed"), /\d( blocked)? in 100 ms$/);
      await viewer.press("T");
      assert.doesNotMatch(await page.innerHTML("#viewer"), /sample/i);
    }
    assert.match(draw(PROFILE), /<title>parse \(60 samples, 30.00%\)<\/title>/);
  });

  check("samples are named if the header or --countname says so", async (viewer) => {
    await viewer.open(`# flamefold unit=samples\n${PROFILE}`);
    assert.equal((await viewer.frame("parse")).title, "parse (60 samples, 30.00%)");
    await viewer.open(PROFILE, { flags: ["--countname=samples"] });
    assert.equal((await viewer.frame("parse")).title, "parse (60 samples, 30.00%)");
  });

  check("a click zooms, labels refit, and Reset Zoom undoes it", async (viewer, page) => {
    await viewer.open("a_rather_long_name;x 1\na_rather_long_name;y 3\nrest 46\n");
    assert.match((await viewer.frame("a_rather_long_name")).label, /^a_rat.*\.\.$/);
    assert.equal(await page.isVisible("#unzoom"), false);
    await viewer.click("a_rather_long_name");
    assert.equal((await viewer.frame("a_rather_long_name")).label, "a_rather_long_name");
    assert.deepEqual(await viewer.row("x"), ["x 250", "y 750"]);
    await page.click("#unzoom");
    assert.deepEqual(await viewer.row("x"), ["x 20", "y 60"]);
  });

  check(
    "Ctrl-F searches names without their marks, and Ctrl-I ignores case",
    async (viewer, page) => {
      await viewer.open(PROFILE);
      await viewer.press("Control+f");
      await page.keyboard.type("read$");
      assert.deepEqual(await viewer.highlighted(), ["sys_read", "read", "read"]);
      assert.equal(await viewer.text("matched"), "Matched: 25.0%");
      await viewer.press("Control+i");
      assert.equal(await viewer.text("matched"), "Matched: 30.0%");
      await viewer.press("Escape");
      assert.deepEqual(await viewer.highlighted(), []);
      assert.equal(await viewer.text("matched"), "");
    },
  );

  check("F3 searches too, and letters typed there are no commands", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.press("F3");
    await page.keyboard.type("render");
    assert.equal(await viewer.query(), "?s=render");
    assert.equal(await viewer.text("matched"), "Matched: 40.0%");
  });

  check("frames that are too narrow to draw count as matches", async (viewer, page) => {
    await viewer.open(manyThinFrames(), { query: "?s=%5Egrab%24" });
    assert.equal(await viewer.text("matched"), "Matched: 37.5%");
    const marked = await page.$eval(
      "#thin-matches",
      (marks) => marks.getBoundingClientRect().width,
    );
    assert.equal(Math.round(marked), 375);
    assert.deepEqual(
      (await viewer.frames()).map(({ name }) => name),
      ["app", "all", "idle"],
    );
  });

  check("two clicks reach a frame among 30,000 thin siblings", async (viewer, page) => {
    await viewer.open(manyThinFrames());
    const { y } = await viewer.frame("idle");
    await page.mouse.click(100, y + 7);
    await page.mouse.click(100, y + 7);
    assert.equal((await viewer.frame("grab")).title, "grab (1, 0.00%)");
    const before = await viewer.frames();
    await page.reload();
    assert.deepEqual(await viewer.frames(), before);
  });

  check("zooming reveals a frame that the picture leaves out", async (viewer) => {
    await viewer.open("big 990000\nsmall;most 9950\nsmall;tiny 50\n");
    await viewer.click("small");
    assert.deepEqual(await viewer.row("tiny"), ["most 995", "tiny 5"]);
  });

  check("a file that was cut says so", async (viewer) => {
    await viewer.open("a;wide 97\na;thin 2\na 1\n", { flags: ["--minwidth=5%"] });
    assert.equal(await viewer.text("notes"), "1 narrow frame left out of this file by --minwidth");
    await viewer.hover("a");
    assert.match(await viewer.text("details"), /self 1 .* 2 in frames left out/);
  });

  check("the URL holds the whole view, and Back undoes a step at a time", async (viewer, page) => {
    await viewer.open(PROFILE);
    const steps = [];
    for (const act of [
      () => viewer.click("main"),
      () => viewer.press("/", "d", "r", "Enter"),
      () => viewer.press("o"),
      () => viewer.press("i"),
    ]) {
      steps.push(await viewer.frames());
      await act();
    }
    const last = await viewer.frames();
    await page.reload();
    assert.deepEqual(await viewer.frames(), last);
    for (const expected of steps.reverse()) {
      await page.goBack();
      assert.deepEqual(await viewer.frames(), expected);
    }
  });

  // Where flamegraph.pl draws `render` with these flags.
  for (const [corner, flags] of [
    ["x=718.0&y=69", []],
    ["x=718.0&y=68", ["--inverted", "--subtitle=more"]],
    ["x=358.0&y=85", ["--width=600", "--height=24"]],
  ]) {
    check(`flamegraph.pl's link ?${corner} zooms`, async (viewer) => {
      await viewer.open(PROFILE, { flags, query: `?id=7&${corner}&s=draw` });
      assert.equal((await viewer.row("render")).length, 1);
      assert.match(await viewer.query(), /^\?id=7&s=draw&z=\w+$/);
    });
  }

  check("such a link to no frame gets a message", async (viewer) => {
    await viewer.open(PROFILE, { query: "?x=700.0&y=69" });
    assert.equal(await viewer.text("message"), "The frame that was zoomed is not in this graph");
    assert.equal(await viewer.query(), "");
  });
});
