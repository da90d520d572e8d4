"""Either-or questions: "tea or coffee?", "which came first, the wedding or the move?"."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from kg_ingest.words import stems
from kg_memory.answers.anchors import Anchor
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.result import Result
from kg_memory.answers.spans import in_order
from kg_memory.answers.vocabulary import DETERMINERS

Solve = Callable[[Reading, Query], Result]

_APART = 2000  # keeps the places of an option's words clear of the question's own


def choose(reading: Reading, query: Query, solve: Solve) -> Result:
    """The one option that holds, or that comes first or last."""
    later = query.order == "last" or query.says("later")
    if (later or query.order == "first" or query.says("earlier", "sooner")) and (
        result := _by_time(reading, query, later)
    ).answered:
        return result
    held = []
    for option in query.options:
        terms = [replace(term, slot="object", lead="") if term.slot == "asked" else term for term in query.terms]
        terms += [replace(term, slot="object", place=term.place + _APART) for term in option.terms]
        asked = replace(query, asks="whether", wh="", terms=terms, at=option.at or query.at, options=[])
        if (option.terms or option.at) and (result := solve(reading, asked)).values == ["yes"]:
            held.append(_named(option, result))
    return held[0] if len(held) == 1 else Result()


def which_namesake(reading: Reading, query: Query, solve: Solve) -> Result | None:
    """ "Which Daniel is the vegan?" is answered by what he is to the asker. None if it is no such question."""
    names = [term for term in query.terms if term.in_wh_phrase][:1]
    people = [
        entity
        for term in names
        for entity in reading.mentioned(term.text)
        if entity.type == "person" and entity.named and term.roots <= set(stems(entity.name))
    ]
    if not people or (len(people) == 1 and not query.says("which")):  # "what Ana studies?"
        return None
    terms = [
        replace(term, slot="verb" if term.slot == "verb" else "object", describes=False)
        for term in query.terms
        if term not in names
    ]
    asked = replace(query, asks="whether", wh="", terms=terms, words=["i", *query.words], options=[])
    fitting = [
        (one, result) for one in people if (result := solve(reading.as_seen_by(one.id), asked)).values == ["yes"]
    ]
    links = [edge for one, _ in fitting for edge in reading.into([one.id]) if edge.label and edge.holds(reading.now)]
    if len(fitting) != 1 or len({edge.label for edge in links}) != 1:
        return Result()
    return Result("answered", [links[0].label], [*fitting[0][1].edges, links[0]], f"The {links[0].label}.")


def _by_time(reading: Reading, query: Query, later: bool) -> Result:
    anchors = [Anchor(reading, option) for option in query.options]
    for line in anchors[0].lines:  # one timeline has an order even without dates
        findings = [finding for finding in map(Finding.of, reading.out_of([line[0]])) if finding.line == line]
        if all(named := [anchor.on(findings) for anchor in anchors]):
            ordered = in_order(findings)
            ranked = sorted((found[0] for found in named), key=ordered.index, reverse=later)
            return (
                Result.of([ranked[0].value], ranked, f"{ranked[0].value}.") if ranked[0] is not ranked[1] else Result()
            )
    times = [(when, anchor.query) for anchor in anchors if (when := anchor.when("start"))]
    times.sort(key=lambda time: time[0][0].start, reverse=later)
    if len(times) < len(anchors) or times[0][0][0].overlaps(times[1][0][0]):
        return Result()
    return _named(times[0][1], Result(edges=[edge for (_, edges), _ in times for edge in edges]))


def _named(option: Query, result: Result) -> Result:
    """An option is given back in the graph's spelling where it has one, else in the question's words."""
    said = " ".join(term.text for term in option.terms if term.text not in DETERMINERS)
    said = said or (option.at.iso() if option.at else "")
    stored = [name for edge in result.edges[:1] for name in (edge.object, edge.subject) if name.lower() == said]
    value = stored[0] if stored else said
    return Result("answered", [value], result.edges, f"{value[:1].upper()}{value[1:]}.")
