"""HNSW graphs on disk. They are a cache: one that is missing, damaged or cannot be written costs only time."""

from __future__ import annotations

import logging
import secrets
import shutil
import threading
import zlib
from collections.abc import Callable
from pathlib import Path

from kg_memory.errors import StoreError
from kg_memory.records import make_id
from kg_memory.stores.protocol import Store

_log = logging.getLogger("kg_memory")


class Snapshots:
    """One user's files for one epoch. A file's name ends in its checksum, as hnswlib trusts what it loads."""

    def __init__(self, store: Store, user_id: str, epoch: str, builder: threading.Lock) -> None:
        self._store, self._user, self._epoch = store, user_id, epoch
        self._folder, self._prefix = _folder(store, user_id), make_id("", epoch)
        self.builder = builder  # held by the one build that runs at a time

    def sweep(self) -> None:
        """Remove what is left from before an erasure."""
        for path in self._folder.glob("*"):
            if not path.name.startswith(self._prefix):
                _remove(path)

    def find(self, name: str) -> Path | None:
        for path in self._files(name):
            try:
                if path.stem.endswith(_checksum(path)):
                    return path
            except OSError as error:
                _log.warning("Cannot read the search index %s: %s", path, error)
        return None

    def save(self, name: str, write: Callable[[str], None]) -> None:
        if not self._current():
            return
        older, scratch = self._files(name), self._folder / f"{self._prefix}-{secrets.token_hex(8)}.part"
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            scratch.touch(mode=0o600)
            write(str(scratch))
            saved = scratch.replace(self._folder / f"{self._prefix}-{name}-{_checksum(scratch)}.hnsw")
        except OSError as error:
            _log.warning("Cannot save the search index in %s: %s", self._folder, error)
            _remove(scratch)
            return
        # Another process may have erased something meanwhile, and cleared the folder before this file was in it.
        for path in set(older) - {saved} if self._current() else [saved, *older]:
            _remove(path)

    def _files(self, name: str) -> list[Path]:
        return list(self._folder.glob(f"{self._prefix}-{name}-*.hnsw"))

    def _current(self) -> bool:
        try:
            return self._store.reader(self._user).head().epoch == self._epoch
        except StoreError:
            return False


def erase(store: Store, user_id: str) -> None:
    folder = _folder(store, user_id)
    shutil.rmtree(folder, ignore_errors=True)
    if any(folder.glob("*")):
        raise StoreError(f"Cannot remove the search index in {folder}. Remove that folder to finish the erasure.")


def _folder(store: Store, user_id: str) -> Path:
    return store.cache_folder / make_id("u", user_id)


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        _log.warning("Cannot remove %s: %s", path, error)


def _checksum(path: Path) -> str:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"
