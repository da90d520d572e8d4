"""BM25 over one user's texts."""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kg_ingest.words import stem, words
from kg_memory.recall.columns import Mask, Scores, Slots, best, grown

K1, B = 1.2, 0.6
_UNSEEN = 20  # documents taken to exist besides, so that a word in all of a new user's few is not worthless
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
    for place, part in enumerate([text] if text.isascii() else _UNSPACED.split(unicodedata.normalize("NFKC", text))):
        if place % 2:
            found += [*part, *map(str.__add__, part, part[1:])]
        else:
            found += [stem(word) for word in words(part) if word not in STOP_WORDS]
    return found


@dataclass(frozen=True)
class Matches:
    """`scores` is by slot. `slots` and `gains` list the documents of each term in turn, `sizes` of them."""

    scores: Scores
    slots: Slots
    gains: Scores
    sizes: list[int]

    def best(self, count: int, allowed: Mask | None) -> Slots:
        """About `count` of the best slots, each once for every term that it has."""
        slots = self.slots if allowed is None else self.slots[allowed[self.slots]]
        return slots[best(self.scores[slots], count * min(len(self.sizes), 2))]

    def by_term(self, places: Slots, width: int) -> Scores:
        """Each term's gains as a row, with a slot's in the column that `places` gives. Column 0 stays empty."""
        table = np.zeros((max(1, len(self.sizes)), width), np.float32)
        table[np.arange(len(self.sizes)).repeat(self.sizes), places[self.slots]] = self.gains
        table[:, 0] = 0
        return table


class Lexicon:
    """Documents are numbered by the caller. Taking one out leaves no trace in any score."""

    def __init__(self) -> None:
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        self._lengths = np.zeros(0, np.float32)
        self._documents = self._total = 0

    def add(self, slot: int, found: Sequence[str], recent: int = 0) -> float:
        """Returns the share of its terms that are new since the document in slot `recent`."""
        self._lengths = grown(self._lengths, slot + 1)
        self._lengths[slot] = len(found)
        self._documents += 1
        self._total += len(found)
        counts, new = Counter(found), 0
        for term, count in counts.items():
            posting = self._postings.get(term)
            if posting is None:
                posting = self._postings[term] = array("i"), array("i")
            new += not posting[0] or posting[0][-1] < recent
            posting[0].append(slot)
            posting[1].append(count)
        return new / (len(counts) + 1)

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

    def match(self, found: Sequence[str], size: int) -> Matches:
        """BM25 over `size` slots. A rare term adds about 1, over the root of what all of the terms could add."""
        postings = [self._postings[term] for term in found if term in self._postings]
        sizes = [len(posting[0]) for posting in postings]
        rarities = [self._rarity(holders) for holders in sizes]
        scale = (K1 + 1) / math.sqrt(max(1, sum(rarities) + len(found) - len(postings)))
        slots = np.frombuffer(b"".join(posting[0] for posting in postings), np.intc).astype(np.intp)
        counts = np.frombuffer(b"".join(posting[1] for posting in postings), np.intc).astype(np.float32)
        damping = self._lengths[slots] * (K1 * B * self._documents / max(1, self._total)) + K1 * (1 - B)
        gains = (
            np.array([scale * rarity for rarity in rarities], np.float32).repeat(sizes) * counts / (counts + damping)
        )
        scores = np.zeros(size, np.float32)
        np.add.at(scores, slots, gains)
        return Matches(scores, slots, gains, sizes)

    def _rarity(self, holders: int) -> float:
        """Inverse document frequency: 1 for a term in one document, and less the more hold it."""
        size = self._documents + _UNSEEN
        return math.log(size / (holders + 0.5)) / math.log(size / 1.5)

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        return 300 * len(self._postings) + 9 * self._total
