"""The ranking of facts: by their own match, and then along the graph from the entities and facts that match."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from kg_memory.recall.columns import Mask
from kg_memory.recall.encoding import Probe
from kg_memory.recall.facts import Facts, is_standing
from kg_memory.recall.query import DAY, Query
from kg_memory.recall.ranking import FLOOR, SURE, bar
from kg_memory.recall.weights import Weights
from kg_memory.records import Edge
from kg_memory.view import View

HUB = 16  # an entity with more facts than this says nothing about any one of them
_SEEDS = 3
_NAMED, _SUBJECT, _BESIDE, _NEIGHBOUR, _THEN = 0.25, 0.1, 0.8, 0.3, 0.1
_HALF_LIFE = 365 * DAY


class Hit(NamedTuple):
    edge: Edge
    score: float
    parts: dict[str, float]


def rank(
    facts: Facts,
    query: Query,
    probe: Probe,
    view: View,
    uses: Mapping[str, Any],
    count: int,
    allowed: Mask | None,
    w: Weights,
) -> list[Hit]:
    """Related facts, best first: at most `count`."""
    if not facts.edges:
        return []
    matches = facts.lexicon.match(query.terms if w.words else [], facts.count)
    named = facts.named_in(query.words) if w.graph else []
    subjects = set(named) or ({view.me} if query.first_person else set())
    gains = {slot: _NAMED for id_ in named if id_ != view.me for slot in _spokes(facts, id_)}
    own: dict[int, tuple[float, float]] = {}

    def measure(slots: list[int], keep: int) -> None:
        found = np.array([slot for slot in slots if slot not in own], np.intp)
        meaning, words = w.meaning * facts.vectors.cosines(probe, found), w.words * matches.scores[found]
        order = np.argsort(-(meaning + words), kind="stable")
        for slot, pair in zip(found[order].tolist(), np.array([meaning, words]).T[order].tolist(), strict=True):
            if slot in facts.edges and (allowed is None or allowed[slot]) and _shows(view, facts.edges[slot]):
                own[slot] = tuple(pair)
                if (keep := keep - 1) == 0:
                    break

    def match(slot: int) -> float:
        return sum(own[slot]) + w.graph * gains.get(slot, 0)

    wide = count * (8 if view.as_of else 2)  # most facts did not hold at any one time
    nearest = facts.vectors.nearest(probe.code, wide, allowed).tolist() if w.meaning else []
    measure(list({*nearest, *matches.best(wide, allowed).tolist()}), count)
    for slot in own:
        if facts.edges[slot].subject_id in subjects:
            gains.setdefault(slot, _SUBJECT * (sum(own[slot]) >= FLOOR))
    if gains.keys() - own.keys():
        measure(list(gains), len(gains))

    # Expanding every query buries the simple ones, so only a sure match leads on to its neighbours.
    seeds = [(facts.edges[slot], match(slot)) for slot in sorted(own, key=match, reverse=True)[:_SEEDS]]
    seeds = [(edge, strength) for edge, strength in seeds if strength >= max(SURE, 0.8 * seeds[0][1]) and w.graph]
    beside = {slot: _BESIDE * strength for edge, strength in reversed(seeds) for slot in facts.beside(edge)}
    for edge, strength in seeds:
        for id_ in {edge.subject_id, edge.object_id} - {view.me}:
            for slot in _spokes(facts, id_):
                if facts.edges[slot] is not edge:
                    gains[slot] = max(gains.get(slot, 0), _NEIGHBOUR * min(strength, 1))
    if reached := list((gains.keys() | beside.keys()) - own.keys()):
        measure(reached, len(reached))
    for slot in beside.keys() & own.keys():
        gains[slot] = max(gains.get(slot, 0), beside[slot] - sum(own[slot]))

    ranked = sorted(((match(slot), slot) for slot in own), reverse=True)
    least, most = bar(ranked[0][0]) if w.selective and ranked else (-math.inf, count)
    hits = []
    for strength, slot in ranked[:count]:
        if strength >= least:
            edge = facts.edges[slot]
            parts = {"meaning": own[slot][0], "words": own[slot][1], "graph": w.graph * gains.get(slot, 0)}
            parts |= _standing(edge, query, view, uses, w)
            hits.append(Hit(edge, sum(parts.values()), parts))
    return sorted(hits, key=lambda hit: (-hit.score, hit.edge.id))[:most]


def _shows(view: View, edge: Edge) -> bool:
    """Under `as_of`, what held then and what had happened by then. Otherwise the past too, marked as such."""
    return view.as_of is None or view.shows(edge, history=edge.kind == "episodic")


def _spokes(facts: Facts, entity_id: str) -> list[int]:
    group = facts.touching.get(entity_id, {})
    return list(group) if len(group) <= HUB else []


def _standing(edge: Edge, query: Query, view: View, uses: Mapping[str, Any], w: Weights) -> dict[str, float]:
    """What orders facts of like relevance. One fades with age as far as it is unimportant and was said only once."""
    age = max(0.0, (view.now - edge.last_said).total_seconds())
    fading = 0 if is_standing(edge) else (1 - edge.importance) / max(1, len(edge.claim_ids))
    over = edge.state == "cancelled" or (edge.end is not None and edge.kind != "episodic" and not edge.holds(view.now))
    then = (
        bool(query.spans)
        and edge.start is not None
        and any(
            edge.start.at.timestamp() < end and (edge.end is None or start < edge.end.latest.timestamp() + 1)
            for start, end in query.spans
        )
    )
    used = uses.get(edge.id)
    return {
        "dates": _THEN * (then and bool(w.said_then)),
        "confidence": 0.15 * (edge.confidence - 1),
        "importance": 0.1 * (edge.importance - 0.5),
        "recency": -0.2 * fading * (1 - 0.5 ** (age / _HALF_LIFE)) - 0.05 * (over and not then),
        "use": min(0.05, 0.015 * math.log1p(used)) if isinstance(used, int) and used > 0 else 0.0,
    }
