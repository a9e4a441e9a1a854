// The learned words as this browser keeps them: one IndexedDB record for each language.
// A record is {document, revision, lastEdit}; `document` is what Export saves.

import { notify } from "./dom.js";
import { storageKey } from "./settings.js";

const BLANK = { document: null, revision: 0, lastEdit: null };
const unsaved = new Map(); // stands in where the browser allows no IndexedDB

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open(storageKey("words"));
  opening.onupgradeneeded = () => opening.result.createObjectStore("words");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
}).catch(() => notify("This browser allows no storage, so learned words last until you leave."));

/** Reads a record and, in the same transaction, writes whatever `rewrite` makes of it. */
export async function transact(language, rewrite = null) {
  const opened = await database;
  if (!opened) {
    const before = unsaved.get(language) ?? BLANK;
    unsaved.set(language, rewrite?.(before) ?? before);
    return unsaved.get(language);
  }
  return new Promise((resolve, reject) => {
    const transaction = opened.transaction("words", rewrite ? "readwrite" : "readonly");
    const records = transaction.objectStore("words");
    let record;
    records.get(language).onsuccess = ({ target }) => {
      const before = target.result ?? BLANK;
      record = rewrite?.(before) ?? before;
      if (record !== before) records.put(record, language);
    };
    transaction.oncomplete = () => resolve(record);
    transaction.onabort = () => reject(new Error("The browser could not save your words."));
  });
}

/** The document after a Change from the server: {list name: {add: [...], remove: [...]}}. */
export function patched(document, change) {
  const result = { ...document };
  for (const [name, { add, remove }] of Object.entries(change)) {
    const toRemove = new Map();
    for (const item of remove) toRemove.set(item, (toRemove.get(item) ?? 0) + 1);
    const stays = (item) => {
      const left = toRemove.get(item);
      if (left) toRemove.set(item, left - 1);
      return !left;
    };
    result[name] = document[name].filter(stays).concat(add);
  }
  return result;
}
