"""The parts of a noun phrase that names someone: their role, their kind of pet, their name."""

from __future__ import annotations

from kg_ingest.english.lexicon import (
    CLASSES,
    Kind,
    Role,
    kind_named,
    kind_of,
    role_of,
)
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.tokens import Word

_FORMER = frozenset({"ex", "former", "old", "previous", "late", "last", "first", "then"})


def split_role(phrase: Phrase) -> tuple[Role, list[Word]] | None:
    """The role in "my best friend Ana" or "our plumber", and the words of the name after it."""
    words = phrase.words
    if phrase.pronoun or (phrase.group and not role_of(words[0].lower)):
        return None
    for end in range(len(words), 0, -1):
        name = words[end:]
        if name and not (name[0].name or name[0].lower in CLASSES["given_name"]):
            continue
        for start in range(max(end - 3, 0), end):
            text = " ".join(word.lower for word in words[start:end]).removeprefix("ex-")
            if words[end - 1].name and not (end == 1 and role_of(text)):
                continue
            if role := role_of(text) or (_EX if text == "ex" else None):
                qualifier = [word.lower for word in phrase.core[: max(start - len(words) + len(phrase.core), 0)]]
                if role.name == "manager" and qualifier and qualifier[-1] not in ("direct", "line"):
                    break
                if role.name == "supplier" and qualifier:
                    return (
                        None
                        if kind_named(f"{qualifier[-1]} supplier")
                        else (Role(f"{qualifier[-1]} supplier", "has_contact"), name)
                    )
                if role.name == "partner" and qualifier:
                    return Role(f"{qualifier[-1]} partner", "has_contact"), name
                return role, name
        kind = kind_of([word.lower for word in words[:end]])
        introduced = phrase.owner or name or phrase.alias or "new" in phrase.lowers or phrase.possesses
        if kind and kind.type == "occupation" and not words[end - 1].name and introduced:
            skipped = len(words) - len(phrase.core)
            title = " ".join(word.lemma for word in words[min(skipped, end - 1) : end])
            return Role(title, "has_contact"), name
    return None


_EX = Role("partner", "has_partner")


def is_former(phrase: Phrase) -> bool:
    """Whether it is "my old boss" or "my ex"."""
    return any(word.lower in _FORMER or word.lower.startswith("ex-") for word in phrase.words if not word.name)


def split_pet(phrase: Phrase) -> tuple[Kind, list[Word], list[Word]] | None:
    """The kind, the noun and the name in "my beagle Biscuit"."""
    words = phrase.core
    for end in range(len(words), 0, -1):
        kind = kind_of([word.lower for word in words[:end]])
        if (
            kind
            and kind.type == "pet"
            and kind_of([words[end - 1].lower] if end == 1 else [w.lower for w in words[end - 2 : end]])
        ):
            name = words[end:]
            unnamed = any(word.lemma in CLASSES["pet_compound"] or word.lemma != word.lower for word in name)
            if len(name) > 2 or unnamed or (name and not name[0].name and (len(name) > 1 or not phrase.owner)):
                return None
            return kind, words[:end], name
    return None


def proper(words: list[Word]) -> str:
    """A name that was typed in lower case gets its capitals."""
    text = spelled(words)
    if not text.islower():
        return text
    return " ".join(word if word in CLASSES["name_joiner"] else word.capitalize() for word in text.split())
