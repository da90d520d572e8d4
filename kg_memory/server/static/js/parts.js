// Pieces that several panels share.

import { el, fill, icon } from "./dom.js";

/** One fact in a list, as a button that opens it. */
export function factLine(fact, onFact, look) {
  return el("button.fact-line", { "data-key": fact.id, "data-family": fact.family, onclick: () => onFact(fact.id) },
    el("i.dot", { "data-look": look ?? LOOKS[fact.status] }),
    el("span", { dir: "auto" }, fact.text),
    el("small", {}, fact.dates));
}

export const LOOKS = {
  current: "open", past: "closed", planned: "planned", unconfirmed: "planned", cancelled: "void", retracted: "void",
};

export function closeButton(label, onclick) {
  return el("button.quiet.square.close", { "aria-label": label, title: label, onclick }, icon("close"));
}

/** A button that cannot be pressed twice while its work is under way. */
export function actionButton(selector, label, work, key = label) {
  const button = el(selector, { type: "button", "data-key": key }, label);
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await work();
    button.ariaBusy = null;
  };
  return button;
}

/** Replaces a row of controls, and takes the keyboard's focus along. */
export const swap = (place, content) => fill(place, content).querySelector("[data-first]").focus();

export function warning(forget, cancel) {
  return el("div.warning", {},
    el("p", {}, "Erase this fact and the words that it came from? This cannot be undone."),
    el("div.actions", {},
      actionButton("button.primary.danger", "Forget for good", forget),
      el("button", { "data-first": true, onclick: cancel }, "Cancel")));
}
