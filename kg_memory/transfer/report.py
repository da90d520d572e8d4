"""What an import returns."""

from __future__ import annotations

from pydantic import BaseModel, Field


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
