"""What the engine asks of recall."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from kg_ingest.downloads import embedding_folder
from kg_memory.config import Config
from kg_memory.recall.embedder import LocalEmbedder
from kg_memory.records import StoredEpisode
from kg_memory.stores.protocol import Store


class Recaller:
    def __init__(self, config: Config, store: Store) -> None:
        self._config, self._store = config, store

    @cached_property
    def embedder(self) -> LocalEmbedder:
        return LocalEmbedder(self._config.embedding_dir or embedding_folder(self._config.cache_dir))

    def encode_episodes(self, episodes: Sequence[StoredEpisode]) -> dict[str, bytes]:
        """What the store keeps as each episode's vectors, by id."""
        return self.encode_sentences({episode.id: episode.public().text for episode in episodes})

    def encode_sentences(self, sentences: Mapping[str, str]) -> dict[str, bytes]:
        return {id_: self.embedder.embed([text]).tobytes() for id_, text in sentences.items()}

    def discard(self, user_id: str) -> None:
        """Drop everything that was derived from this user's data, in memory and on disk."""

    def close(self) -> None:
        """Stop any background work."""
