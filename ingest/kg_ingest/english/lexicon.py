"""The word lists of `kg_ingest.data`, indexed."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from typing import Any

from kg_ingest.words import stem


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files("kg_ingest.data").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def items(listing: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in listing.split(",") if item.strip())


@dataclass(frozen=True)
class Kind:
    """A kind of thing. The header of `kinds.toml` explains the fields."""

    name: str
    type: str
    relation: str
    scope: str
    brands: bool
    nouns: tuple[str, ...]
    members: frozenset[str]
    rare: frozenset[str]
    endings: tuple[str, ...]


@dataclass(frozen=True)
class Role:
    """What one person is to another."""

    name: str
    link: str
    sex: str = ""
    wider: tuple[str, ...] = ()

    @property
    def scope(self) -> str:
        return self.name if self.link == "has_contact" else ""


_english, _roles = load("english"), load("roles")

SPELLINGS: dict[str, str] = _english["spellings"]
CLASSES = {name: frozenset(items(listing)) for name, listing in _english["classes"].items()}
VERBS = {name: frozenset(items(listing)) for name, listing in _english["verbs"].items()}
IRREGULAR = {pair.split()[0]: pair.split()[1] for pair in items(_english["irregular"]["forms"])}
ACCOUNTS = frozenset({"account", "plan", "subscription", "membership", "card", "contract", "order"})
SEXES = {**dict.fromkeys(("he", "him", "his", "himself"), "m"), **dict.fromkeys(("she", "her", "hers", "herself"), "f")}
DERIVED_ROLES: dict[str, list[str]] = _roles["derived"]
NUMBERS = {
    word: value
    for value, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    )
}

KINDS = {
    name: Kind(
        name,
        table.get("type", ""),
        table.get("relation", ""),
        table.get("scope", ""),
        table.get("brands", False),
        items(table["nouns"]),
        frozenset(items(table.get("members", ""))),
        frozenset(items(table.get("rare", ""))),
        items(table.get("endings", "")),
    )
    for name, table in load("kinds").items()
}
TOPICS = [kind for kind in KINDS.values() if kind.relation == "instruction"]
_THINGS = [kind for kind in reversed(KINDS.values()) if kind not in TOPICS]  # reversed, so that the first listed wins
MEMBERS = {member: kind for kind in _THINGS for member in kind.members}
RARE = {member: kind for kind in _THINGS for member in kind.rare}
KIND_NOUNS = (
    {noun: kind for kind in _THINGS for noun in kind.nouns}
    | {kind.nouns[0]: kind for kind in _THINGS}
    | {"bike": KINDS["bicycle"]}
)
ROLES = {
    word: Role(name, table["link"], table.get("sex", ""), items(table.get("is", "")))
    for name, table in _roles["roles"].items()
    for word in (name, *items(table.get("words", "")))
}

_SYNONYMS: dict[str, set[str]] = {}
for _group in _english["synonyms"]["groups"]:
    _stems = {stem(word) for word in items(_group)}
    for _stem in _stems:
        _SYNONYMS.setdefault(_stem, set()).update(_stems)


def _forms(verb: str) -> list[str]:
    """The base form, and those with -s, -ed and -ing. Irregular pasts are looked up; the rest need only be regular."""
    doubled = (
        verb + verb[-1]
        if verb in ("quit", "split", "get", "put", "shut", "drop", "stop", "flog", "snag", "up", "pop")
        else verb
    )
    bare = verb.removesuffix("e") if verb not in ("die", "tie") else verb[0] + "y"
    past = verb[:-1] + "ied" if verb == "marry" else (doubled if doubled != verb else verb.removesuffix("e")) + "ed"
    past = (
        verb
        if verb in ("quit", "split", "put", "shut")
        else next((f for f, base in IRREGULAR.items() if base == verb), past)
    )
    third = {"have": "has", "marry": "marries"}.get(
        verb, verb + ("es" if verb.endswith(("s", "sh", "ch", "o")) else "s")
    )
    return [verb, third, past, (doubled if doubled != verb else bare) + "ing"]


def _idioms() -> Iterator[tuple[tuple[str, ...], list[str]]]:
    for pair in items(_english["idioms"]["plain"]):
        idiom, plain = (side.split() for side in pair.split("="))
        if not idiom[0].startswith("{"):
            yield tuple(idiom), plain
            continue
        verb = idiom[0].strip("{}")
        said = [
            *enumerate(_forms(verb)),
            *((2, form) for form, base in IRREGULAR.items() if base == verb and form != "has"),
        ]
        for place, form in said:
            yield (form, *idiom[1:]), [_forms(word[1:-1])[place] if word[0] == "{" else word for word in plain]


IDIOMS = dict(_idioms())


def root(word: str) -> str:
    """The stem of a lower-case word, through its irregular forms: "bought" and "buying" share one."""
    return stem(IRREGULAR.get(word, word))


def synonyms(word_root: str) -> set[str]:
    return _SYNONYMS.get(word_root, {word_root})


def singulars(phrase: str) -> Iterator[str]:
    """The phrase, then what it may be the plural of."""
    yield phrase
    if phrase.endswith("ies"):
        yield phrase[:-3] + "y"
    if phrase.endswith("s") and len(phrase) > 3:
        yield phrase[:-1]
        yield phrase[:-2] if phrase.endswith(("ches", "shes", "sses", "xes")) else phrase[:-1]


def role_of(phrase: str) -> Role | None:
    return next((ROLES[form] for form in singulars(phrase) if form in ROLES), None)


def kind_named(phrase: str) -> Kind | None:
    """The kind of which this is a name: "car", "meds"."""
    return next((KIND_NOUNS[form] for form in singulars(phrase) if form in KIND_NOUNS), None)


def kind_of_scope(scope: str) -> Kind | None:
    """The kind that one of the labeller's scopes stands for."""
    return KINDS.get({"vehicle": "car", "home": "property", "language": "programming"}.get(scope, scope))


@lru_cache(maxsize=20_000)
def kind_of_member(phrase: str) -> Kind | None:
    if found := next((MEMBERS[form] for form in singulars(phrase) if form in MEMBERS), None):
        return found
    if " " not in phrase and len(phrase) > 6:
        return next((kind for kind in _THINGS if kind.endings and phrase.endswith(kind.endings)), None)
    return None


def kind_of(words: Sequence[str]) -> Kind | None:
    """The kind of thing that a noun phrase names: by its last words, else by a brand that it holds."""
    return _kind_of(tuple(words))


@lru_cache(maxsize=20_000)
def _kind_of(words: tuple[str, ...]) -> Kind | None:
    brand = next((found for size in (2, 1) if (found := MEMBERS.get(" ".join(words[:size]))) and found.brands), None)
    if brand and (len(words) == 1 or words[-1] in RARE or words[-1] in ACCOUNTS or not kind_named(words[-1])):
        return brand
    for size in (3, 2, 1):
        if len(words) >= size:
            tail = " ".join(words[-size:])
            if found := kind_of_member(tail) or kind_named(tail):
                return found
    for start in range(len(words)):
        for size in (2, 1):
            found = MEMBERS.get(" ".join(words[start : start + size]))
            if found and found.brands:
                return found
    return None
