"""What the public calls return."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from kg_ingest.claims import Kind
from kg_ingest.periods import Precision

Basis = Literal["stated", "known_by", "unknown"]
Status = Literal["current", "past", "planned", "unconfirmed", "cancelled", "retracted"]


class Fact(BaseModel, frozen=True):
    """One edge for the half-open stretch of time `[valid_from, valid_to)`. A null `valid_to` means open.

    A bound's basis says whether it was `stated`, or whether the change is only `known_by` that time.
    An `unconfirmed` fact is a plan whose date has passed. A `negated` one is a denial: "has no children".
    """

    id: str
    subject: str
    relation: str
    object: str
    text: str
    subject_id: str
    object_id: str
    scope: str = ""
    negated: bool = False
    valid_from: datetime | None = None
    valid_from_precision: Precision | None = None
    valid_from_basis: Basis = "unknown"
    valid_to: datetime | None = None
    valid_to_precision: Precision | None = None
    valid_to_basis: Basis = "unknown"
    dates: str = ""  # the bounds in words, as precise as they were said: "since 2026-03"
    status: Status = "current"
    hidden: bool = False
    kind: Kind = "semantic"
    confidence: float = 1.0
    importance: float = 0.5
    sources: tuple[str, ...] = ()


class Episode(BaseModel, frozen=True):
    """One message, redacted. `speaker` is the name that came with it, if any."""

    id: str
    role: str
    text: str
    observed_at: datetime
    speaker: str | None = None
    session_id: str | None = None
    position: int = 0
    metadata: dict[str, JsonValue] = Field(default_factory=dict)


class Row(BaseModel, frozen=True):
    """One search result, or one line of a recalled block. `parts` holds what its score is made of."""

    id: str
    type: Literal["fact", "episode"]
    text: str
    score: float
    parts: dict[str, float]
    record: Fact | Episode


class Recall(BaseModel, frozen=True):
    """A dated block for the prompt, the rows in it, and its size."""

    block: str
    rows: list[Row]
    tokens: int


class Skipped(BaseModel, frozen=True):
    """Something in the input that was not used. `index` is the message's place in the call."""

    index: int
    reason: str


class Changes(BaseModel, frozen=True):
    """What a write did. `forget_requests` holds what the user asked to have forgotten; nothing was erased."""

    added: list[Fact] = Field(default_factory=list)
    closed: list[Fact] = Field(default_factory=list)
    confirmed: list[Fact] = Field(default_factory=list)
    revised: list[Fact] = Field(default_factory=list)
    retracted: list[Fact] = Field(default_factory=list)
    proposed: list[Fact] = Field(default_factory=list)  # as they will be once approved
    episode_ids: list[str] = Field(default_factory=list)
    skipped: list[Skipped] = Field(default_factory=list)
    forget_requests: list[str] = Field(default_factory=list)
    usage: dict[str, int] = Field(default_factory=dict)  # a language model's calls and tokens
    undo_id: str | None = None  # of a merge


class Job(BaseModel, frozen=True):
    """The messages of one call, stored and awaiting extraction. With nothing new to extract it is `done` at once."""

    id: str
    user_id: str
    state: Literal["pending", "failed", "done"]
    episode_ids: list[str] = Field(default_factory=list)
    skipped: list[Skipped] = Field(default_factory=list)
    error: str = ""


class Finding(BaseModel, frozen=True):
    """Something that `reflect` or `check` noticed, in a sentence, with the ids of what it is about."""

    kind: str
    text: str
    user_id: str
    ids: list[str] = Field(default_factory=list)


class Reflection(BaseModel, frozen=True):
    """What `reflect` merged, or in a dry run would merge, and what it leaves for a person to `review`."""

    merged: list[Finding] = Field(default_factory=list)
    review: list[Finding] = Field(default_factory=list)
    undo_id: str | None = None


class Answer(BaseModel, frozen=True):
    """An answer and the facts that bear it out. Only `answered` has values.

    `unknown` means never told, `none` no longer any, and `ambiguous` that a name fits several entities.
    """

    text: str
    status: Literal["answered", "unknown", "none", "ambiguous"]
    values: list[str] = Field(default_factory=list)
    facts: list[Fact] = Field(default_factory=list)
    source: Literal["graph", "model"] = "graph"
    rows: list[Row] = Field(default_factory=list)  # what a model's answer cites
    usage: dict[str, int] = Field(default_factory=dict)


class Stats(BaseModel, frozen=True):
    """Counts for one user, or for the whole store."""

    users: int = 0
    episodes: int = 0
    claims: int = 0
    entities: int = 0
    facts: int = 0
    open_facts: int = 0
    pending: int = 0  # episodes that await extraction
    failed: int = 0
    paused: bool = False
    usage: dict[str, int] = Field(default_factory=dict)
