"""The embedded store: one SQLite file that several processes may share."""

from __future__ import annotations

import json
import secrets
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

from kg_memory.errors import StoreError
from kg_memory.records import Edge, Entity, Entry, StoredEpisode
from kg_memory.results import Stats
from kg_memory.stores.protocol import FORMAT_VERSION, Batch, Head, Ids, Reader, Transaction

T = TypeVar("T")
Query = Callable[..., list[Any]]

APPLICATION_ID = int.from_bytes(b"kgme")
_USER_TABLES = (
    *("users", "episodes", "entries", "vectors"),
    *("entities", "entity_words", "edges", "edge_claims", "dropped_edges"),
)


class SQLiteStore:
    def __init__(self, path: Path) -> None:
        self.location = str(path.resolve())
        self.cache_folder = Path(f"{self.location}-index")
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        self._closed = False
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
            self._prepare()
        except OSError as error:
            raise StoreError(f"Cannot open {path}: {error.strerror}.") from error
        except StoreError:
            self.close()
            raise

    def reader(self, user_id: str) -> Reader:
        return _Session(self._query, user_id)

    def write(self, user_id: str, work: Callable[[Transaction], T]) -> T:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO users VALUES (?, 1, ?, '{}') ON CONFLICT DO UPDATE SET version = version + 1",
                (user_id, secrets.token_hex(8)),
            )
            session = _Writing(db, user_id)
            result = work(session)
        if session.erased:
            self._scrub()
        return result

    def delete_user(self, user_id: str) -> None:
        with self._transaction() as db:
            for table in _USER_TABLES:
                db.execute(f"DELETE FROM {table} WHERE user = ?", (user_id,))
        self._scrub()

    def users(self, *, with_states: Ids = None) -> list[str]:
        if with_states is None:
            return [user for (user,) in self._query("SELECT user FROM users ORDER BY user")]
        sql = "SELECT DISTINCT user FROM episodes WHERE state IN (SELECT value FROM json_each(?)) ORDER BY user"
        return [user for (user,) in self._query(sql, json.dumps(list(with_states)))]

    def stats(self, user_id: str | None) -> Stats:
        counted = {
            "users": "users WHERE 1",
            "episodes": "episodes WHERE state != 'erased'",
            "claims": "entries WHERE is_claim",
            "entities": "entities WHERE 1",
            "facts": "edges WHERE 1",
            "open_facts": "edges WHERE open",
            "pending": "episodes WHERE state = 'pending'",
            "failed": "episodes WHERE state = 'failed'",
        }
        only, values = ("", ()) if user_id is None else (" AND user = ?1", (user_id,))
        sql = "SELECT " + ", ".join(f"(SELECT count(*) FROM {rows}{only})" for rows in counted.values())
        return Stats(**dict(zip(counted, self._query(sql, *values)[0], strict=True)))

    def get_setting(self, space: str, key: str) -> str | None:
        rows = self._query("SELECT value FROM settings WHERE space = ? AND key = ?", space, key)
        return rows[0][0] if rows else None

    def set_setting(self, space: str, key: str, value: str | None) -> None:
        with self._transaction() as db:
            if value is None:
                db.execute("DELETE FROM settings WHERE space = ? AND key = ?", (space, key))
            else:
                db.execute("REPLACE INTO settings VALUES (?, ?, ?)", (space, key, value))

    def settings(self, space: str) -> dict[str, str]:
        return dict(self._query("SELECT key, value FROM settings WHERE space = ? ORDER BY key", space))

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _prepare(self) -> None:
        with self._transaction() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in resources.files(__package__).joinpath("schema.sql").read_text("utf-8").split(";\n"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise StoreError(f"{self.location} is a database, but not a kg_memory store.")
            if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise StoreError(f"{self.location} has format {found}, from a newer release. Upgrade kg_memory.")
        self._query("PRAGMA journal_mode = WAL")

    def _scrub(self) -> None:
        self._query("PRAGMA wal_checkpoint(TRUNCATE)")

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("This memory is closed.")
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(self.location, timeout=60, isolation_level=None, check_same_thread=False)
                db.execute("PRAGMA secure_delete = ON")
            try:
                yield db
            finally:
                self._idle.append(db)
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self.location}: {error}.") from error


class _Session:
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
        return [id_ for (id_,) in self._select("id", "dropped_edges", since)]

    def entities(self, *, ids: Ids = None, words: Ids = None, since: int = 0) -> list[Entity]:
        if words is not None:
            found = {id_ for (id_,) in self._select("id", "entity_words", 0, word=words)}
            ids = found if ids is None else found & set(ids)
        rows = self._select("data", "entities", since, "ORDER BY +id", id=ids)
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
        rows = self._select("data", "edges", since, "ORDER BY +timeline, place", relation=relations, **filters)
        return [Edge.model_validate_json(data) for (data,) in rows]

    def neighbours(self, entity_ids: Collection[str], limit: int) -> list[Edge]:
        found: dict[str, str] = {}
        for entity_id in entity_ids:
            for end in ("subject_id", "object_id"):
                tail = f"ORDER BY importance DESC LIMIT {limit:d}"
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
        return self._query(f"SELECT {columns} FROM {table} WHERE {' AND '.join(conditions)} {tail}", *values)


class _Writing(_Session):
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
