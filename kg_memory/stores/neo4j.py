"""The server store: a graph in Neo4j that any number of processes may share."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from neo4j import ManagedTransaction
from platformdirs import user_cache_path

from kg_ingest.catalogue import Catalogue
from kg_memory.config import Config
from kg_memory.results import Stats
from kg_memory.stores import formats
from kg_memory.stores.neo4j_connection import Connection, Rows, runner, source
from kg_memory.stores.neo4j_session import Reading, Writing, digest
from kg_memory.stores.protocol import Head, Ids, Reader, Transaction

T = TypeVar("T")


@dataclass(frozen=True)
class Migration:
    """Neo4j cannot change its schema and its data in one transaction.

    So `schema` runs first, and must be safe to run twice. `data` then commits together with the new format number.
    """

    schema: Sequence[str] = ()
    data: Callable[[ManagedTransaction], object] = lambda tx: None


MIGRATIONS: Sequence[Migration] = ()


class _HalfDeleted(Exception):
    """Rolls back a write that found its user part of the way through being deleted."""


class Neo4jStore:
    def __init__(self, config: Config, catalogue: Catalogue, migrations: Sequence[Migration] = MIGRATIONS) -> None:
        self._catalogue, self._migrations = catalogue, migrations
        self._db = Connection(config)
        self.location = f"{self._db.uri.rstrip('/')}/{self._db.database}"
        try:
            store_id = self._prepare()
        except BaseException:
            self.close()
            raise
        self.cache_folder = (config.cache_dir or user_cache_path("kg_memory")) / "index" / digest(store_id)

    def reader(self, user_id: str) -> Reader:
        return Reading(partial(self._db.read_whole, digest(user_id)), user_id)

    def write(self, user_id: str, work: Callable[[Transaction], T]) -> T:
        def attempt(tx: ManagedTransaction) -> tuple[T, Head]:
            session = self._lock(tx, user_id)
            if session.deleting:
                raise _HalfDeleted
            return work(session), session.head()

        while True:
            try:
                result, head = self._db.write(attempt)
            except _HalfDeleted:
                self._finish_deleting(user_id)
            else:
                self._db.saw(digest(user_id), head.version, head.epoch)
                return result

    def delete_user(self, user_id: str) -> None:
        """A transaction must fit the server's heap, so a large user goes in steps, which any process will finish."""
        if not self._db.write(lambda tx: self._lock(tx, user_id).delete_some()):
            self._finish_deleting(user_id)

    def users(self, *, with_states: Ids = None) -> list[str]:
        if with_states is None:
            return sorted(user for (user,) in self._db.read("users"))
        return sorted(user for (user,) in self._db.read("users_by_state", states=list(with_states)))

    def stats(self, user_id: str | None) -> Stats:
        users = [key for (key,) in self._db.read("user_keys")] if user_id is None else [digest(user_id)]
        return Stats(**self._db.read("stats", users=users)[0][0])

    def get_setting(self, space: str, key: str) -> str | None:
        rows = self._db.read("setting", key=digest(key, digest(space)))
        return rows[0][0] if rows else None

    def set_setting(self, space: str, key: str, value: str | None) -> None:
        name = "drop_setting" if value is None else "put_setting"
        setting = {"key": digest(key, digest(space)), "space": digest(space), "name": key, "value": value}
        self._db.write(lambda tx: runner(tx)(name, **setting))

    def settings(self, space: str) -> dict[str, str]:
        return dict(sorted((key, value) for key, value in self._db.read("settings", space=digest(space))))

    def close(self) -> None:
        self._db.close()

    def _lock(self, tx: ManagedTransaction, user_id: str) -> Writing:
        run = runner(tx)
        [[version, epoch, notes, deleting, found]] = run(
            "lock_user", user=digest(user_id), user_id=user_id, epoch=secrets.token_hex(8)
        )
        formats.refuse_newer(found or 1, self._migrations, self.location)  # another process may have upgraded it
        return Writing(run, user_id, Head(version, epoch, json.loads(notes)), self._catalogue, deleting)

    def _finish_deleting(self, user_id: str) -> None:
        def step(tx: ManagedTransaction) -> bool:
            session = self._lock(tx, user_id)
            # If someone else has finished, what is there now is new. At version 1 it is only what `_lock` made.
            return session.delete_some() if session.deleting or session.head().version == 1 else True

        while not self._db.write(step):
            pass

    def _prepare(self) -> str:
        rows = self._db.read("format")
        if not rows:
            self._change_schema(source("schema").split(";\n"))
            rows = self._db.write(_locked_format)
        [[found, store_id]] = rows
        for target, migration in formats.pending(found, self._migrations, self.location):
            self._change_schema(migration.schema)
            self._db.write(partial(_migrate, migration, target))
        for (user_id,) in self._db.read("users_being_deleted"):
            self._finish_deleting(user_id)
        return str(store_id)

    def _change_schema(self, schema: Sequence[str]) -> None:
        self._db.write(lambda tx: [tx.run(statement).consume() for statement in schema])
        self._db.read("await_indexes")


def _locked_format(tx: ManagedTransaction) -> Rows:
    """Two statements, since one alone may read the format before it has the lock."""
    runner(tx)("lock_store", id=secrets.token_hex(8))
    return runner(tx)("format")


def _migrate(migration: Migration, target: int, tx: ManagedTransaction) -> None:
    if _locked_format(tx)[0][0] < target:  # another process may have got here first
        migration.data(tx)
        runner(tx)("set_format", format=target)
