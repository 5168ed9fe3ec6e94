// Turns layouts into SVG elements, with the root's row at y = 0. A frame that is wide enough to
// point at gets elements of its own. The far more numerous thin ones, the hairlines, share paths.

import { WAKER_SEPARATOR } from "../model/threads.js";
import { changeOf, cssColor, frameColors, hairlineChangeColor, hairlineColors } from "./color.js";
import { Describer } from "./describe.js";
import { html, svg } from "./dom.js";
import { LabelFitter } from "./labels.js";
import { POINTABLE_WIDTH } from "./layout.js";

/** @import { Pane, Zoom } from "../model/pane.js" */
/** @import { Profile } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */
/** @import { Box, Layout, Place } from "./layout.js" */

/** @typedef {(pane: Pane, depth: number) => boolean} RowFilter */

const LABEL_INDENT = 3;
const RUN_MIN_WIDTH = 0.3;
/** A match or a change is drawn at least this wide, in pixels. */
const MARK_MIN_WIDTH = 0.7;
/** Hairlines that are closer than this, in pixels, are drawn as one. */
const HAIRLINE_GAP = 0.05;

/** @param {Place} place */
function widened({ x, width, depth }) {
  return { x, width: Math.max(width, MARK_MIN_WIDTH), depth };
}

/** @param {number} pixels */
function rounded(pixels) {
  return Math.round(pixels * 100) / 100;
}

/** @param {string} font */
function textMeasurer(font) {
  const context = /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));
  context.font = font;
  return (/** @type {string} */ text) => context.measureText(text).width;
}

export class Painter {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    const { fontFamily } = getComputedStyle(document.documentElement);
    this.fitter = new LabelFitter(textMeasurer(`${profile.settings.fontSize}px ${fontFamily}`));
    /** @type {WeakMap<Element, Zoom>} */
    this.targets = new WeakMap();
    /** @type {{ frame: Zoom, shape: Element, fill: string, isMatch: boolean }[]} */
    this.painted = [];
    this.hairlines = svg("g", { id: "hairlines" });
    this.frames = svg("g", { id: "frames" });
    this.thinMatches = svg("g", { id: "thin-matches" });
    this.bands = svg("g", { id: "bands" });
    this.layers = [this.hairlines, this.frames, this.thinMatches, this.bands];
  }

  /**
   * What a click on this element zooms to.
   * @param {EventTarget | null} element
   */
  targetOf(element) {
    if (!(element instanceof Element)) return null;
    return this.targets.get(element) ?? this.targets.get(element.parentElement ?? element) ?? null;
  }

  /**
   * @param {Pane} pane
   * @param {number} depth
   */
  rowTop(pane, depth) {
    return (pane.growsDown ? depth : -depth) * this.profile.settings.frameHeight;
  }

  /**
   * @param {Pane} pane
   * @param {Place} place
   */
  rectangle(pane, { x, width, depth }) {
    const { frameHeight } = this.profile.settings;
    const y = this.rowTop(pane, depth);
    return { x: rounded(x), y, width: rounded(width), height: Math.max(frameHeight - 1, 1) };
  }

  /**
   * @param {Scene} scene
   * @param {Layout[]} layouts
   * @param {RowFilter} isWanted
   */
  paint(scene, layouts, isWanted) {
    for (const layer of this.layers) layer.replaceChildren();
    this.painted = [];
    for (const layout of layouts) {
      const wanted = (/** @type {Place} */ { depth }) => isWanted(layout.pane, depth);
      this.#paintFrames(scene, layout, wanted);
      this.#paintSubpixelChanges(scene, layout, wanted);
      this.#paintBands(layout, wanted);
    }
    this.highlight(scene, layouts);
  }

  /**
   * Shows the scene's matches in what has been painted.
   * @param {Scene} scene
   * @param {Layout[]} layouts
   */
  highlight({ matches }, layouts) {
    const color = cssColor(this.profile.settings.colors.search);
    for (const each of this.painted) {
      const isMatch = matches[0]?.names[each.frame.pane.tree.name[each.frame.node]] === 1;
      if (isMatch !== each.isMatch) each.shape.setAttribute("fill", isMatch ? color : each.fill);
      each.isMatch = isMatch;
    }
    this.thinMatches.replaceChildren();
    for (const layout of layouts) {
      const found = matches.find(({ pane }) => pane === layout.pane);
      if (!found) continue;
      const thin = layout.boxes.filter((box) => box.width < POINTABLE_WIDTH && found.has(box.node));
      const runs = layout.flaggedSubpixelRuns((node) => found.leadsToMatch[node] === 1);
      this.thinMatches.append(this.#path(layout.pane, [...thin, ...runs].map(widened), color));
    }
  }

  /**
   * @param {Scene} scene
   * @param {Layout} layout
   * @param {(place: Place) => boolean} wanted
   */
  #paintFrames(scene, { pane, boxes, subpixelRuns }, wanted) {
    const colorOf = frameColors(scene, pane);
    const thinColorOf = hairlineColors(scene, pane);
    const describer = new Describer(scene);
    /** @type {Map<number, Place[]>} */
    const thin = new Map();
    for (const box of boxes.filter(wanted)) {
      if (box.width >= POINTABLE_WIDTH) {
        this.frames.append(this.#frame(describer, pane, box, cssColor(colorOf(box.node))));
      } else {
        const color = thinColorOf(box.node);
        const place = pane.tree.before ? widened(box) : box;
        if (!thin.get(color)?.push(place)) thin.set(color, [place]);
      }
    }
    const visibleRuns = subpixelRuns.filter((run) => run.width >= RUN_MIN_WIDTH && wanted(run));
    this.hairlines.append(this.#path(pane, visibleRuns, "currentColor"));
    for (const [color, places] of thin)
      this.hairlines.append(this.#path(pane, places, cssColor(color)));
  }

  /**
   * Frames too thin to draw are coloured by total change, since their callees are not shown.
   * @param {Scene} scene
   * @param {Layout} layout
   * @param {(place: Place) => boolean} wanted
   */
  #paintSubpixelChanges(scene, layout, wanted) {
    const { pane } = layout;
    for (const sign of pane.tree.before ? [1, -1] : []) {
      const hasSign = (/** @type {number} */ node) =>
        changeOf(scene, pane, "total", node) * sign > 0;
      const runs = layout.flaggedSubpixelRuns(hasSign).filter(wanted);
      this.hairlines.append(
        this.#path(pane, runs, cssColor(hairlineChangeColor(this.profile, sign))),
      );
    }
  }

  /**
   * One path that covers these places. Places that touch become one rectangle.
   * @param {Pane} pane
   * @param {Place[]} places  row by row, from left to right
   * @param {string} fill
   */
  #path(pane, places, fill) {
    let d = "";
    for (let i = 0; i < places.length;) {
      const { x: left, depth } = places[i];
      let right = left + places[i].width;
      const touches = (/** @type {Place} */ next) =>
        next.depth === depth && next.x >= left && next.x <= right + HAIRLINE_GAP;
      for (i++; i < places.length && touches(places[i]); i++) {
        right = Math.max(right, places[i].x + places[i].width);
      }
      const { x, y, width, height } = this.rectangle(pane, { x: left, width: right - left, depth });
      d += `M${x} ${y}h${width}v${height}h-${width}z`;
    }
    return svg("path", { fill, d });
  }

  /**
   * A band is a transparent click target over thin frames. The bands of the zoomed frame's children
   * are widened if need be, so that repeated clicks can reach any frame.
   * @param {Layout} layout
   * @param {(place: Place) => boolean} wanted
   */
  #paintBands(layout, wanted) {
    const { pane, bands, zoomDepth } = layout;
    for (const band of bands.filter(wanted)) {
      const { depth } = band;
      if (band.width < POINTABLE_WIDTH && depth > zoomDepth + 1) continue;
      const width = Math.max(band.width, POINTABLE_WIDTH);
      const x = band.x - (width - band.width) / 2;
      const element = svg("rect", this.rectangle(pane, { x, width, depth }));
      this.targets.set(element, layout.targetOfRun(band));
      this.bands.append(element);
    }
  }

  /**
   * The same elements as in the picture that is shown with scripts off.
   * @param {Describer} describer
   * @param {Pane} pane
   * @param {Box} box
   * @param {string} fill
   */
  #frame(describer, pane, box, fill) {
    const { attributes, fontSize } = this.profile.settings;
    const frame = { pane, node: box.node };
    const custom = attributes[pane.tree.name[box.node]];
    const name = describer.label(frame);
    const area = this.rectangle(pane, box);
    const title = custom?.title ?? `${name} ${describer.numbers(frame)}`;
    const shape = svg("rect", { ...area, fill, rx: 2 });
    const group = svg("g", custom?.group, svg("title", {}, title), shape);
    const isWakeUp = name === WAKER_SEPARATOR && this.profile.isWaker.length > 0;
    const label = this.fitter.fit(isWakeUp ? "woken by" : name, box.width - LABEL_INDENT - 1);
    if (label) {
      const y = rounded(area.y + area.height / 2 + fontSize / 4);
      group.append(svg("text", { x: rounded(area.x + LABEL_INDENT), y }, label));
    }
    if (box.isAncestor) group.classList.add("parent");
    if (box.node === 0 && describer.scene.view.focus !== null) group.classList.add("focus");
    this.targets.set(group, frame);
    this.painted.push({ frame, shape, fill, isMatch: false });
    return custom?.link["xlink:href"] ? svg("a", custom.link, group) : group;
  }
}
