"""Chains of roles: "my sister's husband", and roles that only follow from others, such as a niece."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kg_ingest.english.lexicon import DERIVED_ROLES, ROLES, Role, kind_named, kind_of_member, role_of
from kg_ingest.words import stems
from kg_memory.answers.question import Query, Term
from kg_memory.answers.reading import Finding, Reading
from kg_memory.records import Edge

_INVERSES = {
    "has_parent": "has_child",
    "has_child": "has_parent",
    "has_partner": "has_partner",
    "has_sibling": "has_sibling",
}


@dataclass(frozen=True)
class Referent:
    """Whom some of a question's words stand for, and by which edges."""

    id: str
    terms: frozenset[Term] = frozenset()
    via: tuple[Edge, ...] = ()


def role_at(query: Query, at: int) -> tuple[Role, list[Term]] | None:
    """The role that starts at this term, and its terms."""
    term = query.terms[at]
    for size in (3, 2, 1):
        text = (
            " ".join(query.words[query.words.index(term.lower) :][:size]) if term.lower in query.words else term.lower
        )
        if len(text.split()) == size and (role := role_of(text)):
            return role, [other for other in query.terms[at:] if other.place < term.place + size]
    kind = kind_of_member(term.lower) or kind_named(term.lower)
    if (
        kind
        and kind.type == "occupation"
        and term.follows in ("my", "our", "'s", "his", "her")
        and term.lower != "occupation"
    ):
        return Role(term.lower, "has_contact"), [term]
    if kind and kind.type == "pet":
        return Role(term.lower.removesuffix("s"), "has_pet"), [term]
    return None


def holders(reading: Reading, person: str, role: Role, via: tuple[Edge, ...] = (), depth: int = 0) -> list[Finding]:
    """Everyone who is, or was, that to the person."""
    wanted = set(stems(role.name))
    found = [
        Finding.of(edge, via)
        for edge in reading.out_of([person])
        if edge.relation in (role.link, "has_contact") and _is(reading, edge, role, wanted)
    ]
    if inverse := _INVERSES.get(role.link):
        for edge in reading.into([person]):
            other = reading.entity(edge.subject_id)
            clashes = role.sex and any(ROLES[noun].sex not in ("", role.sex) for noun in other.nouns if noun in ROLES)
            if edge.relation == inverse and not clashes and not found:
                found.append(Finding.inverse(edge, via))
        if role.link == "has_parent" and role.name == "parent" and len(found) == 1 and depth == 0:
            found += [
                f
                for f in holders(reading, found[0].value_id, ROLES["spouse"], (*via, found[0].edge), 1)
                if f.edge.end is None
            ]
    if not found and depth < 2:
        for path in DERIVED_ROLES.get(role.name, ()):
            steps = [Finding(None, person, "", via)]  # type: ignore[arg-type]
            for name in path.split():
                steps = [
                    following
                    for step in steps
                    for following in holders(
                        reading, step.value_id, ROLES[name], (*step.via, step.edge) if step.edge else via, depth + 1
                    )
                    if following.edge.holds(reading.view.now) and not following.edge.negated
                ]
            found += steps
    return found


def _is(reading: Reading, edge: Edge, role: Role, wanted: set[str]) -> bool:
    if edge.relation == "has_contact":
        return wanted <= set(stems(edge.scope))
    whole = role.name in (
        "manager",
        "partner",
        "child",
        "sibling",
        "parent",
        "colleague",
        "flatmate",
        "friend",
        "pet",
        "animal",
    )
    label = ROLES.get(edge.label)
    dating = role.name in ("girlfriend", "boyfriend") and edge.label in ("partner", "fiance")
    return (
        whole
        or dating
        or edge.object_type == "none"
        or wanted <= set(reading.entity(edge.object_id).words)
        or bool(label and role.name in (label.name, *label.wider))
    )


def referents(reading: Reading, query: Query) -> Iterator[Referent]:
    """Each person that a chain in the question leads to, at each of its links."""
    starts = [Referent(reading.view.me)]
    for entity in reading.mentioned:
        named = {word for name in (entity.name, *entity.aliases) for word in stems(name)} if entity.named else set()
        terms = frozenset(
            term for term in query.terms if entity.id in term.entities or (not term.entities and term.roots <= named)
        )
        if terms and entity.type in ("person", "pet", ""):
            starts.append(Referent(entity.id, terms))
    for start in starts:
        first = max((query.terms.index(term) + 1 for term in start.terms), default=None)
        for at in range(len(query.terms)) if first is None else [first]:
            mine = first is not None or query.terms[at].follows != "'s" and not (at and role_at(query, at - 1))
            if at < len(query.terms) and mine:
                yield from _follow(reading, query, start, at)


def _follow(reading: Reading, query: Query, start: Referent, at: int) -> Iterator[Referent]:
    if at >= len(query.terms) or not (link := role_at(query, at)):
        return
    role, terms = link
    found = [
        finding
        for finding in holders(reading, start.id, role, start.via)
        if not finding.edge.negated and finding.edge.state == "held"
    ]
    after = query.terms[at + len(terms) : at + len(terms) + 1]
    named = [
        f
        for f in found
        if after
        and after[0].follows != "'s"
        and after[0].roots <= set(stems(f.value))
        and reading.entity(f.value_id).named
    ]
    if named:
        found, terms = named, terms + after
    else:
        found = [
            finding
            for finding in found
            if finding.edge.holds(reading.view.now)
            != (query.order == "previous" and terms[0].follows in ("ex", "old", "former"))
        ] or found[-1:]
    for finding in found:
        reached = Referent(finding.value_id, start.terms | set(terms), (*finding.via, finding.edge))
        yield reached
        yield from _follow(reading, query, reached, at + len(terms))
