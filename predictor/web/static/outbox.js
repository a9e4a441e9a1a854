// Edits that the server has yet to learn from. Each waits in localStorage until its outcome is
// stored, so a reload, a closed tab or a lost connection loses none.

import { Offline, TooFast, connection } from "./connection.js";
import { notify, pause } from "./dom.js";
import { language, picker } from "./picker.js";
import { changeWords, session } from "./session.js";
import { attempt, storageKey } from "./settings.js";

const PREFIX = storageKey("edit:");
const PACE_MS = 25; // a backlog drains well under the server's message rate
const tab = Math.random().toString(36).slice(2);
const unsaved = new Map(); // edits that localStorage would not take
let serial = 0;
let sending = false;

function waiting(prefix) {
  const keys = [...(attempt(() => Object.keys(localStorage)) ?? []), ...unsaved.keys()];
  return keys.filter((key) => key.startsWith(prefix)).sort();
}

function drop(key) {
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(key));
}

export function post(edit, code) {
  const key = `${PREFIX}${code}:${Date.now()}:${String(serial++).padStart(9, "0")}:${tab}`;
  try {
    localStorage.setItem(key, JSON.stringify(edit));
  } catch {
    unsaved.set(key, edit);
  }
  send();
}

export const discardEdits = () => waiting(PREFIX).forEach(drop);

async function drain() {
  for (let sent = 0; ; sent++) {
    const code = language();
    const [key] = waiting(`${PREFIX}${code}:`);
    if (!key) return;
    if (sent > 1) await pause(PACE_MS);
    const edit = unsaved.get(key) ?? attempt(() => JSON.parse(localStorage.getItem(key)));
    try {
      const learnable = edit && !(await session()).problem;
      if (learnable && !(await changeWords("words.revise", edit, { editId: key, code }))) continue;
    } catch (error) {
      if (error instanceof Offline) return;
      if (error instanceof TooFast) continue;
      notify(`That text was not learned. ${error.message}`);
    }
    drop(key);
  }
}

/** Sends what is waiting. Tabs share the outbox, so they take turns where locks exist. */
export async function send() {
  if (sending) return;
  sending = true;
  const drainOnce = () => drain().finally(() => (sending = false));
  await (navigator.locks?.request(PREFIX, drainOnce).catch(drainOnce) ?? drainOnce());
}

connection.addEventListener("open", send);
picker.addEventListener("change", send);
send();
