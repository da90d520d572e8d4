"""From the timelines that fit a question to its result."""

from __future__ import annotations

from dataclasses import replace
from math import inf

from kg_memory.answers.anchors import NEAR, Anchor
from kg_memory.answers.evidence import KIND, Match
from kg_memory.answers.matching import Group, top
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Reading
from kg_memory.answers.result import Result
from kg_memory.answers.select import Selector
from kg_memory.answers.values import count, value
from kg_memory.answers.vocabulary import roots
from kg_memory.answers.when import when

_TIE = 0.3  # two matches this close are equally what was meant
_CUE = 0.2  # less than a word of the telling adds: "when did I qualify" picks the role that was told with that verb


def favour_anchors_line(found: list[Match], anchor: Anchor) -> None:
    """ "What came after the Fiat" names no timeline of its own, and takes its anchor's."""
    lines = anchor.lines[:2]
    for match in found:
        if match.finding.line in lines and (match.edge.kind != "episodic" or match.related or match.firm):
            match.score += KIND if match.finding.line == lines[0] else KIND / 2
            match.related = True
            match.unexplained = [
                term
                for term in match.unexplained
                if term.slot != "verb" or not (term.idle or term.text == "occupation")
            ]


def from_best_line(reading: Reading, query: Query, groups: list[Group], selector: Selector) -> Result:
    if query.asks == "value":  # "my migraine medication" does not ask for the migraine
        groups = [group for group in groups if not all(_echoes(query, match) for match in group)] or groups
    groups = [group for group in groups if top(group) >= top(groups[0]) - NEAR]
    if query.asks == "count":
        groups = _merged(groups)
    results = [(group, from_line(reading, query, group, selector)) for group in groups]
    answered = [(group, result) for group, result in results if result.answered]
    if not answered:
        return next((result for _, result in results if result.status == "none" or result.lead), Result())
    group, result = answered[0]
    if results[0][1].status == "none" and top(group) < top(groups[0]) - _TIE:
        return results[0][1]
    for other, more in answered[1:]:
        first, second = group[0].finding, other[0].finding
        if (
            query.asks == "when"
            and len(more.values[0]) > len(result.values[0])
            and more.values[0].startswith(result.values[0])
        ):
            result = more  # the same date, known better
        elif query.order == "first" and len(group) == 1 < len(other) and second.edge.relation == "works_at":
            result = more  # the only role that is known is no first job
        elif query.asks == "count" and {first.edge.relation, second.edge.relation} == {"works_as", "works_at"}:
            result = max(result, more, key=lambda one: int(one.values[0]))  # a job is a role or an employer
        elif (
            top(other) < top(group) - _TIE
            or first.edge.relation != second.edge.relation
            or more.values == result.values
        ):
            continue
        elif first.line[0] != second.line[0] and not query.plural:
            names = " or ".join(sorted({_describe(reading, first.line[0]), _describe(reading, second.line[0])}))
            return Result("ambiguous", [], result.edges + more.edges, f"Which one do you mean: {names}?")
        elif query.asks == "value" and not query.anchor and not query.order:
            result = replace(
                result, values=list(dict.fromkeys(result.values + more.values)), edges=result.edges + more.edges
            )
    return result


def _echoes(query: Query, match: Match) -> bool:
    return any(term.slot == "modifier" and term.roots == roots(match.finding.value) for term in query.terms)


def _merged(groups: list[Group]) -> list[Group]:
    """Timelines of one relation that fit equally are counted as one: "bikes" may be of two scopes."""
    merged: dict[tuple[str, str], Group] = {}
    for group in groups:
        kept = merged.setdefault(group[0].finding.line[:2], [])
        kept += group if not kept or top(group) >= top(kept) - NEAR else []
    return list(merged.values())


def from_line(reading: Reading, query: Query, group: Group, selector: Selector) -> Result:
    pinned = any(match.pinned and match.score == top(group) for match in group)
    dated = query.asks in ("when", "duration") and not query.order and not query.change
    margin = (
        inf
        if query.unit == "times" and group[0].edge.object_type == "date"
        else _TIE
        if pinned
        else _CUE
        if dated
        else inf
    )
    findings = [match.finding for match in group if match.score >= top(group) - margin]
    if query.asks in ("when", "duration"):
        return when(reading, query, findings, selector)
    if query.asks == "count":
        return count(reading, query, findings, selector, pinned=pinned)
    return value(reading, query, findings, selector)


def _describe(reading: Reading, entity_id: str) -> str:
    entity = reading.entity(entity_id)
    return f"{entity.name} ({entity.nouns[0]})" if entity.nouns and entity.named else entity.name
