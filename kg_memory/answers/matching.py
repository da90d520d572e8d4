"""Which edges a query is about. An edge has to account for every content word, or there is no answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from kg_ingest.english.lexicon import kind_named, kind_of, kind_of_scope, role_of
from kg_ingest.periods import Period
from kg_ingest.words import stems, words
from kg_memory.answers.evidence import HINT, Match, weigh
from kg_memory.answers.leeway import is_workplace, pass_over
from kg_memory.answers.people import Referent, referents, roles
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Finding, Line, Reading
from kg_memory.answers.sorts import fitted
from kg_memory.answers.spans import lasts
from kg_memory.answers.vocabulary import (
    BEGINS,
    ENDS,
    HAVING,
    PRONOUN_SEX,
    TYPE_WORDS,
    alike,
    roots,
    verb_of,
)
from kg_memory.records import Edge

_INVERSE_COST, _UNNAMED_COST = 0.6, 1.2
_MOST_TERMS = 30  # no one fact accounts for more
_NUDGE = 0.5  # settles which of two relations a vague question means
_OF_THINGS = ("due_on", "scheduled_for", "attribute", "has_contact", "led_by")
_BEINGS = ("person", "pet")

_BY_SCOPE = ("attribute", "has_contact", "favourite")

Group = list[Match]


def matches(
    reading: Reading, query: Query, *, subjects: Collection[str] = (), presupposed: bool = False
) -> list[Match]:
    """Every edge that the question may be about, with what it leaves unexplained.

    `subjects` are those that it need not name, because the question around it has.
    """
    if len(query.terms) > _MOST_TERMS:
        return []
    people = referents(reading, query)
    names = {term for one in people for term in one.terms if _is_name(reading, one, term)}
    presupposed = presupposed or (query.asks == "whether" and query.says("still", "anymore") and not query.looks_ahead)
    shared = len(
        {one.id for one in people if reading.entity(one.id).type == "person" and not one.via and one.terms & names}
    ) > len(names)
    found = []
    for match in _candidates(reading, query, people, subjects):
        if query.about and not _fits_gist(reading, query, match):
            continue
        _assume_relation(query, match)
        if not shared:  # of two people with one name, any word may be what tells them apart
            pass_over(reading, query, match, names, presupposed=presupposed)
        if fitting := fitted(reading, query, match):
            found.append(fitting)
    _share_kinds(reading, found)
    _share_verbs(found)
    return found


def _share_kinds(reading: Reading, found: list[Match]) -> None:
    """A value of no known kind is taken to be of its timeline's: after one ship comes another."""
    fitting = {match.finding.line: match for match in found if match.kind and not match.unexplained}
    for match in found:
        like, left, edge = fitting.get(match.finding.line), match.unexplained, match.edge
        if like and left and all(term.describes for term in left) and match.finding.forward:
            mixed = (
                reading.view.catalogue.entry(edge.relation).independent and not edge.scope
            ) or edge.object_type in _BEINGS
            value = reading.entity(edge.object_id)
            if not mixed and not (value.named and value.nouns) and not kind_of(words(edge.object)):
                match.unexplained, match.score, match.kind, match.related = [], like.score, True, like.related


def _share_verbs(found: list[Match]) -> None:
    """A verb that one value was told with is good for its whole timeline: whoever "writes" the report now."""
    fitting = {
        match.finding.line: match for match in found if match.related and not (match.unexplained or match.pinned)
    }
    for match in found:
        like, left = fitting.get(match.finding.line), match.unexplained
        if like and left and not match.pinned and match.edge.kind != "episodic" and not match.relation.is_open:
            if all(term.slot == "verb" and term.root not in BEGINS | ENDS for term in left):
                match.unexplained, match.score, match.related = [], like.score - _NUDGE, True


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


def _fits_gist(reading: Reading, query: Query, match: Match) -> bool:
    assert query.about
    (relation, scope), edge = query.about, match.edge
    if query.inward == match.finding.forward and not edge.relation.startswith("has_"):
        return False
    if relation == "any":
        return True
    if relation in ("event", "other"):
        return edge.relation not in reading.view.catalogue and (match.pinned or match.related)
    if edge.relation != relation and not {edge.relation, relation} <= {"due_on", "scheduled_for"}:
        return False
    if not match.firm and (scope or (edge.scope and relation in _BY_SCOPE)) and not match.pinned:
        kind = kind_of_scope(scope)
        return edge.scope == (kind.scope if kind else scope)
    return True


def _is_name(reading: Reading, one: Referent, term: Term) -> bool:
    entity = reading.entity(one.id)
    return entity.named and entity.type in (*_BEINGS, "place", "organization") and term.roots == set(stems(entity.name))


def _candidates(reading: Reading, query: Query, people: list[Referent], implied: Collection[str]) -> Iterator[Match]:
    me = reading.me
    starts = [*people, Referent(me), *(Referent(id_) for id_ in sorted(implied) if id_ != me)]
    reading.out_of({start.id for start in starts})
    reading.into({start.id for start in starts})
    by_role: dict[str, set[Term]] = defaultdict(set)
    for one in people:
        by_role[one.id].update(one.terms if one.via else ())
    subjects = [reading.entity(one.id) for one in people if _is_subject(one)]
    about_me = query.says("i", "we") and not query.says("and") and not subjects
    someone = query.says(*PRONOUN_SEX) or any(subject.type in _BEINGS for subject in subjects)
    about_other = someone and not query.says("i", "we", "me")
    for start in starts:
        if start.id == me or not about_me or reading.entity(start.id).type not in _BEINGS:
            for match in _outward(reading, query, start, by_role):
                if not (start.id == me and about_other) or start.terms or match.pinned or query.asks != "value":
                    yield match
            yield from _by_role(reading, query, start)
        if query.says("i", "we", "me") if start.id == me else not about_me:
            yield from _inward(reading, query, start, by_role)
    if not query.first_person and any(term.lead == "the" for term in query.terms):
        yield from _of_unnamed_thing(reading, query, {start.id for start in starts})
    elif [term.text for term in query.terms] == ["deadline"] and query.tense == "present":  # "my next deadline"
        found = _of_unnamed_thing(reading, query, {start.id for start in starts})
        today = Period.around(reading.now).iso()
        ahead = [match for match in found if match.edge.holds(reading.now) and match.edge.object >= today[:7]]
        yield from sorted(ahead, key=lambda match: match.edge.object)[: 1 if query.order == "next" else None]


def _outward(reading: Reading, query: Query, start: Referent, by_role: dict[str, set[Term]]) -> Iterator[Match]:
    own = reading.out_of([start.id])
    in_sequence = query.anchor or query.order or query.asks in ("count", "when")
    for edge in [*own, *(_first_homes(own) if in_sequence else ())]:
        match = weigh(reading, query, Finding.of(edge, start.via), start, by_role[edge.object_id])
        if start.terms and _is_happening(edge):  # to name a thing is to name what happens to it
            match.pinned, match.kind = match.pinned or query.asks != "value", True
        yield match


def _first_homes(edges: list[Edge]) -> list[Edge]:
    """Where someone grew up comes before their other homes."""
    homes = [edge for edge in edges if edge.relation == "lives_in"]
    places = {home.object_id for home in homes}
    return [
        edge.model_copy(update={"relation": "lives_in", "timeline": homes[0].timeline, "order": -1, "placed": True})
        for edge in edges
        if homes and edge.relation == "grew_up_in" and edge.object_id not in places and edge.end
    ]


def _by_role(reading: Reading, query: Query, start: Referent) -> Iterator[Match]:
    """A role as the thing that is asked for: "who is my niece"."""
    if start.id == reading.me and query.says(*PRONOUN_SEX) and not query.first_person:
        return
    if any(term.slot == "asked" for term in start.terms):
        return
    for finding, spent in roles(reading, query, start):
        if query.says("name", "names") or not any(term.owns for term in spent - start.terms):
            match = weigh(reading, query, finding, Referent(start.id, spent, (finding.edge,)))
            yield replace(match, score=match.score + HINT, related=True, firm=True)


def _inward(reading: Reading, query: Query, start: Referent, by_role: dict[str, set[Term]]) -> Iterator[Match]:
    """The subject as the answer: "who has diabetes"."""
    if query.asks == "count" or any(
        (term.slot == "asked" and not term.in_wh_phrase) or (term.lead == "my" and kind_named(term.text))
        for term in start.terms
    ):
        return
    if any(role_of(term.text) and term.root != "contact" and not term.in_wh_phrase for term in query.asked):
        return
    for edge in reading.into([start.id]):
        match = weigh(reading, query, Finding.inverse(edge, start.via), start, by_role[edge.subject_id])
        if query.asks != "value" and not query.says("i", "we") and edge.subject_id != reading.me and start.terms:
            told = weigh(
                reading, query, Finding.of(edge), Referent(edge.subject_id), start.terms
            )  # "when was Ana born"
            acted = told.pinned and query.change and not told.unexplained  # "when Marta took over"
            if (told.related or acted) and (
                edge.object_type in _BEINGS or reading.entity(edge.subject_id).type not in _BEINGS
            ):
                yield replace(told, score=told.score - _UNNAMED_COST)
        wants_person = query.wh == "who" or any(term.in_wh_phrase for term in query.asked)
        if wants_person and start.terms and match.relation.implied and query.says("has", "have", "is", "had", "was"):
            match.related = match.related or edge.object_type != "person"
        mine = query.wh == "who" and not query.first_person and match.firm and edge.holds(reading.now)
        if match.related and (mine or edge.subject_id != reading.me):
            yield replace(match, score=match.score - _INVERSE_COST)


def _of_unnamed_thing(reading: Reading, query: Query, named: set[str]) -> Iterator[Match]:
    """ "The deadline" may be that of the one thing which has one."""
    for edge in reading.of_things(_OF_THINGS):
        if edge.subject_id not in named:
            match = weigh(reading, query, Finding.of(edge), Referent(edge.subject_id))
            if match.firm and match.related and not match.unexplained:
                yield replace(match, score=match.score - _UNNAMED_COST)


def _is_happening(edge: Edge) -> bool:
    dated = edge.object_type == "date" and edge.relation != "attribute"
    return dated or (edge.object_type == "none" and edge.kind == "episodic")


def _is_subject(one: Referent) -> bool:
    return any(term.slot == "subject" or term.owns for term in one.terms)


def _assume_relation(query: Query, match: Match) -> None:
    """The shape of a question may name its relation: "where was I", "who was I with", "who was I hauling for"."""
    if match.edge.relation == "works_at" and not match.unexplained:
        if query.asks != "value" and any(term.root == "job" for term in query.terms):
            match.firm = True  # a job that is started, left or counted is an employer rather than a role
            match.score += HINT + _NUDGE
        elif any(term.root in TYPE_WORDS["organization"] - TYPE_WORDS["place"] for term in query.asked):
            match.score += _NUDGE
    if match.related or not match.finding.forward or query.asks != "value":
        return
    verbs = [term for term in query.terms if term.slot == "verb"]
    verbless = not verbs and not query.says("get", "got", "have", "had")
    wants = {term.root for term in query.asked}
    match match.edge.relation:
        case "lives_in":
            town = not wants.isdisjoint(TYPE_WORDS["place"])
            if town and (query.at or query.anchor) and _is_idle_activity(match.unexplained):
                verbless, match.unexplained = True, []  # "which city was I serving in"
            fits = verbless and (town or query.wh == "where")
        case "held_in":
            fits = query.wh == "where"
        case "has_partner":
            fits = verbless and query.wh == "who" and query.says("with") and not query.terms
        case "works_at" if verbless:
            fits = query.says("at", "with", "in", "for") and any(map(is_workplace, query.asked))
            match.related = fits  # which kind of workplace it is has yet to fit
        case "works_at":
            fits = query.wh == "who" and query.says("for") and _is_idle_activity(query.terms)
            match.unexplained = [] if fits else match.unexplained
        case _:
            fits = False
    if fits and not match.unexplained:
        match.related = True
        match.score += _NUDGE


def _is_idle_activity(terms: list[Term]) -> bool:
    return len(terms) == 1 and terms[0].slot == "verb" and terms[0].text.endswith("ing") and terms[0].idle


def _is_meant(query: Query, match: Match, presupposed: bool) -> bool:
    """Whether a fact that contradicts no word of the question is also what it asks about."""
    edge = match.edge
    if _names_part_of_scope(query, match) or _is_its_subject(query, edge):
        return False
    if match.related:
        one_day = query.at and not query.at.coarse and query.says("did")  # "what did I eat yesterday" asks for no diet
        vague = (
            one_day or (query.wh == "how" and query.asks == "value" and not query.unit)
        ) and edge.kind == "semantic"
        return (
            match.firm
            or match.kind
            or match.pinned
            or not vague
            or (edge.relation in ("diet", "prefers") and not one_day)
        )
    by_detail = (
        match.detailed and query.asks != "value" and (presupposed or edge.kind == "episodic" or edge.state != "held")
    )
    if not (match.pinned or match.kind or by_detail):
        return False
    if edge.kind == "episodic":
        return _is_that_event(query, edge, presupposed)
    taken_as_told = presupposed or query.says("still") or query.asks in ("when", "duration")
    return match.relation.implied or by_detail or (match.pinned and taken_as_told)


def _is_its_subject(query: Query, edge: Edge) -> bool:
    """ "Who is my brother engaged to" does not ask who the brother is."""
    subjects = [role_of(term.text) for term in query.terms if term.slot == "subject" and not term.owns]
    acts = query.asks == "value" and any(term.slot == "verb" for term in query.terms) and not query.says("i", "we")
    return (
        acts and len(subjects) == 1 and subjects[0] is not None and subjects[0].name == edge.label and not query.asked
    )


def _names_part_of_scope(query: Query, match: Match) -> bool:
    """A "salary account" is no salary."""
    edge = match.edge
    if match.reworded or edge.relation != "attribute" or query.asks != "value" or len(scope := roots(edge.scope)) < 2:
        return False
    said = {other for term in query.terms for word in term.roots for other in alike(word)}
    head = roots(edge.scope.split()[-1])
    return bool(head) and head.isdisjoint(said) and not scope.isdisjoint(said)


def _is_that_event(query: Query, edge: Edge, presupposed: bool) -> bool:
    """With its verb unsaid, an event must at least go the same way: to get a dog is not to lose one."""
    if query.change == "end":
        return verb_of(edge.relation) in ENDS or edge.state == "cancelled" or lasts(edge)
    if verb_of(edge.relation) in ENDS and (query.change or edge.relation == "die") and not query.says("still"):
        return False
    if not presupposed and query.asks == "when":
        said = {other for term in query.terms for other in alike(term.root)}
        head = roots(edge.object.rpartition(" ")[2]) if edge.object.islower() and edge.object_type != "none" else said
        unlike = (
            query.change == "start"
            and query.says("get", "got")
            and verb_of(edge.relation) not in BEGINS | HAVING | said
        )
        if (unlike and not query.about) or (not query.change and said.isdisjoint(head)):
            return False  # a wedding carpet is no wedding
    with_someone = edge.object_type in _BEINGS or edge.relation == "bear"
    return (query.tense != "present" or query.asks != "value") and (presupposed or not with_someone)
