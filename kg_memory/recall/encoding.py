"""Text as the vector record that a store keeps.

A record is a format byte (1), the CRC-32 of the embedder's name, the vectors' length as 16 bits, all little-endian,
and then one int8 vector for each piece of the text. Only a vector's direction counts, so no scale is kept.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kg_memory.errors import ModelUnavailableError
from kg_memory.recall.embedder import Embedder, LocalEmbedder

Codes = NDArray[np.int8]

PIECE_CHARS = 600
MAX_PIECES = 64  # the rest of a longer message is found by its words
_SHORT, _FRAGMENT, _TAIL = 160, 50, 30  # characters: too few to split, to stand alone, and to stand alone at the end
_UNRELATED = ("Where is the nearest bakery?", "The invoice is overdue.", "Whales migrate south.", "I twisted my knee.")
_FORMAT = 1
_HEADER = struct.Struct("<BIH")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def sentences(text: str, most: int = PIECE_CHARS) -> list[str]:
    """The sentences of a text. One of more than `most` characters is cut, between words if it has any."""
    found = []
    for sentence in _SENTENCE_END.split(text):
        at = 0
        while len(sentence) - at > most:
            space = sentence.rfind(" ", at + most // 2, at + most)
            end = space if space > 0 else at + most
            found.append(sentence[at:end])
            at = end
        found.append(sentence[at:])
    return [stripped for sentence in found if (stripped := sentence.strip())]


def pieces(text: str) -> list[str]:
    """One vector for a long message blurs all that it says, so it is cut into runs of whole sentences.

    One of middling length is kept whole and by the sentence too, since news is often an aside to some request.
    """
    said = sentences(text[: PIECE_CHARS * MAX_PIECES])
    found = _joined(said, lambda last, sentence: len(last) + len(sentence) < PIECE_CHARS)
    if _SHORT < len(text) <= PIECE_CHARS:
        parts = _joined(said, lambda last, sentence: len(last) < _FRAGMENT)
        parts = _joined(parts, lambda last, part: len(part) < _TAIL)
        found += parts if len(parts) > 1 else []
    return found[:MAX_PIECES]


def _joined(texts: list[str], joins: Callable[[str, str], bool]) -> list[str]:
    found: list[str] = []
    for text in texts:
        if found and joins(found[-1], text):
            found[-1] += " " + text
        else:
            found.append(text)
    return found


def quantized(vectors: NDArray[np.float32]) -> Codes:
    """Each row is scaled to use the whole range of int8."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    codes: Codes = np.rint(vectors * (127 / np.maximum(largest, 1e-30))).astype(np.int8)
    return codes


@dataclass(frozen=True)
class Probe:
    """A query's vector, and the cosine that this embedder gives to texts with nothing in common."""

    code: Codes
    baseline: float = 0.0


class Encoder:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.mark = zlib.crc32(embedder.name.encode())

    def codes(self, texts: Sequence[str]) -> Codes:
        """One row for each text."""
        given = self.embedder.embed(texts)
        fault = f"The embedder {self.embedder.name} must return one vector of finite numbers for each text."
        try:
            vectors = np.asarray(given, np.float32)
        except (TypeError, ValueError) as error:
            raise ModelUnavailableError(fault) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not 0 < vectors.shape[1] < 2**16:
            raise ModelUnavailableError(fault)
        if not np.isfinite(vectors).all():
            raise ModelUnavailableError(fault)
        return quantized(vectors)

    def probe(self, text: str) -> Probe:
        return Probe(self.codes([text])[0], self._baseline)

    @cached_property
    def _baseline(self) -> float:
        """Some models put all text within a narrow cone. The ranking's bars assume that unrelated text is near 0."""
        if isinstance(self.embedder, LocalEmbedder):
            return 0.0
        vectors = self.codes(_UNRELATED).astype(np.float32)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
        return float(np.clip((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean(), 0, 0.95))

    def records(self, texts: Mapping[str, str]) -> dict[str, bytes]:
        """A record for each text that is not blank."""
        split = {id_: found for id_, text in texts.items() if (found := pieces(text))}
        if not split:
            return {}
        codes = self.codes([piece for found in split.values() for piece in found])
        header, records, at = _HEADER.pack(_FORMAT, self.mark, codes.shape[1]), {}, 0
        for id_, found in split.items():
            records[id_] = header + codes[at : at + len(found)].tobytes()
            at += len(found)
        return records

    def wrote(self, record: bytes) -> bool:
        """Whether the record comes from this embedder. No other can be compared with its vectors."""
        return len(record) > _HEADER.size and _HEADER.unpack_from(record)[:2] == (_FORMAT, self.mark)


def unpack(record: bytes) -> tuple[int, bytes]:
    """The length of each vector, and the vectors end to end."""
    return _HEADER.unpack_from(record)[2], record[_HEADER.size :]
