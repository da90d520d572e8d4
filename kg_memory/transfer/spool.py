"""Where records wait between reading and writing, so that any number can be put in order within little memory."""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from kg_memory.errors import StoreError


class Spool:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.count = 0
        db.execute("CREATE TABLE records (id TEXT UNIQUE, rank REAL, size INTEGER, data BLOB)")
        db.execute("CREATE INDEX records_by_rank ON records (rank)")
        db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def put(self, id_: str, rank: float, size: int, record: object) -> bool:
        """False if a record with this id is here already."""
        row = id_, rank, size, pickle.dumps(record)
        added = self._db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?)", row).rowcount
        self.count += added
        return bool(added)

    def times_seen(self, key: str) -> int:
        """Counts this time too."""
        self._db.execute("INSERT INTO seen VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1", (key,))
        return int(self._db.execute("SELECT times FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def batches(self, most: int, most_size: int) -> Iterator[list[Any]]:
        """By rank, and among equals in the order in which they were put."""
        batch, total = list[Any](), 0
        for size, data in self._db.execute("SELECT size, data FROM records ORDER BY rank, rowid"):
            if batch and (len(batch) >= most or total + size > most_size):
                yield batch
                batch, total = [], 0
            batch.append(pickle.loads(data))
            total += size
        if batch:
            yield batch


@contextmanager
def open_spool() -> Iterator[Spool]:
    """SQLite unlinks a nameless database as it opens it, so no text is left behind even if the process is killed."""
    try:
        with closing(sqlite3.connect("")) as db:
            db.execute("PRAGMA journal_mode = OFF")
            yield Spool(db)
    except sqlite3.OperationalError as error:
        raise StoreError(
            f"An import needs room in the temporary folder for the text that it reads: {error}."
        ) from error
