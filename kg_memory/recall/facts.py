"""One user's facts, ready to be searched and walked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from kg_ingest.words import words
from kg_memory.recall.lexicon import STOP_WORDS, Lexicon, terms
from kg_memory.recall.vectors import Vectors
from kg_memory.records import Edge, Entity
from kg_memory.results import Fact

PROFILE_IMPORTANCE = 0.6
_OBJECT_BYTES = 5000
_LONGEST_NAME = 8  # words
_NAMESAKES = 3

Group = dict[int, None]  # slots, in their order of arrival


def is_standing(edge: Edge) -> bool:
    """Allergies and instructions lead the profile, and never fade."""
    return edge.relation == "allergic_to" or edge.kind == "procedural"


def vector_id(fact_id: str) -> str:
    return fact_id.partition("~")[0]


class Facts:
    """Holds what a read may show, so no hidden or retracted fact. Slot 0 is no fact."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, self.lexicon = vectors, Lexicon()
        self.slots: dict[str, int] = {}
        self.edges: dict[int, Edge] = {}
        self.count = 1
        self.names: dict[str, str] = {}
        self.touching: dict[str, Group] = defaultdict(dict)  # by entity
        self.timelines: dict[str, dict[int, int]] = defaultdict(dict)  # slots by their order
        self.notable: dict[str, Group] = defaultdict(dict)  # by subject: what may enter a profile
        self.revisions: dict[str, int] = defaultdict(int)  # by subject: rises when `notable` changes
        self.closed: dict[str, Group] = defaultdict(dict)  # by the id of a source message
        self.corrected: dict[str, set[str]] = defaultdict(set)  # retracted facts' ids, by their first source
        self.printed: dict[str, tuple[Fact, str, int]] = {}  # by id, as last shown: the fact, its row, its tokens
        self._by_vector: dict[str, Group] = defaultdict(dict)
        self._called: dict[str, list[str]] = defaultdict(list)
        self._first_sources: dict[str, str] = {}
        self._longest: dict[str, int] = {}  # the most words of a name that starts with this one
        self._keys: dict[str, list[str]] = {}
        vectors.reserve(1)

    def update(
        self,
        edges: list[Edge],
        dropped: Iterable[str],
        entities: Iterable[Entity],
        records: Mapping[str, bytes],
        fetch: Callable[[Collection[str]], Mapping[str, bytes]],
    ) -> None:
        """`records` are the new vectors. `fetch` gets those of facts that are new here, and whose claims are not."""
        self.vectors.reserve(self.count + len(edges))
        for edge in edges:
            self._remove(edge.id)
            if edge.state == "retracted" and edge.sources and not edge.hidden:
                self._first_sources[edge.id] = edge.sources[0]
                self.corrected[edge.sources[0]].add(edge.id)
        missing = set()
        for edge in edges:
            if not edge.hidden and edge.state != "retracted":
                slot = self._put(edge)
                if vector_id(edge.id) not in records and not self.vectors.has(slot):
                    missing.add(vector_id(edge.id))
            elif edge.id in self.slots:
                self.vectors.remove(self.slots[edge.id])
        for id_ in dropped:
            self._remove(id_)
            if id_ in self.slots:
                self.vectors.remove(self.slots[id_])
        records = {**records, **fetch(missing)} if missing else records
        self.vectors.put({slot: record for id_, record in records.items() for slot in self._by_vector.get(id_, ())})
        for entity in entities:
            self._name(entity)

    def named_in(self, said: list[str]) -> list[str]:
        """The entities whose name, or role such as "sister", stands in these words."""
        found: list[str] = []
        for start, word in enumerate(said):
            for end in range(start + 1, min(start + self._longest.get(word, 0), len(said)) + 1):
                found += self._called.get(" ".join(said[start:end]), [])[-_NAMESAKES:]
        return [id_ for id_ in dict.fromkeys(found) if self.touching.get(id_)]

    def beside(self, edge: Edge) -> list[int]:
        """The facts before and after it on its timeline."""
        line = self.timelines[edge.timeline]
        return [line[order] for order in (edge.order - 1, edge.order + 1) if order in line]

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        return _OBJECT_BYTES * len(self.edges) + 600 * len(self.names) + self.vectors.size + self.lexicon.size

    def _put(self, edge: Edge) -> int:
        slot = self.slots.setdefault(edge.id, self.count)
        self.count = max(self.count, slot + 1)
        self.edges[slot] = edge
        self.lexicon.add(slot, _terms(edge))
        self.timelines[edge.timeline][edge.order] = slot
        for group in self._groups(edge):
            group[slot] = None
        return slot

    def _remove(self, id_: str) -> None:
        if source := self._first_sources.pop(id_, None):
            self.corrected[source].discard(id_)
        self.printed.pop(id_, None)
        slot = self.slots.get(id_, 0)
        if edge := self.edges.pop(slot, None):
            self.lexicon.remove(slot, _terms(edge))
            if self.timelines[edge.timeline].get(edge.order) == slot:
                del self.timelines[edge.timeline][edge.order]
            for group in self._groups(edge):
                group.pop(slot, None)

    def _groups(self, edge: Edge) -> list[Group]:
        groups = [self.touching[edge.subject_id], self.touching[edge.object_id], self._by_vector[vector_id(edge.id)]]
        if is_standing(edge) or (edge.kind == "semantic" and edge.importance >= PROFILE_IMPORTANCE):
            self.revisions[edge.subject_id] += 1
            groups.append(self.notable[edge.subject_id])
        if edge.state == "cancelled" or (edge.end and edge.witnessed and edge.kind != "episodic"):
            groups += [self.closed[id_] for id_ in edge.sources]
        return groups

    def _name(self, entity: Entity) -> None:
        self.names[entity.id] = entity.name
        for old in self._keys.get(entity.id, ()):
            self._called[old].remove(entity.id)
        names = {" ".join(words(name)) for name in (entity.name, *entity.aliases, *entity.nouns)}
        self._keys[entity.id] = [name for name in names if name and name not in STOP_WORDS]
        for name in self._keys[entity.id]:
            self._called[name].append(entity.id)
            first, *rest = name.split()
            self._longest[first] = max(self._longest.get(first, 0), min(1 + len(rest), _LONGEST_NAME))


def _terms(edge: Edge) -> list[str]:
    return list(dict.fromkeys(terms(" ".join([edge.text, edge.relation.replace("_", " "), edge.label, *edge.cues]))))
