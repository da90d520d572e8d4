"""What readers yield."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass
class Message:
    """`key` and `text` together are the same whenever this message is exported.

    The same again in one file is a message that was said twice, unless the key is `unique`.
    """

    where: str
    key: tuple[object, ...]
    text: str
    role: str = "user"
    speaker: str | None = None
    at: datetime | None = None  # naive where the file gives no offset
    session: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    account: str | None = None  # the file's own user id, where it may hold several users
    unique: bool = False
    threaded: bool = False  # its key alone names it, and it follows the message before it whatever their clocks say


@dataclass
class Statement:
    """A fact as given. `start` and `end` are ISO text at the precision written."""

    where: str
    subject: str
    relation: str
    object: str
    start: str | None = None
    end: str | None = None
    at: datetime | None = None
    account: str | None = None


@dataclass
class Skip:
    """Something that is left out by design, such as a tool's output."""

    reason: str


@dataclass
class Problem:
    """A record that cannot be used."""

    where: str
    fault: str


@dataclass(frozen=True)
class Note:
    """Something that was assumed, which the user should know."""

    text: str


@dataclass(frozen=True)
class Format:
    name: str


Item = Message | Statement | Skip | Problem | Note | Format


class RecordError(ValueError):
    """One record is bad. The rest of its file can still be read."""


def shown(value: object) -> str:
    """A value as an error message quotes it."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
