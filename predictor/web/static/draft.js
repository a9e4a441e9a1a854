// The draft: keeping it across reloads, and the buttons and count that go with it.

import { byId, counted, element, notify } from "./dom.js";
import { editor, tally, write } from "./editor.js";
import { catchUp, finish, isFinished, resume, startAfresh } from "./learning.js";
import { attempt, storageKey } from "./settings.js";

const KEY = storageKey("draft");
const SAVE_MS = 400;
// A tab reloads its own draft; a new tab opens on the last one written in any.
const STORES = ["sessionStorage", "localStorage"];
let saveTimer = null;
let warned = false;

function restore() {
  const drafts = STORES.map((store) => attempt(() => JSON.parse(window[store].getItem(KEY))));
  const draft = drafts.find((each) => typeof each?.text === "string");
  const early = editor.value; // typed before this script had loaded
  editor.value = draft?.text ?? "";
  resume(draft?.finished);
  Object.assign(tally, draft?.tally);
  if (early) write(editor.textLength, editor.textLength, early);
  else if (draft) editor.setSelectionRange(draft.caret, draft.caret);
  save(["sessionStorage"]);
}

function save(stores = STORES) {
  clearTimeout(saveTimer);
  saveTimer = null;
  const draft = { text: editor.value, caret: editor.selectionStart, finished: isFinished(), tally };
  const json = JSON.stringify(draft);
  const kept = stores.filter((store) => attempt(() => (window[store].setItem(KEY, json), true)));
  if (kept.length || warned || !draft.text) return;
  warned = true;
  notify("This browser cannot store the draft. Copy it before you leave.");
}

function saveBeforeLeaving() {
  catchUp();
  // With no new text, only the caret needs saving, and another tab's later draft stays the last.
  save(saveTimer ? STORES : ["sessionStorage"]);
}

function showTally() {
  const share = Math.round((100 * tally.saved) / (tally.saved + tally.pressed));
  const count = `${counted(tally.saved, "keystroke")} saved`;
  byId("saved").textContent = tally.saved ? `${count} (${share}%)` : count;
}

async function copy() {
  if (!editor.value) return notify("There is nothing to copy yet.");
  try {
    await navigator.clipboard.writeText(editor.value);
  } catch {
    // Pages served over plain HTTP have no clipboard API.
    const { selectionStart, selectionEnd } = editor;
    editor.select();
    if (!document.execCommand("copy")) return notify("The text is selected: copy it from there.");
    editor.setSelectionRange(selectionStart, selectionEnd);
  }
  finish();
  save();
  notify("Copied.");
}

function clear() {
  if (!editor.value) return editor.focus();
  startAfresh();
  Object.assign(tally, { pressed: 0, saved: 0 });
  write(0, editor.textLength, "");
}

/** An example takes the place of another example, and otherwise starts a line of its own. */
export function showExamples(examples) {
  const tryOut = (example) => {
    const { value } = editor;
    const lineStart = value.lastIndexOf("\n") + 1;
    const line = value.slice(lineStart).trim();
    const replaceable = !line || examples.some((each) => each.trim() === line);
    if (replaceable) write(lineStart, value.length, example);
    else write(value.length, value.length, `\n${example}`);
  };
  const button = (example) =>
    element("button", { type: "button", onclick: () => tryOut(example) }, `${example.trim()}…`);
  byId("examples").replaceChildren(...examples.map(button));
}

editor.addEventListener("input", () => {
  saveTimer ??= setTimeout(() => save(), SAVE_MS);
  showTally();
});
addEventListener("pagehide", saveBeforeLeaving);
document.addEventListener("visibilitychange", saveBeforeLeaving);
byId("copy").addEventListener("click", copy);
byId("clear").addEventListener("click", clear);
restore();
showTally();
