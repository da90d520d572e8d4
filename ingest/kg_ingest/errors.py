"""The root of the error tree, and the errors that reading text can raise."""


class KGMemoryError(Exception):
    """The root of every error that kg_memory raises."""


class InvalidInputError(KGMemoryError, ValueError):
    """The caller passed something that cannot be used. Nothing was written."""


class ModelUnavailableError(KGMemoryError):
    """A local model could not be downloaded or loaded."""


class ExtractionError(KGMemoryError):
    """An extractor failed on a message. This never means that the message holds no facts."""
