"""What the stores keep. Episodes and log entries are the truth; entities and edges are computed from them."""

from __future__ import annotations

import hashlib
import json
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from kg_ingest.claims import Claim, Kind
from kg_ingest.periods import Period, Precision, wall
from kg_memory.results import Basis, Episode, Fact, Status


def make_id(prefix: str, *parts: object) -> str:
    """A stable id that holds none of its parts' words."""
    return prefix + hashlib.blake2b(json.dumps(parts, default=str).encode(), digest_size=10).hexdigest()


class StoredEpisode(Episode, frozen=True):
    """An episode with its place in the extraction queue. An `erased` one is a tombstone with no content."""

    state: Literal["done", "pending", "failed", "erased"] = "done"
    error: str = ""
    job: str = ""  # the same for the messages of one call
    seq: int = 0  # arrival order
    trimmed: bool = False  # part of it was forgotten, so its claims cannot be extracted again
    asks_to_forget: bool = False
    masks: tuple[tuple[int, int], ...] = ()  # spans of facts that are hidden, or that await approval
    sources: tuple[str, ...] = ()  # for a summary, the episodes that it was written from

    def tombstone(self) -> StoredEpisode:
        """Only the id and the place, which keep the same message from being stored again."""
        place = {name: getattr(self, name) for name in ("id", "observed_at", "session_id", "position", "seq")}
        return StoredEpisode(**place, role="user", text="", state="erased")

    def public(self) -> Episode:
        """The episode as every read gives it, with its hidden spans masked."""
        pieces, at = [], 0
        for start, end in sorted(self.masks):
            if start >= at:
                pieces += [self.text[at:start], "[hidden]"]
            at = max(at, end)
        fields = {name: getattr(self, name) for name in Episode.model_fields}
        return Episode.model_construct(**{**fields, "text": "".join([*pieces, self.text[at:]])})


class Control(BaseModel, frozen=True):
    """A user's decision. `targets` are claim ids; for a merge they are entity ids, the one to keep first.

    `reword` gives its other targets the relation of the first. `strike` takes away the fact that its targets give, and
    leaves them to place its neighbours. `group` is the id by which `undo` finds it.
    """

    action: Literal["hide", "restore", "merge", "reword", "strike"]
    targets: tuple[str, ...]
    group: str = ""


class Entry(BaseModel, frozen=True):
    """One line of a user's log: a claim or a control. With neither, it is the tombstone of a forgotten claim."""

    id: str
    observed_at: datetime  # in the speaker's own offset
    recorded_at: datetime
    seq: int = 0  # arrival order, which breaks ties in `observed_at`
    claim: Claim | None = None
    control: Control | None = None
    episode_id: str | None = None
    session_id: str | None = None
    speaker: str | None = None
    extractor: str = ""  # its version; empty for what was added by hand
    awaiting: bool = False  # counts for nothing until it is approved

    def tombstone(self) -> Entry:
        return Entry(id=self.id, observed_at=self.observed_at, recorded_at=self.recorded_at, seq=self.seq)


class Entity(BaseModel, frozen=True):
    """A node in one user's graph. One that has no name of its own is called by its role: "Maya's sister"."""

    id: str
    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()  # what it has been called: "dog", "greyhound"
    named: bool = True
    words: tuple[str, ...] = ()  # the stems of its names and nouns, by which the stores find it


class Bound(BaseModel, frozen=True):
    """One end of an edge. The change lies somewhere from `at` to `latest` if stated, else at or before `at`."""

    at: datetime
    latest: datetime
    effective: datetime  # from when a read treats the change as made
    precision: Precision
    basis: Basis
    said: Period | None = None
    planned: bool = False  # foretold, and not spoken of since

    def iso(self) -> str:
        return (self.said or Period.around(self.at)).iso()


class Edge(BaseModel, frozen=True):
    """A fact as stored. Nothing in it depends on today: `status` and `fact` take the reader's date."""

    id: str
    timeline: str  # the unit that is recomputed as one
    order: int = 0  # place on its timeline, which undated facts have too
    placed: bool = True  # false when that place is only a default
    subject_id: str
    subject: str
    relation: str
    scope: str = ""
    object_id: str
    object: str
    object_type: str = ""
    text: str  # in the present tense
    past_text: str
    label: str = ""
    details: tuple[tuple[str, str], ...] = ()
    cues: tuple[str, ...] = ()
    start: Bound | None = None
    end: Bound | None = None
    state: Literal["held", "intended", "cancelled", "retracted"] = "held"  # intended: a plan with no date
    negated: bool = False
    never: bool = False  # the denial covers all the past too
    succeeded: bool = False  # closed by the next value
    witnessed: bool = True  # spoken of while it held, and not only afterwards
    hidden: bool = False
    kind: Kind = "semantic"
    confidence: float = 1.0
    importance: float = 0.5
    claim_ids: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    closed_by: str | None = None  # the claim that closed, cancelled or retracted it
    first_said: datetime
    last_said: datetime

    @property
    def valid_from(self) -> datetime | None:
        return self.start.at if self.start else None

    @property
    def valid_to(self) -> datetime | None:
        return self.end.at if self.end else None

    def status(self, now: datetime) -> Status:
        """`now` is an aware instant in the reader's zone."""
        if self.state != "held":
            return "planned" if self.state == "intended" else self.state
        if self.start and not _passed(self.start, now):
            return "planned"
        if self.end and _passed(self.end, now):
            return "unconfirmed" if self.kind == "episodic" and self.end.planned else "past"
        return "unconfirmed" if self.start and self.start.planned else "current"

    def holds(self, now: datetime) -> bool:
        """Whether `get_all` lists it. An event that has happened stays true, so it is listed too."""
        status = self.status(now)
        return status in ("current", "unconfirmed") or (status == "past" and self.kind == "episodic")

    def overlaps(self, period: Period) -> bool:
        """Whether it is known to have held at some time in `period`."""
        if self.state != "held":
            return False
        if self.start is None:  # all that is known is that it held just before a stated end
            said = self.end.said if self.end else None
            return said is not None and said.start <= period.end and period.start < said.end
        if self.start.at >= period.end:
            return False
        if self.end is None or self.end.at > period.start:
            return True
        # A coarse end leaves doubt. The successor has the benefit of it, unless the period is as coarse.
        return self.end.latest > period.start and (not self.succeeded or period.end >= self.end.latest)

    def dates(self, now: datetime) -> str:
        """The bounds in words, with no more precision than was said."""
        start, end = self.start, self.end
        if self.kind == "episodic":
            if not start or start.basis != "stated":
                return f"by {start.iso()}" if start else ""
            return start.iso() if not end or end.iso() == start.iso() else f"{start.iso()} to {end.iso()}"
        words = []
        if start:
            lead = "from" if end or not _passed(start, now) else "since"
            words.append(f"{lead if start.basis == 'stated' else 'by'} {start.iso()}")
        if end:
            words.append(f"until {end.iso()}" if end.basis == "stated" else f"ended by {end.iso()}")
        return (", " if end and end.basis != "stated" else " ").join(words)

    def fact(self, now: datetime) -> Fact:
        status = self.status(now)
        over = status == "past" or (self.kind == "episodic" and status not in ("planned", "cancelled"))
        return Fact(
            id=self.id,
            subject=self.subject,
            relation=self.relation,
            object=self.object,
            text=self.past_text if over else self.text,
            subject_id=self.subject_id,
            object_id=self.object_id,
            scope=self.scope,
            negated=self.negated,
            valid_from=self.valid_from,
            valid_from_precision=self.start.precision if self.start else None,
            valid_from_basis=self.start.basis if self.start else "unknown",
            valid_to=self.valid_to,
            valid_to_precision=self.end.precision if self.end else None,
            valid_to_basis=self.end.basis if self.end else "unknown",
            dates=self.dates(now),
            status=status,
            hidden=self.hidden,
            kind=self.kind,
            confidence=self.confidence,
            importance=self.importance,
            sources=self.sources,
        )


def _passed(bound: Bound, now: datetime) -> bool:
    # A plan waits for the reader's calendar. What has been reported as done is done in every zone.
    return bound.effective <= (wall(now) if bound.planned else max(now, wall(now)))
