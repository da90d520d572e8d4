"""Which edges a query is about. An edge has to explain every content word, or there is no answer."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache

from kg_ingest.catalogue import Relation
from kg_ingest.english.lexicon import KINDS, ROLES, kind_named, kind_of, role_of, root, synonyms
from kg_ingest.words import words
from kg_memory.answers.people import Referent, holders, referents, role_at
from kg_memory.answers.question import ATTRIBUTES, BEGINS, CHANGING, ENDS, LIGHT, PLANNING, TYPE_WORDS, VOCABULARY, Query, Term
from kg_memory.answers.reading import Finding, Reading
from kg_memory.records import Edge, Entity

_SAME_KIND = 0.42  # the similarity from which a noun may be taken for the kind of a value: "herb" and "coriander"
_PLACES = ("place", "organization", "team")
_NOT_WHO = (
    "place",
    "date",
    "amount",
    "occupation",
    "hobby",
    "diet",
    "medicine",
    "language",
    "condition",
    "none",
    "position",
)
_NAMING = frozenset(map(root, ("breed", "species", "kind", "relation", "relate")))


@dataclass
class Match:
    finding: Finding
    score: float = 0.0
    unexplained: list[Term] = field(default_factory=list)
    pinned: bool = False  # the question names the value itself
    related: bool = False  # the question names the relation


def roots(text: str) -> set[str]:
    return {root(word) for word in words(text) if word not in LIGHT or word in ("use", "own", "like", "name")}


@cache
def _relation_words(relation: Relation) -> tuple[frozenset[str], frozenset[str]]:
    """The words that name a relation best, and the others that may."""
    first = roots(" ".join([relation.name.replace("_", " "), *relation.nouns, *relation.phrasings[:1]]))
    verbs = [text for text in (*relation.phrasings, *relation.begins, *relation.ends)]
    rest = roots(" ".join(verb.split()[0] if not verb.startswith("be ") else verb for verb in verbs))
    return frozenset(first), frozenset(rest | {root(word) for ask in relation.asks for word in words(ask)})


def _kind_words(edge: Edge) -> set[str]:
    kinds = [
        kind
        for kind in KINDS.values()
        if edge.scope and edge.scope in (kind.scope, kind.name) and kind.relation == edge.relation
    ]
    if len(kinds) > 1:  # cars and motorbikes share a timeline, and the entity knows which it is
        kinds = kinds[:1]
    kinds += [kind for kind in (kind_of(words(edge.object)), kind_named(edge.scope)) if kind]
    found = {
        word
        for kind in kinds
        for noun in kind.nouns[: 99 if kind.type not in ("business", "occasion", "club", "school") else 1]
        for word in roots(noun)
    }
    return found | TYPE_WORDS.get(edge.object_type, frozenset())


def _name_words(entity: Entity) -> set[str]:
    names = (entity.name, *entity.aliases) if entity.named else entity.nouns or (entity.name,)
    return {root(word) for name in names for word in words(name)}


def matches(reading: Reading, query: Query, implied: Collection[str] = ()) -> list[Match]:
    """Every edge that the question may be about, with what it leaves unexplained.

    `implied` are subjects that it need not name, because the question around it has.
    """
    me = reading.view.me
    named = [
        Referent(entity.id, terms)
        for entity in reading.mentioned
        if entity.id != me or not query.first_person
        if (terms := frozenset(term for term in query.terms if _names(term, entity)))
    ]
    people = [*referents(reading, query), *named]
    others = any(reading.entity(person.id).type == "person" and not _is_object_of(query, person) for person in people)
    subjects = [*people, Referent(me), *(Referent(id_) for id_ in implied if id_ != me)]
    reading.out_of({subject.id for subject in subjects})
    found = []
    for subject in subjects:
        entity = reading.entity(subject.id)
        speaks_of_self = query.says("i") and not query.says("'s", "and") and entity.type in ("person", "pet")
        if subject.id != me and speaks_of_self and query.words[query.words.index("i") - 1] not in ("did", "do"):
            continue
        for edge in reading.out_of([subject.id]):
            match = _match(reading, query, Finding.of(edge, subject.via), subject, people)
            if subject.id == me and not subject.terms and not query.first_person and others and not match.pinned:
                continue
            found.append(match)
        found += _roles(reading, query, subject)
    for value in subjects:
        for edge in reading.into([value.id]):
            match = _match(reading, query, Finding.inverse(edge, value.via), value, people)
            mine = query.first_person and query.says("i", "we") and value.id != me and edge.subject_id != me
            if edge.subject_id != me or not query.first_person:
                match.score -= 0.6
                found += [] if mine or not match.related else [match]
    return [match for match in found if _fits_wh(reading, query, match)]


def _is_object_of(query: Query, person: Referent) -> bool:
    return any(term.follows in ("with", "to", "from") for term in person.terms)


def _names(term: Term, entity: Entity) -> bool:
    if term.entities:
        return entity.id in term.entities
    return (
        not term.focus
        and bool(entity.words)
        and any(term.roots <= set(entity.words) or synonym in entity.words for synonym in synonyms(term.root))
    )


def _roles(reading: Reading, query: Query, subject: Referent) -> Iterator[Match]:
    """A role as the thing that is asked for, even one that only follows from others."""
    for at, term in enumerate(query.terms):
        if term not in subject.terms and (link := role_at(query, at)):
            if not subject.terms and term.follows == "'s":
                continue
            for finding in holders(reading, subject.id, link[0], subject.via):
                used = Referent(subject.id, subject.terms | set(link[1]), subject.via)
                match = _match(reading, query, finding, used, [])
                match.score += 1
                match.related = True
                yield match


def _match(reading: Reading, query: Query, finding: Finding, subject: Referent, people: list[Referent]) -> Match:
    edge, value = finding.edge, reading.entity(finding.value_id)
    first, rest = _relation_words(reading.view.catalogue.entry(edge.relation))
    label = ROLES.get(edge.label)
    own = roots(f"{edge.scope} {edge.label} {' '.join(label.wider) if label else ''}")
    if edge.relation == "has_partner" and "spous" in own:
        own |= {"marri"}
    kinds = set(value.words) | _kind_words(edge) if finding.value_id == edge.object_id else set(value.words)
    cues = roots(" ".join(edge.cues))
    named = set() if edge.object_type == "none" and finding.value_id == edge.object_id else _name_words(value)
    if edge.relation == "has_child" and edge.start and edge.start.basis == "stated" or edge.relation == "bear":
        cues |= {"born", "birthday"}
    extras = roots(" ".join(text for _, text in edge.details))
    by_role = {term for person in people if person.id == finding.value_id and person.via for term in person.terms}
    match = Match(finding)
    for term in query.terms:
        role = role_of(term.lower)
        alike = synonyms(term.root) | (roots(role.name) if role else set())

        def within(pool: set[str] | frozenset[str], term: Term = term, alike: set[str] = alike) -> bool:
            return not term.entities and (term.roots <= pool or (len(term.roots) == 1 and not alike.isdisjoint(pool)))

        generic = within(own) or (
            within(kinds) and bool(kind_named(term.lower) or role or term.root in TYPE_WORDS.get(edge.object_type, ()))
        )
        exact = finding.value_id in term.entities
        if term.owns and term not in subject.terms and term not in by_role and not (within(named) or within(extras) or within(kinds) and not role):
            match.unexplained.append(term)
        elif term in subject.terms and not (within(own) and not term.entities and not subject.via and not term.capital):
            match.score += 2
        elif (
            exact
            or (within(named) and not term.focus and not (generic and (value.named or query.asks != "whether")))
            or (term in by_role and not within(own))
        ):
            match.pinned = True
            match.score += 2 + exact + 0.5 * len(term.roots & named) / max(len(named), 1)
        elif within(own) or within(first):
            match.related = True
            match.score += 2.5 if within(own) else 2 if term.roots <= first else 1.5
        elif within(kinds) or within(named):
            match.related = True
            match.score += 1.5 + 0.25 * within(set(value.words))
        elif within(rest) or within(cues):
            match.related = True
            match.score += 1 + 0.25 * within(cues)
        elif within(extras) or (term.entities and term.roots <= extras):
            match.score += 1
        elif _is_grammar(query, term, edge) or _only_says_what(query, term, subject):
            match.score += 0.1
        elif not term.aside:
            match.unexplained.append(term)
    dated = edge.object_type == "date" and edge.relation != "attribute" or edge.kind == "episodic" and edge.object_type == "none" and query.bound
    match.related = match.related or bool(dated and subject.terms and query.asks != "value")
    _excuse_focus(reading, query, match)
    _excuse_chatter(query, match)
    return match


def _is_grammar(query: Query, term: Term, edge: Edge) -> bool:
    """A verb of beginning, ending or planning fits any lasting fact."""
    if term.focus or term.entities:
        return False
    if term.root in PLANNING:
        return True
    if edge.kind == "episodic":
        return term.root in ("start", "take", "place", "cancel")
    changes = term.root in CHANGING and (query.asks == "count" or edge.object_type == "date")
    buys = term.root in ("buy", "purchas", "adopt", "sell", "die", "prescrib", "diagnos", "graduat", "promot", "divorc")
    fits = edge.relation in ("owns", "has_pet", "runs") or edge.relation == "has_partner" and term.root == "die"
    return changes or ((term.root in BEGINS or term.root in ENDS) and (fits or not buys))


def _only_says_what(query: Query, term: Term, subject: Referent) -> bool:
    """A noun before a name says what it is: "the team Arsenal"."""
    return any(other.place == term.place + 1 and other.capital for other in subject.terms) and term.follows in (
        "the",
        "",
    )


def _excuse_focus(reading: Reading, query: Query, match: Match) -> None:
    """Let "which herb" stand for a value that is near it in meaning, once the rest of the question fits."""
    edge = match.finding.edge
    if len(match.unexplained) != 1 or not (term := match.unexplained[0]).focus and not (edge.relation == "favourite" and not edge.scope):
        return
    if term.root in _NAMING and edge.relation == "has_pet" and match.finding.value_id == edge.object_id:
        nouns = [noun for noun in reading.entity(edge.object_id).nouns if not kind_named(noun)]
        if nouns:
            match.finding = Finding(edge, f"{edge.object_id} breed", nouns[-1], match.finding.via)
            match.unexplained, match.pinned, match.related = [], False, True
    elif kind_named(term.lower) and kind_of(words(edge.object)) or term.root in ATTRIBUTES or edge.scope:
        return
    elif match.related and not match.pinned and edge.object_type not in ("date", "amount", "none", "person", "occupation"):
        if reading.similarity(term.lower, match.finding.value.lower()) >= _SAME_KIND:
            match.unexplained = []


def _excuse_chatter(query: Query, match: Match) -> None:
    """Once the thing asked for is named outright, words of no known meaning after it are chatter."""
    known = [term for term in query.terms if term not in match.unexplained and not term.aside]
    if query.asks != "value" or match.score < 2 or not match.related or not known:
        return
    harmless = [
        term
        for term in match.unexplained
        if not (term.focus or term.capital or term.entities or term.root in VOCABULARY or term.root in ATTRIBUTES)
        and not any(abs(term.place - other.place) == 1 for other in known if not other.focus)
        and (query.tense != "past" or query.at or query.anchor)
        and (any(other.focus for other in known) or any(other.follows in ("my", "our") and other.place > term.place for other in known) or term.place > known[-1].place + 1)
    ]
    if len(harmless) == len(match.unexplained):
        match.score -= 0.2 * len(harmless)
        match.unexplained = []


def _fits_wh(reading: Reading, query: Query, match: Match) -> bool:
    """Whether the value is the sort of thing that is asked for. A detail may be: "from whom did I buy it"."""
    finding, edge = match.finding, match.finding.edge
    type_ = reading.entity(finding.value_id).type if finding.value_id != edge.object_id else edge.object_type
    if query.asks != "value":
        return True
    if query.wh == "where":
        fits, prepositions = (
            type_ in _PLACES or edge.relation in ("uses",) and edge.scope in ("bank", "cloud"),
            ("in", "at", "on"),
        )
    elif query.wh == "who":
        fits, prepositions = (
            type_ not in _NOT_WHO,
            tuple(word for word in ("from", "with", "to", "for") if word in query.words) or ("with", "to"),
        )
    elif query.unit == "amount":
        fits, prepositions = type_ == "amount", ("for",)
    else:
        fits, prepositions = type_ != "none", ()
    if fits and not match.pinned:
        return True
    if query.wh == "what" and fits and query.says("or"):
        return True
    if not query.wh and query.says("or"):
        return True
    for preposition, text in edge.details:
        if (
            preposition in prepositions
            and not roots(text) & {term.root for term in query.terms}
            and (query.unit != "amount" or any(map(str.isdigit, text)))
        ):
            value = " ".join(text.split()[1:]) if text.split()[0] in ("their", "a", "an", "the") else text
            match.finding, match.pinned = Finding(edge, f"{edge.id} {preposition}", value, finding.via), False
            match.score -= 0.5
            return True
    return False


def best(found: list[Match]) -> list[list[Match]]:
    """The matches that explain everything, by timeline, the best timeline first."""
    lines: dict[tuple[str, str, str], dict[tuple[str, str], Match]] = {}
    for match in sorted(found, key=lambda match: match.score):
        if not match.unexplained and (match.related or match.pinned):
            lines.setdefault(match.finding.line, {})[match.finding.edge.id, match.finding.value_id] = match
    groups = [list(line.values()) for line in lines.values()]
    return sorted(
        groups, key=lambda group: (max(m.score for m in group), group[0].finding.edge.importance), reverse=True
    )
