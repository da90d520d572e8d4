"""What an import returns."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from kg_memory.arguments import storable

STORED = "already stored"
UNUSABLE = "could not be used"
_MOST_PROBLEMS = 1000
_MOST_NOTES = 50


class ImportReport(BaseModel, frozen=True):
    """What an import did. `read` is `new` plus all that is counted, by reason, in `skipped`.

    `learned` and `closed` count facts; a dry run extracts nothing, and leaves them 0. `problems` names the place
    and the fault of the first thousand records that could not be used, and `notes` says what was assumed.
    """

    formats: list[str] = Field(default_factory=list)
    read: int = 0
    new: int = 0
    learned: int = 0
    closed: int = 0
    skipped: dict[str, int] = Field(default_factory=dict)
    problems: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    model_calls: int = 0  # made, or in a dry run the least that would be made


@dataclass
class Tally:
    """A report as it grows."""

    formats: dict[str, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    new: int = 0
    model_calls: int = 0

    def note(self, text: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes[storable(text)] = None

    def problem(self, text: str) -> None:
        self.skipped[UNUSABLE] += 1
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(storable(text.removesuffix(".") + "."))

    def report(self, learned: int, closed: int) -> ImportReport:
        return ImportReport(
            formats=list(self.formats),
            read=self.new + self.skipped.total(),
            new=self.new,
            learned=learned,
            closed=closed,
            skipped={storable(reason): count for reason, count in self.skipped.most_common() if count},
            problems=self.problems,
            notes=list(self.notes),
            model_calls=self.model_calls,
        )
