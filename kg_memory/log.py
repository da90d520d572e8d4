"""One user's log in memory: the graph that it gives, and the claims that still await approval."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kg_ingest.catalogue import Catalogue
from kg_memory.derive.assertions import Assertion
from kg_memory.derive.entities import owner_id
from kg_memory.derive.graph import Derivation
from kg_memory.records import Edge, Entry


def entry_ids(claim_ids: Iterable[str]) -> set[str]:
    """The entries that these may come from. What a claim implies has its id, with further parts after a `~`."""
    parts = (id_.split("~") for id_ in claim_ids)
    return {"~".join(split[:n]) for split in parts for n in range(1, len(split) + 1)}


class Log(Derivation):
    def __init__(self, user_id: str, catalogue: Catalogue, entries: Iterable[Entry] = ()) -> None:
        self.owner_id = owner_id(user_id)
        self.awaiting: dict[str, Entry] = {}
        self.by_episode: dict[str | None, dict[str, Entry]] = defaultdict(dict)
        super().__init__(user_id, catalogue, self._counted(entries))

    def extend(self, entries: Sequence[Entry]) -> tuple[set[str], set[str]]:
        return super().extend(self._counted(entries))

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

    def _counted(self, entries: Iterable[Entry]) -> list[Entry]:
        counted = []
        for entry in entries:
            self.by_episode[entry.episode_id][entry.id] = entry
            if entry.awaiting:
                self.awaiting[entry.id] = entry
            else:
                self.awaiting.pop(entry.id, None)
                counted.append(entry)
        return counted
