"""A date by the words that told it: "when did we get the keys", of a move that was told as getting the keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kg_ingest.dates import find_times
from kg_ingest.english.lexicon import root
from kg_ingest.periods import Period
from kg_ingest.words import words
from kg_memory.answers.evidence import Match
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Reading
from kg_memory.answers.spans import stated
from kg_memory.answers.vocabulary import alike, plain
from kg_memory.records import Edge
from kg_memory.results import Episode

_MOST_FACTS = 100  # the latest are tried
_BREAK = re.compile(r"(?<=\w\w\w)[.!?;]+(?:\s|$)|\n|,\s(?!\d)|\s(?:and|but|so|n|then|because|when|while)\s")
_UNREAL = re.compile(r"(?i)\b(?:not|never|if|might|would|could)\b|n['’]t\b")


def by_its_telling(reading: Reading, query: Query, found: list[Match]) -> tuple[Period, Edge] | None:
    """The one date that was told in a clause with all the question's words, and a fact that has it from there."""
    terms = [term for term in query.terms if term.slot != "aside"]
    if not terms or query.order not in ("", "first") or query.at or query.looks_ahead or query.tense == "present":
        return None
    dated = {match.edge.id: match.edge for match in found if match.edge.state == "held" and _dates(match.edge)}
    edges = sorted(dated.values(), key=lambda edge: edge.last_said)[-_MOST_FACTS:]
    fitting = {
        date.iso(): (date, edge)
        for episode in reading.sources_of(edges)
        for date in _told(episode, terms, getting=query.says("get", "got"))
        for edge in reversed(edges)
        if episode.id in edge.sources and date.iso() in _dates(edge)
    }
    return next(iter(fitting.values())) if len(fitting) == 1 else None


def _dates(edge: Edge) -> list[str]:
    return [said.iso() for said in map(stated, (edge.start, edge.end)) if said]


def _told(episode: Episode, terms: list[Term], *, getting: bool) -> Iterator[Period]:
    for clause in _BREAK.split(episode.text):
        said = {root(word) for word in (*words(clause), *plain(" ".join(words(clause))).split())}
        if getting and len(terms) == 1 and "get" not in said:  # to lift the dog is not to get it
            continue
        if all(term.roots <= said or alike(term.root) & said for term in terms) and not _UNREAL.search(clause):
            times = [time for time in find_times(clause, episode.observed_at) if time.role in ("at", "since")]
            yield from (time.past.first for time in times if time.past and len(times) == 1)
