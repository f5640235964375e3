// A game in progress. The server says which stage it is at; this shows that, and sets the pace of the agents.

import { chancesPanel, hintPanel } from "../advice.js";
import { call, Refusal, warn } from "../api.js";
import { Clock } from "../clock.js";
import { fill, h } from "../dom.js";
import { Screen } from "../screen.js";
import { recall, remember } from "../stored.js";
import { ask, button, oneAtATime, panel, primary, segments } from "../widgets.js";
import { startReview } from "./sources.js";

/** Milliseconds for an agent's move. @type {[string, number][]} */
const PACES = [
  ["Slow", 1500],
  ["Normal", 650],
  ["Fast", 150],
];
const ENDING = 4; // a result that is only watched stays for as long as this many moves

/** @param {Visit} visit */
export async function playPage({ root, parts: [key], signal }) {
  /** @type {Table} */
  let table = await call("table/show", { key }, "Opening the match");
  const [screen, clock] = [new Screen(), new Clock(signal)];
  let [pace, nearest, timer] = [recall("pace", PACES[1][1]), table.people[0] ?? 0, 0];
  let isPaused = table.people.length > 0; // those who are out are asked before the others play on
  /** This turn's hint, and how many of its clues have been given. @type {{advice: Advice, clues: number} | null} */
  let hint = null;

  /** @param {string} name @param {object} more @param {string} [doing] @returns {Promise<Table>} */
  async function send(name, more = {}, doing = undefined) {
    try {
      return await call(`table/${name}`, { key, moment: table.moment, ...more }, doing);
    } catch (error) {
      if (!(error instanceof Refusal && error.isStale)) throw error;
      if (name === "move") warn(error.message);
      return call("table/show", { key });
    }
  }

  const play = oneAtATime(async (/** @type {string} */ move) => {
    const answer = await send("move", { move }).catch((error) => {
      if (table.board?.kind === "set") show(table); // lets go of the three cards
      throw error;
    });
    if (!answer.caution) return show(answer);
    const { warning, question, better_rules } = answer.caution;
    const reply = await ask(question, h("p", "", warning), [
      "No",
      "Yes",
      ...(better_rules ? ["New game under that rule"] : []),
    ]);
    if (reply === "Yes") show(await send("move", { move, sure: true }));
    else if (better_rules && reply.startsWith("New")) await again(better_rules);
  });

  const next = oneAtATime(async () => {
    clearTimeout(timer);
    try {
      show(await send("next", {}, table.stage === "agent" ? `${table.names[table.seat]} is thinking` : undefined));
    } catch (error) {
      if (error instanceof Refusal) fill(screen.actions, h("p", "bad", error.message), primary("Try again", next));
      else throw error;
    }
  });

  const again = oneAtATime(async (options = {}) => {
    location.hash = `#/play/${(await send("again", { options }, "Dealing")).key}`;
  });

  const giveHint = oneAtATime(async () => {
    const { moment } = table;
    const advice = hint?.advice ?? (await call("table/hint", { key, moment }, "The coach is thinking"));
    if (moment !== table.moment) return;
    hint = { advice, clues: (hint?.clues ?? 0) + 1 };
    const clue = advice.clues[hint.clues - 1];
    screen.pointAt(advice.options[0].play.split(" ").slice(1, clue ? hint.clues + 1 : undefined));
    fill(screen.coach, clue ? panel("Hint", h("p", "", clue)) : hintPanel(advice, table.names));
  });

  /** @param {Table} shown */
  function show(shown) {
    if (signal.aborted) return;
    [table, hint] = [shown, null];
    const { stage, controls, choice, summary, names, seat } = table;
    if (stage === "turn" || stage === "handover") nearest = seat;
    screen.show(table, controls && { controls, play }, nearest);
    screen.element.dataset.stage = stage;
    screen.element.dataset.moment = table.moment;
    fill(screen.coach, summary ? resultPanel(summary) : choice && chancesPanel(choice, names));
    if (stage === "handover") fill(screen.message, h("b", "", table.board ? `Pass the screen to ${names[seat]}.` : ""));
    if (stage !== "turn") fill(screen.actions, waysOn());
    if (table.board?.kind === "set" || !table.board) clock.set(`${key} ${names}`, stage);
    showTools();
    clearTimeout(timer);
    if (stage === "agent" || stage === "ending") keepGoing();
  }

  function keepGoing() {
    const { stage, board, is_watched } = table;
    const hasFolded =
      board?.kind === "poker" && table.people.length > 0 && !table.people.some((seat) => board.seats[seat].in_hand);
    if (is_watched ? !isPaused : stage === "agent") {
      timer = setTimeout(next, stage === "ending" ? ENDING * pace : hasFolded ? pace / 2 : pace);
    }
  }

  function waysOn() {
    const { stage, names, seat, people, deal_word, next_player } = table;
    const review = reviewButtons(table);
    if (stage === "over") return [primary("New game", () => again()), review];
    if (stage === "handover")
      return primary(table.board ? "Show my cards" : names[seat] === "You" ? "Start" : `Start, ${names[seat]}`, next);
    if (!table.is_watched) {
      return stage === "ending" && [primary(next_player ? `Next: ${next_player}` : `Next ${deal_word}`, next), review];
    }
    const switchPause = () => {
      isPaused = !isPaused;
      show(table);
    };
    return [
      primary(isPaused ? (people.length ? "Watch the others" : "Go on") : "Pause", switchPause),
      button("Step", next, { key: "ArrowRight", disabled: !isPaused }),
      people.length > 0 && [button("New game", () => again()), review],
    ].flat();
  }

  function showTools() {
    const rules = () =>
      ask(
        `The rules of ${table.title}`,
        table.rules.map((words) => h("p", "", words)),
        ["Close"],
      );
    const setPace = (/** @type {number} */ chosen) => {
      pace = chosen;
      remember("pace", pace);
    };
    fill(
      screen.tools,
      table.board?.kind === "set" && table.people.length > 0 && clock.element,
      table.people.length < table.names.length && segments("Pace", PACES, pace, setPace),
      button("Rules", rules, { kind: "small" }),
      table.people.length > 0 &&
        button("Hint", giveHint, { key: "?", kind: "small", disabled: table.stage !== "turn" }),
    );
  }

  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    if (table.stage !== "over") navigator.sendBeacon("api/table/leave", JSON.stringify({ key }));
  });
  fill(root, screen.element);
  show(table);
}

/** @param {Table} table */
function reviewButtons({ game, key, reviewable }) {
  return reviewable.map(([seat, name]) =>
    button(reviewable.length > 1 ? `Review: ${name}` : "Review", () => startReview({ game, match: key, seat })),
  );
}

/** @param {string[][]} lines of cells */
function resultPanel(lines) {
  const rows = lines
    .filter((cells) => cells.length > 1)
    .map((cells) =>
      h(
        "tr",
        "",
        cells.map((cell) => h("td", "", cell)),
      ),
    );
  const sentences = lines.filter((cells) => cells.length === 1).map(([words]) => h("p", "lead", words));
  return panel("Result", sentences, h("table", "standings", rows));
}
