"""A peer's side of recall_speed.py, which starts it in the peers' environment.

It reads one JSON line of messages and then one query a line, and answers each with the seconds that it took.
Both peers get this project's embedder, and no language model.
"""

import json
import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from kg_memory import Config
from kg_memory.recall.embedder import LocalEmbedder

USER = "reader"


class SameEmbedder:
    """With the method that each peer calls."""

    dim, name = 384, LocalEmbedder.name

    def __init__(self):
        self._local = LocalEmbedder(Config())

    def encode(self, texts):
        vectors = np.asarray(self._local.embed(texts), np.float32).reshape(-1, self.dim)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def embed(self, text, memory_action=None):
        return self.encode([text])[0].tolist()

    def embed_batch(self, texts, memory_action=None):
        return self.encode(texts).tolist()


def open_mem0(folder):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
    import en_core_web_sm  # noqa: F401  (mem0 would try to download it)
    from mem0 import Memory

    vectors = {"path": str(folder / "vectors"), "on_disk": True, "embedding_model_dims": SameEmbedder.dim}
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": vectors},
            "history_db_path": str(folder / "history.db"),
            "llm": unused,
            "embedder": unused,
        }
    )
    memory.embedding_model = SameEmbedder()
    return (
        lambda messages: memory.add(messages, user_id=USER, infer=False),
        lambda query: memory.search(query, filters={"user_id": USER}, top_k=10)["results"],
    )


def open_memvara(folder):
    from memvara import Memvara

    warnings.simplefilter("ignore")  # that it has no language model
    memory = Memvara(str(folder / "memvara.db"), embedder=SameEmbedder(), user=USER, query_rewrite=False)
    return memory.add, lambda query: memory.search(query, k=10, include_episodes=True)


def main():
    name, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    add, search = {"mem0": open_mem0, "memvara": open_memvara}[name](folder)
    texts, filled = json.loads(input()), folder / "filled"
    if not filled.exists():
        for at in range(0, len(texts), 20):
            add([{"role": "user", "content": text} for text in texts[at : at + 20]])
        filled.touch()
    if not search(texts[0]):
        sys.exit(f"{name} finds nothing, so its time would mean nothing.")
    print(0, flush=True)
    for line in sys.stdin:
        started = time.perf_counter()
        search(json.loads(line))
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()
