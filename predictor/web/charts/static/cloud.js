// Places a word cloud's words, which needs the browser's fonts and the width on offer.

const GAP = 5;
const ruler = document.createElement("canvas").getContext("2d");

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth &&
  Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight;

function textWidth(text, size, family) {
  ruler.font = `${size}px ${family}`;
  return ruler.measureText(text).width;
}

/** Moves a box along a spiral from the centre until it is clear of the others and of the sides. */
function settle(box, placed, width) {
  let blocker;
  for (let angle = 0; ; angle += 0.2) {
    const reach = Math.max(0, width / 2 - box.halfWidth);
    box.x = Math.max(-reach, Math.min(reach, 1.3 * angle * Math.cos(angle)));
    box.y = angle * Math.sin(angle);
    if (blocker && overlap(box, blocker)) continue;
    blocker = placed.find((other) => overlap(box, other));
    if (!blocker) return box;
  }
}

/** Gives the words their places, largest first, and the figure the height that holds them all. */
export function placeCloud({ data: [words], layout }, width) {
  const sizes = words.textfont.size;
  const placed = [];
  layout.meta.cloud.forEach((text, index) => {
    const measure = () => textWidth(text, sizes[index], layout.font.family) + GAP;
    sizes[index] *= Math.min(1, (0.95 * width) / measure());
    const box = { halfWidth: measure() / 2, halfHeight: 0.6 * sizes[index] };
    placed.push(settle(box, placed, width));
  });
  words.x = placed.map((box) => box.x);
  words.y = placed.map((box) => box.y);
  const top = Math.max(...placed.map((box) => box.y + box.halfHeight)) + GAP;
  const bottom = Math.min(...placed.map((box) => box.y - box.halfHeight)) - GAP;
  layout.xaxis.range = [-width / 2, width / 2];
  layout.yaxis.range = [bottom, top];
  layout.height = top - bottom;
}
