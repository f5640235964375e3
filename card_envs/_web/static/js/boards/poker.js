// The poker table: seats around the felt, with the viewer's at the bottom.

import { back, card, chosenIn, face, toggle } from "../cards.js";
import { h } from "../dom.js";
import { amount, capital, signed, tone } from "../format.js";
import { keyCap, primary } from "../widgets.js";
import { betting } from "./betting.js";

/** For each number of rivals, clockwise: where the seat and its bet lie, in percent of the table. */
// biome-ignore format: a row for each table
const PLACES = [
  [[50, 12, 50, 30]],
  [[20, 21, 31, 37], [80, 21, 69, 37]],
  [[10, 42, 28, 43], [50, 12, 50, 30], [90, 42, 72, 43]],
  [[10, 48, 28, 48], [30, 13, 35, 31], [70, 13, 65, 31], [90, 48, 72, 48]],
  [[10, 51, 28, 51], [19, 18, 31, 33], [50, 12, 50, 30], [81, 18, 69, 33], [90, 51, 72, 51]],
];
const NEAREST = [50, 81, 50, 56];

/**
 * @param {PokerBoard} board
 * @param {Seen} seen
 * @param {number} nearest the seat at the bottom
 * @param {Turn | null} turn
 * @returns {Drawn}
 */
export function poker(board, seen, nearest, turn) {
  const players = board.seats.length;
  const draw = primary("Stand pat", () => {
    const thrown = chosenIn(table);
    turn?.play(thrown.length ? `discard ${thrown.join(" ")}` : "stand");
  });

  /** @param {string} name @param {number} place */
  function choosable(name, place) {
    const [attributes, content] = face(name);
    const click = () => {
      toggle(element);
      const count = chosenIn(table).length;
      draw.children[0].textContent = count ? `Draw ${count}` : "Stand pat";
    };
    const key = String(place + 1);
    const element = h(
      "button",
      { ...attributes, click, "data-key": key, "aria-pressed": "false" },
      content,
      keyCap(key),
    );
    return element;
  }

  const seats = board.seats.map((seat, number) => {
    const [x, y, betX, betY] = [NEAREST, ...PLACES[players - 2]][(number - nearest + players) % players];
    const isMoving = number === board.turn;
    const cards = seat.cards.map(isMoving && turn?.controls.discard ? choosable : card);
    const state = [number === nearest && "nearest", isMoving && "moving", !seat.in_hand && "out", seat.won && "won"];
    return [
      h(
        "div",
        { class: ["seat", ...state], "--x": `${x}%`, "--y": `${y}%` },
        h("div", "hand", cards.length || !seat.in_hand ? cards : Array.from({ length: 5 }, back)),
        plate(seat, seen.names[number], seen.habits?.[number], number === board.button),
        h("div", "status", status(seat)),
      ),
      seat.bet > 0 && h("div", { class: "chips", "--x": `${betX}%`, "--y": `${betY}%` }, amount(seat.bet)),
    ];
  });
  const stakes = board.stakes.map((words) => h("div", "", capital(words)));
  const table = h(
    "div",
    "poker",
    h("div", "felt"),
    pots(board.pots),
    h("div", "stakes", stakes),
    thrownBy(board.seats[nearest]),
    seats,
  );
  const bet = turn?.controls.bet;
  return { table, actions: turn?.controls.discard ? draw : turn && bet && betting(bet, turn.play) };
}

/** @param {PokerSeat} seat @param {string} name @param {string | undefined} habit @param {boolean} deals */
function plate(seat, name, habit, deals) {
  return h(
    "div",
    { class: "plate", title: habit ? `${name} ${habit}` : name },
    h("span", "name", name),
    h("b", "", amount(seat.chips)),
    seat.net ? h("b", tone(seat.net), signed(seat.net)) : null,
    deals && h("span", { class: "dealer", title: "Dealer" }, "D"),
  );
}

/** @param {PokerSeat} seat */
function status({ hand, status, drew, in_hand, net }) {
  const draws = drew.map((count) => (count ? `drew ${count}` : "stood pat"));
  const course = in_hand && net === null ? [...draws, !draws.includes(status) && status] : [status];
  return [hand && h("b", "", capital(hand)), h("span", "", course.filter(Boolean).slice(-2).join(" · "))];
}

/** @param {PokerSeat} seat */
function thrownBy({ thrown }) {
  return thrown.length > 0 && h("div", "thrown", h("span", "", "Thrown"), h("div", "", thrown.map(card)));
}

/** @param {number[]} chips */
function pots([main, ...sides]) {
  const others = sides.length > 0 && h("small", "", `side ${sides.map(amount).join(", ")}`);
  return h("div", "pot", h("small", "", sides.length ? "Main pot" : "Pot"), h("b", "", amount(main)), others);
}
