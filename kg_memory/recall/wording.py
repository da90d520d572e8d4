"""Facts and messages as rows of a block."""

from __future__ import annotations

from collections.abc import Collection

from kg_ingest.dates import resolve_relative
from kg_ingest.periods import wall
from kg_memory.recall.encoding import sentences
from kg_memory.recall.facts import Facts
from kg_memory.recall.lexicon import terms
from kg_memory.recall.markup import label, one_line
from kg_memory.records import Bound, Edge
from kg_memory.results import Episode, Fact
from kg_memory.view import View

DOUBTFUL = 0.6
_STATUS_MARKS = {"planned": "planned", "unconfirmed": "planned, unconfirmed", "cancelled": "plan cancelled"}


def marks(fact: Fact | Edge, status: str) -> list[str]:
    """What a reader must know before relying on it. An event that is over is still true."""
    mark = "outdated" if status == "past" and fact.kind != "episodic" else _STATUS_MARKS.get(status)
    return [word for word in (mark, "doubtful" if fact.confidence < DOUBTFUL else None) if word]


def fact_line(fact: Fact, *, then: bool = False) -> str:
    """With `then` the reader has asked about a time at which it held, and for that time it is not outdated."""
    noted = marks(fact, "current" if then and fact.status == "past" else fact.status)
    return f"- {one_line(fact.text)} ({'; '.join([fact.dates or 'undated', *noted])})"


def message_line(episode: Episode, owner: str, text: str) -> str:
    """`text` is the message or a part of it. A relative date in it is followed by the date that it meant."""
    if episode.role == "user":
        name = episode.speaker or owner
    else:
        name = f"{episode.role.capitalize()} {episode.speaker or ''}"
    return f"- {label(name)}: {resolve_relative(one_line(text), episode.observed_at)}"


def caveat(episode: Episode, facts: Facts, view: View) -> str:
    """What has become of a message's facts since it was said, so that its words are not taken as current."""
    notes = ["later corrected"] if facts.corrected.get(episode.id) else []
    for slot in facts.closed.get(episode.id, ()):
        edge, said = facts.edges[slot], wall(episode.observed_at)
        first = edge.sources[0] == episode.id  # a later source may be the very message that ended it
        if edge.state == "cancelled" and first:
            notes.append(f"plan cancelled: {label(edge.object)}")
        elif edge.end and _over(edge, edge.end, view) and (first or said < edge.end.at):
            notes.append(f"outdated: {'not ' * edge.negated}{label(edge.object)}")
    return f" [{'; '.join(sorted(set(notes)))}]" if notes else ""


def _over(edge: Edge, end: Bound, view: View) -> bool:
    if view.as_of:
        return end.at < view.as_of.end and not edge.overlaps(view.as_of)
    return edge.status(view.now) == "past"


def excerpt(text: str, wanted: Collection[str], characters: int) -> str:
    """The sentence with the most of these terms, and as many after and before it as fit. Cuts are marked."""
    found = sentences(text, max(characters, 20))
    held = [set(terms(sentence)).intersection(wanted) for sentence in found]
    rarity = {term: 1 / sum(term in each for each in held) for term in set[str]().union(*held)}
    first = last = max(range(len(found)), key=lambda place: sum(rarity[term] for term in held[place]))
    size = len(found[first])
    while last + 1 < len(found) and size + len(found[last + 1]) < characters:
        last += 1
        size += len(found[last]) + 1
    while first and size + len(found[first - 1]) < characters:
        first -= 1
        size += len(found[first]) + 1
    return " ".join(["[...]"] * (first > 0) + found[first : last + 1] + ["[...]"] * (last + 1 < len(found)))
