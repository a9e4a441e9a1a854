// The Type tab: asks for suggestions whenever the caret's surroundings change, and acts on picks.

import { editor, accept, caret, isComposing } from "./editor.js";
import { showExamples } from "./draft.js";
import { onSuggestion, showOffer, showWaiting, shownOffer, shownWords, speak } from "./bar.js";
import { Offline, TooFast, abandonConnection, connection, isOpen, request } from "./connection.js";
import { byId, confirmed, debounced, notify } from "./dom.js";
import { followPhrase, hasRoom, onPhraseTap, showPhrase, takePhrase } from "./ghost.js";
import { changeWords, session } from "./session.js";
import { remember } from "./settings.js";
import { chosenMethod, explain, methodInUse, setUpWhy, showMethods } from "./why.js";

const PHRASE_PAUSE_MS = 90;
const RETRY_MS = 200;
const SILENCE_MS = 6000;
const STATUS_POLL_MS = 1000;
const profanity = remember(byId("profanity"));
const phrases = remember(byId("phrases"));

let asked = null; // the caret of the latest request; replies to earlier ones are dropped
let answered = false;
let earlyPick = null; // a key pressed for a word that was still on its way
let examplesOf = null;
let tabAccepts = true;

const sameCaret = (a, b) => a?.start === b.start && a.end === b.end && a.value === b.value;

/** `patient` is for a changed setting or pasted text, which can wait for the neural model. */
async function ask({ patient = false, edited = false } = {}) {
  const at = (asked = caret());
  const phraseStays = followPhrase(at);
  [answered, earlyPick] = [false, null];
  showWaiting();
  // With several words selected, a stray Tab would wipe them.
  if (/\s/.test(at.value.slice(at.start, at.end))) return present(null);
  try {
    const started = await session();
    if (examplesOf !== started) showExamples((examplesOf = started).examples);
    if (asked !== at) return;
    const silence = setTimeout(abandonConnection, SILENCE_MS);
    const reply = await request("suggest", {
      before: at.before,
      after: at.after,
      method: chosenMethod(),
      profanity: profanity.checked,
      patient,
    }).finally(() => clearTimeout(silence));
    if (asked !== at) return;
    showStatus(reply.status);
    if (edited && !phraseStays && methodInUse() === "neural") askForPhrase(at);
    present({ ...reply, at });
  } catch (error) {
    if (asked !== at) return;
    if (error instanceof TooFast) return void setTimeout(() => asked === at && ask(), RETRY_MS);
    present(null);
    setStatus(error.message);
  }
}

function present(offer) {
  answered = true;
  showOffer(offer);
  explain(offer);
  if (earlyPick !== null) pick(earlyPick);
}

const askForPhrase = debounced(async (at) => {
  if (asked !== at || !phrases.checked || !hasRoom(at) || !isOpen()) return;
  const phrase = await request("phrase", { before: at.before }).catch(() => "");
  if (asked !== at || !phrase || document.activeElement !== editor) return;
  showPhrase(phrase, at);
  speak(`Suggestions: ${shownWords().join(", ")}. Right arrow adds: ${phrase}`);
}, PHRASE_PAUSE_MS);

function setStatus(message) {
  if (byId("status").textContent !== message) byId("status").textContent = message;
}

function showStatus({ methods, loading, message }) {
  showMethods(methods);
  setStatus(message);
  if (loading) pollStatus();
}

const pollStatus = debounced(() => {
  if (isOpen()) request("status").then(showStatus, () => {});
}, STATUS_POLL_MS);

/** The range that an offer's word replaces now, or null if the text has moved on from it. */
function rangeOf({ at, typed, rest }) {
  const { value, selectionStart } = editor;
  const start = at.start - typed.length;
  const tail = at.value.slice(at.end + rest.length);
  const end = value.length - tail.length;
  if (sameCaret(at, caret())) return [start, end];
  // Letters typed or deleted since the offer was made belong to the word that it replaces.
  const sameWord =
    value.startsWith(at.value.slice(0, start)) &&
    value.endsWith(tail) &&
    /^[\p{L}\p{M}'’]*$/u.test(value.slice(start, end));
  return sameWord && start <= selectionStart && selectionStart <= end ? [start, end] : null;
}

/** False if the word at `rank` does not fit the text as it stands. */
function pick(rank) {
  earlyPick = null;
  const [offer, word] = [shownOffer(), shownWords()[rank]];
  const range = word && !isComposing() && rangeOf(offer);
  if (range) accept(...range, offer.gap + word);
  return Boolean(range);
}

/** Phone keyboards compose every word, and would never end that for a tap on the page. */
function endCompositionForTouch({ pointerType }) {
  if (!isComposing() || pointerType !== "touch") return;
  editor.blur();
  editor.focus();
}

async function block(word) {
  try {
    await changeWords("words.block", { word });
    notify(`“${word}” will not be offered. Restore it under My words.`);
    ask({ patient: true });
  } catch (error) {
    notify(error.message);
  }
}

function rankFor({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  if (metaKey || shiftKey) return null;
  if (key === "Tab") return tabAccepts && !altKey && !ctrlKey ? 0 : null;
  // On a Mac, Option and a digit types a symbol, and Control and a digit is free.
  const modified = navigator.platform.startsWith("Mac") ? ctrlKey && !altKey : altKey && !ctrlKey;
  // By position: some layouts shift their digits, and Windows types symbols with Alt and the keypad.
  return modified && /^Digit[1-5]$/.test(code) ? Number(code.at(-1)) - 1 : null;
}

editor.addEventListener("keydown", (event) => {
  // Safari ends a composition before the key that ended it arrives, with code 229.
  if (event.isComposing || isComposing() || event.keyCode === 229) return;
  const rank = rankFor(event);
  const plain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (rank !== null) {
    if (pick(rank)) event.preventDefault();
    else if (!answered && isOpen()) {
      event.preventDefault();
      earlyPick = rank;
    }
  } else if (event.key === "ArrowRight" && plain && takePhrase()) event.preventDefault();
  else if (event.key === "Escape") {
    tabAccepts = false;
    showPhrase("");
  }
});

editor.addEventListener("input", ({ inputType, data }) => {
  tabAccepts = true;
  const severalWords = inputType === "insertFromPaste" || /\S\s+\S/.test(data ?? "");
  ask({ edited: true, patient: severalWords });
});
// Someone tabbing through the page passes through the box; typing or a click arms Tab again.
addEventListener("keydown", ({ key, target }) => {
  if (key === "Tab" && target !== editor) tabAccepts = false;
});
editor.addEventListener("pointerdown", () => (tabAccepts = true));
editor.addEventListener("blur", () => showPhrase(""));

function followCaret() {
  const moved = !sameCaret(asked, caret());
  if (document.activeElement === editor && (moved || (answered && !isOpen()))) ask();
}
document.addEventListener("selectionchange", followCaret);
for (const type of ["focus", "click"]) editor.addEventListener(type, followCaret);

onSuggestion("click", (rank, event) => {
  endCompositionForTouch(event);
  pick(rank);
});
onSuggestion("keydown", (rank, { key }) => key === "Delete" && block(shownWords()[rank]));
onSuggestion("contextmenu", async (rank, event) => {
  event.preventDefault();
  const word = shownWords()[rank];
  const { start, end } = caret();
  const sure = await confirmed(`Never offer “${word}”?`, "Remove");
  editor.setSelectionRange(start, end); // a modal dialog sends the caret to the start
  if (sure) block(word);
});
onPhraseTap((event) => {
  endCompositionForTouch(event);
  if (!isComposing()) takePhrase();
});

setUpWhy({ onMethod: () => ask({ patient: true }), onBlock: block });
profanity.addEventListener("change", () => ask({ patient: true }));
connection.addEventListener("close", () => setStatus(new Offline().message));

export function show() {
  const idle = document.activeElement === document.body;
  if (idle && matchMedia("(hover: hover)").matches) editor.focus({ preventScroll: true });
  ask({ patient: true });
}
