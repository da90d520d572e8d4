"""mem0's user-scoped calls and result shapes, over `kg_memory.Memory`. docs/mem0.md says what differs."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Self

import kg_memory
from kg_memory import Changes, Config, Episode, Fact, InvalidInputError, NotFoundError
from kg_memory.arguments import MAX_ROWS, checked_count
from kg_memory.intake import Messages

__all__ = ["Memory"]

Results = dict[str, list[dict[str, Any]]]

_EVENTS = {"added": "ADD", "closed": "UPDATE", "revised": "UPDATE", "retracted": "DELETE"}
_SCOPES = ("agent_id", "run_id")  # kept in a message's metadata
_OPERATORS = frozenset(["eq", "ne", "gt", "gte", "lt", "lte", "in", "nin", "contains", "icontains"])


class Memory:
    """Takes what `kg_memory.Memory` takes. `native` is that memory, for all that mem0 has no call for."""

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        self.native = kg_memory.Memory(config, **settings)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> Self:
        """The keys are kg_memory's settings. mem0's own, such as `vector_store`, are refused by name."""
        return cls(**config_dict)

    def add(
        self,
        messages: Messages,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Results:
        """A result for each fact that the messages added, changed or retracted."""
        scopes = {name: value for name, value in zip(_SCOPES, (agent_id, run_id), strict=True) if value is not None}
        metadata = {**(metadata or {}), **scopes} if scopes else metadata
        return _events(self.native.add(messages, user_id=_needed(user_id), metadata=metadata))

    def search(
        self,
        query: str,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int = 20,
        threshold: float | None = None,
        user_id: str | None = None,
        limit: int | None = None,
    ) -> Results:
        """Facts and messages, best first. What no longer holds comes last, and says so."""
        user, wanted = _scope(filters, user_id)
        most = checked_count(top_k if limit is None else limit, "top_k", MAX_ROWS)
        rows = self.native.search(query, user_id=user, limit=min(2 * most + 20, MAX_ROWS), metadata=wanted)
        over = [row.record for row in rows if isinstance(row.record, Fact) and not _stands(row.record)]
        stale = {id_ for fact in over for id_ in (fact.id, *fact.sources)}
        rows = [row for row in rows if threshold is None or row.score >= threshold]
        rows = sorted(rows, key=lambda row: row.id in stale)[:most]
        results = self._results(user, [row.record for row in rows])
        for result, row in zip(results, rows, strict=True):
            result["score"] = row.score
            if row.id in stale and isinstance(row.record, Episode):
                result["memory"] += f" (said on {row.record.observed_at.date()}; may be outdated)"
        return {"results": results}

    def get_all(
        self,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int | None = None,
        user_id: str | None = None,
        limit: int | None = None,
    ) -> Results:
        """Every fact that holds or is planned."""
        user, wanted = _scope(filters, user_id)
        facts = [fact for fact in self.native.get_all(user, history=True) if _stands(fact)]
        if wanted:
            matching = {each.id for each in self.native.episodes(user) if wanted.items() <= each.metadata.items()}
            facts = [fact for fact in facts if matching.intersection(fact.sources)]
        most = top_k if limit is None else limit
        return {
            "results": self._results(user, facts[: None if most is None else checked_count(most, "top_k", MAX_ROWS)])
        }

    def get(self, memory_id: str, *, user_id: str | None = None) -> dict[str, Any] | None:
        """A fact, or None. Unlike mem0's, this needs the user: an id alone never reaches into anyone's memory."""
        try:
            return self._results(user := _needed(user_id), [self.native.get(memory_id, user)])[0]
        except NotFoundError:
            return None

    def update(self, memory_id: str, data: str, *, user_id: str | None = None) -> dict[str, str]:
        """Close the fact, and learn `data` in its place."""
        self.native.update(memory_id, data, _needed(user_id))
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str, *, user_id: str | None = None) -> dict[str, str]:
        """Erase a fact or a message, for good."""
        self.native.forget(memory_id, _needed(user_id))
        return {"message": "Memory deleted successfully!"}

    def delete_all(self, user_id: str | None = None) -> dict[str, str]:
        """Erase everything about this user, for good."""
        self.native.delete_user(_needed(user_id))
        return {"message": "Memories deleted successfully!"}

    def close(self) -> None:
        self.native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results(self, user: str, records: Sequence[Fact | Episode]) -> list[dict[str, Any]]:
        """A fact has the metadata of its messages, the newest winning, and the times of the first and the last."""
        reader = self.native._engine.store.reader(user)
        facts = [record for record in records if isinstance(record, Fact)]
        edges = {edge.id: edge for edge in reader.edges(ids=[fact.id for fact in facts])}
        sources = {each.id: each for each in reader.episodes(ids={id_ for fact in facts for id_ in fact.sources})}
        results = []
        for record in records:
            if isinstance(record, Episode):
                text, metadata, times = record.text, dict(record.metadata), [record.observed_at]
                result: dict[str, Any] = {"role": record.role}
            else:
                told = [sources[id_] for id_ in record.sources if id_ in sources]
                text, metadata = _sentence(record), {k: v for each in told for k, v in each.metadata.items()}
                times = [edge.first_said, edge.last_said] if (edge := edges.get(record.id)) else []
                result = {}
            result |= {name: metadata.pop(name) for name in _SCOPES if name in metadata}
            first, last = (times[0].isoformat(), times[-1].isoformat()) if times else (None, None)
            common = {
                "id": record.id,
                "memory": text,
                "hash": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
                "metadata": metadata or None,
                "created_at": first,
                "updated_at": last,
                "user_id": user,
            }
            results.append(common | result)
        return results


def _events(changes: Changes) -> Results:
    return {
        "results": [
            {"id": fact.id, "memory": _sentence(fact), "event": event}
            for group, event in _EVENTS.items()
            for fact in getattr(changes, group)
        ]
    }


def _sentence(fact: Fact) -> str:
    """A result is only text to its reader, so what the dates and the status tell has to be in the text."""
    stated = "stated" in (fact.valid_from_basis, fact.valid_to_basis)
    notes = [fact.dates if stated or fact.valid_to else "", "" if fact.status in ("current", "past") else fact.status]
    return f"{fact.text} ({'; '.join(filter(None, notes))})" if any(notes) else fact.text


def _stands(fact: Fact) -> bool:
    return fact.status in ("current", "unconfirmed", "planned") or (fact.status == "past" and fact.kind == "episodic")


def _needed(user_id: str | None) -> str:
    if user_id is None:
        raise InvalidInputError("Pass user_id. Every memory belongs to a user, and no call reaches across users.")
    return user_id


def _scope(filters: Mapping[str, Any] | None, user_id: str | None) -> tuple[str, dict[str, Any]]:
    """A filter that cannot be honoured is refused, since to ignore it would return too much."""
    if not isinstance(filters, Mapping | None):
        raise InvalidInputError('filters must be a dict, such as {"user_id": "maya"}.')
    wanted = dict(filters or {})
    for name, value in wanted.items():
        if name in ("AND", "OR", "NOT") or value == "*" or (isinstance(value, Mapping) and _OPERATORS & value.keys()):
            raise InvalidInputError(
                f"The filter on {name!r} is not supported. A filter gives the exact value to match."
            )
    user = wanted.pop("user_id", user_id)
    if user_id not in (None, user):
        raise InvalidInputError("user_id and filters name different users.")
    return _needed(user), wanted
