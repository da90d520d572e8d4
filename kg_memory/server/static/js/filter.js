// The list of relations to filter by. Counting them reads every fact, so that waits until the list is opened.

import { api } from "./api.js";
import { $, el, fill } from "./dom.js";
import { go, view, watch } from "./state.js";

export function makeFilter({ attempt }) {
  const [menu, list] = [$("filter"), $("relations")];

  function show() {
    $("filter-count").textContent = view.relations.length || "";
    for (const box of list.querySelectorAll("input")) box.checked = view.relations.includes(box.value);
  }

  async function load() {
    const onchange = () => go({ relations: Array.from(list.querySelectorAll(":checked"), (box) => box.value) });
    const option = ({ relation, facts }) => el("label", {},
      el("input", { type: "checkbox", value: relation, onchange }),
      el("span", { dir: "auto" }, relation.replaceAll("_", " ")),
      el("small", {}, facts.toLocaleString("en")));
    const everything = el("button.link", { onclick: () => go({ relations: [] }) }, "Show all");
    fill(list, everything, (await api.relations()).map(option));
    show();
  }

  menu.addEventListener("toggle", () => (menu.open ? attempt(load) : fill(list)));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  addEventListener("pointerdown", ({ target }) => menu.contains(target) || (menu.open = false));
  watch(["relations"], show);
  show();
}
