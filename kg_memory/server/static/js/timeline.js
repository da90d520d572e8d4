// The chosen entity's facts as bars under the sliders, one row for each timeline.

import { lookOn } from "./days.js";
import { $, el, refill, shorten, textWidth } from "./dom.js";
import { familyOf } from "./families.js";

const LANE = 24;
const ROOMY = 56; // a bar this long holds its name, shortened if need be
const FADE = 30; // pixels that stand for "some time before"

export function makeTimeline({ onFact }) {
  let bars = [];

  function show(scene, axis, entity) {
    const own = scene.links.filter((link) => !link.untold && [link.subject_id, link.object_id].includes(entity?.id));
    const rows = [...Map.groupBy(own, (link) => link.topic)];
    const weight = ([, links]) => Math.min(links.length, 4) + Math.max(...links.map((link) => link.importance))
      + Math.min(links.filter((link) => link.valid_to).length, 4);
    rows.sort((a, b) => weight(b) - weight(a) || a[0].localeCompare(b[0]));
    const width = $("years").clientWidth;
    const names = new Map(scene.nodes.map((node) => [node.id, node]));
    bars = [];
    const row = ([topic, links]) => {
      const ends = [];
      const drawn = links.map((link) => measure(link, names, entity, axis, width));
      for (const bar of drawn.sort((a, b) => a.solid - b.solid || a.right - b.right)) {
        const free = ends.findIndex((end) => end <= bar.solid + 4);
        const lane = free < 0 ? ends.length : free;
        ends[lane] = bar.right;
        bars.push([bar.link, (bar.node = draw(bar, lane, onFact))]);
      }
      return el("div.row", {},
        el("span.topic", { dir: "auto", title: topic }, topic),
        el("div.lanes", { style: { height: `${ends.length * LANE}px` } }, drawn.map((bar) => bar.node)));
    };
    $("timeline").setAttribute("aria-label", entity ? `Timeline of ${entity.name}` : "Timeline");
    refill($("timeline"), el("div.rows", {}, rows.map(row), el("div.needles", {}, el("i.future"), el("i.needle"))));
  }

  function setDay(day, litIds) {
    for (const [link, node] of bars) {
      node.dataset.look = lookOn(link, day);
      node.classList.toggle("lit", litIds.includes(link.id));
    }
  }

  /** Scrolls to the first lit bar, and leaves the page itself where it is. */
  function reveal() {
    const [list, row] = [$("timeline"), $("timeline").querySelector(".row:has(.lit)")];
    if (row && (row.offsetTop < list.scrollTop || row.offsetTop + LANE > list.scrollTop + list.clientHeight)) {
      list.scrollTop = row.offsetTop;
    }
  }

  return { show, setDay, reveal };
}

/** The pieces of a bar in pixels, and the room that it needs with its name. */
function measure(link, names, entity, axis, width) {
  const other = names.get(link.subject_id === entity.id ? link.object_id : link.subject_id);
  const name = shorten(link.negated ? `not ${other.name}` : other.name, 30);
  const pieces = link.stretches.map(({ shade, start, end }) => {
    const [from, to] = [axis.share(start) * width, end ? axis.share(end) * width : width];
    if (shade === "fade-in") return { shade, from: Math.max(from - (link.valid_from ? FADE : 3 * FADE), -FADE / 2), to: from };
    if (shade === "event" || shade === "void") return { shade, from: from - 5, to: Math.max(to, from + 5) };
    if (shade === "sure" && link.stretches.length === 1 && to - from < 8) return { shade: "brief", from, to: from + 3 };
    return { shade, from: Math.min(from, to - 2), to, open: !end };
  });
  const body = pieces.filter(({ shade }, place) => shade !== "fade-in" && !(shade === "unsure" && place));
  const [from, to] = [body[0].from, body.at(-1).to];
  const size = Math.min(textWidth(name, 12, 600) + 16, to - from >= ROOMY ? to - from : Infinity);
  // The name goes inside a bar that has room, else after it, else before it.
  let nameAt = from;
  if (to - from < size) nameAt = link.valid_from && to + size <= width ? to : Math.max(from - size, -FADE / 2);
  const [left, right] = [Math.min(pieces[0].from, nameAt), Math.max(to, nameAt + size)];
  // A fade may lie under the bar before it, so one value after another stays on one line.
  return { link, name, pieces, nameAt, size, left, right, solid: Math.min(from, nameAt), family: familyOf(other.type) };
}

function draw({ link, name, pieces, nameAt, size, left, right, family }, lane, onFact) {
  const span = (from, to) => ({ left: `${from - left}px`, width: `${Math.max(to - from, 0)}px` });
  const about = `${link.text} ${link.dates}`;
  return el("button.bar", {
    "data-family": family, "data-key": link.id, title: about, "aria-label": about, onclick: () => onFact(link.id),
    style: { left: `${left}px`, width: `${right - left}px`, top: `${lane * LANE}px` },
  },
  pieces.map(({ shade, from, to, open }) => el("i", { "data-shade": shade, "data-open": open, style: span(from, to) })),
  el("span", { dir: "auto", style: { left: `${nameAt - left}px`, maxWidth: `${size}px` } }, name));
}
