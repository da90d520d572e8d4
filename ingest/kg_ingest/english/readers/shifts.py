"""A date that moves by a length of time: "the launch has slipped two weeks", "we got an extra week on the report"."""

from __future__ import annotations

import re

from kg_ingest.claims import Claim, Mention
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.lexicon import NUMBERS, VERBS, root
from kg_ingest.english.timing import dates

_LENGTH = re.compile(
    r"(?i)\b(?P<count>an?|another|\d{1,2}|" + "|".join(NUMBERS) + r") (?P<more>extra |more )?(?:whole |full )?"
    r"(?P<unit>day|week|wk|fortnight|month)s?\b(?! (?:ago|from|before|after|in|of)\b)"
)
_DAYS = {"day": 1, "week": 7, "wk": 7, "fortnight": 14}
_EARLIER = re.compile(r"(?i)\b(?:forward|fwd|up|in|earlier|sooner|preponed)\b")
_LATER = re.compile(r"(?i)\b(?:back|later|out|off)\b")
_MOVING = frozenset(root(verb.split()[0]) for verb in VERBS["postpone"])
_ALWAYS_LATER = frozenset(map(root, ("push", "postpone", "delay", "slip", "extend", "defer", "slide", "bump")))


def read_shift(clause: Clause) -> list[Claim]:
    frame = clause.frame
    said, verb = clause.text[frame.start : frame.end], root(frame.verb.partition(" ")[0])
    length = _LENGTH.search(said)
    if not length or frame.negated or any(phrase.role != "duration" for phrase in dates(frame)):
        return []
    granted = verb in ("give", "get") and bool(length["more"] or length["count"] == "another")
    later = granted or verb in _ALWAYS_LATER or bool(_LATER.search(said))
    earlier = not granted and bool(_EARLIER.search(said)) and not _LATER.search(said)
    if not (granted or verb in _MOVING) or not (later or earlier):
        return []
    named = frame.after("on", "for") if granted else [*frame.direct, *frame.subjects]
    things = [phrase for phrase in named if length["unit"].lower() not in phrase.head and phrase.pronoun in ("", "it")]
    unsaid = ANYONE if not granted and not frame.subjects and not frame.imperative else None  # "put back a week"
    thing = (ANYONE if things[0].pronoun or things[0].vague else clause.mention(things[0])) if things else unsaid
    thing = Mention(noun=things[0].head, definite=True) if thing and thing.link else thing  # "the dentist"
    count = int(length["count"]) if length["count"].isdigit() else NUMBERS.get(length["count"].lower(), 1)
    days = _DAYS.get(length["unit"].lower())
    shift = (-count if earlier else count) * (days or 1), "day" if days else "month"
    fields = {"relation": "scheduled_for", "guessed": True, "cues": ("move",), "span": (frame.start, frame.end)}
    return [Claim.model_validate({**fields, "subject": thing, "shift": shift})] if thing else []
