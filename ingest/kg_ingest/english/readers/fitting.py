"""Whether a phrase can be an object of a type."""

from __future__ import annotations

from enum import IntEnum

from kg_ingest.english.discourse import Discourse
from kg_ingest.english.lexicon import CLASSES, RARE, Kind, kind_named
from kg_ingest.english.mentions import split_pet, split_role
from kg_ingest.english.syntax.phrases import Phrase

_NOT_PLACES = frozenset(
    {
        "home",
        "work",
        "bed",
        "town",
        "love",
        "fear",
        "hope",
        "charge",
        "touch",
        "trouble",
        "pain",
        "peace",
        "general",
        "school",
        "hospital",
        "debt",
    }
)
# Types whose members are a closed class, so that an unlisted word is hardly ever one.
_CLOSED = frozenset({"diet", "language", "habit"})


class Fit(IntEnum):
    NO = 0
    POSSIBLE = 1
    EVIDENT = 2


def rare_kind(phrase: Phrase) -> Kind | None:
    """The kind that an ordinary word names only where the clause suggests it: "a Golf", "with Chase"."""
    words = phrase.core
    return RARE.get(words[0].lower) if len(words) <= 2 and not phrase.pronoun else None


def looks_like_firm(phrase: Phrase) -> bool:
    """A name with a trade after it ("Fernwick Logistics"), or a kind of business."""
    words, kind = phrase.core, phrase.kind
    if kind:
        return kind.type in ("business", "school")
    if not phrase.is_name or words[-1].entity in ("GPE", "LOC") or words[0].lower in CLASSES["honorific"]:
        return False
    return len(words) > 1 and (
        words[-1].lemma in CLASSES["trade"] or words[-1].lower in CLASSES["trade"] or "&" in phrase.lowers
    )


def fit(phrase: Phrase, type_: str, discourse: Discourse) -> Fit:
    if phrase.pronoun:
        mention = discourse.mention(phrase)
        if mention is None or (mention.speaker and type_ != "person"):
            return Fit.NO
        return (
            Fit.EVIDENT
            if mention.type == type_ and type_
            else Fit.POSSIBLE
            if not type_ or not mention.type
            else Fit.NO
        )
    if phrase.vague and not (phrase.kind and phrase.kind.type == "business"):
        return Fit.NO
    kind, person = phrase.kind, split_role(phrase) is not None
    if type_ == "person":
        named = phrase.alias or phrase
        if person or (named.is_name and named.bare and not kind and not looks_like_firm(named)):
            return Fit.EVIDENT if person or named.core[-1].entity == "PERSON" else Fit.POSSIBLE
        return Fit.POSSIBLE if named.bare and named.lowers[0] in CLASSES["given_name"] else Fit.NO
    if type_ == "place":
        return _place(phrase, person)
    if type_ == "organization":
        return _organization(phrase, person)
    if kind and kind.type == type_:
        someones = type_ in ("occupation", "position") and (
            phrase.alias or (phrase.owner and phrase.owner.pronoun in ("my", "his", "her"))
        )
        return Fit.NO if someones else Fit.EVIDENT
    if type_ == "occupation" and phrase.lowers[0] in ("head", "director", "vp", "chief") and "of" in phrase.lowers:
        return Fit.EVIDENT
    if type_ == "occupation" and _ends_like_a_job(phrase):
        return Fit.EVIDENT
    if type_ == "project" and phrase.lowers[0] == "project" and len(phrase.words) > 1:
        return Fit.EVIDENT
    if (
        type_ in _CLOSED
        or (person and type_ not in ("", "occupation"))
        or (phrase.adjectival and not phrase.is_name and type_ != "allergen")
    ):
        return Fit.NO
    return Fit.POSSIBLE


def _ends_like_a_job(phrase: Phrase) -> bool:
    last = phrase.words[-1].lower
    if not phrase.indefinite or last in CLASSES["no_occupation"] or split_role(phrase) or phrase.kind:
        return False
    return last.endswith(("er", "or", "ist", "ian", "man", "woman", "hand")) and phrase.words[-1].tag != "JJR"


def _place(phrase: Phrase, person: bool) -> Fit:
    words = phrase.core
    if person or split_pet(phrase) or phrase.owner or looks_like_firm(phrase):
        return Fit.NO
    if words[-1].entity in ("GPE", "LOC") and words[-1].name:
        return Fit.EVIDENT
    if phrase.kind and (phrase.kind.type or kind_named(words[-1].lower)):
        return Fit.NO
    if words[-1].tag == "CD":
        return Fit.NO
    if any(word.name for word in words) and phrase.determiner in ("", "the"):
        return Fit.EVIDENT if phrase.bare else Fit.POSSIBLE
    plain = (
        phrase.bare
        and len(words) <= 2
        and words[-1].lower not in _NOT_PLACES
        and not phrase.plural
        and words[0].tag != "CD"
    )
    return Fit.POSSIBLE if plain else Fit.NO


def _organization(phrase: Phrase, person: bool) -> Fit:
    if looks_like_firm(phrase) and (phrase.is_name or phrase.alias):
        return Fit.EVIDENT
    if (
        person
        or (phrase.adjectival and not phrase.is_name)
        or phrase.lowers[-1] in _NOT_PLACES - {"school", "hospital"}
    ):
        return Fit.NO
    kind = phrase.kind
    if phrase.is_name and phrase.bare and (kind is None or kind.brands):
        return Fit.EVIDENT if kind is None or kind.type in ("service", "tool") else Fit.POSSIBLE
    return Fit.NO if kind and kind.type not in ("business", "school", "club", "service") else Fit.POSSIBLE
