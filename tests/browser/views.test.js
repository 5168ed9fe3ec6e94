// The other views of the same profile. The frames are 1,000 pixels wide.

import assert from "node:assert/strict";
import { draw, staticFrames } from "../viewer/support.js";
import { DIFFERENTIAL, GREY, PROFILE, WHITE, check, inBrowser } from "./support.js";

const SOURCE = `\
main:main.c:5 [app];scan<int>:scan.h:9 [app];read [libc.so.6] 40
main:main.c:5 [app];scan<int>:scan.h:31 [app] 20
main:main.c:6 [app];scan<char>:scan.h:9 [app] 10
main:main.c:7 [app] 20
idle 10
`;

inBrowser("views", () => {
  check("Callers starts at the functions that ran", async (viewer, page) => {
    await viewer.open(PROFILE);
    await page.click("#stack-callers");
    const expected = [
      "Read 50",
      "draw 300",
      "idle 250",
      "lex 100",
      "parse 50",
      "read 100",
      "sys_read 150",
    ];
    assert.deepEqual(await viewer.row("sys_read"), expected);
  });

  check("Icicle grows downwards", async (viewer, page) => {
    await viewer.open(PROFILE);
    const step = async () => (await viewer.frame("main")).y - (await viewer.frame("all")).y;
    assert.equal(await step(), -16);
    await page.click("#shape-icicle");
    assert.equal(await step(), 16);
  });

  check("Weight puts the heaviest first, and keeps the zoom", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.click("main");
    await page.click("#order-weight");
    assert.deepEqual(await viewer.row("parse"), ["render 533", "parse 400", "Read 67"]);
  });

  check("a flame chart can be merged and sorted", async (viewer, page) => {
    await viewer.open("b 1\na 2\nb 1\n", { flags: ["--flamechart"] });
    assert.deepEqual(await viewer.row("a"), ["b 250", "a 500", "b 250"]);
    await page.click("#order-name");
    assert.deepEqual(await viewer.row("a"), ["a 500", "b 500"]);
    await page.click("#stack-callers");
    await page.click("#order-time");
    assert.match(await viewer.text("message"), /^Time order is lost/);
  });

  check("a frame's menu shows its callers below it and its callees above", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.click("read", { button: "right" });
    await page.click("#menu >> text=Callers and callees");
    const [read, callee, caller] = await Promise.all(
      ["read", "sys_read", "parse"].map((name) => viewer.frame(name)),
    );
    assert.equal(read.title, "read (50, 25.00%)");
    assert.deepEqual([callee.y - read.y, caller.y - read.y], [-16, 16]);
    assert.deepEqual(await viewer.row("parse"), ["parse 600", "render 400"]);
    await viewer.click("render");
    assert.deepEqual(await viewer.row("render"), ["render 1000"]);
    await page.click("#filters button");
    assert.deepEqual(await viewer.row("main"), ["idle 250", "main 750"]);
  });

  check("hiding a frame keeps the zoom, and its chip brings it back", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.click("parse");
    await viewer.hover("main");
    await viewer.press("h");
    assert.deepEqual((await viewer.frames()).map(({ name }) => name).sort(), [
      "all",
      "lex",
      "parse",
      "read",
      "sys_read",
    ]);
    await page.click("#filters button");
    assert.equal((await viewer.frame("main")).title, "main (150, 75.00%)");
    assert.deepEqual(await viewer.row("parse"), ["parse 1000"]);
  });

  check("a stack that is hidden whole keeps a frame and a row", async (viewer) => {
    await viewer.open(PROFILE, { query: "?hide=idle&table=self" });
    assert.equal((await viewer.frame("[hidden]")).title, "[hidden] (50, 25.00%)");
    assert.equal((await viewer.table())[1], "50 25.00% 50 25.00% [hidden]");
  });

  check("grouping and shortening keep the zoom", async (viewer, page) => {
    await viewer.open(SOURCE);
    await viewer.click("scan<int>:scan.h:9 [app]");
    await viewer.press("g");
    assert.equal((await viewer.frame("scan<int>")).title, "scan<int> (60, 60.00%)");
    await viewer.press("S");
    assert.equal((await viewer.frame("scan")).title, "scan (70, 70.00%)");
    assert.deepEqual(await viewer.row("scan"), ["scan 1000"]);
    await page.click("#group-module");
    assert.deepEqual(await viewer.row("[app]"), ["[app] 1000"]);
    assert.deepEqual(await viewer.row("[libc.so.6]"), ["[libc.so.6] 444"]);
    assert.match(await viewer.query(), /^\?z=\w+&group=module&names=short$/);
  });

  check("a chosen function lists its lines, which can be chosen in turn", async (viewer, page) => {
    await viewer.open(SOURCE, { query: "?group=function" });
    await viewer.hover("scan<int>");
    await viewer.press("f");
    assert.deepEqual(await viewer.table("lines"), [
      "0 0.00% 40 40.00% scan.h:9",
      "20 20.00% 20 20.00% scan.h:31",
    ]);
    await page.click("#lines >> text=scan.h:9");
    assert.equal((await viewer.frame("scan.h:9")).title, "scan.h:9 (50, 50.00%)");
    await page.click("#group-file");
    assert.equal(await viewer.query(), "?focus=scan.h%3A9&group=file&table=self");
  });

  check("a wall-clock graph divides a frame's time, and shows one thread", async (viewer, page) => {
    const wall =
      "app;work 1000\napp;work;[preempted] 1000\napp;[blocked] 2000\npool;[blocked] 4000\n";
    await viewer.open(wall, { flags: ["--countname=ms"] });
    await viewer.hover("app");
    assert.match(
      await viewer.text("details"),
      /of which running 1.0 s \(25.00%\), blocked 2.0 s \(50.00%\), preempted 1.0 s \(25.00%\)/,
    );
    await page.click("#show-threads");
    await viewer.press("ArrowDown", "ArrowDown", "Enter");
    assert.equal(await viewer.query(), "?thread=app");
    await viewer.press("r");
    assert.equal((await viewer.frame("[blocked]")).title, "[blocked] (2,000 ms, 50.00%)");
    await viewer.press("Escape");
    assert.equal(await viewer.query(), "?stack=callers");
  });

  check("a differential shows After, then Before with what vanished", async (viewer, page) => {
    await viewer.open(DIFFERENTIAL);
    assert.equal(await viewer.text("notes"), "100 (25.00% of before) on paths that vanished");
    assert.deepEqual(await viewer.row("scan"), ["fresh 100", "scan 600", "sort 300"]);
    await page.click("#side-before");
    assert.deepEqual(await viewer.row("scan"), ["gone 250", "scan 250", "sort 500"]);
    await viewer.hover("scan");
    assert.equal(
      await viewer.text("details"),
      "Function: scan (100, 25.00%; +40.00%) " +
        "total 100 → 300 (+200, +40.00% of all after) · " +
        "self 100 → 300 (+200, +40.00% of all after)",
    );
  });

  check("a function that vanished opens in Before, and After says so", async (viewer, page) => {
    await viewer.open(DIFFERENTIAL, { query: "?table=selfChange" });
    await page.click("#functions td >> text=gone");
    assert.equal((await viewer.frame("gone")).title, "gone (100, 25.00%; -20.00%)");
    await viewer.press("b");
    assert.equal(await viewer.text("message"), "gone is only in Before: press b to see it");
    await viewer.open(DIFFERENTIAL, { flags: ["--negate"], query: "?focus=gone" });
    assert.match(await viewer.text("message"), /only in After/);
  });

  check("a reversed differential's colours, captions and buttons agree", async (viewer, page) => {
    const look = async () => {
      const { fill, title } = await viewer.frame("scan");
      const pressed = await page.textContent("[id^=color-][aria-pressed=true]");
      return `${fill} ${title} ${pressed}`;
    };
    const byTotal = "rgb(255,60,60) scan (300, 60.00%; +40.00%) Δ total";
    await viewer.open(DIFFERENTIAL, { query: "?stack=callers" });
    assert.equal(await look(), byTotal);
    await page.click("#color-self");
    assert.equal(await viewer.text("message"), "Reversed stacks are coloured by total change");
    await viewer.open(DIFFERENTIAL, { flags: ["--reverse"] });
    assert.equal(await look(), "rgb(255,255,255) scan (300, 60.00%; 0.00%) Δ self");
    await viewer.press("d");
    assert.equal(await look(), byTotal);
  });

  check("a differential is coloured by self or by total change", async (viewer) => {
    await viewer.open(DIFFERENTIAL);
    assert.equal((await viewer.frame("app")).fill, "rgb(255,255,255)");
    await viewer.press("d");
    // app grew by 100 and scan by 200: 0.15 + 0.85 / 2 of the way from white to rgb(255,60,60).
    assert.equal((await viewer.frame("app")).fill, "rgb(255,143,143)");
  });

  check("a differential's thinnest frames have their hue", async (viewer, page) => {
    const slivers = Array.from({ length: 20 }, (_, n) => `app;gone${n} 1 0\n`).join("");
    await viewer.open(`app;big 50000 100000\napp;a 25 0\n${slivers}`, { query: "?side=before" });
    const fills = await page.$$eval("#hairlines path", (paths) =>
      paths.map((path) => path.getAttribute("fill")),
    );
    // Three quarters of the way from white to rgb(100,100,255).
    assert.equal(fills.filter((fill) => fill === "rgb(139,139,255)").length, 2, `${fills}`);
  });

  check("the account heads the viewer and the picture, and its warning stays", async (viewer) => {
    const facts = [
      "unit=ns period=1000",
      "program=redis",
      "event=cpu-clock",
      "duration=2.5",
      "missing=lost samples (12)",
    ];
    const folded = `${facts.map((fact) => `# flamefold ${fact}\n`).join("")}a 1500000\n`;
    const warning = "Missing: lost samples (12)";
    const ids = ["title", "subtitle", "warning"];
    for (const [input, flags, expected] of [
      [folded, [], ["redis: cpu-clock", "1,500 samples in 2.5 s", warning]],
      [folded, ["--title=T", "--subtitle=S"], ["T", "S", warning]],
      [PROFILE, [], ["Flame Graph", "", ""]],
    ]) {
      await viewer.open(input, { flags });
      assert.deepEqual(await Promise.all(ids.map((id) => viewer.text(id))), expected);
      const picture = draw(input, "--no-javascript", ...flags);
      const line = (id) => new RegExp(`<text id="${id}".*?>(.*)</text>`).exec(picture)?.[1] ?? "";
      assert.deepEqual(ids.map(line), expected);
    }
  });

  check("changes within noise are grey, in the picture too", async (viewer) => {
    // 30 more of 115 are 2 standard deviations, and 100 more of 150 are 5.8.
    const stacks = "app;luck 1000 1300\napp;real 1000 2000\n";
    const red = "rgb(255,60,60)";
    for (const [header, fills] of [
      ["period=10,10", [WHITE, GREY, red]],
      ["changed=luck;", [WHITE, red, GREY]],
      ["unit=ns", [WHITE, "rgb(255,176,176)", red]],
    ]) {
      const folded = `# flamefold ${header}\n${stacks}`;
      await viewer.open(folded);
      const frames = await Promise.all(["app", "luck", "real"].map((name) => viewer.frame(name)));
      assert.deepEqual(
        frames.map(({ fill }) => fill),
        fills,
      );
      assert.deepEqual(
        staticFrames(draw(folded))
          .slice(1)
          .map(({ fill }) => fill),
        fills,
      );
      await viewer.hover("luck");
      assert.equal(/within noise/.test(await viewer.text("details")), fills[1] === GREY);
      assert.equal(/Within noise/.test(await viewer.text("legend")), fills.includes(GREY));
    }
  });

  check("a step that is undone restores the zoom", async (viewer, page) => {
    await viewer.open("main;retry;query;parse 10\nmain;query;exec 50\n");
    await viewer.click("parse");
    await viewer.press("Backspace");
    const zoomed = await viewer.query();
    await viewer.hover("retry");
    await viewer.press("h");
    assert.deepEqual(await viewer.row("parse"), ["exec 833", "parse 167"]);
    await page.click("#filters button");
    assert.equal(await viewer.query(), zoomed);
    await viewer.press("r", "r");
    assert.equal(await viewer.query(), zoomed);
    await viewer.hover("parse");
    await viewer.press("f", "Escape");
    assert.equal(await viewer.query(), zoomed);
  });

  check("every grouping keeps the chosen and the hidden functions", async (viewer) => {
    await viewer.open(SOURCE, { query: "?group=function&focus=scan<int>&hide=read" });
    for (const caller of ["main.c:5", "main.c", "[app]", "main:main.c:5 [app]", "main"]) {
      await viewer.press("g");
      const titles = (await viewer.frames()).map(({ title }) => title);
      assert.deepEqual(titles, ["scan<int> (60, 60.00%)", `${caller} (60, 60.00%)`]);
    }
  });

  check("a search says why a function has no frame", async (viewer) => {
    await viewer.open(DIFFERENTIAL, { query: "?s=gone" });
    assert.equal(await viewer.text("extent"), "only in Before: press b to see it");
    await viewer.open(DIFFERENTIAL, { query: "?s=gone&focus=gone" });
    assert.equal(await viewer.text("extent"), "only in Before: press b to see it");
    await viewer.open(DIFFERENTIAL, { query: "?s=scan&hide=scan&focus=scan&table=self" });
    assert.match(await viewer.text("extent"), /^hidden/);
    assert.match(await viewer.text("functions"), /The match is hidden/);
    assert.equal(await viewer.text("message"), "scan is hidden");
  });

  check("wakers have a shade of their own, and spend none of the time", async (viewer) => {
    const folded = "app;lock;[blocked];--;work_[w];pool_[w] 30\napp;[blocked] 60\npool;work 10\n";
    for (const flags of [["--colors=wall"], []]) {
      await viewer.open(folded, { flags });
      const [red, green, blue] = (await viewer.frame("work")).fill.match(/\d+/g).map(Number);
      assert.ok(green > red && green > blue);
      assert.match(await viewer.text("legend"), /Woken by$/);
    }
    assert.equal((await viewer.frame("--")).label, "woken by");
    await viewer.hover("work");
    assert.match(await viewer.text("details"), /^Woken by: work /);
    await viewer.press("s");
    assert.equal(await viewer.text("matched"), "Matched: 10.0% · woken by a match: 30.0%");
  });
});
