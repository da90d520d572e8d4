"""Time phrases in English text."""

from kg_ingest.dates.annotation import resolve_relative
from kg_ingest.dates.finder import find_times
from kg_ingest.dates.phrases import Reading, Tense, TimePhrase

__all__ = ["Reading", "Tense", "TimePhrase", "find_times", "resolve_relative"]
