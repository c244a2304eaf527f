import { html } from "./dom.js";
import { badge, chips, kindOf, matches, progress, table } from "./parts.js";

/** @type {Kind[]} */
const urgency = ["trouble", "excused", "moving", "idle", "done"];

/** @type {(title: string, summary: string, content: Child) => Child} */
const listPage = (title, summary, content) => [
  html("div", { class: "title" }, html("h1", {}, title), html("span", { class: "quiet" }, summary)),
  html("section", { class: "card list" }, content),
];

/** @type {(boards: Board[], filter: string) => Child} */
export function releasesPage(boards, filter) {
  const rows = boards
    .filter((board) => matches(filter, { name: `${board.namespace}/${board.name}` }))
    .sort((a, b) => urgency.indexOf(kindOf(a.status)) - urgency.indexOf(kindOf(b.status)))
    .map(({ namespace, name, status }) => [
      html("a", { id: `open-${namespace}/${name}`, href: `#/releases/${namespace}/${name}` }, `${namespace}/${name}`),
      badge(kindOf(status), status.phase ?? "Pending"),
      status.release ?? "–",
      html(
        "span",
        { class: "share" },
        progress(status.clusters.updated, status.clusters.total, "Clusters updated"),
        `${status.clusters.updated} of ${status.clusters.total}`,
      ),
      html("span", { class: "quiet" }, status.message),
    ]);
  const empty = html("p", { class: "quiet" }, boards.length ? "No release matches the filter." : "The hub has no FleetRollout yet.");
  const waiting = boards.filter((board) => board.status.phase === "Paused").length;
  return listPage(
    "Releases",
    `${boards.length} in all, ${waiting} waiting for a person`,
    rows.length ? table(["FleetRollout", "Phase", "Release", "Updated", "Message"], rows) : empty,
  );
}

/** @type {(members: Member[], filter: string) => Child} */
export function clustersPage(members, filter) {
  const rows = members
    .filter((member) => matches(filter, member))
    .sort((a, b) => Number(a.ready) - Number(b.ready) || Number(b.suspended) - Number(a.suspended))
    .map((member) => [
      member.name,
      [member.ready ? badge("done", "Ready") : badge("trouble", "Unreachable"), member.suspended && badge("excused", "Suspended")],
      chips(member.labels),
      html("span", { class: "quiet" }, member.message),
    ]);
  const empty = html("p", { class: "quiet" }, members.length ? "No cluster matches the filter." : "Add one with kubectl fleetroll join.");
  const away = members.filter((member) => !member.ready).length;
  return listPage(
    "Clusters",
    `${members.length} in all, ${away} unreachable`,
    rows.length ? table(["Cluster", "State", "Labels", "Message"], rows) : empty,
  );
}
