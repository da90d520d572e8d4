"""What the engine asks of a language model. Nothing here is built unless a model has been named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from kg_ingest.catalogue import Catalogue
from kg_ingest.extractor import Extraction, Turn
from kg_memory.config import Config
from kg_memory.results import Answer, Recall, Row
from kg_memory.view import View

ANSWER_BUDGET = 2000  # tokens of recalled block behind a written answer


class LanguageModel:
    """An `Extractor` that can also place claims among stored facts, and write answers."""

    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self.version = f"llm-1/{config.llm_model}"

    def extract(self, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
        """Raises `FailedCallError`, which holds the usage so far."""
        raise NotImplementedError

    def decide(
        self, view: View, turns: Sequence[Turn], found: Extraction, search: Callable[[str], list[Row]]
    ) -> Extraction:
        """`found`, with the claims that the rules cannot place pinned to stored facts. Raises as `extract` does."""
        raise NotImplementedError

    def answer(self, view: View, question: str, recalled: Recall, usage: Counter[str]) -> Answer | None:
        """An answer that cites recalled rows, or None if they hold none. Raises `ModelUnavailableError`."""
        raise NotImplementedError

    def close(self) -> None:
        pass
