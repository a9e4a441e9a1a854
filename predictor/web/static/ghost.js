// The grey phrase. A textarea cannot colour part of its text, so an invisible copy of the text
// before the caret lies over it, and the phrase follows that copy.

import { byId, element } from "./dom.js";
import { accept, editor } from "./editor.js";

const earlierLines = element("div");
const currentLine = element("span");
const ghost = element("span", { id: "phrase" });
const mirror = byId("mirror");
let shownAt = null; // the caret that the phrase continues

// Without the <wbr>, a phrase that ends a word could pull that word on to the next line.
mirror.append(earlierLines, element("div", {}, currentLine, element("wbr"), ghost));

/** Only at a line's end: elsewhere it would cover text, and the right arrow must move the caret. */
export const hasRoom = ({ start, end, after }) => start === end && /^ *(\n|$)/.test(after);

export function showPhrase(text, at) {
  shownAt = text ? at : null;
  ghost.textContent = text;
  if (!text) return;
  const lineStart = at.start && at.value.lastIndexOf("\n", at.start - 1) + 1;
  const earlier = at.value.slice(0, lineStart);
  // Laying out a long draft is slow, so the lines above are left alone while they are the same.
  if (earlierLines.textContent !== earlier) earlierLines.textContent = earlier;
  currentLine.textContent = at.value.slice(lineStart, at.start);
  align();
}

/** Typing the phrase's own letters leaves the rest of it in place. True if some is left. */
export function followPhrase(at) {
  const phrase = ghost.textContent;
  const typed = shownAt && at.value.slice(shownAt.start, at.start);
  const follows = typed && at.value.length - shownAt.value.length === typed.length;
  const rest = follows && hasRoom(at) && phrase.startsWith(typed) ? phrase.slice(typed.length) : "";
  showPhrase(rest.trim() && rest, at);
  return Boolean(shownAt);
}

/** False if there was no phrase to take. */
export function takePhrase() {
  if (shownAt?.start !== editor.selectionStart || shownAt.value !== editor.value) return false;
  accept(shownAt.start, shownAt.start, ghost.textContent.trimEnd());
  return true;
}

function align() {
  if (!shownAt) return;
  mirror.style.width = `${editor.clientWidth}px`;
  mirror.style.translate = `0 ${-editor.scrollTop}px`;
}

editor.addEventListener("scroll", align);
new ResizeObserver(align).observe(editor);
ghost.addEventListener("mousedown", (event) => event.preventDefault());
export const onPhraseTap = (action) => ghost.addEventListener("click", action);
