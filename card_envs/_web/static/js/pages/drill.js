// Drills: decisions to make, each graded at once, and a score.

import { verdictPanel } from "../advice.js";
import { call, Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { Screen } from "../screen.js";
import { recall, remember } from "../stored.js";
import { field, oneAtATime, optionFields, panel, primary, segments } from "../widgets.js";

/** @param {number[]} numbers @returns {[string, number][]} */
const named = (numbers) => numbers.map((number) => [String(number), number]);

/** @param {{game: string, count: number, options?: object, review?: string}} settings */
export async function startDrill(settings) {
  location.hash = `#/drill/${(await call("drill/new", settings)).key}`;
}

/** @param {Visit} visit */
export async function newDrillPage({ root }) {
  /** @type {Game[]} */
  const games = await call("games");
  let count = 10;

  /** @param {Game} game */
  function show(game) {
    remember("drill", game.name);
    /** @type {Record<string, unknown>} */
    const options = game.players > 2 ? { players: 2 } : {};
    const sizes = { option: "players", label: "Players", values: named(game.sizes), usual: 2 };
    const choices = [
      ...(game.players > 2 ? [sizes] : []),
      ...game.choices.filter(({ option }) => option !== "episode"),
    ];
    const form = panel(
      "",
      h("h1", "", "Drill"),
      h(
        "p",
        "faint",
        "Decisions worth thinking about, each graded at once. To drill your own mistakes, ",
        h("a", { href: "#/review" }, "review"),
        " a game first.",
      ),
      field(
        "Game",
        segments(
          "Game",
          games.map((each) => [each.title, each]),
          game,
          show,
        ),
      ),
      optionFields(choices, options),
      field(
        "Questions",
        segments("Questions", named([5, 10, 20, 50]), count, (chosen) => (count = chosen)),
      ),
      field(
        "",
        primary("Start", () => startDrill({ game: game.name, count, options })),
      ),
    );
    fill(root, h("div", "narrow", form));
  }

  show(games.find(({ name }) => name === recall("drill", "draw")) ?? games[0]);
}

/** @param {Visit} visit */
export async function drillPage({ root, parts: [key] }) {
  const screen = new Screen();

  const next = oneAtATime(async () => {
    /** @type {Drill} */
    const drill = await call("drill/show", { key }, "Finding a decision");
    const { question } = drill;
    if (!question) return fill(root, scorePanel(drill));

    const play = oneAtATime(async (/** @type {string} */ move) => {
      /** @type {Drill & {verdict: Verdict}} */
      let graded;
      try {
        graded = await call("drill/answer", { key, number: question.number, move }, "The coach is thinking");
      } catch (error) {
        if (error instanceof Refusal && error.isStale) await next();
        throw error;
      }
      screen.show(question, null);
      fill(screen.tools, progress(graded));
      fill(screen.message, h("b", graded.verdict.grade === "mistake" ? "bad" : "good", graded.verdict.words));
      fill(screen.coach, verdictPanel(graded.verdict, question.names));
      fill(
        screen.actions,
        primary(graded.score.answered < graded.score.count ? "Next question" : "See the score", next),
      );
    });

    if (!root.hasChildNodes()) fill(root, screen.element);
    screen.show(question, { controls: question.controls, play });
    fill(screen.tools, progress(drill));
    const own = question.is_own && h("p", "faint", "You once went wrong here.");
    fill(
      screen.coach,
      panel(`Question ${question.number} of ${drill.score.count}`, h("p", "lead", "What is your move?"), own),
    );
  });
  await next();
}

/** @param {Drill} drill */
function progress({ score, answers }) {
  const marks = Array.from({ length: score.count }, (_, place) => mark(answers[place]?.grade));
  return [
    h("div", "marks", score.count <= 20 && marks),
    score.answered > 0 && h("b", "", `${score.right} of ${score.answered} right`),
  ];
}

/** @param {string | undefined} grade */
const mark = (grade) => h("span", { class: ["mark", grade] }, grade && (grade === "mistake" ? "?" : "✓"));

/** @param {Drill} drill */
function scorePanel({ score, answers }) {
  const rows = answers.map(({ grade, words, situation }) =>
    h("div", "", mark(grade), h("span", "what", words, h("small", "", situation))),
  );
  const again = h("a", { class: "button primary", href: "#/drill", "data-key": "Enter" }, "Another drill");
  return h("div", "narrow", panel("", h("h1", "", score.words), h("div", "list", rows), again));
}
