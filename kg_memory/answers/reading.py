"""The part of a user's graph that one question touches, read from the store once."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from kg_ingest.english.lexicon import root
from kg_ingest.words import stems, words
from kg_memory.records import Edge, Entity
from kg_memory.view import View

Similarity = Callable[[str, str], float]


@dataclass(frozen=True, eq=False)
class Finding:
    """An edge as one way to answer. `value` is usually its object; `via` holds the edges that led to it."""

    edge: Edge
    value_id: str
    value: str
    via: tuple[Edge, ...] = ()

    @classmethod
    def of(cls, edge: Edge, via: tuple[Edge, ...] = ()) -> Finding:
        return cls(edge, edge.object_id, edge.object, via)

    @classmethod
    def inverse(cls, edge: Edge, via: tuple[Edge, ...] = ()) -> Finding:
        return cls(edge, edge.subject_id, edge.subject, via)

    @property
    def line(self) -> tuple[str, str, str]:
        edge = self.edge
        return edge.subject_id if self.value_id != edge.subject_id else edge.object_id, edge.relation, edge.scope


class Reading:
    def __init__(self, view: View, question: str, similarity: Similarity) -> None:
        self.view, self.similarity = view, similarity
        self._question = question
        self._entities: dict[str, Entity] = {}
        self._edges: dict[tuple[str, bool], list[Edge]] = {}

    @cached_property
    def mentioned(self) -> list[Entity]:
        """The entities that share a word with the question."""
        wanted = {*stems(self._question), *map(root, words(self._question))}
        found = self.view.graph.entities(words=wanted)
        self._entities.update((entity.id, entity) for entity in found)
        return found

    def entity(self, id_: str) -> Entity:
        return self._entities.get(id_) or Entity(id=id_, name="")

    def out_of(self, ids: Collection[str]) -> list[Edge]:
        return self._load(ids, outward=True)

    def into(self, ids: Collection[str]) -> list[Edge]:
        return self._load(ids, outward=False)

    def _load(self, ids: Collection[str], *, outward: bool) -> list[Edge]:
        graph = self.view.graph
        if missing := [id_ for id_ in ids if (id_, outward) not in self._edges]:
            self._edges.update({(id_, outward): [] for id_ in missing})
            found = graph.edges(subject_ids=missing) if outward else graph.edges(object_ids=missing)
            for edge in found:
                if not edge.hidden:
                    self._edges[edge.subject_id if outward else edge.object_id, outward].append(edge)
            self._know(id_ for edge in found for id_ in (edge.subject_id, edge.object_id))
        return [edge for id_ in ids for edge in self._edges[id_, outward]]

    def _know(self, ids: Iterable[str]) -> None:
        if missing := set(ids) - self._entities.keys():
            self._entities.update((entity.id, entity) for entity in self.view.graph.entities(ids=missing))
