"""Labelled examples as tensors, a little different in each epoch."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from labels import FLAGS, RELATIONS, Example, Label, Span
from network import MODES, POINTERS

WORD = r"\w+|\S"
IGNORED = -100
_MOST_WORDS = 100
_PIECES_IN_BATCH = 800
_SWAPPED, _JOINED, _UNHINTED, _DICTATED = 0.3, 0.08, 0.2, 0.05  # shares of examples
_MASKED, _MISTYPED = 0.035, 0.02  # shares of words
_OF_WORDS = ("time", "name", "quoted", "role", "one of", "noun for", "subject")
_OPEN, _CLOSE, _MASK = 101, 102, 103
# Values of these relations fit each other's sentences.
_SWAPPABLE = (
    *("lives_in", "born_in", "grew_up_in", "visit", "works_at", "works_as", "works_on", "has_client", "studies_at"),
    *("owns:", "uses", "subscribes_to", "allergic_to", "takes", "speaks", "plays_for", "volunteers_at"),
)
_NAMED = ("has_", "reports_to", "lives_with")  # and so do these, where a role stands beside the name

Pieces = Callable[[str], list[int]]


@dataclass
class Encoded:
    pieces: list[int]
    asking: bool
    firsts: list[int]
    lasts: list[int]
    tags: list[int]
    hints: list[tuple[int, int, int]]  # first piece, last piece, which
    rows: list[tuple[int, float, int, int, list[float], list[int]]]  # word, weight, relation, mode, flags, pointers


def varied(messages: list[Example], chance: random.Random) -> Iterator[Example]:
    """Some messages get another's value, so that no name is learned by heart, and some get a second message."""
    values = defaultdict(list)
    for example in messages:
        for label in filter(_is_swappable, example.labels):
            values[label.relation].append(example.text[slice(*label.value)])
    for example in messages:
        for place, label in enumerate(example.labels):
            if _is_swappable(label) and chance.random() < _SWAPPED:
                example = _swapped(example, example.labels[place].value, chance.choice(values[label.relation]))
        other = chance.choice(messages)
        if chance.random() < _JOINED and len(example.text) + len(other.text) < 200:
            head = example.text + (" " if example.text[-1] in ".?!" else ". ")
            other = _moved(other, head + other.text, len(head).__add__)
            example = Example(other.text, example.labels + other.labels, example.hints + other.hints)
        if chance.random() < _UNHINTED:  # so that it also learns to read what the rules cannot
            example = replace(example, hints=[hint for hint in example.hints if hint[1].startswith(_OF_WORDS)])
        yield example


def _is_swappable(label: Label) -> bool:
    named = label.relation.startswith(_NAMED) and label.relation != "has_condition" and "k" in label.roles
    return (named or label.relation.startswith(_SWAPPABLE)) and label.flags.isdisjoint(("bare", "fix"))


def _swapped(example: Example, span: Span, value: str) -> Example:
    start, end = span
    edges = [at for label in example.labels for role in label.roles.values() for at in role]
    if example.text.lower().count(example.text[start:end].lower()) > 1 or any(start < at < end for at in edges):
        return example
    growth = len(value) - (end - start)
    hints = [
        ((start if start < first < end else first, end if start < last < end else last), name)
        for (first, last), name in example.hints
    ]
    text = example.text[:start] + value + example.text[end:]
    return _moved(replace(example, hints=hints), text, lambda at: at + growth * (at >= end))


def _moved(example: Example, text: str, move: Callable[[int], int]) -> Example:
    def to(span: Span) -> Span:
        return move(span[0]), move(span[1])

    labels = [
        replace(label, value=to(label.value), roles={role: to(span) for role, span in label.roles.items()})
        for label in example.labels
    ]
    return Example(text, labels, [(to(span), name) for span, name in example.hints])


def encode(
    example: Example, asking: bool, pieces_of: Pieces, hints: list[str], chance: random.Random | None = None
) -> Encoded:
    words = list(re.finditer(WORD, example.text))[:_MOST_WORDS]
    if chance and chance.random() < _DICTATED:
        words = [word for word in words if word[0] not in ",.?!"]
    found = Encoded([_OPEN], asking, [0], [0], [IGNORED] + [IGNORED if asking else 0] * len(words), [], [])
    for word in words:
        found.firsts.append(len(found.pieces))
        found.pieces += _disturbed(word[0], pieces_of, chance) if chance else pieces_of(word[0])
        found.lasts.append(len(found.pieces) - 1)
    found.pieces.append(_CLOSE)

    def within(span: Span | None) -> list[int]:
        return [n for n, word in enumerate(words, 1) if span and word.start() < span[1] and span[0] < word.end()]

    for span, name in example.hints:
        if name in hints and (places := within(span)):
            found.hints.append((found.firsts[places[0]], found.lasts[places[-1]], hints.index(name)))
    for label in example.labels:
        targets = [within({"value": label.value, **label.roles}.get(role)) or [0] for role in POINTERS]
        ends = [end for target in targets for end in (target[0], target[-1])]
        flags = [float(flag in label.flags) for flag in FLAGS]
        anchors = [0] if asking else within(label.value)
        for n in anchors:
            found.tags[n] = IGNORED if asking else 1 if n == anchors[0] else 2
            found.rows.append(
                (n, 1 / len(anchors), RELATIONS.index(label.relation), MODES.index(label.mode), flags, ends)
            )
    if asking and not example.labels:
        found.rows.append((0, 1.0, IGNORED, MODES.index("none"), [0.0] * len(FLAGS), [IGNORED] * 2 * len(POINTERS)))
    return found


def _disturbed(word: str, pieces_of: Pieces, chance: random.Random) -> list[int]:
    if chance.random() < _MASKED:
        return [_MASK]
    if len(word) > 4 and word.isalpha() and chance.random() < _MISTYPED:
        at = chance.randrange(1, len(word) - 1)
        word = word[:at] + word[at + 1] + chance.choice(("", word[at])) + word[at + 2 :]
    return pieces_of(word)


def batches(examples: list[Encoded], chance: random.Random) -> list[list[Encoded]]:
    """Examples of like length go together, so that little is padding."""
    found: list[list[Encoded]] = [[]]
    for example in sorted(examples, key=lambda one: len(one.pieces) + 4 * chance.random()):
        if len(found[-1]) * len(example.pieces) > _PIECES_IN_BATCH:
            found.append([])
        found[-1].append(example)
    chance.shuffle(found)
    return found


def padded(rows: list[list[int]], filler: int = 0) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])


def inputs(batch: list[Encoded], hints: int) -> tuple[torch.Tensor, ...]:
    asking = torch.tensor([int(one.asking) for one in batch])
    firsts, lasts = padded([one.firsts for one in batch]), padded([one.lasts for one in batch])
    pieces = padded([one.pieces for one in batch])
    hinted = np.zeros((*pieces.shape, hints), np.float32)
    for n, one in enumerate(batch):
        for first, last, which in one.hints:
            hinted[n, first : last + 1, which] = 1
    return pieces, asking, firsts, lasts, torch.from_numpy(hinted)
