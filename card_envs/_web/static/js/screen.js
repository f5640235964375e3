// What every page with a table shares: a heading, the board, a row of actions, and a side with the history.

import { points27 } from "./boards/points27.js";
import { poker } from "./boards/poker.js";
import { set, withCards } from "./boards/set.js";
import { fill, h } from "./dom.js";
import { capital, counted } from "./format.js";
import { button, panel } from "./widgets.js";

/** @type {Record<string, string>} */
const TONES = { green: "good", red: "bad" };

export class Screen {
  heading = h("div", "heading");
  tools = h("div", "row tools");
  board = h("div", "board");
  message = h("div", { class: "message", role: "status" });
  actions = h("div", "actions");
  coach = h("div", { class: "coach", "aria-live": "polite" });
  history = h("div", { class: "history", tabindex: 0, role: "group", "aria-label": "History" });
  element = h(
    "div",
    "screen",
    h("section", "", h("header", "", this.heading, this.tools), this.board, this.message, this.actions),
    h("aside", "", this.coach, panel("History", this.history)),
  );

  /**
   * @param {Seen} seen
   * @param {Turn | null} turn
   * @param {number} nearest the seat at the bottom
   */
  show(seen, turn, nearest = seen.viewers[0] ?? 0) {
    const { board, news, outcome } = seen;
    const { table, actions } = draw(seen, turn, nearest);
    const before = new Set(
      [...this.board.querySelectorAll("[data-card]")].map((each) => each.getAttribute("data-card")),
    );
    for (const each of table.querySelectorAll("[data-card]")) {
      each.classList.toggle("dealt", !before.has(each.getAttribute("data-card")));
    }
    fill(this.heading, h("h1", "", seen.title), board && h("span", "", facts(board).map(capital).join(" · ")));
    fill(this.board, table);
    const last = news.at(-1);
    const told = (/** @type {News} */ { text, tone }) => h("p", TONES[tone] ?? "", withCards(text, board));
    fill(this.message, outcome?.map((words) => h("b", "", words)) ?? (last && told(last)));
    const buttons = turn?.controls.buttons.map(({ label, move, key }) =>
      button(capital(label), () => turn.play(move), { key }),
    );
    fill(this.actions, buttons, actions);
    const lines = news.map((each, at) => [
      each.topic !== news[at - 1]?.topic && each.topic && h("h3", "", each.topic),
      told(each),
    ]);
    fill(this.history, h("div", "", lines.length ? lines : h("p", "faint", "Nothing has happened yet.")));
  }

  /** @param {string[]} names of cards */
  pointAt(names) {
    for (const each of this.board.querySelectorAll("button[data-card]")) {
      each.classList.toggle("hinted", names.includes(each.getAttribute("data-card") ?? ""));
    }
  }
}

/** @param {Board} board */
function facts(board) {
  return board.kind === "set" ? [`${counted(board.found, "SET")} found`, ...board.stage] : board.stage;
}

/** @param {Seen} seen @param {Turn | null} turn @param {number} nearest @returns {Drawn} */
function draw(seen, turn, nearest) {
  const { board } = seen;
  if (board?.kind === "poker") return poker(board, seen, nearest, turn);
  if (board?.kind === "set") return set(board, turn);
  if (board?.kind === "points27") return points27(board, seen, turn);
  const texts = board?.texts.map(([seat, text]) => panel(`${seen.names[seat]} (seat ${seat})`, h("pre", "", text)));
  return {
    table: h(
      "div",
      "plain felt",
      texts?.length ? texts : h("p", "lead", board ? "The cards are face down." : "The clock starts when you do."),
    ),
  };
}
