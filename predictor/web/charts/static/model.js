// The Model page: its cards, and "Try it on my text".

import { request } from "../connection.js";
import { byId, element } from "../dom.js";
import { caption, showCards } from "./cards.js";

const trial = byId("trial");
const button = byId("score-passage");
const drawing = trial.querySelector(".drawing");

function colouredPassage({ legend, pieces }) {
  const keys = legend.map((text, grade) => element("span", { className: `grade-${grade}` }, text));
  const word = ([typed, rest, grade]) =>
    element("span", { className: `grade-${grade}` }, element("b", {}, typed), rest);
  const text = pieces.map((piece) => (Array.isArray(piece) ? word(piece) : piece));
  return [
    element("p", { className: "row legend-keys" }, ...keys, "Bold letters had to be typed."),
    element("p", { className: "passage" }, ...text),
  ];
}

button.addEventListener("click", async () => {
  button.disabled = true;
  drawing.replaceChildren(element("progress", { ariaLabel: "Scoring" }));
  caption(trial, { reading: "Scoring…" });
  try {
    const method = trial.querySelector("select").value;
    const scored = await request("model.passage", { passage: byId("passage").value, method });
    caption(trial, scored, "my-text");
    drawing.replaceChildren(...colouredPassage(scored));
  } catch (error) {
    caption(trial, { reading: error.message });
    drawing.replaceChildren();
  }
  button.disabled = false;
});

export async function show(section) {
  const { problem } = await showCards(section, "model.overview");
  section.querySelector(".problem").textContent = problem;
  section.querySelector(".unscored").hidden = !problem;
}
