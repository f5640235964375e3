// The time that a person has spent on a game. It outlasts a reload, and stands while the page is out of sight.

import { h } from "./dom.js";
import { recall, remember } from "./stored.js";

const KEPT = 20; // games

export class Clock {
  element = h("span", { class: "clock", role: "timer" });
  game = "";
  isRunning = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const timer = setInterval(() => this.#add(Number(this.isRunning && !document.hidden)), 1000);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** @param {string} game @param {Table["stage"]} stage */
  set(game, stage) {
    [this.game, this.isRunning] = [game, stage === "turn"];
    this.#add(stage === "handover" ? -Infinity : 0); // a deck may be played twice
  }

  /** @param {number} more seconds */
  #add(more) {
    const times = recall("clocks", /** @type {Record<string, number>} */ ({}));
    const seconds = Math.max((times[this.game] ?? 0) + more, 0);
    if (more) remember("clocks", Object.fromEntries(Object.entries({ ...times, [this.game]: seconds }).slice(-KEPT)));
    this.element.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}
