"""The format version, and the way from an older one to this release's.

A new store is made in format 1 and then migrated like any other, so there is one road to each format.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from kg_memory.errors import StoreError

M = TypeVar("M")


def newest(migrations: Sequence[object]) -> int:
    """The first migration leads from format 1 to format 2, and so on."""
    return 1 + len(migrations)


def pending(found: int, migrations: Sequence[M], location: str) -> list[tuple[int, M]]:
    """The migrations that a store of format `found` still needs, each after the format that it leads to."""
    refuse_newer(found, migrations, location)
    return list(enumerate(migrations, 2))[found - 1 :]


def refuse_newer(found: int, migrations: Sequence[object], location: str) -> None:
    if found > newest(migrations):
        raise StoreError(
            f"{location} has format {found}, from a newer release; this one reads up to {newest(migrations)}. "
            "Upgrade kg_memory."
        )
