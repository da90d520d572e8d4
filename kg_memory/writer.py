"""The inside of a write: append to a user's log, and bring their stored graph in line with it."""

from __future__ import annotations

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from pydantic import JsonValue

from kg_ingest.catalogue import Catalogue
from kg_memory.derive.graph import RULES_VERSION
from kg_memory.log import Log
from kg_memory.records import Edge, Entry, StoredEpisode
from kg_memory.results import Changes, Fact
from kg_memory.stores.protocol import Batch, Store, Transaction

T = TypeVar("T")
R = TypeVar("R", Entry, StoredEpisode)

_CACHED_ENTRIES = 200_000  # over all users
_CLAIM_PLACES = 1 << 16  # kept free after each episode, so that its claims have its place however late they come


class Overtaken(Exception):
    """Abandons a write, because what it was prepared from has since been changed or erased."""


@dataclass
class _Cached:
    lineage: tuple[str, JsonValue]
    version: int
    log: Log


@dataclass
class Difference:
    """The edges that a write touched, before and after."""

    old: list[Edge] = field(default_factory=list)
    new: list[Edge] = field(default_factory=list)

    def changes(self, now: datetime) -> Changes:
        before = {edge.id: edge for edge in self.old}
        groups: dict[str, list[Fact]] = {}
        for edge in self.new:
            if edge != (was := before.get(edge.id)) and (group := _what_happened(was, edge)):
                groups.setdefault(group, []).append(edge.fact(now))
        return Changes.model_validate(groups)


def _what_happened(old: Edge | None, new: Edge) -> str | None:
    if new.state in ("retracted", "cancelled") and (old is None or old.state != new.state):
        return "retracted"
    if old is None:
        return "added"
    if old.end is None and new.end is not None and old.state == "held":
        return "closed"
    if (old.start, old.end, old.state, old.hidden, old.object) != (
        new.start,
        new.end,
        new.state,
        new.hidden,
        new.object,
    ):
        return "revised"
    return "confirmed" if len(new.claim_ids) > len(old.claim_ids) else None


def counts(notes: Mapping[str, JsonValue], note: str) -> Counter[str]:
    found = notes.get(note)
    return Counter({name: n for name, n in found.items() if isinstance(n, int)} if isinstance(found, dict) else {})


class Writing:
    """One transaction on one user."""

    def __init__(self, tx: Transaction, user_id: str, catalogue: Catalogue, cached: _Cached | None) -> None:
        self.tx, self.user_id, self._catalogue, self._cached = tx, user_id, catalogue, cached
        self._head = tx.head()
        self._log: Log | None = None
        self.notes: dict[str, JsonValue] = dict(self._head.notes)  # saved by the next `commit`
        self.erased = False
        self._rules = f"{RULES_VERSION}:{catalogue.fingerprint}"

    def numbered(self, records: Sequence[R]) -> list[R]:
        """Copies of new episodes or entries, each with its place in the order of arrival."""
        last, numbered = self.notes.get("seq", 0), list[R]()
        assert isinstance(last, int)
        for record in records:
            numbered.append(record.model_copy(update={"seq": last + 1}))
            last += _CLAIM_PLACES if isinstance(record, StoredEpisode) else 1
        self.notes["seq"] = last
        return numbered

    def count(self, note: str, amounts: Mapping[str, int]) -> None:
        """Add to a note that holds counts."""
        if amounts:
            self.notes[note] = dict(counts(self.notes, note) + Counter(amounts))

    @property
    def log(self) -> Log:
        """The user's log as it stands in this transaction."""
        if self._log is None:
            cached = self._cached
            if cached is None or cached.lineage != self._lineage():
                self._log = Log(self.user_id, self._catalogue, self.tx.entries())
            else:
                self._log = cached.log
                if cached.version < self._head.version - 1:
                    self._log.extend(self.tx.entries(since=cached.version))
        return self._log

    def commit(self, batch: Batch, *, rebuild: bool = False) -> Difference:
        """Write the batch and the facts that follow from its entries.

        A batch that drops or replaces entries needs `rebuild`, which computes every fact again.
        """
        self.erased |= batch.erases
        if any(entry.awaiting or (entry.control and entry.control.action == "hide") for entry in batch.entries):
            self.notes["veils"] = True  # from now on, new messages are checked against what is veiled
        if rebuild or (self.notes.get("rules", self._rules) != self._rules):
            self.tx.apply(replace(batch, erases=False))
            self.notes["rewritten"] = self._head.version
            batch, self._log = Batch(erases=batch.erases), Log(self.user_id, self._catalogue, self.tx.entries())
            difference, touched = Difference(self.tx.edges(), self._log.edges()), None
        elif batch.entries:
            timelines, touched = self.log.extend(batch.entries)
            difference = Difference(self.tx.edges(timelines=timelines), self.log.edges(timelines))
        else:
            self.tx.apply(replace(batch, notes=self.notes))
            return Difference()
        self.notes |= {"rules": self._rules, "awaiting": len(self.log.awaiting)}
        self._store(batch, difference, self.log, touched)
        return difference

    def to_cache(self) -> _Cached | None:
        if self.erased:
            self._head = self.tx.head()
        return _Cached(self._lineage(), self._head.version, self._log) if self._log else self._cached

    def _lineage(self) -> tuple[str, JsonValue]:
        """A cached log cannot catch up with one that has since lost or changed lines."""
        return self._head.epoch, self.notes.get("rewritten")

    def _store(self, batch: Batch, difference: Difference, log: Log, touched: set[str] | None) -> None:
        old, new = ({edge.id: edge for edge in edges} for edges in (difference.old, difference.new))
        written = [edge for edge in new.values() if old.get(edge.id) != edge]
        ends = _ends(written if touched is not None else difference.new)
        stored = {entity.id: entity for entity in self.tx.entities(ids=None if touched is None else ends | touched)}
        wanted = log.entities(ends | (stored.keys() & (touched or set())))
        entities = [entity for entity in wanted if stored.get(entity.id) != entity]
        dropped = [id_ for id_ in old if id_ not in new]
        self.tx.apply(replace(batch, edges=written, entities=entities, drop_edges=dropped, notes=self.notes))
        loose = (set(stored) if touched is None else _ends(difference.old)) - _ends(difference.new)
        if loose and (orphans := loose - _ends(self.tx.neighbours(loose, 1))):
            self.tx.apply(Batch(drop_entities=sorted(orphans)))


def _ends(edges: Sequence[Edge]) -> set[str]:
    return {id_ for edge in edges for id_ in (edge.subject_id, edge.object_id)}


class Writer:
    """Keeps recent users' logs between writes, so that a write costs what it adds."""

    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self._store, self._catalogue = store, catalogue
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        self._lock = threading.Lock()

    def write(self, user_id: str, work: Callable[[Writing], T]) -> T:
        """Run `work` under the user's lock. It may run more than once, so it must change nothing but the store."""

        def attempt(tx: Transaction) -> tuple[T, _Cached | None]:
            with self._lock:  # taken out, so that a write that fails cannot leave its entries in the cache
                cached = self._cache.pop(user_id, None)
            writing = Writing(tx, user_id, self._catalogue, cached)
            return work(writing), writing.to_cache()

        result, cached = self._store.write(user_id, attempt)
        if cached:
            with self._lock:
                self._cache[user_id] = cached
                size = sum(len(kept.log.entries) + 20 for kept in self._cache.values())
                while size > _CACHED_ENTRIES and len(self._cache) > 1:
                    size -= len(self._cache.popitem(last=False)[1].log.entries) + 20
        return result

    def forget_user(self, user_id: str) -> None:
        with self._lock:
            self._cache.pop(user_id, None)
