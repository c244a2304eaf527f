import { html } from "./dom.js";
import { badge, card, chips, clusterLink, kindOf, mark, spaced } from "./parts.js";
import { gatePlot } from "./plot.js";
import { waveCard } from "./waves.js";

const maxTroubles = 50;

/** @type {[Kind, string][]} */
const legend = [
  ["done", "Done"],
  ["ready", "Ready at its step"],
  ["moving", "Moving"],
  ["idle", "Not updated"],
  ["excused", "Left out"],
  ["trouble", "In trouble"],
];

/** @type {(board: Board) => Cluster[]} */
const clustersOf = (board) => (board.waves ?? []).flatMap((wave) => wave.clusters ?? []);

/** @type {(board: Board, filter: string) => Child} */
export function releasePage(board, filter) {
  const { status } = board;
  const buttons = (board.actions ?? []).map((action) => html("button", { id: action, class: action, "data-action": action }, action));
  const release = status.release && ["release ", html("b", {}, status.release), ` · attempt ${status.attempt}`];
  return [
    html(
      "div",
      { class: "title" },
      html("h1", {}, html("span", { class: "quiet" }, `${board.namespace} / `), board.name),
      badge(kindOf(status), status.phase ?? "Pending"),
      html("span", { class: "quiet" }, release),
      html("div", { class: "buttons" }, buttons),
    ),
    html(
      "section",
      { class: `card status-summary ${kindOf(status)}` },
      html("h2", {}, spaced(status.reason ?? "Pending"), html("span", { class: "value" }, timeLeft(board.pauseEnd))),
      html("p", { "aria-live": "polite" }, status.message ?? "The hub has yet to see it."),
      (board.notes ?? []).map((note) => html("p", { class: "quiet" }, `Note: ${note}`)),
      tally(board),
    ),
    html(
      "div",
      { class: "columns" },
      html("div", {}, [...(board.waves ?? []).map((wave) => waveCard(wave, status, filter))]),
      html("aside", {}, troubles(board), board.gates && card("Metric gates", board.gates.map(gatePlot)), timeline(board.timeline ?? [])),
    ),
  ];
}

/** @type {(end?: string) => string} */
function timeLeft(end) {
  if (!end) return "";
  const seconds = Math.max(0, Math.ceil((Date.parse(end) - Date.now()) / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours > 0 ? `${hours}h ${minutes}m left` : `${minutes}m ${seconds % 60}s left`;
}

/**
 * Counts the clusters of each kind, which also explains the marks.
 * @type {(board: Board) => Child}
 */
function tally(board) {
  const clusters = clustersOf(board);
  const items = legend.map(([kind, word]) => {
    const count = clusters.filter((cluster) => cluster.kind === kind).length;
    return html("li", { class: count === 0 && "none" }, mark(kind), html("b", {}, count), word);
  });
  return clusters.length > 0 && html("ul", { class: "tally" }, items);
}

/** @type {(board: Board) => Child} */
function troubles(board) {
  const clusters = new Map(clustersOf(board).map((cluster) => [cluster.name, cluster]));
  const messages = new Map();
  for (const cluster of clusters.values()) if (cluster.kind === "trouble") messages.set(cluster.name, cluster.message);
  for (const { cluster, message } of board.status.blockers ?? []) {
    const known = clusters.get(cluster);
    // One that is merely on its way has nothing to say.
    if (known?.kind !== "moving" || known.message) messages.set(cluster, messages.get(cluster) ?? message);
  }
  const items = [...messages].slice(0, maxTroubles).map(([name, message]) => {
    const cluster = clusters.get(name);
    const head = cluster ? [clusterLink(name, "trouble"), badge(cluster.kind, cluster.state)] : html("b", {}, name);
    return html("li", {}, html("div", {}, head), html("small", { class: "quiet" }, message));
  });
  const more = messages.size > maxTroubles && html("li", { class: "quiet" }, `and ${messages.size - maxTroubles} more`);
  return items.length > 0 && card("Needs attention", html("ul", { class: "troubles" }, items, more));
}

/** @type {(moments: Moment[]) => Child} */
function timeline(moments) {
  const items = moments.map(({ time, title, detail, warning }) => {
    const date = new Date(time);
    const when =
      Date.now() - date.getTime() < 864e5
        ? date.toLocaleTimeString("en-GB")
        : date.toLocaleDateString("en-GB", { day: "numeric", month: "short" });
    return html(
      "li",
      {},
      html("time", { datetime: time, title: date.toLocaleString() }, when),
      html(
        "div",
        {},
        html("b", {}, warning && mark("trouble"), /^\w+$/.test(title) ? spaced(title) : title),
        html("small", { class: "quiet" }, detail),
      ),
    );
  });
  return (
    items.length > 0 && card("Timeline", html("ol", { class: "timeline", tabindex: 0, "aria-label": "Timeline, newest first" }, items))
  );
}

/** @type {(board: Board, name: string) => Child} */
export function clusterDetail(board, name) {
  const wave = board.waves?.find((wave) => wave.clusters?.some((cluster) => cluster.name === name));
  const cluster = wave?.clusters?.find((cluster) => cluster.name === name);
  const title = html("h2", { id: "detail-title" }, name);
  if (!wave || !cluster) return [title, html("p", {}, "It is not part of the latest attempt.")];
  /** @type {Record<string, Child>} */
  const facts = {
    State: badge(cluster.kind, cluster.state),
    Message: cluster.message,
    Wave: `${wave.name}, group ${cluster.group} of ${wave.groups ?? 1}`,
    Step: cluster.step > 0 && `${cluster.step} of ${wave.steps?.length}`,
    "New pods": cluster.newReady !== undefined && `${cluster.newReady} ready, of ${cluster.replicas} replicas`,
    Runs: cluster.running?.join(", "),
    Labels: chips(cluster.labels),
    "In that cluster": html("code", {}, `kubectl fleetroll status ${board.name} -n ${board.namespace}`),
  };
  const lines = Object.entries(facts).map(([term, fact]) => fact && [html("dt", {}, term), html("dd", {}, fact)]);
  return [title, html("dl", {}, lines)];
}
