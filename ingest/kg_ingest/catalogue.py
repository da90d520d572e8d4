"""The relation catalogue: each predicate's phrasings, object type, and how many values it has at a time."""

from __future__ import annotations

import difflib
import hashlib
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from kg_ingest.claims import Kind
from kg_ingest.errors import InvalidInputError
from kg_ingest.relations_file import LIST_FIELDS, PHRASE_FIELDS, base_form, read_tables, wording_of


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
    importance: float = Field(default=0.5, ge=0, le=1)
    inverse: bool = False
    permanent: bool = False
    independent: bool = False

    def one_at_a_time(self, scope: str) -> bool:
        return self.values == "one" or scope in self.one_for or bool(scope and "*" in self.one_for)


class Catalogue(Mapping[str, Relation]):
    """The built-in relations, and a user's own over them."""

    def __init__(
        self, relations: Mapping[str, Relation], written: Sequence[tuple[str, str]] = (), own_names: Iterable[str] = ()
    ) -> None:
        """`written` holds each phrasing of the user's file as it stands there, with its relation."""
        self._relations, self.own_names = dict(relations), frozenset(own_names)
        self.own: dict[str, frozenset[str]] = {}  # the user's relations by verb, to be tried before any other reading
        for text, name in written:
            verb = base_form(text).removesuffix("?").split()[0]
            self.own[verb] = self.own.get(verb, frozenset()) | {name}
        self._by_phrase = {
            _fold(phrase): name
            for name, relation in relations.items()
            for phrase in (*relation.phrasings[:1], *(relation.wording or ()))
        }
        self._by_phrase |= {_fold(text.removesuffix("?")): name for text, name in written}
        self._by_phrase |= {_fold(name): name for name in relations}
        listing = "\n".join(relation.model_dump_json() for _, relation in sorted(relations.items()))
        self.fingerprint = hashlib.sha256(listing.encode()).hexdigest()[:16]

    @classmethod
    def load(cls, path: Path | None = None) -> Catalogue:
        if path is None:
            return _built_in()
        tables = read_tables(path)
        own = {name: _own_relation(name, table, path) for name, table in tables.items()}
        written = [(text, name) for name, table in tables.items() for text in table.get("phrasings", ())]
        # A phrasing that the user has given a meaning loses its built-in one.
        taken = {base_form(text) for table in tables.values() for key in PHRASE_FIELDS for text in table.get(key, ())}
        others = {name: _without(relation, taken) for name, relation in _built_in().items() if name not in own}
        return cls(own | others, written, own)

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
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", phrase)).casefold()


def _own_relation(name: str, table: dict[str, Any], path: Path) -> Relation:
    """A new relation, or a built-in one whose lists grow by the table's and whose other fields yield to it."""
    allowed = [field for field in Relation.model_fields if field != "name"]
    for key in table:
        if key not in allowed:
            close = difflib.get_close_matches(key, allowed, 1)
            advice = f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(allowed)}."
            raise InvalidInputError(f"{path}: [{name}] has no field {key!r}. {advice}")
    base = _built_in().get(name, Relation(name=name))
    fields = dict(base) | table
    for key in LIST_FIELDS:
        added = map(base_form if key in PHRASE_FIELDS else str, table.get(key, ()))
        fields[key] = tuple(dict.fromkeys([*getattr(base, key), *added]))
    if name not in _built_in():
        fields["asks"] = fields["asks"] or (name.replace("_", " "),)
        fields["wording"] = fields["wording"] or _wording(name, table)
    try:
        return Relation.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInputError(f"{path}: [{name}] {first['loc'][0]}: {first['msg']}.") from error


def _wording(name: str, table: dict[str, Any]) -> tuple[str, str] | None:
    """From the first phrasing that runs straight from subject to object, else the first noun, else the name."""
    straight = [text for text in table.get("phrasings", ()) if not {"_", "*"} & set(text.split())]
    if straight and not table.get("inverse"):
        return wording_of(straight[0])
    if nouns := table.get("nouns"):
        return f"'s {nouns[0]} is", f"'s {nouns[0]} was"
    return wording_of(f"is {name.replace('_', ' ')}") if name.endswith("_by") else None


def _without(relation: Relation, taken: set[str]) -> Relation:
    kept = {
        key: tuple(text for text in getattr(relation, key) if text.removesuffix("?") not in taken)
        for key in PHRASE_FIELDS
    }
    return relation.model_copy(update=kept)


@cache
def _built_in() -> Catalogue:
    text = resources.files("kg_ingest.data").joinpath("relations.toml").read_text(encoding="utf-8")
    return Catalogue({name: Relation(name=name, **table) for name, table in tomllib.loads(text).items()})
