// Every element is made here, and strings only ever become text nodes: users' text cannot turn into markup.

export const $ = (id) => document.getElementById(id);

/** `el("button.link", {onclick}, "text")`. Children that are null, false or "" are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return node;
}

/** Like `fill`, and the keyboard's focus moves to the new element with the same `data-key`. */
export function refill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, ...children);
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, use] = [make("svg"), make("use")];
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

export const FONT = "Inter, system-ui, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size, weight = 400) {
  ruler.font = `${weight} ${size}px ${FONT}`;
  return Math.ceil(ruler.measureText(text).width);
}

const letters = new Intl.Segmenter();

export function shorten(text, length) {
  const line = text.replace(/\s+/g, " ");
  if (line.length <= length) return line;
  const parts = Array.from(letters.segment(line.slice(0, length * 12)), (part) => part.segment);
  return parts.length <= length ? line : `${parts.slice(0, length - 1).join("").trimEnd()}…`;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

let fading;

export function toast(message) {
  Object.assign($("toast"), { textContent: message, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => ($("toast").hidden = true), 7000);
}
