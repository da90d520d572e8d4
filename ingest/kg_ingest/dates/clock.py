"""Times of day."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta

from kg_ingest.dates import placing as p
from kg_ingest.dates.context import BEFORE_HOUR
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens
from kg_ingest.dates.vocabulary import DAY_PARTS, HOURS
from kg_ingest.periods import Period

_LATE = frozenset({"afternoon", "evening", "night", "tonight"})


@dataclass(frozen=True)
class Clock:
    end: int
    hour: int
    minute: int | None
    half: str = ""  # "am" or "pm", when said
    bare: bool = False  # a number and no more

    def on(self, day: Period) -> Period:
        hour = self.hour % 12 + 12 * (self.half == "pm") if self.half else self.hour
        moment = day.start + timedelta(hours=hour, minutes=self.minute or 0)
        return Period.around(moment, "hour" if self.minute is None else "minute")

    def alone(self) -> When:
        when = p.repeating(self.end, "day", lambda start: self.on(Period.around(start)))
        return replace(when, has_date=False, relative=False, leads=None if self.half else BEFORE_HOUR)


def clock(t: Tokens, at: int) -> Clock | None:
    if t[at] in HOURS:
        return Clock(at + 1, HOURS[t[at]], None, "pm" if HOURS[t[at]] else "am")
    if t.says(at, "half past") or t.says(at, "quarter past"):
        hour = _digital(t, at + 2)
        return replace(hour, minute=30 if t[at] == "half" else 15, bare=False) if hour else None
    return _digital(t, at)


def _digital(t: Tokens, at: int) -> Clock | None:
    if not (number := t.number(at)) or number[0] > 23:
        return None
    (hour, end), minute, bare = number, None, True
    if t[end] in (":", ".") and t.glued(end) and t.glued(end + 1) and (minute := t.digits(end + 1, 2)) is not None:
        bare, end = t[end] == ".", end + 2
        end += 2 * (t[end] == ":" and t.digits(end + 1, 2) is not None)
    if t.says(end, "o ' clock") or t[end] == "oclock":
        bare, end = False, t.skip(end, "o", "'") + 1
    half, end = _half(t, end)
    if (minute or 0) > 59 or (half == "am" and hour > 12):
        return None
    return Clock(end, hour, minute, half, bare and not half)


def _half(t: Tokens, at: int) -> tuple[str, int]:
    if t[at] in ("am", "pm"):
        return t[at], at + 1
    if t.says(at, "a . m") or t.says(at, "p . m"):
        return t[at] + "m", t.skip(at + 3, ".")
    part = at + 2 if t.says(at, "in the") else at + 1 if t.says(at, "at night") else None
    if part and t[part] in DAY_PARTS:
        return "pm" if t[part] in _LATE else "am", part + 1
    return "", at


def timed(t: Tokens, day: When, time: Clock, start: int, end: int) -> When:
    """A day with its time. "Tomorrow at 7" stays a day, since it does not say which 7."""
    said = t.words[start:end]
    if not time.half and 0 < time.hour <= 12:
        half = "pm" if _LATE.intersection(said) and 3 < time.hour < 12 else "am" if "morning" in said else ""
        time = replace(time, half=half)
    if time.hour <= 12 and not time.half and (time.bare or time.minute is None):
        return replace(day, end=end, leads=None)
    return replace(day.then(lambda period: period if period.coarse else time.on(period), end), leads=None)
