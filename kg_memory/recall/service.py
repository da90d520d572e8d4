"""What the engine asks of recall."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kg_memory.config import Config
from kg_memory.errors import InvalidInputError
from kg_memory.recall import block, profile, query, ranking, tokens
from kg_memory.recall.columns import Mask
from kg_memory.recall.embedder import LocalEmbedder, RemoteEmbedder, choose
from kg_memory.recall.encoding import Encoder
from kg_memory.recall.facts import Facts
from kg_memory.recall.index import IndexCache, owner_name
from kg_memory.recall.messages import Messages
from kg_memory.records import StoredEpisode
from kg_memory.results import Recall, Row
from kg_memory.stores.protocol import Store
from kg_memory.view import View


class Recaller:
    def __init__(self, config: Config, store: Store) -> None:
        local = LocalEmbedder(config)
        self._store = store
        self.encoder = Encoder(choose(config, local))
        self.indexes = IndexCache(store, self.encoder, config.index_cache_mb << 20, config.hnsw_threshold)
        self._count = config.token_counter or tokens.estimator(local.tokens)

    def recall(self, view: View, text: str, budget_tokens: int) -> Recall:
        _check_count(budget_tokens, "budget_tokens")
        asked = self._read(text)
        with self.indexes.open(view) as index:
            facts, messages = index.facts_for(view), index.messages
            fact_hits = ranking.rank_facts(facts, asked, view, 20 + budget_tokens // 20, None)
            hits = ranking.rank_messages(messages, asked, 40 + budget_tokens // 20, _allowed(messages, view, None))
            owner = owner_name(facts, view.user_id)
            return block.pack(view, facts, fact_hits, messages, hits, owner, self._count, budget_tokens)

    def search(self, view: View, text: str, limit: int, metadata: Mapping[str, Any] | None) -> list[Row]:
        _check_count(limit, "limit")
        asked = self._read(text)
        with self.indexes.open(view) as index:
            facts, messages = index.facts_for(view), index.messages
            allowed = _allowed(messages, view, metadata)
            sourced = _sourced(facts, messages, allowed) if metadata and allowed is not None else None
            rows = [block.fact_row(facts, h, view) for h in ranking.rank_facts(facts, asked, view, limit, sourced)]
            rows += [block.message_row(messages, h) for h in ranking.rank_messages(messages, asked, limit, allowed)]
        return sorted(rows, key=lambda row: -row.score)[:limit]

    def profile(self, view: View) -> str:
        with self.indexes.open(view) as index:
            return profile.build(index.facts_for(view), view).line

    def encode_episodes(self, episodes: Sequence[StoredEpisode]) -> dict[str, bytes]:
        """What the store keeps as each episode's vectors, by id."""
        return self.encode_sentences({episode.id: episode.public().text for episode in episodes})

    def encode_sentences(self, sentences: Mapping[str, str]) -> dict[str, bytes]:
        """A blank text gets no record."""
        return self.encoder.records(sentences)

    def discard(self, user_id: str) -> None:
        """Drop everything that was derived from this user's data, in memory and on disk."""
        self.indexes.discard(user_id)

    def close(self) -> None:
        """Stop any background work."""
        self.indexes.close()
        if isinstance(self.encoder.embedder, RemoteEmbedder):
            self.encoder.embedder.close()

    def _read(self, text: str) -> query.Query:
        text = query.clipped(text)
        return query.read(text, self.encoder.codes([text])[0])


def _allowed(messages: Messages, view: View, metadata: Mapping[str, Any] | None) -> Mask | None:
    if not (view.known_at or view.as_of or metadata):
        return None
    allowed = messages.alive.copy()
    if view.known_at:
        allowed &= messages.instant <= view.known_at.timestamp()
    if view.as_of:
        allowed &= messages.clock < view.as_of.end.timestamp()
    if metadata:
        for slot, episode in messages.episodes.items():
            if not metadata.items() <= episode.metadata.items():
                allowed[slot] = False
    return allowed


def _sourced(facts: Facts, messages: Messages, allowed: Mask) -> Mask:
    mask = np.zeros(facts.count, np.bool_)
    for slot, edge in facts.edges.items():
        mask[slot] = any(allowed[messages.slots.get(id_, 0)] for id_ in edge.sources)
    return mask


def _check_count(value: object, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InvalidInputError(f"{name} must be a whole number, 1 or more.")
