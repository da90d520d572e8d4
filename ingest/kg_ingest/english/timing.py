"""A clause's tense, polarity and dates as a claim's aspect and bounds. It is the same for every relation."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

from kg_ingest.claims import Aspect
from kg_ingest.dates import Reading, Tense, TimePhrase
from kg_ingest.english.lexicon import VERBS
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.periods import Period, wall

Sense = Literal["state", "begin", "end"]
_ONSETS = ("as of", "as from", "starting", "effective", "from", "beginning")
_OVER = frozenset({"no longer", "not anymore", "anymore", "any more"})


def dates(frame: Frame) -> list[TimePhrase]:
    """The clause's own dates, without times of day, habits and the date that it contradicts."""
    found = [word.time for word in frame.times if word.time and word.lemma != "not"]
    return [phrase for phrase in found if phrase.has_date and phrase.role != "recurring"]


def is_planned(frame: Frame, sense: Sense) -> bool:
    if frame.tense == "future" or any(
        verb.removesuffix(" to") in VERBS["plan"] for verb in frame.outer if verb != "go" or frame.progressive
    ):
        return True
    if any(verb in ("decide", "choose") for verb in frame.outer) and sense != "state":
        return True
    changing = (
        sense != "state" and frame.tense == "present" and not frame.perfect and (frame.progressive or not frame.passive)
    )
    return changing and frame.verb != "be" and (frame.progressive or bool(dates(frame))) and "now" not in frame.adverbs


def reading(phrase: TimePhrase, frame: Frame, sense: Sense = "begin") -> Reading | None:
    tense: Tense | None = None
    if (
        is_planned(frame, sense)
        or (phrase.lead == "for" and phrase.role == "at")
        or (phrase.role in ("until", "by") and frame.tense == "present" and not frame.perfect)
        or (
            phrase.lead == "from"
            and phrase.role == "since"
            and frame.progressive
            and not frame.perfect
            and frame.tense == "present"
        )
    ):
        tense = "future"
    elif phrase.lead.startswith(("starting", "effective", "beginning")):
        tense = "future" if frame.verb in ("sign", "accept", "get", "have", "land", "take") else None
    elif frame.tense == "past" or frame.perfect or phrase.role == "since":
        tense = "past"
    return phrase.reading(tense)


def timing(frame: Frame, sense: Sense, now: datetime) -> dict[str, Any] | None:
    """The fields of a claim that say when. None where the clause says nothing that could be kept."""
    for verb in frame.outer:
        if verb == "finish" and sense == "begin":  # "finished moving to Leeds"
            continue
        if verb in VERBS["stop"] or verb.removesuffix(" to") in VERBS["stop"]:
            sense = "end"
        elif (
            verb in VERBS["start"] or verb.removesuffix(" to") in VERBS["start"] or verb == "be back"
        ) and sense == "state":
            sense = "begin"
    aspect = _aspect(frame, sense)
    if aspect is None:
        return None
    fields: dict[str, Any] = {
        "aspect": aspect,
        "planned": is_planned(frame, sense) and aspect in (Aspect.BEGAN, Aspect.ENDED),
    }
    if aspect in (Aspect.NEVER, Aspect.CANCELLED):
        return fields
    for phrase in sorted(dates(frame), key=lambda phrase: phrase.role == "duration"):
        if said := reading(phrase, frame, sense):
            _place(fields, phrase, said, frame, sense)
    if (
        "just" in frame.adverbs
        and not dates(frame)
        and not fields["planned"]
        and aspect in (Aspect.BEGAN, Aspect.ENDED)
    ):
        fields["start" if aspect is Aspect.BEGAN else "end"] = Period.around(now)
    bound = fields.get("start") or fields.get("end")
    if bound and fields["aspect"] is not Aspect.HELD:
        today = Period.around(now)
        ahead = bound.start > wall(now) or (fields["planned"] and bound.end > today.end)
        later_end = fields.get("end") and fields["end"].start > wall(now)
        fields["planned"] = bool(
            ahead or later_end or (fields["planned"] and bound.end > wall(now) and frame.tense == "future")
        )
    start, end = fields.get("start"), fields.get("end")
    if start and end and end.end <= start.start:
        fields["end"] = None
    return fields


def _aspect(frame: Frame, sense: Sense) -> Aspect | None:
    if "use" in frame.outer:
        return None if frame.negated else Aspect.FORMER
    if frame.negated:
        if sense == "end" or ("yet" in frame.adverbs and sense == "begin"):
            return None
        if sense == "begin" or is_planned(frame, sense):
            return Aspect.NEVER if "never" in frame.adverbs and not is_planned(frame, "state") else Aspect.CANCELLED
        if frame.adverbs & _OVER or (frame.perfect and dates(frame) and "never" not in frame.adverbs):
            return Aspect.ENDED
        if frame.tense == "past" or frame.perfect:
            return Aspect.NEVER if "never" in frame.adverbs else None
        return Aspect.DENIED
    if sense == "end":
        return Aspect.ENDED
    if sense == "begin" or is_planned(frame, sense):
        return Aspect.BEGAN
    if frame.tense == "past":
        return Aspect.HELD
    lasting = (
        frame.progressive
        or frame.verb in ("be", "have")
        or dates(frame)
        or frame.adverbs
        & {"always", "since", "since then", "lately", "ever since", "for years", "for ages", "for a while"}
    )
    return Aspect.HELD if frame.perfect and not lasting else Aspect.HOLDS


def _place(fields: dict[str, Any], phrase: TimePhrase, said: Reading, frame: Frame, sense: Sense) -> None:
    aspect, role = fields["aspect"], phrase.role
    if aspect is Aspect.DENIED and role in ("since", "at"):
        if role == "since" or phrase.lead in _ONSETS:
            fields.update(aspect=Aspect.ENDED, end=said.first)
    elif role == "range":
        fields.update(start=said.first, end=said.last, last_day=said.inclusive)
    elif role == "duration":
        _place_duration(fields, phrase, said, frame)
    elif aspect is Aspect.ENDED:
        fields.setdefault("end", said.first if role != "before" else None)
    elif role == "until":
        fields.update(end=said.first, last_day=said.inclusive)
    elif (
        role == "since"
        or (aspect is Aspect.BEGAN and role in ("at", "by"))
        or (role == "at" and (phrase.lead.startswith(_ONSETS) or (aspect is Aspect.HOLDS and "now" in frame.adverbs)))
    ):
        fields.setdefault("start", said.first)
    elif role == "at" and aspect in (Aspect.HELD, Aspect.FORMER):
        fields.update(aspect=Aspect.HELD, during=said.first)


def _place_duration(fields: dict[str, Any], phrase: TimePhrase, said: Reading, frame: Frame) -> None:
    assert phrase.length
    amount, unit = phrase.length
    start = fields.get("start")
    if fields["aspect"] is Aspect.HOLDS and (frame.perfect or "now" in frame.adverbs) and phrase.past:
        fields["start"] = phrase.past.first
    elif fields["aspect"] is Aspect.ENDED and frame.negated and phrase.past:
        fields["end"] = phrase.past.first
    elif (
        start
        and not fields.get("end")
        and amount == int(amount)
        and amount < 200
        and fields["aspect"] is not Aspect.ENDED
        and phrase.lead.startswith("for")
    ):
        length: dict[str, Any] = {f"{unit}s": int(amount)}
        coarser = start.precision if start.coarse else "day" if unit in ("day", "week") else unit
        fields["end"] = Period.around(start.start + relativedelta(**length), coarser)
