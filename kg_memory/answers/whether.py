"""Yes or no. Never told is not "no": a "no" cites the denying, closed, retracted or conflicting fact."""

from __future__ import annotations

from kg_ingest.english.lexicon import kind_of
from kg_ingest.periods import Period, wall
from kg_memory.answers.anchors import NEAR, Anchor
from kg_memory.answers.evidence import Match, is_other_value
from kg_memory.answers.matching import best, top
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.result import Result
from kg_memory.answers.select import Selector
from kg_memory.answers.spans import date_value, extent, held_during, in_order, stated
from kg_memory.answers.vocabulary import ENDS, EXCLUDED, MEANINGFUL, OPPOSITES, is_past_form, verb_of

Verdict = tuple[bool, list[Finding]]

_TIE = 0.3


def whether(reading: Reading, query: Query, found: list[Match], selector: Selector) -> Result:
    groups = best(found, query)
    verdicts: list[tuple[float, Verdict]] = []
    for group in groups:
        if top(group) < top(groups[0]) - NEAR:
            break
        own = [match.finding for match in group if match.score >= top(group) - _TIE]
        line = {match.edge.id: match.finding for match in found if match.finding.line == own[0].line}
        if verdict := _Case(reading, query, selector, own, list(line.values())).verdict():
            verdicts.append((top(group), verdict))
    tied = [verdict for score, verdict in verdicts if score >= verdicts[0][0] - _TIE]
    verdict = max(tied, key=lambda verdict: max(f.edge.last_said for f in verdict[1]), default=None)
    if not groups:
        verdict = _conflict(reading, query, found, selector)
    if not verdict:
        return Result()
    word = "yes" if verdict[0] != query.says("lacks") else "no"  # "am I single" asks whether a partner is lacking
    return Result.of([word], verdict[1], f"{word.title()}.")


class _Case:
    """The facts that a question names, `own`, among all of their timeline."""

    def __init__(
        self, reading: Reading, query: Query, selector: Selector, own: list[Finding], line: list[Finding]
    ) -> None:
        self.reading, self.query, self.selector, self.line, self.edge = reading, query, selector, line, own[0].edge
        status = {finding: finding.edge.status(reading.now) for finding in own}
        self.real = in_order(own)
        self.planned = [finding for finding in own if status[finding] == "planned" and not finding.edge.negated]
        self.begun = [finding for finding in self.real if finding not in self.planned]
        self.current = [finding for finding in self.begun if status[finding] != "past"]
        self.against = [
            finding
            for finding in own
            if status[finding] in ("cancelled", "retracted") or (finding.edge.negated and status[finding] != "past")
        ]

    def verdict(self) -> Verdict | None:
        query, selector = self.query, self.selector
        if selector.anchor and query.side != "during":
            return self._in_sequence(selector.anchor)
        if self.edge.object_type == "date" and self.edge.relation != "attribute":
            return self._of_date()
        if self.edge.object_type == "date" and query.at and not query.at.coarse and self.current:  # a birthday
            return query.at.iso()[-5:] == self.current[-1].value[-5:], self.current
        if self.edge.kind == "episodic" and query.says("still") and query.tense != "past" and self.begun:
            return (False, self.begun) if verb_of(self.edge.relation) in ENDS else None
        if selector.timed:
            return self._at(selector.period) if selector.period else None
        return self._by_tense()

    def _of_date(self) -> Verdict | None:
        """Something with a date is on while it has one, and has happened once that has passed."""
        query, period = self.query, self.selector.period
        if not self.current:
            return (False, self.real[-1:] + self.against) if self.real or self.against else None
        if query.change == "end":
            return False, self.current
        if not (day := date_value(self.current[-1].value)):
            return None if self.selector.timed else (True, self.current)
        if self.selector.anchor or (query.at and query.says("already", "yet")):
            return (day.start < period.end, self.current) if period else None
        if query.at and not day.overlaps(query.at):
            return False, self.current
        done = query.says("yet", "already", "married") or (query.tense in ("past", "perfect") and not query.looks_ahead)
        return (day.start <= wall(self.reading.now) if done else True), self.current

    def _at(self, period: Period) -> Verdict | None:
        query, real = self.query, self.real
        by_then = query.says("already", "yet", "had") or (
            self.edge.kind == "episodic" and query.says("married", "engaged") and not query.says("get", "got")
        )
        kept = verb_of(self.edge.relation) in ("get", "buy") and not query.change and query.says("have", "own")
        if kept and self.edge.kind == "episodic":  # what was got in May may well be had in June
            return None
        if real and (query.change or self.edge.kind == "episodic") and query.tense != "present":
            bounds = [stated(f.edge.end if query.change == "end" else f.edge.start) for f in real]
            if said := [bound for bound in bounds if bound]:
                if by_then and (query.change or self.edge.kind == "episodic"):
                    return any(bound.start < period.end for bound in said), real
                if not self.selector.anchor or self.edge.kind == "episodic":
                    return any(bound.overlaps(period) for bound in said), real
            elif query.change == "end" and all(finding.edge.end is None for finding in real):
                return False, real
            elif not by_then and not self.selector.anchor:
                return None
        then = held_during(self.line, period)
        if held := [finding for finding in then if finding.edge.id in {other.edge.id for other in real}]:
            return True, held
        outside = real and all(_lies_outside(finding, period) for finding in real)
        displaced = then and self.reading.one_at_a_time(self.edge)
        return (False, real + then + self.against) if outside or displaced or (self.against and not real) else None

    def _by_tense(self) -> Verdict | None:
        query, event = self.query, self.edge.kind == "episodic"
        against, begun, current, planned = self.against, self.begun, self.current, self.planned
        finished = query.tense != "present" or any(
            term.root in ENDS and is_past_form(term.text) for term in query.terms
        )
        if query.change == "end" and finished and verb_of(self.edge.relation) not in ENDS:
            dropped = [finding for finding in against if finding.edge.state == "cancelled"]
            ended = dropped if event else [finding for finding in begun if finding not in current] + dropped
            if any(term.root in ENDS and term.text[:5] in self.edge.object.lower() for term in query.terms):
                return (True, current) if current else None  # "have I retired", of someone retired
            return (False, current or planned) if current or planned else (True, ended) if ended else None
        done = query.says("yet", "married", "engaged")
        if query.looks_ahead or (
            query.tense == "present" and not done and (event or query.words[-1] == "on" or query.says("going"))
        ):
            if planned or current:
                return True, planned or current
            return (False, against or begun) if against or (begun and not event) else None
        if (query.tense in ("past", "perfect") and not query.says("still")) or event:
            if begun:
                return True, begun
            never = [f for f in against if not f.edge.negated or f.edge.never or not query.says("ever")]
            return (False, never or planned) if never or planned else None
        if current:
            return True, current
        return (False, against + begun + planned) if against or begun or planned else None

    def _in_sequence(self, anchor: Anchor) -> Verdict | None:
        ordered, before = in_order(self.line), self.query.side == "before"
        ours = [place for place, finding in enumerate(ordered) if finding.edge.id in {f.edge.id for f in self.real}]
        if ours and (named := anchor.on(self.line)):
            theirs = [ordered.index(finding) for finding in named]
            return (min(ours) < max(theirs) if before else max(ours) > min(theirs)), self.real + named
        when = anchor.when("start" if before or anchor.is_event else "end")
        if when and self.real and (own := extent(self.real[0].edge, self.reading.now, self.query.change or "start")):
            self.selector.cited = when[1]
            dated = self.edge.object_type == "date" or stated(self.real[0].edge.start)
            if dated and not own.overlaps(when[0]) and (before or self.query.change or self.edge.kind == "episodic"):
                return (own.start < when[0].start) == before, self.real
        picked = self.selector.pick(self.real) if self.real and when else []
        return (True, picked) if any(stated(f.edge.start) or stated(f.edge.end) for f in picked) else None


def _lies_outside(finding: Finding, period: Period) -> bool:
    start, end = stated(finding.edge.start), finding.edge.end
    return bool((start and start.start >= period.start) or (end and end.at <= period.end))


def _conflict(reading: Reading, query: Query, found: list[Match], selector: Selector) -> Verdict | None:
    """No fact says so, and one says otherwise."""
    for match in sorted(found, key=lambda match: (len(match.unexplained), -match.score)):
        edge, left = match.edge, match.unexplained
        if not left or not match.finding.forward:
            continue
        holds = edge.holds(reading.now)
        opposed = match.pinned and len(left) == 1 and left[0].root in OPPOSITES.get(edge.relation, ())
        unwed = edge.label == "fiance" and [term.text for term in left] == ["married"]
        food = {term.root for term in left} & EXCLUDED.get(edge.object.lower(), frozenset())
        off_diet = edge.relation == "diet" and match.related and len(food) == len(left) and not selector.timed
        if (opposed or unwed or off_diet) and holds and not edge.negated:
            return False, [match.finding]
        if not _names_another_value(match) or query.looks_ahead or (query.says("ever") and not selector.timed):
            continue
        if edge.negated:
            if edge.object_type == "none" and holds:
                return False, [match.finding]
        elif reading.one_at_a_time(edge) or (edge.scope == "vehicle" and query.says("drive")):
            now = holds and query.tense in ("present", "")
            if (selector.period and held_during([match.finding], selector.period)) if selector.timed else now:
                return False, [match.finding]
    return None


def _names_another_value(match: Match) -> bool:
    """Whether the words left over are a value that this timeline could have had."""
    edge, left = match.edge, match.unexplained
    if match.pinned or left[-1].place - left[0].place >= len(left) or any(term.slot == "subject" for term in left):
        return False
    if any(is_other_value(term, edge) for term in left) or (
        edge.object_type == "amount" and match.firm and left[0].text.isdecimal()
    ):
        return True
    if kind := kind_of([term.text for term in left]):
        return kind.relation == edge.relation and kind.scope == edge.scope
    if not match.firm:
        return False
    bare = left[0].follows in ("in", "at", "for", "to", "with") and all(
        term.roots.isdisjoint(MEANINGFUL) for term in left
    )
    return edge.object_type == "none" or (
        bare and edge.object_type in ("place", "organization", "person") and len(left) < 4
    )
