// Pieces that several panels share.

import { el, icon } from "./dom.js";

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
