"""One user's records as rows of `schema.sql`."""

from __future__ import annotations

import json
import secrets
import sqlite3
from collections.abc import Callable, Collection
from typing import Any

from kg_memory.records import Edge, Entity, Entry, StoredEpisode
from kg_memory.stores.protocol import Batch, Head, Ids

Query = Callable[..., list[Any]]

# For each table, the index that serves each filter, narrowest first: None is the primary key, and "" is no filter.
# The planner has no statistics, and left to itself it may read all of a user's rows.
_INDEXES: dict[str, dict[str, str | None]] = {
    "episodes": {"id": None, "session_id": "session", "state": "state", "version": "version", "": "seq"},
    "edges": {
        "id": None,
        "timeline": "timeline",
        "object_id": "object",
        "relation": "relation",
        "subject_id": "subject",
        "version": "version",
    },
    "entity_words": {"word": "word"},
    "edge_claims": {"claim_id": "claim"},
}
_PLAIN: dict[str, str | None] = {"id": None, "version": "version"}


class Reading:
    """One user's reads."""

    def __init__(self, query: Query, user_id: str) -> None:
        self._query, self._user = query, user_id

    def head(self) -> Head:
        rows = self._query("SELECT version, epoch, notes FROM users WHERE user = ?", self._user)
        return Head(rows[0][0], rows[0][1], json.loads(rows[0][2])) if rows else Head()

    def episodes(
        self, *, ids: Ids = None, session_id: str | None = None, states: Ids = None, since: int = 0, last: int = 0
    ) -> list[StoredEpisode]:
        tail = f"ORDER BY seq DESC LIMIT {last or -1:d}"
        rows = self._select("data", "episodes", since, tail, id=ids, session_id=session_id, state=states)
        return [StoredEpisode.model_validate_json(data) for (data,) in reversed(rows)]

    def entries(self, *, ids: Ids = None, since: int = 0) -> list[Entry]:
        rows = self._select("data", "entries", since, "ORDER BY seq", id=ids)
        return [Entry.model_validate_json(data) for (data,) in rows]

    def vectors(self, *, ids: Ids = None, since: int = 0) -> dict[str, bytes]:
        return dict(self._select("id, data", "vectors", since, id=ids))

    def dropped_edges(self, since: int) -> list[str]:
        return sorted(id_ for (id_,) in self._select("id", "dropped_edges", since))

    def entities(self, *, ids: Ids = None, words: Ids = None, since: int = 0) -> list[Entity]:
        if words is not None:
            found = {id_ for (id_,) in self._select("id", "entity_words", 0, word=words)}
            ids = found if ids is None else found & set(ids)
        rows = self._select("data", "entities", since, "ORDER BY id", id=ids)
        return [Entity.model_validate_json(data) for (data,) in rows]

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
        filters = {"id": ids, "timeline": timelines, "subject_id": subject_ids, "object_id": object_ids}
        rows = self._select("data", "edges", since, "ORDER BY timeline, place, id", relation=relations, **filters)
        return [Edge.model_validate_json(data) for (data,) in rows]

    def neighbours(self, entity_ids: Collection[str], limit: int) -> list[Edge]:
        found: dict[str, str] = {}
        for entity_id in entity_ids:
            for end in ("subject_id", "object_id"):
                tail = f"ORDER BY importance DESC, timeline, place LIMIT {limit:d}"
                found.update(self._select("id, data", "edges", 0, tail, **{end: entity_id}))
        return [Edge.model_validate_json(data) for data in found.values()]

    def edge_of_claim(self, claim_id: str) -> Edge | None:
        holders = [id_ for (id_,) in self._select("id", "edge_claims", 0, claim_id=claim_id)]
        return next(iter(self.edges(ids=[claim_id]) or self.edges(ids=holders)), None)

    def _select(self, columns: str, table: str, since: int, tail: str = "", **filters: str | Ids) -> list[Any]:
        conditions, values = ["user = ?"], list[object]([self._user])
        if since:
            conditions.append("version > ?")
            values.append(since)
        for column, wanted in filters.items():
            if isinstance(wanted, str):
                conditions.append(f"{column} = ?")
                values.append(wanted)
            elif wanted is not None:
                conditions.append(f"{column} IN (SELECT value FROM json_each(?))")
                values.append(json.dumps(list(wanted)))
        used = {"", *(column for column, wanted in filters.items() if wanted is not None), "version" if since else ""}
        by = next((index for column, index in _INDEXES.get(table, _PLAIN).items() if column in used), None)
        source = f"{table} INDEXED BY " + (f"{table}_by_{by}" if by else f"sqlite_autoindex_{table}_1")
        return self._query(f"SELECT {columns} FROM {source} WHERE {' AND '.join(conditions)} {tail}", *values)


class Writing(Reading):
    """One user's transaction."""

    def __init__(self, db: sqlite3.Connection, user_id: str) -> None:
        super().__init__(lambda sql, *values: db.execute(sql, values).fetchall(), user_id)
        self._db = db
        self._version = self.head().version
        self.erased = False

    def apply(self, batch: Batch) -> None:
        version, edge_ids = self._version, [edge.id for edge in batch.edges]
        self._drop("episodes", batch.drop_episodes)
        self._drop("entries", batch.drop_entries)
        self._drop("vectors", batch.drop_vectors)
        self._drop("entities", batch.drop_entities)
        self._drop("entity_words", [*batch.drop_entities, *(entity.id for entity in batch.entities)])
        self._drop("edges", batch.drop_edges)
        self._drop("edge_claims", [*batch.drop_edges, *edge_ids])
        self._put("dropped_edges", [(id_, version) for id_ in batch.drop_edges])
        self._drop("dropped_edges", edge_ids)

        self._put("episodes", [(e.id, version, e.seq, e.session_id, e.state, _json(e)) for e in batch.episodes])
        self._put("entries", [(e.id, version, e.seq, e.claim is not None, _json(e)) for e in batch.entries])
        self._put("vectors", [(id_, version, data) for id_, data in batch.vectors.items()])
        self._put("entities", [(e.id, version, _json(e)) for e in batch.entities])
        self._put("entity_words", [(e.id, word) for e in batch.entities for word in e.words])
        self._put("edges", [(e.id, version, *_edge_columns(e), _json(e)) for e in batch.edges])
        self._put("edge_claims", [(e.id, claim_id) for e in batch.edges for claim_id in e.claim_ids])
        if batch.notes is not None:
            self._query("UPDATE users SET notes = ? WHERE user = ?", json.dumps(batch.notes), self._user)
        if batch.erases:
            self._query("UPDATE users SET epoch = ? WHERE user = ?", secrets.token_hex(8), self._user)
            self.erased = True

    def _drop(self, table: str, ids: list[str]) -> None:
        self._db.executemany(f"DELETE FROM {table} WHERE user = ? AND id = ?", [(self._user, id_) for id_ in ids])

    def _put(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            sql = f"REPLACE INTO {table} VALUES (?{', ?' * len(rows[0])})"
            self._db.executemany(sql, [(self._user, *row) for row in rows])


def _edge_columns(edge: Edge) -> tuple[object, ...]:
    is_open = edge.state == "held" and edge.end is None
    return edge.timeline, edge.order, edge.subject_id, edge.relation, edge.object_id, edge.importance, is_open


def _json(record: StoredEpisode | Entry | Entity | Edge) -> str:
    return record.model_dump_json(exclude_defaults=True)
