// Small helpers for building the page. Strings only ever become text nodes, never markup.

const NOTICE_MS = 7000;
let noticeTimer;

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function notify(message) {
  byId("notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").replaceChildren(), NOTICE_MS);
}

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function loadStyle(url) {
  return new Promise((settle) => {
    const link = element("link", { rel: "stylesheet", href: url, onload: settle, onerror: settle });
    document.head.append(link);
  });
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls `action` once calls to the result have paused for `ms`. */
export function debounced(action, ms) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, ms, ...values);
  };
}

/** Asks before a step that is hard to take back. Resolves to true if the user chose `verb`. */
export function confirmed(question, verb) {
  const buttons = [
    element("button", { onclick: () => dialog.close() }, "Cancel"),
    element("button", { onclick: () => dialog.close("yes"), className: "primary" }, verb),
  ];
  const dialog = element(
    "dialog",
    { className: "card", ariaLabel: question },
    element("p", {}, question),
    element("div", { className: "row" }, ...buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
