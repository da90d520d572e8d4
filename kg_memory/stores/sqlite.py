"""The embedded store: one SQLite file that several processes may share."""

from __future__ import annotations

import json
import logging
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

from kg_memory.errors import StoreError
from kg_memory.results import Stats
from kg_memory.stores import formats
from kg_memory.stores.protocol import Ids, Reader, Transaction
from kg_memory.stores.sqlite_session import Reading, Writing

T = TypeVar("T")
Migration = Callable[[sqlite3.Connection], object]  # runs inside a transaction, so it must not commit

MIGRATIONS: Sequence[Migration] = ()
PATIENCE = 60.0  # seconds to wait for another connection
APPLICATION_ID = int.from_bytes(b"kgme")
_USER_TABLES = (
    *("users", "episodes", "entries", "vectors"),
    *("entities", "entity_words", "edges", "edge_claims", "dropped_edges"),
)
_EXPLANATIONS = {
    sqlite3.SQLITE_NOTADB: "{path} is not a kg_memory store.",
    sqlite3.SQLITE_CORRUPT: "{path} is damaged. Restore it from a backup.",
    sqlite3.SQLITE_FULL: "Cannot write {path}: the disk is full.",
    sqlite3.SQLITE_IOERR: "Cannot use {path}: {error}. Is the disk full?",
    sqlite3.SQLITE_BUSY: "Another program has kept {path} locked for too long.",
}
_creating = threading.Lock()  # closing a file drops every lock that this process holds on it, SQLite's too


class SQLiteStore:
    def __init__(self, path: Path, migrations: Sequence[Migration] = MIGRATIONS) -> None:
        self._migrations = migrations
        self.location = str(path.resolve())
        self.cache_folder = Path(f"{self.location}-index")
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        self._closed = False
        try:
            if path.is_dir():
                raise StoreError(f"{path} is a folder. Name a file, such as {path / 'memory.db'}.")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _creating:
                if not path.exists():
                    path.touch(mode=0o600)
            self._prepare()
        except OSError as error:
            self.close()
            raise StoreError(f"Cannot open {path}: {error.strerror}.") from error
        except BaseException:
            self.close()
            raise

    def reader(self, user_id: str) -> Reader:
        return Reading(self._query, user_id)

    def write(self, user_id: str, work: Callable[[Transaction], T]) -> T:
        with self._transaction() as db:
            db.execute(
                "INSERT INTO users VALUES (?, 1, ?, '{}') ON CONFLICT DO UPDATE SET version = version + 1",
                (user_id, secrets.token_hex(8)),
            )
            session = Writing(db, user_id)
            result = work(session)
            if session.erased:
                db.execute("INSERT INTO unscrubbed DEFAULT VALUES")
        if session.erased:
            self._scrub(PATIENCE)
        return result

    def delete_user(self, user_id: str) -> None:
        with self._transaction() as db:
            if sum(db.execute(f"DELETE FROM {table} WHERE user = ?", (user_id,)).rowcount for table in _USER_TABLES):
                db.execute("INSERT INTO unscrubbed DEFAULT VALUES")
        self._scrub(PATIENCE)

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
        with suppress(IndexError):  # threads may be taking connections too
            while True:
                self._idle.pop().close()

    def _prepare(self) -> None:
        """A store that is up to date opens without the write lock, and a file that is not ours is never written."""
        with self._connection() as db:
            found = self._format(db)
        if found != formats.newest(self._migrations):
            with self._transaction() as db:
                found = self._format(db) or self._create(db)  # another process may have got here first
                for target, migrate in formats.pending(found, self._migrations, self.location):
                    migrate(db)
                    db.execute(f"PRAGMA user_version = {target:d}")
        with self._connection() as db:
            _patiently(lambda: _enter_wal(db), PATIENCE)
        try:
            self._scrub(patience=0)
        except StoreError as error:  # a reader or a full disk must not keep the owner from their memory
            logging.getLogger(__name__).warning("%s", error)

    def _format(self, db: sqlite3.Connection) -> int:
        """0 for an empty database."""
        application, found, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != APPLICATION_ID and (application or found or tables):
            raise StoreError(f"{self.location} is a database, but not a kg_memory store.")
        formats.refuse_newer(found, self._migrations, self.location)
        return int(found)

    def _create(self, db: sqlite3.Connection) -> int:
        Path(self.location).chmod(0o600)  # it may be an empty file that someone else made; the WAL copies its mode
        for statement in resources.files(__package__).joinpath("schema.sql").read_text("utf-8").split(";\n"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute("PRAGMA user_version = 1")
        return 1

    def _scrub(self, patience: float) -> None:
        """Rewrite the file and empty its log. `secure_delete` alone misses the copies that moving rows leaves."""
        [(last,)] = self._query("SELECT max(id) FROM unscrubbed")
        if last is None:
            return
        try:
            self._empty_log(patience)  # first, or each try that a reader foils would add a copy of the file to it
            with self._writing:
                self._query("VACUUM")
            self._empty_log(patience)
            with self._transaction() as db:
                db.execute("DELETE FROM unscrubbed WHERE id <= ?", (last,))
        except StoreError as error:
            raise StoreError(
                f"Erased data is gone from every read, but its traces are still in the files. {error} "
                "They go at the next erasure, or when the store is next opened."
            ) from error

    def _empty_log(self, patience: float) -> None:
        def attempt() -> bool:
            with self._writing, self._connection() as db:
                return _checkpoint(db)

        if not _patiently(attempt, patience):
            raise StoreError(f"Another program is still reading {self.location}.")

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            self._format(db)  # another process may have upgraded the file since it was opened
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("This memory is closed.")
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(self.location, timeout=PATIENCE, isolation_level=None, check_same_thread=False)
                db.execute("PRAGMA secure_delete = ON")
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closed:
                    self.close()
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits only refine it
            message = _EXPLANATIONS.get(code, "Cannot use {path}: {error}.")
            raise StoreError(message.format(path=self.location, error=error)) from error


def _patiently(attempt: Callable[[], bool], patience: float) -> bool:
    deadline = time.monotonic() + patience
    while not attempt():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True


def _enter_wal(db: sqlite3.Connection) -> bool:
    """Of two processes that switch a new file at once, one is refused without being made to wait."""
    try:
        db.execute("PRAGMA journal_mode = WAL").fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _checkpoint(db: sqlite3.Connection) -> bool:
    """A checkpoint keeps writers out while it waits for readers, so it waits only briefly."""
    db.execute("PRAGMA busy_timeout = 250")
    try:
        [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        db.execute(f"PRAGMA busy_timeout = {int(PATIENCE * 1000)}")
    return not busy
