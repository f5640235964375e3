// Buttons, choices and panels.

import { h } from "./dom.js";

/** @type {Record<string, string>} */
const KEY_SIGNS = { Enter: "↵", ArrowLeft: "←", ArrowRight: "→" };

/** @param {string} key */
export const keyCap = (key) => key && h("kbd", { "aria-hidden": "true" }, KEY_SIGNS[key] ?? key.toUpperCase());

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {{key?: string, kind?: string, disabled?: boolean}} more
 */
export function button(label, click, { key = "", kind = "", disabled = false } = {}) {
  const keys = { "data-key": key, "aria-keyshortcuts": key, "data-id": key || label };
  return h("button", { type: "button", class: kind, disabled, click, ...keys }, h("span", "", label), keyCap(key));
}

/** The main action of a screen. @param {string} label @param {() => unknown} click */
export const primary = (label, click) => button(label, click, { key: "Enter", kind: "primary" });

/**
 * One of a few values.
 * @template T
 * @param {string} label
 * @param {[string, T][]} values with their names
 * @param {T} chosen
 * @param {(value: T) => unknown} choose
 */
export function segments(label, values, chosen, choose) {
  const radios = values.map(([name, value]) => {
    const state = { checked: value === chosen, change: () => choose(value), "data-id": `${label} ${name}` };
    return h("label", "", h("input", { type: "radio", name: label, ...state }), name);
  });
  return h("div", { class: "segments", role: "radiogroup", "aria-label": label }, radios);
}

/** @param {string} label @param {...Child} control */
export const field = (label, ...control) => h("div", "field", h("span", "", label), h("div", "row", ...control));

/**
 * A field for each of a game's options. They write into `options`.
 * @param {Choice[]} choices
 * @param {Record<string, unknown>} options
 */
export function optionFields(choices, options) {
  return choices.map(({ option, label, values, usual }) => {
    options[option] ??= usual;
    return field(
      label,
      segments(label, values, options[option], (value) => (options[option] = value)),
    );
  });
}

/** @param {string} title @param {...Child} content */
export const panel = (title, ...content) => h("section", "panel", title && h("h2", "", title), ...content);

/** @param {number} share from 0 to 1 @param {string} kind */
export const bar = (share, kind = "") => h("span", { class: ["bar", kind], "--share": share });

/**
 * Resolves with the label that was chosen, or "" after Escape. The first is the safe one.
 * @param {string} title @param {Child} content @param {string[]} labels
 * @returns {Promise<string>}
 */
export function ask(title, content, labels) {
  const buttons = labels.map((label, place) =>
    button(label, () => dialog.close(label), { key: { Yes: "y", No: "n" }[label], kind: place ? "" : "primary" }),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title }, h("h2", "", title), content, h("div", "row", buttons));
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * Ignores calls while an earlier one is under way, as a double click would make.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => Promise<unknown>} action
 */
export function oneAtATime(action) {
  let isBusy = false;
  return async (/** @type {Arguments} */ ...given) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await action(...given);
    } finally {
      isBusy = false;
    }
  };
}
