// Choosing what to review: the record's games, or a file.

import { call, warn } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { button, field, panel, segments } from "../widgets.js";

/** @type {[string, string][]} */
const JUDGES = [
  ["Sound play", "reference"],
  ["My opponents", "seated"],
];

/** @param {{game: string, match?: string, seat?: number, against?: string}} settings */
export async function startReview(settings) {
  location.hash = `#/review/${(await call("review/record", settings)).key}`;
}

/** @param {Visit} visit */
export async function sourcesPage({ root, signal }) {
  /** @type {[Game[], {games: [string, number][], matches: (Listed & {people: number[]})[], most_bytes: number}]} */
  const [known, played] = await Promise.all([call("games"), call("review/played")]);
  const games = Object.fromEntries(known.map((game) => [game.name, game]));
  let against = JUDGES[0][1];

  const whole = played.games.map(([game, deals]) =>
    row(
      games[game],
      "",
      deals,
      button("Review all", () => startReview({ game, against })),
    ),
  );
  const matches = played.matches.map(({ key, game, names, people, deals }) => {
    const buttons = people.map((seat) =>
      button(people.length > 1 ? names[seat] : "Review", () => startReview({ game, match: key, seat, against })),
    );
    return row(games[game], names.join(", "), deals, buttons);
  });

  const seat = h("input", { type: "number", min: 0, max: 5, value: 0, "aria-label": "Seat" });
  const upload = async (/** @type {File | undefined} */ file) => {
    if (!file) return;
    if (file.size > played.most_bytes) return warn(`A file may have at most ${played.most_bytes / 2 ** 20} MB.`);
    const settings = JSON.stringify({ name: file.name, seat: Number(seat.value), against });
    const content = new Blob([await file.arrayBuffer()]); // a file that can't be read mustn't look like a lost server
    location.hash = `#/review/${(await call(`review/file?${new URLSearchParams({ settings })}`, content)).key}`;
  };
  const chooser = h("input", { type: "file", change: () => upload(chooser.files?.[0]) });
  const zone = h(
    "label",
    "drop",
    chooser,
    h("b", "", "Drop a file here, or choose one"),
    "A card-envs record, or five-card draw hands as PokerStars saves them",
  );
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    const follow = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") upload(event.dataTransfer?.files[0]);
    };
    addEventListener(name, follow, { signal });
  }

  const nothing = h(
    "p",
    "faint",
    "Nothing yet. ",
    h("a", { href: "#/play" }, "Play"),
    " a few hands, and they appear here.",
  );
  const own = [
    panel("Your games", whole.length ? h("div", "list", whole) : nothing),
    matches.length > 0 && panel("Latest matches", h("div", "list", matches)),
  ];
  const method = h("p", "faint", "The coach judges a decision by what you could know, never by the cards that came.");
  const how = panel(
    "Judge against",
    segments("Judge against", JUDGES, against, (chosen) => (against = chosen)),
    method,
  );
  const file = panel("From a file", zone, field("Seat", seat, h("small", "faint", "Of a record, from 0.")));
  const columns = h("div", "two-columns", h("div", "stack", own), h("div", "stack", how, file));
  fill(root, h("div", "wide stack", h("h1", "", "Review"), columns));
}

/** @param {Game} game @param {string} who @param {number} deals @param {Child} buttons */
function row(game, who, deals, buttons) {
  return h(
    "div",
    "",
    h("b", "", game.title),
    h("span", "name", who),
    h("small", "", counted(deals, game.deal_word)),
    buttons,
  );
}
