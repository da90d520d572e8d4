"""The inside of a write: append to a user's log, and bring their stored graph in line with it."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from pydantic import JsonValue

from kg_ingest.catalogue import Catalogue
from kg_memory.derive.graph import RULES_VERSION, Derivation
from kg_memory.records import Edge, Entry, StoredEpisode
from kg_memory.results import Changes, Fact
from kg_memory.stores.protocol import Batch, Store, Transaction

T = TypeVar("T")

_CACHED_ENTRIES = 200_000  # over all users


@dataclass
class _Cached:
    epoch: str
    version: int
    derivation: Derivation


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


class Writing:
    """One transaction on one user."""

    def __init__(self, tx: Transaction, user_id: str, catalogue: Catalogue, cached: _Cached | None) -> None:
        self.tx, self._user, self._catalogue, self._cached = tx, user_id, catalogue, cached
        self.notes: dict[str, JsonValue] = dict(tx.head().notes)  # saved by the next `commit`
        self._rules = f"{RULES_VERSION}:{catalogue.fingerprint}"

    def numbered(self, records: Sequence[T]) -> list[T]:
        """Copies of new episodes or entries, each with its place in the order of arrival."""
        last = self.notes.get("seq", 0)
        assert isinstance(last, int)
        self.notes["seq"] = last + len(records)
        numbered = []
        for seq, record in enumerate(records, last + 1):
            assert isinstance(record, Entry | StoredEpisode)
            numbered.append(record.model_copy(update={"seq": seq}))
        return numbered

    def commit(self, batch: Batch, *, rebuild: bool = False) -> Difference:
        """Write the batch and the facts that follow from its entries.

        A batch that drops or replaces entries needs `rebuild`, which computes every fact again.
        """
        if rebuild or (self.notes.get("rules", self._rules) != self._rules):
            self.tx.apply(batch)
            # Other processes cannot catch up with a log that has lost lines, so this starts a new epoch.
            batch, derivation = Batch(erases=True), Derivation(self._user, self._catalogue, self.tx.entries())
            difference, touched = Difference(self.tx.edges(), derivation.edges()), None
        elif batch.entries:
            derivation = self._caught_up()
            timelines, touched = derivation.extend(batch.entries)
            difference = Difference(self.tx.edges(timelines=timelines), derivation.edges(timelines))
        else:
            self.tx.apply(replace(batch, notes=self.notes))
            return Difference()
        self.notes["rules"] = self._rules
        self._store(batch, difference, derivation, touched)
        head = self.tx.head()
        self._cached = _Cached(head.epoch, head.version, derivation)
        return difference

    def _caught_up(self) -> Derivation:
        head, cached = self.tx.head(), self._cached
        if cached is None or cached.epoch != head.epoch:
            return Derivation(self._user, self._catalogue, self.tx.entries())
        if cached.version < head.version - 1:
            cached.derivation.extend(self.tx.entries(since=cached.version))
        return cached.derivation

    def _store(self, batch: Batch, difference: Difference, derivation: Derivation, touched: set[str] | None) -> None:
        old, new = ({edge.id: edge for edge in edges} for edges in (difference.old, difference.new))
        written = [edge for edge in new.values() if old.get(edge.id) != edge]
        ends = _ends(written if touched is not None else difference.new)
        stored = {entity.id: entity for entity in self.tx.entities(ids=None if touched is None else ends | touched)}
        wanted = derivation.entities(ends | (stored.keys() & (touched or set())))
        entities = [entity for entity in wanted if stored.get(entity.id) != entity]
        dropped = [id_ for id_ in old if id_ not in new]
        self.tx.apply(replace(batch, edges=written, entities=entities, drop_edges=dropped, notes=self.notes))
        loose = (set(stored) if touched is None else _ends(difference.old)) - _ends(difference.new)
        if loose and (orphans := loose - _ends(self.tx.neighbours(loose, 1))):
            self.tx.apply(Batch(drop_entities=sorted(orphans)))


def _ends(edges: Sequence[Edge]) -> set[str]:
    return {id_ for edge in edges for id_ in (edge.subject_id, edge.object_id)}


class Writer:
    """Keeps recent users' derivations between writes, so that a write costs what it adds."""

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
            return work(writing), writing._cached

        result, cached = self._store.write(user_id, attempt)
        if cached:
            with self._lock:
                self._cache[user_id] = cached
                size = sum(len(kept.derivation.entries) + 20 for kept in self._cache.values())
                while size > _CACHED_ENTRIES and len(self._cache) > 1:
                    size -= len(self._cache.popitem(last=False)[1].derivation.entries) + 20
        return result

    def forget_user(self, user_id: str) -> None:
        with self._lock:
            self._cache.pop(user_id, None)
