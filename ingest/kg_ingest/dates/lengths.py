"""Lengths of time, such as "two and a half years", and repetitions, such as "every other week"."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.context import AMOUNTS, DETERMINERS
from kg_ingest.dates.phrases import Unit
from kg_ingest.dates.tokens import Tokens
from kg_ingest.periods import LENGTH, Period, Precision

_VAGUE_PRECISION: dict[Unit, Precision] = {"month": "season", "week": "month", "day": "week", "minute": "hour"}


@dataclass(frozen=True)
class Length:
    end: int
    count: float
    unit: Unit
    vague: bool = False
    working: bool = False  # days that leave out weekends
    most: float | None = None  # the three of "two or three years"

    def shift(self, moment: datetime, sign: int) -> datetime:
        count, unit = self.count, self.unit
        if self.working:
            weeks, days = divmod(max(round(count) - 1, 0), 5)
            ahead = (moment + LENGTH["day"] * (sign * (7 * weeks + step)) for step in range(1, 8))
            return [day for day in ahead if day.weekday() < 5][days]
        if count % 1 and unit in v.SMALLER:
            count, unit = count * v.SMALLER[unit][0], v.SMALLER[unit][1]
        return moment + LENGTH[unit] * (sign * round(count))

    def window(self, moment: datetime, sign: int) -> Period:
        """From a moment to this far from it, both days included."""
        ends = sorted((moment, self.shift(moment, sign)))
        first, last = (Period.around(end, "minute" if self.unit in ("hour", "minute") else "day") for end in ends)
        return Period(start=first.start, end=last.end, precision=self.unit)

    def away(self, moment: datetime, sign: int) -> Period:
        """The calendar unit that lies this far from a moment. "A few" covers two to five of them."""
        if not self.vague and not self.most:
            unit = v.SMALLER[self.unit][1] if self.count < 1 and self.unit == "year" else self.unit
            return Period.around(self.shift(moment, sign), unit)
        counts = (self.count, self.most) if self.most else (self.count * 2 / 3, self.count * 5 / 3)
        ends = (replace(self, count=count).shift(moment, sign) for count in counts)
        first, last = (Period.around(end, self.unit) for end in sorted(ends))
        return Period(start=first.start, end=last.end, precision=_VAGUE_PRECISION.get(self.unit, self.unit))


def count(t: Tokens, at: int) -> tuple[float, int] | None:
    """How many, and where that ends: "3", "2.5", "a couple of", "half a", "two and a half"."""
    word = t.skip(at, "a")
    if t[word] == "couple" or t[word] in v.VAGUE:
        return 2 if t[word] == "couple" else 3, t.skip(word + 1, "of", "more")
    if t[word] == "half":
        return 0.5, t.skip(word + 1, "a", "an")
    if number := t.number(at + (t[at] == "another")):
        value, end = number
        if t[end] == "." and t.glued(end) and t.glued(end + 1) and t.digits(end + 1, 1, 2) is not None:
            return float(f"{value}.{t[end + 1]}"), end + 2
        if t.says(end, "and a half"):
            return value + 0.5, end + 3
        return value, t.skip(end, "+", "more", "whole", "full")
    return (1, t.skip(at + 1, "whole", "full")) if t[at] in ("a", "an", "another") else None


def length(t: Tokens, at: int) -> Length | None:
    first = _single(t, at)
    if not first:
        return None
    if t.says(first.end, "and a half"):
        size = v.UNITS[t[first.end - 1].removesuffix("s")][0]
        return replace(first, end=first.end + 3, count=first.count + size / 2)
    for _ in range(2):
        factor, smaller = v.SMALLER.get(first.unit, (0, None))
        if (rest := _single(t, t.skip(first.end, ",", "and"))) and rest.unit == smaller:
            first = replace(rest, count=first.count * factor + rest.count)
    return first


def _single(t: Tokens, at: int) -> Length | None:
    if not (counted := count(t, at)):
        return None
    value, end = counted
    if t[end] in ("or", "to", "-") and (most := t.number(end + 1)) and 0 < value < most[0] <= 2 * value + 1:
        found = _measured(t, most[1], value)
        return found and replace(found, most=found.count / value * most[0])
    found = _measured(t, end, value, vague=t[t.skip(at, "a")] in v.VAGUE)
    if found and value == 1 and t.says(found.end, "or two") and t[found.end + 2].removesuffix("s") not in v.UNITS:
        return replace(found, end=found.end + 2, most=2 * found.count)
    return found


def _measured(t: Tokens, at: int, value: float, *, vague: bool = False) -> Length | None:
    working = t[at] in v.WORKING and t[at + 1] in ("day", "days")
    noun = t[at + working]
    if t.glued(at) and t[at + 1] == "ago":
        noun = v.INITIALS.get(noun, noun)
    unit = v.UNITS.get(noun.removesuffix("s"))
    # Neither "the 2019 year" nor "three quarters" is a length, though "the last three quarters" is.
    if not unit or (value > 999 and not noun.endswith("s")):
        return None
    if noun.startswith("quarter") and not t.follows(at, v.STEPS, 3):
        return None
    return Length(at + working + 1, value * unit[0], unit[1], vague, working)


def window(t: Tokens, at: int) -> tuple[Length, int] | None:
    """ "The past two months" or "the next week", and whether it runs back (-1) or on (1) from now."""
    word = at + (t[at] in ("the", "these"))
    counted = count(t, word) if word > at else None  # "the two coming weeks"
    step = counted[1] if counted else word
    if not (sign := v.STEPS.get(t[step])) or (t[step] == "following" and not count(t, step + 1)):
        return None
    found = _measured(t, step + 1, counted[0]) if counted else length(t, step + 1)
    rolls = t[step] == "past" or (word > at and t[at - 1] in ("for", "in", "over", "within", "during"))
    if not found and (rolls or t[step + 1] == "fortnight") and t[step + 1] != "quarter":
        found = _measured(t, step + 1, 1, vague=t[step + 1].endswith("s"))
        found = replace(found, count=3 * found.count) if found and found.vague else found
    return (found, sign) if found and t[found.end] != "of" else None


def recurrence(t: Tokens, at: int) -> int | None:
    """Where a phrase such as "every Monday", "twice a week" or "weekends" ends."""
    if t[at] in v.FREQUENCIES:
        return at + 1 if t.closes(at + 1) and t[at - 1] not in DETERMINERS else None
    if (end := _rate(t, at)) is not None:
        return end
    if (nth := t.ordinal(t.skip(at, "the"))) and t[of := nth[1] + (t[nth[1]] in v.WEEKDAYS)] == "of":
        return of + 3 if t[of + 1] in ("every", "each") and t[of + 2] == "month" else None
    if t[at] in ("every", "each"):
        noun = at + 1 + (t[at + 1] in ("other", "single"))
        noun = counted[1] if (counted := count(t, noun) or t.ordinal(noun)) else noun
        name = t[noun].removesuffix("s")
        if name not in v.UNITS and name not in v.REPEATED and name not in v.CALENDAR and name not in v.WEEKDAYS:
            return noun + 1 if t[noun] in v.MONTHS else None
        return _more_days(t, noun + 1)
    noun = at + (t[at] in ("the", "most"))
    if t[noun] in v.REPEATED and t[noun + 1].removesuffix("s") in v.DAY_PARTS and t[noun + 1].endswith("s"):
        return noun + 2
    if t[noun].endswith("s") and t[noun][:-1] in v.REPEATED:
        # "Three Sundays" is a count, and "late nights" and "hot springs" are things.
        thing = t[noun][:-1] in v.SEASONS or t[noun][:-1] in v.DAY_PARTS
        plain = not thing or t[at] == "most" or t[at - 1] in ("in", "during", "on", "at")
        return _more_days(t, noun + 1) if plain and not t.number(at - 1) else None
    return noun + 1 if t[at - 1] == "in" and t[at] == "the" and t[noun] in v.DAY_PARTS else None


def _rate(t: Tokens, at: int) -> int | None:
    per = at
    if t[at] in v.TIMES:
        per += 1
    elif (counted := count(t, at)) and t[counted[1]] in ("times", "x", "days", "nights", "hours"):
        per = counted[1] + 1
    if (
        t[per] not in ("a", "an", "per")
        or t[per + 1] not in v.UNITS
        or t[per + 2] == "of"
        or t[per + 2] in ("ago", "back")
    ):
        return None
    amount = any(t.number(back) for back in range(at - 3, at)) or t.follows(at, AMOUNTS, 2)
    follows_amount = amount and t[at - 1][:1].isalnum() and t[at - 1] not in ("for", "in", "about", "over", "and")
    return per + 2 if per > at or t[per] == "per" or follows_amount else None


def _more_days(t: Tokens, end: int) -> int:
    for _ in range(6):
        following = t.skip(end, ",", "and", "&", "/")
        if following == end or t[following].removesuffix("s") not in v.WEEKDAYS:
            break
        end = following + 1
    return end + (t[end].removesuffix("s") in v.DAY_PARTS)
