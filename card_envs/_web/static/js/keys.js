// Keys and clicks. A key clicks the element that names it in `data-key`. The browser and fields come first.

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !event.key.startsWith("Arrow"))) return;
  if (target.matches("input[type=text], input[type=number], select") && event.key !== "Enter") return;
  if (target.matches("input") && event.key.startsWith("Arrow")) return;
  if (target.matches("button, a, summary, select, [type=file]") && event.key === "Enter") return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const scope = document.querySelector("dialog[open]") ?? document;
  const element = scope.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  if (element instanceof HTMLElement && !element.closest("[inert]")) {
    event.preventDefault();
    if (element instanceof HTMLInputElement) element.select();
    else element.click();
  }
});

// A click leaves no focus on a button, so that Enter goes on meaning the main action.
addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("button")) {
    event.preventDefault();
    document.querySelector("main")?.focus({ preventScroll: true });
  }
});

// The second half of a double click would land on the next turn's button.
addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element && event.target.closest(".screen button");
    if (event.detail > 1 && button && !button.matches("[aria-pressed], [data-key^=Arrow]")) event.stopPropagation();
  },
  { capture: true },
);
