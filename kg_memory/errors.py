"""One error tree. Errors of lower libraries are translated where those libraries are called."""

from kg_ingest.errors import ExtractionError, InvalidInputError, KGMemoryError, ModelUnavailableError

__all__ = [
    "ExtractionError",
    "InvalidInputError",
    "JobTimeoutError",
    "KGMemoryError",
    "ModelUnavailableError",
    "NotFoundError",
    "StoreError",
]


class NotFoundError(KGMemoryError, LookupError):
    """This user has nothing with that id."""


class StoreError(KGMemoryError):
    """The store cannot be reached, opened or written. A failed write leaves nothing behind."""


class JobTimeoutError(KGMemoryError, TimeoutError):
    """`flush` ran out of time. The jobs are still stored, and go on."""
