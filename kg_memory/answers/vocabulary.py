"""The word lists of `questions.toml`, indexed. Sets of content words hold roots."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.english.lexicon import IRREGULAR, KIND_NOUNS, MEMBERS, ROLES, items, load, root, synonyms
from kg_ingest.words import words

_DATA = load("questions")


def _rooted(listing: str) -> frozenset[str]:
    return frozenset(map(root, items(listing)))


def _listed(name: str) -> frozenset[str]:
    return _rooted(_DATA["words"][name])


LIGHT, HELPERS, DETERMINERS, PREPOSITIONS, REQUESTS = (
    frozenset(items(_DATA["words"][name])) for name in ("light", "helpers", "determiners", "prepositions", "requests")
)
WH = frozenset({"what", "which", "who", "whom", "whose", "where", "when", "why", "how"})
FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "us", "our", "ours"})
PRONOUN_SEX = {"he": "m", "him": "m", "his": "m", "she": "f", "her": "f"}

ANY_CHANGE = _listed("begins") | _listed("ends")
BEGINS = _listed("begins") | _listed("particular_begins")
ENDS = _listed("ends") | _listed("particular_ends")
PLANNING, CHANGING, THE_CHANGE = _listed("planning"), _listed("changing"), _listed("the_change")
ATTRIBUTES, NAMING, GROUPS, HAVING = map(_listed, ("attributes", "naming", "groups", "having"))
ORDERS: dict[str, str] = {word: order for order, listing in _DATA["orders"].items() for word in items(listing)}
TYPE_WORDS = {type_: _rooted(listing) for type_, listing in _DATA["types"].items()}
SCOPE_WORDS = {scope: _rooted(listing) for scope, listing in _DATA["scopes"].items()}
EXCLUDED = {diet: _rooted(listing) for diet, listing in _DATA["excluded"].items()}
OPPOSITES = {relation: _rooted(listing) for relation, listing in _DATA["opposites"].items()}

# Words that mean something to the graph, so that a question with one of them is about that.
MEANINGFUL_VERBS = _listed("meaningful").union(
    *(_rooted(table.get("names", "")) for table in _DATA["relations"].values())
)
MEANINGFUL = (
    MEANINGFUL_VERBS
    | ATTRIBUTES
    | {root(word) for word in (*ROLES, *KIND_NOUNS, *MEMBERS) if " " not in word and word not in LIGHT}
)


_ALIKE = [_rooted(group) for group in _DATA["words"]["alike"]]
_ROLE_ROOTS = {root(word): {root(role.name)} for word, role in ROLES.items() if word.isalpha() and role.name.isalpha()}
TRADES = items(_DATA["words"]["trades"])
DATES, AMOUNTS, UNREAL = _listed("dates"), _listed("amounts"), _listed("unreal")


@lru_cache(maxsize=4096)
def alike(word_root: str) -> frozenset[str]:
    """The roots that may stand for this one, itself among them."""
    return frozenset(synonyms(word_root)).union(
        _ROLE_ROOTS.get(word_root, ()), *(group for group in _ALIKE if word_root in group)
    )


@dataclass(frozen=True)
class RelationWords:
    """How a question names a relation. `questions.toml` explains the fields."""

    names: frozenset[str]
    hints: frozenset[str]
    verbs: frozenset[str]
    changes: frozenset[str]
    inverse: frozenset[str]
    what: bool
    implied: bool
    is_open: bool  # it is in no catalogue


@lru_cache(maxsize=4096)
def relation_words(relation: Relation) -> RelationWords:
    """A built-in relation's are listed. A user's own goes by its catalogue entry, and an open one by its verb."""
    table = _DATA["relations"].get(relation.name, {})
    names, hints = _rooted(table.get("names", "")), _rooted(table.get("hints", ""))
    if not table or (relation.phrasings and relation != _built_in().get(relation.name)):
        names |= roots(" ".join([relation.name.replace("_", " "), *relation.nouns, *relation.phrasings]))
        hints |= roots(" ".join([*relation.begins, *relation.ends, *relation.asks]))
    is_open = not table and not relation.phrasings and not relation.nouns
    changes = BEGINS | ENDS if is_open else ANY_CHANGE | _rooted(table.get("changes", ""))
    changes = _rooted(table.get("changes", "")) if relation.permanent and relation.type == "person" else changes
    implied = table.get("implied", not is_open or verb_of(relation.name) in HAVING)
    return RelationWords(
        names,
        hints,
        _rooted(table.get("verbs", "")),
        changes,
        _rooted(table.get("inverse", "")),
        table.get("what", True),
        implied,
        is_open,
    )


def verb_of(relation: str) -> str:
    return root(next(iter(words(relation.replace("_", " "))), ""))


@cache
def _built_in() -> Catalogue:
    return Catalogue.load()


@lru_cache(maxsize=20_000)
def roots(text: str) -> frozenset[str]:
    """The roots of a text's content words, and of the light verbs that can be a relation."""
    return frozenset(
        root(word) for word in words(text) if word not in LIGHT or word in ("use", "own", "like", "name", "go")
    )


def is_past_form(word: str) -> bool:
    irregular = word in IRREGULAR and word not in HELPERS and word not in ("children", "people", "wives", "dying")
    return irregular or (word.endswith("ed") and not word.endswith("eed") and len(word) > 4)


def plain(text: str) -> str:
    """A clause with its idioms in plain words."""
    for pattern, replacement in _idioms():
        text, hits = pattern.subn(f" {replacement} ", text)
        if hits:
            text = " ".join(text.split())
    return text


@cache
def _idioms() -> list[tuple[re.Pattern[str], str]]:
    def forms(match: re.Match[str]) -> str:
        verb = match[1]
        regular = f"{verb.removesuffix('e')}(?:e|e?s|{verb[-1]}?(?:ed|ing))?"
        return f"(?:{'|'.join([regular, *(form for form, base in IRREGULAR.items() if base == verb)])})"

    def expand(idiom: str) -> str:
        return re.sub(r"\{([a-z]+)\}", forms, idiom).replace("OWN", "(?:my|our|his|her|their)")

    return [
        (re.compile(rf"(?<!\S)(?:{expand(idiom)})(?:(?<= )|(?!\S))"), said) for idiom, said in _DATA["idioms"].items()
    ]
