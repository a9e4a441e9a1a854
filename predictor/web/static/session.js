// Keeps the server's copy of this visitor's words in step with the stored one.
//
// The stored record has a revision. This tab knows which revision its connection mirrors, and
// follows other tabs change by change. On any gap it starts again from the whole document.

import { connection, request } from "./connection.js";
import { notify } from "./dom.js";
import { language, picker } from "./picker.js";
import { storageKey } from "./settings.js";
import { patched, transact } from "./store.js";

/** Fires "change" when the words have changed, here or in another tab. */
export const words = new EventTarget();
const otherTabs = new BroadcastChannel(storageKey("words"));
let current = null; // the promise of the running session
let turn = Promise.resolve();

const expire = () => (current = null);
connection.addEventListener("close", expire);
// On the way down, so that no listener on the picker meets the old model's session.
addEventListener("change", ({ target }) => target === picker && expire(), { capture: true });

async function begin() {
  const [model, code] = [picker.value, language()];
  const { document, revision } = await transact(code);
  const reply = await request("start", { model, document });
  if (reply.problem) notify(`Your stored words are left as they are. ${reply.problem}`);
  return { ...reply, language: code, revision };
}

/** Resolves once the server has this visitor's model and words: {examples, problem, ...}. */
export async function session() {
  const attempt = (current ??= begin());
  try {
    const started = await attempt;
    return current === attempt ? started : session();
  } catch (error) {
    if (current === attempt) expire();
    throw error;
  }
}

/** Runs jobs that touch the words one at a time. */
function inTurn(job) {
  const result = turn.then(job);
  turn = result.catch(() => {});
  return result;
}

export const isEmpty = (change) =>
  Object.values(change).every(({ add, remove }) => !add.length && !remove.length);

/** Stores a Change, unless another tab has stored one since. Resolves to whether it is done. */
async function store(started, change, editId) {
  let outcome = "stored";
  await transact(started.language, (before) => {
    if (editId && before.lastEdit === editId) outcome = "repeated";
    else if (before.revision !== started.revision) outcome = "overtaken";
    if (outcome !== "stored") return before;
    const document = patched(before.document ?? started.empty, change);
    return { document, revision: before.revision + 1, lastEdit: editId ?? before.lastEdit };
  }).catch((error) => {
    expire();
    throw error;
  });
  if (outcome !== "stored") expire();
  else announce({ language: started.language, revision: ++started.revision, change });
  return outcome !== "overtaken";
}

/**
 * Makes a request that answers with a Change, and stores it. `editId` makes a retry harmless.
 * Resolves to null, with nothing done, if the picker has meanwhile left the language `code`.
 */
export function changeWords(name, parameters, { editId = null, code = null } = {}) {
  return inTurn(async () => {
    for (;;) {
      const started = await session();
      if (code && started.language !== code) return null;
      if (started.problem) throw new Error(started.problem);
      const change = await request(name, parameters);
      if (isEmpty(change) || (await store(started, change, editId))) return change;
    }
  });
}

/** Needs no server: the next request starts again from the empty record. */
export function eraseWords(languages) {
  return inTurn(async () => {
    for (const code of languages) {
      const erased = ({ revision }) => ({ document: null, revision: revision + 1 });
      const { revision } = await transact(code, erased);
      expire();
      announce({ language: code, revision, change: null });
    }
  });
}

function announce(news) {
  otherTabs.postMessage(news);
  words.dispatchEvent(new Event("change"));
}

async function follow({ language: code, revision, change }) {
  const started = await current;
  if (started?.language !== code || revision <= started.revision) return;
  if (change && !started.problem && revision === ++started.revision) {
    await request("words.apply", { change });
  } else expire();
  words.dispatchEvent(new Event("change"));
}

otherTabs.onmessage = ({ data }) => inTurn(() => follow(data)).catch(expire);
