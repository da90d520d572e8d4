"""Which edges a query is about. An edge has to account for every content word, or there is no answer."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from kg_ingest.english.lexicon import role_of
from kg_ingest.words import stems
from kg_memory.answers.evidence import HINT, SCOPE, Match, weigh
from kg_memory.answers.leeway import pass_over
from kg_memory.answers.people import Referent, referents, roles
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Finding, Line, Reading
from kg_memory.answers.spans import lasts
from kg_memory.answers.vocabulary import DETERMINERS, ENDS, MEANINGFUL, PRONOUN_SEX, TYPE_WORDS, roots, verb_of

_INVERSE_COST, _DETAIL_COST = 0.6, 0.5
_PLACES = ("place", "organization", "team", "service")
_WHO = ("person", "organization", "service", "team", "subscription", "pet", "value", "")
_BEINGS = ("person", "pet")

Group = list[Match]


def matches(
    reading: Reading, query: Query, *, subjects: Collection[str] = (), presupposed: bool = False
) -> list[Match]:
    """Every edge that the question may be about, with what it leaves unexplained.

    `subjects` are those that it need not name, because the question around it has.
    """
    people = referents(reading, query)
    names = {term for one in people for term in one.terms if _is_name(reading, one, term)}
    presupposed = presupposed or (query.asks == "whether" and query.says("still", "anymore") and not query.looks_ahead)
    shared = len(
        {one.id for one in people if reading.entity(one.id).type == "person" and not one.via and one.terms & names}
    ) > len(names)
    found = []
    for match in _candidates(reading, query, people, subjects):
        _assume_relation(query, match)
        if not shared:  # of two people with one name, any word may be what tells them apart
            pass_over(reading, query, match, names, presupposed=presupposed)
        if fitted := _fitted(reading, query, match):
            found.append(fitted)
    return found


def best(found: list[Match], query: Query, *, presupposed: bool = False) -> list[Group]:
    """The matches that account for everything, by timeline, the best timeline first."""
    lines: dict[Line, dict[tuple[str, str], Match]] = {}
    for match in sorted(found, key=lambda match: match.score):
        if not match.unexplained and _is_meant(query, match, presupposed):
            lines.setdefault(match.finding.line, {})[match.edge.id, match.finding.value_id] = match
    groups = [list(line.values()) for line in lines.values()]
    return sorted(
        groups,
        key=lambda group: (
            top(group),
            any(match.edge.end is None for match in group),
            group[0].edge.importance,
            max(match.edge.last_said for match in group),
        ),
        reverse=True,
    )


def top(group: Group) -> float:
    return max(match.score for match in group)


def _is_name(reading: Reading, one: Referent, term: Term) -> bool:
    entity = reading.entity(one.id)
    return entity.named and entity.type in (*_BEINGS, "place", "organization") and term.roots == set(stems(entity.name))


def _candidates(reading: Reading, query: Query, people: list[Referent], implied: Collection[str]) -> Iterator[Match]:
    me = reading.me
    starts = [*people, Referent(me), *(Referent(id_) for id_ in sorted(implied) if id_ != me)]
    reading.out_of({start.id for start in starts})
    reading.into({start.id for start in starts})
    by_role: dict[str, set[Term]] = {}
    for one in people:
        by_role.setdefault(one.id, set()).update(one.terms if one.via else ())
    about_me = query.says("i", "we") and not query.says("and") and not any(_is_subject(one) for one in people)
    about_other = not query.says("i", "we", "me") and (
        query.says(*PRONOUN_SEX) or any(_is_subject(one) and reading.entity(one.id).type in _BEINGS for one in people)
    )
    for start in starts:
        if start.id != me and about_me and reading.entity(start.id).type in _BEINGS:
            continue
        for edge in reading.out_of([start.id]):
            match = weigh(reading, query, Finding.of(edge, start.via), start, by_role.get(edge.object_id, ()))
            happening = edge.object_type == "date" or (edge.object_type == "none" and edge.kind == "episodic")
            if happening and start.terms and edge.relation != "attribute":
                match.pinned = match.pinned or query.asks != "value"
                match.kind = True
            if not (start.id == me and about_other) or match.pinned or query.asks != "value":
                yield match
        for finding, spent in roles(reading, query, start):
            asked_of_them = any(term.owns for term in spent - start.terms) and not query.says("name", "names")
            if not asked_of_them and not (
                start.id == me and query.says(*PRONOUN_SEX) and len(people) > 0 and not query.first_person
            ):
                match = weigh(reading, query, finding, Referent(start.id, spent, (finding.edge,)))
                yield replace(match, score=match.score + SCOPE - 1.5, related=True, firm=True)
    for start in starts:
        for edge in reading.into([start.id]):
            match = weigh(reading, query, Finding.inverse(edge, start.via), start, by_role.get(edge.subject_id, ()))
            if edge.subject_id == me:
                wanted = query.wh == "who" and not query.first_person and match.firm and edge.holds(reading.now)
            else:
                wanted = (start.id == me and query.says("i", "we", "me")) or (start.id != me and not about_me)
                wanted = wanted and not any(
                    role_of(term.text) and term.root != "contact" and not term.in_wh_phrase for term in query.asked
                )
            if wanted and (
                match.related or (start.terms and query.asks == "value" and query.says("has", "have", "got", "is"))
            ):
                yield replace(
                    match,
                    score=match.score - _INVERSE_COST,
                    kind=match.kind or not match.related and _wants_person(query),
                )


def _wants_person(query: Query) -> bool:
    return query.wh == "who" and not query.says("is", "'s") or any(term.in_wh_phrase for term in query.asked)


def _is_subject(one: Referent) -> bool:
    return any(term.slot == "subject" or term.owns for term in one.terms)


def _assume_relation(query: Query, match: Match) -> None:
    """The shape of a question may name its relation: "where was I", "who was I with", "who was I hauling for"."""
    if match.related or not match.finding.forward or query.asks != "value":
        return
    verbs = [term for term in query.terms if term.slot == "verb"]
    verbless = not verbs and not query.says("get", "got", "have", "had")
    wants = {term.root for term in query.asked}
    match match.edge.relation:
        case "lives_in":
            fits = verbless and (query.wh == "where" or not wants.isdisjoint(TYPE_WORDS["place"]))
        case "has_partner":
            fits = verbless and query.wh == "who" and query.says("with") and not query.terms
        case "works_at":
            fits = query.wh == "who" and query.says("for") and len(verbs) == 1 and verbs[0].text.endswith("ing")
            fits = fits and verbs == match.unexplained == query.terms and verbs[0].root not in MEANINGFUL
            match.unexplained = [] if fits else match.unexplained
        case _:
            fits = False
    if fits and not match.unexplained:
        match.related = True
        match.score += HINT / 2


def _is_meant(query: Query, match: Match, presupposed: bool) -> bool:
    """Whether a fact that contradicts no word of the question is also what it asks about."""
    edge = match.edge
    if edge.relation == "attribute" and match.firm and match.finding.forward and query.asks == "value":
        head = roots(edge.scope.split()[-1]) if edge.scope.strip() else frozenset()
        said = {word for term in query.terms for word in term.roots}
        if len(roots(edge.scope)) > 1 and head and head.isdisjoint(said) and not roots(edge.scope).isdisjoint(said):
            return False  # a "salary account" is no salary
    if match.related:
        return True
    if not (match.pinned or match.kind):
        return False
    if edge.kind == "episodic":
        if (verb_of(edge.relation) in ENDS) != (query.change == "end") and not query.says("still"):
            return query.change == "end" and (edge.state == "cancelled" or lasts(edge))
        about_being = edge.object_type in _BEINGS or (
            edge.object_type == "none"
            and query.change == "start"
            and query.first_person
            and query.says("i", "we")
            and edge.relation == "bear"
        )
        return (query.tense != "present" or query.asks != "value") and (presupposed or not about_being)
    return match.relation.implied or (
        match.pinned and (presupposed or query.says("still") or (match.relation.is_open and query.asks != "whether"))
    )


def _fitted(reading: Reading, query: Query, match: Match) -> Match | None:
    """The match, if its value is the sort of thing asked for. Else one of its details may be: "who did I buy it from"."""
    if query.asks != "value":
        return match
    finding, edge = match.finding, match.edge
    type_ = edge.object_type if finding.forward else reading.entity(finding.value_id).type or "person"
    place_wanted = [term for term in query.asked if term.root in TYPE_WORDS["place"] and term in match.unexplained]
    prepositions: tuple[str, ...] = ()
    if query.wh == "where" or place_wanted:
        fits = (
            type_ in _PLACES
            or (match.relation.is_open and not type_ and "_" in edge.relation)
            or edge.relation == "visit"
        )
        fits, prepositions = fits and not place_wanted, ("in", "at", "on", "to", "from")
        prepositions = ("from",) if query.says("from") else prepositions[:4]
    elif query.wh == "who":
        fits = type_ in _WHO or edge.relation in ("works_at", "uses", "has_client")
        prepositions = tuple(word for word in ("from", "with", "to", "for", "by") if word in query.words) or ("to",)
    elif query.unit == "amount":
        fits, prepositions = type_ == "amount" or (type_ == "value" and _has_digit(finding.value)), ("for", "at")
    else:
        bare = query.wh in ("what", "how") and not query.asked and finding.forward and not query.says("name", "called")
        fits = type_ != "none" and (match.relation.what or not bare)
    if fits and not match.pinned:
        return match
    said = {word for term in query.terms for word in term.roots}
    for preposition, text in edge.details if finding.forward else ():
        if (
            preposition in prepositions
            and roots(text).isdisjoint(said)
            and (query.unit == "amount") == _has_digit(text)
        ):
            first, _, rest = text.partition(" ")
            detail = Finding(
                edge, f"{edge.id} {preposition}", rest if first in DETERMINERS and rest else text, finding.via
            )
            left = [term for term in match.unexplained if term not in place_wanted]
            if match.pinned or match.firm:
                return replace(
                    match,
                    finding=detail,
                    pinned=False,
                    related=True,
                    unexplained=left,
                    score=match.score - _DETAIL_COST,
                )
    return None


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
