// The two lines under the graph: details of a frame, or else the legend, and the search's result.

import { cssColor } from "../draw/color.js";
import { describeMatches, groupDigits } from "../draw/describe.js";
import { html } from "../draw/dom.js";
import { nameElement } from "../draw/labels.js";
import { isZoomed } from "../model/pane.js";

/** @import { Describer } from "../draw/describe.js" */
/** @import { MatchWalk } from "../draw/navigate.js" */
/** @import { Zoom } from "../model/pane.js" */
/** @import { Settings } from "../model/profile.js" */
/** @import { Scene } from "../model/scene.js" */

const MESSAGE_MS = 3000;

export class StatusBar {
  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
    this.problem = "";
    this.messageTimer = 0;
    this.details = html("div", { id: "details" });
    this.matched = html("div", { id: "matched" });
    this.extent = html("div", { id: "extent", class: "quiet" });
    this.message = html("div", { id: "message", role: "status" });
    this.legend = html("div", { id: "legend" });
    const notes = [settings.vanishedNote, settings.omittedNote, settings.timeAxis?.coarseNote]
      .filter(Boolean)
      .join(" · ");
    const hint = "Click to zoom, right-click for more, ? for help.";
    const idle = html(
      "div",
      { id: "idle" },
      this.legend,
      notes
        ? html("div", { id: "notes", title: notes }, notes)
        : html("div", { class: "quiet" }, hint),
    );
    const result = html("div", { class: "result" }, this.matched, this.extent);
    this.element = html("footer", {}, this.details, idle, this.message, result);
  }

  /** @param {Scene} scene */
  show(scene) {
    const { share, extent } = describeMatches(scene);
    this.matched.textContent = share;
    this.extent.textContent = this.settings.omittedNote && extent ? `at least · ${extent}` : extent;
    const legend = scene.view.time.versus ? comparisonLegend(scene) : this.settings.legend;
    this.legend.replaceChildren(...legend.map(legendEntry));
    this.problem = scene.problem;
    this.showMessage(scene.problem);
  }

  /** @param {MatchWalk} walk */
  showMatchPosition({ at, frames, zoom }) {
    const [position, count] = [at + 1, frames.length].map((number) => groupDigits(number));
    this.extent.textContent = `match ${position} of ${count}${isZoomed(zoom) ? " in the zoom" : ""}`;
  }

  /**
   * @param {Describer} describer
   * @param {Zoom | null} target
   */
  showDetails(describer, target) {
    const { details } = this;
    if (!target) return details.replaceChildren();
    const kind = describer.kind(target);
    const isUsual = kind === this.settings.nameType;
    const name = [
      html("span", isUsual ? { class: "kind" } : {}, kind && `${kind} `),
      nameElement(describer.label(target)),
    ];
    details.replaceChildren(
      html("div", { class: "frame" }, ...name, ` ${describer.numbers(target)} `),
      html("div", { class: "quiet" }, describer.facts(target).join(" · ")),
    );
  }

  /** @param {string} text */
  showMessage(text) {
    clearTimeout(this.messageTimer);
    this.message.textContent = this.message.title = text;
  }

  /** @param {string} text */
  showBriefly(text) {
    this.showMessage(text);
    this.messageTimer = setTimeout(() => this.showMessage(this.problem), MESSAGE_MS);
  }
}

/** @param {Scene} scene */
function comparisonLegend({ profile, noise }) {
  const { colors } = profile.settings;
  /** @type {Settings["legend"]} */
  const legend = [
    [colors.more, "More in the range"],
    [0xffffff, "The same"],
    [colors.less, "Less"],
  ];
  if (noise.isKnown) legend.push([colors.noise, "Within noise"]);
  return legend;
}

/** @param {[color: number, meaning: string]} entry */
function legendEntry([color, meaning]) {
  const swatch = html("i");
  swatch.style.background = cssColor(color);
  return html("span", {}, swatch, meaning);
}
