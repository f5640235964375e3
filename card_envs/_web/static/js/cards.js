// Playing cards and SET cards, drawn so that they need no font or picture.

import { h, svg } from "./dom.js";

/** @type {Record<string, [string, string]>} */
const SUITS = {
  s: ["spades", "M12 1C9 6 2 9 2 14a5 5 0 0 0 9 3c0 3-1 5-3 6h8c-2-1-3-3-3-6a5 5 0 0 0 9-3c0-5-7-8-10-13z"],
  h: ["hearts", "M12 23C9 18 1 13 1 7.500a5.700 5.700 0 0 1 11-2 5.700 5.700 0 0 1 11 2C23 13 15 18 12 23z"],
  d: ["diamonds", "M12 0q4 7 9.500 12Q16 17 12 24 8 17 2.500 12 8 7 12 0z"],
  c: [
    "clubs",
    "M8.500 9.500a5 5 0 1 1 7 0 5 5 0 1 1-2.500 7c0 3 1 5.500 3 6.500H8c2-1 3-3.500 3-6.500a5 5 0 1 1-2.500-7z",
  ],
};
/** @type {Record<string, string>} */
const SHAPES = {
  circle: "M0-18a18 18 0 1 0 0 36 18 18 0 0 0 0-36z",
  square: "M-16.500-16.500h33v33h-33z",
  triangle: "M0-18 18.500 17h-37z",
};

/**
 * @param {string} name such as "Th", or a bare rank
 * @returns {[Record<string, unknown>, Child]} the attributes and the content of a card
 */
export function face(name) {
  const [suit, outline] = SUITS[name.slice(-1)] ?? [];
  const rank = (suit ? name.slice(0, -1) : name).replace("T", "10");
  const label = suit ? `${rank} of ${suit}` : rank;
  return [
    { class: ["card", suit ?? "bare"], "data-card": name, "aria-label": label },
    [h("b", "", rank), suit && svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: outline }))],
  ];
}

/** @param {string} name */
export function card(name) {
  const [attributes, content] = face(name);
  return h("span", { ...attributes, role: "img" }, content);
}

export const back = () => h("span", "card back");

/** @param {Omit<SetCard, "name">} card */
export function shapes({ number, fill, shape }) {
  const count = Number(number);
  const each = Array.from({ length: count }, (_, place) =>
    svg(
      "g",
      { transform: `translate(${46 * (place - (count - 1) / 2)})` },
      fill !== "empty" && svg("path", { d: SHAPES[shape], mask: fill === "striped" && "url(#stripes)" }),
      svg("path", { d: SHAPES[shape], class: "outline" }),
    ),
  );
  return svg("svg", { viewBox: "-76 -24 152 48" }, each);
}

/** A card that is chosen by a click. Returns whether it now is. @param {Element} element */
export function toggle(element) {
  element.ariaPressed = String(element.ariaPressed !== "true");
  return element.ariaPressed === "true";
}

/** The names of those that are chosen. @param {Element} table */
export const chosenIn = (table) =>
  [...table.querySelectorAll("[aria-pressed=true]")].map((each) => each.getAttribute("data-card"));
