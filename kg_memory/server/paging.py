"""Pages of a list that may change between one request and the next."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Protocol, TypeVar

from kg_memory import InvalidInputError

CURSOR = r"^[1-9][0-9]{0,8}\.[!-~]+$"


class Identified(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=Identified)


def page(items: Sequence[T], limit: int, cursor: str | None) -> tuple[list[T], str | None]:
    """A page, and the next one's cursor: the place and id of its first item.

    The id keeps the place when earlier items come or go. The place serves when that item has itself gone.
    """
    start = 0
    if cursor is not None:
        place, id_ = position(cursor), cursor.partition(".")[2]
        start = next((n for n, item in enumerate(items) if item.id == id_), place)
    end = start + limit
    return list(items[start:end]), f"{end}.{items[end].id}" if end < len(items) else None


def position(cursor: str | None) -> int:
    if cursor is not None and not re.match(CURSOR, cursor):
        raise InvalidInputError("cursor must be the next_cursor of an earlier page.")
    return 0 if cursor is None else int(cursor.partition(".")[0])
