"""The one interface between the engine and whatever turns messages into claims."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from kg_ingest.claims import Claim
from kg_ingest.errors import ExtractionError


@dataclass(frozen=True)
class Turn:
    """One redacted message. `observed_at` is in the speaker's own offset; `speaker` is empty for the owner."""

    role: str
    text: str
    observed_at: datetime
    speaker: str = ""


@dataclass
class Extraction:
    """What was found in the turns of one call. Keys and pairs hold an index into those turns."""

    claims: dict[int, list[Claim]] = field(default_factory=dict)
    forget_requests: list[tuple[int, str]] = field(default_factory=list)
    dropped: list[tuple[int, str]] = field(default_factory=list)  # with the reason
    summary: str = ""
    usage: dict[str, int] = field(default_factory=dict)  # calls, input_tokens, output_tokens


class FailedCallError(ExtractionError):
    """A language model failed. `usage` holds what had been spent by then."""

    def __init__(self, message: str, usage: Mapping[str, int] | None = None) -> None:
        super().__init__(message)
        self.usage = dict(usage or {})


class Extractor(Protocol):
    version: str

    def extract(self, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
        """Claims for `turns`, all of one session. `context` holds the turns just before them, and yields none.

        Raises `ExtractionError` when it fails.
        """
        ...
