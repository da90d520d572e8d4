"""A relation named in other words: "who looks after my teeth" for a dentist. Tried only when the words find nothing."""

from __future__ import annotations

from dataclasses import replace

from kg_memory.answers.evidence import Match
from kg_memory.answers.matching import Group
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Finding, Line, Reading
from kg_memory.answers.vocabulary import TRADES, relation_words, roots
from kg_memory.records import Edge

_SAME_TOPIC = 0.55  # the cosine between a question's content words and the name of a timeline
_LEAD = 0.1  # over the next timeline
_AS_NEAR = 0.05  # within which a trade fits as well as the one that fits best
_SAME_SCOPE = 0.75  # "blood group" for "blood type"
_SAME_THING = 0.6  # "hip operation" for "hip replacement"
_DATED = ("due_on", "scheduled_for")
_MOST_TOPICS = 60  # the most important are compared


def in_other_words(reading: Reading, query: Query, found: list[Match]) -> list[Match]:
    """The matches of the one timeline that the question means, with nothing left unexplained."""
    mentioned = reading.mentioned(" ".join(term.text for term in query.terms))
    about_other = any(entity.type in ("person", "pet") and entity.named for entity in mentioned)
    lines: dict[Line, Group] = {}
    for match in sorted(found, key=lambda match: -match.edge.importance):
        mine = match.edge.subject_id == reading.me
        if match.unexplained and match.finding.forward and not match.pinned and not (mine and about_other):
            lines.setdefault(match.finding.line, []).append(match)
    groups = list(lines.values())[:_MOST_TOPICS]
    group = _by_topic(reading, query, groups)
    return [replace(match, unexplained=[], related=True, firm=True) for match in group]


def in_another_noun(reading: Reading, query: Query, found: list[Match]) -> list[Match]:
    """For a gist, whose relation is given: the matches of the one timeline whose scope its noun means."""
    lines: dict[Line, Group] = {}
    for match in found:
        if match.finding.forward and all(term.describes for term in match.unexplained):
            lines.setdefault(match.finding.line, []).append(match)
    noun = " ".join(term.text for term in query.terms if term.describes)
    fits = {line: reading.similarity(noun, line[2]) for line in list(lines)[:_MOST_TOPICS] if noun and line[2]}
    nearest, second, *_ = [*sorted(fits.values(), reverse=True), 0.0, 0.0]
    if nearest < _SAME_SCOPE or nearest - second < _LEAD:
        return []
    return [
        replace(match, unexplained=[], related=True, reworded=True) for match in lines[max(fits, key=fits.__getitem__)]
    ]


def dated_by_another_name(reading: Reading, query: Query) -> list[Match]:
    """For a gist that asks when something is: the dates of the one thing that its words describe."""
    terms = [term for term in query.terms if term.slot == "subject"]
    dated = query.about and query.about[0] in _DATED and query.wh not in ("where", "who")
    if not dated or not terms or len(terms) < len(query.terms):
        return []
    phrase, edges = " ".join(term.text for term in terms), reading.of_things(_DATED)[-_MOST_TOPICS:]
    names = {edge.subject_id: edge.subject.rpartition("'s ")[2].lower() for edge in edges}
    near = {id_: reading.similarity(phrase, name) for id_, name in names.items() if not _is_its_sibling(phrase, name)}
    nearest, second, *_ = [*sorted(near.values(), reverse=True), 0.0, 0.0]
    if nearest < _SAME_THING or nearest - second < _LEAD:
        return []
    wanted = max(near, key=near.__getitem__)
    return [
        Match(Finding.of(edge), relation_words(reading.view.catalogue.entry(edge.relation)), related=True, kind=True)
        for edge in edges
        if edge.subject_id == wanted
    ]


def _is_its_sibling(phrase: str, name: str) -> bool:
    """The reef report is near the mangrove report in meaning, and is another thing."""
    ours, theirs = phrase.split(), name.split()
    if any(word not in theirs for word in ours if any(map(str.isdigit, word))):
        return True
    return len(ours) > 1 and len(theirs) > 1 and roots(ours[-1]) == roots(theirs[-1])


def _by_topic(reading: Reading, query: Query, groups: list[Group]) -> Group:
    """The timeline whose name means what the question's words do."""
    groups = [
        group
        for group in groups
        if (group[0].edge.scope or not group[0].edge.label) and group[0].edge.kind != "episodic"
        if all(_may_be_paraphrase(term, match) for match in group[:1] for term in match.unexplained)
    ]
    phrase = " ".join(term.text for term in query.terms if term.slot != "aside" and not term.owns)
    near = [reading.similarity(phrase, _topic(group[0].edge)) for group in groups]
    nearest, second, *_ = [*sorted(near, reverse=True), 0.0, 0.0]
    if nearest < _SAME_TOPIC or nearest - second < _LEAD:
        return []
    group = groups[near.index(nearest)]
    rivals = TRADES if group[0].edge.relation == "has_contact" else ()
    return [] if any(reading.similarity(phrase, trade) > nearest + _AS_NEAR for trade in rivals) else group


def _may_be_paraphrase(term: Term, match: Match) -> bool:
    """A noun that is asked for has to fit as it stands: a dessert is near a fruit, and is not one."""
    if term.entities or term.owns or term.slot in ("subject", "asked") or term.describes:
        return False
    # Beside the relation's own word, one that means something changes the question: "where do I want to live".
    return term.idle if match.related else not any(map(str.isdigit, term.text))


def _topic(edge: Edge) -> str:
    return edge.scope or edge.relation.replace("_", " ")
