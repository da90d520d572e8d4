"""Arrays that grow, for an index that takes in a few rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[np.intp]
Scores = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def grown(array: NDArray[Any], size: int, fill: float = 0) -> NDArray[Any]:
    """The array, or a copy with room for at least `size` rows. The spare rows hold `fill`."""
    if len(array) >= size:
        return array
    larger = np.full((max(size, len(array) * 5 // 4 + 8), *array.shape[1:]), fill, array.dtype)
    larger[: len(array)] = array
    return larger


def best(scores: Scores, count: int) -> Slots:
    """The places of the highest scores, in no order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return scores.argpartition(-count)[-count:]


def descending(scores: Scores, likely: int) -> Iterator[int]:
    """Every place from the highest score down, ties in their order. All past about `likely` are sorted on demand."""
    leads = scores >= (np.partition(scores, -likely)[-likely] if len(scores) > likely else -np.inf)
    for part in (leads, ~leads):
        places = part.nonzero()[0]
        yield from places[(-scores[places]).argsort(kind="stable")].tolist()


def runs(starts: Slots, sizes: Slots) -> Slots:
    """Every number of each run: starts 3 and 7 with sizes 2 and 1 give 3, 4, 7."""
    numbers: Slots = np.arange(sizes.sum()) + (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return numbers
