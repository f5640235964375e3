// Studying a solution. The address holds the game, its options, the line and the chosen hand.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { amount, capital, percent, worth } from "../format.js";
import { classGrid, coloursOf, fine, isPossible, moveTable } from "../strategy.js";
import { field, keyCap, panel, segments } from "../widgets.js";

const NOT_OPTIONS = ["line", "hand", "view"];

/** @param {Visit} visit */
export async function studyPage({ root, parts: [name = "draw"], query }) {
  const line = query.get("line")?.split(",") ?? [];
  const given = [...query].filter(([key]) => !NOT_OPTIONS.includes(key));
  const options = Object.fromEntries(given.map(([key, text]) => [key, /^\d+$/.test(text) ? Number(text) : text]));
  const where = { game: name, options, line };
  /** @type {[Game[], Spot]} */
  const [games, spot] = await Promise.all([call("games"), call("study/spot", where, "Solving")]);
  const [grid, detail, hand] = [h("div", ""), h("div", ""), h("div", "")];

  /** This address with some of its parts changed, or left out if empty. @param {Record<string, unknown>} changes */
  function address(changes) {
    const entries = Object.entries({ ...Object.fromEntries(query), ...changes }).map(([key, value]) => [
      key,
      String(value),
    ]);
    return `#/study/${name}?${new URLSearchParams(entries.filter(([, text]) => text))}`;
  }

  /** For what needs no new solve. @param {string} key @param {string} value */
  function note(key, value) {
    query.set(key, value);
    history.replaceState(null, "", address({}));
    fill(steps, path(spot, address), nextMoves(spot, address, typedMove));
  }

  /** @param {number} place */
  function showClass(place) {
    for (const tile of grid.querySelectorAll(".class"))
      tile.ariaPressed = String(tile.getAttribute("data-class") === String(place));
    const shares = spot.in_hand.map((seat) => `${fine(spot.ranges[seat][place])} of seat ${seat}'s range`).join(", ");
    const moves = spot.seat !== null && moveTable(spot.moves, spot.strategy[place], spot.values[place]);
    fill(detail, panel("Class", h("p", "lead", capital(spot.classes[place])), h("p", "faint", `${shares}.`), moves));
  }

  /** @param {string} view */
  function showGrid(view) {
    const showsRanges = view === "ranges" || spot.seat === null;
    const legend = spot.in_hand.map((seat) => h("span", `legend seat-${seat}`, `Seat ${seat}`));
    const views = segments(
      "View",
      [
        ["Strategy", ""],
        ["Ranges", "ranges"],
      ],
      view,
      (chosen) => {
        note("view", chosen);
        showGrid(chosen);
      },
    );
    const key = showsRanges
      ? h("span", "row", legend)
      : h("small", "faint", "Each class's moves and its value in chips. Pale ones don't get here.");
    fill(grid, panel("", h("header", "", spot.seat !== null && views, key), classGrid(spot, showsRanges, showClass)));
  }

  /** @param {string} cards */
  async function showHand(cards) {
    const answer = cards && (await call("study/hand", { ...where, cards }, "Solving"));
    note("hand", cards);
    fill(hand, answer && moveTable(answer.moves, answer.chances, answer.values));
    if (answer) showClass(answer.class);
  }

  /** A bare number is a size. An illegal move is refused before the address changes. @param {string} typed */
  async function typedMove(typed) {
    const verb = /^\d+$/.test(typed) && spot.legal.find((words) => /^(bet|raise|discard) N/.test(words))?.split(" ")[0];
    const after = await call("study/spot", { ...where, line: [...line, verb ? `${verb} ${typed}` : typed] }, "Solving");
    location.hash = address({ line: after.line.join(",") });
  }

  const steps = panel("", path(spot, address), nextMoves(spot, address, typedMove));
  const example = spot.stacks ? "As Ad 9c 5h 2d" : spot.classes[0];
  const cards = entry("Your cards", `${example}, then Enter`, query.get("hand") ?? "", showHand);
  const solvable = games.filter(({ can_solve }) => can_solve);
  const side = [
    detail,
    spot.seat !== null && panel("A hand of your choice", cards, hand),
    panel("This spot", facts(spot)),
  ];
  fill(root, h("div", "study", tableChoices(solvable, name, options, address), steps, h("aside", "", side), grid));
  showGrid(query.get("view") ?? "");
  const range = spot.ranges[spot.seat ?? spot.in_hand[0]];
  showClass(range.findIndex((share, place) => share === Math.max(...range) && isPossible(spot, place)));
  if (spot.seat !== null && cards.value) showHand(cards.value);
}

/** @param {string} label @param {string} placeholder @param {string} value @param {(typed: string) => unknown} send */
function entry(label, placeholder, value, send) {
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter") send(input.value.trim());
  };
  const input = h("input", { type: "text", "aria-label": label, placeholder, value, spellcheck: "false", keydown });
  return input;
}

/** @typedef {(changes: Record<string, unknown>) => string} Address */

/** @param {Spot} spot @param {Address} address */
function path({ line, movers, seat, moves }, address) {
  const links = ["the deal", ...line].map((words, at) => {
    const who = at ? (movers[at - 1] === null ? "Card" : `Seat ${movers[at - 1]}`) : "Start";
    const state = { "aria-current": at === line.length && "step", "data-key": at === line.length - 1 && "ArrowLeft" };
    return h("a", { href: address({ line: line.slice(0, at).join(",") }), ...state }, h("small", "", who), words);
  });
  const next = seat === null ? (moves.length ? "The public card" : "The hand is over") : `Seat ${seat} to move`;
  return h("div", "path", links, h("h1", "", next));
}

/** @param {Spot} spot @param {Address} address @param {(typed: string) => unknown} typedMove */
function nextMoves({ moves, line, seat, ranges, strategy, legal }, address, typedMove) {
  const colours = coloursOf(moves);
  const links = moves.map((move, at) => {
    const often =
      seat !== null && percent(ranges[seat].reduce((sum, share, place) => sum + share * strategy[place][at], 0));
    const key = at < 9 ? String(at + 1) : "";
    const attributes = {
      class: "button",
      href: address({ line: [...line, move].join(",") }),
      "data-key": key,
      "--colour": colours[at],
    };
    return h("a", attributes, h("span", "", capital(move), h("small", "", often)), keyCap(key));
  });
  const sized = legal.find((words) => /^(bet|raise) N/.test(words));
  const other = sized && entry("Another size", `Or any size, ${sized.match(/\d+ to \d+/)?.[0] ?? ""}`, "", typedMove);
  return links.length > 0 && h("div", "moves", links, other);
}

/** @param {Spot} spot */
function facts({ pot, stacks, value, exploitability, solved, off_path }) {
  const rows = [
    [stacks ? "The button" : "First to speak", "seat 0"],
    ["Pot", amount(pot)],
    ["Chips left", stacks?.map(amount).join(" / ")],
    ["Value to the mover", value !== null && worth(value)],
    ["Exploitability, in chips", exploitability?.toFixed(3)],
  ].filter(([, figure]) => figure);
  return [
    h(
      "table",
      "options",
      rows.map(([label, figure]) => h("tr", "", h("th", { scope: "row" }, label), h("td", "number", figure))),
    ),
    !solved &&
      h("p", "against differs", "With more than two in the hand nothing is solved: this is how trained plays."),
    off_path &&
      h(
        "p",
        "against differs",
        "The solution never makes a move of this line, so that move leaves its player's range as it was.",
      ),
  ];
}

/** @param {Game[]} games @param {string} name @param {Record<string, unknown>} options @param {Address} address */
function tableChoices(games, name, options, address) {
  const game = games.find((each) => each.name === name);
  const change = (/** @type {string} */ option, /** @type {unknown} */ value) =>
    (location.hash = address({ [option]: value, line: "" }));
  const players = {
    option: "players",
    label: "Players",
    values: game?.sizes.map((size) => [String(size), size]),
    usual: 2,
  };
  const choices = /** @type {Choice[]} */ ([players, ...(game?.choices ?? [])]).filter(
    ({ option, values }) => option !== "episode" && values?.length > 1,
  );
  const fields = choices.map(({ option, label, values, usual }) => {
    const chosen = options[option] ?? usual;
    if (option === "stacks")
      return field(
        label,
        entry(label, "", String(chosen), (typed) => change(option, typed)),
      );
    return field(
      label,
      menu(label, values, chosen, (value) => change(option, value)),
    );
  });
  const titles = games.map((each) => /** @type {[string, string]} */ ([each.title, each.name]));
  const which = menu("Game", titles, name, (chosen) => (location.hash = `#/study/${chosen}`));
  return h("div", "row choices", field("Game", which), fields);
}

/** @param {string} label @param {[string, unknown][]} values @param {unknown} chosen @param {(value: unknown) => unknown} choose */
function menu(label, values, chosen, choose) {
  const options = values.map(([name, value]) => h("option", { selected: value === chosen }, name));
  const select = h("select", { "aria-label": label, change: () => choose(values[select.selectedIndex][1]) }, options);
  return select;
}
