"""What a query names: words, a meaning, speakers, entities and dates."""

from __future__ import annotations

from dataclasses import dataclass

from kg_ingest.periods import Period
from kg_ingest.words import words
from kg_memory.recall.encoding import Codes
from kg_memory.recall.lexicon import terms

MAX_CHARS = 2000


@dataclass(frozen=True)
class Query:
    text: str
    code: Codes
    words: list[str]
    terms: list[str]
    periods: list[Period]


def clipped(text: str) -> str:
    """A long message is searched by its two ends, where the request usually stands."""
    return text if len(text) <= MAX_CHARS else f"{text[: MAX_CHARS // 2]} {text[-MAX_CHARS // 2 :]}"


def read(text: str, code: Codes) -> Query:
    return Query(text, code, words(text), list(dict.fromkeys(terms(text))), [])
