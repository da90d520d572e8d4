"""Turn the messages of a call into episodes."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from kg_ingest.periods import TimeLike, parse_moment
from kg_memory.arguments import (
    checked_metadata,
    checked_name,
)
from kg_memory.arguments import checked_text as checked_text
from kg_memory.arguments import checked_user as checked_user
from kg_memory.arguments import storable as storable
from kg_memory.errors import InvalidInputError
from kg_memory.recall.markup import strip_blocks
from kg_memory.records import StoredEpisode, make_id
from kg_memory.results import Skipped

Messages = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]

_STORED_ROLES = ("user", "assistant")
_OTHER_ROLES = ("system", "developer", "tool", "function")


@dataclass
class Intake:
    """The episodes of one call, with each one's place among the messages."""

    episodes: list[StoredEpisode] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    job: str = field(default_factory=lambda: make_id("j", secrets.token_hex()))


def read_messages(
    messages: Messages,
    user_id: str,
    zone: tzinfo,
    observed_at: TimeLike | None,
    session_id: str | None,
    metadata: Mapping[str, Any] | None,
) -> Intake:
    if isinstance(messages, str | Mapping):
        messages = [messages]
    if not isinstance(messages, Sequence) or isinstance(messages, bytes):
        raise InvalidInputError("messages must be text, or a list of dicts with a role and content.")
    given = None if observed_at is None else parse_moment(observed_at, "observed_at", zone)
    session_id = None if session_id is None else checked_name(session_id, "session_id")
    notes, now, intake = checked_metadata(metadata), datetime.now(zone), Intake()
    for place, item in enumerate(messages):
        message = {"content": item} if isinstance(item, str) else item
        role, text = _role_and_text(message, place)
        if role in _OTHER_ROLES or not text.strip():
            intake.skipped.append(Skipped(index=place, reason=f"a {role} message" if text.strip() else "no text"))
            continue
        if not (text := strip_blocks(text)):
            intake.skipped.append(Skipped(index=place, reason="a recalled block"))
            continue
        own_time = message.get("observed_at")
        said = given if own_time is None else parse_moment(own_time, f"message {place}: observed_at", zone)
        name = message.get("name")
        speaker = checked_name(name, f"message {place}: name").strip() if name else None
        if message.get("id") is not None:
            id_ = make_id("e", user_id, str(message["id"]))
        elif session_id is None and said is None:
            id_ = make_id("e", secrets.token_hex())
        else:
            id_ = make_id("e", user_id, session_id, place, role, speaker, text, said and said.timestamp())
        if id_ in intake.places:
            intake.skipped.append(Skipped(index=place, reason="already stored"))
            continue
        intake.places[id_] = place
        intake.episodes.append(
            StoredEpisode(
                id=id_, role=role, text=text, observed_at=said or now, speaker=speaker, session_id=session_id,
                position=place, metadata=notes, job=intake.job,
            )
        )  # fmt: skip
    return intake


def _role_and_text(message: object, place: int) -> tuple[str, str]:
    if not isinstance(message, Mapping):
        raise InvalidInputError(f"message {place} must be text, or a dict with a role and content.")
    role, content = message.get("role", "user"), message.get("content")
    if role not in (*_STORED_ROLES, *_OTHER_ROLES):
        raise InvalidInputError(f"message {place}: unknown role {role!r}. Use user, assistant, system or tool.")
    if content is None and role != "user":
        return role, ""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        content = "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    if not isinstance(content, str):
        raise InvalidInputError(f"message {place}: content must be text, or a list of parts.")
    return role, storable(content)
