// Small charts for a review.

import { h, svg } from "./dom.js";
import { amount, signed } from "./format.js";

/** A running total, from nought. @param {number[]} totals @param {string} label */
export function lineChart(totals, label) {
  const values = [0, ...totals];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const y = (/** @type {number} */ value) => (100 * (high - value)) / (high - low || 1);
  const points = values.map((value, place) => `${(100 * place) / totals.length},${y(value)}`).join(" ");
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("polygon", { points: `${points} 100,${y(0)}` }),
    svg("path", { d: `M0 ${y(0)}H100` }),
    svg("polyline", { points }),
  );
  return h("div", "line-chart", h("div", "axis", h("small", "", signed(high)), h("small", "", signed(low))), plot);
}

/** @param {[string, number][]} columns a label and a height each */
export function columnChart(columns) {
  const most = Math.max(...columns.map(([, value]) => value)) || 1;
  const column = (/** @type {[string, number]} */ [label, value]) =>
    h("div", "", h("small", "", amount(value)), h("span", { "--share": value / most }), h("small", "faint", label));
  return h("div", "column-chart", columns.map(column));
}
