// Numbers and URLs as text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WeightFormat, matchedShare } from "../../render/flamegraph/viewer/draw/describe.js";
import { LabelFitter } from "../../render/flamegraph/viewer/draw/labels.js";
import {
  defaultView,
  queryFromView,
  viewFromQuery,
} from "../../render/flamegraph/viewer/model/view.js";
import { load } from "./support.js";

test("times and sizes are scaled, and other counts are not", () => {
  const scaled = (countName, weight, factor = 1) => {
    const { profile } = load("a 1\n", `--countname=${countName}`, `--factor=${factor}`);
    return new WeightFormat(profile.settings).scaled(weight);
  };
  assert.equal(scaled("ns", 55_800_000n), "55.8 ms");
  assert.equal(scaled("ns", 999_999n), "1.0 ms");
  assert.equal(scaled("ns", 12n), "12 ns");
  assert.equal(scaled("us", 12n), "12.0 µs");
  assert.equal(scaled("ms", 7_200_000n), "7,200.0 s");
  assert.equal(scaled("ms", 1500n, 0.001), "1.5 ms");
  assert.equal(scaled("seconds", 3n), "3.0 s");
  assert.equal(scaled("bytes", 3_879_731n), "3.7 MiB");
  assert.equal(scaled("KB", 3789n), "3.7 MiB");
  assert.equal(scaled("samples", 5000n), null);
});

test("a matched share never rounds to nothing or to everything", () => {
  assert.equal(matchedShare(3n, 8n), "37.5%");
  assert.equal(matchedShare(1n, 80000n), "0.0013%");
  assert.equal(matchedShare(99999n, 100000n), "99.9990%");
  assert.equal(matchedShare(0n, 8n), "0%");
  assert.equal(matchedShare(8n, 8n), "100%");
});

test("a label keeps what tells names apart", () => {
  const fitter = new LabelFitter((text) => text.length);
  const executor = "std::__detail::_Executor<char const*, std::less<int>, true>::_M_dfs";
  for (const [name, label] of [
    [executor, "std::__detail::_Executor<..>::_M_dfs"],
    [executor, ".._Executor<..>::_M_dfs"],
    [executor, ".._M_dfs"],
    [executor, "_M_.."],
    ["std::vector<int>::operator<(std::vector<int> const&)", "..operator<(..)"],
    ["<alloc::string::String as core::fmt::Write>::write_str", "..write_str"],
    ["java.util.concurrent.FutureTask.run", "..FutureTask.run"],
    ["Ljava/util/HashMap;::resize", "..HashMap;::resize"],
    ["net/http.(*conn).serve", "..(*conn).serve"],
    ["ext4_map_blocks.isra.0", "ext4_map_bl.."],
    ["parse:/src/app/parse.c:31", "parse:/src.."],
    ["kworker/12:1-events", "kworker/.."],
    ["a::b > c::d", "a::b >.."],
  ]) {
    assert.equal(fitter.fit(name, label.length), label);
  }
});

const settings = {
  renamings: ["function", "short"],
  differential: true,
  order: "name",
  reversed: false,
  inverted: true,
};

test("the default view has an empty query", () => {
  assert.equal(queryFromView(defaultView(settings), settings, "?s=old"), "");
});

test("a view survives its query", () => {
  const view = {
    search: "a+ b&c=%#]]>",
    zoom: "k3.1",
    focus: "",
    hidden: ["operator&&", "描画"],
    thread: "pool 1",
    group: "function",
    names: "short",
    case: "ignore",
    stack: "callers",
    shape: "flame",
    order: "weight",
    side: "before",
    color: "total",
    table: "totalChange",
    sort: "ascending",
    axis: "strip",
    time: { range: null, versus: null, window: null },
  };
  assert.deepEqual(viewFromQuery(`?${queryFromView(view, settings, "")}`, settings), view);
});

test("a typed query may hold a plus or a stray percent sign", () => {
  assert.equal(viewFromQuery("?s=a+b%", settings).search, "a+b%");
});

test("choices that this graph does not have take their defaults", () => {
  assert.deepEqual(viewFromQuery("?order=time&table=x&x=10&y=20", settings), defaultView(settings));
});

test("a server's own parameters stay as they were written", () => {
  const view = { ...defaultView(settings), search: "x" };
  assert.equal(queryFromView(view, settings, "?id=a+b&s=old&raw"), "id=a+b&raw&s=x");
});
