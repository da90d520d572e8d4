"""The ranking of messages: by their own match, the turns around them, and who said them when."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kg_memory.recall.columns import Mask, Scores, Slots, best
from kg_memory.recall.encoding import Probe
from kg_memory.recall.lexicon import Matches
from kg_memory.recall.messages import Messages
from kg_memory.recall.query import DAY, Query, Span
from kg_memory.recall.weights import Weights

# A match is about a cosine. Under FLOOR it is noise; from SURE on, the query is plainly about something stored.
FLOOR, SURE = 0.15, 0.42
_FEW, _DOUBLING = 4, 0.03  # rows that pass up to SURE, and the further match that doubles them
_NOISE_RANK = 60  # what this many turns match as well says nothing of their neighbours
_THAT_DAY = 0.55  # the match of whatever was said at a time that the query names
_NEAR = 7 * DAY
_HALF_LIFE = 180 * DAY


@dataclass(frozen=True)
class Ranking:
    """Related messages, in no order. `parts` has a row for each name, and sums to `scores`."""

    slots: Slots
    scores: Scores
    names: tuple[str, ...]
    parts: Scores

    def parts_of(self, place: int) -> dict[str, float]:
        return dict(zip(self.names, self.parts[:, place].tolist(), strict=True))


def rank(
    messages: Messages,
    query: Query,
    probe: Probe,
    sourced: Mapping[int, float],
    now: float,
    count: int,
    allowed: Mask | None,
    w: Weights,
) -> Ranking:
    """`sourced` gives the scores of facts by their source's slot. `count` candidates come from each source."""
    matches = messages.lexicon.match(query.terms if w.words else [], messages.count)
    spans = query.spans if w.said_then else []
    slots = _candidates(messages, probe, matches, spans, sourced, count, allowed, w)
    # From here on a message is known by its place among the candidates. Place 0 is no message.
    place = np.zeros(messages.count, np.intp)
    place[slots] = np.arange(len(slots))
    before, after = place[messages.before[slots]], place[messages.after[slots]]
    earlier = before[before]

    meaning = w.meaning * messages.vectors.cosines(probe, slots)
    by_term = matches.by_term(place, len(slots))
    words = w.words * by_term.sum(axis=0)
    match = meaning + words
    match[0] = 0
    noise = np.partition(match, -_NOISE_RANK)[-_NOISE_RANK] if len(match) > _NOISE_RANK else 0
    lift = np.maximum(match - max(noise, FLOOR), 0)

    around = by_term.copy()
    for beside in (before, earlier, after):
        np.maximum(around, by_term.take(beside, axis=1), out=around)
    sittings, best_of = messages.sitting[slots], np.zeros(messages.count)
    np.maximum.at(best_of, sittings, lift)
    nearby = w.reply * (lift * messages.asks[slots])[before] + w.sequel * lift[earlier]
    context = w.window * around.sum(axis=0) + nearby + w.sitting * best_of[sittings]

    assistant = messages.assistant[slots]
    speaker = assistant * (w.assistant if query.asks_assistant else -w.assistant)
    for number in query.speakers:
        speaker += w.speaker * (messages.speaker[slots] == number)
    graph = np.zeros(len(slots))
    graph[place[list(sourced)]] = list(sourced.values())
    nearness = _nearness(messages.clock[slots], spans)
    dates = w.said_then * nearness
    if spans:
        likely = best(match + dates, count // 2)
        dates[likely] += [w.about_then * messages.speaks_of(slot, spans) for slot in slots[likely].tolist()]

    parts = {
        "meaning": w.own * meaning,
        "words": w.own * words,
        "context": context,
        "graph": w.source * graph,
        "dates": dates,
        "speaker": speaker,
        "importance": w.telling * messages.telling[slots],
        "recency": w.recency * np.exp2(np.minimum(messages.instant[slots] - now, 0) / _HALF_LIFE),
    }
    # Being by the right speaker, or recent, orders what is related. It makes nothing related.
    evidence = np.maximum(np.maximum(match, graph), _THAT_DAY * (nearness == 1))
    evidence[0] = 0
    borrowed = np.maximum(np.maximum(evidence[before], evidence[after]), evidence[earlier]) * bool(w.window)
    table = np.array(list(parts.values()))
    scores, kept = table.sum(axis=0), np.arange(1, len(slots))
    if w.selective:
        least, most = bar(float(evidence.max()))
        if not query.personal:  # one shared word of several may earn a few rows, but does not show a shared topic
            shared = np.count_nonzero(by_term, axis=0) / max(1, len(query.terms))
            most = bar(float(np.maximum(meaning + words * shared**2, graph).max()))[1]
        kept = np.flatnonzero(np.maximum(evidence, (evidence + borrowed) / 2)[1:] >= least) + 1
        kept = kept[best(scores[kept], most)]
    return Ranking(slots[kept], scores[kept], tuple(parts), table[:, kept])


def bar(strongest: float) -> tuple[float, int]:
    """The match that a row needs, and how many rows may pass. The weaker the best is, the likelier all are chance."""
    doublings = min(max(0.0, strongest - SURE) / _DOUBLING, 30)
    return FLOOR + max(0.0, SURE - strongest), int(_FEW * 2**doublings)


def _candidates(
    messages: Messages,
    probe: Probe,
    matches: Matches,
    spans: list[Span],
    sourced: Mapping[int, float],
    count: int,
    allowed: Mask | None,
    w: Weights,
) -> Slots:
    """Sorted, so slot 0 comes first."""
    usable = messages.alive if allowed is None else allowed
    found = [matches.best(count, allowed), np.fromiter(sourced, np.intp)]
    if w.meaning:
        found.append(messages.vectors.nearest(probe.code, count, allowed))
    for start, end in spans[:3]:
        then = np.flatnonzero(usable & (messages.clock >= start) & (messages.clock < end + _NEAR))
        then = then[best(matches.scores[then] + 1e-6 * (messages.clock[then] < end), 20 * count)]
        inside = messages.clock[then] < end
        found.append(then[best(messages.vectors.cosines(probe, then) + matches.scores[then] + 0.1 * inside, count)])
    seeds = np.concatenate(found)
    chosen = np.zeros(messages.count, np.bool_)
    chosen[seeds] = True
    for step in (messages.before, messages.after) if w.window else ():
        chosen[near := step[seeds]] = True
        chosen[step[near]] = True
    chosen &= usable[: messages.count]
    chosen[0] = True
    return np.flatnonzero(chosen)


def _nearness(clock: Scores, spans: list[Span]) -> Scores:
    """1 within a span. It falls more slowly after it, since people tell of things once they have happened."""
    nearness = np.zeros(len(clock))
    for start, end in spans:
        gap = np.maximum(np.maximum(2 * (start - clock), clock - end + 1), 0)
        nearness = np.maximum(nearness, np.exp(-np.minimum(gap / _NEAR, 50)))
    return nearness
