// Fills a page's cards from the server, and again when one of their controls changes.

import { request } from "../connection.js";
import { download, element, loadStyle } from "../dom.js";
import { picker } from "../picker.js";
import { erasePlot, plot } from "./plot.js";

const styled = loadStyle(new URL("charts.css", import.meta.url));
/** The cards with a request under way, and whether their controls have changed since. */
const outdated = new Map();

const controlScope = (control) => control.closest(".card, .group");

function controlValues(card) {
  const controls = [...card.closest(".group").querySelectorAll("[name]")];
  const valueOf = (control) =>
    ({ checkbox: control.checked, range: control.valueAsNumber })[control.type] ?? control.value;
  const own = controls.filter((control) => controlScope(control).contains(card));
  return Object.fromEntries(own.map((control) => [control.name, valueOf(control)]));
}

function table([header, ...rows], title) {
  const row = (cells) => element("tr", {}, ...cells);
  const cell = (text, column) => {
    const node = column ? element("td", {}, text) : element("th", { scope: "row" }, text);
    node.dataset.heading = header[column];
    return node;
  };
  const head = element("thead", {}, row(header.map((text) => element("th", { scope: "col" }, text))));
  const body = element("tbody", {}, ...rows.map((texts) => row(texts.map(cell))));
  const scroller = { className: "scroller", tabIndex: 0, role: "group", ariaLabel: title };
  return element("div", scroller, element("table", {}, head, body));
}

/** Shows a card's reading, and offers its data for download. */
export function caption(card, { reading, csv }, name) {
  card.querySelector(".reading").textContent = reading;
  const button = card.querySelector(".csv");
  button.disabled = !csv;
  // Without the byte-order mark, Excel garbles accents.
  button.onclick = () => download(`nextword-${name}.csv`, `\ufeff${csv}`, "text/csv");
}

async function draw(card, chart) {
  const drawing = card.querySelector(".drawing");
  const title = card.querySelector("h3").textContent;
  caption(card, chart, card.dataset.request.split(".")[1]);
  if (chart.figure) return plot(drawing, chart.figure, title);
  erasePlot(drawing);
  if (chart.table) drawing.append(table(chart.table, title));
}

/** One request at a time for each card: a dragged slider skips to its latest value. */
async function refresh(card) {
  const underWay = outdated.has(card);
  outdated.set(card, true);
  if (underWay) return;
  card.ariaBusy = "true";
  while (outdated.get(card)) {
    outdated.set(card, false);
    try {
      await draw(card, await request(card.dataset.request, controlValues(card)));
    } catch (error) {
      await draw(card, { reading: error.message });
    }
  }
  outdated.delete(card);
  card.ariaBusy = "false";
}

function refreshWithin(scope) {
  const cards = [scope, ...scope.querySelectorAll(".card")];
  for (const card of cards) if (card.dataset.request && !card.closest("[hidden]")) refresh(card);
}

function onInput({ target }) {
  if (target.type === "range") target.nextElementSibling.textContent = target.value;
  refreshWithin(controlScope(target));
}

function fillOptions(select, options) {
  const chosen = select.selectedOptions[0]?.text;
  const option = ([value, text]) => new Option(text, value, false, text === chosen);
  select.replaceChildren(...options.map(option));
}

/** Brings a page up to date with the picked model. Resolves to the model's overview. */
export async function showCards(section, overviewRequest) {
  const model = picker.value;
  const [overview] = await Promise.all([request(overviewRequest), styled]);
  if (model !== picker.value) return showCards(section, overviewRequest);
  for (const select of section.querySelectorAll("[data-options]")) {
    fillOptions(select, overview[select.dataset.options]);
  }
  for (const group of section.querySelectorAll("[data-needs]")) {
    group.hidden = !overview[group.dataset.needs].length;
  }
  section.addEventListener("input", onInput);
  refreshWithin(section);
  return overview;
}
