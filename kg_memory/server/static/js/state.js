// The view, kept in the address after "#". It holds ids and dates, and never a question or a message.

import { isDay } from "./days.js";

export const PAGE = 60;
export const MOST = 600;
export const MOST_IDS = 40;

const day = (text) => (isDay(text) ? text : null);

function read() {
  const address = new URLSearchParams(location.hash.slice(1));
  const all = (name) => address.getAll(name).filter((text) => text.trim());
  const id = (name) => all(name).findLast((text) => /^[\w~]+$/.test(text)) ?? null;
  return {
    on: day(address.get("on")),
    known: day(address.get("known")),
    centre: id("centre"),
    entity: id("entity"),
    fact: id("fact"),
    opened: all("opened").slice(-MOST_IDS),
    relations: all("relations"),
    limit: Math.min(Math.max(parseInt(address.get("limit")) || PAGE, PAGE), MOST),
  };
}

function address() {
  const pairs = Object.entries(view).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `#${new URLSearchParams(pairs.filter(([, value]) => value && value !== PAGE))}`;
}

export const view = read();
const watchers = [];
let saving;

/** Calls back when any of the named parts of the view has changed. */
export function watch(names, callback) {
  watchers.push({ names, callback });
}

function apply(changes) {
  const changed = Object.keys(changes).filter((name) => JSON.stringify(view[name]) !== JSON.stringify(changes[name]));
  Object.assign(view, changes);
  for (const { names, callback } of watchers) if (names.some((name) => changed.includes(name))) callback();
  return changed.length > 0;
}

/** A step that the Back button undoes. */
export function go(changes) {
  clearTimeout(saving);
  history.replaceState(null, "", address());
  if (apply(changes)) history.pushState(null, "", address());
}

/** A change that replaces the last. Browsers limit how often the address may change, so it follows shortly. */
export function slide(changes) {
  apply(changes);
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState(null, "", address()), 150);
}

export const followAddress = () => apply(read());
