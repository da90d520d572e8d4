"""Writes the date after a relative phrase, so that a message still makes sense long after it was said."""

from __future__ import annotations

import re
from datetime import datetime

from kg_ingest.dates.context import FUTURE, PAST
from kg_ingest.dates.finder import scan
from kg_ingest.dates.phrases import Tense, TimePhrase
from kg_ingest.periods import TICK, Period, Precision

_SENTENCE_END = re.compile(r"[.!?;\n]")
_WORD = re.compile(r"[a-z]+")
_REGULAR_PAST = re.compile(r"[a-z]{2,}[a-df-z]ed")
_REACH = 80  # characters


def resolve_relative(text: str, now: datetime) -> str:
    """The text with the ISO date after each phrase that depends on when it was said: "yesterday [2023-05-07]"."""
    pieces, done = [], 0
    for found in scan(text, now):
        phrase = found.phrase
        # A date with no year may be a birthday, so it gets none.
        if phrase and found.relative and phrase.has_year and (reading := phrase.reading(_tense(text, phrase))):
            dates = f"{reading.first.iso()}/{reading.last.iso()}" if reading.last else _written(reading.first)
            pieces += [text[done : phrase.end], f" [{dates}]"]
            done = phrase.end
    return "".join([*pieces, text[done:]])


def _written(period: Period) -> str:
    """ISO has no short form for a season, a weekend or "the past ten days", so these are given by their ends."""
    whole = period == Period.around(period.start, period.precision)
    if not period.coarse or (whole and period.precision not in ("week", "season")):
        return period.iso()
    last = period.end - TICK
    unit: Precision = "month" if period.start.day == period.end.day == 1 else "day"
    return f"{Period.around(period.start, unit).iso()}/{Period.around(last, unit).iso()}"


def _tense(text: str, phrase: TimePhrase) -> Tense | None:
    """The tense of the nearest telling word before a phrase or, if it opens its sentence, after it."""
    if phrase.lead in ("since", "starting", "to", "for", "by"):
        return None  # "moved to Friday" looks ahead, whatever its tense
    before = _SENTENCE_END.split(text[max(0, phrase.start - _REACH) : phrase.start])[-1]
    after = _SENTENCE_END.split(text[phrase.end : phrase.end + _REACH])[0]
    for word in _WORD.findall(before.lower())[::-1] or _WORD.findall(after.lower()):
        if word in FUTURE:
            return "future"
        if word in PAST or _REGULAR_PAST.fullmatch(word):
            return "past"
    return None
