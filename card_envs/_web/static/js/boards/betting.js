// The size of a bet: usual ones, a slider and a field, which all follow each other.

import { h } from "../dom.js";
import { amount } from "../format.js";
import { button } from "../widgets.js";

/** @param {Bet} bet @param {(move: string) => unknown} play */
export function betting({ label, verb, least, most, sizes }, play) {
  const limits = { min: least, max: most, value: least };
  const send = () => play(`${verb} ${typed.value}`);
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter") send();
    if (event.key === "Escape") typed.blur();
  };
  const follow = (/** @type {Event} */ event) => set(/** @type {HTMLInputElement} */ (event.target).value);
  const typed = h("input", {
    type: "number",
    ...limits,
    "aria-label": "Chips",
    "data-key": "b",
    input: follow,
    keydown,
  });
  const slider = h("input", { type: "range", ...limits, "aria-label": "Size of the bet", input: follow, keydown });
  const confirm = button(`${label} ${amount(least)}`, send, { key: "r", kind: "bet" });

  /** @param {string} chips */
  function set(chips) {
    if (typed.value !== chips) typed.value = chips;
    slider.value = chips;
    confirm.children[0].textContent = `${label} ${amount(Number(chips))}`;
  }

  const usual = Object.entries(sizes).map(([name, chips], place) =>
    button(name, () => set(String(chips)), { key: String(place + 1), kind: "small" }),
  );
  return [confirm, least < most && h("div", "sizes", usual, slider, typed)];
}
