// From the address to a page.

import "./keys.js";
import { newVisit, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { dealPage } from "./pages/deal.js";
import { drillPage, newDrillPage } from "./pages/drill.js";
import { lobbyPage } from "./pages/lobby.js";
import { playPage } from "./pages/play.js";
import { reviewPage } from "./pages/review.js";
import { sourcesPage } from "./pages/sources.js";
import { studyPage } from "./pages/study.js";
import { recall, remember } from "./stored.js";
import { panel } from "./widgets.js";

/** For each section, its pages by how many parts follow in the address. @type {Record<string, ((visit: Visit) => Promise<void>)[]>} */
const PAGES = {
  play: [lobbyPage, playPage],
  review: [sourcesPage, reviewPage, dealPage],
  drill: [newDrillPage, drillPage],
  study: [studyPage, studyPage],
};
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

async function visit() {
  const [path, query] = location.hash.slice(2).split("?");
  const [first, ...parts] = path.split("/").filter(Boolean);
  const section = Object.hasOwn(PAGES, first) ? first : "play";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${section}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · card-envs`;
  }
  // The old page stays in view until the new one has something to show, so that nothing flickers.
  const [root, signal] = [h("div", "page"), newVisit()];
  main.inert = true;
  const reveal = () => {
    observer.disconnect();
    if (signal.aborted) return;
    main.inert = false;
    fill(main, root).focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  const observer = new MutationObserver(reveal);
  observer.observe(root, { childList: true });
  try {
    await (PAGES[section][parts.length] ?? PAGES[section][0])({
      root,
      parts,
      query: new URLSearchParams(query),
      signal,
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const back = h("a", { class: "button primary", href: `#/${section}`, "data-key": "Enter" }, "Start again");
    fill(root, h("div", "narrow", panel("That didn't work", h("p", "", error.message), back)));
  }
}

function offerThemes() {
  const toggle = /** @type {HTMLElement} */ (document.getElementById("theme"));
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme", "");
  const other = () => ((chosen || (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
  const apply = () => {
    document.documentElement.style.colorScheme = chosen;
    toggle.textContent = other() === "dark" ? "Dark" : "Light";
  };
  toggle.addEventListener("click", () => {
    chosen = other();
    remember("theme", chosen);
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

offerThemes();
addEventListener("hashchange", visit);
visit();
