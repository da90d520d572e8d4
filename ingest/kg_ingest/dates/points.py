"""Puts simple dates together: "March last year", "the end of April", "two days after Christmas at noon".

Each layer calls only the one below it, so the work at any token is bounded.
"""

from __future__ import annotations

from dataclasses import replace

from kg_ingest.dates import clock, lengths, named, relative
from kg_ingest.dates import context as c
from kg_ingest.dates import placing as p
from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens
from kg_ingest.periods import LENGTH, Period

_SHIFTS = {"before": -1, "after": 1, "from": 1}


def point(t: Tokens, at: int) -> When | None:
    """The date that starts at this token, with any time of day."""
    if day := _day(t, at):
        time = clock.clock(t, word := t.skip(day.end, ",", "t", "at", "@", "around", "about"))
        if time and (not time.bare or (t[word - 1] in ("at", "@") and t.closes(time.end))):
            return clock.timed(t, day, time, at, t.skip(time.end, "z"))
        return day
    if not (time := clock.clock(t, at)):
        return None
    if (not time.bare or t[at - 1] == "at") and (day := _day(t, t.skip(time.end, ",", "on"))):
        return clock.timed(t, day, time, at, day.end)
    return None if time.bare else time.alone()


def _day(t: Tokens, at: int) -> When | None:
    part = t.skip(at, "the")
    if t[part] in v.DAY_PARTS and t[part + 1] == "of":
        return _shifted(t, part + 2)
    when = _shifted(t, at)
    if when and t[at] in v.WEEKDAYS and when.end == at + 1 and t.number(rest := t.skip(at + 1, ",")):
        # In "Saturday, three days from now", the count says which Saturday.
        counted = _shifted(t, rest)
        if counted and counted.relative and t[rest + 1].removesuffix("s") in ("day", "week"):
            week = counted.then(lambda period: Period.around(period.start, "week"))
            when = p.within(when, week, counted.end)
    if when and t[part := when.end + 2 * t.says(when.end, "in the")] in v.DAY_PARTS:
        named_day = when.repeats == "week" and t[at - 1] not in c.DETERMINERS
        return replace(when, end=part + 1, leads=None if named_day else when.leads)
    return when


def _shifted(t: Tokens, at: int) -> When | None:
    """ "Two weeks from Friday", "the day before yesterday"."""
    noun = t.skip(at, "the")
    length = lengths.length(t, at)
    if not length and t[noun] in ("day", "week", "month", "year"):
        length = lengths.Length(noun + 1, *v.UNITS[t[noun]])
    sign = _SHIFTS.get(t[length.end]) if length else None
    if length and length.unit == "week" and t[length.end] == "on" and t[length.end + 1] in v.WEEKDAYS:
        sign = 1 if t[at] == "a" and t.follows(at, c.SCHEDULING) else None  # "the exam is a week on Friday"
    if not length or not sign or t[at - 1] == "for" or not (origin := _part(t, length.end + 1)):
        return _part(t, at)

    def move(period: Period) -> Period:
        if period.coarse:
            return length.away(period.start if sign < 0 else period.end - p.DAY, sign)
        exact = t[at] != "the" and (length.unit in ("day", "week") or t[length.end] == "from")
        return Period.around(length.shift(period.start, sign)) if exact else length.away(period.start, sign)

    if t[length.end] == "from" and (
        not origin.relative or (t[origin.end - 1] in v.MONTHS and origin.end == length.end + 2)
    ):
        return None  # "three years from 2019" is a length and its start
    nearest = "future" if t[length.end] in ("from", "on") else origin.nearest
    return replace(origin.then(move), leads=None, nearest=nearest, side=sign)


def _part(t: Tokens, at: int) -> When | None:
    """ "Late 2020", "the end of the month", "the week of 3 May"."""
    word = t.skip(at, "the")
    if part := v.PARTS.get(t[word]):
        rest = (
            t.skip(word + 1, "-", "of", "on", "in") if t[word] in ("earlier", "later") else t.skip(word + 1, "-", "of")
        )
        rest = t.skip(rest, "in") if t[word] in ("early", "late") and word == at and t.opens_sentence(at) else rest
        # "I start March 3rd" and "it will end next week" use verbs.
        if t[word] in ("start", "beginning", "end", "middle", "rest", "remainder", "remaining") and t[word + 1] != "of":
            return None
        whole = _whole(t, rest) if t[rest - 1] in ("of", "in") else _nested(t, rest)
        if not whole or (t[word] in ("early", "late") and t[word - 1] in c.COPULAS and whole.repeats == "week"):
            return None
        return replace(whole.then(lambda period: p.narrow(period, part, t.today)), leads=None, closing=part == "end")
    if t[word] in ("week", "weekend") and t[word + 1] in ("of", "commencing") and (day := _nested(t, word + 2)):
        if t[word] == "weekend" and t[word + 2] in named.HOLIDAY_OPENERS:
            return replace(day.then(p.long_weekend), leads=None)
        week = day.then(lambda period: period if period.coarse else Period.around(period.start, "week"))
        return week.then(lambda period: p.weekend(period.start)) if t[word] == "weekend" else week
    last = word if t[word] in v.ENDS else t.skip(word + 1, "-")
    if t[word] in v.ENDS or (t[word] in v.CALENDAR and t[last] == "end" and t[at - 1] in c.LEADS):
        whole = relative.calendar_unit(t, v.ENDS.get(t[word], t[word]), 0, last + 1)
        return replace(whole.then(lambda period: p.narrow(period, "end", t.today)), closing=True)
    when = _edge(t, word) or _nth(t, word) or _nested(t, at)
    if when and t[when.end] == "weekend" and t[at] in named.HOLIDAY_OPENERS:
        when = replace(when.then(p.long_weekend, when.end + 1), leads=None)
        stated = named.year(t, when.end) if when.repeats else None
        return p.within(when, stated, stated.end) if stated else when
    return when


def _edge(t: Tokens, at: int) -> When | None:
    """ "The first ten days of May", "the last three months of 2019"."""
    length = lengths.length(t, at + 1) if t[at] in ("first", "last", "final") else None
    if not length or t[length.end] not in ("of", "in") or not (whole := _whole(t, length.end + 1)):
        return None

    def pick(period: Period) -> Period:
        edge, sign = (period.start, 1) if t[at] == "first" else (period.end, -1)
        if length.unit == "week":
            week = _iso_week(period, sign)
            edge = week.start if sign > 0 else week.end
        start, end = sorted((edge, length.shift(edge, sign)))
        return p.require_inside(Period(start=start, end=end, precision=period.precision), period)

    return replace(whole.then(pick), leads=None)


def _whole(t: Tokens, at: int) -> When | None:
    noun = t.skip(at, "the")
    if (when := _nested(t, at)) or t[noun] not in v.CALENDAR:
        return when
    return relative.calendar_unit(t, t[noun], 0, noun + 1)


def _nth(t: Tokens, at: int) -> When | None:
    """ "The first Monday of March", "the last week of 2019", "the second half of next year"."""
    nth, noun = (-1, at + 1) if t[at] in ("last", "final") else t.ordinal(at) or (0, at)
    name = t[noun]
    if not nth or t[noun + 1] not in ("of", "in") or not (whole := _whole(t, noun + 2)):
        return None
    if name not in v.WEEKDAYS and name not in ("day", "week", "weekend", "month", "quarter", "half"):
        return None

    def pick(period: Period) -> Period:
        if name in v.WEEKDAYS:
            return p.nth_weekday(period, v.WEEKDAYS[name], nth)
        if name == "weekend":
            return p.stretch(p.nth_weekday(period, 5, nth).start, 2 * p.DAY, "week")
        if name == "week":
            return _iso_week(period, nth)
        if name == "half":
            middle = period.start + (period.end - period.start) / 2
            cut = Period.around(middle, "month" if period.precision == "year" else "day").start
            return period.model_copy(update={"end" if nth == 1 else "start": cut})
        unit = v.CALENDAR.get(name, "day")
        start = period.start + LENGTH[unit] * (nth - 1) if nth > 0 else period.end - LENGTH[unit]
        return p.require_inside(p.stretch(start, LENGTH[unit], unit), period)

    return replace(whole.then(pick), leads=None)


def _iso_week(period: Period, nth: int) -> Period:
    """A week belongs where its Thursday is, as in ISO 8601."""
    return Period.around(p.nth_weekday(period, 3, nth).start, "week")


def _nested(t: Tokens, at: int) -> When | None:
    """A date with the year, month or week that holds it, on either side."""
    if not (first := _simple(t, at)):
        return None
    if first.repeats:
        rest = t.skip(first.end, ",", "of", "in")
        rest += t[rest] in ("-", "/") and t.glued(rest + 1) and t[at] in ("q", "h")
        outer = named.year_of(t, first.end) or _whole(t, rest) if t[rest - 1] == "of" else _simple(t, rest)
        if outer and _holds(t, outer, first):
            return p.within(first, outer, outer.end)
        return first
    rest = t.skip(first.end, ",", "-", "on", "in") if first.relative else t.skip(first.end, "-")
    inner = named.named(t, rest) if rest == first.end or first.relative or t.glued(rest) else None
    if inner and _holds(t, first, inner) and (inner.leads is None or t.closes(inner.end)):
        return p.within(inner, first, inner.end)
    return first


def _holds(t: Tokens, outer: When, inner: When) -> bool:
    if outer.repeats or not inner.repeats:
        return False
    try:
        period = outer.place(t.now, "past")
    except (ValueError, OverflowError):
        return False
    return period == Period.around(period.start, inner.repeats)


def _simple(t: Tokens, at: int) -> When | None:
    return relative.relative(t, at) or named.named(t, at)
