// The time axis. It is 1,000 pixels wide, as the frames are, and shows ten seconds.

import assert from "node:assert/strict";
import { filter } from "../viewer/support.js";
import { GREY, PROFILE, check, inBrowser } from "./support.js";

const HEADER = "# flamefold unit=samples clock=uptime\n";

/** A line with samples of weight 1, each `step` seconds after the one before. */
const samples = (stack, start, count, step) =>
  `${stack};@${start}=1${`,+${step}`.repeat(count - 1)} ${count}\n`;

/** Steady work, a stall from 2 s to 3 s, and a job half way through every second. */
const TIMED =
  HEADER +
  samples("app;start", 500, 1, 0) +
  samples("app;serve", 500.009, 1000, 0.01) +
  samples("app;rehash", 502, 200, 0.005) +
  samples("cron;flush", 500.5, 10, 1);

/** Where a second is on the axis, at a share of its height from the top. */
async function pointAt(page, seconds, down = 0.5) {
  const { x, y, width, height } = await page.$eval("#axis", (axis) =>
    axis.getBoundingClientRect().toJSON(),
  );
  return [x + (width * seconds) / 10, y + height * down];
}

async function drag(page, from, to) {
  await page.mouse.move(...(await pointAt(page, ...[from].flat())));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, ...[to].flat())), { steps: 3 });
  await page.mouse.up();
}

/** "left–right" in pixels, for each of these shapes that has an extent. */
function extents(page, selector) {
  return page.$$eval(selector, (shapes) =>
    shapes
      .map((shape) => shape.getBBox())
      .filter(({ width }) => width > 0)
      .map(({ x, width }) => `${Math.round(x)}–${Math.round(x + width)}`),
  );
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((e) => e.textContent));

inBrowser("time", () => {
  check("a profile with no times has no axis, and ignores a range", async (viewer, page) => {
    await viewer.open(PROFILE, { query: "?since=1&until=2" });
    await viewer.press("]", "a", "v");
    assert.equal(await page.$("#timeline"), null);
    assert.equal((await viewer.frame("all")).title, "all (200, 100%)");
  });

  check("the pointer reads both clocks", async (viewer, page) => {
    await viewer.open(TIMED);
    await page.mouse.move(...(await pointAt(page, 2.12)));
    assert.equal(await viewer.text("pointed"), "+2.1 s · uptime 502.1 · 15 samples in 50 ms");
  });

  check("the graph, the table and the search follow a drag, and Back", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?s=rehash&table=self" });
    await drag(page, 2.98, 2.02);
    assert.equal(await viewer.query(), "?since=2&until=3&s=rehash&table=self");
    assert.deepEqual(await extents(page, "#selected"), ["200–300"]);
    assert.equal(await viewer.text("range"), "2 s – 3 s (1 s), 24.86% of the weight");
    assert.match(filter(TIMED, "--since=+2s", "--until=+3s"), /^app;rehash 200\napp;serve 100\n/m);
    assert.equal((await viewer.frame("rehash")).title, "rehash (200 samples, 66.45%)");
    assert.match((await viewer.table())[0], /^200 66.45% .*rehash$/);
    assert.equal(await viewer.text("matched"), "Matched: 66.4%");

    await page.evaluate(() => history.back());
    await page.waitForFunction(() => !document.getElementById("selected"));
    assert.equal((await viewer.frame("rehash")).title, "rehash (200 samples, 16.52%)");
  });

  check("a bound can be dragged, and a click outside clears the range", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    await drag(page, 3, 4.98);
    assert.equal(await viewer.query(), "?since=2&until=5");
    await page.mouse.click(...(await pointAt(page, 8)));
    assert.equal(await viewer.query(), "");
  });

  check("Escape cancels a drag, and clears a range after the zoom", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    await page.mouse.move(...(await pointAt(page, 6)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 7)));
    await viewer.press("Escape");
    await page.mouse.up();
    await viewer.click("rehash");
    await viewer.press("Escape");
    assert.equal(await viewer.query(), "?since=2&until=3");
    await viewer.press("Escape");
    assert.equal(await viewer.query(), "");
  });

  check("keys select, move, resize and zoom", async (viewer, page) => {
    await viewer.open(TIMED);
    await viewer.press("]", "}", "]", "]");
    assert.equal(await viewer.query(), "?since=2&until=3");
    await page.focus("#axis");
    await viewer.press("ArrowRight", "Shift+ArrowLeft", "+");
    assert.equal(await viewer.query(), "?since=3&until=3.5&window=2.875,3.625");
    assert.equal((await texts(page, "#marks text"))[0], "2.9 s");
    await page.click("#axis-whole");
    assert.deepEqual(await extents(page, "#selected"), ["300–350"]);
  });

  check("the wheel zooms the axis around the pointer", async (viewer, page) => {
    await viewer.open(TIMED);
    await page.mouse.move(...(await pointAt(page, 2)));
    await page.mouse.wheel(0, -240);
    await page.waitForFunction(() => location.search !== "");
    assert.equal(await viewer.query(), "?window=1,6");
  });

  check(
    "the zoomed frame and the matches light up, also outside the range",
    async (viewer, page) => {
      await viewer.open(TIMED);
      assert.deepEqual(await extents(page, "#plot .highlighted"), []);
      await viewer.click("rehash");
      assert.deepEqual(await extents(page, "#plot .highlighted"), ["200–300"]);
      await viewer.open(TIMED, { query: "?since=2&until=3&s=flush" });
      assert.deepEqual(await extents(page, "#plot .highlighted"), ["50–955"]);
    },
  );

  check("lanes show waiting apart, and a lane's name zooms to it", async (viewer, page) => {
    const waits = "b;[blocked];@0~5000000000 5000000000\nb;work;@5~5000000000 5000000000\n";
    await viewer.open(`# flamefold unit=ns\n${waits}a;work;@2~1000000000 1000000000\n`);
    assert.deepEqual(await extents(page, "#plot .blocked"), ["0–500"]);
    assert.deepEqual(await extents(page, "#plot .running"), ["200–1000"]);
    await page.click("#axis-lanes");
    assert.deepEqual(await texts(page, "#lane-labels button"), ["b", "a"]);
    assert.equal((await extents(page, "#plot .lane:last-child .blocked")).length, 0);
    await page.click("#lane-labels button:last-child");
    assert.equal((await viewer.frame("a")).width, 1000);
  });

  check("the heat map has periodic work in a row, and selects upward", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?axis=heat&s=flush" });
    const row = await page.$eval("#plot .highlighted:not(.waiting)", (cell) => [
      cell.getBBox().y,
      cell.getBBox().height,
    ]);
    assert.deepEqual(row, [72, 3]);
    await drag(page, [2.5, 0.49], [3.5, 0.91]);
    assert.match(await viewer.query(), /^\?since=2.5&until=3.1&/);
  });

  check("a range is compared with the rest, or with a second one", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    await viewer.press("v");
    assert.equal((await viewer.frame("rehash")).title, "rehash (200 samples, 66.45%; +66.45%)");
    assert.equal((await viewer.frame("serve")).fill, "rgb(255,255,255)");
    await page.keyboard.down("Shift");
    await drag(page, 2.52, 3.48);
    await page.keyboard.up("Shift");
    assert.equal(await viewer.query(), "?since=2&until=3&versus=2.5,3.5");
    assert.equal((await viewer.frame("rehash")).title, "rehash (200 samples, 66.45%; +33.22%)");
    await viewer.press("b", "v");
    assert.equal(await viewer.query(), "?since=2&until=3");
  });

  check("rare stacks keep their part of a baseline that is scaled down", async (viewer) => {
    const folded = "a;@0=1,+4,+6 3\nb;@2=1 1\nc;@3=1 1\nd;@1=1234 1234\n";
    await viewer.open(folded, { query: "?since=4&until=5&versus=rest&table=name&side=before" });
    const befores = (await viewer.table()).map((row) => row.split(" ")[0]);
    assert.deepEqual(befores, ["0.2", "0.1", "0.1", "123"]);
    assert.match((await viewer.frame("d")).title, /^d \(123, 99.68%/);
  });

  check("the headings over a compared function's lines stand apart", async (viewer, page) => {
    await page.setViewportSize({ width: 1200, height: 600 });
    const query = "?since=0&until=1&versus=rest&group=function&focus=f&table=self";
    await viewer.open("t;f:a.c:1;@0=1,+1 2\n", { query });
    const [, after, change] = await page.$$eval("#lines tr + tr th", (headings) =>
      headings.map((heading) => {
        const text = document.createRange();
        text.selectNode(document.createTreeWalker(heading, NodeFilter.SHOW_TEXT).nextNode());
        return text.getBoundingClientRect().toJSON();
      }),
    );
    assert.ok(change.left - after.right >= 7);
  });

  check("a flame chart has its frames where the clock puts them", async (viewer, page) => {
    const folded = "t;early;@0~1000000000 1000000000\nt;late;@8~2000000000 2000000000\n";
    await viewer.open(`# flamefold unit=ns\n${folded}`, { flags: ["--flamechart"] });
    const { x, width } = await viewer.frame("late");
    assert.deepEqual([x, width], [810, 200]);
    await viewer.click("late");
    assert.equal((await texts(page, "#ruler text"))[0], "8 s");
    await viewer.press("]", "v");
    assert.equal(await viewer.query(), "?since=0&until=1&versus=rest");
  });

  /** One stack, three times. */
  const REPEATS = `# flamefold unit=ns
t;f<int>;g;@0~1000000000 1000000000
t;f<int>;g;@2~3000000000 3000000000
t;f<int>;g;@8~2000000000 2000000000
`;
  const ruler = async (page) => (await texts(page, "#ruler text"))[0];

  check("a flame chart is merged while it is compared, and only then", async (viewer, page) => {
    await viewer.open(REPEATS, { flags: ["--flamechart"], query: "?since=0&until=5&versus=rest" });
    assert.deepEqual(await viewer.row("g"), ["g 1000"]);
    await page.click("#order-time");
    assert.match(await viewer.text("message"), /compared/);
    await viewer.click("g");
    assert.deepEqual(await extents(page, "#plot .highlighted"), ["0–1000"]);
    await viewer.press("v");
    assert.deepEqual(await viewer.row("g"), ["g 200", "g 600"]);
  });

  check("a flame chart's zoom keeps its place in time", async (viewer, page) => {
    await viewer.open(REPEATS, { flags: ["--flamechart"], query: "?since=6&order=name" });
    await viewer.click("g");
    await page.click("#order-time");
    assert.equal(await ruler(page), "8 s");
    await viewer.press("S");
    assert.deepEqual(await extents(page, "#plot .highlighted"), ["800–1000"]);
    await page.click("#clear-range");
    await page.mouse.click(900, (await viewer.frame("g")).y + 7);
    await viewer.hover("f");
    await viewer.press("h");
    assert.equal(await ruler(page), "8 s");
    await page.click("#filters button");
    assert.equal(await ruler(page), "8 s");
  });

  check("a range says what it lacks", async (viewer) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    await viewer.click("rehash");
    await viewer.press("]");
    assert.equal(await viewer.text("message"), "This range of time has nothing of rehash");
    assert.equal(await viewer.text("time-key"), "rehash");
    await viewer.open(TIMED, { query: "?since=4&until=4.2&focus=rehash" });
    assert.equal(await viewer.text("message"), "This range of time has nothing of rehash");
    await viewer.open(TIMED, { query: "?since=4&until=4.2&thread=cron" });
    assert.equal(await viewer.text("message"), "This range of time has nothing of cron");
  });

  check("a range's share is of all threads, and not of --total", async (viewer) => {
    await viewer.open(TIMED, { flags: ["--total=5000"], query: "?since=2&until=3&thread=cron" });
    assert.equal(await viewer.text("range"), "2 s – 3 s (1 s), 24.86% of the weight");
  });

  check("the table outlives a comparison that it was sorted by", async (viewer) => {
    const query = "?since=2&until=3&versus=rest&table=totalBefore&sort=ascending";
    await viewer.open(TIMED, { query });
    await viewer.press("v");
    assert.equal(await viewer.query(), "?since=2&until=3&table=total");
  });

  check("lanes have the names that are shown", async (viewer, page) => {
    const folded = "t;f<int>;@0=1 1\nt;f<long>;@1=2 2\nt;g;@2=2 2\n";
    await viewer.open(folded, { query: "?axis=lanes&names=short&hide=t&thread=t" });
    assert.deepEqual(await texts(page, "#lane-labels button"), ["f", "g"]);
    await page.click("#lane-labels button");
    assert.equal((await viewer.frame("f")).width, 1000);
    assert.match(await viewer.query(), /thread=t/);
  });

  check("waits that the file leaves out are not called running", async (viewer) => {
    const folded = "t;a;[blocked] 50\nt;b;[blocked] 1\nt;b 49\n";
    await viewer.open(folded, { flags: ["--minwidth=5%"] });
    await viewer.hover("b");
    assert.match(await viewer.text("details"), /of which running or left out 50 /);
    await viewer.open(folded, { flags: ["--minwidth=5%", "--reverse"], query: "?thread=t" });
    await viewer.hover("[blocked]");
    assert.match(await viewer.text("details"), /at least/);
  });

  check(
    "with scripts off the picture is the whole profile",
    async (viewer) => {
      await viewer.open(TIMED, { query: "?since=2&until=3" });
      assert.equal((await viewer.frame("rehash")).title, "rehash (200 samples, 16.52%)");
    },
    { javaScriptEnabled: false },
  );

  const boxOf = (page, id) => page.$eval(`#${id}`, (each) => each.getBoundingClientRect().toJSON());

  check("the axis is a panel that stands apart from the frames", async (viewer, page) => {
    await viewer.open(TIMED);
    const [panel, marks, graph] = await Promise.all(
      ["timeline", "marks", "graph"].map((id) => boxOf(page, id)),
    );
    assert.ok(marks.bottom < panel.bottom && graph.top - panel.bottom >= 8);
    assert.notEqual(
      await page.$eval("#timeline", (each) => getComputedStyle(each).boxShadow),
      "none",
    );
    assert.match(await viewer.text("timeline"), /^Time/);
  });

  check("the heat map shows the whole of a wait that matches", async (viewer, page) => {
    const folded = `# flamefold unit=ns
t;work;@0~4000000000,+5 8000000000\nt;work;@9~1000000000 1000000000
t;sync;@4=2000000 2000000\nt;sync;[blocked];@4.002~491000000 491000000\n`;
    await viewer.open(folded, { query: "?axis=heat&s=sync" });
    // Half a second is half of a column.
    assert.equal(await page.$eval("#plot .waiting", (wait) => wait.getBBox().height), 75);
  });

  check("a double click zooms to the pointer, and keeps the range", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    // Firefox's driver counts clicks by the clock, so two are made apart, and then called a pair.
    const [clientX, clientY] = await pointAt(page, 8);
    await page.mouse.click(clientX + 50, clientY);
    await page.mouse.click(clientX, clientY);
    await page.$eval(
      "#axis",
      (axis, point) => axis.dispatchEvent(new MouseEvent("dblclick", point)),
      { clientX, clientY },
    );
    assert.equal(await viewer.query(), "?since=2&until=3&window=4,9");
  });

  check("a comparison with nothing, and a bad range, get a message", async (viewer) => {
    await viewer.open(TIMED, { query: "?since=0&until=10" });
    await viewer.press("v");
    assert.match(await viewer.text("message"), /^Nothing fell outside this range/);
    assert.equal(await viewer.query(), "?since=0&until=10");
    for (const query of ["?since=5&until=2", "?since=noon", "?since=1&until=2&versus=x"]) {
      await viewer.open(TIMED, { query });
      assert.match(await viewer.text("message"), /^The link has no valid range of time/);
    }
  });

  check("between ranges, a few samples more are grey", async (viewer) => {
    const folded = TIMED + samples("app;luck", 502, 6, 0.1);
    await viewer.open(folded, { query: "?since=2&until=3&versus=rest" });
    assert.equal((await viewer.frame("luck")).fill, GREY);
    assert.equal((await viewer.frame("rehash")).fill, "rgb(255,60,60)");
    assert.match(await viewer.text("legend"), /Within noise$/);
  });

  check("a report has its own time, in a named zone", async (viewer, page) => {
    // 1772323200 is the start of March 2026.
    const folded =
      "# flamefold clock=calendar\nOOM;@1772323200=1,+864000 2\nHung;@1772582407=1 1\n";
    await viewer.open(folded);
    await viewer.hover("Hung");
    assert.match(await viewer.text("details"), / at 2026-03-04 00:00:07 UTC/);
    await viewer.hover("OOM");
    assert.match(
      await viewer.text("details"),
      /first at 2026-03-01 00:00:00 UTC, last at 2026-03-11/,
    );
    await page.mouse.move(...(await pointAt(page, 3.02)));
    assert.match(await viewer.text("pointed"), /2026-03-04 00:00:07 UTC/);
  });

  check("a flame chart keeps frames whole across short gaps", async (viewer) => {
    const bursts = (stack, start) =>
      Array.from({ length: 20 }, (_, n) =>
        samples(stack, (start + n / 50).toFixed(3), 4, 0.001),
      ).join("");
    const folded = bursts("t;main;f", 0) + bursts("t;start_thread;g", 0.01) + bursts("t;main;f", 1);
    await viewer.open(HEADER + folded, { flags: ["--flamechart"] });
    assert.deepEqual(await viewer.row("main"), ["main 277", "main 277"]);
    assert.deepEqual(await viewer.row("g"), ["g 277"]);
  });

  check("a flame chart of waits has a track for each thread", async (viewer) => {
    const wait = (thread, start) => `${thread};[blocked];@${start}~1000000000 1000000000\n`;
    const folded = wait("a", 0) + wait("b", 2) + wait("a", 2.5) + wait("b", 4) + wait("c", 9);
    await viewer.open(`# flamefold unit=ns\n${folded}`, { flags: ["--flamechart"] });
    assert.deepEqual(await viewer.row("a"), ["a 100", "a 100", "c 100"]);
    assert.deepEqual(await viewer.row("b"), ["b 100", "b 100"]);
  });

  check("keys move each bound, also with AltGr or Option", async (viewer, page) => {
    await viewer.open(TIMED, { query: "?since=2&until=3" });
    await viewer.press(".", ".", ",", "<", "<", "<", ">");
    assert.equal(await viewer.query(), "?since=2.05&until=2.9");
    await page.evaluate(() => {
      dispatchEvent(new KeyboardEvent("keydown", { key: "]", altKey: true, ctrlKey: true }));
      dispatchEvent(new KeyboardEvent("keydown", { key: "]", altKey: true }));
    });
    assert.equal(await viewer.query(), "?since=3.75&until=4.6");
  });

  check(
    "a finger selects upward on the heat map",
    async (viewer, page) => {
      await viewer.open(TIMED, { query: "?axis=heat" });
      const device = await page.context().newCDPSession(page);
      for (const [type, down] of [
        ["touchStart", 0.89],
        ["touchMove", 0.6],
        ["touchMove", 0.31],
      ]) {
        const [x, y] = await pointAt(page, 2.5, down);
        await device.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
      }
      await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      await page.waitForSelector("#selected");
      assert.equal(await viewer.query(), "?since=2.1&until=2.7&axis=heat");
    },
    { isMobile: true, hasTouch: true },
  );

  check(
    "a narrow window clips no text, and a low one has room for frames",
    async (viewer, page) => {
      await page.setViewportSize({ width: 400, height: 700 });
      await viewer.open(TIMED, { query: "?since=2&until=3&versus=5,7&s=rehash&table=self" });
      const clipped = await page.$$eval("#range, #time-key, #compare, #idle div, .result", (all) =>
        all
          .filter(
            (each) =>
              each.scrollWidth > each.clientWidth + 1 ||
              each.getBoundingClientRect().right > innerWidth,
          )
          .map(({ id }) => id),
      );
      assert.deepEqual(clipped, []);
      await page.setViewportSize({ width: 640, height: 360 });
      await viewer.open(TIMED, { query: "?table=self" });
      assert.ok((await boxOf(page, "graph")).height >= 170);
      assert.ok(await viewer.isInSight("functions"));
    },
  );
});
