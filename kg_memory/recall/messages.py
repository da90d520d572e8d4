"""One user's messages, ready to be searched."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from datetime import timedelta

import numpy as np

from kg_ingest.periods import wall
from kg_ingest.words import key, words
from kg_memory.recall.columns import grown
from kg_memory.recall.lexicon import Lexicon, terms
from kg_memory.recall.query import DAY, Span, spans
from kg_memory.recall.vectors import Vectors
from kg_memory.records import StoredEpisode
from kg_memory.results import Episode
from kg_memory.traces import PLACEHOLDERS

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_OBJECT_BYTES = 1800  # an episode and its row, without their text


class Messages:
    """Columns by slot. Slot 0 is no message: the turn before a session's first, and after its last."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, self.lexicon = vectors, Lexicon()
        self.slots: dict[str, int] = {}
        self.episodes: dict[int, Episode] = {}
        self.lines: dict[int, tuple[str, str, int]] = {}  # as last printed: the owner's name, the row, its tokens
        self.named: dict[str, list[int]] = {}  # speakers' numbers by each word of their names; 0 is the owner
        self._speakers: dict[str, int] = {"": 0}
        self._spans: dict[int, list[Span]] = {}
        self.count = 1
        self.alive = np.zeros(1, np.bool_)
        self.instant = np.zeros(1, np.float64)
        self.clock = np.zeros(1, np.float64)  # the speaker's own wall clock
        self.speaker = np.zeros(1, np.intp)
        self.assistant = np.zeros(1, np.bool_)
        self.asks = np.zeros(1, np.bool_)
        self.length = np.zeros(1, np.float32)
        self.telling = np.zeros(1, np.float32)  # how likely it is to hold something worth recalling, whatever is asked
        self._novelty = np.zeros(1, np.float32)
        self.before = np.zeros(1, np.intp)
        self.after = np.zeros(1, np.intp)
        self.sitting = np.zeros(1, np.intp)  # the first slot of the same session on the same day
        self._last: dict[str | None, int] = {}
        self._characters = 0
        vectors.reserve(1)

    def update(self, episodes: list[StoredEpisode], records: Mapping[str, bytes]) -> None:
        """`episodes` come in their order of arrival. One that is known already is replaced."""
        self._reserve(self.count + len(episodes))
        for stored in episodes:
            slot = self.slots.get(stored.id)
            if slot is not None:
                self._remove(slot, stored)
            if stored.state != "erased":
                self._put(slot or self._append(stored), stored.public(), new=slot is None)
                if stored.masks or stored.trimmed:  # with no word left it is not shown, though a restore may come
                    slot = self.slots[stored.id]
                    self.alive[slot] = any(map(str.isalnum, PLACEHOLDERS.sub("", self.episodes[slot].text)))
        self.vectors.put(
            {slot: record for id_, record in records.items() if self.alive[slot := self.slots.get(id_, 0)]}
        )

    def speaks_of(self, slot: int, asked: list[Span]) -> bool:
        """Whether it names one of these times, and not just some far longer stretch around it."""
        if slot not in self._spans:
            episode = self.episodes.get(slot)
            self._spans[slot] = spans(episode.text[:2000], episode.observed_at) if episode else []
        return any(
            first < end and start < last and last - first <= max(32 * DAY, end - start)
            for first, last in self._spans[slot]
            for start, end in asked
        )

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        return _OBJECT_BYTES * self.count + 2 * self._characters + self.vectors.size + self.lexicon.size

    def _append(self, episode: StoredEpisode) -> int:
        slot = self.slots[episode.id] = self.count
        self.count += 1
        self.sitting[slot] = slot
        if episode.role != "summary":
            previous, self._last[episode.session_id] = self._last.get(episode.session_id, 0), slot
            if previous and (episode.session_id or _same_call(self.episodes.get(previous), episode)):
                self.before[slot], self.after[previous] = previous, slot
                if self.clock[previous] // DAY == wall(episode.observed_at).timestamp() // DAY:
                    self.sitting[slot] = self.sitting[previous]
        return slot

    def _put(self, slot: int, episode: Episode, *, new: bool) -> None:
        text = episode.text
        self.episodes[slot], self.alive[slot] = episode, True
        self.instant[slot], self.clock[slot] = episode.observed_at.timestamp(), wall(episode.observed_at).timestamp()
        self.speaker[slot] = self._number(episode)
        self.assistant[slot], self.asks[slot], self.length[slot] = episode.role == "assistant", "?" in text, len(text)
        self._characters += len(text)
        first = int(self.sitting[slot])
        novelty = self.lexicon.add(slot, _terms(episode), first)
        if new:
            self._novelty[slot] = novelty
        # People tell their news early, in the first person, in words that the session has not had yet.
        self.telling[slot] = (
            0.24 * (self._novelty[slot] - 0.7)
            + 0.06 / (1 + slot - first)
            + 0.06 * (episode.role == "user" and bool(_FIRST_PERSON.search(text)))
            - 0.08 * text.rstrip().endswith("?")
            + 0.03 * (math.log(min(len(text), 600) + 20) - 5)
        )

    def _number(self, episode: Episode) -> int:
        if not episode.speaker:
            return 0 if episode.role == "user" else -1
        name = key(episode.speaker)
        if name not in self._speakers:
            self._speakers[name] = len(self._speakers)
            for word in set(words(name)):
                self.named.setdefault(word, []).append(self._speakers[name])
        return self._speakers[name]

    def _remove(self, slot: int, successor: StoredEpisode) -> None:
        if episode := self.episodes.pop(slot, None):
            self.lexicon.remove(slot, _terms(episode))
            self.lines.pop(slot, None)
            self._spans.pop(slot, None)
            self.alive[slot] = False
            self._characters -= len(episode.text)
            if successor.state == "erased":
                self.vectors.remove(slot)

    def _reserve(self, size: int) -> None:
        if size > len(self.alive):
            for name, column in list(vars(self).items()):
                if isinstance(column, np.ndarray):
                    setattr(self, name, grown(column, size))
        self.vectors.reserve(size)


def _same_call(earlier: Episode | None, later: Episode) -> bool:
    """With no session, only the messages of one call are known to follow each other."""
    if earlier is None or earlier.position >= later.position:
        return False
    return abs(later.observed_at - earlier.observed_at) < timedelta(hours=1)


def _terms(episode: Episode) -> list[str]:
    return terms(PLACEHOLDERS.sub(" ", episode.text))
