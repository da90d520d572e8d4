"""Whether a fact's value is the sort of thing that a question asks for: a place, a person, an amount."""

from __future__ import annotations

from dataclasses import replace

from kg_memory.answers.evidence import Match
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.vocabulary import AMOUNTS, DETERMINERS, TYPE_WORDS, roots
from kg_memory.records import Edge

_DETAIL_COST = 0.5
_PLACES = ("place", "organization", "team", "service")
_WHO = ("person", "organization", "service", "team", "subscription", "pet", "value", "")
_OF_PLACE = ("in", "at", "to", "from", "on", "near")


def fitted(reading: Reading, query: Query, match: Match) -> Match | None:
    """The match, if its value is the sort of thing asked for. Else a detail may be: "who did I buy it from"."""
    if query.asks != "value":
        return match
    nouns = [term for term in query.asked if term in match.unexplained and term.root in TYPE_WORDS["place"] | AMOUNTS]
    if not match.pinned and not nouns and _is_sort_asked(reading, query, match):
        return match
    if not (match.pinned or match.firm) or not match.finding.forward:
        return None
    edge, said = match.edge, {word for term in query.terms for word in term.roots}
    amount = query.unit == "amount" or any(term.root in AMOUNTS for term in nouns)
    prepositions = ("for", "at") if amount else _prepositions(query, bool(nouns))
    for preposition, text in edge.details:
        if preposition in prepositions and roots(text).isdisjoint(said) and amount == _has_digit(text):
            first, _, rest = text.partition(" ")
            value = rest if first in DETERMINERS and rest else text
            detail = Finding(edge, f"{edge.id} {preposition}", value, match.finding.via)
            left = [term for term in match.unexplained if term not in nouns]
            score = match.score - _DETAIL_COST
            return replace(match, finding=detail, pinned=False, related=True, unexplained=left, score=score)
    return None


def _is_sort_asked(reading: Reading, query: Query, match: Match) -> bool:
    finding, edge = match.finding, match.edge
    type_ = edge.object_type if finding.forward else reading.entity(finding.value_id).type or "person"
    expected = reading.view.catalogue.entry(edge.relation).type if finding.forward else ""
    if query.wh == "why" or (type_ == "date" and (query.words[-1] == "about" or query.words[:2] == ["what", "time"])):
        return False
    if query.wh == "where":
        by_preposition = not expected and type_ in ("", "value") and match.related and _takes_a_place(reading, edge)
        return (
            type_ in _PLACES
            or expected in _PLACES
            or by_preposition
            or edge.relation == "visit"
            or edge.scope == "seat"
        )
    if query.wh == "who":
        return type_ in _WHO or expected in ("person", "organization") or (edge.relation == "uses" and type_ != "tool")
    if query.unit == "amount":
        return type_ == "amount" or (type_ == "value" and _has_digit(finding.value))
    bare = query.wh in ("what", "how") and not query.asked and finding.forward and not query.says("name", "called")
    return type_ != "none" and (match.relation.what or not bare or query.about is not None)


def _takes_a_place(reading: Reading, edge: Edge) -> bool:
    """A relation with no type does if its wording ends in a preposition of place: "deploys to"."""
    phrasings = reading.view.catalogue.entry(edge.relation).phrasings[:1]
    return any(text.replace("_", " ").rpartition(" ")[2] in _OF_PLACE for text in (edge.relation, *phrasings))


def _prepositions(query: Query, wants_place: bool) -> tuple[str, ...]:
    """Those that open a detail which could answer."""
    if query.wh == "where" or wants_place:
        return ("from",) if query.says("from") else ("in", "at", "on", "near", "outside")
    if query.wh == "why":
        return "for", "because"
    stranded = tuple(
        word
        for word in ("from", "with", "to", "for", "by", "as", "about")
        if word in query.words[-2:] or word in query.words[:1]
    )
    return (*stranded, *(("off",) if "from" in stranded else ())) or (("to",) if query.wh == "who" else ())


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
