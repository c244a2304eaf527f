import { call, messageOf } from "./api.js";
import { confirmAction } from "./confirm.js";
import { byID, show } from "./dom.js";
import { clustersPage, releasesPage } from "./lists.js";
import { mark } from "./parts.js";
import { clusterDetail, releasePage } from "./release.js";
import { moveAmongTiles } from "./waves.js";

// A release is served from watches. A list is read from the hub each time.
const [releaseInterval, listInterval] = [1000, 3000];

const page = byID("page", HTMLElement);
const filter = byID("filter", HTMLInputElement);
const detail = byID("detail", HTMLDialogElement);
const outcome = byID("outcome", HTMLElement);

/** @type {{board?: Board, render: (filter: string) => Child}} */
let shown = { render: () => [] };
let detailed = "";
// Only the latest round of polling draws, and goes on.
let round = 0;

function draw() {
  show(page, shown.render(filter.value.trim().toLowerCase()));
  if (shown.board && detailed) show(byID("detail-body", HTMLElement), clusterDetail(shown.board, detailed));
}

/** @type {() => Promise<typeof shown>} */
async function load() {
  const path = location.hash.match(/^#\/(releases\/[a-z0-9-]+\/[a-z0-9][a-z0-9.-]*)$/)?.[1];
  if (path) {
    /** @type {Board} */
    const board = await call(path);
    return { board, render: (text) => releasePage(board, text) };
  }
  if (location.hash === "#/clusters") {
    /** @type {Member[]} */
    const members = await call("clusters");
    return { render: (text) => clustersPage(members, text) };
  }
  /** @type {Board[]} */
  const boards = await call("releases");
  return { render: (text) => releasesPage(boards, text) };
}

async function poll() {
  const own = ++round;
  if (document.hidden) return;
  const next = await load().catch(messageOf);
  if (own !== round) return;
  const isLive = typeof next !== "string";
  if (isLive) shown = next;
  show(byID("stale", HTMLElement), !isLive && `This page is not up to date: ${next}`);
  show(byID("live", HTMLElement), mark(isLive ? "ready" : "trouble"), isLive ? "Live" : "Not live");
  document.title = shown.board ? `${shown.board.name}: ${shown.board.status.phase ?? "Pending"} · Fleetroll` : "Fleetroll";
  setTimeout(() => own === round && poll(), shown.board ? releaseInterval : listInterval);
  draw();
}

function navigate() {
  const isClusters = location.hash === "#/clusters";
  byID("to-clusters", HTMLElement).ariaCurrent = isClusters ? "page" : null;
  byID("to-releases", HTMLElement).ariaCurrent = isClusters ? null : "page";
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  shown = { render: () => [] };
  filter.value = "";
  show(outcome);
  draw();
  poll();
}

page.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || !shown.board) return;
  const action = shown.board.actions?.find((action) => action === target.dataset.action);
  if (action) {
    confirmAction(action, shown.board, (message) => {
      show(outcome, message);
      poll();
    });
  } else if (target.dataset.cluster) {
    detailed = target.dataset.cluster;
    draw();
    detail.showModal();
    // The cluster may have moved to another lane meanwhile.
    detail.onclose = () => document.getElementById(target.id)?.focus();
  }
});
page.addEventListener("keydown", moveAmongTiles);
filter.addEventListener("input", draw);
document.addEventListener("visibilitychange", poll);
window.addEventListener("hashchange", navigate);
navigate();
