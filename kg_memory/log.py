"""One user's log in memory: the graph that it gives, and the claims that still await approval."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from kg_ingest.catalogue import Catalogue
from kg_memory.derive.assertions import Assertion
from kg_memory.derive.entities import owner_id
from kg_memory.derive.graph import Derivation
from kg_memory.records import Edge, Entry, make_id

_BLANK = re.compile(r"forgotten[0-9a-f]{20}")


def blank_name(fact_id: str) -> str:
    """Stands for a forgotten value in the claims by which other facts are placed. It never gives a fact itself."""
    return make_id("forgotten", fact_id)


def is_blank(name: str) -> bool:
    return bool(_BLANK.fullmatch(name))


def entry_ids(claim_ids: Iterable[str]) -> set[str]:
    """The entries that these may come from. What a claim implies has its id, with further parts after a `~`."""
    parts = (id_.split("~") for id_ in claim_ids)
    return {"~".join(split[:n]) for split in parts for n in range(1, len(split) + 1)}


class Log(Derivation):
    def __init__(self, user_id: str, catalogue: Catalogue, entries: Iterable[Entry] = ()) -> None:
        self.owner_id = owner_id(user_id)
        self.awaiting: dict[str, Entry] = {}
        self.by_episode: dict[str | None, dict[str, Entry]] = defaultdict(dict)
        self._struck: set[str] = set()
        super().__init__(user_id, catalogue, self._counted(entries))

    def extend(self, entries: Sequence[Entry]) -> tuple[set[str], set[str]]:
        return super().extend(self._counted(entries))

    def edges(self, timelines: Iterable[str] | None = None) -> list[Edge]:
        found, blanks = [], Counter[str]()
        for edge in super().edges(timelines):
            if is_blank(edge.object) or self._is_struck(edge):
                blanks[edge.timeline] += 1
            elif before := blanks[edge.timeline]:
                found.append(edge.model_copy(update={"order": edge.order - before}))
            else:
                found.append(edge)
        return found

    def struck_edges(self) -> list[Edge]:
        return [edge for edge in super().edges(self._holding(self._struck)) if self._is_struck(edge)]

    def holding(self, claim_ids: Iterable[str]) -> set[str]:
        """The timelines that these claims are on."""
        return self._holding(claim_ids)

    def hidden_edges(self) -> list[Edge]:
        return [edge for edge in self.edges(self._holding(self._hidden)) if edge.hidden]

    def assertions(self) -> list[Assertion]:
        return [assertion for timeline in self.timelines.values() for assertion in timeline]

    def with_entries(self, entries: Iterable[Entry]) -> Log:
        """The log that these would make, were they all approved."""
        approved = (entry.model_copy(update={"awaiting": False}) if entry.awaiting else entry for entry in entries)
        return Log(self._user, self._catalogue, approved)

    def as_approved(self) -> Log:
        return self.with_entries([*self.entries, *self.awaiting.values()]) if self.awaiting else self

    def _is_struck(self, edge: Edge) -> bool:
        return bool(self._struck) and self._struck.issuperset(edge.claim_ids)

    def _counted(self, entries: Iterable[Entry]) -> list[Entry]:
        counted = []
        for entry in entries:
            self.by_episode[entry.episode_id][entry.id] = entry
            if entry.control and entry.control.action == "strike":
                self._struck.update(entry.control.targets)
            if entry.awaiting:
                self.awaiting[entry.id] = entry
            else:
                self.awaiting.pop(entry.id, None)
                counted.append(entry)
        # What is restated when a claim is forgotten shares that claim's place. The id settles the order, not the store.
        return sorted(counted, key=lambda entry: (entry.seq, entry.id))
