"""What a message says of a plan beyond its own clause: that it is off, what it is called, where it is to be."""

from __future__ import annotations

import re

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.learned.values import DATED
from kg_ingest.english.mentions import proper
from kg_ingest.english.readers.schedules import held_in

_STAYING = re.compile(r"(?i)(?<!for )\bstaying (?:put|(?:right |exactly )?where (?:i am|we are))\b")
_TRIPS = ("honeymoon", "cruise", "holiday", "vacation", "conference", "exchange", "safari", "retreat")


def settle_plans(claims: list[Claim], passage: Passage) -> list[Claim]:
    told = [_by_its_occasion(_called_off(claim, claims), passage) for claim in claims]
    return told + _staying(told, passage) + [venue for claim in told for venue in _venue(claim, told, passage)]


def _staying(claims: list[Claim], passage: Passage) -> list[Claim]:
    """ "We are staying put" calls off whichever move was planned."""
    found = _STAYING.search(passage.text)
    frame = passage.frame(found.span()) if found else None
    if not found or not frame or not frame.asserted or frame.negated or frame.perfect:
        return []
    off = {claim.relation for claim in claims if claim.aspect is Aspect.CANCELLED}
    if "lives_in" in off:
        return []
    own = all(phrase.pronoun in ("i", "we") and frame.tense != "past" for phrase in frame.subjects)
    relation = "lives_in" if "works_at" in off else ""
    return [Claim(relation=relation, aspect=Aspect.CANCELLED, guessed=True, span=found.span())] if own else []


def _called_off(claim: Claim, claims: list[Claim]) -> Claim:
    """What is told only to say that it was dropped never began: "I had an offer from Acme, and declined it"."""
    if claim.aspect is not Aspect.BEGAN or claim.planned or not claim.object:
        return claim
    later = claims[claims.index(claim) + 1 :] if claim in claims else []
    if any(one.aspect is Aspect.CANCELLED and one.object and one.object.text == claim.object.text for one in later):
        return claim.model_copy(update={"aspect": Aspect.CANCELLED, "start": None, "end": None, "guessed": True})
    return claim


def _by_its_occasion(claim: Claim, passage: Passage) -> Claim:
    """A trip may be asked for by what its sentence calls it: "the honeymoon is booked, we are going to Crete"."""
    said = [word.lemma for word in passage.sentence(claim.span)] if claim.relation == "visit" and claim.span else []
    cues = tuple(dict.fromkeys([*claim.cues, *(word for word in said if word in _TRIPS)]))
    return claim.model_copy(update={"cues": cues}) if cues != claim.cues else claim


def _venue(claim: Claim, claims: list[Claim], passage: Passage) -> list[Claim]:
    """Where a wedding is to be has a timeline of its own, as its date has."""
    wedding = claim.object if claim.relation == "marry" else claim.subject if claim.relation in DATED else None
    frame = passage.frame(claim.span) if claim.span and wedding and wedding.noun == "wedding" else None
    places = [place for place in frame.after("at", "in") if place.is_name] if frame else []
    if not wedding or not places or any(one.relation == "held_in" for one in claims):
        return []
    place = Mention(name=proper(places[0].words), type="place")
    return [held_in(wedding, place, (places[0].start, places[0].end))]
