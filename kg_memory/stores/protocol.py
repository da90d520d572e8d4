"""What the engine asks of a store."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import JsonValue

from kg_memory.records import Edge, Entity, Entry, StoredEpisode
from kg_memory.results import Stats

T = TypeVar("T")
Ids = Collection[str] | None


@dataclass(frozen=True)
class Head:
    """Where a user's data stands. An unknown user has version 0 and an empty epoch.

    Every write raises `version`. `epoch` is a random token that is replaced whenever something is erased:
    a cache from the same epoch can catch up by version, and any other must be thrown away.
    """

    version: int = 0
    epoch: str = ""
    notes: dict[str, JsonValue] = field(default_factory=dict)


@dataclass
class Batch:
    """The writes of one step. Drops come first; a record replaces the one with its id."""

    episodes: list[StoredEpisode] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)  # both ends of each are stored once the batch is applied
    vectors: dict[str, bytes] = field(default_factory=dict)  # by episode or claim id
    drop_episodes: list[str] = field(default_factory=list)
    drop_entries: list[str] = field(default_factory=list)
    drop_entities: list[str] = field(default_factory=list)  # none of them keeps an edge once the batch is applied
    drop_edges: list[str] = field(default_factory=list)
    drop_vectors: list[str] = field(default_factory=list)
    notes: dict[str, JsonValue] | None = None  # replaces the head's
    erases: bool = False  # start a new epoch, and leave no trace of what was dropped or replaced


class GraphReader(Protocol):
    """One user's entities and edges. Filters combine with "and"; `None` is no filter, and empty matches nothing."""

    def edges(
        self,
        *,
        ids: Ids = None,
        timelines: Ids = None,
        subject_ids: Ids = None,
        object_ids: Ids = None,
        relations: Ids = None,
        since: int = 0,
    ) -> list[Edge]:
        """By timeline and order. `since` keeps those written after that version."""
        ...

    def neighbours(self, entity_ids: Collection[str], limit: int) -> list[Edge]:
        """Up to `limit` edges out of and `limit` into each entity, in time that does not follow its degree.

        The most important are chosen, and among equals the first by timeline and order. They come in any order.
        """
        ...

    def edge_of_claim(self, claim_id: str) -> Edge | None:
        """The edge with this id, else one whose `claim_ids` hold it."""
        ...

    def entities(self, *, ids: Ids = None, words: Ids = None, since: int = 0) -> list[Entity]:
        """By id. `words` keeps those that have any of these among their own."""
        ...


class Reader(GraphReader, Protocol):
    """Everything of one user."""

    def head(self) -> Head: ...

    def episodes(
        self, *, ids: Ids = None, session_id: str | None = None, states: Ids = None, since: int = 0, last: int = 0
    ) -> list[StoredEpisode]:
        """By `seq`. `last` keeps only that many from the end."""
        ...

    def entries(self, *, ids: Ids = None, since: int = 0) -> list[Entry]:
        """By `seq`."""
        ...

    def vectors(self, *, ids: Ids = None, since: int = 0) -> dict[str, bytes]: ...

    def dropped_edges(self, since: int) -> list[str]:
        """The ids of edges dropped after that version, and not written again."""
        ...


class Transaction(Reader, Protocol):
    """Holds the user's lock. `head` already has the new version, and reads see what has been applied."""

    def apply(self, batch: Batch) -> None: ...


class Store(Protocol):
    """Thread-safe. Every failure is a `StoreError`."""

    location: str  # names the store, with no credentials
    cache_folder: Path  # where files derived from this store may be kept; may not exist yet

    def reader(self, user_id: str) -> Reader: ...

    def write(self, user_id: str, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction that first bumps the user's version. It may be run again after a fault.

        After a batch that `erases`, as after `delete_user`, a `StoreError` may say that the write was made but its
        traces are not yet gone. So discard caches whether or not these calls raise.
        """
        ...

    def delete_user(self, user_id: str) -> None: ...

    def users(self, *, with_states: Ids = None) -> list[str]:
        """Sorted. `with_states` keeps those who have an episode in one of these states."""
        ...

    def stats(self, user_id: str | None) -> Stats:
        """The counts, without `usage`. Tombstones are not episodes, and an open fact is a held one with no end."""
        ...

    def get_setting(self, space: str, key: str) -> str | None:
        """Settings belong to the whole store: its embedder, the server's tokens, the audit trail."""
        ...

    def set_setting(self, space: str, key: str, value: str | None) -> None:
        """`None` removes it."""
        ...

    def settings(self, space: str) -> dict[str, str]:
        """Sorted by key."""
        ...

    def close(self) -> None: ...
