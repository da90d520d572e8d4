"""The operators of time: now, at a date, before, after, during, first, last, previous."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kg_ingest.periods import Period
from kg_memory.answers.matching import Match, best, matches
from kg_memory.answers.question import PLANNING, THE_CHANGE, Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.spans import extent, held_during, in_order
from kg_memory.records import Edge


def looks_ahead(query: Query) -> bool:
    moving = (
        query.tense in ("present", "") and bool(query.bound) and query.asks != "when" and not query.says("now", "still")
    )
    return (
        query.tense == "future"
        or query.order == "next"
        or moving
        or any(term.root in PLANNING - {"due", "book"} for term in query.terms)
    )


class Selector:
    """Picks, from the findings of one timeline, those that a query's time asks for."""

    def __init__(self, reading: Reading, query: Query, found: Sequence[Match] = ()) -> None:
        self._reading, self._query, self._now = reading, query, reading.view.now
        self.anchors: list[list[Match]] = []
        self.cited: list[Edge] = []
        if query.anchor and query.anchor[1].terms:
            anchor = query.anchor[1]
            inherited = (
                anchor
                if anchor.first_person or not query.first_person
                else replace(anchor, words=[*anchor.words, "me"])
            )
            subjects = {match.finding.line[0] for match in found if not match.unexplained}
            self.anchors = best(matches(reading, replace(inherited, asks="when"), subjects))

    @property
    def period(self) -> Period | None:
        """The time that the question names, by a date or by something that happened."""
        query = self._query
        if query.anchor and query.anchor[0] == "during":
            return self._anchor_period()
        return query.at or self._reading.view.as_of

    @property
    def timed(self) -> bool:
        return bool(self._query.anchor or self._query.at or self._reading.view.as_of)

    def pick(self, findings: list[Finding]) -> list[Finding]:
        query, ordered = self._query, in_order(findings)
        if query.anchor and query.anchor[0] != "during":
            return self._beside(findings, query.anchor[0], query.anchor[1])
        if (
            query.anchor
            and query.bound == "start"
            and query.anchor[1].bound == "end"
            and (after := self._beside(findings, "after", query.anchor[1]))
        ):
            return after  # "where did I move when I left Leeds"
        if self.timed:
            return self._at(findings, self.period) if self.period else []
        begun = [finding for finding in ordered if finding.edge.status(self._now) != "planned"]
        current = [finding for finding in begun if finding.edge.status(self._now) != "past"]
        past = [finding for finding in begun if finding not in current]
        planned = [f for f in findings if f.edge.status(self._now) == "planned" and not f.edge.negated]
        if query.order in ("first", "second"):
            unplaced = len(ordered) > 2 and sum(not finding.edge.placed for finding in ordered) > 1
            return [] if unplaced else ordered[query.order == "second" :][:1]
        if query.order == "previous" or (query.order == "last" and past):
            return past if query.plural else past[-1:]
        if looks_ahead(query):
            dropped = [finding for finding in findings if finding.edge.state == "cancelled"]
            return (
                dropped
                if query.tense == "past" and dropped
                else planned
                or (
                    []
                    if query.tense == "future"
                    and query.asks == "value"
                    and ordered
                    and ordered[0].edge.relation in ("lives_in", "works_at")
                    else current
                )
            )
        if query.bound == "end":
            return past if query.plural or query.asks == "count" else past[-1:]
        if ordered and ordered[0].edge.kind == "episodic":
            return begun if query.tense in ("past", "perfect") else planned or begun
        if (
            query.tense == "perfect"
            and not query.says("been")
            or query.says("ever", "total", "altogether", "so far")
            or (query.tense in ("past", "perfect") and query.plural)
        ):
            return begun
        if query.tense == "past":
            return begun[-1:] if query.bound == "start" else past[-1:] or current
        return current or (
            []
            if past
            else planned
            if ordered and ordered[0].edge.relation not in ("lives_in", "works_at", "works_as", "owns")
            else []
        )

    def _at(self, findings: list[Finding], period: Period) -> list[Finding]:
        query = self._query
        if query.bound and not query.anchor:  # "where did I move in 2019"
            bounds = [(f, f.edge.start if query.bound == "start" else f.edge.end) for f in in_order(findings)]
            if changed := [f for f, bound in bounds if bound and bound.said and bound.said.overlaps(period)]:
                return changed
        found = held_during(findings, period)
        exclusive = found and self._reading.view.catalogue.entry(found[0].edge.relation).one_at_a_time(
            found[0].edge.scope
        )
        if len(found) > 1 and exclusive and not query.plural:
            solid = [finding for finding in found if _share(finding.edge, period) > 0.7]
            return solid or found
        return found

    def anchor_on(self, findings: list[Finding]) -> list[Finding]:
        """The findings of this timeline that the anchor names."""
        top = max((match.score for group in self.anchors for match in group if match.pinned), default=0)
        named = {
            match.finding.edge.id
            for group in self.anchors
            for match in group
            if match.pinned and match.score > top - 1.1
        }
        exact = max(
            (
                m.score
                for group in self.anchors
                for m in group
                if m.finding.edge.id in named and m.finding.edge.id in {f.edge.id for f in findings}
            ),
            default=0,
        )
        best_ids = {
            m.finding.edge.id
            for group in self.anchors
            for m in group
            if m.finding.edge.id in named and m.score >= exact - 0.01
        }
        return [finding for finding in in_order(findings) if finding.edge.id in best_ids]

    def _beside(self, findings: list[Finding], side: str, anchor: Query) -> list[Finding]:
        ordered = in_order(findings)
        if own := self.anchor_on(findings):
            places = [ordered.index(finding) for finding in own]
            places = [place for place in places if 0 <= place + (1 if side == "after" else -1) < len(ordered)] or places
            place = places[0] if anchor.order == "first" else places[-1]
            self.cited = [ordered[place].edge]
            others = ordered[place + 1 :] if side == "after" else ordered[:place][::-1]
            others = [finding for finding in others if finding.value_id != ordered[place].value_id]
            if side == "before":
                others = (
                    [finding for finding in others if finding.edge.end]
                    if ordered[place].edge.status(self._now) != "planned"
                    else others
                )
            return others if self._query.plural or self._query.asks == "count" else others[:1]
        if not anchor.at and all(term.root in THE_CHANGE or self._same_line(findings) for term in anchor.terms):
            past = [finding for finding in ordered if finding.edge.status(self._now) == "past"]
            return past[-1:] if side == "before" else [f for f in ordered if f.edge.holds(self._now)] if past else []
        period = anchor.at or self._anchor_period(
            "end" if side == "after" and not anchor.bound and not self._anchor_is_event() else "start"
        )
        if period is None:
            return []
        if side == "before":
            earlier = [
                finding
                for finding in ordered
                if (finding.edge.valid_from or finding.edge.valid_to or period.end) < period.start
                or finding.edge.start is None
                and finding.edge.end
                and finding.edge.end.at <= period.end
            ]
            return earlier if self._query.plural else earlier[-1:]
        later = [finding for finding in ordered if finding.edge.start and finding.edge.start.latest >= period.start]
        return later if self._query.plural else later[:1]

    def _same_line(self, findings: list[Finding]) -> bool:
        """Whether the anchor only names this timeline: "before my current job"."""
        return any(
            group[0].finding.line == findings[0].line and not any(m.pinned for m in group) for group in self.anchors
        )

    def _anchor_is_event(self) -> bool:
        return bool(self.anchors) and self.anchors[0][0].finding.edge.kind == "episodic"

    def _anchor_period(self, bound: str = "") -> Period | None:
        assert self._query.anchor
        anchor = self._query.anchor[1]
        if anchor.at and not anchor.terms:
            return anchor.at
        def exact(group: list[Match]) -> bool:
            edges = [match.finding.edge for match in group]
            return any(edge.start and edge.start.basis == "stated" or edge.object_type == "date" for edge in edges)

        instant = anchor.bound == "start" or any(group[0].finding.edge.kind == "episodic" for group in self.anchors[:3])
        for group in sorted(self.anchors[:3], key=lambda group: instant and not exact(group)):
            top = max(match.score for match in group)
            found = in_order([match.finding for match in group if match.score >= top - 0.01])
            if (
                len({finding.value_id for finding in found}) > 1
                and found[0].edge.object_type != "date"
                and anchor.order != "first"
            ):
                found = found[-1:] if anchor.bound else []
            if found:
                edge = found[0 if anchor.order == "first" else -1].edge
                if period := extent(edge, self._now, anchor.bound or bound):
                    self.cited = [edge]
                    return period
        return None


def _share(edge: Edge, period: Period) -> float:
    """How much of the period the edge certainly covers."""
    start = max(edge.start.latest if edge.start else period.start, period.start)
    end = min(edge.end.at if edge.end else period.end, period.end)
    return (end - start) / (period.end - period.start)
