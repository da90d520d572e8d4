"""What a dictionary knows of a word, and the closed classes by tag."""

from __future__ import annotations

from functools import lru_cache

import lemminflect

from kg_ingest.english.lexicon import CLASSES, NUMBERS, kind_named, kind_of_member, role_of

BREAKS = frozenset({",", ";", ":", "(", ")", ".", "?"})
SUBJECTS = frozenset({"i", "we", "he", "she", "they", "you"})
AUXILIARIES = {
    **dict.fromkeys(("am", "are"), ("be", "VBP")),
    **dict.fromkeys(("was", "were"), ("be", "VBD")),
    **{"is": ("be", "VBZ"), "be": ("be", "VB"), "been": ("be", "VBN"), "being": ("be", "VBG")},
    **{"have": ("have", "VBP"), "has": ("have", "VBZ"), "had": ("have", "VBD")},
    **{"do": ("do", "VBP"), "does": ("do", "VBZ"), "did": ("do", "VBD")},
}
_FIXED_TAGS = (
    ("filler", ","),
    ("adverb", "RB"),
    ("possessive", "PRP$"),
    ("pronoun", "PRP"),
    ("determiner", "DT"),
    ("wh", "WH"),
    ("modal", "MD"),
    ("conjunction", "CC"),
    ("subordinator", "SUB"),
    ("preposition", "IN"),
    ("particle", "RP"),
)
FIXED = {word: tag for name, tag in reversed(_FIXED_TAGS) for word in CLASSES[name]}
_NEW_NOUNS = frozenset(
    {"emoji", "emojis", "euro", "euros", "app", "apps", "podcast", "wifi", "sous", "backend", "frontend", "go-live"}
)
_NEW_VERBS = frozenset(
    {
        "vape",
        "rehome",
        "onboard",
        "unsubscribe",
        "resubscribe",
        "freelance",
        "headhunt",
        "rebook",
        "text",
        "message",
        "ghost",
        "bartend",
        "prepone",
        "reorg",
        "flog",
        "offboard",
    }
)
# What may follow "is" and could not follow a plural noun that starts a clause.
PREDICATES = frozenset(
    {"allergic", "going", "gone", "got", "been", "due", "off", "now", "a", "an", "not", "still", "called"}
)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech. Empty for a word that is in no dictionary."""
    found: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    for verb in _NEW_VERBS:
        if word in (verb, verb + "s", verb.removesuffix("e") + "ed", verb.removesuffix("e") + "ing"):
            return {**found, "VERB": (verb,)}
    return found


@lru_cache(maxsize=10_000)
def inflect(lemma: str, tag: str) -> str:
    return str(next(iter(lemminflect.getInflection(lemma, tag)), lemma))


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is English vocabulary, and so no name on its own evidence."""
    if word in FIXED or word in AUXILIARIES or word in NUMBERS or not word[:1].isalpha():
        return True
    if kind := kind_of_member(word):
        return not kind.brands
    known = bool(lemmas(word) or role_of(word) or kind_named(word)) or word in CLASSES["vague"] | _NEW_NOUNS
    return known or ("-" in word and all(lemmas(part) or part in FIXED or part.isdigit() for part in word.split("-")))
