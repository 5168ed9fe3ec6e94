// What the viewer's tests share: running flamegraph, and plain arithmetic on folded stacks.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { decodeProfile } from "../../render/flamegraph/viewer/model/profile.js";
import { SceneBuilder } from "../../render/flamegraph/viewer/model/scene.js";
import { defaultView } from "../../render/flamegraph/viewer/model/view.js";

const BIN = process.env.BIN ?? fileURLToPath(new URL("../../build/bin", import.meta.url));
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"' };

/** The SVG's text. */
export function draw(folded, ...flags) {
  const options = { input: folded, encoding: "utf8", maxBuffer: Infinity };
  return execFileSync(join(BIN, "flamegraph"), ["-q", ...flags], options);
}

/** The plain lines that folded-filter leaves. */
export function filter(folded, ...flags) {
  const options = { input: folded, encoding: "utf8", maxBuffer: Infinity };
  return execFileSync(join(BIN, "folded-filter"), ["-q", "--no-timestamps", ...flags], options);
}

/** What folded-filter makes of the lines, as { "a;b": weight }. */
export function filtered(folded, ...flags) {
  const text = execFileSync(join(BIN, "folded-filter"), ["-q", ...flags], {
    input: folded,
    encoding: "utf8",
  });
  return Object.fromEntries(
    [...text.matchAll(/^(.*) (\d+)$/gm)].map(([, stack, weight]) => [stack, Number(weight)]),
  );
}

function unescapeXml(text) {
  return text.replaceAll("<!---->", "").replace(/&(\w+);/g, (_, name) => ENTITIES[name]);
}

export function profileIn(svg) {
  return decodeProfile((part) => {
    const [, text] = new RegExp(`<metadata id="profile-${part}">(.*?)</metadata>`, "s").exec(svg);
    return unescapeXml(text);
  });
}

/** Draws the stacks, and returns the embedded profile with a way to look at it. */
export function load(folded, ...flags) {
  const profile = profileIn(draw(folded, ...flags));
  const scenes = new SceneBuilder(profile);
  const look = (view = {}) => scenes.build({ ...defaultView(profile.settings), ...view });
  return { profile, scenes, look };
}

/** The frames of the picture that is shown with scripts off. */
export function staticFrames(svg) {
  const pattern = /<title>(.*)<\/title><rect x="(.*?)" y=".*?" width="(.*?)" .*?fill="(.*?)"/g;
  return [...svg.matchAll(pattern)].map(([, title, x, width, fill]) => {
    return { title: unescapeXml(title), x: Number(x), width: Number(width), fill };
  });
}

/** "a;b" for a node. The root of one function's callers or callees is not part of it. */
export function stackAt({ names }, tree, node) {
  return tree
    .path(node)
    .slice(1)
    .map((frame) => names[tree.name[frame]])
    .join(";");
}

export function nodeAt(profile, tree, stack) {
  const node = tree.parent.findIndex((_, each) => stackAt(profile, tree, each) === stack);
  if (node < 0) throw new Error(`no frame ${stack}`);
  return node;
}

/** Sums pairs of [frames, weight] into { "a;b": weight }. */
export function merged(stacks) {
  const sums = {};
  for (const [frames, weight] of stacks) {
    if (weight > 0) sums[frames.join(";")] = (sums[frames.join(";")] ?? 0) + weight;
  }
  return sums;
}

/** A tree's own weights, in the same form. */
export function stacksOf(profile, tree, side = "after") {
  const unit = Number(profile.settings.divisor);
  const { self } = tree.weights(side);
  return merged(
    self.map((weight, node) => [[stackAt(profile, tree, node)], Number(weight) * unit]),
  );
}

export function sumOf(stacks) {
  return stacks.reduce((sum, [, weight]) => sum + weight, 0);
}

/** Lines from [frames, weight] or [frames, before, after]. */
export function foldedText(stacks) {
  return stacks
    .map(([frames, ...weights]) => `${frames.join(";")} ${weights.join(" ")}\n`)
    .join("");
}

/** The same stacks for the same seed, from so few names that they often recurse and merge. */
export function randomStacks(seed, count = 60) {
  const below = (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
  return Array.from({ length: count }, () => [
    Array.from({ length: 1 + below(7) }, () => "abcdef"[below(6)]),
    1 + below(50),
  ]);
}

/** 30,000 `grab` frames, of which none is wide enough to draw, that weigh 37.5% together. */
export function manyThinFrames() {
  const thin = Array.from({ length: 30000 }, (_, n) => `app;f${n};grab;grab 1\n`);
  return `${thin.join("")}app;idle 50000\n`;
}
