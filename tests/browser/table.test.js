// The table of functions, and names that are longer than their room.

import assert from "node:assert/strict";
import { DIFFERENTIAL, PROFILE, check, inBrowser } from "./support.js";

const MANY = Array.from({ length: 150 }, (_, n) => `f${n} ${n + 1}\n`).join("");
const executor = (flag) =>
  `std::__detail::_Executor<${"std::char_traits<char>, ".repeat(9)}${flag}>`;

/** For each name, the pieces that are not cut off. */
function wholePieces(page, selector) {
  return page.$$eval(`${selector} .name`, (names) =>
    names.map((name) =>
      [...name.children]
        .filter((piece) => piece.scrollWidth <= piece.clientWidth)
        .map((piece) => piece.textContent)
        .join(""),
    ),
  );
}

inBrowser("the table", () => {
  check("the table sorts, follows the search, and opens a function", async (viewer, page) => {
    await viewer.open(PROFILE);
    await viewer.press("t");
    assert.equal((await viewer.table())[0], "60 30.00% 60 30.00% draw");
    await page.click("#functions th >> text=Total");
    assert.equal((await viewer.table())[0], "0 0.00% 150 75.00% main");
    await page.fill("#search", "read");
    assert.deepEqual(await viewer.table(), [
      "20 10.00% 50 25.00% read",
      "30 15.00% 30 15.00% sys_read",
    ]);
    await page.click("#functions td >> text=sys_read");
    assert.equal(new URLSearchParams(await viewer.query()).get("focus"), "sys_read_[k]");
  });

  check("a long table comes a page at a time", async (viewer, page) => {
    const folded = Array.from({ length: 250 }, (_, n) => `f${n} 1\n`).join("");
    await viewer.open(folded, { query: "?table=self" });
    assert.equal((await viewer.table()).length, 200);
    await page.click("#functions >> text=50 more");
    assert.equal((await viewer.table()).length, 250);
  });

  check("no heading of the table is cut off by the next", async (viewer, page) => {
    await viewer.open(DIFFERENTIAL, { query: "?table=self" });
    const overhangs = await page.$$eval("#functions th", (cells) => {
      const right = (element) => element.getBoundingClientRect().right;
      return cells.filter((cell) => right(cell.firstElementChild ?? cell) > right(cell) + 0.5)
        .length;
    });
    assert.equal(overhangs, 0);
  });

  check(
    "a differential gives before, after and change, in either direction",
    async (viewer, page) => {
      const names = async () => (await viewer.table()).map((row) => row.split(" ").pop()).join(" ");
      await viewer.open(DIFFERENTIAL, { query: "?table=selfChange" });
      assert.equal((await viewer.table())[1], "100 0 -100 100 0 -100 gone");
      await page.click("[name=selfChange]");
      assert.equal(await names(), "scan fresh app sort gone");
      await page.click("[name=selfChange]");
      assert.equal(await names(), "gone sort app fresh scan");
      await viewer.open(DIFFERENTIAL, {
        flags: ["--negate"],
        query: "?table=selfChange&sort=descending",
      });
      assert.equal((await viewer.table())[0], "0 100 +100 0 100 +100 gone");
    },
  );

  check("a file that was cut gives lower bounds", async (viewer) => {
    await viewer.open("a;f 97\nb;f 3\n", { flags: ["--minwidth=5%"], query: "?table=self&s=f" });
    assert.deepEqual(await viewer.table(), ["≥97 ≥97.00% ≥97 ≥97.00% f"]);
    assert.equal(await viewer.text("extent"), "at least · 1 frame");
  });

  check("names that differ only in their mark say so", async (viewer) => {
    await viewer.open("strlen 3\nstrlen_[k] 2\nread_[k] 1\n", { query: "?table=self" });
    const names = (await viewer.table()).map((row) => row.split("% ").pop());
    assert.deepEqual(names, ["strlen", "strlen kernel", "read"]);
  });

  check("a double-click opens its own row", async (viewer, page) => {
    await viewer.open(PROFILE, { query: "?table=self" });
    const row = page.locator("#functions td >> text=lex");
    const place = await row.boundingBox();
    await viewer.doubleClick(place.x + 5, place.y + 5);
    assert.equal(await viewer.query(), "?focus=lex&table=self");
    assert.deepEqual(await row.boundingBox(), place);
  });

  check("the keyboard stays in the table", async (viewer, page) => {
    await viewer.open(PROFILE, { query: "?table=self" });
    await page.focus("[name=name]");
    await viewer.press("Enter", "ArrowDown", "ArrowDown", "Enter");
    assert.equal(await viewer.query(), "?focus=draw&table=name");
    assert.equal(await viewer.focused(), "draw");
  });

  check("a search goes to the top, and choosing a row does not", async (viewer, page) => {
    const scrollTop = () => page.$eval("#functions", (table) => table.scrollTop);
    await viewer.open(MANY, { query: "?table=self" });
    await page.click("#functions td >> text=/^f3$/");
    assert.ok((await scrollTop()) > 1000);
    await page.fill("#search", "f");
    assert.equal(await scrollTop(), 0);
    await page.fill("#search", "g");
    assert.match(await viewer.text("functions"), /No name matches/);
  });

  check("long names keep what tells them apart, and the table widens", async (viewer, page) => {
    const folded = `${executor("true")}::_M_dfs 3\n${executor("false")}::_M_dfs 2\n`;
    await viewer.open(folded, { query: "?table=self" });
    const [first, second] = await viewer.table();
    assert.match(first, /_Executor<…true>::_M_dfs$/);
    assert.match(second, /_Executor<…false>::_M_dfs$/);
    await viewer.press("ArrowUp");
    assert.deepEqual(await wholePieces(page, "#details"), ["std::__detail::_Executor<>::_M_dfs"]);

    const width = () => page.$eval("#functions", (table) => table.offsetWidth);
    const [before, handle] = [await width(), await page.locator("#splitter").boundingBox()];
    await page.mouse.move(handle.x + 4, 300);
    await page.mouse.down();
    await page.mouse.move(handle.x + 4 - 200, 300);
    await page.mouse.up();
    assert.ok(Math.abs((await width()) - before - 200) <= 1);
  });

  check("names lose whole words, and get them back with room", async (viewer, page) => {
    const handler = (matcher, flag) =>
      `std::_Function_handler<bool (char), std::__detail::${matcher}<std::regex_traits<char>, ${flag}> >::_M_invoke`;
    const names = [
      handler("_Bracket", "true"),
      handler("_Bracket", "false"),
      handler("_Char", "true"),
    ];
    await viewer.open(names.map((name, i) => `${name} ${3 - i}\n`).join(""), {
      query: "?table=self",
    });
    const shown = await page.$$eval("#functions .fitted", (all) =>
      all.map((name) => (name.scrollWidth > name.clientWidth ? "cut" : name.textContent)),
    );
    assert.match(shown[0], /_Bracket…true.*_M_invoke$/);
    assert.match(shown[1], /_Bracket…false.*_M_invoke$/);
    assert.match(shown[2], /_Char….*_M_invoke$/);
    await page.setViewportSize({ width: 990, height: 600 });
    await page.waitForFunction(
      (name) => document.querySelector(".fitted").textContent === name,
      names[0],
    );
  });
});
