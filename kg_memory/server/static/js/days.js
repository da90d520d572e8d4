// Days are ISO text, as the server sends them, so they compare as strings and no time zone can move them.

const DAY = 86_400_000;
export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const dayNumber = (day) => Date.parse(day) / DAY;
export const dayOf = (number) => new Date(Math.round(number) * DAY).toISOString().slice(0, 10);
export const inWords = (day) => `${Number(day.slice(8))} ${MONTHS[day.slice(5, 7) - 1]} ${day.slice(0, 4)}`;

export function isDay(text) {
  return /^\d{4}-\d\d-\d\d$/.test(text) && text >= "0100" && text < "9000" && !isNaN(Date.parse(text))
    && dayOf(dayNumber(text)) === text;
}

/** How a fact looks on a day. The server has applied the rules of time; this only picks the phase. */
export function lookOn(link, day) {
  if (link.untold) return "untold";
  const { look } = link.phases.findLast((phase) => phase.since === null || phase.since <= day);
  return link.hidden && look !== "ahead" ? "hidden" : look;
}
