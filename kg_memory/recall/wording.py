"""Facts and messages as rows of a block."""

from __future__ import annotations

from datetime import datetime

from kg_memory.recall.markup import label, one_line
from kg_memory.records import Edge
from kg_memory.results import Episode, Fact

DOUBTFUL = 0.6


def marks(fact: Fact | Edge, status: str) -> list[str]:
    """What a reader must know before relying on it. An event that is over is still true."""
    found = []
    if status == "past" and fact.kind != "episodic":
        found.append("outdated")
    elif status in ("planned", "unconfirmed", "cancelled"):
        found.append({"unconfirmed": "planned, unconfirmed", "cancelled": "plan cancelled"}.get(status, status))
    return [*found, "doubtful"] if fact.confidence < DOUBTFUL else found


def fact_line(fact: Fact, then: datetime | None = None) -> str:
    return f"- {one_line(fact.text)} ({'; '.join([fact.dates or 'undated', *marks(fact, fact.status)])})"


def speaker_of(episode: Episode, owner: str) -> str:
    if episode.role == "user":
        return label(episode.speaker or owner)
    role = episode.role.capitalize()
    return label(f"{role} {episode.speaker}" if episode.speaker else role)


def message_line(episode: Episode, owner: str, text: str | None = None) -> str:
    return f"- {speaker_of(episode, owner)}: {one_line(episode.text if text is None else text)}"
