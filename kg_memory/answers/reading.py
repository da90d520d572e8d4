"""The part of a user's graph that one question touches, read from the store once and in a fixed order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import dataclass

from kg_ingest.english.lexicon import root
from kg_ingest.words import stems, words
from kg_memory.answers.vocabulary import LIGHT, alike
from kg_memory.records import Edge, Entity
from kg_memory.results import Episode
from kg_memory.view import View

Similarity = Callable[[str, str], float]
Line = tuple[str, str, str]

_MOST_SOURCES = 20  # messages read for one timeline
_LONGEST_SOURCE = 1000  # characters. The words of a longer message say little of any one fact in it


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
    def forward(self) -> bool:
        return self.value_id != self.edge.subject_id

    @property
    def line(self) -> Line:
        """Its timeline, as seen from the end that the question names."""
        edge = self.edge
        return edge.subject_id if self.forward else edge.object_id, edge.relation, edge.scope


class Reading:
    def __init__(self, view: View, similarity: Similarity) -> None:
        self.view, self.now, self.similarity = view, view.now, similarity
        self.me = view.me
        self._entities: dict[str, Entity] = {}
        self._edges: dict[tuple[str, bool], list[Edge]] = {}
        self._mentioned: dict[frozenset[str], list[Entity]] = {}
        self._told: dict[Line, frozenset[str]] = {}

    def as_seen_by(self, person: str) -> Reading:
        """The same graph, with "I" standing for someone else."""
        other = copy(self)
        other.me = person
        return other

    def mentioned(self, text: str) -> list[Entity]:
        """The entities that share a word with the text, or a synonym of one."""
        said = [word for word in words(text) if word not in LIGHT]
        bare = [word.removesuffix("s") for word in said]
        wanted = frozenset({*stems(text), *bare, *(other for word in said for other in alike(root(word)))})
        if wanted not in self._mentioned:
            found = self.view.graph.entities(words=wanted) if wanted else []
            self._entities.update((entity.id, entity) for entity in found)
            self._mentioned[wanted] = sorted(found, key=lambda entity: (entity.name, entity.id))
        return self._mentioned[wanted]

    def entity(self, id_: str) -> Entity:
        return self._entities.get(id_) or Entity(id=id_, name="")

    def out_of(self, ids: Collection[str]) -> list[Edge]:
        return self._load(ids, outward=True)

    def into(self, ids: Collection[str]) -> list[Edge]:
        return self._load(ids, outward=False)

    def of_things(self, relations: Collection[str]) -> list[Edge]:
        """Every edge of these relations whose subject is no person or pet."""
        found = _in_fixed_order(self.view.graph.edges(relations=relations))
        self._know(id_ for edge in found for id_ in (edge.subject_id, edge.object_id))
        return [edge for edge in found if self.entity(edge.subject_id).type not in ("person", "pet")]

    def as_stored(self, edge: Edge) -> Edge:
        """An edge may have stood in for one of another relation."""
        return next((own for own in self._edges.get((edge.subject_id, True), ()) if own.id == edge.id), edge)

    def one_at_a_time(self, edge: Edge) -> bool:
        return self.view.catalogue.entry(edge.relation).one_at_a_time(edge.scope)

    def told_with(self, edge: Edge) -> frozenset[str]:
        """The roots of the words in the messages that told of this edge's timeline."""
        line = edge.subject_id, edge.relation, edge.scope
        if line not in self._told:
            fellows = [other for other in self.out_of([edge.subject_id]) if Finding.of(other).line == line]
            told = self._messages([source for other in fellows for source in other.sources][-_MOST_SOURCES:])
            self._told[line] = frozenset(root(word) for episode in told for word in words(episode.text))
        return self._told[line]

    def sources_of(self, edges: Iterable[Edge]) -> list[Episode]:
        """The first and the last message that told of each."""
        return self._messages({source for edge in edges for source in (*edge.sources[:1], *edge.sources[-1:])})

    def _messages(self, ids: Collection[str]) -> list[Episode]:
        found = [episode.public() for episode in self.view.reader.episodes(ids=ids)] if ids else []
        return [episode for episode in found if len(episode.text) <= _LONGEST_SOURCE]

    def _load(self, ids: Collection[str], *, outward: bool) -> list[Edge]:
        graph = self.view.graph
        if missing := [id_ for id_ in ids if (id_, outward) not in self._edges]:
            self._edges.update({(id_, outward): [] for id_ in missing})
            found = graph.edges(subject_ids=missing) if outward else graph.edges(object_ids=missing)
            for edge in _in_fixed_order(found):
                self._edges[edge.subject_id if outward else edge.object_id, outward].append(edge)
            self._know(id_ for edge in found for id_ in (edge.subject_id, edge.object_id))
        return [edge for id_ in ids for edge in self._edges[id_, outward]]

    def _know(self, ids: Iterable[str]) -> None:
        if missing := set(ids) - self._entities.keys():
            self._entities.update((entity.id, entity) for entity in self.view.graph.entities(ids=missing))


def _in_fixed_order(edges: list[Edge]) -> list[Edge]:
    shown = [edge for edge in edges if not edge.hidden]
    return sorted(shown, key=lambda edge: (edge.first_said, edge.order, edge.relation, edge.text, edge.id))
