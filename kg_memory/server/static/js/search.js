// The box that finds an entity by name.

import { api, coalesced } from "./api.js";
import { $, el, fill } from "./dom.js";
import { familyOf } from "./families.js";

export function makeSearch({ onEntity, attempt }) {
  const [box, list] = [$("search"), $("matches")];
  let [matches, active] = [[], 0];

  function open(shown) {
    list.hidden = !shown;
    box.setAttribute("aria-expanded", shown);
    if (shown && matches.length) box.setAttribute("aria-activedescendant", `match-${active}`);
    else box.removeAttribute("aria-activedescendant");
  }

  function draw() {
    const option = (node, place) => el("li", {
      id: `match-${place}`, role: "option", "aria-selected": `${place === active}`, onclick: () => choose(node),
    }, el("i.dot", { "data-family": familyOf(node.type) }), el("span", { dir: "auto" }, node.name), el("small", {}, node.type));
    fill(list, matches.length ? matches.map(option) : el("li.small", {}, "Nothing goes by that name."));
    open(Boolean(box.value.trim()) && document.activeElement === box);
  }

  function choose(node) {
    box.value = "";
    matches = [];
    open(false);
    onEntity(node.id);
  }

  const look = coalesced(async () => {
    [matches, active] = [box.value.trim() ? await api.find(box.value) : [], 0];
    draw();
  });
  let looking;

  box.addEventListener("input", () => (looking = attempt(look)));
  box.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the list open for the click
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) {
      event.preventDefault();
      active = (active + step + matches.length) % matches.length;
      draw();
    } else if (event.key === "Enter" && !event.isComposing) {
      await looking;
      if (matches[active]) choose(matches[active]);
    } else if (event.key === "Escape") box.blur();
  });
}
