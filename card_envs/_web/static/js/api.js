// Calling the server, and telling the person when it is slow, lost or refuses.

import { sentence } from "./format.js";

const [NOTICED, POLL, RETRY, READ] = [400, 1500, 1000, 8000]; // milliseconds
const LOST = "The server isn't answering. Start card-envs web again, and this goes on where it was.";
const COMPILING = "Compiling for this machine, which happens once";

const waiting = /** @type {HTMLElement} */ (document.getElementById("waiting"));
const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
let visit = new AbortController();
let troubleTimer = 0;

export class Refusal extends Error {
  /** @param {string} cause @param {number} status */
  constructor(cause, status) {
    super(sentence(cause));
    this.isStale = status === 409;
  }
}

/** Drops the calls of the page that is left. */
export function newVisit() {
  visit.abort();
  visit = new AbortController();
  warn("");
  return visit.signal;
}

/** @param {string} words */
export function warn(words) {
  trouble.textContent = words;
  clearTimeout(troubleTimer);
  troubleTimer = setTimeout(() => (trouble.textContent = ""), READ);
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {string} name
 * @param {object | Blob} body the arguments, or a file
 * @param {string} doing what to show if it takes a while
 * @returns {Promise<any>}
 */
export async function call(name, body = {}, doing = "Working") {
  const say = (/** @type {string} */ words) => (waiting.textContent = words);
  let [isDone, before] = [false, Infinity];
  const poll = async () => {
    const parts = await compiledParts();
    if (parts > before && !isDone) say(`${doing}… ${COMPILING}: part ${parts}.`);
    before = parts;
  };
  const timers = doing ? [setTimeout(say, NOTICED, `${doing}…`), setInterval(poll, POLL)] : [];
  const done = () => {
    isDone = true;
    timers.forEach(clearTimeout);
    say("");
  };
  try {
    const response = await reach(`api/${name}`, body instanceof Blob ? body : JSON.stringify(body), done);
    if (!response.ok) throw new Refusal(await response.text(), response.status);
    return await response.json();
  } finally {
    done();
  }
}

/** @returns {Promise<number>} how many parts the server has begun to compile, or NaN without an answer */
const compiledParts = () =>
  fetch("api/compiled", { method: "POST", body: "{}" })
    .then((response) => response.json())
    .catch(() => NaN);

/**
 * Sending a move again is safe, since it names the moment for which it was meant.
 * @param {string} address @param {string | Blob} body @param {() => void} onLost
 */
async function reach(address, body, onLost) {
  const { signal } = visit;
  for (;;) {
    try {
      const response = await fetch(address, { method: "POST", body, signal });
      if (response.status === 503) throw new Error("The server is stopping.");
      if (trouble.textContent === LOST) warn("");
      return response;
    } catch {
      signal.throwIfAborted();
      onLost();
      warn(LOST);
      await sleep(RETRY);
    }
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) warn(event.reason.message);
  if (event.reason instanceof Refusal || event.reason?.name === "AbortError") event.preventDefault();
});
