"""A temporal knowledge-graph memory for AI assistants. What this file exports is the public API."""

from kg_memory.aio import AsyncMemory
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
from kg_memory.transfer.report import ImportReport

__all__ = [
    "Answer",
    "AsyncMemory",
    "Changes",
    "Config",
    "Episode",
    "ExtractionError",
    "Fact",
    "Finding",
    "ImportReport",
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
