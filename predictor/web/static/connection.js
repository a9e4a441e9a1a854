// Requests and replies over Shiny's websocket. A lost connection is reopened by the next
// request, not by a timer, so an idle tab uses none of a host's hours.

import { byId, pause } from "./dom.js";

const RETRY_MS = 500;
const CONNECT_MS = 8000;
const MESSAGE_BYTES = Number(document.body.dataset.messageBytes);

export class Offline extends Error {
  message = "Not connected to the server. Your text is safe; it reconnects as you go on.";
}

/** The same request will do, a little later. */
export class TooFast extends Error {}

/** Fires "open" and "close". */
export const connection = new EventTarget();
const unanswered = new Set();
let open = false;
let opening = null;
let lastAttempt = 0;

function announce(state) {
  if (open === state) return;
  open = state;
  if (!open) for (const reject of unanswered) reject(new Offline());
  unanswered.clear();
  connection.dispatchEvent(new Event(open ? "open" : "close"));
}

$(document).on("shiny:sessioninitialized", () => announce(true));
$(document).on("shiny:disconnected", () => announce(false));
// Shiny may have connected before this module ran.
Shiny.initializedPromise.then(() => announce(Shiny.shinyapp.isConnected()));

export const isOpen = () => open;

async function reopen() {
  await pause(Math.max(0, lastAttempt + RETRY_MS - Date.now()));
  lastAttempt = Date.now();
  if (Shiny.shinyapp?.$initialInput && !Shiny.shinyapp.isConnected()) Shiny.shinyapp.reconnect();
  // Shiny has no event for an attempt that fails: it just drops the socket.
  const failed = () => Shiny.shinyapp?.$initialInput && !Shiny.shinyapp.isConnected();
  while (!open) {
    if (failed() || Date.now() > lastAttempt + CONNECT_MS) throw new Offline();
    await pause(5);
  }
}

/** A network that vanishes closes nothing, and the browser can take minutes to notice. */
export function abandonConnection() {
  const socket = Shiny.shinyapp.$socket;
  if (!open || socket.bufferedAmount) return; // still sending an upload
  const { onclose } = socket;
  socket.onclose = socket.onmessage = null;
  socket.close();
  onclose({});
}

const refusal = (text) => new (text === document.body.dataset.tooFast ? TooFast : Error)(text);

/** Half an emoji, as a cut through the text can leave, is not valid JSON to the server. */
const wellFormed = (value) => (typeof value === "string" ? value.toWellFormed() : value);

/** Resolves to the server's answer, or rejects with an Error whose message is for the user. */
export async function request(name, parameters = {}) {
  const entries = Object.entries({ model: byId("model-picker").value, ...parameters });
  const args = [Object.fromEntries(entries.map(([key, value]) => [key, wellFormed(value)]))];
  const json = JSON.stringify(args);
  if (json.length * 3 > MESSAGE_BYTES && new Blob([json]).size > MESSAGE_BYTES) {
    throw new Error(`That is over the limit of ${MESSAGE_BYTES / 1e6} MB.`);
  }
  if (!open) await (opening ??= reopen().finally(() => (opening = null)));
  return new Promise((resolve, reject) => {
    const settle = (outcome) => (value) => {
      unanswered.delete(reject);
      outcome(value);
    };
    unanswered.add(reject);
    Shiny.shinyapp.makeRequest(name, args, settle(resolve), settle((text) => reject(refusal(text))));
  });
}
