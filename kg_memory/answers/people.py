"""Whom a question speaks of: names, pronouns, and chains of roles such as "my sister's husband"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kg_ingest.english.lexicon import DERIVED_ROLES, ROLES, Role, kind_named, kind_of_member, role_of
from kg_ingest.words import stems
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.vocabulary import PRONOUN_SEX, alike
from kg_memory.derive.entities import OWNER_NAME
from kg_memory.records import Edge, Entity

_INVERSES = {
    "has_parent": "has_child",
    "has_child": "has_parent",
    "has_partner": "has_partner",
    "has_sibling": "has_sibling",
}
# Everyone on the role's relation has the role, whatever they were called.
_WHOLE = frozenset(
    {"manager", "partner", "child", "sibling", "parent", "colleague", "flatmate", "friend", "pet", "animal"}
)
_LINKS = frozenset(role.link for role in ROLES.values())
_DEEPEST = 2


@dataclass(frozen=True)
class Referent:
    """Whom some of a question's words stand for, and by which edges."""

    id: str
    terms: frozenset[Term] = frozenset()
    via: tuple[Edge, ...] = ()


def referents(reading: Reading, query: Query) -> list[Referent]:
    """Everyone and everything that the question names, and each person along each of its chains."""
    me = reading.me
    named = [
        Referent(entity.id, terms)
        for entity in reading.mentioned(" ".join(term.text for term in query.terms))
        if entity.id != me or not query.first_person
        if (terms := frozenset(term for term in query.terms if _names(term, entity)))
    ]
    starts = [start for start in named if _is_named_being(reading.entity(start.id), start)]
    chained = [
        reached
        for at, term in enumerate(query.terms)
        if term.follows != "'s" and not (at and _role_at(query, at - 1) and query.terms[at - 1].place + 1 == term.place)
        for reached in _follow(reading, query, Referent(me), at)
    ]
    meant = (
        []
        if starts or any(term.lead not in PRONOUN_SEX for one in chained for term in one.terms)
        else list(_pronouns(reading, query))
    )
    for start in [*starts, *meant]:
        after = max((query.terms.index(term) + 1 for term in start.terms), default=0)
        chained += _follow(reading, query, start, after)
    if meant:
        chained = [one for one in chained if len(one.via) > 1]
    # "My sister" is the asker's, and not anyone else who is known as a sister.
    mine = {term for term in query.terms if term.lead in ("my", "our") and role_of(term.text)}
    named = [one for one in named if not one.terms <= mine or _is_theirs(reading, one.id, chained)]
    own = {term for term in query.terms if term.lead in ("my", "our")}
    if not any(term.owns or role_of(term.text) for term in query.terms):
        named = [one for one in named if not (one.terms <= own and _is_anothers(reading, one.id))]
    return [*chained, *meant, *named]


def _is_anothers(reading: Reading, id_: str) -> bool:
    """Whether it has no name, and is called after someone other than the asker: "Lupe's son"."""
    entity = reading.entity(id_)
    owner = entity.name.rpartition("'s ")[0] if not entity.named else ""
    return owner not in ("", OWNER_NAME, reading.entity(reading.me).name)


def _is_theirs(reading: Reading, person: str, chained: list[Referent]) -> bool:
    """With no chain to go by, someone counts unless they are on record as another's, or were told in error."""
    links = [edge for edge in reading.into([person]) if edge.relation in _LINKS]
    others = any(edge.subject_id != reading.me or edge.state == "retracted" for edge in links)
    others = others or _is_anothers(reading, person)
    return not others or any(one.id == person for one in chained)


def roles(reading: Reading, query: Query, owner: Referent) -> Iterator[tuple[Finding, frozenset[Term]]]:
    """Those who have a role that the question names, even one that only follows from others, with the terms spent."""
    for at, term in enumerate(query.terms):
        if term not in owner.terms and (owner.terms or term.follows != "'s") and (link := _role_at(query, at)):
            for finding in holders(reading, owner.id, link[0], owner.via):
                yield finding, owner.terms | set(link[1])


def holders(reading: Reading, person: str, role: Role, via: tuple[Edge, ...] = (), depth: int = 0) -> list[Finding]:
    """Everyone who is, or was, that to the person."""
    found = [
        Finding.of(edge, via)
        for edge in reading.out_of([person])
        if edge.relation in (role.link, "has_contact") and _has_role(reading, edge, role)
    ]
    if not found and (inverse := _INVERSES.get(role.link)):
        found = [
            Finding.inverse(edge, via)
            for edge in reading.into([person])
            if edge.relation == inverse and _may_be(reading.entity(edge.subject_id), role.sex)
        ]
    if role.name == "parent" and len(found) == 1 and not depth:
        spouses = holders(reading, found[0].value_id, ROLES["spouse"], (*via, found[0].edge), 1)
        found += [spouse for spouse in spouses if spouse.edge.end is None]
    if not found and depth < _DEEPEST:
        for path in DERIVED_ROLES.get(role.name, ()):
            found += _walk(reading, person, path.split(), via, depth + 1)
    return found


def _walk(reading: Reading, person: str, path: list[str], via: tuple[Edge, ...], depth: int) -> list[Finding]:
    steps = holders(reading, person, ROLES[path[0]], via, depth)
    steps = [step for step in steps if step.edge.holds(reading.now) and not step.edge.negated]
    if len(path) == 1:
        return steps
    return [end for step in steps for end in _walk(reading, step.value_id, path[1:], (*step.via, step.edge), depth)]


def _names(term: Term, entity: Entity) -> bool:
    if term.entities:
        return entity.id in term.entities
    wanted = term.slot == "asked" and term.in_wh_phrase and entity.type != "person"
    return not wanted and (term.roots <= set(entity.words) or not alike(term.root).isdisjoint(entity.words))


def _is_named_being(entity: Entity, referent: Referent) -> bool:
    names = {word for name in (entity.name, *entity.aliases) for word in stems(name)}
    by_name = any(term.entities or term.roots <= names for term in referent.terms)
    return entity.named and entity.type in ("person", "pet", "") and by_name


def _pronouns(reading: Reading, query: Query) -> Iterator[Referent]:
    """Each person of the asker's whom "he" or "she" could mean."""
    if sex := next((PRONOUN_SEX[word] for word in query.words if word in PRONOUN_SEX), ""):
        for edge in reading.out_of([reading.me]):
            person = reading.entity(edge.object_id)
            if edge.relation in _LINKS and person.type == "person" and edge.state == "held" and _may_be(person, sex):
                yield Referent(person.id, via=(edge,))


def _may_be(person: Entity, sex: str) -> bool:
    return not sex or all(ROLES[noun].sex in ("", sex) for noun in person.nouns if noun in ROLES)


def _role_at(query: Query, at: int) -> tuple[Role, list[Term]] | None:
    """The role that starts at this term, and its terms."""
    term = query.terms[at]
    for size in (3, 2):
        said = query.words[term.place : term.place + size]
        if len(said) == size and (role := role_of(" ".join(said))):
            return role, [other for other in query.terms[at:] if other.place < term.place + size]
    if role := role_of(term.text.removeprefix("ex-")):
        return role, [term]
    kind = kind_of_member(term.text) or kind_named(term.text)
    if (
        kind
        and kind.type == "occupation"
        and term.lead in ("my", "our", "'s", "his", "her")
        and not kind_named(term.text)
    ):
        return Role(term.text, "has_contact"), [term]
    if kind and kind.type == "pet":
        return Role(term.text.removesuffix("s"), "has_pet"), [term]
    return None


def _has_role(reading: Reading, edge: Edge, role: Role) -> bool:
    wanted = set(stems(role.name))
    if edge.relation == "has_contact":
        return all(not alike(word).isdisjoint(stems(edge.scope)) for word in wanted)
    label, holder = ROLES.get(edge.label), reading.entity(edge.object_id)
    kind = kind_named(role.name)
    return (
        role.name in _WHOLE
        or edge.object_type == "none"
        or all(not alike(word).isdisjoint(holder.words) for word in wanted)
        or bool(label and role.name in (label.name, *label.wider))
        or (role.name in ("girlfriend", "boyfriend") and edge.label in ("partner", "fiance"))
        or (
            role.name == "fiance"
            and edge.label in ("partner", "girlfriend", "boyfriend")
            and edge.subject_id != reading.me
        )
        or bool(kind and kind.name != "pet" and kind.name in holder.words)
    )


def _follow(reading: Reading, query: Query, start: Referent, at: int) -> Iterator[Referent]:
    if at >= len(query.terms) or not (link := _role_at(query, at)):
        return
    role, terms = link
    found = [
        finding
        for finding in holders(reading, start.id, role, start.via)
        if not finding.edge.negated and finding.edge.state == "held"
    ]
    name = [term for term in query.terms[at + len(terms) :][:1] if term.follows != "'s"]
    named = [f for f in found if name and reading.entity(f.value_id).named and name[0].roots <= set(stems(f.value))]
    if named:
        found, terms = named, terms + name
    elif not query.plural:
        former = bool({"ex", "old", "former", "previous"} & {terms[0].follows, *query.words[terms[0].place :][:1]})
        former = former or terms[0].text.startswith("ex-")
        found = [finding for finding in found if finding.edge.holds(reading.now) != former] or found[-1:]
    for finding in found:
        reached = Referent(finding.value_id, start.terms | set(terms), (*finding.via, finding.edge))
        yield reached
        yield from _follow(reading, query, reached, at + len(terms))
