"""What a name stands for: "who is Ana", "what breed is my dog"."""

from __future__ import annotations

from kg_ingest.english.lexicon import kind_named
from kg_ingest.words import stems
from kg_memory.answers.people import Referent, referents
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Reading
from kg_memory.answers.result import Result
from kg_memory.answers.vocabulary import NAMING


def identity(reading: Reading, query: Query) -> Result:
    naming = {term for term in query.terms if term.root in NAMING and len(query.terms) > 1}
    sorts = query.says("kind", "sort", "type")
    plain = (
        query.wh in ("who", "what")
        and query.words[1:2] in (["is"], ["was"])
        and len(query.words) <= 2 + len(query.terms)
    )
    rest = {term for term in query.terms if term not in naming and term.slot != "aside"}
    called = query.says("name", "called") and all(term.lead == "the" for term in rest)  # "what is the greyhound called"
    if not rest or query.anchor or not (naming or sorts or plain or called):
        return Result()
    people = referents(reading, query)
    results = {}
    for id_ in dict.fromkeys(one.id for one in people):
        entity, ways = reading.entity(id_), [one for one in people if one.id == id_]
        links = [edge for edge in reading.into([id_]) if edge.label and edge.state == "held" and not edge.negated]
        if not rest <= {term for one in ways for term in one.terms}:
            continue
        told = [
            edge
            for edge in reading.out_of([id_])
            if edge.relation == "is" and edge.holds(reading.now) and not edge.negated
        ]
        if (
            told
            and (query.says("breed") or not links)
            and (naming or any(_by_name(reading, one, rest) for one in ways))
        ):
            results[id_] = Result("answered", [told[-1].object], told[-1:])
        if called and entity.named and entity.type == "pet" and links and links[-1].holds(reading.now):
            results[id_] = Result("answered", [entity.name], links[-1:])
        if id_ in results or not links:
            continue
        if naming or (sorts and entity.type == "pet") or any(_by_name(reading, one, rest) for one in ways):
            nouns = [noun for noun in (links[-1].label, *entity.nouns) if noun not in (*query.words, "pet")]
            if nouns := [noun for noun in nouns if not (query.says("breed") and kind_named(noun))]:
                results[id_] = Result("answered", nouns[:1], links[-1:])
    if len(results) > 1 and not (sorts or query.plural):
        return Result("ambiguous", [], [result.edges[0] for result in results.values()], "More than one fits.")
    values = dict.fromkeys(result.values[0] for result in results.values())
    return Result("answered", list(values), [result.edges[0] for result in results.values()]) if values else Result()


def _by_name(reading: Reading, one: Referent, terms: set[Term]) -> bool:
    entity = reading.entity(one.id)
    return entity.named and all(term.entities or term.roots <= set(stems(entity.name)) for term in terms)
