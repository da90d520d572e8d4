"""What the engine asks of a language model. Nothing here is built unless a model has been named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from kg_ingest.catalogue import Catalogue
from kg_ingest.extractor import Extraction, FailedCallError, Turn
from kg_ingest.llm.client import Client
from kg_ingest.llm.extractor import ModelExtractor
from kg_memory.config import Config
from kg_memory.errors import InvalidInputError, ModelUnavailableError
from kg_memory.llm import answering, decision
from kg_memory.results import Answer, Recall
from kg_memory.view import View

ANSWER_BUDGET = 2000  # tokens of recalled block behind a written answer


def connect(config: Config) -> Client:
    if not config.llm_model:
        raise InvalidInputError("This needs a language model. Name one in llm_model, or in KG_MEMORY_LLM_MODEL.")
    key = config.llm_api_key.get_secret_value() if config.llm_api_key else None
    return Client(config.llm_model, config.llm_base_url, key, config.llm_timeout)


class LanguageModel:
    """An `Extractor` that can also place claims among stored facts, and write answers."""

    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self._client = connect(config)
        self._extractor = ModelExtractor(catalogue, self._client, summaries=config.llm_summaries)
        self.version = self._extractor.version

    def extract(self, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
        """Raises `FailedCallError`, which holds the usage so far."""
        return self._extractor.extract(turns, context)

    def decide(
        self, view: View, turns: Sequence[Turn], found: Extraction, search: decision.Search, before: int = 0
    ) -> Extraction:
        """`found`, with the claims that the rules cannot place pinned to stored facts. Raises as `extract` does.

        For turns that are read again, `before` is the `seq` of the first: what arrived from then on does not count.
        """
        view = decision.as_it_stood(view, before) if before else view
        return decision.decide(view, turns, found, search, self._client)

    def answer(self, view: View, question: str, recalled: Recall, usage: Counter[str]) -> Answer | None:
        """An answer that cites recalled rows, or None if they hold none. Raises `ModelUnavailableError`."""
        try:
            return answering.write_answer(view, question, recalled, self._client, usage)
        except FailedCallError as error:
            raise ModelUnavailableError(str(error)) from None

    def close(self) -> None:
        self._client.close()
