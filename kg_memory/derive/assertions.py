"""A claim once its mentions have been resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from kg_ingest.claims import Aspect, Claim
from kg_ingest.periods import Period, wall
from kg_memory.records import Entry

POSITIVE = frozenset({Aspect.HOLDS, Aspect.BEGAN, Aspect.HELD, Aspect.FORMER})
UNDOING = frozenset({Aspect.ENDED, Aspect.CANCELLED, Aspect.NEVER, Aspect.DENIED, Aspect.FORMER})
PRESENT = frozenset({Aspect.HOLDS, Aspect.BEGAN})
DATED = ("due_on", "scheduled_for")


@dataclass(frozen=True, slots=True)
class Assertion:
    """One claim may give several: "X replaced Y" ends Y and begins X. Their ids are the claim's, then `id~1` and on.

    The fields are those of `Claim`, with entity ids for mentions. An object of `None` stands for every value.
    """

    id: str
    entry: Entry = field(compare=False)
    claim: Claim = field(compare=False)  # the one whose wording it takes
    subject: str
    relation: str
    scope: str
    object: str | None
    aspect: Aspect
    start: Period | None = None
    end: Period | None = None
    during: Period | None = None
    last_day: bool = False
    planned: bool = False
    also: bool = False
    instead: bool = False
    correction: bool = False
    lifts: bool = field(default=False, kw_only=True)  # it ends or retracts a denial
    replaces: str | None = None
    before: str | None = None
    after: str | None = None

    @property
    def said(self) -> datetime:
        """On the speaker's wall clock, which is the clock of stated dates too."""
        return wall(self.entry.observed_at)

    @property
    def turn(self) -> tuple[datetime, int]:
        """The order in which things were said."""
        return self.entry.observed_at, self.entry.seq
