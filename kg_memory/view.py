"""One read: whose memory, as seen from when."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from kg_ingest.catalogue import Catalogue
from kg_ingest.periods import Period
from kg_ingest.words import key, stems
from kg_memory.derive.entities import owner_id
from kg_memory.derive.graph import Derivation
from kg_memory.log import Log
from kg_memory.records import Edge, Entity
from kg_memory.stores.protocol import GraphReader, Head, Ids, Reader


@dataclass
class View:
    """`now` is the reader's today. `as_of` asks what was true then, and `known_at` only what had been said by then."""

    user_id: str
    reader: Reader
    catalogue: Catalogue
    now: datetime
    as_of: Period | None = None
    known_at: datetime | None = None
    speaker: str | None = None

    @cached_property
    def head(self) -> Head:
        """Asked for once in a read, since on a server each time is a round trip."""
        return self.reader.head()

    @property
    def paused(self) -> bool:
        return bool(self.head.notes.get("paused"))

    @cached_property
    def graph(self) -> GraphReader:
        """The stored graph, or under `known_at` a replay. What the user has hidden or merged since still counts."""
        if self.known_at is None:
            return self.reader
        said = [entry for entry in self.reader.entries() if entry.control or entry.observed_at <= self.known_at]
        return Replay(Log(self.user_id, self.catalogue, said))

    @cached_property
    def me(self) -> str:
        """The id of the entity that "I" means. It need not have any facts."""
        owner = owner_id(self.user_id)
        if not self.speaker or key(self.speaker) == key(self.user_id):
            return owner
        named = [entity.id for entity in self.named(self.speaker) if entity.type in ("person", "")]
        return owner if owner in named else next(iter(named), "")

    def named(self, name: str) -> list[Entity]:
        """The entities that go by exactly this name."""
        found = self.graph.entities(words=stems(name))
        return [entity for entity in found if key(name) in map(key, (entity.name, *entity.aliases))]

    def shows(self, edge: Edge, *, history: bool = False, hidden: bool = False) -> bool:
        """Whether a listing holds this edge."""
        if edge.hidden and not hidden:
            return False
        if self.as_of:
            return edge.overlaps(self.as_of) or (history and edge.start is not None and edge.start.at < self.as_of.end)
        return history or edge.holds(self.now)


class Replay:
    """A graph that was computed in memory, behind the stores' own interface."""

    def __init__(self, derivation: Derivation) -> None:
        self._edges = derivation.edges()
        self._by_end: dict[tuple[str, bool], list[Edge]] = defaultdict(list)
        for edge in sorted(self._edges, key=lambda edge: -edge.importance):
            self._by_end[edge.subject_id, True].append(edge)
            self._by_end[edge.object_id, False].append(edge)
        self._entities = derivation.entities({id_ for id_, _ in self._by_end})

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
        wanted = {
            "id": ids,
            "timeline": timelines,
            "subject_id": subject_ids,
            "object_id": object_ids,
            "relation": relations,
        }
        filters = [(name, set(values)) for name, values in wanted.items() if values is not None]
        return [edge for edge in self._edges if all(getattr(edge, name) in values for name, values in filters)]

    def neighbours(self, entity_ids: Collection[str], limit: int) -> list[Edge]:
        ends = [self._by_end.get((id_, outward), [])[:limit] for id_ in entity_ids for outward in (True, False)]
        return list({edge.id: edge for edges in ends for edge in edges}.values())

    def edge_of_claim(self, claim_id: str) -> Edge | None:
        return next(iter(self.edges(ids=[claim_id]) or [e for e in self._edges if claim_id in e.claim_ids]), None)

    def entities(self, *, ids: Ids = None, words: Ids = None, since: int = 0) -> list[Entity]:
        return [
            entity
            for entity in self._entities
            if (ids is None or entity.id in ids) and (words is None or not set(words).isdisjoint(entity.words))
        ]
