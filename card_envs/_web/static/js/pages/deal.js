// One hand of a review, move by move, with the coach's verdict on each of the player's decisions.

import { verdictPanel } from "../advice.js";
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { Screen } from "../screen.js";
import { button, panel } from "../widgets.js";
import { finishedReview } from "./review.js";

/** @param {Visit} visit */
export async function dealPage({ root, parts: [key, line], query }) {
  const { deals, deal_word } = await finishedReview(root, key);
  /** @type {Frame[]} */
  const frames = await call("review/deal", { key, line: Number(line) });
  const screen = new Screen();

  /** @param {number} place */
  function show(place) {
    const frame = frames[place];
    history.replaceState(null, "", `#/review/${key}/${line}?move=${frame.move}`);
    screen.show(frame, null);
    const idle = panel(
      "Coach",
      h("p", "faint", "The coach speaks at the player's own decisions, which are marked below the table."),
    );
    fill(screen.coach, frame.verdict ? verdictPanel(frame.verdict, frame.names) : idle);
    const marks = frames.map(({ verdict }, at) => {
      const label = verdict?.words ?? (at + 1 < frames.length ? `Move ${at + 1}` : "The end");
      const state = {
        class: ["mark", verdict?.grade],
        "aria-current": at === place && "step",
        "data-id": `mark ${at}`,
      };
      return h(
        "button",
        { ...state, title: label, "aria-label": label, click: () => show(at) },
        verdict && (verdict.grade === "mistake" ? "?" : "✓"),
      );
    });
    fill(
      screen.actions,
      button("Back", () => show(place - 1), { key: "ArrowLeft", disabled: !place }),
      h("div", "marks", marks),
      button("Forward", () => show(place + 1), { key: "ArrowRight", disabled: place + 1 === frames.length }),
    );
  }

  const at = deals.findIndex((deal) => deal.line === Number(line));
  const link = (/** @type {string} */ label, /** @type {number | ""} */ to) =>
    h("a", { class: "button small", href: `#/review/${key}/${to}` }, label);
  const [previous, following] = [deals[at - 1], deals[at + 1]];
  fill(
    screen.tools,
    previous && link(`‹ Previous ${deal_word}`, previous.line),
    following && link(`Next ${deal_word} ›`, following.line),
    link("Overview", ""),
  );
  fill(root, screen.element);
  const wanted = frames.findIndex(({ move, verdict }) =>
    query.has("move") ? move === Number(query.get("move")) : verdict,
  );
  show(Math.max(wanted, 0));
}
