// Choosing a game and who plays it.

import { call } from "../api.js";
import { card, shapes } from "../cards.js";
import { fill, h } from "../dom.js";
import { capital, counted } from "../format.js";
import { recall, remember } from "../stored.js";
import { button, field, oneAtATime, optionFields, panel, primary, segments } from "../widgets.js";

const PERSON = "human";
/** @type {Record<string, string[]>} */
const EMBLEMS = {
  draw: ["As", "Ah", "Kd"],
  poker: ["9c", "Tc", "Jc"],
  27: ["K", "9", "5"],
  kuhn: ["J", "Q", "K"],
  leduc: ["Qs", "Qh"],
};

/** @typedef {{seats: {who: string, name: string}[], level: string, options: Record<string, unknown>}} Setup */

/** @param {Visit} visit */
export async function lobbyPage({ root }) {
  /** @type {Lobby} */
  const lobby = await call("lobby", {}, "Loading the games");
  const form = h("div", "");
  const choose = (/** @type {Game} */ game) => {
    remember("game", game.name);
    fill(form, setupPanel(game, lobby.levels));
  };
  const chosen = lobby.games.find(({ name }) => name === recall("game", "draw")) ?? lobby.games[0];
  const tiles = lobby.games.map((game) =>
    h(
      "label",
      "tile",
      h("input", { type: "radio", name: "game", checked: game === chosen, change: () => choose(game) }),
      emblem(game.name),
      h("span", "", h("b", "", game.title), h("small", "", game.about)),
    ),
  );
  choose(chosen);
  const games = h("div", { class: "tiles", role: "radiogroup", "aria-label": "Game" }, tiles);
  const kept = h("p", "faint small", "Every finished hand or game is kept in ", h("code", "", lobby.record));
  fill(root, h("div", "two-columns lobby", games, h("div", "stack", form, unfinished(lobby), kept)));
}

/** @param {string} game */
function emblem(game) {
  const striped = h("span", "set-card", shapes({ number: "2", fill: "striped", shape: "triangle" }));
  return h(
    "span",
    { class: "emblem", "aria-hidden": "true" },
    game === "set" ? striped : (EMBLEMS[game] ?? ["?"]).map(card),
  );
}

/** @param {Lobby} lobby */
function unfinished({ unfinished, games }) {
  const rows = unfinished.map(({ key, game: name, names, deals }) => {
    const game = games.find((each) => each.name === name);
    const progress = deals ? `${counted(deals, game?.deal_word ?? "deal")} played` : "just begun";
    return h(
      "a",
      { href: `#/play/${key}` },
      h("b", "", game?.title),
      h("span", "name", names.join(", ")),
      h("small", "", progress),
    );
  });
  return rows.length > 0 && panel("Go on with", h("div", "list", rows));
}

/** @param {Game} game @param {string[]} levels */
function setupPanel(game, levels) {
  /** @type {Setup} */
  const setup = recall(`setup ${game.name}`, { seats: [{ who: PERSON, name: "" }], level: "normal", options: {} });
  /** @type {[string, string][]} */
  const named = levels.map((level) => [capital(level), level]);
  const players = [["Person", PERSON], ...named, ...game.agents.map((name) => [name, name])];
  const seed = h("input", { type: "number", min: 0, placeholder: "random", "aria-label": "Seed" });
  const element = panel("");

  /** @param {number} size */
  function resize(size) {
    setup.seats = Array.from({ length: size }, (_, place) => setup.seats[place] ?? { who: setup.level, name: "" });
    for (const seat of setup.seats) if (!players.some(([, who]) => who === seat.who)) seat.who = setup.level;
    render();
  }

  /** @param {string} level */
  function setLevel(level) {
    for (const seat of setup.seats) if (seat.who !== PERSON) seat.who = level;
    setup.level = level;
    render();
  }

  /** @param {Setup["seats"][number]} seat @param {number} place */
  function seatRow(seat, place) {
    const label = `Seat ${place + 1}`;
    const change = () => {
      seat.who = who.value;
      render();
    };
    const options = players.map(([name, value]) => h("option", { value, selected: value === seat.who }, name));
    const who = h("select", { "aria-label": label, "data-id": label, change }, options);
    const input = () => (seat.name = name.value);
    const name = h("input", {
      type: "text",
      value: seat.name,
      placeholder: "Name",
      "aria-label": `Name in ${label}`,
      maxlength: 40,
      input,
    });
    return h("div", "row", who, seat.who === PERSON && name);
  }

  const start = oneAtATime(async (/** @type {boolean} */ isWatched) => {
    remember(`setup ${game.name}`, setup);
    const seats = setup.seats.map((seat) => (isWatched && seat.who === PERSON ? { who: setup.level } : seat));
    const settings = { game: game.name, seats, options: setup.options, seed: seed.value ? Number(seed.value) : null };
    location.hash = `#/play/${(await call("table/new", settings, "Dealing")).key}`;
  });

  function render() {
    const hasPeople = setup.seats.some(({ who }) => who === PERSON);
    const watch = hasPeople && button("Watch agents", () => start(true));
    const go = primary(hasPeople ? "Play" : "Watch", () => start(false));
    /** @type {[string, number][]} */
    const sizes = game.sizes.map((size) => [String(size), size]);
    fill(
      element,
      h("header", "", h("h1", "", game.title), h("div", "row", watch, go)),
      sizes.length > 1 && field("Players", segments("Players", sizes, setup.seats.length, resize)),
      setup.seats.length > 1 && field("Level", segments("Level", named, setup.level, setLevel)),
      optionFields(game.choices, setup.options),
      field("Seats", h("div", "seats", setup.seats.map(seatRow))),
      field("Seed", seed, h("small", "faint", "The same seed deals the same cards.")),
    );
  }

  resize(setup.seats.length > 1 ? setup.seats.length : game.players);
  return element;
}
