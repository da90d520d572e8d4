"""Whether a clause that no relation of the catalogue fits says something definite enough to keep.

A missed fact is still found by search, in its message. A false one is recited to the user, so doubt means no.
"""

from __future__ import annotations

from kg_ingest.claims import Aspect, Claim
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import CLASSES, kind_named
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.syntax.frames import Argument
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.timing import dates, is_planned

_ABSTRACT = ("ness", "ity", "ance", "ism", "hood", "dom", "cy", "ives")
_MAIN_OPENERS = frozenset({"", ",", ";", ":", "and", "but", "so", "because", "since", "though", "although", "whereas"})
_POINTING = frozenset({"this", "that", "these", "those", "some", "any", "such", "every", "all", "no"})

_TRANSITIVE = frozenset({"attend", "do", "get", "make", "see", "wear", "take", "put"})


def has_own_subject(clause: Clause) -> bool:
    """Whether it is clear who does it. With no subject it is the speaker only in a note: "broke my wrist today"."""
    frame = clause.frame
    if frame.subjects:
        shared = frame.previous is not None and frame.subjects is frame.previous.subjects
        return not shared or (frame.opener in ("and", "but") and frame.form != "VBG") or frame.gapped
    leads = frame.previous is None or frame.opener in (",", ";", "and", "so", "but")
    if clause.is_note:
        return leads
    return (
        leads
        and not frame.passive
        and frame.form != "VBG"
        and (frame.tense != "present" or frame.perfect or bool(frame.outer) or frame.previous is None)
    )


def is_specific(phrase: Phrase, *, dated: bool) -> bool:
    """Whether a phrase would still pick something out when read on its own, months later."""
    if (
        phrase.pronoun
        or phrase.vague
        or phrase.determiner in _POINTING
        or (phrase.words[-1].tag == "JJ" and not (phrase.is_name or phrase.kind))
    ):
        return False
    if (
        phrase.is_name
        or phrase.alias
        or (phrase.kind and phrase.kind.type and (dated or phrase.determiner != "the" or not kind_named(phrase.head)))
    ):
        return True
    last = phrase.words[-1]
    abstract = (
        last.lemma in CLASSES["abstract"]
        or last.lemma.endswith(_ABSTRACT)
        or (last.tag == "CD" and len(phrase.words) == 1)
    )
    abstract = abstract and not (dated and last.lemma not in CLASSES["abstract"])
    return not abstract and (dated or phrase.determiner != "the")


def is_worth_keeping(clause: Clause, argument: Argument) -> bool:
    frame = clause.frame
    dated = any(phrase.role != "duration" or frame.perfect for phrase in dates(frame))
    named = any(phrase.is_name for phrase in argument.phrases)
    if not has_own_subject(clause) or clause.pasted:
        return False
    if (
        frame.opener in ("that", "which")
        and not frame.direct
        and frame.previous
        and frame.previous.arguments
        and not frame.passive
    ):
        return False  # "the photo I took in Rome": the object stands before it
    if frame.verb in ("meet", "buy", "get", "make", "take", "see", "find") and not frame.direct:
        return False
    if frame.passive or is_planned(frame, "state"):
        return dated
    if frame.progressive and not frame.outer:
        return (
            dated or named or (not argument.preposition and (argument.phrases[0].indefinite or "now" in frame.adverbs))
        )
    if frame.tense == "past" or frame.perfect:
        return dated or named or frame.verb == "grow" or (not argument.preposition and not argument.phrases[0].bare)
    return (
        not argument.preposition
        or named
        or frame.verb in ("grow", "listen", "live", "work", "train", "compete", "commute", "specialise", "specialize")
    )


def is_main_clause(clause: Clause) -> bool:
    """Whether the clause is what its sentence says, and not a rider on some other clause."""
    frame, last = clause.frame, clause.frame.previous
    if clause.is_note:
        return True
    reported = frame.opener == "that" and last is not None and not last.arguments
    joined = (
        last is not None
        and frame.subjects is last.subjects
        and (last.dependent or bool(last.outer) or not last.asserted or frame.form in ("VB", "VBG"))
    )
    return (frame.opener in _MAIN_OPENERS or reported) and not (
        frame.dependent or frame.imperative or (joined and not frame.gapped)
    )


def vet(claims: list[Claim], clause: Clause) -> list[Claim]:
    """The claims that survive: those of weak readings need a main clause, and none may be about "a project"."""
    main = is_main_clause(clause)
    return [claim for claim in claims if not _is_empty(claim) and (main or not _is_weak(claim, clause))]


def _is_empty(claim: Claim) -> bool:
    value = claim.object
    kind = kind_named(value.noun) if value and not value.name and not value.link else None
    telling = (
        (kind is not None and kind.type in ("vehicle", "club", "school", "business", "occasion", "pet"))
        or (claim.relation == "owns" and bool(claim.scope))
        or (claim.relation == "studies" and kind is not None and kind.name in ("medicine", "degree"))
    )
    return kind is not None and not telling and claim.aspect in (Aspect.HOLDS, Aspect.BEGAN, Aspect.HELD)


def _is_weak(claim: Claim, clause: Clause) -> bool:
    """A reading that rests on a light verb, or on no relation of the catalogue."""
    if (
        claim.instead
        or (claim.guessed and claim.aspect in (Aspect.ENDED, Aspect.CANCELLED))
        or claim.relation in ("marry", "engage", "bear", "visit", "meet")
    ):
        return False
    open_list = claim.relation not in clause.catalogue or (
        clause.catalogue[claim.relation].independent and not claim.scope
    )
    visiting = claim.relation == "lives_in" and clause.frame.verb == "be" and clause.frame.opener in ("while", "when")
    return (
        open_list
        or visiting
        or (claim.relation in ("led_by", "works_on", "attribute") and clause.frame.opener not in ("which", "who", ":"))
    )


def is_whole(claim: Claim, message: str) -> bool:
    """False for what has lost its object, as in "the one I attended in May", and for "our goat milk" as a pet."""
    if not claim.relation and claim.aspect is Aspect.FORMER and claim.object and claim.object.link:
        return False  # "I used to go riding with my dad" swaps nothing for him
    verb, _, preposition = claim.relation.partition("_")
    objectless = preposition in ("in", "at", "for", "from") or (claim.object and claim.object.type == "none")
    if verb in _TRANSITIVE and objectless and claim.subject.speaker:
        return False
    pet = claim.object if claim.relation == "has_pet" and message[:1].isupper() else None
    return not (
        pet and pet.name and pet.noun and f"{pet.noun} {pet.name.lower()}" in message and is_ordinary(pet.name.lower())
    )
