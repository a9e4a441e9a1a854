// The row of suggestion buttons.

import { byId, debounced, element } from "./dom.js";
import { editor } from "./editor.js";
import { remember } from "./settings.js";

const SPEAK_AFTER_MS = 900;
const CLICK_MS = 60; // a click follows the finger's release
const bar = byId("suggestions");
export const count = remember(byId("count"));

let latest = null;
let shown = null;
let held = false;

/** The offer that the user can see. While a finger is down, that may not be the latest. */
export const shownOffer = () => shown;
export const shownWords = () => [...bar.children].map((button) => button.textContent);

/** Screen readers hear the words only when typing pauses. */
export const speak = debounced((text) => (byId("spoken").textContent = text), SPEAK_AFTER_MS);

/** The bar dims if the wait turns out to be long. */
export const showWaiting = () => bar.classList.add("waiting");

export function showOffer(offer) {
  bar.classList.remove("waiting");
  latest = offer;
  if (!held) render();
}

function render() {
  shown = latest;
  const suggestions = shown?.suggestions.slice(0, Number(count.value)) ?? [];
  bar.dataset.slots = count.value;
  bar.dataset.method = shown?.method ?? "";
  // Buttons are reused, so that one with the keyboard's focus keeps it.
  while (bar.children.length > suggestions.length) bar.lastChild.remove();
  suggestions.forEach(({ word }, rank) => {
    const fresh = () => element("button", { type: "button", ariaKeyShortcuts: `Alt+${rank + 1}` });
    const button = bar.children[rank] ?? bar.appendChild(fresh());
    button.textContent = word;
    button.style.setProperty("--letters", word.length);
  });
  speak(suggestions.length ? `Suggestions: ${shownWords().join(", ")}` : "");
}

/** Calls `action(rank, event)` for events on a suggestion. */
export function onSuggestion(type, action) {
  bar.addEventListener(type, (event) => {
    const rank = [...bar.children].indexOf(event.target);
    if (rank >= 0) action(rank, event);
  });
}

const release = debounced(() => {
  held = false;
  if (shown !== latest) render();
}, CLICK_MS);

bar.addEventListener("pointerdown", () => (held = true));
for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(type, release);
addEventListener("click", () => (held = false));
// The text box keeps the focus, so a phone keeps its keyboard up.
bar.addEventListener("mousedown", (event) => event.preventDefault());
count.addEventListener("change", render);

/** An on-screen keyboard covers the page without resizing it on iOS: lift the bar clear of it. */
function stayAboveKeyboard() {
  const { height, offsetTop, scale } = visualViewport;
  const typing = document.activeElement === editor && scale === 1;
  bar.parentElement.style.setProperty("--visible", `${height * scale}px`);
  const covered = bar.parentElement.getBoundingClientRect().bottom - (offsetTop + height);
  bar.style.translate = typing && covered > 0 ? `0 ${-Math.min(covered, editor.offsetHeight)}px` : "";
}

for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, stayAboveKeyboard);
for (const type of ["focus", "blur"]) editor.addEventListener(type, stayAboveKeyboard);
addEventListener("scroll", stayAboveKeyboard, { passive: true });
