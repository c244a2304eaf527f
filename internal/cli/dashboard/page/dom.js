// Elements are only ever made here, so that every string ends up as text.

/** @type {<E extends Element>(element: E, attributes: Attributes, children: Child[]) => E} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child !== undefined && child !== false) element.append(typeof child === "number" ? child.toLocaleString("en") : child);
  }
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {<E extends HTMLElement>(id: string, type: new () => E) => E} */
export function byID(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
  return element;
}

/**
 * Gives an element new content, and keeps the nodes that it can, so that focus, scrolling and a selection last.
 * @type {(element: Element, ...children: Child[]) => void}
 */
export function show(element, ...children) {
  const focused = document.activeElement?.id;
  patchChildren(element, html("div", {}, children));
  if (focused && document.activeElement?.id !== focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @type {(shown: Element, wanted: Element) => void} */
function patchChildren(shown, wanted) {
  const [olds, nexts] = [[...shown.childNodes], [...wanted.childNodes]];
  for (const old of olds.slice(nexts.length)) old.remove();
  nexts.forEach((next, index) => {
    const old = olds[index];
    if (!old) shown.append(next);
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName && old.id === next.id) patch(old, next);
    else if (!old.isEqualNode(next)) old.replaceWith(next);
  });
}

/** @type {(shown: Element, wanted: Element) => void} */
function patch(shown, wanted) {
  for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  patchChildren(shown, wanted);
}
