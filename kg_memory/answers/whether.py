"""Yes or no. Never told is not "no": a "no" cites the denying, closed, retracted or conflicting fact."""

from __future__ import annotations

from kg_ingest.english.lexicon import kind_of
from kg_memory.answers.matching import Match, best
from kg_memory.answers.question import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.select import Selector, looks_ahead
from kg_memory.answers.spans import held_during, in_order

Verdict = tuple[bool, list[Finding]]


def whether(reading: Reading, query: Query, found: list[Match], selector: Selector) -> Verdict | None:
    groups = best(found)
    top = max((match.score for group in groups for match in group), default=0)
    verdicts = []
    for group in groups:
        score = max(match.score for match in group)
        if score < top - 1.1:
            break
        close = [match.finding for match in group if match.score >= score - 0.3]
        line = list(
            {match.finding.edge.id: match.finding for match in found if match.finding.line == close[0].line}.values()
        )
        if verdict := _judge(reading, query, close, line, selector):
            verdicts.append((score, verdict))
    if verdicts:
        tied = [verdict for score, verdict in verdicts if score >= verdicts[0][0] - 0.3]
        return max(tied, key=lambda verdict: max(finding.edge.last_said for finding in verdict[1]))
    return None if groups else _conflict(reading, query, found, selector)


def _judge(
    reading: Reading, query: Query, own: list[Finding], line: list[Finding], selector: Selector
) -> Verdict | None:
    now = reading.view.now
    real = in_order(own)
    against = [finding for finding in own if finding not in real and finding.edge.state != "intended"]
    against = [finding for finding in against if not finding.edge.negated or finding.edge.end is None]
    planned = [finding for finding in own if finding.edge.status(now) == "planned" and not finding.edge.negated]
    begun = [finding for finding in real if finding not in planned]
    current = [finding for finding in begun if finding.edge.status(now) != "past"]
    if query.anchor and query.anchor[0] != "during":
        return _in_sequence(query, real, line, selector)
    if selector.timed:
        if (period := selector.period) is None:
            return None
        if query.bound and not query.anchor and real:
            bounds = [f.edge.start if query.bound == "start" else f.edge.end for f in real]
            if stated := [bound.said for bound in bounds if bound and bound.said]:
                return any(said.overlaps(period) for said in stated), real
        then = held_during(line, period)
        if held := [finding for finding in then if finding.edge.id in {other.edge.id for other in real}]:
            return True, held
        later = all(
            f.edge.start
            and f.edge.start.basis == "stated"
            and f.edge.start.at >= period.start
            or f.edge.end
            and f.edge.end.at <= period.end
            for f in real
        )
        exclusive = reading.view.catalogue.entry(own[0].edge.relation).one_at_a_time(own[0].edge.scope)
        return (
            (False, real + then + against)
            if (real and later) or (then and exclusive) or (against and not real)
            else None
        )
    if real and real[0].edge.object_type == "date":
        ahead = real[-1].edge.object >= f"{now:%Y-%m-%d}"
        return (
            (False, real[-1:])
            if not current
            else (not ahead if query.says("yet") or query.tense == "past" else True, current)
        )
    if query.bound == "end" and query.tense != "present" and own[0].edge.kind != "episodic":
        ended = [finding for finding in begun if finding not in current] + [
            f for f in against if f.edge.state == "cancelled"
        ]
        return (False, current) if current else (True, ended) if ended else None
    events = own[0].edge.kind == "episodic"
    upcoming = (
        query.tense == "present"
        and (events or query.says("on") and query.words[-1] == "on")
        and not query.says("yet", "married", "engaged")
    )
    if looks_ahead(query) or upcoming:
        if planned or current:
            return True, planned or current
        return (False, against or begun) if against or begun and not events else None
    if query.tense in ("past", "perfect") and not query.says("still") or events:
        if begun:
            return True, begun
        never = [
            finding for finding in against if not finding.edge.negated or finding.edge.never or not query.says("ever")
        ]
        return (False, never or planned) if never or planned else None
    if current:
        return True, current
    return (False, against + begun + planned) if against or begun or planned else None


def _in_sequence(query: Query, real: list[Finding], line: list[Finding], selector: Selector) -> Verdict | None:
    assert query.anchor
    ordered, anchors = in_order(line), selector.anchor_on(line)
    ours = [place for place, finding in enumerate(ordered) if finding.edge.id in {other.edge.id for other in real}]
    if anchors and ours:
        theirs = [ordered.index(finding) for finding in anchors]
        return (min(ours) < max(theirs) if query.anchor[0] == "before" else max(ours) > min(theirs)), real + anchors
    if selector.pick(real):
        return True, real
    return (
        (False, real)
        if real and selector.cited and all(f.edge.start and f.edge.start.basis == "stated" for f in real)
        else None
    )


def _conflict(reading: Reading, query: Query, found: list[Match], selector: Selector) -> Verdict | None:
    """The question names a value that was never told, on a timeline whose one value is another, or that has none."""
    for match in sorted(found, key=lambda match: (len(match.unexplained), -match.score)):
        edge, left = match.finding.edge, match.unexplained
        opposite = {"dislikes": ("like", "love", "enjoy", "eat"), "likes": ("hate", "dislike")}.get(edge.relation, ())
        if match.pinned and len(left) == 1 and left[0].lower in opposite and edge.holds(reading.view.now):
            return False, [match.finding]
        unwed = edge.relation == "has_partner" and len(left) == 1 and left[0].root == "marri" and edge.label == "fiance"
        if unwed and edge.holds(reading.view.now):
            return False, [match.finding]
        if not left or match.finding.value_id != edge.object_id or left[-1].place - left[0].place >= len(left):
            continue
        kind = kind_of([term.lower for term in left])
        alike = kind is not None and kind.relation == edge.relation and kind.scope == edge.scope
        name = all(term.capital for term in left) or (
            left[0].follows in ("in", "at", "for") and edge.object_type in ("place", "organization") and len(left) < 3
        )
        if match.pinned or not (
            alike or (match.related and name and kind is None) or match.related and edge.object_type == "none"
        ):
            continue
        if edge.negated and edge.object_type == "none" and edge.end is None and not query.says("ever"):
            return False, [match.finding]
        exclusive = (
            reading.view.catalogue.entry(edge.relation).one_at_a_time(edge.scope)
            or edge.scope == "vehicle"
            and query.says("drive")
        )
        if not exclusive or edge.negated or looks_ahead(query) or (query.says("ever") and not selector.timed):
            continue
        if selector.timed and selector.period and held_during([match.finding], selector.period):
            return False, [match.finding]
        if not selector.timed and query.tense in ("present", "") and edge.holds(reading.view.now):
            return False, [match.finding]
    return None
