// The My words tab.

import { isOpen, request } from "./connection.js";
import { byId, confirmed, counted, debounced, download, element, notify } from "./dom.js";
import { discardEdits } from "./outbox.js";
import { language, picker } from "./picker.js";
import { changeWords, eraseWords, isEmpty, session, words } from "./session.js";
import { transact } from "./store.js";
import "./draft.js";

const UPLOAD_BYTES = Number(document.body.dataset.uploadBytes);
const SEARCH_PAUSE_MS = 100;
let listings = 0;

/** Wraps an action so that its failure, or the line it returns, is shown to the user. */
const reporting = (action) => async (event) => {
  const message = await action(event).catch((error) => error.message);
  if (message) notify(message);
};

function wordButton(label, action, word) {
  const onclick = reporting(async () => void (await changeWords(action, { word })));
  return element("button", { ariaLabel: `${label} ${word}`, onclick }, label);
}

function learnedRow([word, count, isNew]) {
  const note = counted(count, "time") + (isNew ? " · new" : "");
  return element(
    "li",
    {},
    element("span", {}, element("strong", {}, word), element("span", { className: "hint" }, note)),
    wordButton("Remove", "words.forget", word),
    wordButton("Block", "words.block", word),
  );
}

const blockedRow = (word) =>
  element("li", {}, element("strong", {}, word), wordButton("Restore", "words.restore", word));

/** The pressed button goes with its row, so the keyboard's focus moves to the next row. */
function fill(list, rows) {
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  list.replaceChildren(...rows);
  if (focused >= 0) (rows[focused] ?? rows.at(-1))?.querySelector("button").focus();
}

function describe({ words: listed, found, total }) {
  if (!total) return "Nothing yet. Each sentence is learned as you finish it.";
  const matches = found < total ? `, ${found.toLocaleString("en")} matching` : "";
  const cut = listed.length < found ? ` The first ${listed.length} are shown.` : "";
  return `${counted(total, "different word")}${matches}.${cut}`;
}

export async function show() {
  const mine = ++listings;
  const { problem } = await session();
  const listing = await request("words.list", { query: byId("word-search").value });
  if (mine !== listings) return;
  byId("word-total").textContent = problem ?? describe(listing);
  fill(byId("learned"), listing.words.map(learnedRow));
  fill(byId("blocked"), listing.blocked.map(blockedRow));
}

/** Files go as bytes: the server alone decides what encoding they are in. */
async function upload(action, file) {
  if (file.size > UPLOAD_BYTES) {
    throw new Error(`${file.name} is over the limit of ${UPLOAD_BYTES / 1e6} MB.`);
  }
  const url = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  const data = url.split(";base64,")[1] ?? "";
  const change = await changeWords(action, { name: file.name, data });
  if (isEmpty(change)) return `${file.name}: nothing new to learn.`;
  const { add, remove } = change.sentences;
  const room = remove.length ? ` ${counted(remove.length, "old sentence")} made room.` : "";
  return `${file.name}: learned ${counted(add.length, "sentence")}.${room}`;
}

function onFiles(name, action) {
  const input = byId(`${name}-file`);
  byId(name).addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const [files, outcomes] = [[...input.files], []];
    input.value = "";
    for (const file of files) {
      notify(`Reading ${file.name}…`);
      outcomes.push(await upload(action, file).catch((error) => error.message));
    }
    if (files.length) notify(outcomes.join(" "));
  });
}

async function teach() {
  const lesson = byId("lesson");
  const text = lesson.value;
  if (!text.trim()) return "Paste some of your writing first.";
  const outcome = await upload("words.teach", new File([text], "Your text"));
  if (lesson.value === text) lesson.value = "";
  return outcome;
}

async function exportWords() {
  const document = (await transact(language())).document ?? (await session()).empty;
  download(`nextword-words-${language()}.json`, JSON.stringify(document), "application/json");
}

async function erase() {
  const question = "Erase all learned and blocked words, in every language? This cannot be undone.";
  if (!(await confirmed(question, "Erase"))) return null;
  discardEdits();
  await eraseWords(new Set([...picker.options].map((option) => option.dataset.language)));
  return "Erased.";
}

async function blockTyped(event) {
  event.preventDefault();
  await changeWords("words.block", { word: byId("block-word").value.trim() });
  byId("block-form").reset();
}

const refresh = debounced(reporting(show), SEARCH_PAUSE_MS);

words.addEventListener("change", () => !byId("page-words").hidden && isOpen() && refresh());
byId("word-search").addEventListener("input", refresh);
byId("block-form").addEventListener("submit", reporting(blockTyped));
byId("teach").addEventListener("click", reporting(teach));
byId("export").addEventListener("click", reporting(exportWords));
byId("erase").addEventListener("click", reporting(erase));
onFiles("upload", "words.teach");
onFiles("import", "words.import");
