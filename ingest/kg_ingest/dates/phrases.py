"""What the date reader returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from kg_ingest.periods import Period

Tense = Literal["past", "future"]
Role = Literal["at", "since", "until", "range", "before", "after", "by", "duration", "recurring"]
Unit = Literal["year", "month", "week", "day", "hour", "minute"]


@dataclass(frozen=True)
class Reading:
    """`last` is the second date of a range. With `inclusive`, the date that ends it is the last on which it held."""

    first: Period
    last: Period | None = None
    inclusive: bool = False


@dataclass(frozen=True)
class TimePhrase:
    """A stretch of text that names a time, with its leading preposition: "since 2019", "for three years".

    "On Monday" has two readings, between which the clause's tense chooses; "yesterday" has the same one twice.
    A duration reads back from now in the past, and on from now in the future. A recurring time has no reading.
    """

    start: int
    end: int
    role: Role
    lead: str = ""  # the preposition as said, in lower case: "as of"
    past: Reading | None = None
    future: Reading | None = None
    nearest: Tense = "past"  # the likelier reading where there is no tense to go by
    length: tuple[float, Unit] | None = None  # of a duration
    has_year: bool = True  # false for "June 18" and "in March"
    has_date: bool = True  # false for a time of day alone

    def reading(self, tense: Tense | None = None) -> Reading | None:
        return self.future if (tense or self.nearest) == "future" else self.past
