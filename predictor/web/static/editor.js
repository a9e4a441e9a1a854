// The text box: reading around the caret, and writing accepted words so that Undo still works.
// All positions are UTF-16 offsets, as the browser counts; the server only ever sends strings.

import { byId } from "./dom.js";

export const editor = byId("editor");
export const WINDOW = Number(editor.dataset.window);
export const tally = { pressed: 0, saved: 0 };

const AFTER_CHARS = 100;
const UNDOABLE_PICKS = 200;
const CLOSING = /^[.,!?;:…%)\]}”]/;
const picks = []; // what Undo must restore besides the text
let autoSpace = null; // the caret, while the space before it is one that a pick put there
let composing = false;
let writing = false;

export const isComposing = () => composing;

export function caret() {
  const { value, selectionStart: start, selectionEnd: end } = editor;
  return {
    value,
    start,
    end,
    before: value.slice(Math.max(0, start - WINDOW), start),
    after: value.slice(end, end + AFTER_CHARS),
  };
}

/** Replaces a range as typing would: unlike setting `value`, it joins the undo history. */
export function write(start, end, text) {
  editor.focus();
  // Moving the selection closes the undo step of the typing before, even for an empty range.
  editor.setSelectionRange(Math.max(0, start - 1), end);
  editor.setSelectionRange(start, end);
  writing = true;
  if (!document.execCommand(text ? "insertText" : "delete", false, text)) {
    editor.setRangeText(text, start, end, "end");
    editor.dispatchEvent(new InputEvent("input", { inputType: "insertText" }));
  }
  writing = false;
}

const insideQuotes = (position) => {
  const line = editor.value.slice(editor.value.lastIndexOf("\n", position - 1) + 1, position);
  return line.split('"').length % 2 === 0;
};
const closes = (text, position) => CLOSING.test(text) || (text[0] === '"' && insideQuotes(position));

/** Puts accepted text in place of a range, with one space after it unless punctuation follows. */
export function accept(start, end, text) {
  const { value, selectionStart } = editor;
  const next = value[end] ?? "";
  const endsQuote = start < end && /['’]/.test(next);
  const space = endsQuote || closes(next, end) ? "" : " ";
  const replacedEnd = next === " " ? end + 1 : end;
  const saved = Math.max(0, [...text + space].length - [...value.slice(start, replacedEnd)].length - 1);
  picks.push({ start, end: replacedEnd, length: value.length, caret: selectionStart, saved });
  picks.splice(0, picks.length - UNDOABLE_PICKS);
  tally.saved += saved;
  tally.pressed += 1;
  write(start, replacedEnd, text + space);
  autoSpace = space ? editor.selectionStart : null;
}

/** After a pick, punctuation goes before the space that it added, and a second space is dropped. */
function fitToAutoSpace(event) {
  const position = autoSpace;
  autoSpace = null;
  if (editor.selectionStart !== position || editor.selectionEnd !== position) return;
  if (event.isComposing || !event.cancelable) return;
  const key = { insertText: event.data, insertLineBreak: "\n" }[event.inputType];
  if (key?.length !== 1 || !(/\s/.test(key) || closes(key, position))) return;
  event.preventDefault();
  const stillNeeded = /\S/.test(key) && /\S/.test(editor.value[position] ?? "");
  if (!stillNeeded) tally.saved = Math.max(0, tally.saved - 1); // the space saved nothing
  if (key === " ") return;
  write(position - 1, position, stillNeeded ? `${key} ` : key);
  if (stillNeeded) autoSpace = position + 1;
}

/** Undo leaves the restored word selected, where the next key would wipe it. */
function restoreCaret() {
  const pick = picks.at(-1);
  if (pick?.length !== editor.textLength || editor.selectionStart !== pick.start) return;
  picks.pop();
  tally.saved = Math.max(0, tally.saved - pick.saved);
  editor.setSelectionRange(pick.caret, pick.caret);
}

editor.addEventListener("beforeinput", (event) => {
  if (writing) return;
  tally.pressed += 1;
  fitToAutoSpace(event);
});
editor.addEventListener("input", ({ inputType }) => inputType === "historyUndo" && restoreCaret());
editor.addEventListener("compositionstart", () => (composing = true));
editor.addEventListener("compositionend", () => (composing = false));
editor.addEventListener("blur", () => (composing = false));
