"""Dates counted from now: "yesterday", "last June", "two summers ago", "the past three weeks"."""

from __future__ import annotations

from dataclasses import replace

from kg_ingest.dates import context as c
from kg_ingest.dates import lengths, named
from kg_ingest.dates import placing as p
from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens
from kg_ingest.periods import LENGTH, Period


def relative(t: Tokens, at: int) -> When | None:
    return _day(t, at) or _ago(t, at) or _window(t, at) or _stepped(t, at) or _before_last(t, at) or _to_date(t, at)


def _days_off(t: Tokens, days: int, end: int) -> When:
    return p.fixed(end, lambda: Period.around(t.now + days * p.DAY), relative=True)


def _day(t: Tokens, at: int) -> When | None:
    if t[at] in v.DAYS:
        return _days_off(t, v.DAYS[t[at]], at + 1)
    if t[at] == "this" and t[at + 1] in v.DAY_PARTS:
        return _days_off(t, 0, at + 2)
    if t.says(at, "last night") and t[at - 1] not in c.DETERMINERS:
        return _days_off(t, -1, at + 2)
    if t.says(at, "this time") and t[at + 2] in ("last", "next") and t[at + 3] in ("year", "month", "week"):
        moment = t.now + LENGTH[v.CALENDAR[t[at + 3]]] * v.STEPS[t[at + 2]]
        unit = v.SMALLER[v.UNITS[t[at + 3]][1]][1]
        return p.fixed(at + 4, lambda: Period.around(moment, unit), relative=True)
    if t.says(at - 1, "in the new year"):
        whole = calendar_unit(t, "year", int(t.now.month > 2), at + 3)
        return whole.then(lambda year: p.narrow(year, "early", t.today))
    return None


def _ago(t: Tokens, at: int) -> When | None:
    if length := lengths.length(t, at):
        end = t.skip(length.end, "or", "so") if t.says(length.end, "or so") else length.end
        if t[end] == "ago" or (t[end] == "back" and t[at - 1] != "for"):
            if t[end + 1] == "this" and t[end + 2] in ("week", "month") and length.unit == "year":
                unit = v.CALENDAR[t[end + 2]]
                return p.fixed(end + 3, lambda: Period.around(length.shift(t.now, -1), unit), relative=True)
            if t[end + 1] in v.DAYS:
                day = t.now + v.DAYS[t[end + 1]] * p.DAY
                return p.fixed(end + 2, lambda: Period.around(length.shift(day, -1)), relative=True)
            if t[at - 1] == "exactly" and length.unit in ("week", "month", "year"):
                return p.fixed(end + 1, lambda: Period.around(length.shift(t.now, -1)), relative=True)
            return replace(p.fixed(end + 1, lambda: length.away(t.now, -1), relative=True), side=-1)
        if t.says(end, "from now"):
            return p.fixed(end + 2, lambda: length.away(t.now, 1), relative=True)
        return None
    if not (counted := lengths.count(t, at)) or t[counted[1] + 1] not in ("ago", "back"):
        return None
    steps, noun = round(counted[0]), counted[1]
    if t[noun] == "nights":
        return _days_off(t, -steps, noun + 2)
    if not 0 < steps < 100 or not (each := _one_of(t, t[noun].removesuffix("s"))):
        return None
    return p.fixed(noun + 2, lambda: p.step_from(each, t.now, -steps), relative=True)


def _one_of(t: Tokens, noun: str) -> When | None:
    alone = Tokens(noun, t.now)
    return (named.weekday(alone, 0) or named.named(alone, 0)) if noun.isalpha() and noun in v.REPEATED else None


def _window(t: Tokens, at: int) -> When | None:
    if not (found := lengths.window(t, at)) or t[at - 1] in c.DETERMINERS:
        return None
    length, sign = found

    def make() -> Period:
        if t[length.end - 1] == "quarters":
            edge = p.quarter(t.now).end if sign > 0 else p.quarter(t.now).start
            start, end = sorted((edge, length.shift(edge, sign)))
            return Period(start=start, end=end, precision="season")
        return length.window(t.now, sign)

    return p.fixed(length.end, make, relative=True)


def calendar_unit(t: Tokens, noun: str, steps: int, end: int) -> When:
    def make() -> Period:
        moment = t.now + LENGTH[v.CALENDAR[noun]] * steps
        return p.quarter(moment) if noun == "quarter" else Period.around(moment, v.CALENDAR[noun])

    return p.fixed(end, make, relative=True)


def _stepped(t: Tokens, at: int) -> When | None:
    word = at + (t[at] in ("this", "the") and t[at + 1] in ("past", "coming", "upcoming", "current"))
    word += t[at + 1] in ("last", "next", "previous") and (t[at] == "this" or (t[at], t[at + 2]) == ("the", "quarter"))
    steps, noun = v.STEPS.get(t[word]), word + 1
    # "My last year" and "the next week" are counted from something other than now.
    feast = t[at - 1] == "the" and t[noun] in named.HOLIDAY_OPENERS and t[noun + 1] in ("", "?", ".")
    if steps is None or (t[at - 1] in c.DETERMINERS - {"that"} and not feast):
        return None
    if t[word] == "following" and t[word - 1] not in ("on", "for", "until", "by"):
        return None
    if t[noun] == "workweek" or (t[noun] in v.WORKING and t[noun + 1] == "week"):
        return calendar_unit(t, "week", steps, t.skip(noun + 1, "week")).then(
            lambda week: p.stretch(week.start, 5 * p.DAY, "week")
        )
    noun = t.skip(noun, "calendar")
    if t[noun] in v.CALENDAR:
        return None if t[noun + 1] == "of" and steps else calendar_unit(t, t[noun], steps, noun + 1)
    each = named.weekday(t, noun) or named.named(t, noun)
    if not each or each.repeats not in ("week", "year") or t[noun] in ("the", "week"):
        return None
    if t[noun] in ("may", "march", "sat") and not steps and not t.capital(noun) and not _ends_clause(t, each.end):
        return None
    if t[noun + 1] == "of" and each.repeats == "week" and steps:
        return None
    if t[noun] in v.WEEKDAYS and (dated := named.full_date(t, t.skip(noun + 1, ","))):
        return dated
    if not steps:
        ahead = each.repeats == "week" or each.place(t.now, "future").start.year <= t.now.year
        return replace(each, leads=None, nearest="future" if ahead else "past")
    if t[word] in ("next", "following") and each.repeats == "week":
        return p.within(each, calendar_unit(t, "week", 1, each.end), each.end)
    return p.fixed(each.end, lambda: p.step_from(each, t.now, steps), relative=True)


def _ends_clause(t: Tokens, at: int) -> bool:
    return t.closes(at) and t[at] not in ("not", "still", "now", "then", "already", "as")


def _before_last(t: Tokens, at: int) -> When | None:
    noun = t.skip(at, "the")
    steps = -2 if t.says(noun + 1, "before last") else 2 if t.says(noun + 1, "after next") else 0
    if not steps or not t.closes(noun + 3):
        return None
    if t[noun] in v.CALENDAR:
        return calendar_unit(t, t[noun], steps, noun + 3)
    if t[noun] == "night":
        return _days_off(t, steps, noun + 3)
    each = _one_of(t, t[noun])
    return p.fixed(noun + 3, lambda: p.step_from(each, t.now, steps), relative=True) if each else None


def _to_date(t: Tokens, at: int) -> When | None:
    noun = t.skip(at, "the", "this")
    if t[noun] == "ytd":
        whole = calendar_unit(t, "year", 0, noun + 1)
    elif t[noun] in v.CALENDAR and t.says(noun + 1, "to date"):
        whole = calendar_unit(t, t[noun], 0, noun + 3)
    else:
        return None
    return whole.then(lambda period: p.narrow(period, "earlier", t.today))
