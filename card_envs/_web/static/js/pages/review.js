// A review: the mistakes by their cost, the leaks, the trend, and a way into each hand.

import { call } from "../api.js";
import { columnChart, lineChart } from "../charts.js";
import { fill, h } from "../dom.js";
import { amount, capital, counted, signed, tone, worth } from "../format.js";
import { bar, button, panel, primary } from "../widgets.js";
import { startDrill } from "./drill.js";

/** Waits for a review, and shows meanwhile how far it is. @param {HTMLElement} root @param {string} key @returns {Promise<Review>} */
export async function finishedReview(root, key) {
  const [progress, words] = [h("progress", { "aria-label": "Progress" }), h("p", "faint")];
  const stop = async () => {
    await call("review/cancel", { key });
    location.hash = "#/review";
  };
  const waiting = h("div", "narrow", panel("Reviewing", progress, words, button("Stop", stop)));
  for (;;) {
    const answer = await call("review/show", { key }, "");
    if (!answer.progress) return answer;
    const [done, total] = answer.progress;
    if (done) [progress.value, progress.max] = [done, total];
    words.textContent = done
      ? `${done} of ${total} judged.`
      : "The first review on a machine also compiles, which can take half a minute.";
    if (!waiting.isConnected) fill(root, waiting);
  }
}

/** @param {Visit} visit */
export async function reviewPage({ root, parts: [key] }) {
  const review = await finishedReview(root, key);
  const { statistics, unit, deal_word, mistakes } = review;
  const net = statistics.totals.at(-1) ?? 0;
  const drill = () => startDrill({ game: review.game, review: key, count: mistakes.length });
  const title = h(
    "div",
    "heading",
    h("h1", "", `Review of ${review.name === "You" ? "your play" : review.name}`),
    h("span", "name", `from ${review.source}`),
  );
  fill(
    root,
    h(
      "div",
      "wide stack",
      h("header", "", title, mistakes.length > 0 && primary("Drill these mistakes", drill)),
      h(
        "div",
        "figures",
        figure(amount(statistics.decisions), `decisions, in ${counted(statistics.deals, deal_word)}`),
        figure(amount(statistics.mistakes), statistics.mistakes === 1 ? "mistake" : "mistakes"),
        figure(amount(statistics.rate), `${statistics.rate_unit}, lost to mistakes`),
        figure(signed(net), `${unit} in all`, tone(net)),
      ),
      h(
        "div",
        "two-columns",
        h(
          "div",
          "stack",
          panel("Mistakes, the costliest first", mistakeList(review, key)),
          panel(`Every ${deal_word}`, dealList(review, key)),
        ),
        h(
          "div",
          "stack",
          panel(
            "In short",
            review.summary.map((words) => h("p", "", words)),
          ),
          statistics.mistakes > 0 && panel("Leaks", leaks(statistics)),
          statistics.trend.length > 0 && panel("Trend", trend(statistics, deal_word)),
          statistics.totals.length > 1 &&
            panel(`${capital(unit)} so far`, lineChart(statistics.totals, `From 0 to ${signed(net)}`)),
        ),
      ),
    ),
  );
}

/** @param {string} value @param {string} meaning */
const figure = (value, meaning, kind = "") => panel("", h("b", kind, value), h("small", "faint", meaning));

/** @param {Review} review @param {string} key */
function mistakeList({ mistakes, deals, unit }, key) {
  const rows = mistakes.map(({ deal, move, played, best, loss, situation }) => {
    const where = `${capital(deals.find(({ line }) => line === deal)?.name ?? "")} · ${situation}`;
    const what = h(
      "span",
      "what",
      h("b", "", capital(played)),
      ", where ",
      h("b", "", best),
      " is better",
      h("small", "", where),
    );
    return h(
      "a",
      { href: `#/review/${key}/${deal}?move=${move}` },
      what,
      h("b", { class: "bad", title: unit }, worth(-loss)),
    );
  });
  return rows.length ? h("div", "list mistakes", rows) : h("p", "good", "None. Well played.");
}

/** @param {Review} review @param {string} key */
function dealList({ deals }, key) {
  const links = deals.map(({ line, number, group, net, mistakes }, at) => {
    const state = { class: mistakes > 0 && "marked", title: counted(mistakes, "mistake") };
    const link = h(
      "a",
      { href: `#/review/${key}/${line}`, ...state },
      h("b", "", number, "?".repeat(mistakes)),
      h("small", tone(net), signed(net)),
    );
    return [group && group !== deals[at - 1]?.group && h("small", "faint", capital(group)), link];
  });
  return h("div", "deals", links);
}

/** @param {Statistics} statistics */
function leaks({ by_kind, rate_unit }) {
  const most = Math.max(...by_kind.map(({ rate }) => rate)) || 1;
  const rows = by_kind.map(({ kind, decisions, mistakes, rate }) => {
    const label = h(
      "th",
      { scope: "row" },
      capital(kind),
      h("small", "faint", `${mistakes} of ${counted(decisions, "decision")}`),
    );
    return h("tr", "", label, h("td", "wide", bar(rate / most, "loss")), h("td", "number", amount(rate)));
  });
  return [h("table", "options leaks", rows), h("p", "faint small", `Lost, in ${rate_unit}.`)];
}

/** @param {Statistics} statistics @param {string} deal_word */
function trend({ trend, rate_unit }, deal_word) {
  const chart = columnChart(trend.map(({ deals, rate }) => [counted(deals, deal_word), rate]));
  return [chart, h("p", "faint small", `Lost, in ${rate_unit}, from your oldest play to the latest.`)];
}
