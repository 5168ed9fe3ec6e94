// Odd text, bad URLs, and the places where people put an SVG.

import assert from "node:assert/strict";
import { draw } from "../viewer/support.js";
import { PROFILE, Viewer, check, graphUrl, inBrowser, save, tower } from "./support.js";

const MARKUP = `<b id="bold">"it's"</b> ]]> &amp </script> --> \\`;

const host = (html) => `file://${save(`<!doctype html><body style="margin: 0">${html}`, "html")}`;

inBrowser("robustness", () => {
  check("markup in names, titles and the URL stays text", async (viewer, page) => {
    const flags = ["title", "subtitle", "countname", "nametype", "notes", "fonttype"].map(
      (flag) => `--${flag}=${MARKUP}`,
    );
    const text = encodeURIComponent(MARKUP);
    const query = `?table=self&focus=${text}&s=${encodeURIComponent(`${MARKUP}\\`)}&hide=${text}x`;
    await viewer.open(`main;${MARKUP} 1\n`, { flags, query });
    assert.equal(await viewer.text("title"), MARKUP);
    assert.equal(await viewer.text("subtitle"), MARKUP);
    assert.equal(await viewer.text("matched"), "Matched: 100%");
    assert.equal(await viewer.text("message"), `This graph has no frame named ${MARKUP}x`);
    assert.deepEqual(await viewer.table(), [`1 100.00% 1 100.00% ${MARKUP}`]);
    await viewer.hover(MARKUP);
    assert.ok((await viewer.text("details")).startsWith(`${MARKUP} ${MARKUP} (1 ${MARKUP}, `));
    assert.equal(await page.$("#bold"), null);
  });

  check("a bad expression gets a message, and the page lives on", async (viewer, page) => {
    await viewer.open(PROFILE, { query: "?s=%28%" });
    assert.match(await viewer.text("message"), /^Bad regular expression/);
    await page.fill("#search", "idle");
    assert.equal(await viewer.text("message"), "");
    assert.equal(await viewer.text("matched"), "Matched: 25.0%");
  });

  check("an expression that would run for years is stopped", async (viewer, page) => {
    await viewer.open(`${"a".repeat(60)}! 1\nabab 3\n`, { query: "?s=(a+)+$" });
    await page.waitForSelector("#message >> text=/^The search was stopped/");
    assert.equal(await page.getAttribute("#search", "aria-invalid"), "false");
    await page.fill("#search", "^(ab)+$");
    await page.waitForSelector("#matched >> text=75.0%");
  });

  check("a slow search runs beside the page, and its typing is one step", async (viewer, page) => {
    const long = "std::char_traits<char>, ".repeat(60);
    await viewer.open(`${long}find 1\n${long} 3\n`);
    const steps = await page.evaluate(() => history.length);
    for (const search of [".*std.*char", ".*std.*char.*find", ".*std.*char.*find.*"]) {
      await page.fill("#search", search);
      await page.waitForSelector("#matched >> text=Matched");
    }
    assert.equal(await viewer.text("matched"), "Matched: 25.0%");
    assert.equal(await page.evaluate(() => history.length), steps + 1);
  });

  check("a stale URL gives the default view", async (viewer) => {
    await viewer.open(PROFILE, { query: "?z=abc.9.9.9&focus=no&order=no&side=before&x=1&y=2" });
    assert.deepEqual(await viewer.row("main"), ["idle 250", "main 750"]);
    assert.notEqual(await viewer.text("message"), "");
  });

  check("a side with no weight draws nothing, and can be left again", async (viewer) => {
    await viewer.open("a 0 5\n", { query: "?side=before&s=a&table=self" });
    assert.deepEqual(await viewer.frames(), []);
    await viewer.press("ArrowUp", "Enter", "b");
    assert.equal((await viewer.frame("a")).title, "a (5, 100.00%; +100.00%)");
  });

  for (const [tag, markup] of [
    ["<object>", (url) => `<object data="${url}"></object>`],
    [
      "<iframe>",
      (url) => `<iframe src="${url}" width="1200" height="400" frameborder="0"></iframe>`,
    ],
    [
      "a sandbox",
      (url) => `<iframe src="${url}" width="1200" height="400" sandbox="allow-scripts"></iframe>`,
    ],
  ]) {
    check(`it works in ${tag}`, async (_, page) => {
      await page.goto(host(markup(`${graphUrl(PROFILE)}?s=idle`)));
      const [frame] = page.mainFrame().childFrames();
      const viewer = new Viewer(frame);
      assert.equal(await viewer.text("matched"), "Matched: 25.0%");
      assert.equal((await viewer.frame("all")).width, 1180);
      const top = await frame.$eval("#graph", (graph) => graph.getBoundingClientRect().top);
      assert.ok((await viewer.frame("sys_read")).y >= top, "the highest frame is in sight");
      await frame.dispatchEvent("#frames >> text=/^parse$/", "click");
      assert.deepEqual(await viewer.row("parse"), ["parse 1180"]);
    });
  }

  for (const [width, flags] of [
    ["100%", []],
    ["600", []],
    ["100%", ["--width=1200"]],
  ]) {
    check(`a narrow <object width="${width}"> shows every row ${flags}`, async (_, page) => {
      const object = `<object data="${graphUrl(PROFILE, ...flags)}" width="${width}"></object>`;
      await page.goto(host(`<div style="width: 600px">${object}</div>`));
      const [frame] = page.mainFrame().childFrames();
      await frame.waitForFunction(() => {
        const top = (selector) => document.querySelector(selector).getBoundingClientRect().top;
        return top("#frames") >= top("#graph");
      });
      assert.equal((await new Viewer(frame).frame("all")).width, 580);
    });
  }

  for (const [place, markup] of [
    ["a closed <details>", (frame) => `<details id="box">${frame}</details>`],
    ["a hidden tab", (frame) => `<div id="box" hidden>${frame}</div>`],
  ]) {
    check(`a graph that was loaded in ${place} shows its root`, async (_, page) => {
      await page.goto(host(markup(`<iframe src="${graphUrl(tower(80))}" height="400"></iframe>`)));
      await page.$eval("#box", (box) => Object.assign(box, { open: true, hidden: false }));
      const [frame] = page.mainFrame().childFrames();
      await frame.waitForSelector("#frames rect[width='280']");
      const viewer = new Viewer(frame);
      assert.equal((await viewer.framesInSight()).at(-1), "all");
    });
  }

  check("a tall graph in an <object> fits one screen", async (_, page) => {
    await page.setViewportSize({ width: 1800, height: 700 });
    await page.goto(host(`<object data="${graphUrl(tower(150))}" width="100%"></object>`));
    await page.waitForFunction(() => document.querySelector("object").clientHeight === 600);
    const viewer = new Viewer(page.mainFrame().childFrames()[0]);
    assert.ok((await viewer.isInSight("search")) && (await viewer.isInSight("idle")));
  });

  check("pasted into a page, it restyles neither that nor another graph", async (_, page) => {
    const look = (selector) =>
      page.$$eval(selector, (elements) =>
        elements.map((element) => {
          const { fontSize, position, stroke } = getComputedStyle(element);
          return `${fontSize} ${position} ${stroke}`;
        }),
      );
    const [own, first] = [`<p id="title">a</p><p id="menu">b</p>`, draw(PROFILE)];
    const second = draw(PROFILE, "--fontsize=30", "--stroke-color=#ff0000", "--bgcolors=#000000");
    await page.goto(host(own + first));
    const alone = await look("p, #title, #frames rect");
    assert.equal(alone[0], alone[1]);
    await page.goto(host(own + first + second));
    assert.deepEqual((await look("p, #title, #frames rect")).slice(0, alone.length), alone);
    const fills = await page.$$eval("svg > rect", (all) => all.map((r) => r.getAttribute("fill")));
    assert.notEqual(fills[0], fills[1]);
  });

  for (const [device, options] of [
    ["a narrow window", {}],
    ["a phone", { isMobile: true }],
  ]) {
    check(
      `it can be read in ${device}`,
      async (viewer, page) => {
        const flags = [`--title=${"a long title ".repeat(8)}`];
        await viewer.open(PROFILE, { flags, query: "?s=sys_read&table=self" });
        await viewer.press("n");
        assert.equal((await viewer.frame("all")).width, 380);
        const cut = await page.$$eval("#details *, #extent, #functions", (all) =>
          all
            .filter(
              (each) =>
                each.scrollWidth > each.clientWidth && getComputedStyle(each).display !== "inline",
            )
            .map((each) => each.textContent),
        );
        assert.deepEqual(cut, []);
        assert.ok((await page.$eval("#title", (title) => title.offsetHeight)) < 50);
      },
      { viewport: { width: 400, height: 700 }, ...options },
    );
  }

  check("it is a picture in <img>, the same as with no script in it", async (_, page) => {
    const shot = async (...flags) => {
      await page.goto(host(`<img src="${graphUrl(PROFILE, ...flags)}">`));
      assert.equal(await page.$eval("img", (image) => image.naturalWidth), 1200);
      return page.screenshot();
    };
    const picture = await shot();
    assert.ok(picture.equals(await shot("--no-javascript")));
    assert.ok(!picture.equals(await shot("--minwidth=30%")));
  });

  check(
    "with scripts off, every frame is there",
    async (viewer, page) => {
      await viewer.open(PROFILE);
      assert.equal(await page.locator("#frames g").count(), 12);
      assert.ok(await page.isVisible("#frames text >> text=sys_read"));
    },
    { javaScriptEnabled: false },
  );

  check("if the viewer cannot start, the picture stays", async (viewer, page) => {
    await page.addInitScript(() => addEventListener("error", (event) => event.preventDefault()));
    await page.goto(`file://${save(draw(PROFILE).replace('settings">{', 'settings">'), "svg")}`);
    assert.equal((await viewer.frames()).length, 12);
    assert.equal(await page.$("#viewer"), null);
  });
});
