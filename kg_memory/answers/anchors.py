"""The fact that says when: "before *Paris*", "when *I worked at Acme*"."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from kg_ingest.periods import Period
from kg_memory.answers.matching import Group, best, matches, top
from kg_memory.answers.query import Change, Query
from kg_memory.answers.reading import Finding, Line, Reading
from kg_memory.answers.spans import extent, in_order
from kg_memory.answers.telling import by_its_telling
from kg_memory.answers.vocabulary import THE_CHANGE
from kg_memory.records import Edge

NEAR = 1.1  # a match within this of the best may be what was meant
_TIE = 0.01
# A description picks a value by meaning, "the bank" for "Banco Litoral", from this cosine and this lead over the next.
_DESCRIBES, _LEAD = 0.3, 0.1
_MOST_DESCRIBED = 12


class Anchor:
    def __init__(self, reading: Reading, query: Query, subjects: Collection[str] = ()) -> None:
        self._reading, self.query = reading, query
        found = matches(reading, query, subjects=subjects, presupposed=True) if query.terms else []
        groups = best(found, query, presupposed=True)
        self._groups = [group for group in groups if top(group) > top(groups[0]) - NEAR]
        self._all, self._found = groups, found

    @property
    def lines(self) -> list[Line]:
        """The timelines on which it names a value, the likeliest first."""
        return [group[0].finding.line for group in self._groups if any(match.pinned for match in group)]

    @property
    def is_event(self) -> bool:
        edges = [group[0].edge for group in self._groups[:3]]
        return any(edge.kind == "episodic" or edge.object_type == "date" for edge in edges)

    def on(self, findings: list[Finding]) -> list[Finding]:
        """The findings of this timeline that it names."""
        ids = {finding.edge.id for finding in findings}
        named = [match for group in self._groups for match in group if match.pinned and match.edge.id in ids]
        if not named:
            return self._described(in_order(findings))
        chosen = {match.edge.id for match in named if match.score >= top(named) - _TIE}
        return [finding for finding in in_order(findings) if finding.edge.id in chosen]

    def is_the_present(self, findings: list[Finding]) -> bool:
        """Whether it only points at this timeline's last change: "before the move", "before the one I have now"."""
        if self.query.at:
            return False
        same = any(
            group[0].finding.line == findings[0].line and not any(m.pinned for m in group) for group in self._all
        )
        return same or all(term.root in THE_CHANGE for term in self.query.terms)

    def _described(self, findings: list[Finding]) -> list[Finding]:
        terms = self.query.terms
        values = sorted({finding.value for finding in findings})
        definite = (
            bool(terms) and terms[0].lead in ("the", "my", "our") and not any(term.slot == "verb" for term in terms)
        )
        if not definite or self._groups or not 1 < len(values) <= _MOST_DESCRIBED or self.is_the_present(findings):
            return []
        phrase = " ".join(term.text for term in terms)
        (nearest, value), (second, _), *_ = sorted(
            ((self._reading.similarity(phrase, value.lower()), value) for value in values), reverse=True
        )
        sure = nearest >= _DESCRIBES and nearest - second >= _LEAD
        return [finding for finding in findings if sure and finding.value == value]

    def when(self, change: Change = "") -> tuple[Period, list[Edge]] | None:
        """The time that it stands for, and the edge that says so. A stated date is preferred to a known-by one."""
        query = self.query
        if query.at and not query.terms:
            return query.at, []
        instant = bool(query.change) or self.is_event
        for group in sorted(self._groups[:3], key=lambda group: instant and not _is_dated(group)):
            found = in_order([match.finding for match in group if match.score >= top(group) - _TIE])
            if query.at:
                found = [finding for finding in found if finding.edge.overlaps(query.at)]
            several = len({finding.value_id for finding in found}) > 1 and found[0].edge.object_type != "date"
            if found and (not several or query.order or query.change):
                edge = found[0 if query.order == "first" else -1].edge
                if period := extent(edge, self._reading.now, query.change or change):
                    return period, [edge]
        if told := by_its_telling(self._reading, query, self._found):
            return told[0], [told[1]]
        return (query.at, []) if query.at else None


def anchor_of(reading: Reading, query: Query, subjects: Collection[str]) -> Anchor | None:
    """An anchor with no subject of its own has the question's: "where did I live while at Acme"."""
    if not (anchor := query.anchor):
        return None
    return Anchor(reading, replace(anchor, words=[*anchor.words, "me"]) if query.first_person else anchor, subjects)


def _is_dated(group: Group) -> bool:
    edges = [match.edge for match in group]
    return any((edge.start and edge.start.basis == "stated") or edge.object_type == "date" for edge in edges)
