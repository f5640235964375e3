// The table of 27 points: a row for each player, and what is left in the pool.

import { card, face } from "../cards.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { keyCap } from "../widgets.js";

/** @param {Points27Board} board @param {Seen} seen @param {Turn | null} turn @returns {Drawn} */
export function points27(board, seen, turn) {
  /** @param {string} name @param {number} place */
  function discardable(name, place) {
    const [attributes, content] = face(name);
    const [move, key] = [turn?.controls.cards?.[name] ?? "", String(place + 1)];
    const action = { click: () => turn?.play(move), "data-key": key, "aria-label": move };
    return h("button", { ...attributes, ...action }, content, keyCap(key));
  }

  const rows = board.seats.map(({ seat, cards, total, distance, on_target, games_won }) =>
    h(
      "div",
      { class: ["player", seat === board.turn && "moving", on_target && "won"] },
      h(
        "div",
        "who",
        h("b", "name", seen.names[seat]),
        games_won > 0 && h("small", "", `won ${counted(games_won, "game")}`),
      ),
      h(
        "div",
        "hand",
        cards.map(turn && seat === board.turn ? discardable : card),
        Array.from({ length: board.rounds - cards.length }, () => h("span", "card gap")),
      ),
      h("div", "total", h("b", "", total), h("small", "", distance)),
    ),
  );
  const pool = board.pool.map(([name, left]) =>
    h("span", { class: !left && "gone", title: `${left} left` }, h("b", "", name), h("small", "", `×${left}`)),
  );
  const table = h("div", "points felt", rows, h("div", "pool", h("small", "", "Pool"), pool));
  const canDiscard = Object.keys(turn?.controls.cards ?? {}).length > 0;
  return { table, actions: canDiscard && h("span", "faint", "or click one of your cards to discard it") };
}
