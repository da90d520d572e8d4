"""Approximate search over a large vector table, built in the background and kept on disk."""

from __future__ import annotations

import hashlib
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg_memory.recall.columns import Slots, runs
from kg_memory.recall.encoding import Codes
from kg_memory.recall.snapshots import Snapshots

LINKS, EF_BUILD, EF_SEARCH = 16, 100, 256
_STEP = 128  # vectors added between two looks at whether to stop
_SMALL = 2000  # so few vectors are linked at once, and not worth a file
_LEAST_TAIL = 1000


@dataclass(frozen=True)
class Graph:
    """Covers the table's first `len(rows)` rows.

    A label is a hash of its vector, so a saved graph fits the table of any process, whatever its order of rows.
    """

    index: Any
    labels: NDArray[np.uint64]  # sorted
    rows: Slots  # of each label

    def nearest(self, query: Codes, count: int) -> Slots | None:
        """None when the graph cannot reach that many."""
        try:
            found = self.index.knn_query(query.astype(np.float32), min(count, self.index.element_count), 1)[0][0]
        except RuntimeError:
            return None
        first, last = self.labels.searchsorted(found), self.labels.searchsorted(found, "right")
        first = np.maximum(first, last - count)  # of many equal vectors, the latest
        sizes = last - first
        return self.rows.take(runs(first, sizes))


class Approximation:
    """hnswlib cannot be searched while it grows, so a build takes the graph away, and the exact scan serves."""

    def __init__(self, snapshots: Snapshots, name: str, threshold: int) -> None:
        self.graph: Graph | None = None
        self._snapshots, self._name, self._threshold = snapshots, name, threshold
        self._thread: threading.Thread | None = None
        self._stopped = False

    def follow(self, codes: Codes) -> None:
        """Take in the table's new rows once there are enough of them. Rows that it has given never change."""
        graph = self.graph
        if self._stopped or len(codes) < max(self._threshold, 2):
            return
        if graph and len(codes) - len(graph.rows) < max(_LEAST_TAIL, len(graph.rows) // 20):
            return
        if len(codes) <= _SMALL:
            self._build(codes, graph)
        elif self._snapshots.builder.acquire(blocking=False):
            graph, self.graph = self.graph, None
            self._thread = threading.Thread(target=self._work, args=(codes, graph), name="kg-memory-index")
            self._thread.start()

    def wait(self) -> None:
        if thread := self._thread:
            thread.join()

    def stop(self) -> None:
        """When this returns, nothing more is written."""
        self._stopped = True
        self.wait()

    def _work(self, codes: Codes, graph: Graph | None) -> None:
        try:
            self._build(codes, graph)
        finally:
            self._snapshots.builder.release()

    def _build(self, codes: Codes, graph: Graph | None) -> None:
        name = f"{self._name}-{codes.shape[1]}"
        index = graph.index if graph else self._open(name, codes.shape[1])
        labels = np.frombuffer(b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in codes), "<u8")
        distinct, places = np.unique(labels, return_index=True)
        new = np.sort(places[~np.isin(distinct, np.array(index.get_ids_list(), np.uint64))])
        new = new[codes[new].any(axis=1)]
        index.resize_index(max(1, index.element_count + len(new)))
        for at in range(0, len(new), _STEP):
            if self._stopped or not threading.main_thread().is_alive():
                return
            rows = new[at : at + _STEP]
            index.add_items(codes[rows].astype(np.float32), labels[rows], 1)
        if len(new) and len(codes) > _SMALL and not self._stopped:
            self._snapshots.save(name, index.save_index)
        index.set_ef(EF_SEARCH)
        order = labels.argsort(kind="stable")
        self.graph = Graph(index, labels[order], order)

    def _open(self, name: str, dimensions: int) -> Any:
        import hnswlib

        if path := self._snapshots.find(name):
            index = hnswlib.Index("cosine", dimensions)
            try:
                index.load_index(str(path))
            except RuntimeError:  # cut short by a full disk, or replaced by another process just now
                pass
            else:
                return index
        index = hnswlib.Index("cosine", dimensions)
        index.init_index(1, M=LINKS, ef_construction=EF_BUILD)
        return index
