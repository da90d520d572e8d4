"""BM25 over one user's texts."""

from __future__ import annotations

import math
import re
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from kg_ingest.words import stem, words
from kg_memory.recall.columns import Scores, grown

K1, B = 1.2, 0.6
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d did
    didn do does doesn doing don for from had has have having he her here hers herself him himself his how i if in into
    is isn it its just ll m me more most my myself no nor not of off on once only or other our ours out over re s she
    should so some such t than that the their theirs them then there these they this those through to too until up us
    ve very was wasn we were what when where which while who whom whose why will with would you your yours
    yourself""".split()  # noqa: SIM905
)
# Scripts that put no space between words, or join particles to them: Thai to Khmer, kana, Han and Hangul.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
)


def terms(text: str) -> list[str]:
    """Stems without stop words. Unspaced scripts give each character and each pair of characters."""
    found = []
    for place, part in enumerate([text] if text.isascii() else _UNSPACED.split(text)):
        if place % 2:
            found += [*part, *map(str.__add__, part, part[1:])]
        else:
            found += [stem(word) for word in words(part) if word not in STOP_WORDS]
    return found


class Lexicon:
    """Documents are numbered by the caller. Taking one out leaves no trace in any score."""

    def __init__(self) -> None:
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        self._lengths = np.zeros(0, np.float32)
        self._documents = self._total = 0

    def add(self, slot: int, found: Sequence[str]) -> None:
        self._lengths = grown(self._lengths, slot + 1)
        self._lengths[slot] = len(found)
        self._documents += 1
        self._total += len(found)
        for term, count in Counter(found).items():
            posting = self._postings.get(term)
            if posting is None:
                posting = self._postings[term] = array("i"), array("i")
            posting[0].append(slot)
            posting[1].append(count)

    def remove(self, slot: int, found: Sequence[str]) -> None:
        """`found` is what the document was added with."""
        self._documents -= 1
        self._total -= len(found)
        for term in set(found):
            slots, counts = self._postings[term]
            place = slots.index(slot)
            del slots[place], counts[place]
            if not slots:
                del self._postings[term]

    def frequency(self, term: str) -> int:
        posting = self._postings.get(term)
        return len(posting[0]) if posting else 0

    def rarity(self, term: str) -> float:
        """Inverse document frequency, from 1 for a term in one document or none, to near 0 for one in all."""
        size = self._documents + 1
        return math.log((size + 1) / (max(self.frequency(term), 1) + 0.5)) / math.log((size + 1) / 1.5)

    def scores(self, weights: Mapping[str, float], size: int) -> Scores:
        """For each of `size` slots. A term that stands once in a document of average length adds its weight."""
        known = [(self._postings[term], weight) for term, weight in weights.items() if term in self._postings]
        scores = np.zeros(size, np.float32)
        if known:
            slots = np.frombuffer(b"".join(posting[0] for posting, _ in known), np.intc).astype(np.intp)
            counts = np.frombuffer(b"".join(posting[1] for posting, _ in known), np.intc).astype(np.float32)
            each = np.array([weight * (K1 + 1) for _, weight in known], np.float32)
            damping = self._lengths[slots] * (K1 * B * self._documents / self._total) + K1 * (1 - B)
            gains = each.repeat([len(posting[0]) for posting, _ in known]) * counts / (counts + damping)
            np.add.at(scores, slots, gains)
        return scores

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        return 300 * len(self._postings) + 9 * self._total
