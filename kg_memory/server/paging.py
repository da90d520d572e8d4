"""Pages of a list that may change between one request and the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeVar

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
        place, _, id_ = cursor.partition(".")
        start = next((n for n, item in enumerate(items) if item.id == id_), int(place))
    end = start + limit
    return list(items[start:end]), f"{end}.{items[end].id}" if end < len(items) else None
