// The tabs and the model picker. A tab's script is loaded when the tab is first opened.

import { byId, notify } from "./dom.js";
import { picker } from "./picker.js";

const links = [...document.querySelectorAll("header nav a")];

async function showPage() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const sectionOf = (link) => byId(`page-${link.hash.slice(1)}`);
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    sectionOf(link).hidden = link !== current;
  }
  const section = sectionOf(current);
  try {
    const page = await import(new URL(section.dataset.script, document.baseURI));
    await page.show(section);
  } catch (error) {
    notify(error.message);
  }
}

addEventListener("hashchange", showPage);
picker.addEventListener("change", showPage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showPage);
// Some hosts add a <base> element, against which "#words" would name another document.
for (const link of links) link.href = new URL(link.hash, location.href);
showPage();
