"""One ranking of facts and messages."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kg_memory.recall.columns import Mask, best
from kg_memory.recall.facts import Facts
from kg_memory.recall.messages import Messages
from kg_memory.recall.query import Query
from kg_memory.view import View

FLOOR = 0.25


@dataclass
class Hit:
    slot: int
    score: float
    parts: dict[str, float]


def rank_facts(facts: Facts, query: Query, view: View, count: int, allowed: Mask | None) -> list[Hit]:
    weights = {term: facts.lexicon.rarity(term) for term in query.terms}
    lexical = facts.lexicon.scores(weights, facts.count) / max(1, sum(weights.values()))
    found = np.union1d(facts.vectors.nearest(query.code, count, allowed), best(lexical, count))
    hits = {}
    for slot, meaning in zip(found.tolist(), facts.vectors.cosines(query.code, found).tolist(), strict=True):
        if slot in facts.edges and (allowed is None or allowed[slot]):
            parts = {"meaning": meaning, "words": 0.5 * float(lexical[slot])}
            hits[slot] = Hit(slot, sum(parts.values()), parts)
    for hit in sorted(hits.values(), key=lambda hit: -hit.score)[:3]:
        for slot in facts.beside(facts.edges[hit.slot]):
            if (allowed is None or allowed[slot]) and (slot not in hits or hits[slot].score < 0.8 * hit.score):
                hits[slot] = Hit(slot, 0.8 * hit.score, {"graph": 0.8 * hit.score})
    shown = [hit for hit in hits.values() if view.shows(facts.edges[hit.slot], history=True)]
    return sorted(shown, key=lambda hit: -hit.score)


def rank_messages(messages: Messages, query: Query, count: int, allowed: Mask | None) -> list[Hit]:
    weights = {term: messages.lexicon.rarity(term) for term in query.terms}
    lexical = messages.lexicon.scores(weights, messages.count) / max(1, sum(weights.values()))
    found = np.union1d(messages.vectors.nearest(query.code, count, allowed), best(lexical, count))
    found = np.unique(np.concatenate([found, messages.before[found], messages.after[found]]))
    found = found[(messages.alive if allowed is None else allowed)[found]]
    own = np.zeros(messages.count)
    meaning = messages.vectors.cosines(query.code, found)
    own[found] = meaning + lexical[found]
    context = 0.4 * own[messages.before[found]] + 0.2 * own[messages.after[found]]
    named = [number for name, number in messages.speakers.items() if name in query.words]
    speaker = 0.3 * np.isin(messages.speaker[found], named) - 0.2 * messages.assistant[found]
    parts = {"meaning": meaning, "words": lexical[found], "context": context, "speaker": speaker}
    scores = own[found] + context + speaker
    return [
        Hit(int(found[at]), float(scores[at]), {name: float(part[at]) for name, part in parts.items()})
        for at in np.argsort(-scores)[:count]
    ]
