"""Dates given by a name or a number: "14 aug 2025", "Friday", "Boxing Day", "Q3", "the nineties"."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, datetime
from functools import partial

from dateutil.relativedelta import relativedelta

from kg_ingest.dates import context as c
from kg_ingest.dates import placing as p
from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.phrases import Tense
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens
from kg_ingest.periods import TICK, Period

_DECADE = re.compile(r"(1[0-9]|20)?([0-9]0)'?s")
HOLIDAY_OPENERS = frozenset(name.split()[0] for name in v.HOLIDAYS)
_PLAIN_MONTHS = v.listed("january february july september october november december feb sept oct nov")


def named(t: Tokens, at: int) -> When | None:
    for read in (_numeric, _any_order, _holiday, _weekday, _decade, _day_of_month, _month, _season, _quarter, _week):
        if when := read(t, at):
            return when
    return year(t, at)


def year(t: Tokens, at: int) -> When | None:
    word = t.skip(at, "the", "calendar")
    word = t.skip(word + 1, "of") if t[word] == "year" else at
    if t[word] == "'" and t.glued(word + 1) and (short := t.digits(word + 1, 2)) is not None:
        value, end = full_year(short, t), word + 2
        if t[end] == "'" or (t.glued(word) and t[word - 1] not in v.MONTHS):
            return None
    else:
        value, end = t.spelled_year(word) or (t.digits(word, 4) or 0, word + 1)
    if not 1000 <= value < 2200 or t[end] in c.COUNTED or (t.glued(end) and t[end].isalpha()):
        return None
    when = p.fixed(end, lambda: p.on(value, precision="year"))
    return when if word > at else replace(when, leads=c.BEFORE_YEAR)


def year_of(t: Tokens, at: int) -> When | None:
    """The year in "April of 87" or "summer of 69"."""
    if t[at] != "of" or (short := t.digits(at + 1, 2)) is None or not t.closes(at + 2):
        return None
    return p.fixed(at + 2, lambda: p.on(full_year(short, t), precision="year"))


def _any_order(t: Tokens, at: int) -> When | None:
    """A named month and four digits leave no doubt in any order: "2019/Aug/01", "2019 Aug 1"."""
    joined = t[at + 1] == t[at + 3] and t[at + 1] in ("-", "/", ".") and t.glued(at + 2)
    if not joined and (t[at + 1] not in v.MONTHS or not t.digits(at, 4)):
        return None
    fields = range(at, at + 5, 2) if joined else range(at, at + 3)
    month = next((v.MONTHS[t[field]] for field in fields if t[field] in v.MONTHS), None)
    value = next((number for field in fields if (number := t.digits(field, 4))), 0)
    day = next((found[0] for field in fields if t[field][:1].isdigit() and (found := day_number(t, field))), None)
    if not month or not day or not 1000 <= value < 2200:
        return None
    return p.fixed(fields[-1] + 1, lambda: p.on(value, month, day))


def _week(t: Tokens, at: int) -> When | None:
    """An ISO week. Alone, "week 10" is more often of a course or a pregnancy."""
    noun = t.skip(at, "the", "calendar")
    if t[noun] != "week" or not (number := t.digits(noun + 1, 1, 2)) or t[noun + 2] in c.COUNTED:
        return None
    when = p.repeating(
        noun + 2, "year", lambda start: Period.around(date.fromisocalendar(start.year, number, 1), "week")
    )
    return when if t[noun - 1] == "calendar" else replace(when, leads=c.BOUNDING | {"by"})


def full_year(short: int, t: Tokens) -> int:
    """Two digits name a year at most fifteen years ahead."""
    limit = t.now.year + 15
    return limit - (limit - short) % 100


def _numeric(t: Tokens, at: int) -> When | None:
    if (packed := t.digits(at, 8)) and 1900 <= packed // 10_000 < 2100:
        return replace(p.fixed(at + 1, lambda: Period.around(date.fromisoformat(t[at]))), leads=c.BEFORE_DAY)
    mark = t[at + 1]
    if mark not in ("-", "/", ".") or t.digits(at, 1, 2, 4) is None:
        return None
    parts, end = [t[at]], at + 1
    while len(parts) < 4 and t[end] == mark and t.glued(end) and t.glued(end + 1):
        if t.digits(end + 1, 1, 2, 4) is None:
            break
        parts.append(t[end + 1])
        end += 2
    n, shape = [int(part) for part in parts], "".join("Y" if len(part) == 4 else "n" for part in parts)
    if any(len(part) == 4 and not 1000 <= int(part) < 2200 for part in parts):
        return p.unreadable(end) if len(parts) > 1 else None
    if shape == "Ynn":
        return p.fixed(end, lambda: p.on(n[0], n[1], n[2]))
    if mark != "." and shape in ("Yn", "nY") and 1 <= min(n) <= 12:
        return p.fixed(end, lambda: p.on(max(n), min(n), precision="month"))
    if shape == "nnY" or (mark == "/" and shape in ("nn", "nnn")):
        month, day = sorted(n[:2])
        if month != day and day <= 12:
            return p.unreadable(end)
        if shape == "nn":
            return replace(p.repeating(end, "year", lambda start: p.on(start.year, month, day)), leads=c.BEFORE_DAY)
        return p.fixed(end, lambda: p.on(n[2] if shape == "nnY" else full_year(n[2], t), month, day))
    return p.unreadable(end) if len(parts) > 2 else None


def _holiday(t: Tokens, at: int) -> When | None:
    if t[at] not in HOLIDAY_OPENERS:
        return None
    for size in (4, 3, 2, 1):
        if rule := v.HOLIDAYS.get(" ".join(t[at + word] for word in range(size))):
            break
    else:
        return None
    when = p.repeating(at + size, "year", lambda start: p.holiday(rule, start.year))
    return when if t[when.end - 1] in ("day", "eve") else replace(when, leads=c.BEFORE_HOLIDAY)


def weekday(t: Tokens, at: int) -> When | None:
    """Any Friday or weekend, today included."""
    if t[at] == "weekend":
        return p.repeating(at + 1, "week", p.weekend)
    if (day := v.WEEKDAYS.get(t[at])) is None:
        return None
    return p.repeating(at + 1, "week", lambda monday: Period.around(monday + day * p.DAY))


def _weekday(t: Tokens, at: int) -> When | None:
    if t.says(at, "the weekend"):
        return replace(p.repeating(at + 2, "week", p.weekend), leads=c.BEFORE_HOLIDAY)
    if t[at] == "weekend" or not (day := weekday(t, at)):
        return None
    rest = t.skip(at + 1, ".", ",") if len(t[at]) < 6 else t.skip(at + 1, ",")
    if dated := full_date(t, rest):
        return _on_weekday(t, dated, v.WEEKDAYS[t[at]])
    if (number := day_number(t, at + 1)) and t.digits(at + 1, 1, 2) and t[at + 2] in ("", ".", "!", "?", "at"):
        # "Monday 21" is a date only if a 21st nearby is a Monday; "Monday 9" may be a time.
        for near in (monthly(*number).place(t.now, tense) for tense in ("future", "past")):
            if near.start.weekday() == v.WEEKDAYS[t[at]]:
                return p.fixed(at + 2, partial(Period.around, near.start), relative=True)

    def place(anchor: datetime, tense: Tense) -> Period:
        # Nobody calls today by its weekday. Any other anchor, even an equal one, is the start of a named week.
        if anchor is t.now:
            anchor = t.today.end if tense == "future" else t.today.start - TICK
        return day.place(anchor, tense)

    sure = t[at] not in c.ALSO_WORDS and t[at - 1] not in c.DETERMINERS and t[at + 1] not in c.NAMED_FOR_DAYS
    return replace(day, place=place, leads=None if sure else c.BEFORE_DAY)


def _on_weekday(t: Tokens, when: When, day: int) -> When:
    """Of the two dates that "Friday the 13th" may be, prefers the one that is a Friday."""
    tenses: tuple[Tense, ...] = ("past", "future")
    try:
        fitting = [tense for tense in tenses if when.place(t.now, tense).start.weekday() == day]
    except ValueError:  # no such date: the caller finds that out for itself
        return when
    return replace(when, nearest=fitting[0]) if len(fitting) == 1 else when


def full_date(t: Tokens, at: int) -> When | None:
    """The date that follows a weekday and says more than it: "Friday 3 May", "this Friday (May 3)"."""
    word = at + (t[at] == "(" or (t[at] == "-" and t[at + 1] in v.MONTHS and t.glued(at)))
    when = _numeric(t, word) or _day_of_month(t, word) or _month(t, word)
    if not when or when.leads in (frozenset(), c.BEFORE_MONTH) or when.end == word + t[word].isalpha():
        return None
    try:
        day = not when.place(t.now, "past").coarse
    except ValueError:
        return when
    return replace(when, end=t.skip(when.end, ")") if word > at else when.end, leads=None) if day else None


def day_number(t: Tokens, at: int) -> tuple[int, int] | None:
    word = t.skip(at, "the")
    found = t.ordinal(word) or t.number(word)
    if not found or not 1 <= found[0] <= 31:
        return None
    end = found[1]
    runs_on = t[end] in (":", ".", ",") and t.glued(end + 1) and t.digits(end + 1, 1, 2, 3) is not None
    return None if runs_on or t[end] in c.COUNTED or t[end] in ("am", "pm") else found


def monthly(day: int, end: int) -> When:
    return p.repeating(end, "month", lambda start: p.on(start.year, start.month, day))


def _day_of_month(t: Tokens, at: int) -> When | None:
    if not (found := day_number(t, at)):
        return None
    day, end = found
    in_digits, ordinal = t[end - 1][0].isdigit(), t.ordinal(end - 1) is not None
    name = t.skip(end, "day", "of", "-", "/", ".")
    if t[name] in v.MONTHS and (t[end] != "." or t.glued(end)):
        when = _dated(t, v.MONTHS[t[name]], day, name + 1)
        if when.repeats and not in_digits and not ordinal:
            return None  # "one March morning"
        verb = t[name] in ("may", "march") and not t.capital(name) and t[end] != "of" and not t.closes(when.end)
        return replace(when, leads=c.BEFORE_DAY) if verb and when.repeats else when
    if not ordinal:
        return None
    sure = in_digits and t[at] == "the" and t.closes(end)
    return replace(monthly(day, end), leads=None if sure else c.BEFORE_DAY if t.closes(end) else frozenset())


def _month(t: Tokens, at: int) -> When | None:
    name = at + 3 if t.says(at, "the month of") else at
    if not (month := v.MONTHS.get(t[name])):
        return None
    rest = name + 1
    if (t[rest] == "." and len(t[name]) < 5 and t[name] not in ("may", "june", "july")) or (
        t[rest] in ("-", "/", ".") and t.glued(rest + 1)
    ):
        rest += 1
    if not t.spelled_year(rest) and (found := day_number(t, rest)):
        when = _dated(t, month, *found)
        if t[found[1] - 1][0].isdigit() or not when.repeats or (t.ordinal(found[1] - 1) and t.closes(when.end)):
            return when
    when = p.repeating(name + 1, "year", lambda start: p.on(start.year, month, precision="month"))
    if stated := year(t, rest):
        return p.within(when, stated, stated.end)
    return when if t[name] in _PLAIN_MONTHS or name > at else replace(when, leads=c.BEFORE_MONTH)


def _dated(t: Tokens, month: int, day: int, end: int) -> When:
    when = p.repeating(end, "year", lambda start: p.on(start.year, month, day))
    joined = t[end] in ("-", "/", ".") and t.glued(end) and t.glued(end + 1)
    if joined and t[end] == t[end - 2] and (short := t.digits(end + 1, 2)) is not None:
        return p.fixed(end + 2, lambda: p.on(full_year(short, t), month, day))
    stated = year(t, end + 1 if joined else t.skip(end, ".", ",") if t[end - 1] in v.MONTHS else t.skip(end, ","))
    return p.within(when, stated, stated.end) if stated else when


def _season(t: Tokens, at: int) -> When | None:
    name = t.skip(at, "the")
    if not (month := v.SEASONS.get(t[name])):
        return None
    when = p.repeating(name + 1, "year", lambda start: p.on(start.year, month, precision="season"))
    return replace(when, leads=c.BEFORE_SEASON)


def _quarter(t: Tokens, at: int) -> When | None:
    if t[at] in ("q", "h") and t.glued(at + 1) and (nth := t.digits(at + 1, 1)):
        months, end = 3 if t[at] == "q" else 6, at + 2
    elif (found := t.ordinal(t.skip(at, "the"))) and t[found[1]] == "quarter":
        nth, months, end = found[0], 3, found[1] + 1
    else:
        return None
    if not 0 < nth * months <= 12:
        return None
    first, size = (nth - 1) * months + 1, relativedelta(months=months)
    when = p.repeating(end, "year", lambda start: p.stretch(start.replace(month=first), size, "season"))
    return replace(when, leads=c.BEFORE_MONTH)


def _decade(t: Tokens, at: int) -> When | None:
    word = t.skip(at, "the", "'")
    if (nth := t.ordinal(word)) and t[nth[1]] == "century" and 10 < nth[0] < 23 and t.closes(nth[1] + 1):
        start = p.on(100 * (nth[0] - 1)).start
        return p.fixed(nth[1] + 1, lambda: p.stretch(start, relativedelta(years=100), "decade"))
    match = _DECADE.fullmatch(t[word])
    if not match and t[word] not in v.DECADES:
        return None
    if t[at - 1] in ("a", "my", "our"):
        return None  # "my 1930s Leica"
    if match and match[1]:
        first = int(match[1] + match[2])
    elif word > at or (t[at - 1] in (*v.PARTS, "-") and t.follows(at, ("the",), 3)):
        first = t.now.year - (t.now.year - (int(match[2]) if match else v.DECADES[t[word]])) % 100
    else:
        return None
    return p.fixed(word + 1, lambda: p.on(first, precision="decade"))
