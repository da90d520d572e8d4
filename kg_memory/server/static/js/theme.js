// Light or dark: the system's choice, until the user makes their own.

import { $ } from "./dom.js";

const KEY = "kg-memory.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(KEY) ?? "";

export function watchTheme(onChange) {
  system.addEventListener("change", onChange);
  $("theme").onclick = () => {
    const usual = system.matches ? "dark" : "light";
    const next = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    root.dataset.theme = next === usual ? "" : next;
    localStorage.setItem(KEY, root.dataset.theme);
    onChange();
  };
}
