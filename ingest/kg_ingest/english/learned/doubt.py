"""How sure the labeller must be of a fact that the rules did not find.

A missed fact is still found by search, in its message. A false one is recited to the user.
"""

from __future__ import annotations

import re
from itertools import pairwise

from kg_ingest.claims import Claim
from kg_ingest.english.discourse import FIRST_PERSON
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.values import OPEN
from kg_ingest.english.lexicon import VERBS
from kg_ingest.english.readers.fitting import Fit, fit
from kg_ingest.english.readers.instructions import is_one_off
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Label

LIKELY, SURE, CERTAIN, NEVER = 0.4, 0.55, 0.9, 1.0

# Any talk is full of things that could be values of these.
_LOOSE = (*OPEN, "owns", "uses", "likes", "prefers", "hobby", "works_on", "member_of", "visit", "attribute", "studies")
_TASTES = ("favourite", "dislikes", "instruction")
_LONG = 260  # characters
_FAIRLY_SURE = 0.75
_ENDINGS = ("ended", "planend", "off")
_PATH = re.compile(r"\w/\w+/\w")
_CODE = re.compile(r"[/\\_=<>{}@]")


def needed(label: Label, claim: Claim, claimer: Claimer, *, seconded: bool) -> float:
    """`seconded` says that the rules too found a lasting fact with this value, and had no relation for it."""
    for_value = _for_value(label, claim, claimer)
    for_value = min(for_value, SURE) if seconded and for_value < NEVER else for_value
    return max(_for_stance(label, claimer), _for_setting(label, claim, claimer), for_value)


def _for_setting(label: Label, claim: Claim, claimer: Claimer) -> float:
    """Long talk and general remarks name much that is not the speaker's. A change or a date shows that it is."""
    assert label.value
    passage = claimer.passage
    if label.mode == "is" and passage.preposition(label.value) in ("before", "after", "between"):
        return NEVER  # it only says when something else was
    if (label.mode in ("is", "began") or label.relation == "dislikes") and _is_negated(passage.words, label.value[0]):
        return NEVER
    near = [word for word in passage.words if passage.in_one_sentence((word.start, word.end), label.value)]
    own = any(word.lower in FIRST_PERSON for word in near)
    if not own and any(_PATH.search(word.text) for word in near):  # a line of a program's output
        return NEVER
    if is_one_off(passage.text) and (label.relation == "instruction" or (not own and _is_task(near))):
        return NEVER
    if claim.guessed or claim.replaces or claim.before or claim.after or claim.start or claim.end:
        return LIKELY
    note = passage.text[:1].islower() or ":" in passage.text
    if claim.subject.speaker and not note and not own:
        phrase = passage.phrase(label.value)
        return CERTAIN if label.relation in _TASTES or (phrase and phrase.is_name) else NEVER
    return CERTAIN if len(passage.text) > _LONG else SURE if label.relation == "instruction" else LIKELY


def _is_negated(words: list[Word], start: int) -> bool:
    """Whether "not" stands before the value, or before a gerund that leads to it: "I hate not being outdoors"."""
    earlier = [word for word in words if word.end <= start][-4:]
    gerund = any(one.lower == "not" and other.lower.endswith("ing") for one, other in pairwise(earlier))
    return gerund or any(word.lower == "not" for word in earlier[-1:])


def _is_task(sentence: list[Word]) -> bool:
    return any(word.lower in VERBS["request"] for word in sentence[:2])


def _for_stance(label: Label, claimer: Claimer) -> float:
    """Nothing is taken from fiction, and from a question only what it takes for granted: "my van"."""
    assert label.value
    frame, phrase = claimer.passage.frame(label.value), claimer.passage.phrase(label.value)
    if frame is None or frame.asserted:
        return LIKELY
    if (
        (frame.made_up and not frame.reported)
        or label.mode in _ENDINGS
        or (frame.question and not (phrase and phrase.owner))
    ):
        return NEVER
    return CERTAIN


def _for_value(label: Label, claim: Claim, claimer: Claimer) -> float:
    passage, value = claimer.passage, claim.object
    phrase = passage.phrase(label.value, named=True)
    if _CODE.search(f"{claim.subject.text} {claim.scope} {value.text if value else ''}"):
        return NEVER
    if label.relation == "named":  # a new name changes every fact
        return CERTAIN
    if phrase is None or value is None or value.type in ("date", "amount", "none") or claim.guessed:
        return LIKELY  # what is guessed counts only if the graph knows of it
    expected = claimer.catalogue.entry(label.relation).type
    if expected == "occupation" and claim.wording:
        return CERTAIN
    if expected in ("place", "organization", "occupation") and not phrase.is_name:
        evidence = fit(phrase, expected, claimer.discourse)
        return LIKELY if evidence is Fit.EVIDENT else SURE if evidence and expected == "organization" else CERTAIN
    if label.relation not in _LOOSE or (label.scope and label.relation != "attribute") or claim.replaces:
        return LIKELY
    dated = bool(claim.start or claim.end)
    if not is_specific(phrase, dated=dated) or (label.relation in OPEN and "v" not in label.roles):
        return NEVER if not dated else CERTAIN
    return SURE if dated else _FAIRLY_SURE if phrase.is_name or phrase.kind else CERTAIN
