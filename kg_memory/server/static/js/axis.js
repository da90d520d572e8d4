// The scale that the sliders and the bars share: days to shares of the width, from 0 to 1.

import { MONTHS, dayNumber, dayOf } from "./days.js";

const SQUEEZED = 0.1; // the share left for a far past or future, so that one birth date cannot flatten the rest

export function makeAxis(links, today) {
  const dated = links.flatMap((link) => [link.said, ...link.stretches.flatMap(({ start, end }) => [start, end])]);
  const days = [...new Set([today, ...dated])].filter(Boolean).map(dayNumber).sort((a, b) => a - b);
  const now = dayNumber(today);
  const [first, last] = [days[0], days.at(-1)];
  const early = Math.min(days[Math.floor(days.length / 10)], now);
  const core = Math.max(now - early, 180);
  const near = Math.max(core / 4, 730); // what lies further out than this is squeezed
  const margin = Math.max(last - Math.min(first, now - core), 180) / 12;
  const knots = [
    ...(early - first > 2 * near
      ? [[first - (early - first) / 4, 0], [early - core / 20, SQUEEZED]]
      : [[Math.min(first, now - core) - Math.min(margin, near / 2), 0]]),
    ...(last - now > 2 * near
      ? [[now + core / 6, 1 - 2 * SQUEEZED], [last + (last - now) / 2, 1]]
      : [[last + Math.min(margin * 1.3, near / 1.5), 1]]),
  ];
  knots[0][0] = Math.max(knots[0][0], dayNumber("0100-01-01"));
  knots.at(-1)[0] = Math.min(knots.at(-1)[0], dayNumber("8999-12-31"));

  const axis = {
    share: (day) => along(knots, 0, 1, dayNumber(day)),
    day: (share) => dayOf(along(knots, 1, 0, share)),
    /** Years, or months when the axis is short, at least 44 pixels apart. The roundest are placed first. */
    ticks(width) {
      const [from, to] = [0, 1].map((share) => Number(axis.day(share).slice(0, 4)));
      const dayIn = (year, month) => `${String(year).padStart(4, "0")}-${String(month + 1).padStart(2, "0")}-01`;
      const placed = [];
      for (const months of [12000, 1200, 120, 24, 12, ...(to - from < 4 ? [3, 1] : [])]) {
        for (let at = Math.ceil((from * 12) / months) * months; at < (to + 1) * 12; at += months) {
          const share = axis.share(dayIn(Math.floor(at / 12), at % 12));
          const free = placed.every((tick) => Math.abs(tick.share - share) * width >= 44);
          if (free && share > 0 && share < 0.99) placed.push({ share, label: at % 12 ? MONTHS[at % 12] : `${at / 12}` });
        }
      }
      return placed;
    },
  };
  return axis;
}

function along(knots, from, to, value) {
  const next = knots.findIndex((knot) => knot[from] >= value);
  if (next <= 0) return knots.at(next)[to];
  const [a, b] = [knots[next - 1], knots[next]];
  return a[to] + ((value - a[from]) / (b[from] - a[from])) * (b[to] - a[to]);
}
