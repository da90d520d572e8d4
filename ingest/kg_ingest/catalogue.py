"""The relation catalogue: each predicate's phrasings, object type, and how many values it has at a time."""

from __future__ import annotations

import hashlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from kg_ingest.claims import Kind
from kg_ingest.errors import InvalidInputError


class Relation(BaseModel, frozen=True, extra="forbid"):
    """One entry. The header of `data/relations.toml` explains each field."""

    name: str
    values: Literal["one", "many"] = "many"
    one_for: tuple[str, ...] = ()
    type: str = ""
    phrasings: tuple[str, ...] = ()
    begins: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    wording: tuple[str, str] | None = None
    kind: Kind = "semantic"
    importance: float = 0.5
    inverse: bool = False
    permanent: bool = False
    independent: bool = False

    def one_at_a_time(self, scope: str) -> bool:
        return self.values == "one" or scope in self.one_for or bool(scope and "*" in self.one_for)


class Catalogue(Mapping[str, Relation]):
    """The built-in relations, and a user's own over them."""

    def __init__(self, relations: Mapping[str, Relation]) -> None:
        self._relations = dict(relations)
        self._by_phrase = {
            _fold(phrase): name
            for name, relation in relations.items()
            for phrase in (*relation.phrasings[:1], *(relation.wording or ()), name)
        }
        listing = "\n".join(relation.model_dump_json() for _, relation in sorted(relations.items()))
        self.fingerprint = hashlib.sha256(listing.encode()).hexdigest()[:16]

    @classmethod
    def load(cls, path: Path | None = None) -> Catalogue:
        if path is None:
            return _built_in()
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
            raise InvalidInputError(f"Cannot read the relations file {path} as UTF-8 TOML: {error}") from error
        return cls({**_built_in(), **_relations(tables, str(path))})

    def canonical(self, relation: str) -> str:
        """The catalogue's name for "lives in" or "LIVES_IN". Any other relation comes back unchanged."""
        return self._by_phrase.get(_fold(relation), relation)

    def entry(self, relation: str) -> Relation:
        """The entry, or that of an open relation, whose values never bear on each other."""
        return self._relations.get(relation) or Relation(name=relation, independent=True)

    def __getitem__(self, name: str) -> Relation:
        return self._relations[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._relations)

    def __len__(self) -> int:
        return len(self._relations)


def _fold(phrase: str) -> str:
    return re.sub(r"[\s_]+", " ", phrase).strip().casefold()


def _relations(tables: dict[str, Any], source: str) -> dict[str, Relation]:
    relations = {}
    for name, table in tables.items():
        if not isinstance(table, dict) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise InvalidInputError(f"{source}: {name!r} must be a table with a lower-case name, such as [mentors].")
        try:
            relations[name] = Relation.model_validate({**table, "name": name})
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInputError(f"{source}: [{name}] {first['loc'][0]}: {first['msg']}.") from error
    return relations


@cache
def _built_in() -> Catalogue:
    text = resources.files("kg_ingest.data").joinpath("relations.toml").read_text(encoding="utf-8")
    return Catalogue(_relations(tomllib.loads(text), "relations.toml"))
