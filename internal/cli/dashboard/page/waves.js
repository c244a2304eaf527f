import { html } from "./dom.js";
import { badge, clusterLink, mark, matches, progress, spaced, table } from "./parts.js";

// A larger wave has a tile for each cluster, and not a row.
const maxRows = 8;

/** @type {(step: Step) => string} */
function describe({ replicas, traffic, pause }) {
  const pods = replicas === "1" ? "1 pod" : `${replicas} pods`;
  return [pods, traffic && `${traffic} traffic`, pause !== "0s" && pause].filter(Boolean).join(" · ");
}

/** @type {(title: string, detail: string, isOpen: boolean) => HTMLElement} */
const stepLabel = (title, detail, isOpen) =>
  html("span", { class: "step", "aria-current": isOpen && "step" }, html("b", {}, title), html("small", {}, detail));

/** @type {(wave: Wave, status: FleetRolloutStatus, filter: string) => HTMLElement} */
export function waveCard(wave, status, filter) {
  const [steps, all] = [wave.steps ?? [], wave.clusters ?? []];
  const clusters = all.filter((cluster) => matches(filter, cluster));
  const isCurrent = wave.name === status.wave;
  const labels = steps.map((step, index) => stepLabel(`Step ${index + 1}`, describe(step), isCurrent && status.step === index + 1));
  const passed = all.reduce((sum, cluster) => sum + cluster.passed, 0);
  const [done, whole] = all.length ? [passed, all.length * steps.length] : [wave.updated, wave.total];
  return html(
    "section",
    { class: "card wave", "aria-label": `Wave ${wave.name}`, "aria-current": isCurrent && "true" },
    html(
      "header",
      {},
      html("h2", {}, wave.name),
      html(
        "span",
        { class: "quiet" },
        `${wave.state} · ${wave.updated} of ${wave.total} updated`,
        (wave.groups ?? 1) > 1 && ` · ${wave.groups} groups`,
      ),
      html("span", { class: "share" }, progress(done, whole, "Progress"), `${Math.floor((100 * done) / Math.max(1, whole))}%`),
    ),
    clusters.length > 0 && (Math.max(clusters.length, filter ? 0 : all.length) > maxRows ? lanes : rows)(clusters, labels),
  );
}

/** @type {(cluster: Cluster, step: number) => HTMLElement} */
function stepCell(cluster, step) {
  /** @type {[Kind, string]} */
  let [kind, word] = ["idle", "not reached"];
  if (step === cluster.step && cluster.kind !== "done") [kind, word] = [cluster.kind, cluster.state];
  else if (step <= cluster.passed) [kind, word] = ["done", "passed"];
  return html("span", { class: `track ${kind}`, role: "img", "aria-label": word }, mark(kind));
}

/** @type {(clusters: Cluster[], labels: HTMLElement[]) => HTMLElement} */
const rows = (clusters, labels) =>
  table(
    ["Cluster", ...labels, "New pods", "State"],
    clusters.map((cluster) => [
      clusterLink(cluster.name, "cluster"),
      ...labels.map((_, index) => stepCell(cluster, index + 1)),
      cluster.newReady === undefined ? "–" : `${cluster.newReady} of ${cluster.replicas}`,
      badge(cluster.kind, cluster.state),
    ]),
  );

/**
 * Puts each cluster in the lane of its step. A lane is one stop for the Tab key, and arrows move within it.
 * @type {(clusters: Cluster[], labels: HTMLElement[]) => HTMLElement[]}
 */
function lanes(clusters, labels) {
  const last = labels.length + 1;
  const titles = [stepLabel("Previous release", "", false), ...labels, stepLabel("Done", "", false)];
  const isUnderWay = clusters.some((cluster) => cluster.step > 0 && cluster.kind !== "done");
  return titles.flatMap((title, lane) => {
    const here = clusters.filter((cluster) => (cluster.kind === "done" ? last : cluster.step) === lane);
    if (here.length === 0 && (!isUnderWay || lane === 0 || lane === last)) return [];
    if (here.length === 0) {
      const passed = clusters.filter((cluster) => cluster.passed >= lane).length;
      return html(
        "div",
        { class: "lane" },
        title,
        html("span"),
        html("small", { class: "quiet" }, passed ? `passed by ${passed}` : "not reached"),
      );
    }
    const focused = here.find((cluster) => `cluster-${cluster.name}` === document.activeElement?.id) ?? here[0];
    const tiles = here.map((cluster) =>
      html("button", {
        id: `cluster-${cluster.name}`,
        class: `mark ${cluster.kind}`,
        title: `${cluster.name}: ${spaced(cluster.state)}`,
        tabindex: cluster === focused ? 0 : -1,
        "data-cluster": cluster.name,
      }),
    );
    const row = html("div", { class: "tiles", role: "toolbar", "aria-label": title.textContent ?? "" }, tiles);
    return html("div", { class: "lane" }, title, html("span", { class: "count" }, here.length), row);
  });
}

/** @type {(event: KeyboardEvent) => void} */
export function moveAmongTiles(event) {
  const tile = event.target;
  if (!(tile instanceof HTMLElement) || !tile.parentElement?.classList.contains("tiles")) return;
  const tiles = [...tile.parentElement.querySelectorAll("button")];
  const index = [...tile.parentElement.children].indexOf(tile);
  const perRow = tiles.filter((other) => other.offsetTop === tiles[0]?.offsetTop).length;
  /** @type {Record<string, number>} */
  const targets = {
    ArrowLeft: index - 1,
    ArrowRight: index + 1,
    ArrowUp: index - perRow,
    ArrowDown: index + perRow,
    Home: 0,
    End: tiles.length - 1,
  };
  const next = tiles[targets[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  tile.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
