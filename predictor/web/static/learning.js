// Tells the server how the draft changed, so that it learns what stays and unlearns what goes.
// Which sentences are finished, and which words are safe to keep, is the server's to say.

import { byId, debounced } from "./dom.js";
import { editor, WINDOW } from "./editor.js";
import { post } from "./outbox.js";
import { language, picker } from "./picker.js";
import { remember } from "./settings.js";

const IDLE_MS = 600;
const paused = remember(byId("paused"));
let wasPaused = paused.checked;
let typedIn = language();
let learned = ""; // the draft as the server last heard of it
let edited = false;
let wiped = null; // the last draft that was deleted whole, in case Undo brings it back

/** The lines in which two texts differ. A very long line is cut well clear of the difference. */
export function changedLines(before, now) {
  const shorter = Math.min(before.length, now.length);
  let head = 0;
  while (head < shorter && before[head] === now[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const start = Math.max(head && now.lastIndexOf("\n", head - 1) + 1, head - WINDOW);
  const lineEnd = now.indexOf("\n", now.length - tail) + 1 || now.length;
  const untouched = Math.max(now.length - lineEnd, tail - WINDOW);
  const cut = (text) => text.slice(start, text.length - untouched);
  return { old: cut(before), new: cut(now) };
}

function learn(text) {
  if (text !== learned && !wasPaused) post(changedLines(learned, text), typedIn);
  learned = text;
  edited = false;
}

export const catchUp = () => edited && learn(editor.value);

/** The text is on its way out, so its last sentence counts as finished. */
export const finish = () => learn(`${editor.value}\n`);
export const isFinished = () => !edited && learned !== editor.value;

export function resume(finished) {
  learned = editor.value + (finished ? "\n" : "");
}

const allSelected = () => editor.value && editor.selectionEnd - editor.selectionStart === editor.textLength;

/** Deleting everything starts a new message: it does not take back the old one. */
export function startAfresh() {
  catchUp();
  wiped = { text: editor.value, learned };
  learned = "";
}

const catchUpSoon = debounced(catchUp, IDLE_MS);

editor.addEventListener("beforeinput", ({ inputType }) => {
  if (allSelected() && !inputType.startsWith("history")) startAfresh();
});

editor.addEventListener("input", ({ inputType, isComposing }) => {
  if (inputType === "historyUndo" && editor.value === wiped?.text) {
    learn("");
    ({ learned } = wiped);
    wiped = null;
    return;
  }
  edited = true;
  // Only a space or a line end can finish a sentence. Its words are wanted by the next key.
  if (!isComposing && /\s/.test(editor.value[editor.selectionStart - 1] ?? "")) catchUp();
  else catchUpSoon();
});

for (const type of ["copy", "cut"]) editor.addEventListener(type, () => allSelected() && finish());
editor.addEventListener("blur", catchUp);

for (const control of [paused, picker]) {
  control.addEventListener("change", () => {
    catchUp();
    [wasPaused, typedIn] = [paused.checked, language()];
  });
}
