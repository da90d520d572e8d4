"""What someone is or has, where no relation of the catalogue says more: "I'm left-handed", "I have red hair"."""

from __future__ import annotations

from kg_ingest.claims import Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import CLASSES
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.english.syntax.phrases import spelled
from kg_ingest.english.timing import dates

_ATTITUDES = {
    "afraid of": "is afraid of",
    "scared of": "is afraid of",
    "terrified of": "is afraid of",
    "good at": "is good at",
    "bad at": "is bad at",
}


def read_trait(clause: Clause) -> list[Claim]:
    frame = clause.frame
    phrase = frame.direct[0] if frame.direct else None
    lasting = frame.tense == "present" and not (frame.outer or frame.perfect or frame.progressive or dates(frame))
    if (
        phrase is None
        or (not is_specific(phrase, dated=False) and not phrase.adjectival)
        or frame.negated
        or not lasting
        or not frame.subjects
        or frame.verb not in ("be", "have")
    ):
        return []
    people = [person for person in clause.people if person.speaker or person.link or person.type == "person"]
    rest = frame.arguments[1:]
    said = f"{phrase.determiner} {spelled(phrase.words)}".strip()
    if frame.verb == "have":
        wording, relation = ("has", "had"), "owns"
        if rest or not phrase.bare:
            return []
    elif rest and rest[0].phrases and (verb := _ATTITUDES.get(f"{phrase.head} {rest[0].preposition}")):
        if rest[0].phrases[0].pronoun or rest[0].phrases[0].vague:
            return []
        wording, relation, said = (
            (verb, verb.replace("is", "was", 1)),
            verb[3:].replace(" ", "_"),
            spelled(rest[0].phrases[0].words),
        )
    elif phrase.lowers[-1] == "intolerant" and len(phrase.words) > 1:
        return [
            c
            for person in people
            for c in clause.claim(person, "intolerant_to", Mention(noun=spelled(phrase.words[:-1]), type="allergen"))
        ]
    elif (
        _is_lasting(phrase.determiner, phrase.lowers, bool(rest))
        and not phrase.owner
        and not frame.adverbs & {"so", "just", "too", "a bit"}
    ):
        wording, relation = ("is", "was"), "is"
    else:
        return []
    value = Mention(noun=said)
    return [
        claim
        for person in people
        for claim in clause.claim(person, relation, value, wording=wording, importance=0.4, confidence=0.75)
    ]


def _is_lasting(determiner: str, words: list[str], has_more: bool) -> bool:
    """A noun says what someone is. Most adjectives say only how they feel."""
    if determiner in ("a", "an"):
        return not has_more
    return (
        not determiner
        and not has_more
        and (words[-1] in CLASSES["trait"] | CLASSES["demonym"] or words[-1].endswith("-handed"))
    )
