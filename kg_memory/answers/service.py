"""One question's way to its answer: parse, match, select by time, and put into words."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from kg_ingest.english.lexicon import role_of
from kg_ingest.labeller import label_question
from kg_memory.answers.anchors import anchor_of
from kg_memory.answers.choice import choose, which_namesake
from kg_memory.answers.gist import LONGEST_LABELLED, gists, is_amiss, rules_out, wants_the_first
from kg_memory.answers.identity import identity
from kg_memory.answers.lines import favour_anchors_line, from_best_line
from kg_memory.answers.matching import best, matches
from kg_memory.answers.meaning import dated_by_another_name, in_another_noun, in_other_words
from kg_memory.answers.query import Query, Term
from kg_memory.answers.question import LONGEST, parse
from kg_memory.answers.reading import Finding, Reading, Similarity
from kg_memory.answers.result import Result
from kg_memory.answers.select import Selector
from kg_memory.answers.telling import by_its_telling
from kg_memory.answers.vocabulary import BEGINS, ENDS
from kg_memory.answers.when import age, date_of, when
from kg_memory.answers.whether import whether
from kg_memory.answers.wording import in_words
from kg_memory.results import Answer
from kg_memory.view import View

_YES_OR_NO = 0.9  # the labeller's odds from which a question with no opening is one
_FIRST_PERSON = {"he": "i", "she": "i", "his": "my", "her": "my"}


def answer(view: View, question: str, similarity: Similarity) -> Answer:
    reading, question = Reading(view, similarity), question[-LONGEST:]
    queries = parse(question, view.now, reading.mentioned(question))
    results = [_solve(reading, query) for query in queries[:1]]
    if len(queries) == 1:
        results = [_by_gist(reading, question, queries[0], results[0])]
        results = [_as_told(reading, queries[0]) or results[0]] if results[0].status == "unknown" else results
    for earlier, query in pairwise(queries):
        results.append(_follow_up(reading, query, earlier, results[-1]))
    return in_words(reading, [replace(one, edges=[*map(reading.as_stored, one.edges)]) for one in results])


def _by_gist(reading: Reading, question: str, query: Query, literal: Result) -> Result:
    """The gist answers where the words found nothing, or found a relation that the labeller rules out."""
    if len(question) > LONGEST_LABELLED or literal.status in ("none", "ambiguous"):
        return literal
    label = label_question(question, reading.now.year)
    if not query.wh and query.asks == "value" and label.modes["whether"] > _YES_OR_NO and not query.options:
        query = replace(query, asks="whether")  # "passport renewed already?"
        literal = _solve(reading, query)
    if literal.answered and not rules_out(label, literal.edges[0].relation) and not wants_the_first(label, query):
        return literal
    tried = (_solve(reading, gist) for gist in gists(reading, question, query, label))
    amiss = literal.answered and query.asks == "value" and is_amiss(label, literal.edges[0].relation)
    return next((result for result in tried if result.answered), Result() if amiss else literal)


def _as_told(reading: Reading, query: Query) -> Result | None:
    if query.asks != "when" or query.anchor or reading.view.as_of:
        return None
    told = by_its_telling(reading, query, matches(reading, query))
    return told and date_of(query, *told)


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
    if not starts or query.anchor or query.asks != "value" or (query.unit == "amount" and query.says("for")):
        return None
    where = [term for term in objects if term.place >= starts[0]]
    rest = [term for term in query.terms if term not in where]
    if query.wh == "who" and not query.first_person and not query.asked:  # "who sings in Low Tide"
        return None
    if not rest or any(term.root == "contact" or (term.in_wh_phrase and role_of(term.text)) for term in rest):
        return None
    anchor = Query(asks="when", terms=where, words=[term.text for term in where])
    return replace(query, terms=rest, side="during", anchor=anchor)


def _subjects_of_anchor(reading: Reading, query: Query) -> set[str]:
    """ "Which instrument came after the cello" is about whoever played the cello."""
    if not query.anchor or query.side == "during" or query.first_person or any(term.entities for term in query.terms):
        return set()
    named = reading.mentioned(" ".join(term.text for term in query.anchor.terms))
    subjects = {edge.subject_id for edge in reading.into([entity.id for entity in named])}
    return subjects if len(subjects) == 1 else set()


def _solve_as_read(reading: Reading, query: Query) -> Result:
    found = matches(reading, query, subjects=_subjects_of_anchor(reading, query))
    anchor = anchor_of(reading, query, {match.finding.line[0] for match in found if not match.unexplained})
    selector = Selector(reading, query, anchor)
    if query.asks == "whether":
        result = whether(reading, query, found, selector)
    else:
        if anchor and (query.side != "during" or query.change):
            favour_anchors_line(found, anchor)
        groups = best(found, query)
        if not groups and query.asks == "value" and query.terms:
            groups = best((in_another_noun if query.about else in_other_words)(reading, query, found), query)
        if not groups and query.asks in ("value", "when"):
            groups = best(dated_by_another_name(reading, query), query)
        result = from_best_line(reading, query, groups, selector)
    return replace(result, edges=result.edges + selector.cited) if result.answered else result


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
