"""The operators of time: now, at a date, before, after, during, first, last, previous and next."""

from __future__ import annotations

from functools import cached_property

from kg_ingest.periods import Period
from kg_memory.answers.anchors import Anchor
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.spans import held_during, in_order, share
from kg_memory.answers.vocabulary import BEGINS, ENDS, ORDERS
from kg_memory.records import Edge

_PLACES = {"first": 0, "second": 1, "third": 2}
_MOST_OF = 0.7  # of a period, which makes a value the one that held then
# For these a plan is not yet the case. For the rest it is the best there is: "what race am I running".
_STATES = ("lives_in", "works_at", "works_as", "owns", "has_pet", "studies_at")


class Selector:
    """Picks, from the findings of one timeline, those that a query's time asks for."""

    def __init__(self, reading: Reading, query: Query, anchor: Anchor | None = None) -> None:
        self._reading, self._query, self._now, self.anchor = reading, query, reading.now, anchor
        self.cited: list[Edge] = []  # the anchor's edges, once a pick has rested on them

    @cached_property
    def period(self) -> Period | None:
        """The time that the question names, by a date or by something that happened."""
        if not self.anchor or self._query.side != "during":
            return self._query.at or self._reading.view.as_of
        period, self.cited = self.anchor.when() or (self._query.at, [])
        return period

    @property
    def timed(self) -> bool:
        return bool(self.anchor or self._query.at or self._reading.view.as_of)

    @property
    def _all(self) -> bool:
        return self._query.plural or self._query.asks == "count"

    def pick(self, findings: list[Finding]) -> list[Finding]:
        query, anchor = self._query, self.anchor
        if anchor and query.side != "during":
            return self._beside(findings, anchor, after=query.side == "after")
        if anchor and query.change == "start" and anchor.query.change == "end" and anchor.on(findings):
            return self._beside(findings, anchor, after=True)  # "where did I move when I left Leeds"
        if not self.timed:
            return self._by_tense(findings)
        if self.period and query.order and not anchor and not query.at:
            return self._by_order(
                [f for f in in_order(findings) if (f.edge.valid_from or self.period.start) < self.period.end]
            )
        return self._at(findings, self.period) if self.period else []

    def _by_order(self, begun: list[Finding]) -> list[Finding]:
        order = self._query.order
        if order in _PLACES:
            unplaced = len(begun) > 2 and sum(not finding.edge.placed for finding in begun) > 1
            return [] if unplaced else begun[_PLACES[order] :][:1]
        then = self._reading.view.as_of.start if self._reading.view.as_of else self._now
        past = [finding for finding in begun if finding.edge.status(then) == "past"]
        held = {finding.value_id for finding in begun if finding not in past}
        past = [finding for finding in past if finding.value_id not in held]
        if not past and order == "last":
            return begun[-1:]
        newest = order == "last" and (self._query.says("latest", "newest") or self._query.change == "start")
        return begun[-1:] if newest else past if self._all else past[-1:]

    def _by_tense(self, findings: list[Finding]) -> list[Finding]:
        query, ordered = self._query, in_order(findings)
        begun = [finding for finding in ordered if finding.edge.status(self._now) != "planned"]
        current = [finding for finding in begun if finding.edge.status(self._now) != "past"]
        past = [finding for finding in begun if finding not in current]
        planned = [f for f in findings if f.edge.status(self._now) == "planned" and not f.edge.negated]
        dropped = [finding for finding in findings if finding.edge.state == "cancelled"]
        is_state = findings[0].edge.relation in _STATES
        part_of_name = not ORDERS.keys().isdisjoint(findings[0].edge.scope.split())  # "my last name"
        if query.order and query.order != "next" and not part_of_name:
            return self._by_order(begun)
        if query.looks_ahead:
            if query.tense == "past" and dropped:
                return dropped
            return planned or ([] if is_state else current)
        if query.change == "end":
            gone = past or (dropped if findings[0].edge.kind != "episodic" else [])
            return gone if self._all else gone[-1:]
        if query.tense == "perfect" and query.change and not self._all and not query.says("ever"):
            return current or begun[-1:]
        if findings[0].edge.kind == "episodic":
            return begun if query.tense in ("past", "perfect") else planned or begun
        if (
            (query.tense == "perfect" and not query.says("been"))
            or query.says("ever")
            or (query.tense in ("past", "perfect") and self._all)
        ):
            return begun
        if query.tense == "past":
            if query.change == "start":
                return begun[-1:]
            return current if query.says("say", "said", "tell", "told", "now") and current else past[-1:] or current
        return current or ([] if past or is_state else planned)

    def _at(self, findings: list[Finding], period: Period) -> list[Finding]:
        query = self._query
        if query.change and not self.anchor:  # "where did I move in 2019"
            bounds = [(f, f.edge.start if query.change == "start" else f.edge.end) for f in in_order(findings)]
            if changed := [f for f, bound in bounds if bound and bound.said and bound.said.overlaps(period)]:
                return changed
            if any(term.slot == "verb" and term.root in BEGINS | ENDS for term in query.terms):
                return []
        found = held_during(findings, period)
        if self.anchor and query.tense == "present" and not self._all:  # "what is my role at the hotel"
            found = [finding for finding in found if finding.edge.holds(self._now)] or found
        if len(found) > 1 and (self._reading.one_at_a_time(found[0].edge) or query.asked) and not self._all:
            return [finding for finding in found if share(finding.edge, period) > _MOST_OF] or found
        return found

    def _beside(self, findings: list[Finding], anchor: Anchor, *, after: bool) -> list[Finding]:
        ordered = in_order(findings)
        if named := anchor.on(findings):
            others = self._neighbours(ordered, named, first=anchor.query.order == "first", after=after)
        elif anchor.is_the_present(findings):
            past = [finding for finding in ordered if finding.edge.status(self._now) == "past"]
            others = [f for f in ordered if past and f.edge.holds(self._now)] if after else past[::-1]
        elif when := anchor.when("end" if after and not anchor.is_event else "start"):
            period, self.cited = when
            others = (
                [f for f in ordered if _starts_after(f.edge, period)]
                if after
                else [f for f in ordered if _held_before(f.edge, period)][::-1]
            )
        else:
            return []
        return (others if after else others[::-1]) if self._all else others[:1]

    def _neighbours(self, ordered: list[Finding], named: list[Finding], *, first: bool, after: bool) -> list[Finding]:
        """The other values on one side of a named one, the nearest first."""
        places = [ordered.index(finding) for finding in named]
        places = [place for place in places if 0 <= place + (1 if after else -1) < len(ordered)] or places
        place = places[0 if first else -1]
        self.cited = [edge := ordered[place].edge]
        others = ordered[place + 1 :] if after else ordered[:place][::-1]
        over = after or edge.status(self._now) == "planned"
        return [other for other in others if other.value_id != ordered[place].value_id and (over or other.edge.end)]


def _starts_after(edge: Edge, period: Period) -> bool:
    return edge.start is not None and edge.start.latest >= period.start


def _held_before(edge: Edge, period: Period) -> bool:
    return edge.start.at < period.start if edge.start else edge.end is not None and edge.end.at <= period.end
