// A solved spot as pictures: a tile for each class of hand, with its moves or with both players' share of it.

import { h } from "./dom.js";
import { percent, worth } from "./format.js";

const DRAWS = ["#3f9d6e", "#2aa3b8", "#d9a521", "#e0762f", "#c2477f", "#7a5ad0"]; // by the number of cards
const SELDOM = 0.0005;

/** Blue to fold, green to stay, and from orange to dark red as a bet grows. @param {string[]} moves */
export function coloursOf(moves) {
  const bets = moves.filter((move) => /^(bet|raise|all-in)/.test(move));
  return moves.map((move) => {
    const [verb, ...rest] = move.split(" ");
    if (verb === "discard") return DRAWS[Number(rest[0]) || rest.length];
    if (!bets.includes(move)) return verb === "fold" ? "#4f86c6" : DRAWS[0];
    const size = bets.length > 1 ? bets.indexOf(move) / (bets.length - 1) : 0.5;
    return `oklch(${78 - 32 * size}% 0.155 ${72 - 70 * size})`;
  });
}

/** @param {number} share */
export const fine = (share) => (share < SELDOM ? "0%" : `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`);

/** @param {Spot} spot @param {number} place of a class */
export const isPossible = ({ ranges, values }, place) =>
  ranges.some((range) => range[place] > 0) || values[place].some((value) => value !== null);

/**
 * @param {Spot} spot
 * @param {boolean} showsRanges
 * @param {(place: number) => void} choose
 */
export function classGrid(spot, showsRanges, choose) {
  const { classes, moves, strategy, values, ranges, seat, in_hand } = spot;
  const [colours, most] = [coloursOf(moves), Math.max(...ranges.flat())];

  /** @param {number} place */
  function mix(place) {
    const parts = strategy[place].map((chance, move) => h("i", { "--share": chance, "--colour": colours[move] }));
    const value = values[place].reduce(
      (/** @type {number} */ sum, each, move) => sum + (each ?? 0) * strategy[place][move],
      0,
    );
    return h("span", "line", h("span", "mix", parts), spot.solved && h("small", "", worth(value)));
  }

  /** @param {number} place */
  const shares = (place) =>
    in_hand.map((each) => {
      const length = h("span", { class: `bar seat-${each}`, "--share": ranges[each][place] / most });
      return h("span", "line thin", length, h("small", "", fine(ranges[each][place])));
    });

  const tiles = classes.map((name, place) => {
    const holders = showsRanges || seat === null ? in_hand : [seat];
    const isHeld = holders.some((each) => ranges[each][place] > 1e-7);
    const told = moves.map((move, at) => `${move} ${percent(strategy[place][at])}`).join(", ");
    const attributes = {
      class: ["class", !isHeld && "absent"],
      "data-class": place,
      title: `${name}: ${told}`,
      click: () => choose(place),
    };
    return (
      isPossible(spot, place) &&
      h("button", attributes, h("span", "name", name), showsRanges ? shares(place) : mix(place))
    );
  });
  return h("div", "classes", tiles);
}

/** @param {string[]} moves @param {number[]} chances @param {(number | null)[]} values */
export function moveTable(moves, chances, values) {
  const colours = coloursOf(moves);
  const rows = moves.map((move, at) => {
    const length = h("span", { class: "bar", "--share": chances[at], "--colour": colours[at] });
    const value = h("td", "number", values[at] === null ? "" : worth(values[at]));
    return h(
      "tr",
      "",
      h("th", { scope: "row" }, move),
      h("td", "wide", length),
      h("td", "number", percent(chances[at])),
      value,
    );
  });
  const headings = [h("th", "", "Move"), h("th", { colspan: 2 }, "How often"), h("th", "number", "Chips")];
  return h("table", "options", h("thead", "", h("tr", "", headings)), h("tbody", "", rows));
}
