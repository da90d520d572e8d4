// The chosen entity: its facts in words, grouped by how they stand on the slider's day.

import { lookOn } from "./days.js";
import { count, el, fill } from "./dom.js";
import { FAMILIES } from "./families.js";
import { actionButton, closeButton, factLine, swap, warning } from "./parts.js";
import { view } from "./state.js";

const GROUPS = {
  open: "True", planned: "Planned", unsure: "May have been true", closed: "Past", ahead: "Later",
  void: "Retracted or cancelled", hidden: "Not in use",
};

export function entityPanel(scene, entity, { onFact, onCentre, onClose }) {
  const day = view.on ?? scene.today;
  const own = scene.links.filter((link) => [link.subject_id, link.object_id].includes(entity.id));
  own.sort((a, b) => b.importance - a.importance || FAMILIES.indexOf(a.family) - FAMILIES.indexOf(b.family));
  const groups = Map.groupBy(own, (link) => lookOn(link, day));
  const aliases = entity.aliases.filter((alias) => alias !== entity.name);
  const away = entity.id !== scene.centre;
  const title = (look) => (look === "open" ? `True ${view.on ? "then" : "today"}` : GROUPS[look]);
  return [
    el("div.heading", {}, el("h2", { dir: "auto" }, entity.name), away && closeButton("Close", onClose)),
    el("p.small", { dir: "auto" },
      [entity.type, aliases.length && `also ${aliases.join(", ")}`].filter(Boolean).join(" · "),
      away && el("button.link", { "data-key": "centre", onclick: () => onCentre(entity.id) }, "Put in the centre"),
      !away && view.centre && el("button.link", { "data-key": "centre", onclick: () => onCentre(null) }, "Back to the start")),
    entity.more && el("p.small.note", {}, "These are the facts that are drawn. There are more."),
    Object.keys(GROUPS).filter((look) => groups.has(look)).map((look) => [
      el("h3", {}, title(look), el("span", {}, `${groups.get(look).length}`)),
      groups.get(look).map((link) => factLine(link, onFact, look)),
    ]),
    own.length > 0 && own.every((link) => link.untold) && el("p.note", {}, "Nothing had been said of this by then."),
  ];
}

export function proposalsPanel({ total, facts }, { approve, forget }) {
  const card = (fact) => {
    const place = el("div");
    const back = () => swap(place, buttons());
    const buttons = () => el("div.actions", {},
      actionButton("button.primary", "Approve", () => approve(fact.id)),
      el("button", { "data-first": true, onclick: () => swap(place, warning(() => forget(fact.id), back)) }, "Forget"));
    return el("div.proposal", {},
      el("p", { dir: "auto" }, fact.text),
      el("p.small", {}, [fact.dates, `${Math.round(fact.confidence * 100)}% confident`].filter(Boolean).join(" · ")),
      fill(place, buttons()));
  };
  return total > 0 && el("div.proposals", {}, el("h3", {}, `${count(total, "fact")} to approve`), facts.map(card));
}
