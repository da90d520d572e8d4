"""The whole function, from a log to a graph, and the same result a few entries at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from kg_ingest.catalogue import Catalogue
from kg_ingest.words import key
from kg_memory.derive.assertions import PRESENT, Assertion
from kg_memory.derive.edges import build_edge
from kg_memory.derive.resolve import NAMED, Resolver
from kg_memory.derive.timeline import stints
from kg_memory.records import Edge, Entity, Entry, make_id

# Raise this when a change to this package gives other facts for the same log. Stored graphs then catch up.
RULES_VERSION = 2


class Derivation:
    """One user's graph as a function of their log. The order in which entries are given does not matter."""

    def __init__(self, user_id: str, catalogue: Catalogue, entries: Iterable[Entry] = ()) -> None:
        self._user, self._catalogue = user_id, catalogue
        self.entries = sorted(entries, key=_turn)
        self._start_over()

    def extend(self, entries: Sequence[Entry]) -> tuple[set[str], set[str]]:
        """Take in more entries. Returns the timelines and the entities that may have changed."""
        new = sorted(entries, key=_turn)
        in_order = not (self.entries and new) or _turn(new[0]) > _turn(self.entries[-1])
        self.entries += new
        if in_order and not any(map(_bears_on_the_past, new)):
            return self._take(new)
        timelines, hidden, nodes = self.timelines, self._hidden, self._resolver.registry.nodes
        self.entries.sort(key=_turn)
        self._start_over()
        now = self._resolver.registry.nodes
        entities = {id_ for id_, node in now.items() if id_ not in nodes or nodes[id_].record() != node.record()}
        changed = {id_ for id_ in timelines.keys() | self.timelines if timelines.get(id_) != self.timelines.get(id_)}
        changed |= self._holding(hidden ^ self._hidden)
        return changed.union(*(self._touching[id_] for id_ in entities)), entities

    def edges(self, timelines: Iterable[str] | None = None) -> list[Edge]:
        found = []
        for timeline in sorted(self.timelines if timelines is None else timelines):
            if assertions := self.timelines.get(timeline):
                first, taken = assertions[0], set[str]()
                relation = self._catalogue.entry(first.relation)
                laid = stints(assertions, exclusive=relation.one_at_a_time(first.scope), events=_is_event(first))
                found += [
                    build_edge(stint, timeline, order, relation, self._resolver.registry, self._hidden, taken)
                    for order, stint in enumerate(laid)
                ]
        return found

    def entities(self, ids: Iterable[str]) -> list[Entity]:
        return [self._resolver.registry.nodes[id_].record() for id_ in sorted(ids)]

    def _start_over(self) -> None:
        names, merges = self._owner_names(), dict[str, str]()
        for entry in self.entries:
            if entry.control and entry.control.action == "merge":
                kept, *merged = entry.control.targets
                while kept in merges:
                    kept = merges[kept]
                merges.update({id_: kept for id_ in merged if id_ != kept})
        self._resolver = Resolver(self._user, self._catalogue, names, merges)
        self.timelines: dict[str, list[Assertion]] = {}
        self._touching: dict[str, set[str]] = defaultdict(set)
        self._hidden: set[str] = set()
        claims = {entry.id: entry.claim for entry in self.entries}
        self._reworded = {
            id_: {"relation": model.relation, "wording": model.wording}
            for entry in self.entries
            if entry.control and entry.control.action == "reword" and (model := claims.get(entry.control.targets[0]))
            for id_ in entry.control.targets[1:]
        }
        self._take(self.entries)

    def _take(self, entries: Sequence[Entry]) -> tuple[set[str], set[str]]:
        changed = set()
        for entry in entries:
            if entry.claim:
                if wording := self._reworded.get(entry.id):
                    entry = entry.model_copy(update={"claim": entry.claim.model_copy(update=wording)})
                for assertion in self._resolver.resolve(entry):
                    timeline = self._timeline_of(assertion)
                    self.timelines.setdefault(timeline, []).append(assertion)
                    self._touching[assertion.subject].add(timeline)
                    self._touching[assertion.object or assertion.subject].add(timeline)
                    changed.add(timeline)
            elif entry.control and entry.control.action in ("hide", "restore"):
                targets = set(entry.control.targets)
                self._hidden = self._hidden | targets if entry.control.action == "hide" else self._hidden - targets
                changed |= self._holding(targets)
        registry = self._resolver.registry
        entities = registry.changed | registry.renamed
        changed = changed.union(*(self._touching[id_] for id_ in registry.renamed))
        registry.changed, registry.renamed = set(), set()
        return changed, entities

    def _holding(self, claim_ids: Iterable[str]) -> set[str]:
        known = self._resolver.told.by_id
        found = (known.get(id_) or known.get(id_.rpartition("~")[0]) for id_ in claim_ids)
        return {self._timeline_of(assertion) for assertion in found if assertion}

    def _timeline_of(self, assertion: Assertion) -> str:
        """Values that never bear on each other are computed apart, so that a write does not slow as they pile up."""
        relation = self._catalogue.entry(assertion.relation)
        apart = _is_event(assertion) or (relation.independent and not assertion.scope)
        line = assertion.subject, assertion.relation, assertion.scope
        return make_id("t", *line, _is_event(assertion), assertion.object if apart else "")

    def _owner_names(self) -> list[str]:
        """The names that the owner has given, the one in use last."""
        names: list[str] = []
        for entry in self.entries:
            if _gives_own_name(entry) and entry.claim and entry.claim.object:
                if not entry.speaker or key(entry.speaker) in map(key, [self._user, *names]):
                    names.append(entry.claim.object.text)
        return names


def _turn(entry: Entry) -> tuple[datetime, int]:
    return entry.observed_at, entry.seq


def _is_event(assertion: Assertion) -> bool:
    return assertion.claim.kind == "episodic"


def _gives_own_name(entry: Entry) -> bool:
    claim = entry.claim
    if claim is None or not claim.subject.speaker or claim.aspect not in PRESENT:
        return False
    return claim.relation == NAMED or (claim.relation, claim.scope) == ("instruction", "name")


def _bears_on_the_past(entry: Entry) -> bool:
    """A merge, or the owner's name, changes who was meant in what came before it."""
    return _gives_own_name(entry) or (entry.control is not None and entry.control.action in ("merge", "reword"))
