// The board of SET: three rows, like the three rows of keys that choose its cards.

import { chosenIn, shapes, toggle } from "../cards.js";
import { h } from "../dom.js";
import { keyCap } from "../widgets.js";

const KEYS = "qazwsxedcrfvtgbyhnujmik,"; // column by column
const ROWS = 3;

/** @param {SetBoard} board @param {Turn | null} turn @returns {Drawn} */
export function set(board, turn) {
  const fitsKeys = board.places.length <= KEYS.length;
  const cards = board.places.map((card, place) => {
    if (!card) return h("span", "");
    const key = turn && fitsKeys ? KEYS[place] : "";
    const click = () => {
      toggle(element);
      const chosen = chosenIn(table);
      if (chosen.length === turn?.controls.claim) turn.play(`claim ${chosen.join(" ")}`);
    };
    const element = h(
      "button",
      {
        class: ["set-card", card.colour],
        disabled: !turn,
        click,
        "data-key": key,
        "data-card": card.name,
        "data-id": `place ${place}`,
        "aria-label": `${place + 1}: ${spoken(card)}`,
        "aria-pressed": String(board.picked.includes(card.name)),
      },
      h("small", "place", place + 1),
      shapes(card),
      card.colour && h("small", "colour", card.colour),
      keyCap(key),
    );
    return element;
  });
  const columns = Math.min(Math.max(Math.ceil(cards.length / ROWS), ROWS), KEYS.length / ROWS);
  const table = h("div", "set felt", h("div", { class: fitsKeys && "by-column", "--columns": columns }, cards));
  return { table };
}

/**
 * A sentence, with a drawing for the name of each card that has left the board.
 * @param {string} text @param {Board | null} board
 */
export function withCards(text, board) {
  if (board?.kind !== "set") return text;
  return text.split(/\b/).map((word) => {
    const card = board.taken.find(({ name }) => name === word);
    return card
      ? h("span", { class: ["set-card", card.colour], role: "img", title: spoken(card) }, shapes(card))
      : word;
  });
}

/** @param {SetCard} card */
const spoken = ({ number, fill, colour, shape }) => [number, fill, colour, shape].filter(Boolean).join(" ");
