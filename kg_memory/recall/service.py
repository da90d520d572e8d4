"""What the engine asks of recall."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from kg_ingest.words import words
from kg_memory.config import Config
from kg_memory.derive.entities import OWNER_NAME, owner_id
from kg_memory.errors import InvalidInputError
from kg_memory.recall import block, expansion, query, ranking, reembedding, tokens
from kg_memory.recall.columns import Mask, best
from kg_memory.recall.embedder import LocalEmbedder, RemoteEmbedder, choose
from kg_memory.recall.encoding import Encoder, Probe
from kg_memory.recall.facts import Facts
from kg_memory.recall.index import IndexCache, UserIndex
from kg_memory.recall.messages import Messages
from kg_memory.recall.profile import Profiles
from kg_memory.recall.weights import Weights
from kg_memory.records import StoredEpisode
from kg_memory.results import Recall, Row
from kg_memory.stores.protocol import Store
from kg_memory.view import View

_CANDIDATES = 64  # from each source, at least
_SOURCES = 3  # of each fact, the latest


@dataclass(frozen=True)
class _Search:
    index: UserIndex
    facts: Facts
    owner: str
    query: query.Query
    probe: Probe


class Recaller:
    def __init__(self, config: Config, store: Store) -> None:
        local = LocalEmbedder(config)
        self._store, self._checked = store, False
        self._measure = config.token_counter
        self._count = tokens.line_counter(config.token_counter, local.tokens)
        self.weights = Weights()
        self.encoder = Encoder(choose(config, local))
        self.indexes = IndexCache(store, self.encoder, self._count, config.index_cache_mb << 20, config.hnsw_threshold)

    def recall(self, view: View, text: str, budget_tokens: int) -> Recall:
        _check_count(budget_tokens, "budget_tokens")
        if (search := self._prepare(view, text)) is None:
            return Recall(block="", rows=[], tokens=0)
        with search.index.lock:
            facts, said = self._rank(view, search, 6 + budget_tokens // 60, budget_tokens // 16, None, self.weights)
            profile = self._profiles(search.index, search.facts).get(view, budget_tokens)
            packed = block.Block(view, search.facts, search.owner, profile, search.index.count, budget_tokens)
            packed.add_facts(facts, block.FACT_SHARE)
            packed.add_messages(search.index.messages, said, search.query.terms)
            if packed.left > budget_tokens * block.FACT_SHARE:
                packed.add_facts(facts)
        return packed.finish(self._measure)

    def search(self, view: View, text: str, limit: int, metadata: Mapping[str, Any] | None) -> list[Row]:
        _check_count(limit, "limit")
        if metadata is not None and not isinstance(metadata, Mapping):
            raise InvalidInputError("metadata must be a dict of the values that a message must have.")
        if (search := self._prepare(view, text)) is None:
            return []
        with search.index.lock:
            facts, said = self._rank(
                view, search, max(limit, 20), limit, metadata, replace(self.weights, selective=False)
            )
            rows = [block.fact_row(hit, hit.edge.fact(view.now)) for hit in facts[:limit]]
            rows += [block.message_row(search.index.messages, said, at) for at in best(said.scores, limit).tolist()]
        return sorted(rows, key=lambda row: (-row.score, row.id))[:limit]

    def profile(self, view: View) -> str:
        index = self.indexes.current(view)
        facts = index.facts_for(view)
        with index.lock:
            return self._profiles(index, facts).get(view).line

    def encode_episodes(self, episodes: Sequence[StoredEpisode]) -> dict[str, bytes]:
        """What the store keeps as each episode's vectors, by id."""
        return self.encode_sentences({episode.id: episode.public().text for episode in episodes})

    def encode_sentences(self, sentences: Mapping[str, str]) -> dict[str, bytes]:
        """A blank text gets no record. The first that is made settles the store's embedder."""
        if not sentences:
            return {}
        settled = reembedding.check(self._store, self.encoder.embedder.name)
        records = self.encoder.records(sentences)
        if records and not settled:
            reembedding.record(self._store, self.encoder.embedder.name)
        return records

    def discard(self, user_id: str) -> None:
        """Drop everything that was derived from this user's data, in memory and on disk."""
        self.indexes.discard(user_id)

    def close(self) -> None:
        """Stop any background work."""
        self.indexes.close()
        if isinstance(self.encoder.embedder, RemoteEmbedder):
            self.encoder.embedder.close()

    def _prepare(self, view: View, text: str) -> _Search | None:
        """All that is slow, outside the index's lock. None for a user with nothing stored."""
        index = self.indexes.current(view)
        if not self._checked or index.foreign:  # another process may have moved the store to another embedder
            self._checked = reembedding.check(self._store, self.encoder.embedder.name)
        if not index.version:
            return None
        facts = index.facts_for(view)
        with index.lock:
            owner, speakers = facts.names.get(_owner_id(view.user_id), OWNER_NAME), index.messages.named
            if owner != OWNER_NAME:  # a message with no name is the owner's
                speakers = speakers | {word: [0, *speakers.get(word, ())] for word in words(owner)}
            asked = query.read(text, view.now, speakers, view.speaker)
        return _Search(index, facts, owner, asked, self.encoder.probe(asked.text))

    def _rank(
        self,
        view: View,
        search: _Search,
        facts: int,
        messages: int,
        metadata: Mapping[str, Any] | None,
        w: Weights,
    ) -> tuple[list[expansion.Hit], ranking.Ranking]:
        index = search.index
        allowed = _allowed(index.messages, view, metadata)
        sourced = _sourced(search.facts, index.messages, allowed) if metadata and allowed is not None else None
        hits = expansion.rank(search.facts, search.query, search.probe, view, index.uses, facts, sourced, w)
        sources = {
            slot: hit.score
            for hit in reversed(hits if w.source else [])
            for id_ in hit.edge.sources[-_SOURCES:]
            if (slot := index.messages.slots.get(id_))
        }
        now, count = view.now.timestamp(), max(_CANDIDATES, messages)
        return hits, ranking.rank(index.messages, search.query, search.probe, sources, now, count, allowed, w)

    def _profiles(self, index: UserIndex, facts: Facts) -> Profiles:
        return index.profiles if facts is index.facts else Profiles(facts, self._count)


_owner_id = lru_cache(maxsize=1024)(owner_id)


def _allowed(messages: Messages, view: View, metadata: Mapping[str, Any] | None) -> Mask | None:
    if not (view.known_at or view.as_of or metadata):
        return None
    allowed = messages.alive.copy()
    if view.known_at:
        allowed &= messages.instant <= view.known_at.timestamp()
    if view.as_of:  # a date is read on the speaker's calendar, and an instant on everyone's clock
        allowed &= (
            messages.instant if view.as_of.precision == "second" else messages.clock
        ) < view.as_of.end.timestamp()
    if metadata:
        wanted = metadata.items()
        allowed[[slot for slot, episode in messages.episodes.items() if not wanted <= episode.metadata.items()]] = False
    return allowed


def _sourced(facts: Facts, messages: Messages, allowed: Mask) -> Mask:
    mask = np.zeros(facts.count, np.bool_)
    for slot, edge in facts.edges.items():
        mask[slot] = any(allowed[messages.slots.get(id_, 0)] for id_ in edge.sources)
    return mask


def _check_count(value: object, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InvalidInputError(f"{name} must be a whole number, 1 or more.")
