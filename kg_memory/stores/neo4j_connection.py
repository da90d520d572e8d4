"""Runs the statements of `cypher/store` by name, and turns the driver's failures into ours."""

from __future__ import annotations

import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from kg_memory.config import Config
from kg_memory.errors import InvalidInputError, StoreError

T = TypeVar("T")
Rows = list[list[Any]]
Run = Callable[..., Rows]  # a statement's name, then its parameters as keywords

RETRY_SECONDS = 30.0  # long enough for a server to restart
_ADDRESS = re.compile(r"(?i:neo4j|bolt)(\+s|\+ssc)?://(\[[\da-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?/?(\?[^@]*)?")
_ADVICE = {
    "TransactionLogError": "is its disk full? Make room, and restart it. ",
    "MemoryPoolOutOfMemoryError": "write less at once, or give it a larger heap. ",
}
_HOPEFUL_READS = 3
_REMEMBERED_USERS = 100_000
_OLDEST_SERVER = (5, 26)  # the first with dynamic relationship types


def source(file: str) -> str:
    return resources.files("kg_memory.cypher").joinpath("store", f"{file}.cypher").read_text("utf-8")


@cache
def statements() -> dict[str, str]:
    text = "\n".join(map(source, ("admin", "read", "write")))
    named = dict(re.findall(r"^// name: (\w+)\n(.*?);$", text, re.MULTILINE | re.DOTALL))
    reads = {name: statement for name, statement in named.items() if " AS row" in statement}
    return named | {f"{name} stamped": f"{read}\nUNION ALL\n{named['stamp']}" for name, read in reads.items()}


def runner(tx: neo4j.ManagedTransaction | neo4j.Session) -> Run:
    return lambda name, /, **parameters: tx.run(statements()[name], parameters).values()


class Connection:
    def __init__(self, config: Config) -> None:
        self.uri, self._login = config.neo4j_uri or "", config.neo4j_user
        self.database, self._closed = config.neo4j_database, False
        self._stamps: dict[str, dict[str, object]] = {}
        if not _ADDRESS.fullmatch(self.uri):  # it is not repeated in the error, since it may hold a password
            raise InvalidInputError(
                "Setting neo4j_uri: give a Bolt address such as neo4j://localhost:7687, "
                "with the login in neo4j_user and neo4j_password."
            )
        password = config.neo4j_password
        try:
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=None if password is None else (self._login, password.get_secret_value()),
                connection_timeout=10,
                max_transaction_retry_time=RETRY_SECONDS,
                initial_retry_delay=0.05,
                fetch_size=-1,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            raise InvalidInputError(f"Setting neo4j_uri: {error}") from error
        try:
            self._greet()
        except BaseException:
            self.close()
            raise

    def read(self, name: str, /, **parameters: Any) -> Rows:
        """One round trip. Only after a fault does it pay for a transaction that the driver can try again."""
        with self._translated(), self._session(neo4j.READ_ACCESS) as session:
            try:
                return runner(session)(name, **parameters)
            except (DriverError, Neo4jError) as error:
                if not error.is_retryable():
                    raise
            return session.execute_read(lambda tx: runner(tx)(name, **parameters))

    def read_whole(self, user: str, name: str, /, **parameters: Any) -> Rows:
        """One user's rows as they stood between two writes. Neo4j by itself shows a commit as it is being applied.

        A read is whole if it ends at a version that had been seen before it began. That is one round trip unless
        another process has written since, and only a reader whom writes keep overtaking takes the user's lock.
        """
        parameters["user"] = user
        if name == "head":
            rows = self.read(name, **parameters)
            self.saw(user, *(rows[0][:2] if rows else (None, None)))
            return rows
        for _ in range(_HOPEFUL_READS):
            known, rows = self._stamps.get(user), self.read(f"{name} stamped", **parameters)
            stamp = next(row for (row,) in reversed(rows) if isinstance(row, dict))
            if stamp == known:
                return [row for row in rows if row[0] is not stamp]
            self.saw(user, **stamp)
        return self.write(lambda tx: [runner(tx)(each, **parameters) for each in ("hold_off_writers", name)][-1])

    def saw(self, user: str, version: int | None, epoch: str | None) -> None:
        if len(self._stamps) > _REMEMBERED_USERS:
            self._stamps.clear()
        self._stamps[user] = {"version": version, "epoch": epoch}

    def write(self, work: Callable[[neo4j.ManagedTransaction], T]) -> T:
        with self._translated(), self._session() as session:
            return session.execute_write(work)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._driver.close()

    def _greet(self) -> None:
        """Fail at once where nothing answers, and learn the database's name, which saves a round trip on each read."""
        with self._translated(), self._session(neo4j.READ_ACCESS) as session:
            result = session.run(statements()["database"])
            self.database = result.value()[0]
            agent = result.consume().server.agent
        if (release := re.search(r"(\d+)\.(\d+)", agent)) and tuple(map(int, release.groups())) < _OLDEST_SERVER:
            raise StoreError(f"{self.uri} runs {agent}. kg_memory needs Neo4j 5.26 or later.")

    def _session(self, access: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        if self._closed:
            raise StoreError("This memory is closed.")
        # A read can see a user's new version while Neo4j is still applying that commit. Its bookmark makes the next
        # read wait for the rest, or a cache would stay short for good. In a cluster, reads also wait for our writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        return self._driver.session(database=self.database, default_access_mode=access, bookmark_manager=bookmarks)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise StoreError(
                f"Neo4j at {self.uri} refused the login of {self._login!r}. "
                "Check neo4j_user and neo4j_password (KG_MEMORY_NEO4J_PASSWORD)."
            ) from error
        except IncompleteCommit as error:
            raise StoreError(
                f"Lost Neo4j at {self.uri} during a commit. The write is stored whole or not at all: check which."
            ) from error
        except (ServiceUnavailable, SessionExpired) as error:
            raise StoreError(f"Cannot reach Neo4j at {self.uri}. Is it running, and is that its Bolt port?") from error
        except ValueError as error:
            if not isinstance(error.__cause__, socket.gaierror):
                raise
            raise StoreError(f"Cannot reach Neo4j at {self.uri}: no host has that name.") from error
        except Neo4jError as error:
            advice = _ADVICE.get(str(error.code).rpartition(".")[2], "")
            raise StoreError(f"Neo4j at {self.uri} failed: {advice}{error.message} ({error.code})") from error
        except DriverError as error:
            raise StoreError(f"Cannot use Neo4j at {self.uri}: {error}") from error
