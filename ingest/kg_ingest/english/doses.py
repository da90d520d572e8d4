"""How much of a medicine is taken. A dose has a timeline of its own, since it changes while the medicine stays."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kg_ingest.claims import SOMEONE, SPEAKER, Aspect, Claim, Mention, dose_scope
from kg_ingest.english.discourse import FIRST_PERSON
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.lexicon import SEXES, kind_of_member, role_of
from kg_ingest.english.timing import timing
from kg_ingest.english.tokens import Word

_UNITS = "mg|mcg|µg|iu|milligrams?|micrograms?"
_DOSE = re.compile(rf"(?i)(?<![\w.])[0-9]+(?:[.,][0-9]+)? ?(?:{_UNITS})\b(?!/[dk])")
_IN_A_VALUE = re.compile(rf"(?i)(?<!\w)(?:[0-9]+(?:[.,][0-9]+)? ?)?(?:{_UNITS})\b(?: of\b)?")
_CHANGING = re.compile(r"(?i)\b(?:dos(?:e|age)|up(?:ped)?|increas\w+|rais\w+|lower\w+|reduc\w+|down|cut|bump\w+)\b")


def with_doses(claims: list[Claim], passage: Passage) -> list[Claim]:
    """The claims, with each dose taken out of whatever value it was read as, and told as a dose."""
    doses = list(_DOSE.finditer(passage.text))
    if not doses:
        return claims
    kept = [plain for claim in claims if (plain := _without_dose(claim))]
    if any(claim.correction and not claim.relation and claim.object for claim in kept):
        return kept
    told = {claim.scope: claim for dose in doses for claim in _dose(dose, kept, passage)}
    return kept + list(told.values())


def _without_dose(claim: Claim) -> Claim | None:
    value = claim.object
    if value is None or not _IN_A_VALUE.search(value.text) or (claim.correction and not claim.relation):
        return claim
    rest = " ".join(_IN_A_VALUE.sub("", value.text).split())
    if claim.relation != "takes" or not rest:
        return None
    return claim.model_copy(update={"object": value.model_copy(update={"name" if value.name else "noun": rest})})


def _dose(dose: re.Match[str], claims: list[Claim], passage: Passage) -> Iterator[Claim]:
    frame, sentence = passage.frame(dose.span()), passage.sentence(dose.span())
    before = [word.lower for word in sentence if word.end <= dose.start()][-1:]
    if frame is None or not frame.asserted or frame.negated or before in (["from"], ["not"], ["never"], ["by"]):
        return
    takings = {
        word: claim
        for claim in claims
        if claim.relation == "takes" and claim.object
        for word in claim.object.text.lower().split()[:1]
    }
    named = [word for word in sentence if word.lower in takings or _is_medicine(word)]
    medicine = min(named, key=lambda word: max(word.start - dose.end(), dose.start() - word.end), default=None)
    taking = takings.get(medicine.lower) if medicine else None
    if taking and taking.aspect not in (Aspect.HOLDS, Aspect.BEGAN):
        return
    changes = _CHANGING.search(passage.said((frame.start, frame.end))) or (medicine and before == ["to"])
    if not (taking or changes):
        return
    subject = taking.subject if taking else _patient(sentence, claims)
    when = timing(frame, "state" if taking else "begin", passage.now)
    if subject and when and when["aspect"] in (Aspect.HOLDS, Aspect.BEGAN, Aspect.HELD):
        dates = {"aspect": taking.aspect, "start": taking.start, "planned": taking.planned} if taking else when
        yield Claim(
            subject=subject,
            relation="attribute",
            scope=dose_scope(medicine.lower if medicine else ""),
            object=Mention(name=dose[0], type="amount"),
            correction=passage.correcting,
            importance=0.9,
            span=(min(dose.start(), medicine.start), max(dose.end(), medicine.end)) if medicine else dose.span(),
            **dates,
        )


def _is_medicine(word: Word) -> bool:
    kind = kind_of_member(word.lower)
    return kind is not None and kind.relation == "takes"


def _patient(sentence: list[Word], claims: list[Claim]) -> Mention | None:
    """The speaker, unless the sentence is about a relative or has only "his" or "her"."""
    said = {word.lower for word in sentence}
    roles = {role.name for word in said if (role := role_of(word)) and role.link != "has_contact"}
    if roles:
        return next((claim.object for claim in claims if claim.object and claim.object.noun in roles), None)
    return SOMEONE if said & SEXES.keys() and not said & FIRST_PERSON else SPEAKER
