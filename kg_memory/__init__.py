"""A temporal knowledge-graph memory for AI assistants. What this file exports is the public API."""

from kg_memory.config import Config
from kg_memory.errors import (
    ExtractionError,
    InvalidInputError,
    JobTimeoutError,
    KGMemoryError,
    ModelUnavailableError,
    NotFoundError,
    StoreError,
)
from kg_memory.memory import Memory
from kg_memory.results import Answer, Changes, Episode, Fact, Finding, Job, Recall, Reflection, Row, Stats

__all__ = [
    "Answer",
    "Changes",
    "Config",
    "Episode",
    "ExtractionError",
    "Fact",
    "Finding",
    "InvalidInputError",
    "Job",
    "JobTimeoutError",
    "KGMemoryError",
    "Memory",
    "ModelUnavailableError",
    "NotFoundError",
    "Recall",
    "Reflection",
    "Row",
    "Stats",
    "StoreError",
]
