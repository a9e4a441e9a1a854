// The Explore page: its cards, and the way through the phrase tree.

import { showCards } from "./cards.js";

const tree = document.querySelector('[data-request="explore.tree"]');
const phrase = tree.querySelector("input");

function goTo(words) {
  phrase.value = words;
  phrase.dispatchEvent(new Event("input", { bubbles: true }));
}

tree.addEventListener("nodeclick", ({ detail }) => goTo(detail));
tree.querySelector(".back").addEventListener("click", () => {
  goTo(phrase.value.trim().split(/\s+/).slice(0, -1).join(" "));
});

export const show = (section) => showCards(section, "explore.overview");
