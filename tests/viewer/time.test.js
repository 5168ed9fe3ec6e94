// Times, from folded text through the file to the weights of a range.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Layout } from "../../render/flamegraph/viewer/draw/layout.js";
import { Clock } from "../../render/flamegraph/viewer/model/clock.js";
import { queryFromView, viewFromQuery } from "../../render/flamegraph/viewer/model/view.js";
import {
  HighlightedStacks,
  barGrid,
  heatGrid,
  splitIntoLanes,
} from "../../render/flamegraph/viewer/timeline/histogram.js";
import {
  draw,
  filter,
  load,
  merged,
  nodeAt,
  randomStacks,
  stackAt,
  stacksOf,
  staticFrames,
} from "./support.js";

const NS = "# flamefold unit=ns clock=uptime\n";
const SECOND = 1e9;

/** Samples and waits over three seconds, at times that are round in no unit. */
function randomTimed(seed) {
  const lines = randomStacks(seed, 200).map(([frames, number], line) => {
    const start = `${700 + (line % 3)}.${String(line * 4999999 + 7).padStart(9, "0")}`;
    const weight = number * 1000003;
    const items = line % 2 ? `=${weight},+0.01,+0.123456789=5` : `~${weight},+0.3,+0.4~5`;
    return `${frames.join(";")};@${start}${items} ${2 * weight + 5}\n`;
  });
  return NS + lines.join("");
}

function filtered(folded, since, until) {
  const lines = filter(folded, `--since=+${since}s`, `--until=+${until}s`).split("\n");
  const pairs = lines.filter(Boolean).map((line) => line.split(" "));
  return merged(pairs.map(([stack, weight]) => [[stack], Number(weight)]));
}

function loadTimed(folded, ...flags) {
  const loaded = load(folded, ...flags);
  const at = (query) => loaded.scenes.build(viewFromQuery(query, loaded.profile.settings));
  return { ...loaded, at };
}

describe("a range", () => {
  const ranges = [
    [0, 0.5],
    [0.014999997, 1.004999999],
    [1.3, 1.31],
    [2.5, 99],
  ];
  for (const flags of [[], ["--flamechart"], ["--total=9e12"], ["--sort=weight"]]) {
    it(`weighs what folded-filter keeps ${flags}`, () => {
      const folded = randomTimed(7);
      const { profile, at } = loadTimed(folded, ...flags);
      for (const [since, until] of ranges) {
        const { base } = at(`?since=${since}&until=${until}`);
        assert.deepEqual(stacksOf(profile, base), filtered(folded, since, until));
      }
    });
  }

  it("keeps the weight of frames that were left out of the file", () => {
    const folded = randomTimed(8);
    const { profile, at } = loadTimed(folded, "--minwidth=3%");
    const total = Object.values(filtered(folded, 1, 2)).reduce((a, b) => a + b);
    assert.notEqual(profile.settings.omittedNote, "");
    assert.equal(Number(at("?since=1&until=2").whole), total);
  });

  it("has its start and not its end, and none of the weight that has no time", () => {
    const { profile, at } = loadTimed("a;@5=1,+1=2,+1=4 7\nb 0.5\n");
    assert.deepEqual(stacksOf(profile, at("").base), { a: 7, b: 0.5 });
    assert.deepEqual(stacksOf(profile, at("?since=1&until=2").base), { a: 2 });
    assert.deepEqual(stacksOf(profile, at("?since=1").base), { a: 6 });
    assert.deepEqual(stacksOf(profile, at("?until=1").base), { a: 1 });
    assert.match(at("?since=9").problem, /^Nothing/);
  });

  it("is compared with the rest, or with another, at its own length", () => {
    const { profile, at } = loadTimed("steady;@0=10,+1,+1,+1,+1 50\nspike;@2=30 30\n");
    const hundredths = (versus) =>
      stacksOf(profile, at(`?since=2&until=3&versus=${versus}`).base, "before");
    assert.deepEqual(hundredths("rest"), { steady: 1000 });
    assert.deepEqual(hundredths("0,2"), { steady: 1000 });
    assert.deepEqual(hundredths("2,3"), { spike: 3000, steady: 1000 });
  });

  it("survives the URL, which loses what makes no sense", () => {
    const { settings } = load("a;@0=1,+9 2\n").profile;
    const again = (query) => queryFromView(viewFromQuery(query, settings), settings, query);
    const query = "since=0.000001&until=2.5&versus=3,4.5&window=0,5&side=before&axis=heat";
    assert.equal(again(query), query);
    assert.equal(again("since=2&until=1&versus=rest&window=x&side=before"), "");
  });
});

describe("a file with too many times", () => {
  it("rounds them and says so, and is exact at the bounds that it offers", () => {
    // Weights that differ and times in ns take 14 bytes a sample.
    const pairs = ",+0.040000001=40000000001,+0.040000001=40000000002".repeat(14000);
    const weight = 14000 * 80000000003 + 1;
    const samples = Array.from(
      { length: 56 },
      (_, n) => `f${n};@0.0${n}=1${pairs} ${weight}
`,
    );
    const folded = `${NS}${samples.join("")}wait;@1.23456~20000000001,+30~5 20000000006
`;
    const { profile, at } = loadTimed(folded);
    assert.match(profile.settings.timeAxis.coarseNote, /^times are rounded to 10 ns/);
    assert.equal(at("").whole, 56n * BigInt(weight) + 20000000006n);
    const { view, base } = at("?since=2.040000005&until=31.234560001");
    assert.deepEqual(view.time.range, [2040000000, 31234560010]);
    assert.deepEqual(stacksOf(profile, base), filtered(folded, 2.04, 31.23456001));
  });
});

describe("what lights up", () => {
  const folded = "a;b;c;@0=1 1\na;c;@1=1 1\nd;b;@2=1 1\nd;b;e;@3=1 1\n";
  const highlighted = (query, pane, stack) => {
    const { profile, scenes, at } = loadTimed(folded);
    const shown = at(query).panes[pane ?? 0];
    const zoom =
      stack && scenes.zoomIds.encode({ pane: shown, node: nodeAt(profile, shown.tree, stack) });
    const flags = new HighlightedStacks(profile).flags(at(`${query}&z=${zoom ?? ""}`));
    const nodes = profile.moments.series.map(({ node }) => node).filter((node) => flags[node]);
    return nodes.map((node) => stackAt(profile, profile.tree, node));
  };

  it("is the zoom, the function or the matches, also outside the range", () => {
    assert.deepEqual(highlighted("?until=1", 0, "a"), ["a;b;c", "a;c"]);
    assert.deepEqual(highlighted("?until=1&focus=b"), ["a;b;c", "d;b", "d;b;e"]);
    assert.deepEqual(highlighted("?until=1&s=c|e"), ["a;b;c", "a;c", "d;b;e"]);
    assert.deepEqual(highlighted("?s=b", 0, "a"), ["a;b;c"]);
  });

  it("follows the frames through the other views", () => {
    assert.deepEqual(highlighted("?until=1&stack=callers", 0, "c"), ["a;b;c", "a;c"]);
    assert.deepEqual(highlighted("?hide=b", 0, "a;c"), ["a;b;c", "a;c"]);
    assert.deepEqual(highlighted("?focus=b", 0, "e"), ["d;b;e"]);
    assert.deepEqual(highlighted("?focus=b", 1, "d"), ["d;b", "d;b;e"]);
  });
});

describe("the axis", () => {
  const size = { width: 1000, height: 150 };
  const axisOf = (folded) => {
    const { moments } = load(folded).profile;
    const clock = new Clock(moments.axis);
    const shown = [0, moments.axis.duration];
    const [bars, heat] = [barGrid, heatGrid].map((grid) => grid(moments, clock, shown, size));
    return { moments, clock, bars, heat };
  };

  it("has cells that hold all the weight", () => {
    const { moments, bars, heat } = axisOf(randomTimed(9));
    const total = Object.values(filtered(randomTimed(9), 0, 99)).reduce((a, b) => a + b);
    for (const grid of [bars, heat]) {
      const cells = new Float64Array(grid.count);
      for (const series of moments.series) moments.addToCells(series, grid, cells);
      assert.equal(
        cells.reduce((a, b) => a + b),
        total,
      );
    }
  });

  it("has seconds across the heat map, and days for a week", () => {
    const { heat } = axisOf("a;@0=1,+59.999 2\n");
    assert.deepEqual([heat.column, heat.rows], [SECOND, 50]);
    assert.equal(axisOf("a;@0=1,+6000000 2\n").heat.column, 86400 * SECOND);
  });

  it("reads the calendar, and divides it at round times", () => {
    const { clock, bars } = axisOf("# flamefold clock=calendar\na;@1772373907=1,+604800 2\n");
    assert.equal(clock.pointText(1.5 * SECOND), "+0:00:01.5 · 2026-03-01 14:05:08.5 UTC");
    assert.equal(clock.intervalText(bars.interval(0)), "2026-03-01 14:00:00 – 16:00:00 UTC (2 h)");
  });

  it("has a lane for each outermost frame that is not hidden, the heaviest first", () => {
    for (const flags of [[], ["--reverse"]]) {
      const { profile, scenes } = load("h;a;x;@0=1 1\nh;b;x;@1=5 5\ng;a;y;@2=2 2\n", ...flags);
      const lanes = (hidden) =>
        splitIntoLanes(
          profile,
          profile.moments,
          scenes.naming({ group: "none", names: "full", hidden }),
        ).lanes.map((names) => profile.names[names[0]]);
      assert.deepEqual(lanes([]), ["h", "g"]);
      assert.deepEqual(lanes(["h", "g"]), ["b", "a"]);
      assert.deepEqual(lanes(["h", "b", "x"]), ["[hidden]", "g", "a"]);
    }
  });
});

describe("a flame chart with a clock", () => {
  /** "name x width", in a picture that is 1,000 pixels wide. */
  const drawn = (folded) =>
    staticFrames(draw(folded, "--flamechart", "--width=1020")).map(
      ({ title, x, width }) => `${title.split(" ")[0]} ${x - 10} ${width}`,
    );
  const laidOut = (folded, query) => {
    const { profile, at } = loadTimed(folded, "--flamechart");
    return new Layout(at(query).zoom, 1000).boxes.map(({ node, x, width, depth }) => {
      const name = profile.names[at(query).zoom.pane.tree.name[node]];
      return `${name} ${Math.round(x)} ${Math.round(width)} row ${depth}`;
    });
  };

  it("leaves idle time blank, and joins samples that come a little early or late", () => {
    const folded = `${NS}t;a;@0=1000000,+0.0011,+0.0009 3000000\nt;b;@0.009=1000000 1000000\n`;
    assert.deepEqual(drawn(folded), ["all 0 1000", "t 0 300", "a 0 300", "t 900 100", "b 900 100"]);
  });

  it("gives one thread the lowest track", () => {
    const folded = `${NS}s;a;@0=1000000 1000000\nt;b;@0=1000000 1000000\n`;
    assert.deepEqual(laidOut(folded, "?thread=t").slice(1), ["t 0 1000 row 1", "b 0 1000 row 2"]);
    assert.deepEqual(laidOut(folded, "?thread=s").slice(1), ["s 0 1000 row 1", "a 0 1000 row 2"]);
  });

  it("gives samples that are not in ns the length of the sampling period", () => {
    const folded = "t;@0=77,+0.01=5,+0.01=900,+0.07=1 983\n";
    assert.deepEqual(drawn(folded), ["all 0 1000", "t 0 300", "t 900 100"]);
  });

  it("stacks what ran at the same time, and is cut at the bounds of a range", () => {
    const folded = `${NS}t;a;@0~6000000000 6000000000\nu;@2~8000000000 8000000000\n`;
    assert.deepEqual(drawn(folded), ["all 0 1000", "t 0 600", "a 0 600", "u 200 800"]);
    const whole = ["all 0 1000 row 0", "t 0 600 row 1", "a 0 600 row 2", "u 200 800 row 4"];
    assert.deepEqual(laidOut(folded, ""), whole);
    const part = ["all 0 1000 row 0", "a 0 250 row 1", "u 0 1000 row 4"];
    assert.deepEqual(laidOut(folded, "?since=5&until=9&hide=t"), part);
  });

  it("keeps a thread on one track when it waits just after a sample", () => {
    const folded = `${NS}t;a;@0=4000 4000\nt;[blocked];@0.000001~9000 9000\n`;
    assert.deepEqual(drawn(folded), ["all 0 1000", "t 0 1000", "a 0 100", "[blocked] 100 900"]);
  });

  it("lets threads take turns on a track only if they are many", () => {
    const tracks = (threads) => {
      const lines = Array.from(
        { length: threads },
        (_, n) => `t-${n};@${n}~1000000000,+100 2000000000\n`,
      );
      return new Set(loadTimed(NS + lines.join(""), "--flamechart").profile.tree.clocked.lift).size;
    };
    assert.deepEqual([tracks(64), tracks(65)], [64, 1]);
  });

  it("gives root frames a track each only if they are threads", () => {
    const tracks = (header, first, second) => {
      const folded = `${header}${first};@0~1000,+2 2000\n${second};@1~1000,+2 2000\n`;
      return new Set(loadTimed(NS + folded, "--flamechart").profile.tree.clocked.lift).size;
    };
    assert.equal(tracks("", "sys_read", "sys_dup2"), 1);
    assert.equal(tracks("", "cat-7", "tar-8"), 2);
    assert.equal(tracks("# flamefold event=cpu-clock\n", "cat", "tar"), 2);
  });

  it("has none where some weight has no time", () => {
    assert.deepEqual(drawn("a;@0=1,+9 2\nb 2\n"), ["all 0 1000", "a 0 500", "b 500 500"]);
  });
});

it("times change nothing in the picture of a flame graph", () => {
  const folded = randomTimed(10);
  assert.deepEqual(
    staticFrames(draw(folded)),
    staticFrames(draw(filter(folded), "--countname=ns")),
  );
});
