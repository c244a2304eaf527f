import { html, svg } from "./dom.js";
import { badge } from "./parts.js";

const [width, height, margin] = [320, 104, 14];

/** @type {Record<string, Kind>} */
const phaseKinds = { Measuring: "moving", Inconclusive: "excused", Passed: "done", Failed: "trouble" };

/** @type {(text?: string) => number} */
const parse = (text) => (text ? Number(text) : Number.NaN);

/**
 * Plots a gate's values against its limits. A bad value is a cross, and a missing one a question mark.
 * @type {(gate: MetricGate) => HTMLElement}
 */
export function gatePlot(gate) {
  const measurements = gate.measurements ?? [];
  const scale = [0, ...[gate.min, gate.max, ...measurements.map((m) => m.value)].map(parse).filter(Number.isFinite)];
  const [low, high] = [Math.min(...scale), Math.max(...scale)];
  /** @type {(value: number) => number} */
  const y = (value) => height - margin - ((value - low) / (high - low || 1)) * (height - 2 * margin);
  const points = measurements.map((m, index) => ({
    ...m,
    x: margin + (index * (width - 2 * margin)) / Math.max(1, measurements.length - 1),
    y: y(parse(m.value)),
  }));
  const line = points.map((p, index) => (p.value ? `${points[index - 1]?.value ? "L" : "M"}${p.x} ${p.y}` : "")).join("");
  const limits = Object.entries({ min: gate.min, max: gate.max }).filter(([, value]) => Number.isFinite(parse(value)));
  const latest = measurements.at(-1);
  const summary = `${gate.name}: ${measurements.map((m) => m.value ?? m.outcome).join(", ") || "no values yet"}`;
  return html(
    "figure",
    {},
    html(
      "figcaption",
      {},
      html("b", {}, gate.name),
      html("span", { class: "value" }, latest?.value ?? latest?.outcome),
      badge(phaseKinds[gate.phase] ?? "idle", gate.phase),
    ),
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary },
      svg("path", { class: "axis", d: `M0 ${y(0)}H${width}` }),
      limits.map(([name, value]) => [
        svg("path", { class: "limit", d: `M0 ${y(parse(value))}H${width}` }),
        svg("text", { x: 0, y: y(parse(value)) - 4 }, `${name} ${value}`),
      ]),
      svg("path", { class: "line", d: line }),
      points.map((p) => {
        const title = svg("title", {}, `${p.value ?? p.outcome} at ${new Date(p.time).toLocaleTimeString()}`);
        if (!p.value) return svg("text", { x: p.x, y: y(0) - 4, "text-anchor": "middle" }, "?", title);
        if (p.outcome === "Bad") return svg("path", { class: "bad", d: `M${p.x - 4} ${p.y - 4}l8 8m0-8l-8 8` }, title);
        return svg("circle", { cx: p.x, cy: p.y, r: 3 }, title);
      }),
    ),
    html("small", { class: "quiet" }, `${gate.successes ?? 0} good and ${gate.failures ?? 0} bad at this step. `, gate.message),
  );
}
