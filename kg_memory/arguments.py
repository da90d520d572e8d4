"""The checks that public calls make of their arguments, and the limits that docs/limits.md states."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import JsonValue

from kg_memory.errors import InvalidInputError

T = TypeVar("T")

MAX_MESSAGE = 200_000  # characters, for a query too
MAX_BATCH = 10_000  # messages in one call
MAX_BATCH_TEXT = 5_000_000
MAX_VALUE = 10_000  # a fact's subject or object
MAX_NAME = 256  # an id, a speaker or a relation
MAX_METADATA = 65_536  # characters, as JSON
MAX_NESTING = 16
MAX_BUDGET = 1_000_000
MAX_ROWS = 10_000

_ACCENTED = re.compile(".[\u0300-\u036f]{1,8}")  # bounded, since normalising a long run of marks is quadratic


def composed(text: str) -> str:
    """A letter and its accent as one character. macOS writes them as two, which would cut "Zürich" into two words."""
    return _ACCENTED.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)


def storable(text: str) -> str:
    """Lone surrogates and NULs become U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def checked_text(value: object, name: str, most: int = MAX_MESSAGE) -> str:
    """Text that is not blank, and that every store can hold."""
    if not isinstance(value, str):
        raise InvalidInputError(f"{name} must be text, not {type(value).__name__}.")
    check_size(len(value), most, name, "characters")
    if not value.strip():
        raise InvalidInputError(f"{name} must be text that is not empty.")
    return storable(value)


def checked_name(value: object, name: str) -> str:
    return checked_text(value, name, MAX_NAME)


def optional_text(value: object, name: str, most: int = MAX_VALUE) -> str | None:
    return None if value is None else checked_text(value, name, most)


def checked_user(user_id: object) -> str:
    if (checked := checked_name(user_id, "user_id")) != user_id:
        raise InvalidInputError("user_id holds a character that cannot be stored.")
    return checked


def checked_count(value: object, name: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        raise InvalidInputError(f"{name} must be a whole number from 1 to {most:,}.")
    return value


def checked_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInputError(f"{name} must be True or False.")
    return value


def checked_path(path: object) -> Path:
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise InvalidInputError("path must name a file, as text or a Path.")
    return Path(name)


def checked_callback(value: T | None, name: str) -> T | None:
    if value is not None and not callable(value):
        raise InvalidInputError(f"{name} must be a function, or None.")
    return value


def check_size(size: int, most: int, name: str, unit: str) -> None:
    if size > most:
        raise InvalidInputError(f"{name} has {size:,} {unit}; the limit is {most:,}.")


def checked_metadata(metadata: object) -> dict[str, JsonValue]:
    """A copy, as both stores will give it back."""
    if metadata is None:
        return {}
    if not isinstance(metadata, Mapping):
        raise InvalidInputError(f"metadata must be a dict, not {type(metadata).__name__}.")
    copy: dict[str, JsonValue] = _plain(metadata, 1, [MAX_METADATA])
    try:
        check_size(len(json.dumps(copy, allow_nan=False, ensure_ascii=False)), MAX_METADATA, "metadata", "characters")
    except InvalidInputError:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"metadata must be a dict that JSON can hold: {error}") from error
    return copy


def _plain(value: object, depth: int, room: list[int]) -> Any:
    """`room` runs down as the walk goes, so that a huge value is refused without being read to its end."""
    room[0] -= len(value) + 1 if isinstance(value, str) else 1
    if room[0] < 0:
        raise InvalidInputError(f"metadata is over the limit of {MAX_METADATA:,} characters.")
    if isinstance(value, str):
        return storable(value)
    if not isinstance(value, Mapping | list | tuple):
        return value
    if depth > MAX_NESTING:
        raise InvalidInputError(f"metadata is nested deeper than the limit of {MAX_NESTING} levels.")
    if not isinstance(value, Mapping):
        return [_plain(item, depth + 1, room) for item in value]
    if not all(isinstance(name, str) for name in value):
        raise InvalidInputError("metadata must have text for its keys.")
    return {_plain(name, depth, room): _plain(item, depth + 1, room) for name, item in value.items()}
