// The coach's advice and verdicts, and an agent's chances. All words and numbers are the server's.

import { h } from "./dom.js";
import { capital, percent, worth } from "./format.js";
import { bar, panel } from "./widgets.js";

const SELDOM = 0.005;

/** @param {Advice} advice @param {string[]} names */
export const hintPanel = (advice, names) =>
  panel("Hint", h("p", "lead", capital(advice.best)), reasons(advice, names, ""));

/** @param {Verdict} verdict @param {string[]} names */
export const verdictPanel = (verdict, names) =>
  panel("Coach", h("p", `verdict ${verdict.grade}`, verdict.words), reasons(verdict, names, verdict.played));

/** @param {NonNullable<Table["choice"]>} choice @param {string[]} names */
export function chancesPanel({ seat, played, chances }, names) {
  const rows = chances.slice(0, 8).map(([move, chance]) => chanceRow(move, chance, move === played));
  return panel("Chances", h("p", "lead", `${names[seat]}: ${played}`), h("table", "options", rows));
}

/** @param {string} move @param {number} chance @param {boolean} isPlayed @param {...Child} more */
function chanceRow(move, chance, isPlayed, ...more) {
  const cells = [h("td", "wide", bar(chance)), h("td", "number", percent(chance))];
  return h("tr", { class: isPlayed && "played" }, h("th", { scope: "row" }, move), cells, ...more);
}

/** @param {Advice} advice @param {string[]} names @param {string} played */
function reasons({ options, why, table, rivals, unit, method }, names, played) {
  const rows = options.map(({ move, chance, value, note }) => [
    chanceRow(move, chance, move === played, h("td", "number", worth(value))),
    note && h("tr", "note", h("td", { colspan: 4 }, note)),
  ]);
  const headings = [h("th", "", "Move"), h("th", { colspan: 2 }, "How often"), h("th", "number", capital(unit))];
  return [
    why.map((words) => h("p", "", words)),
    table && h("p", { class: ["against", table.differs && "differs"] }, table.words),
    h("table", "options", h("thead", "", h("tr", "", headings)), h("tbody", "", rows)),
    rivals.map(({ seat, holds }) => {
      const likely = Object.entries(holds).filter(([, share]) => share > SELDOM);
      const range = h(
        "table",
        "options",
        likely.map(([hand, share]) => chanceRow(hand, share, false)),
      );
      return h("details", { open: rivals.length === 1 }, h("summary", "", `What ${names[seat]} may hold`), range);
    }),
    h("p", "faint small", method),
  ];
}
