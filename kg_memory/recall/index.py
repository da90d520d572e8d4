"""Each user's search index: a cache of the store, caught up by version and bounded in memory."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

from kg_memory.recall import snapshots
from kg_memory.recall.encoding import Encoder
from kg_memory.recall.facts import Facts
from kg_memory.recall.hnsw import Approximation
from kg_memory.recall.messages import Messages
from kg_memory.recall.profile import Profiles
from kg_memory.recall.vectors import Vectors
from kg_memory.stores.protocol import Head, Reader, Store
from kg_memory.view import View

_EMPTY_BYTES = 10_000


class UserIndex:
    """Used under its lock."""

    def __init__(
        self, epoch: str, encoder: Encoder, count: Callable[[str], int], files: snapshots.Snapshots, threshold: int
    ) -> None:
        self.lock = threading.RLock()
        self.epoch, self.version = epoch, 0
        self.uses: Mapping[str, Any] = {}
        self.approximations = [
            Approximation(files, f"{name}-{encoder.mark:x}", threshold) for name in ("messages", "facts")
        ]
        self.messages, self.facts = Messages(Vectors(self.approximations[0])), Facts(Vectors(self.approximations[1]))
        self.count = lru_cache(maxsize=256)(count)  # headings and profiles recur; kept here so that erasure takes it
        self.profiles = Profiles(self.facts, count)
        self.foreign = False  # it has met another embedder's vectors, and left them out
        self._encoder, self._files = encoder, files

    def catch_up(self, reader: Reader, head: Head) -> None:
        """What is written after `head` was read may come now, and then comes again: every step can be repeated."""
        if not self.version:
            self._files.sweep()
        if head.version <= self.version:
            return
        since = self.version
        episodes, edges = reader.episodes(since=since), reader.edges(since=since)
        dropped = reader.dropped_edges(since) if since else []
        entities, records = reader.entities(since=since), self._usable(reader.vectors(since=since))
        self.messages.update(episodes, records)
        self.facts.update(edges, dropped, entities, records, lambda ids: self._usable(reader.vectors(ids=ids)))
        uses = head.notes.get("uses")
        self.version, self.uses = head.version, uses if isinstance(uses, dict) else {}

    def facts_for(self, view: View) -> Facts:
        """Under `known_at` the facts are those of a replay, which is indexed for this read alone."""
        if view.known_at is None:
            return self.facts

        def fetch(ids: Collection[str]) -> dict[str, bytes]:
            return self._usable(view.reader.vectors(ids=ids))

        facts = Facts(Vectors())
        facts.update(view.graph.edges(), (), view.graph.entities(), {}, fetch)
        return facts

    def stop(self) -> None:
        with self.lock:
            for approximation in self.approximations:
                approximation.stop()

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        return _EMPTY_BYTES + self.messages.size + self.facts.size

    def _usable(self, records: Mapping[str, bytes]) -> dict[str, bytes]:
        usable = {id_: record for id_, record in records.items() if self._encoder.wrote(record)}
        self.foreign |= len(usable) < len(records)
        return usable


class IndexCache:
    """The least recently read go first. The one in use stays, even if it alone is over the limit."""

    def __init__(
        self, store: Store, encoder: Encoder, count: Callable[[str], int], limit_bytes: int, threshold: int
    ) -> None:
        self._store, self._encoder, self._limit, self._threshold = store, encoder, limit_bytes, threshold
        self._count = count
        self._indexes: OrderedDict[str, UserIndex] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._lock, self._builder = threading.Lock(), threading.Lock()
        self.size = 0

    def current(self, view: View) -> UserIndex:
        """The user's index, with every write that was committed before this read began."""
        user_id, head = view.user_id, view.head
        with self._lock:
            index, stale = self._indexes.get(user_id), None
            if index is None or index.epoch != head.epoch:
                stale, files = index, snapshots.Snapshots(self._store, user_id, head.epoch, self._builder)
                index = self._indexes[user_id] = UserIndex(
                    head.epoch, self._encoder, self._count, files, self._threshold
                )
            self._indexes.move_to_end(user_id)
        if stale:
            stale.stop()
        with index.lock:
            index.catch_up(view.reader, head)
            size = index.size
        self._account(user_id, index, size)
        return index

    def settle(self) -> None:
        """Wait for any build in the background."""
        with self._lock:
            indexes = list(self._indexes.values())
        for index in indexes:
            for approximation in index.approximations:
                approximation.wait()

    def discard(self, user_id: str) -> None:
        with self._lock:
            index = self._pop(user_id)
        if index:
            index.stop()
        snapshots.erase(self._store, user_id)

    def close(self) -> None:
        with self._lock:
            indexes = [self._pop(user_id) for user_id in list(self._indexes)]
        for index in filter(None, indexes):
            index.stop()

    def _account(self, user_id: str, index: UserIndex, size: int) -> None:
        evicted = []
        with self._lock:
            if self._indexes.get(user_id) is index:
                self.size += size - self._sizes.get(user_id, 0)
                self._sizes[user_id] = size
            while self.size > self._limit and len(self._indexes) > 1:
                evicted.append(self._pop(next(iter(self._indexes))))
        for old in filter(None, evicted):
            old.stop()

    def _pop(self, user_id: str) -> UserIndex | None:
        self.size -= self._sizes.pop(user_id, 0)
        return self._indexes.pop(user_id, None)
