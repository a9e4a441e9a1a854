// The "why" panel: the top ten, each layer's share in them, and the corpus's evidence.

import { byId, counted, element } from "./dom.js";

const panel = byId("why");
const method = byId("method");
const layers = [...byId("legend").children].map((key) => [key.dataset.layer, key.textContent]);
let offer = null;
let chosen = null;
let block = null;

/** Null until the user picks one: the server then uses the best that it has. */
export const chosenMethod = () => chosen;
export const methodInUse = () => method.value;

export function setUpWhy({ onMethod, onBlock }) {
  block = onBlock;
  method.addEventListener("change", () => {
    chosen = method.value;
    onMethod();
  });
}

export function showMethods(available) {
  for (const option of method.options) option.disabled = !available.includes(option.value);
  const current = available.includes(chosen) ? chosen : available[0];
  if (method.value !== current) method.value = current;
}

export function explain(newOffer) {
  offer = newOffer;
  if (!panel.open) return;
  const suggestions = offer?.suggestions ?? [];
  const highest = Math.max(...suggestions.map((each) => each.probability));
  byId("evidence").textContent = summary(suggestions);
  byId("ranking").replaceChildren(...suggestions.map((each) => row(each, highest)));
}

const percent = (share) => (share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

const MARKERS = { p: "new line", s: "start", unk: "rare word" };
const quoted = (tokens) => `“${tokens.replace(/<(\w+)>/g, (_, name) => `[${MARKERS[name] ?? name}]`)}”`;

function summary(suggestions) {
  if (!suggestions.length) return "Nothing is on offer here.";
  const late = offer.method !== method.value ? " The neural model was busy: the tables answered." : "";
  const longest = suggestions.reduce((a, b) => (b.context.length > a.context.length ? b : a));
  if (!longest.context) return `The tables hold no context that leads to these words.${late}`;
  const seen = counted(longest.context_count, "time");
  return `Matched ${quoted(longest.context)}, seen ${seen} in the corpus.${late}`;
}

function row({ word, probability, shares, ngram, count, corrected }, highest) {
  const present = layers.filter(([layer]) => shares[layer] >= 0.005);
  const parts = present.map(([layer]) => {
    const part = element("span");
    part.dataset.layer = layer;
    part.style.width = `${(100 * shares[layer] * probability) / highest}%`;
    return part;
  });
  const notes = [
    corrected && "spelling fix",
    count ? `${quoted(ngram)} ${counted(count, "time")}` : "not in the corpus",
    ...(present.length > 1 || present[0]?.[0] !== "tables" ? present : []).map(
      ([layer, label]) => `${label.toLowerCase()} ${Math.round(100 * shares[layer])}%`,
    ),
  ];
  const label = `Never offer ${word}`;
  return element(
    "li",
    {},
    element("strong", {}, word),
    element("span", { className: "meter" }, ...parts),
    element("span", { className: "chance" }, percent(probability)),
    element("button", { ariaLabel: label, title: label, onclick: () => block(word) }, "×"),
    element("span", { className: "support hint" }, notes.filter(Boolean).join(" · ")),
  );
}

panel.addEventListener("toggle", () => explain(offer));
