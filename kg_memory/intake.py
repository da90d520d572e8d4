"""Turn the messages of a call into redacted episodes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from secrets import token_hex
from typing import Any
from uuid import UUID

from kg_ingest import redaction
from kg_ingest.periods import TimeLike, parse_moment
from kg_memory.arguments import (
    MAX_BATCH,
    MAX_BATCH_TEXT,
    MAX_MESSAGE,
    MAX_NAME,
    check_size,
    checked_metadata,
    checked_name,
    composed,
    optional_text,
    storable,
)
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
    job: str = field(default_factory=lambda: make_id("j", token_hex()))
    secrets: set[str] = field(default_factory=set, repr=False)  # what was masked, to be masked where it is repeated
    bases: dict[str, tuple[object, ...]] = field(default_factory=dict)  # what an id was made from, besides the text


def read_messages(
    messages: Messages,
    user_id: str,
    zone: tzinfo,
    observed_at: TimeLike | None,
    session_id: str | None,
    metadata: Mapping[str, Any] | None,
    redact: bool = True,
) -> Intake:
    given = None if observed_at is None else parse_moment(observed_at, "observed_at", zone)
    session_id = optional_text(session_id, "session_id", MAX_NAME)
    notes, now, intake = checked_metadata(metadata), datetime.now(zone), Intake()
    if redact:
        notes = redaction.redact_fields(notes)
    for place, (message, role, text) in enumerate(_checked(messages)):
        if redact:  # a tool's output is not stored, but the assistant may repeat a key from it
            text = redaction.redact(text, intake.secrets)
        if reason := _unstored(role, text):
            intake.skipped.append(Skipped(index=place, reason=reason))
            continue
        text, own_time, own_id, name = strip_blocks(text), *map(message.get, ("observed_at", "id", "name"))
        said = given if own_time is None else parse_moment(own_time, f"message {place}: observed_at", zone)
        speaker = None if name is None or name == "" else checked_name(name, f"message {place}: name").strip()
        if own_id is not None:
            id_ = make_id(
                "e",
                user_id,
                checked_name(str(own_id) if isinstance(own_id, int | UUID) else own_id, f"message {place}: id"),
            )
        elif session_id is None and said is None:
            id_ = make_id("e", token_hex())
        else:
            basis = user_id, session_id, place, role, speaker, said and said.timestamp()
            id_ = make_id("e", *basis, text)
            intake.bases[id_] = basis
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


def _checked(messages: object) -> list[tuple[Mapping[str, Any], str, str]]:
    """Each message with its role and text. Sizes are checked here, before any slow work."""
    if isinstance(messages, str | Mapping):
        messages = [messages]
    if not isinstance(messages, Sequence) or isinstance(messages, bytes | bytearray):
        raise InvalidInputError("messages must be text, or a list of dicts with a role and content.")
    check_size(len(messages), MAX_BATCH, "The call", "messages")
    found, size = [], 0
    for place, item in enumerate(messages):
        message = {"content": item} if isinstance(item, str) else item
        role, text = _role_and_text(message, place)
        if role in _STORED_ROLES:
            check_size(len(text), MAX_MESSAGE, f"message {place}", "characters")
        text = text[:MAX_MESSAGE]
        if (size := size + len(text)) > MAX_BATCH_TEXT:
            raise InvalidInputError(f"The call is over the limit of {MAX_BATCH_TEXT:,} characters. Send it in parts.")
        found.append((message, role, composed(storable(text))))
    return found


def _unstored(role: str, text: str) -> str:
    if not text.strip():
        return "no text"
    if role in _OTHER_ROLES:
        return f"a {role} message"
    return "" if strip_blocks(text) else "a recalled block"


def _role_and_text(message: object, place: int) -> tuple[str, str]:
    if not isinstance(message, Mapping):
        raise InvalidInputError(f"message {place} must be text, or a dict with a role and content.")
    role, content = message.get("role", "user"), message.get("content")
    if role not in (*_STORED_ROLES, *_OTHER_ROLES):
        raise InvalidInputError(f"message {place}: unknown role {role!r:.40}. Use user, assistant, system or tool.")
    if content is None and role != "user":
        return role, ""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        content = "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    if not isinstance(content, str):
        raise InvalidInputError(f"message {place}: content must be text, or a list of parts.")
    return role, content
