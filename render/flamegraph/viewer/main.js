// Replaces the static picture with the viewer. This runs as the picture starts to be parsed.

import { html, setAttributes, svg } from "./draw/dom.js";
import { decodeProfile } from "./model/profile.js";
import { App } from "./page/app.js";

/** @import { Settings } from "./model/profile.js" */

/** The picture has this many lines of text above and below its frames. */
const PICTURE_MARGIN_LINES = 5;
/** A higher graph scrolls within its <object>, so that one screen has the frames and controls. */
const MAX_HEIGHT_IN_HOST = 600;
const ICICLE_TOP_LINES = 3;
/** An <object> is this wide while it is hidden, or has yet to learn the size of its picture. */
const PROVISIONAL_WIDTHS = [0, 300];

/**
 * An <object> that is narrower or wider than its SVG scales the height too, which leaves the frames
 * no room or pushes the controls out of sight. A width of 100% gives it no aspect ratio to keep.
 * @param {SVGSVGElement} root
 * @param {number} width  of the picture
 */
function keepHeightInHost(root, width) {
  if (window === top || PROVISIONAL_WIDTHS.includes(innerWidth)) return;
  const fills = root.classList.contains("fluid");
  if (innerWidth < width || (fills && innerWidth > width)) root.setAttribute("width", "100%");
}

/**
 * An <object> takes the root's height, which must hold the controls, also where they wrap.
 * @param {SVGSVGElement} root
 * @param {number} framesHeight
 */
function askHostForHeight(root, framesHeight) {
  if (window === top) return;
  const controls = root.querySelectorAll("#viewer > :not(main, #backdrop)");
  const height = [...controls].reduce((sum, part) => sum + part.clientHeight, framesHeight);
  setAttributes(root, { height: Math.min(height, MAX_HEIGHT_IN_HOST) });
}

/**
 * @param {Element} picture
 * @param {Settings} settings
 */
function measurePicture(picture, { inverted, fontSize, frameHeight }) {
  const rootFrame = picture.querySelector("#frames rect");
  const [x, y, width] = ["x", "y", "width"].map((name) => Number(rootFrame?.getAttribute(name)));
  // flamegraph.pl does not move an icicle down to make room for a subtitle, as the picture does.
  return { x, y: inverted ? ICICLE_TOP_LINES * fontSize : y, width, rowHeight: frameHeight };
}

/** @param {SVGSVGElement} root */
function startViewer(root) {
  const profile = decodeProfile(
    (part) => document.getElementById(`profile-${part}`)?.textContent ?? "",
  );
  const app = new App(profile);
  const page = svg("foreignObject", { width: "100%", height: "100%" }, app.element);
  const viewBox = root.getAttribute("viewBox") ?? "";
  const [width, height] = ["width", "height"].map((name) => Number(root.getAttribute(name)));
  const framesHeight = height - PICTURE_MARGIN_LINES * profile.settings.fontSize;
  const fitHost = () => {
    keepHeightInHost(root, width);
    askHostForHeight(root, framesHeight);
  };
  // Firefox may not tell an <object> of a change in size that comes before the first layout.
  if (window !== top) root.getBoundingClientRect();
  try {
    root.removeAttribute("viewBox");
    root.classList.add("live");
    root.classList.toggle("fluid", profile.settings.width === 0);
    root.append(page);
    app.start();
    fitHost();
  } catch (error) {
    page.remove();
    root.classList.remove("live", "fluid");
    root.setAttribute("viewBox", viewBox);
    throw error;
  }
  addEventListener("resize", fitHost);
  // An embedded viewer must not take the focus, since the host page would scroll to it.
  if (window === top) app.graph.element.focus();
  return app;
}

// Pasted into an HTML page, the SVG stays a picture: the window and the URL are not its own.
const root = document.documentElement;
const picture = document.getElementById("picture");
if (root instanceof SVGSVGElement && picture) {
  // The style sheet is off until now, so that it does not restyle a page that the SVG is pasted in.
  document.getElementById("viewer-style")?.removeAttribute("media");
  // Without this, a phone lays the page out 980 pixels wide and shrinks it.
  root.append(html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }));
  const app = startViewer(root);
  // The parser goes on filling the picture, but the browser need not style its thousands of frames.
  picture.remove();
  document.addEventListener("DOMContentLoaded", () =>
    app.zoomToLinkedCorner(measurePicture(picture, app.profile.settings)),
  );
}
