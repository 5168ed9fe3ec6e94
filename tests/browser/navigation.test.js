import assert from "node:assert/strict";
import { manyThinFrames } from "../viewer/support.js";
import { PROFILE, check, inBrowser, save, tower } from "./support.js";

const background = (page) =>
  page.$eval("#background stop", (stop) => getComputedStyle(stop).stopColor);

inBrowser("navigation", () => {
  check(
    "the graph fills the window and follows it, unless --width is given",
    async (viewer, page) => {
      await viewer.open(PROFILE);
      await page.setViewportSize({ width: 1620, height: 500 });
      await page.waitForSelector("#frames rect[width='1600']");
      await viewer.open(PROFILE, { flags: ["--width=700"] });
      assert.equal((await viewer.frame("all")).width, 680);
    },
  );

  check("a tall graph opens at its root, and the controls stay in sight", async (viewer, page) => {
    await viewer.open(tower(200));
    const { y } = await viewer.frame("all");
    assert.ok(y > 500 && y < 600, `the root is at ${y}`);
    await page.$eval("#graph", (graph) => graph.scrollTo(0, 0));
    await viewer.hover("f199");
    assert.match(await viewer.text("details"), /^Function: f199 /);
    assert.ok((await viewer.isInSight("search")) && (await viewer.isInSight("details")));
  });

  check("a zoomed frame near the root's edge stays under the pointer", async (viewer) => {
    await viewer.open(`${tower(200)}side 1\n`);
    const { y } = await viewer.frame("f9");
    await viewer.click("f9");
    assert.equal((await viewer.frame("f9")).y, y);
  });

  for (const shape of ["flame", "icicle"]) {
    check(
      `a far frame of the ${shape} is zoomed with its callees in sight`,
      async (viewer, page) => {
        await viewer.open(`${tower(200)}side 1\n`, { query: `?shape=${shape}` });
        await viewer.hover("f25");
        await viewer.doubleClick(100, (await viewer.frame("f25")).y + 7);
        const rows = await viewer.framesInSight();
        assert.ok(rows.includes("f22") && rows.includes("f45") && !rows.includes("f21"), `${rows}`);
        assert.equal(await page.locator("#frames .parent").count(), 26);
      },
    );
  }

  check("a link shows the rows and the selection that its sender saw", async (viewer, page) => {
    await viewer.open(tower(200), { query: "?s=^f120$" });
    await viewer.press("n");
    await page.$eval("#graph", (graph) => graph.scrollBy(0, -160));
    await page.waitForFunction(() => /sel=\w+&row=118$/.test(location.search));
    const [rows, url] = [await viewer.framesInSight(), await page.evaluate(() => location.href)];
    await page.goto("about:blank");
    await page.goto(url);
    const common = (await viewer.framesInSight()).filter((name) => rows.includes(name));
    assert.ok(common.length >= rows.length - 1);
    assert.match(await viewer.text("details"), /^Function: f120 /);
  });

  check("Back and Forward return to the place that was scrolled to", async (viewer, page) => {
    const scrollUp = async (pixels) => {
      const { scrolled = 0 } = (await page.evaluate(() => history.state)) ?? {};
      await page.$eval("#graph", (graph, by) => graph.scrollBy(0, -by), pixels);
      await page.waitForFunction((to) => history.state?.scrolled === to, scrolled - pixels);
      return (await viewer.frame("f60")).y;
    };
    await viewer.open(`${tower(120)}side 1\n`);
    const first = await scrollUp(800);
    await viewer.click("f60");
    const second = await scrollUp(100);
    await page.goBack();
    assert.deepEqual(await viewer.row("f60"), ["f60 500"]);
    assert.equal((await viewer.frame("f60")).y, first);
    await page.goForward();
    assert.equal((await viewer.frame("f60")).y, second);
  });

  for (const [shape, rowStep] of [
    ["flame", -16],
    ["icicle", 16],
  ]) {
    check(`a thin tower of the ${shape} can be pointed at and zoomed`, async (viewer, page) => {
      const folded = "main;big 9970\nmain;work;x 1000\nmain;work;lock;spin;pause 17\n";
      await viewer.open(folded, { query: `?s=spin&shape=${shape}` });
      const work = await viewer.frame("work");
      const y = work.y + 2 * rowStep + 7;
      await page.mouse.move(work.x + 5, y);
      assert.equal(await viewer.text("details"), "");
      await page.mouse.move(work.x + 1, y);
      assert.match(await viewer.text("details"), /^Function: spin \(17/);
      await page.mouse.click(work.x + 1, y);
      assert.deepEqual(await viewer.row("spin"), ["spin 1000"]);
    });
  }

  check("the arrows belong to an open menu", async (viewer) => {
    await viewer.open(PROFILE);
    await viewer.click("parse", { button: "right" });
    await viewer.press("ArrowDown", "ArrowRight", "Enter");
    assert.deepEqual(await viewer.row("parse"), ["parse 1000"]);
    await viewer.click("lex", { button: "right" });
    await viewer.press("ArrowUp", "ArrowUp", "ArrowUp", "Enter");
    assert.equal(new URLSearchParams(await viewer.query()).get("hide"), "lex");
  });

  check("Enter presses a button that the keyboard is on, not one clicked", async (viewer, page) => {
    await viewer.open(PROFILE);
    await page.click("#show-table");
    await viewer.hover("parse");
    await viewer.press("Enter");
    assert.ok(await page.isVisible("#functions"));
    assert.equal((await viewer.row("parse")).length, 1);
    await page.focus("#show-table");
    await viewer.press("Enter", "Enter", "Enter");
    assert.equal(await page.isVisible("#functions"), false);
  });

  check("a very deep stack is painted as it is scrolled", async (viewer, page) => {
    await viewer.open(tower(20000));
    assert.ok((await viewer.frames()).length < 1000);
    await page.$eval("#graph", (graph) => graph.scrollTo(0, 0));
    await page.waitForSelector("#frames >> text=/^f19999$/");
  });

  check("n and N go through the matches, the heaviest first", async (viewer) => {
    await viewer.open(PROFILE, { query: "?s=^read" });
    const step = async (key) => {
      await viewer.press(key);
      return `${await viewer.text("extent")}: ${(await viewer.text("details")).split(" total")[0]}`;
    };
    assert.equal(await step("N"), "match 2 of 2: Function: read (20, 10.00%)");
    assert.equal(await step("n"), "match 1 of 2: Function: read (30, 15.00%)");
  });

  check("the next match is zoomed to if it is too narrow to see", async (viewer, page) => {
    await viewer.open(manyThinFrames(), { query: "?s=^f777$" });
    await page.click("#next");
    assert.equal((await viewer.frame("f777")).width, 1000);
  });

  check("n stays within the zoom, and its zooms are one step", async (viewer, page) => {
    await viewer.open("a;m0 5000\na;x;m1 3\na;y;m2 2\nb;m3 9000\n", { query: "?s=^m" });
    await viewer.click("a");
    const start = await viewer.query();
    const seen = [];
    for (let presses = 0; presses < 6; presses++) {
      await viewer.press("n");
      seen.push((await viewer.text("details")).split(" ")[1]);
    }
    assert.deepEqual(seen, ["m0", "m1", "m2", "m0", "m1", "m2"]);
    assert.equal(await viewer.text("extent"), "match 3 of 3 in the zoom");
    await viewer.press("ArrowDown");
    assert.match(await viewer.text("extent"), /in the zoom: 100%, 1 of 4 frames$/);
    await page.goBack();
    assert.ok((await viewer.query()).startsWith(`${start}&sel=`));
    assert.match(await viewer.text("details"), /^Function: m0 /);
  });

  check("Enter zooms to a band, and the arrows stay within it", async (viewer, page) => {
    const thin = Array.from({ length: 1000 }, (_, n) => `app;f${1000 + n} 1\n`);
    await viewer.open(`${thin.join("")}app;idle 1000\n`);
    await page.mouse.move(100, (await viewer.frame("idle")).y + 7);
    await viewer.press("Enter");
    await page.mouse.move(0, 0);
    const band = await viewer.frames();
    assert.equal(band.length, 66);
    await viewer.press("ArrowUp", "ArrowLeft", "ArrowRight");
    assert.deepEqual(await viewer.frames(), band);
    assert.match(await viewer.text("details"), /^Function: f1129 /);
  });

  check("no key acts behind the help or a menu", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.press("?", "r", "t", "ArrowUp", "Enter", "Escape");
    assert.equal(await viewer.query(), "");
    await viewer.click("lex", { button: "right" });
    await viewer.press("r", "i", "Backspace", "Tab");
    assert.equal(await viewer.focused(), "ZoomEnter");
    await viewer.press("h");
    assert.equal(await viewer.query(), "?hide=lex");
    assert.equal(await page.isVisible("#menu"), false);
  });

  check("the graph gets the keyboard from a button that goes away", async (viewer, page) => {
    await viewer.open(PROFILE, { query: "?hide=lex" });
    await viewer.click("parse");
    for (const button of ["#unzoom", "#filters button"]) {
      await page.focus(button);
      await viewer.press("Enter");
      assert.equal(await viewer.focused(), "graph");
    }
    assert.equal(await viewer.query(), "");
  });

  check("a part of a stack is copied as such", async (viewer) => {
    for (const [query, text, extent] of [
      ["?stack=callers", "parse;lex", "its innermost 2 frames"],
      ["?focus=lex", "parse;lex", "2 frames up to the chosen function"],
      ["?focus=main", "main;parse", "2 frames from the chosen function"],
    ]) {
      await viewer.open(PROFILE, { query });
      await viewer.hover("parse");
      assert.equal(await viewer.copied("C"), text);
      assert.equal(await viewer.text("message"), `Copied a part of the stack: ${extent}`);
    }
  });

  check("arrows select, Enter zooms, Backspace and Esc zoom out", async (viewer) => {
    await viewer.open(PROFILE);
    await viewer.press("ArrowUp", "ArrowUp", "ArrowLeft", "Enter");
    assert.deepEqual(await viewer.row("parse"), ["parse 1000"]);
    await viewer.press("Backspace");
    assert.deepEqual(await viewer.row("main"), ["main 1000"]);
    await viewer.press("Escape");
    assert.deepEqual(await viewer.row("main"), ["idle 250", "main 750"]);
  });

  check("? opens the help, and Esc closes it", async (viewer, page) => {
    await viewer.open(PROFILE);
    assert.equal(await page.isVisible("#help"), false);
    await viewer.press("?");
    assert.ok(await viewer.isInSight("help"));
    await viewer.press("Escape");
    assert.equal(await page.isVisible("#help"), false);
  });

  check("c copies a name, and C its stack from the outermost caller", async (viewer) => {
    await viewer.open(PROFILE);
    await viewer.hover("sys_read");
    assert.equal(await viewer.copied("c"), "sys_read");
    assert.equal(await viewer.copied("C"), "main;parse;read;sys_read_[k]");
  });

  check("with no clipboard, the text is offered for copying", async (viewer, page) => {
    await page.addInitScript(() => delete Navigator.prototype.clipboard);
    await viewer.open(PROFILE);
    await viewer.hover("lex");
    await viewer.press("C");
    assert.equal(await page.locator("#copy textarea").textContent(), "main;parse;lex");
  });

  check("s searches for exactly that name", async (viewer) => {
    await viewer.open("f(int*) 1\nfint 1\nf(int*)x 2\n");
    await viewer.hover("f(int*)");
    await viewer.press("s");
    assert.deepEqual(await viewer.highlighted(), ["f(int*)"]);
  });

  check("the legend names the palette's hues", async (viewer, page) => {
    await viewer.open(PROFILE, { flags: ["--colors=java"] });
    const legend = await page.locator("#legend span").allTextContents();
    assert.deepEqual(legend, ["Java", "Inlined", "C++", "Kernel", "Native"]);
  });

  check(
    "dark colours follow the system, unless --bgcolors is given",
    async (viewer, page) => {
      await viewer.open(PROFILE);
      assert.equal(await background(page), "rgb(24, 25, 28)");
      await viewer.open(PROFILE, { flags: ["--bgcolors=blue"] });
      assert.equal(await background(page), "rgb(238, 238, 238)");
    },
    { colorScheme: "dark" },
  );

  check(
    "a --nameattr link is followed by a click, and zoomed by a Ctrl-click",
    async (viewer, page) => {
      const target = `file://${save("<p>source</p>", "html")}`;
      const attributes = save(
        `parse\thref=${target}\tclass=hot\nlex\ttitle=Lexer (custom)\n`,
        "tsv",
      );
      await viewer.open(PROFILE, { flags: [`--nameattr=${attributes}`] });
      assert.equal((await viewer.frame("Lexer")).title, "Lexer (custom)");
      await page.click("#frames .hot", { modifiers: ["Control"] });
      assert.deepEqual(await viewer.row("parse"), ["parse 1000"]);
      await viewer.click("parse");
      await page.waitForURL(target);
    },
  );

  check("a link from far away from its selection shows the sender's rows", async (viewer, page) => {
    for (const top of [1000, 9000]) {
      await viewer.open(tower(200), { query: "?s=^f180$" });
      await viewer.press("n");
      await page.$eval("#graph", (graph, to) => graph.scrollTo(0, to), top);
      await page.waitForFunction(() => location.search.includes("away"));
      const [rows, url] = [await viewer.framesInSight(), await page.evaluate(() => location.href)];
      await page.goto("about:blank");
      await page.goto(url);
      const common = (await viewer.framesInSight()).filter((name) => rows.includes(name));
      assert.ok(common.length >= rows.length - 1);
      assert.match(await viewer.text("details"), /^Function: f180 /);
    }
  });

  check("Enter goes to the first match, and the walk outlasts other keys", async (viewer) => {
    const small = Array.from({ length: 19 }, (_, n) => `app;m${n} ${20 - n}\n`).join("");
    await viewer.open(`${small}app;most 100000\n`);
    await viewer.press("/", "m", "Enter");
    assert.match(await viewer.text("details"), /^Function: most /);
    await viewer.press("n", "n", "t");
    assert.equal(await viewer.text("extent"), "match 3 of 20");
    await viewer.press("i", "o", "n");
    assert.equal(await viewer.text("extent"), "match 4 of 20");
    assert.match(await viewer.text("details"), /^Function: m2 /);
  });
});
