"""One table of int8 vectors, searched by cosine."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import simsimd

from kg_memory.errors import ModelUnavailableError
from kg_memory.recall.columns import Mask, Scores, Slots, best, grown, runs
from kg_memory.recall.encoding import Codes, Probe, unpack
from kg_memory.recall.hnsw import LINKS, Approximation


class Vectors:
    """A slot has one row for each piece of its text, and is as near as its nearest piece.

    Row 0 is all zeros, and stands for every slot that has no vector.
    """

    def __init__(self, approximation: Approximation | None = None) -> None:
        self.approximation = approximation
        self._rows = 1
        self._codes: Codes = np.zeros((1, 0), np.int8)
        self._scales = np.zeros(1, np.float32)  # one over the row's length; 0 once it is replaced
        self._owners = np.zeros(1, np.intp)
        self._first = np.zeros(0, np.intp)
        self._counts = np.zeros(0, np.intp)

    def reserve(self, slots: int) -> None:
        self._first, self._counts = grown(self._first, slots), grown(self._counts, slots, 1)

    def has(self, slot: int) -> bool:
        return bool(self._first[slot])

    def put(self, records: Mapping[int, bytes]) -> None:
        slots, bodies = [], []
        for slot, record in records.items():
            dimensions, body = unpack(record)
            self._check(dimensions)
            if first := self._first[slot]:
                if self._codes[first : first + self._counts[slot]].tobytes() == body:
                    continue
                self.remove(slot)
            slots.append(slot)
            bodies.append(body)
        if not slots:
            return
        codes = np.frombuffer(b"".join(bodies), np.int8).reshape(-1, self._codes.shape[1])
        counts = np.array([len(body) for body in bodies]) // codes.shape[1]
        start, end = self._rows, self._rows + len(codes)
        self._codes, self._scales = grown(self._codes, end), grown(self._scales, end)
        self._owners = grown(self._owners, end)
        self._codes[start:end], self._owners[start:end] = codes, np.repeat(slots, counts)
        self._scales[start:end] = np.maximum(np.asarray(simsimd.dot(codes, codes)), 1) ** -0.5
        self._first[slots], self._counts[slots] = start + counts.cumsum() - counts, counts
        self._rows = end

    def remove(self, slot: int) -> None:
        rows = slice(self._first[slot], self._first[slot] + self._counts[slot])
        self._scales[rows], self._owners[rows] = 0, 0
        self._first[slot], self._counts[slot] = 0, 1

    def nearest(self, query: Codes, count: int, allowed: Mask | None = None) -> Slots:
        """The slots of the nearest rows, in no order and with repeats. Slot 0 may be among them."""
        if self._rows == 1:
            return np.zeros(0, np.intp)
        self._check(len(query))
        start, found = 0, None
        if self.approximation and allowed is None:  # a narrow filter makes HNSW slower than a scan
            self.approximation.follow(self._codes[: self._rows])
            if (graph := self.approximation.graph) and (found := graph.nearest(query, count)) is not None:
                start = len(graph.rows)
        if found is not None and start == self._rows:
            return self._owners[found]
        scores = _dots(self._codes[start : self._rows], query) * self._scales[start : self._rows]
        if allowed is not None:
            scores[~allowed[self._owners[: self._rows]]] = -np.inf
        if found is None:
            return self._owners[best(scores, count)]
        rows = np.concatenate([found, np.arange(start, self._rows)])
        scores = np.concatenate([_dots(self._codes[found], query) * self._scales[found], scores])
        return self._owners.take(rows.take(best(scores, count)))

    def cosines(self, probe: Probe, slots: Slots) -> Scores:
        """With the probe's baseline as 0."""
        if self._rows == 1 or not len(slots):
            return np.zeros(len(slots))
        rows, counts, starts = self._first[slots], self._counts[slots], None
        if counts.sum() > len(slots):
            rows, starts = runs(rows, counts), counts.cumsum() - counts
        scores = _dots(self._codes.take(rows, axis=0), probe.code) * self._scales[rows]
        scores *= max(_dots(probe.code, probe.code)[0], 1) ** -0.5
        if probe.baseline:
            scores = np.maximum(scores - probe.baseline, 0) / (1 - probe.baseline)
        return scores if starts is None else np.maximum.reduceat(scores, starts)

    @property
    def size(self) -> int:
        """Bytes, roughly."""
        graph = self.approximation and self.approximation.graph
        linked = len(graph.rows) * (4 * self._codes.shape[1] + 8 * LINKS + 120) if graph else 0
        return self._codes.nbytes + 28 * self._rows + linked

    def _check(self, dimensions: int) -> None:
        if not self._codes.shape[1]:
            self._codes = np.zeros((1, dimensions), np.int8)
        if dimensions != self._codes.shape[1]:
            raise ModelUnavailableError(
                f"The embedder has given vectors of length {self._codes.shape[1]} and of length {dimensions} "
                "under one name. Give the new model a name of its own, and run `kg-memory reembed`."
            )


def _dots(rows: Codes, query: Codes) -> Scores:
    return np.asarray(simsimd.dot(rows, query)).reshape(-1)
