// Makes elements. Text only ever goes into text nodes and attribute values, never into markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const name in attributes) {
    const value = String(attributes[name]);
    if (name.startsWith("xlink:")) {
      element.setAttributeNS("http://www.w3.org/1999/xlink", name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (setAttributes(element, attributes));
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

/**
 * @param {Attributes} attributes
 * @param {string | (Node | string)[]} content
 * @param {() => void} action
 */
export function button(attributes, content, action) {
  const element = html("button", attributes, ...[content].flat());
  element.addEventListener("click", action);
  return element;
}

/**
 * Whether a visible element within the container has the focus.
 * @param {Element} container
 */
export function showsFocus(container) {
  const focused = document.activeElement ?? document.documentElement;
  return container.contains(focused) && getComputedStyle(focused).visibility === "visible";
}

/**
 * Moves the focus on after a mouse click on a button, which would otherwise take the next Enter.
 * @param {HTMLElement} container  of the buttons
 * @param {HTMLOrSVGElement} successor
 */
export function focusAfterClicks(container, successor) {
  container.addEventListener("click", ({ target, detail }) => {
    // A click that a key made has a detail of 0.
    const isButton = target instanceof Element && target.closest("button");
    if (isButton && detail > 0) successor.focus({ preventScroll: true });
  });
}
