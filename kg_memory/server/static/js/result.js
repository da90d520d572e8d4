// What came back from a question or a message.

import { inWords } from "./days.js";
import { count, el } from "./dom.js";
import { closeButton, factLine } from "./parts.js";

const STATUS = { unknown: "Never told", none: "No longer any", ambiguous: "Which one?" };
const CHANGES = {
  added: "Learned", closed: "Ended", revised: "Revised", confirmed: "Confirmed", retracted: "Retracted",
};
const REASONS = {
  meaning: "close in meaning", words: "shares words", graph: "linked in the graph", dates: "fits the date",
  context: "near a match", feedback: "like the best hits", speaker: "who said it", importance: "important",
  recency: "recent", confidence: "confident", use: "often used", profile: "always included",
};

export function answerView({ question, when, answer, recall }, tab, { onTab, onFact, onClose }) {
  const tabs = { answer: "Answer", block: "What an assistant gets" };
  const other = tab === "answer" ? "block" : "answer";
  const onkeydown = ({ key }) => ["ArrowLeft", "ArrowRight"].includes(key) && onTab(other);
  const viewpoint = [
    when.as_of && `as of ${inWords(when.as_of)}`, when.known_at && `as known on ${inWords(when.known_at)}`,
  ].filter(Boolean).join(", ");
  return [
    el("div.heading", {}, el("h2.question", { dir: "auto" }, question), closeButton("Close the answer", onClose)),
    viewpoint && el("p.small", {}, viewpoint),
    el("div.tabs", { role: "tablist", onkeydown }, Object.entries(tabs).map(([name, label]) => el("button", {
      role: "tab", "aria-selected": `${name === tab}`, tabindex: name === tab ? 0 : -1,
      "data-key": name === tab ? "tab" : null, onclick: () => onTab(name),
    }, label))),
    el("div", { role: "tabpanel", "aria-label": tabs[tab] },
      tab === "answer" ? answerTab(answer, onFact) : blockTab(recall, onFact)),
  ];
}

function answerTab(answer, onFact) {
  return [
    STATUS[answer.status] && el("span.badge", {}, STATUS[answer.status]),
    el("p.answer", { dir: "auto" }, answer.text),
    answer.source === "model" && el("p.small", {}, "Written by the language model."),
    answer.facts.map((fact) => factLine(fact, onFact)),
  ];
}

function blockTab({ block, rows, tokens }, onFact) {
  const best = Math.max(...rows.map((row) => row.score));
  const why = (row) => {
    const parts = Object.entries(row.parts).filter(([, value]) => value > 0.005).sort((a, b) => b[1] - a[1]);
    const reasons = parts.slice(0, 3).map(([name, value]) => `${REASONS[name] ?? name}\u00a0${value.toFixed(2)}`);
    const fact = row.type === "fact";
    return el(fact ? "button.why" : "div.why", fact ? { onclick: () => onFact(row.id) } : {},
      el("span", { dir: "auto" }, fact ? row.text : `“${row.text}”`),
      el("i.meter", {}, el("i", { style: { width: `${best > 0 ? (100 * Math.max(row.score, 0)) / best : 0}%` } })),
      el("small", {}, reasons.join(" · ") || REASONS.profile));
  };
  return [
    el("p.small", {}, `${count(tokens, "token")} · ${count(rows.length, "row")}`),
    el("pre.block", { tabindex: 0 }, block || "Nothing bears on this, so the block is empty."),
    rows.length > 0 && el("h3", {}, "Why each row is there"),
    rows.map(why),
  ];
}

export const changedFacts = (changes) => Object.keys(CHANGES).flatMap((name) => changes[name]);

export function changesView({ said, changes }, { onFact, onClose }) {
  const groups = Object.entries(CHANGES).filter(([name]) => changes[name].length);
  const notes = [
    changes.proposed.length && `${count(changes.proposed.length, "fact")} will count once approved.`,
    changes.forget_requests.length && "Nothing was erased. To erase a fact, open it and choose Forget.",
    ...changes.skipped.map(({ reason }) => `Not stored: ${reason}.`),
  ].filter(Boolean);
  if (!groups.length && !notes.length) {
    notes.push(changes.episode_ids.length ? "No fact was found in that. The message is kept, and can be recalled." : "Nothing changed.");
  }
  return [
    el("div.heading", {}, el("h2.question", { dir: "auto" }, said), closeButton("Close", onClose)),
    groups.map(([name, label]) => [el("h3", {}, label), changes[name].map((fact) => factLine(fact, onFact))]),
    notes.map((note) => el("p.note", {}, note)),
  ];
}
