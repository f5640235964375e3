// Numbers and words.

/** @param {number} value */
export const amount = (value) =>
  value
    .toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 1 })
    .replace(/^-0$/, "0")
    .replace("-", "−");

/** @param {number} value */
export const signed = (value) => (value >= 0.005 ? "+" : "") + amount(value);

/** For a column: with two decimals, unless it is large. @param {number} value */
export const worth = (value) =>
  Math.abs(value) >= 1000
    ? signed(Math.round(value))
    : (value <= -0.005 ? "−" : value < 0.005 ? "" : "+") + Math.abs(value).toFixed(2);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} words */
export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/** @param {string} words */
export const sentence = (words) => capital(words).replace(/\.?$/, ".");

/** The class that colours a gain or a loss. @param {number} value */
export const tone = (value) => (value > 0 ? "good" : value < 0 ? "bad" : "faint");
