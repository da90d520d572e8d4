"""The backup file: JSON Lines, with a header, a line for each episode and log entry, and a checksum.

It holds what is true of a store whichever back end that has. Facts, entities and vectors are computed again.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from pydantic import BaseModel, JsonValue, ValidationError

from kg_ingest.readers.items import Problem
from kg_ingest.readers.json_stream import json_lines
from kg_ingest.readers.sources import Source
from kg_memory.errors import InvalidInputError
from kg_memory.records import Entry, StoredEpisode
from kg_memory.stores.protocol import Head, Reader, Store

# Raise this when a record gains a field that an older release must not drop. Every earlier version stays readable.
VERSION = 1
_MARK = "kg_memory_backup"
_SIGNS = re.compile(rf'\A\s*\{{\s*"{_MARK}"\s*:|^\{{"(?:episode|entry)": ?\{{.*"seq":', re.MULTILINE)
_TRIES = 3


class Header(BaseModel):
    user_id: str
    notes: dict[str, JsonValue]


@dataclass
class Group:
    """An episode with the entries that came from it, or one entry that has no episode. It is restored whole."""

    episode: StoredEpisode | None = None
    entries: list[Entry] = field(default_factory=list)

    @property
    def first(self) -> StoredEpisode | Entry:
        return self.episode or self.entries[0]

    def __len__(self) -> int:
        return bool(self.episode) + len(self.entries)


def write(store: Store, user_id: str, out: IO[str]) -> None:
    head, episodes, entries = _snapshot(store, user_id)
    digest = hashlib.sha256()

    def line(value: dict[str, Any]) -> None:
        digest.update(_canonical(value))
        out.write(json.dumps(value, ensure_ascii=False) + "\n")

    line({_MARK: VERSION, "user_id": user_id, "notes": head.notes})
    ids, told = {episode.id for episode in episodes}, defaultdict[str | None, list[Entry]](list)
    for entry in entries:
        told[entry.episode_id if entry.episode_id in ids else None].append(entry)
    # Defaults are written out, so that a later change to one cannot change what an old backup means.
    for episode in episodes:
        line({"episode": episode.model_dump(mode="json")})
        for entry in told[episode.id]:
            line({"entry": entry.model_dump(mode="json")})
    for entry in told[None]:
        line({"entry": entry.model_dump(mode="json")})
    line({"sha256": digest.hexdigest()})


def _snapshot(store: Store, user_id: str) -> tuple[Head, list[StoredEpisode], list[Entry]]:
    """All of one version. Writers are held up only if they leave no quiet moment."""

    def everything(reader: Reader) -> tuple[Head, list[StoredEpisode], list[Entry]]:
        return reader.head(), reader.episodes(), reader.entries()

    reader = store.reader(user_id)
    for _ in range(_TRIES):
        found = everything(reader)
        if found[0] == reader.head():
            return found
    return store.write(user_id, everything)


def is_backup(source: Source) -> bool:
    """Also one that has lost its header, which must be refused and not read as messages."""
    with source.text() as stream:
        return bool(_SIGNS.search(stream.read(1 << 16)))


def read(source: Source) -> Iterator[Header | Group]:
    """The header and then the groups. Nothing may be used until the last has come, since only then is it checked."""
    digest, group, ended = hashlib.sha256(), None, False
    for place, record in enumerate(json_lines(source)):
        if isinstance(record, Problem):
            raise _damaged(record.where, record.fault)
        where, value = record
        if ended or not isinstance(value, dict):
            raise _damaged(where, "this line does not belong")
        try:
            if place == 0:
                _check_version(value.get(_MARK), where)
                yield Header.model_validate(value)
            elif "sha256" in value:
                if not (ended := value["sha256"] == digest.hexdigest()):
                    raise _damaged(source.name, "its lines have been changed, added or lost")
            elif "episode" in value:
                yield from [group] if group else []
                group = Group(StoredEpisode.model_validate(value["episode"]))
            else:
                entry = Entry.model_validate(value.get("entry"))
                if not (group and group.episode and group.episode.id == entry.episode_id):
                    yield from [group] if group else []
                    group = Group()
                group.entries.append(entry)
        except ValidationError as error:
            first = error.errors()[0]
            raise _damaged(where, " ".join([*map(str, first["loc"]), first["msg"].lower()])) from None
        digest.update(_canonical(value))
    if not ended:
        raise _damaged(source.name, "it ends too soon")
    yield from [group] if group else []


def _check_version(version: object, where: str) -> None:
    if type(version) is not int or version < 1:
        raise _damaged(where, "it has no header with a version")
    if version > VERSION:
        raise InvalidInputError(
            f"{where}: this backup has version {version}, from a newer release; this one reads up to {VERSION}. "
            "Upgrade kg_memory."
        )


def _canonical(value: dict[str, Any]) -> bytes:
    """The checksum covers the values, so that other line ends or spacing do not break a backup."""
    return json.dumps(value, sort_keys=True).encode()


def _damaged(where: str, fault: str) -> InvalidInputError:
    return InvalidInputError(f"{where}: the backup is damaged: {fault}. Nothing was imported.")
