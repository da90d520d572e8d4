// One fact: its dates, where it came from, what closed it, and what the user can do about it.

import { inWords } from "./days.js";
import { count, el, fill } from "./dom.js";
import { LOOKS, actionButton, closeButton, factLine, swap, warning } from "./parts.js";

const STATUS = {
  current: "True now", past: "Past", planned: "Planned", unconfirmed: "Planned, not confirmed",
  cancelled: "Cancelled", retracted: "Never true",
};
const CLOSED = { cancelled: "What cancelled it", retracted: "What retracted it", past: "What closed it" };

export function factPanel({ link, tellings, quotes, closed_by: closedBy, successor }, hooks) {
  const name = (id, text) => el("button.link", { dir: "auto", onclick: () => hooks.onEntity(id) }, text);
  const pair = (term, ...value) => value.some(Boolean) && [el("dt", {}, term), el("dd", {}, value)];
  const share = Math.round(link.confidence * 100);
  return [
    el("div.heading", {},
      el("span.badge", { "data-look": link.hidden ? "hidden" : LOOKS[link.status] }, link.hidden ? "Not in use" : STATUS[link.status]),
      closeButton("Close the fact", hooks.onClose)),
    el("h2.sentence", { dir: "auto" }, link.text),
    el("dl", {},
      link.kind === "episodic" ? pair("When", link.dates || "not known") : [
        pair("Began", link.began), pair(link.status === "past" ? "Ended" : "Ends", link.ended),
      ],
      pair("Confidence", el("i.meter", {}, el("i", { style: { width: `${share}%` } })), `${share}%`),
      pair("Links", name(link.subject_id, link.subject), " → ", name(link.object_id, link.object))),
    el("h3", {}, "Where it came from", tellings > 1 && el("span", {}, `said ${count(tellings, "time")}`)),
    quotes.map(quote),
    closedBy && [
      el("h3", {}, CLOSED[link.status] ?? "What will close it"),
      quote(closedBy),
      successor && factLine(successor, hooks.onFact),
    ],
    hooks.readOnly ? el("p.note", {}, "This is how it was known then. Return to now to change it.") : controls(link, hooks),
  ];
}

function quote({ said, speaker, before, words, after }) {
  const spoken = Boolean(before || words || after);
  return el("figure", {},
    spoken && el("blockquote", { dir: "auto" }, before, words && el("mark", {}, words), after),
    el("figcaption", {}, speaker && `${speaker}, `, spoken ? "said on " : "given directly on ", inWords(said)));
}

function controls(link, { update, hide, restore, forget }) {
  const place = el("div.controls");
  const back = () => swap(place, buttons());

  const buttons = () => el("div.actions", {},
    el("button", { "data-first": true, onclick: () => swap(place, editor()) }, "Edit"),
    link.hidden
      ? actionButton("button", "Use again", () => restore(link.id), "use")
      : actionButton("button", "Stop using", () => hide(link.id), "use"),
    el("button.danger", { onclick: () => swap(place, warning(() => forget(link.id), back)) }, "Forget"));

  const editor = () => {
    const choice = (value, label, hint) => el("label.choice", {},
      el("input", { type: "radio", name: "why", value, checked: value === "change" }), el("span", {}, label, el("small", {}, hint)));
    const onsubmit = async (event) => {
      event.preventDefault();
      const form = event.target;
      if (form.ariaBusy) return;
      form.ariaBusy = "true";
      await update(link.id, form.elements.text.value, form.elements.why.value === "correction");
      form.ariaBusy = null;
    };
    return el("form.editor", { onsubmit },
      el("label", {}, "What is true instead?",
        el("input", { name: "text", required: true, autocomplete: "off", dir: "auto", "data-first": true, placeholder: "In a sentence" })),
      choice("change", "It changed", "The old fact stays in the past."),
      choice("correction", "It was never true", "The old fact is retracted."),
      el("div.actions", {}, el("button.primary", {}, "Save"), el("button", { type: "button", onclick: back }, "Cancel")));
  };

  return fill(place, buttons());
}
