"""One question's way to its answer: parse, match, select by time, and put into words."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from math import inf

from kg_ingest.english.lexicon import role_of
from kg_ingest.labeller import label_question
from kg_memory.answers.anchors import NEAR, Anchor, anchor_of
from kg_memory.answers.choice import choose, which_namesake
from kg_memory.answers.evidence import KIND, Match
from kg_memory.answers.gist import LONGEST_LABELLED, gists, rules_out
from kg_memory.answers.identity import identity
from kg_memory.answers.matching import Group, best, matches, top
from kg_memory.answers.meaning import dated_by_another_name, in_another_noun, in_other_words
from kg_memory.answers.query import Query, Term
from kg_memory.answers.question import LONGEST, parse
from kg_memory.answers.reading import Finding, Reading, Similarity
from kg_memory.answers.result import Result
from kg_memory.answers.select import Selector
from kg_memory.answers.values import count, value
from kg_memory.answers.vocabulary import BEGINS, ENDS, roots
from kg_memory.answers.when import age, when
from kg_memory.answers.whether import whether
from kg_memory.answers.wording import in_words
from kg_memory.results import Answer
from kg_memory.view import View

_TIE = 0.3  # two matches this close are equally what was meant
_FIRST_PERSON = {"he": "i", "she": "i", "his": "my", "her": "my"}
_CUE = 0.2  # less than a word of the telling adds: "when did I qualify" picks the role that was told with that verb


def answer(view: View, question: str, similarity: Similarity) -> Answer:
    reading, question = Reading(view, similarity), question[-LONGEST:]
    queries = parse(question, view.now, reading.mentioned(question))
    results = [_solve(reading, query) for query in queries[:1]]
    if len(queries) == 1:
        results = [_by_gist(reading, question, queries[0], results[0])]
    for earlier, query in pairwise(queries):
        results.append(_follow_up(reading, query, earlier, results[-1]))
    return in_words(reading, [replace(one, edges=[*map(reading.as_stored, one.edges)]) for one in results])


def _by_gist(reading: Reading, question: str, query: Query, literal: Result) -> Result:
    """The gist answers where the words found nothing, or found a relation that the labeller rules out."""
    if len(question) > LONGEST_LABELLED or literal.status in ("none", "ambiguous"):
        return literal
    label = label_question(question)
    if literal.answered and not rules_out(label, literal.edges[0].relation):
        return literal
    tried = (_solve(reading, gist) for gist in gists(reading, question, query, label))
    return next((result for result in tried if result.answered), literal)


def _solve(reading: Reading, query: Query) -> Result:
    if namesake := which_namesake(reading, query, _solve):
        return namesake
    if len(query.options) > 1:
        return choose(reading, query, _solve)
    if query.asks == "value" and (result := identity(reading, query)).status != "unknown":
        return result
    result = _solve_as_read(reading, query)
    if result.status == "unknown" and query.asks == "value" and any(term.text == "age" for term in query.asked):
        return _age(reading, query)
    if result.status == "unknown" and (other := _with_place_as_time(query)):
        return _solve_as_read(reading, other)
    return result


def _age(reading: Reading, query: Query) -> Result:
    """An age that was never told follows from a date of birth."""
    terms = [
        Term("born", frozenset({"born"}), term.place, "verb") if term.text == "age" else term for term in query.terms
    ]
    birth = _solve_as_read(reading, Query(asks="when", terms=terms, words=query.words, tense="past", change="start"))
    return age(reading, birth, Selector(reading, query, anchor_of(reading, query, ())))


def _with_place_as_time(query: Query) -> Query | None:
    """ "My role at Acme" is the role held while at Acme."""
    objects = [term for term in query.terms if term.slot in ("object", "modifier") and not term.in_wh_phrase]
    starts = [
        term.place
        for term in objects
        if {"at", "with", "for", "in", "on"} & set(query.words[max(term.place - 2, 0) : term.place])
    ]
    if not starts or query.anchor or query.asks != "value":
        return None
    where = [term for term in objects if term.place >= starts[0]]
    rest = [term for term in query.terms if term not in where]
    if not rest or any(term.root == "contact" or (term.in_wh_phrase and role_of(term.text)) for term in rest):
        return None
    anchor = Query(asks="when", terms=where, words=[term.text for term in where])
    return replace(query, terms=rest, side="during", anchor=anchor)


def _solve_as_read(reading: Reading, query: Query) -> Result:
    found = matches(reading, query)
    anchor = anchor_of(reading, query, {match.finding.line[0] for match in found if not match.unexplained})
    selector = Selector(reading, query, anchor)
    if query.asks == "whether":
        result = whether(reading, query, found, selector)
    else:
        if anchor and (query.side != "during" or query.change):
            _favour_anchors_line(found, anchor)
        groups = best(found, query)
        if not groups and query.asks == "value" and query.terms:
            groups = best((in_another_noun if query.about else in_other_words)(reading, query, found), query)
        if not groups and query.asks in ("value", "when"):
            groups = best(dated_by_another_name(reading, query), query)
        result = _from_best_line(reading, query, groups, selector)
    return replace(result, edges=result.edges + selector.cited) if result.answered else result


def _favour_anchors_line(found: list[Match], anchor: Anchor) -> None:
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


def _from_best_line(reading: Reading, query: Query, groups: list[Group], selector: Selector) -> Result:
    if query.asks == "value":  # "my migraine medication" does not ask for the migraine
        groups = [group for group in groups if not all(_echoes(query, match) for match in group)] or groups
    groups = [group for group in groups if top(group) >= top(groups[0]) - NEAR]
    if query.asks == "count":
        groups = _merged(groups)
    results = [(group, _from_line(reading, query, group, selector)) for group in groups]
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


def _from_line(reading: Reading, query: Query, group: Group, selector: Selector) -> Result:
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


def _follow_up(reading: Reading, query: Query, earlier: Query, before: Result) -> Result:
    """A second question may lean on the first: "where do I live, and since when?"."""
    bare = all(term.root in BEGINS | ENDS or term.slot == "aside" for term in query.terms)
    if query.asks in ("when", "duration") and before.edges and (bare or query.says("there", "it", "that")):
        moved_on = earlier.side == "before" and query.change == "start" and not query.says("there")
        return when(reading, query, [Finding.of(before.edges[-1 if moved_on else 0])], Selector(reading, query))
    if not query.terms and (query.order or query.anchor or query.at):  # "and before that?"
        return _solve(
            reading,
            replace(earlier, order=query.order, side=query.side, anchor=query.anchor, at=query.at, tense="past"),
        )
    if query.says("he", "she", "his", "her") and before.edges:
        edge = before.edges[0]
        person = edge.object_id if edge.object_type == "person" else edge.subject_id
        return _solve(
            reading.as_seen_by(person), replace(query, words=[_FIRST_PERSON.get(word, word) for word in query.words])
        )
    return _solve(reading, replace(query, words=[*query.words, "my"]) if earlier.first_person else query)
