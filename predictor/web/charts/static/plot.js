// Draws figures with plotly.js, which is fetched from this server when a chart page first opens.

import { element } from "../dom.js";
import { placeCloud } from "./cloud.js";

// No toolbar: one of its buttons uploads the chart to another host.
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, typesetMath: false };
const figures = new WeakMap();
let library = loadLibrary();
let queue = Promise.resolve();

/** Resolves to whether it loaded. */
function loadLibrary() {
  return new Promise((resolve) => {
    const src = new URL("../plotly.min.js", import.meta.url);
    const outcomes = { onload: () => resolve(true), onerror: () => resolve(false) };
    document.head.append(element("script", { src, ...outcomes }));
  });
}

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

async function render(node) {
  if (!(await library) && !(await (library = loadLibrary()))) {
    throw new Error("The chart library did not load. Check the connection and try again.");
  }
  const width = node.clientWidth;
  if (!width || !figures.has(node)) return;
  const figure = structuredClone(figures.get(node));
  if (figure.layout.meta?.cloud) placeCloud(figure, width);
  if (!node.layout) node.replaceChildren();
  await Plotly.react(node, figure.data, { ...figure.layout, width }, CONFIG);
  node.removeAllListeners("plotly_clickannotation");
  node.on("plotly_clickannotation", ({ annotation }) =>
    node.dispatchEvent(new CustomEvent("nodeclick", { detail: annotation.name, bubbles: true })),
  );
}

/** One chart a frame, so that the first is seen without waiting for the last. */
function enqueue(node) {
  const drawn = queue.then(() => render(node));
  queue = drawn.then(painted, painted);
  return drawn;
}

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.layout && target.layout.width !== target.clientWidth) enqueue(target);
  }
});

export function plot(node, figure, title) {
  figures.set(node, figure);
  Object.assign(node, { role: "img", ariaLabel: title });
  resizes.observe(node);
  return enqueue(node);
}

export function erasePlot(node) {
  figures.delete(node);
  if (node.layout) Plotly.purge(node);
  Object.assign(node, { role: null, ariaLabel: null }).replaceChildren();
}
