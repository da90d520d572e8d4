"""A small network that marks the facts in a message, or the parts of a question. `training/` makes it."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from itertools import pairwise
from math import prod

import numpy as np
from numpy.typing import NDArray

from kg_ingest.inference import open_session

Span = tuple[int, int]
Hint = tuple[Span, str]  # what the rules make of these words
Scores = NDArray[np.float32]

MOST_WORDS = 100  # read at once, marks included
_MOST_PIECES = 4  # of one word
_LONGEST_ROLE = 8  # words
_BREAKS = frozenset(",;:!?()")
_TRAINED_IN = 2025  # the present of its examples
_YEAR = re.compile(r"(?<![\w£$€.,])(?:19|20)[0-9][0-9](?![0-9])")
_OPEN, _CLOSE, _UNKNOWN = 101, 102, 100


@dataclass(frozen=True)
class Label:
    """One fact or question, as `training/LABELS.md` describes it. Spans are offsets into the text."""

    relation: str
    scope: str
    mode: str  # a fact's aspect, or what a question asks
    value: Span | None
    roles: dict[str, Span]
    flags: frozenset[str]
    odds: dict[str, float]  # of each relation, whatever its scope
    presence: float  # how likely it is that these words are a value at all
    modes: dict[str, float]  # the odds of each
    subject_odds: float

    @property
    def sureness(self) -> float:
        return prod((self.presence, self.odds[self.relation], self.modes[self.mode], self.subject_odds))


@dataclass(frozen=True)
class Labelling:
    labels: list[Label]
    presence: dict[Span, float]  # of every word that was read
    _text: str
    _heads: list[Scores]

    def of_words(self, span: Span, preferred: Callable[[str], bool]) -> Label | None:
        """The label that the likeliest word in the span would have, however unlikely it is to have one."""
        words = [(0, 0), *self.presence]
        inside = [place for place, word in enumerate(words) if span[0] < word[1] and word[0] < span[1]]
        if not inside:
            return None
        best = max(inside, key=lambda place: (preferred(self._text[slice(*words[place])]), self.presence[words[place]]))
        return _label(self._text, words, [head[best] for head in self._heads], [best], self.presence[words[best]])


def label_message(text: str, window: Span, hints: Sequence[Hint], year: int = _TRAINED_IN) -> Labelling:
    """`year` is the one in which it was said."""
    words, (tags, *heads) = _network().run(_as_in_training(text, year), window, hints, asking=False)
    inside = 1 - tags[:, 0]
    runs: list[list[int]] = []
    for place in range(1, len(words)):
        continues = bool(runs) and runs[-1][-1] == place - 1 and tags[place, 2] > tags[place, 1] / 2
        if continues and inside[place] > inside[runs[-1][0]] / 2:
            runs[-1].append(place)
        elif inside[place] > 0.3:
            runs.append([place])
    labels = [_label(text, words, [head[run].mean(0) for head in heads], run, inside[run].max()) for run in runs]
    return Labelling(labels, dict(zip(words[1:], inside[1:].tolist(), strict=True)), text, heads)


def label_question(text: str, year: int = _TRAINED_IN) -> Label:
    words, (_, *heads) = _network().run(_as_in_training(text, year), (0, len(text)), (), asking=True)
    return _label(text, words, [head[0] for head in heads], [], 1.0)


def _as_in_training(text: str, year: int) -> str:
    """The network's present never moves, so each year is shown to it as far from that as it is from the speaker's."""
    return _YEAR.sub(lambda found: f"{(int(found[0]) - year + _TRAINED_IN) % 10_000:04}", text)


def _label(text: str, words: list[Span], heads: list[Scores], run: list[int], presence: float) -> Label:
    """`run` holds the places of the value's words. A question has none, and points to its value."""
    relations, modes, flags, pointers = heads
    classes = _network().classes
    odds: dict[str, float] = {}
    for name, chance in zip(classes["relations"], relations.tolist(), strict=True):
        odds[name.partition(":")[0]] = odds.get(name.partition(":")[0], 0) + chance
    relation = max(odds, key=odds.__getitem__)
    ranked = (classes["relations"][place].partition(":") for place in np.argsort(-relations))
    ends = dict(zip(classes["pointers"], pointers.reshape(-1, 2, len(words)), strict=True))
    roles = {role: _span(text, words, *pair) for role, pair in ends.items() if pair[0][0] < 0.5}
    no_subject = float(ends["s"][0][0])
    pointed = roles.pop("value", None)
    return Label(
        relation,
        next(scope for name, _, scope in ranked if name == relation),
        classes["modes"][modes.argmax()],
        (words[run[0]][0], words[run[-1]][1]) if run else pointed,
        roles,
        frozenset(flag for flag, chance in zip(classes["flags"], flags, strict=True) if chance > 0.5),
        odds,
        float(presence),
        dict(zip(classes["modes"], modes.tolist(), strict=True)),
        max(no_subject, 1 - no_subject),
    )


def _span(text: str, words: list[Span], first: Scores, last: Scores) -> Span:
    """The likeliest few words that no comma or the like runs through. The stop in "Dr. Rao" is none."""
    stops = [text[start : end + 1] == ". " and start - before > 4 for (before, _), (start, end) in pairwise(words)]
    part = np.cumsum([stop or text[start:end] in _BREAKS for stop, (start, end) in zip(stops, words[1:], strict=True)])
    chances = np.tril(np.triu(np.outer(first[1:], last[1:]) * (part[:, None] == part)), _LONGEST_ROLE - 1)
    opens, closes = np.unravel_index(chances.argmax(), chances.shape)
    return words[opens + 1][0], words[closes + 1][1]


class _Network:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        self._session = open_session(resources.files("kg_ingest.data").joinpath("labeller.onnx").read_bytes())
        kept = self._session.get_modelmeta().custom_metadata_map
        self.classes = json.loads(kept["classes"])
        self._hints = {name: place for place, name in enumerate(self.classes["hints"])}
        self._word = re.compile(self.classes["word"])
        self._tokenizer = Tokenizer.from_str(kept["tokenizer"]).compile()
        self._pieces = lru_cache(maxsize=20_000)(self._split)

    def _split(self, word: str) -> list[int]:
        return self._tokenizer.encode(word.encode(errors="replace").decode()).ids[1:-1] or [_UNKNOWN]

    def run(self, text: str, window: Span, hints: Sequence[Hint], *, asking: bool) -> tuple[list[Span], list[Scores]]:
        """The words, the first of which stands for the whole text, and each head's probabilities for each."""
        words = [(0, 0), *(word.span() for word in self._word.finditer(text, *window))][: MOST_WORDS + 1]
        pieces, firsts, lasts = [_OPEN], [0], [0]
        for first, last in words[1:]:
            firsts.append(len(pieces))
            pieces += self._pieces(text[first:last][:50])[:_MOST_PIECES]
            lasts.append(len(pieces) - 1)
        feed = {"pieces": [[*pieces, _CLOSE]], "asking": [int(asking)], "firsts": [firsts], "lasts": [lasts]}
        hinted = np.zeros((1, len(pieces) + 1, len(self._hints)), np.float32)
        starts, ends = zip(*words, strict=True)
        for (start, end), name in hints:
            first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
            if name in self._hints and first <= last:
                hinted[0, firsts[first] : lasts[last] + 1, self._hints[name]] = 1
        arrays = {name: np.array(rows, np.int64) for name, rows in feed.items()}
        scores = self._session.run(None, arrays | {"hints": hinted})
        tags, relations, modes, flags, pointers = (batch[0] for batch in scores)
        return words, [
            _softmax(tags),
            _softmax(relations),
            _softmax(modes),
            1 / (1 + np.exp(-flags)),
            _softmax(pointers),
        ]


@cache
def _network() -> _Network:
    return _Network()


def _softmax(scores: Scores) -> Scores:
    raised: Scores = np.exp(scores - scores.max(-1, keepdims=True))
    raised /= raised.sum(-1, keepdims=True)
    return raised
