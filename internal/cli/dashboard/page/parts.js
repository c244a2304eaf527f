import { html } from "./dom.js";

/** @type {Record<string, Kind>} */
const phaseKinds = {
  Progressing: "moving",
  Paused: "excused",
  Healthy: "done",
  RollingBack: "trouble",
  RolledBack: "trouble",
  Failed: "trouble",
};

/** @type {(status: FleetRolloutStatus) => Kind} */
export const kindOf = (status) => phaseKinds[status.phase ?? ""] ?? "idle";

/**
 * Turns AwaitingApproval into "Awaiting approval".
 * @type {(word: string) => string}
 */
export const spaced = (word) => word.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/**
 * Each kind has a shape as well as a colour.
 * @type {(kind: Kind) => HTMLElement}
 */
export const mark = (kind) => html("span", { class: `mark ${kind}`, "aria-hidden": "true" });

/** @type {(kind: Kind, word: string) => HTMLElement} */
export const badge = (kind, word) => html("span", { class: `badge ${kind}` }, mark(kind), spaced(word));

/** @type {(done: number, all: number, label: string) => HTMLElement} */
export const progress = (done, all, label) => html("progress", { value: done, max: Math.max(1, all), "aria-label": label });

/** @type {(labels?: Labels) => string[]} */
const pairs = (labels = {}) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** @type {(labels?: Labels) => HTMLElement[]} */
export const chips = (labels) => pairs(labels).map((pair) => html("span", { class: "chip" }, pair));

/** @type {(filter: string, item: {name: string, labels?: Labels}) => boolean} */
export const matches = (filter, item) => [item.name, ...pairs(item.labels)].some((text) => text.toLowerCase().includes(filter));

/** @type {(title: Child, ...body: Child[]) => HTMLElement} */
export const card = (title, ...body) => html("section", { class: "card" }, html("h2", {}, title), body);

/** @type {(headings: Child[], rows: Child[][]) => HTMLElement} */
export function table(headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...cells]) => [html("th", { scope: "row" }, first), cells.map((cell) => html("td", {}, cell))]);
  const lines = body.map((cells) => html("tr", {}, cells));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, lines)));
}

/**
 * Opens a cluster's detail. Its id, which must be unique, keeps the focus on it.
 * @type {(name: string, place: string) => HTMLElement}
 */
export const clusterLink = (name, place) => html("button", { id: `${place}-${name}`, class: "link", "data-cluster": name }, name);
