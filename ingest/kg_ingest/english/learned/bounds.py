"""A label's aspect and dates as the fields of a claim."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from kg_ingest.claims import Aspect
from kg_ingest.dates import Tense, TimePhrase
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.labeller import Label, Span
from kg_ingest.periods import Period, wall

_ACROSS = 0.85  # the sureness from which a date may stand in another sentence than its value
_BACK = ("there", "it", "that", "them")
_LATELY = timedelta(weeks=6)
_GOING = ("go", "move", "change", "switch", "join", "get", "buy", "come")
_ASPECTS = {
    "is": Aspect.HOLDS,
    "began": Aspect.BEGAN,
    "plan": Aspect.BEGAN,
    "ended": Aspect.ENDED,
    "planend": Aspect.ENDED,
    "was": Aspect.FORMER,
    "not": Aspect.DENIED,
    "never": Aspect.NEVER,
    "off": Aspect.CANCELLED,
}


def _is_latter_half(span: Span, phrase: TimePhrase) -> bool:
    return span[1] == phrase.end and span[0] > phrase.start + len(phrase.lead) + 1


def _has_just_happened(phrase: TimePhrase, frame: Frame | None, now: datetime) -> bool:
    """A date that is told in the past tense, and lies a few weeks back, is not that of next year."""
    past = frame is not None and frame.tense == "past" and phrase.lead != "for" and not phrase.has_year
    return bool(past and phrase.past and timedelta(0) < wall(now) - phrase.past.first.start < _LATELY)


def _may_date(label: Label, date: Span, passage: Passage) -> bool:
    """A date in a later sentence needs a word that points back: "I left there in 2019"."""
    assert label.value
    if label.sureness > _ACROSS or passage.in_one_sentence(date, label.value):
        return True
    sentence = passage.sentence(date)
    others = [value for value in passage.values if sentence and sentence[0].start <= value[0] <= sentence[-1].end]
    return date > label.value and not others and (label.mode == "ended" or any(w.lower in _BACK for w in sentence))


def _start_by_length(end: Period, date: Span, passage: Passage) -> Period | None:
    """When what ended "in 2019, after five years" began."""
    sentence = passage.sentence(date)
    lengths = [word.time.length for word in sentence if word.time and word.time.length]
    values = [value for value in passage.values if sentence and sentence[0].start <= value[0] <= sentence[-1].end]
    if len(lengths) != 1 or len(values) > 1 or lengths[0][0] % 1 or lengths[0][0] > 100:
        return None
    (amount, unit), middle = lengths[0], end.start + (end.end - end.start) / 2
    if unit == "year":
        return Period.around(middle - relativedelta(years=int(amount)), "year")
    fine = unit == "month" and end.precision in ("month", "week", "day")
    return Period.around(middle - relativedelta(months=int(amount)), "month") if fine else None


def bounds(label: Label, passage: Passage, now: datetime) -> dict[str, Any]:
    aspect, ahead = _ASPECTS.get(label.mode, Aspect.HOLDS), label.mode.startswith("plan")
    fields: dict[str, Any] = {}
    for role in ("from", "to", "at") if aspect not in (Aspect.NEVER, Aspect.CANCELLED, Aspect.DENIED) else ():
        span = label.roles.get(role)
        phrase = passage.time(span) if span and _may_date(label, span, passage) else None
        tense: Tense = "future" if ahead or (role == "to" and aspect is Aspect.HOLDS) else "past"
        said = phrase and phrase.reading(tense)
        if not phrase or not said or phrase.role in ("before", "after"):
            continue
        if ahead and span and _has_just_happened(phrase, passage.frame(span), now):
            said, ahead = phrase.past or said, False
        bare_date = phrase.role == "at" and not phrase.lead
        if bare_date and label.mode in ("is", "was") and label.relation.startswith("has_"):
            continue  # "yesterday I took my dog out" does not date the dog
        if phrase.role == "range" and role == "from" and span and _is_latter_half(span, phrase):
            fields.update(start=said.last)  # "in Leeds from 2010 to 2021, and in York ever since"
        elif phrase.role == "range":
            fields.update(start=said.first, end=said.last, last_day=said.inclusive)
        elif phrase.role == "duration":
            fields.update({"start": said.first} if aspect is Aspect.HOLDS and role == "from" else {})
        elif (
            role == "to"
            or (role, phrase.role) == ("at", "until")
            or (aspect is Aspect.ENDED and "to" not in label.roles)
        ):
            fields.update(end=said.first, last_day=said.inclusive)
        else:
            fields["start" if role == "from" or aspect is Aspect.BEGAN else "during"] = said.first
    start, end = fields.get("start"), fields.get("end")
    if end and not start and not ahead and aspect is not Aspect.HOLDS and "to" in label.roles:
        fields.update({"start": start} if (start := _start_by_length(end, label.roles["to"], passage)) else {})
    if start and end and end.end <= start.start:
        del fields["start" if aspect is Aspect.ENDED else "end"]
    if (aspect is Aspect.FORMER and fields) or (aspect is Aspect.ENDED and "start" in fields):
        aspect = Aspect.HELD
    frame = passage.frame(label.value) if label.value else None
    if aspect is Aspect.HOLDS and "after" in label.roles and frame and frame.tense == "past" and frame.verb in _GOING:
        aspect = Aspect.BEGAN  # "and went from there to Leeds" need not be the last step
    bound = fields.get("start") or fields.get("end")
    planned = (bound.start > wall(now) or (ahead and bound.end > wall(now))) if bound else ahead
    return {**fields, "aspect": aspect, "planned": planned and aspect in (Aspect.BEGAN, Aspect.ENDED)}
