// Cytoscape draws on a canvas, so the theme's colours are read from the style sheet and handed over.

import { FONT, calm, el } from "./dom.js";
import { FAMILIES } from "./families.js";

export const NODE_TEXT = { size: 13, weight: 500 };
export const CENTRE_TEXT = { size: 16, weight: 600 };
export const LINK_TEXT = { size: 11.5, weight: 400 };

function colour(name) {
  const probe = document.body.appendChild(el("i", { style: { color: `var(--${name})` } }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

const font = ({ size, weight }) => ({ "font-family": FONT, "font-size": size, "font-weight": weight });
const line = (color) => ({ "line-color": color, "target-arrow-color": color });

export function graphStyle() {
  const [paper, ink, muted, faint, accent, danger] = ["paper", "ink", "muted", "faint", "accent", "danger"].map(colour);
  const eased = (properties) => ({ "transition-property": properties, "transition-duration": calm() ? 0 : 260 });
  const rules = [
    ["core", { "active-bg-opacity": 0 }],
    ["node", {
      ...font(NODE_TEXT), ...eased("opacity, background-color, color, border-color"),
      label: "data(label)", width: "data(width)", height: 22, shape: "round-rectangle", "corner-radius": 11,
      "text-valign": "center", "background-color": paper, color: muted, "border-width": 1, "border-color": faint,
      "overlay-opacity": 0, "outline-color": accent, "outline-offset": 3,
    }],
    ["edge", {
      ...font(LINK_TEXT), ...eased("opacity, line-opacity, line-color, target-arrow-color, width"), ...line(faint),
      width: 1, color: muted, "source-label": "data(label)", "source-text-offset": 0, "text-events": "yes",
      "text-background-color": paper, "text-background-opacity": 1, "text-background-padding": 3,
      "curve-style": "unbundled-bezier", "target-arrow-shape": "triangle", "arrow-scale": 0.55,
      "overlay-opacity": 0, "min-zoomed-font-size": 4,
    }],
    ['edge[look = "closed"]', { "source-label": "data(past)" }],
    ["edge:loop", { "source-label": "", label: "data(label)", "loop-direction": "0deg" }],
    ...FAMILIES.flatMap((family) => {
      const [strong, tint, stroke] = ["", "-tint", "-line"].map((shade) => colour(family + shade));
      const [open, planned] = ["open", "planned"].map((look) => `[family = "${family}"][look = "${look}"]`);
      return [
        [`node${open}`, { "background-color": tint, "border-color": tint, color: strong }],
        [`node${planned}`, { "border-color": stroke, "border-style": "dashed", "border-width": 1.3, color: strong }],
        [`edge${open}, edge${planned}`, { ...line(stroke), width: 1.7, "z-index": 2 }],
      ];
    }),
    ['edge[look = "planned"]', { "line-style": "dashed", "line-dash-pattern": [5, 4] }],
    ['edge[look = "unsure"], edge[look = "hidden"], edge[look = "void"]', {
      "line-style": "dashed", "line-dash-pattern": [1.5, 3], width: 1.4,
    }],
    ['edge[look = "void"]', { ...line(danger), color: danger }],
    ['node[look = "unsure"], node[look = "hidden"], node[look = "void"]', { "border-style": "dotted" }],
    ["node.dimmed", { opacity: 0.72 }],
    ['node[look = "ahead"]', { opacity: 0.25 }],
    // A label's backing must stay opaque, or its line would strike it through.
    ["edge.dimmed", { "line-opacity": 0.55, color: colour("dimmed") }],
    ['edge[look = "ahead"]', { "line-opacity": 0.25, color: colour("ghost") }],
    ['[look = "untold"]', { opacity: 0, events: "no" }],
    ['node[look = "untold"]', { opacity: 0.3, label: "" }],
    ["node[?centre]", {
      ...font(CENTRE_TEXT), height: 36, "corner-radius": 18, "background-color": ink, "border-width": 0, color: paper,
      opacity: 1, label: "data(label)",
    }],
    ["edge.hovered", { width: 2.4, color: ink }],
    ["edge.lit[look]", { ...line(accent), width: 2.4, color: accent, "line-opacity": 1, "z-index": 5 }],
    ["node.lit[look]", { opacity: 1, "border-color": accent, "border-width": 1.8 }],
    ['node.lit[look = "closed"][!centre]', { color: ink }],
    ["node.hovered", { "outline-width": 2, "outline-opacity": 0.35 }],
    ["node.chosen", { "outline-width": 2, "outline-opacity": 1, opacity: 1 }],
    ["node.cursor", { "outline-width": 3, "outline-opacity": 1, "outline-color": ink, opacity: 1 }],
  ];
  return rules.map(([selector, style]) => ({ selector, style }));
}
