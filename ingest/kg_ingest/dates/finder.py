"""Walks a text once, and turns each date, range, length and repetition into a phrase."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from kg_ingest.dates import context as c
from kg_ingest.dates import lengths, named, ranges
from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.counted import with_counted
from kg_ingest.dates.leads import Lead, governing, is_date, lead_before
from kg_ingest.dates.phrases import Reading, Role, Tense, TimePhrase
from kg_ingest.dates.placing import NoSuchDateError, When
from kg_ingest.dates.points import point
from kg_ingest.dates.tokens import Tokens, may_name_a_time
from kg_ingest.periods import YEARS, Period

_LIKELY: dict[str, Tense] = {"since": "past", "starting": "future", "by": "future", "to": "future", "for": "future"}


@dataclass(frozen=True)
class Found:
    end: int  # the token after it
    phrase: TimePhrase | None = None
    relative: bool = False


def find_times(text: str, now: datetime) -> list[TimePhrase]:
    """The time phrases of a text, in order and without overlap, read on the wall clock of `now`.

    "I moved here two years ago", said in 2025, gives one phrase, whose reading is the year 2023.
    """
    return with_counted(text, [found.phrase for found in scan(text, now) if found.phrase], now)


def scan(text: str, now: datetime) -> Iterator[Found]:
    if not may_name_a_time(text):
        return
    t, floor = Tokens(text, now), 0
    for at, word in enumerate(t.words):
        if at >= floor and (word in v.OPENING or word[0].isdigit()) and not _inside_code(t, at, -1):
            try:
                found = _read(t, at, lead_before(t, at, floor))
            except (ValueError, OverflowError):  # the calendar has no such date
                found = None
            if found:
                floor = found.end
                if not _inside_code(t, found.end - 1, 1):
                    yield found


def _inside_code(t: Tokens, at: int, side: int) -> bool:
    """Whether this token runs on, to that side, into an amount, a name or an address: "$2019", "monday.com"."""
    near, far = at + side, at + 2 * side
    if not t.glued(max(at, near)):
        return False
    if t[near].isalnum() or t[near] in ("_", "=") or (side < 0 and t[near] in ("$", "€", "£", "#")):
        return t[at].isalnum()
    if not t.glued(max(near, far)) or not t[far].isalnum():
        return False
    if side > 0:
        return t[near] == "@" or (t[near] == "." and t[far] in ("com", "org", "io", "txt", "csv", "pdf", "md"))
    return t[near] == "/" or (t[at][0].isdigit() and (t[near] == "-" or (t[near] in ".,:" and t[far].isdigit())))


def _read(t: Tokens, at: int, lead: Lead) -> Found | None:
    when = point(t, at)
    span = ranges.joined(t, at, when, lead.word)
    if lead.word == "between" and not span and not (when and _until_now(t, when.end, lead)):
        lead = Lead(at)
    if (end := lengths.recurrence(t, at)) and (not when or end > when.end):
        return Found(end, _phrase(t, lead, end, "recurring"))
    # "For the last two quarters" names whole quarters, and not a length.
    if (
        not span
        and (not when or (lead.word == "for" and t[when.end - 1] != "quarters"))
        and (found := _duration(t, at, lead, when))
    ):
        return found
    try:
        if span and _is_working_week(t, at, span):
            return Found(span.last.end, _phrase(t, lead, span.last.end, "recurring"))
        if span:
            return _range(t, span, lead)
        if when and (is_date(t, at, when, lead) or _until_now(t, when.end, lead)):
            return _point(t, at, when, governing(t, at, when, lead))
    except (ValueError, OverflowError):  # no part of "31 February 2024" may be read as a date of its own
        return Found(span.last.end if span else when.end if when else at + 1)
    return Found(when.end) if when and t[at] in named.HOLIDAY_OPENERS else None  # "the Black Friday sales"


def _is_working_week(t: Tokens, at: int, span: ranges.Range) -> bool:
    days = v.WEEKDAYS.get(t[at]), v.WEEKDAYS.get(t[at + 2])
    return days in ((0, 4), (0, 5)) and span.last.end == at + 3 and not span.moved


def _phrase(
    t: Tokens, lead: Lead, end: int, role: Role, past: Reading | None = None, future: Reading | None = None
) -> TimePhrase:
    for reading in filter(None, (past, future)):
        if any(period and period.start.year not in YEARS for period in (reading.first, reading.last)):
            raise NoSuchDateError
    return TimePhrase(t.spans[lead.start][0], t.spans[end - 1][1], role, lead.word, past, future)


def _nearest(t: Tokens, past: Period, future: Period) -> Tense:
    return "future" if past.start > t.now or t.now < future.start < t.now + (t.now - past.end) else "past"


def _until_now(t: Tokens, at: int, lead: Lead) -> int | None:
    """Where the "to present" of "2019 to present", or the "and now" of "between May and now", ends."""
    word = t.skip(at + 1, "the")
    if t[at] not in c.JOINING and (t[at], lead.word) != ("and", "between"):
        return None
    # In "since 2019 - now I run it", "now" starts a clause.
    clause = t[at] == "-" and t[word + 1][:1].isalpha()
    return word + 1 if t[word] in v.PRESENT and not clause else None


def _point(t: Tokens, at: int, when: When, lead: Lead) -> Found:
    role, end = c.LEADS.get(lead.word, "at"), when.end
    if to_now := _until_now(t, end, lead):
        role, end = "since", to_now
    elif t[end] in ("or", "and") and t[end + 1] in c.OPEN_ENDS and not t[end + 2][:1].isalnum():
        role, end = c.OPEN_ENDS[t[end + 1]], end + 2
    elif t[end] in ("onward", "onwards") or (lead.word == "from" and t[end] == "on" and t.closes(end + 1)):
        role, end = "since", end + 1
    past, future = when.place(t.now, "past"), when.place(t.now, "future")
    if role == "before" and when.closing:
        role = "by"
    if t.says(at - 2, "more than") and not lead.word and not past.coarse and when.side:
        role = "before" if when.side < 0 else "after"
    ends = role == "until" or lead.word == "to"
    inclusive = (ends and (lead.word in c.THROUGH or ranges.is_last_day(past))) or (
        when.closing and (ends or role == "by")
    )
    likely = when.nearest or ("past" if to_now else "future" if role == "until" else _LIKELY.get(lead.word))
    phrase = replace(
        _phrase(t, lead, end, role, Reading(past, None, inclusive), Reading(future, None, inclusive)),
        nearest=likely if likely and past != future else _nearest(t, past, future),
        has_year=_has_year(when),
        has_date=when.has_date,
    )
    return Found(end, phrase, when.relative)


def _has_year(when: When) -> bool:
    """Only a date that could have been given a year lacks one: "on Friday" is a whole date."""
    return when.repeats != "year" or when.nearest is not None


def _range(t: Tokens, span: ranges.Range, lead: Lead) -> Found:
    past, future = span.reading(t, "past"), span.reading(t, "future")
    phrase = replace(
        _phrase(t, lead, span.last.end, "range", past, future),
        nearest="future" if span.length and past != future else _nearest(t, past.last or past.first, future.first),
        has_year=_has_year(span.first) or _has_year(span.last),
        has_date=span.first.has_date or span.last.has_date,
    )
    stated = any(not when.relative and not when.repeats for when in (span.first, span.last))
    return Found(span.last.end, phrase, phrase.has_date and not stated)


def _duration(t: Tokens, at: int, lead: Lead, when: When | None) -> Found | None:
    length, sign = lengths.window(t, at) or (lengths.length(t, at), 0)
    if not length or (when and when.end > length.end) or (sign and lead.word != "for"):
        return None
    end = length.end
    if t[end] in c.NOT_LENGTH or t.says(end, "of age") or (t[end] == "-" and t.glued(end) and t.glued(end + 1)):
        return Found(end)
    if lead.word != "in" and (span := ranges.lasting(t, length)):
        return _range(t, span, lead)
    past, future = Reading(length.away(t.now, -1)), Reading(length.away(t.now, 1))
    if lead.word in ("in", "within") and not t.follows(lead.start, c.NEGATIONS):
        end = t.skip(end, "'", "time") if t[t.skip(end, "'")] == "time" else end
        if lead.word == "within":
            future = Reading(length.window(t.now, 1))
        elif length.unit == "week" and not length.vague and not length.most:  # what is booked so is booked for a day
            future = Reading(Period.around(length.shift(t.now, 1)))
        # "I read it in two days" names no date, so there is no past reading.
        phrase = _phrase(t, lead, end, "at", None, future)
        return Found(end, replace(phrase, nearest="future"), relative=True)
    if lead.word not in ("for", "in", "since"):
        single = t[at] in ("a", "an", "one") and end == at + 2
        if not t[end - 1].endswith("s") and t[end - 1] != "half" and (not t.closes(end) or t[at - 1] in c.DETERMINERS):
            return None  # "a two week holiday", "a day job"
        if t[end] in c.MEASURING:
            return Found(end)  # "25 days of leave" is an amount of something
        if single and length.unit in ("day", "minute"):
            return None  # "one day", "what a day", "wait a minute"
        lead = Lead(lead.start) if lead.word in c.HEDGES | c.COUNT_HEDGES else Lead(at) if lead.word else lead
    end += t[end] in ("now", "already", "straight")
    phrase = _phrase(t, lead, end, "duration", past, future)
    return Found(end, replace(phrase, nearest="future" if sign > 0 else "past", length=(length.count, length.unit)))
