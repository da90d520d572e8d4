"""A relation named in other words: "who looks after my teeth" for a dentist. Tried only when the words find nothing."""

from __future__ import annotations

from dataclasses import replace

from kg_memory.answers.evidence import Match
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Line, Reading
from kg_memory.answers.vocabulary import TRADES
from kg_memory.records import Edge

_SAME_TOPIC = 0.55  # the cosine between a question's content words and the name of a timeline
_LEAD = 0.1  # over the next timeline
_AS_NEAR = 0.05  # within which a trade fits as well as the one that fits best
_MOST_TOPICS = 60  # the most important are compared


def by_meaning(reading: Reading, query: Query, found: list[Match]) -> list[Match]:
    """The matches of the one timeline whose name means what the question says, with nothing left unexplained."""
    if any(entity.type in ("person", "pet") and entity.named for entity in reading.mentioned(" ".join(term.text for term in query.terms))):
        found = [match for match in found if match.edge.subject_id != reading.me]
    lines: dict[Line, list[Match]] = {}
    for match in sorted(found, key=lambda match: -match.edge.importance):
        loose = match.unexplained and all(_may_be_paraphrase(term, match) for term in match.unexplained)
        if (
            loose
            and match.finding.forward
            and not match.pinned
            and (match.edge.scope or not match.edge.label)
            and match.edge.kind != "episodic"
        ):
            lines.setdefault(match.finding.line, []).append(match)
    phrase = " ".join(term.text for term in query.terms if term.slot != "aside" and not term.owns)
    groups = list(lines.values())[:_MOST_TOPICS]
    ranked = sorted(
        ((reading.similarity(phrase, _topic(group[0].edge)), -n) for n, group in enumerate(groups)), reverse=True
    )
    if not ranked or ranked[0][0] < _SAME_TOPIC or (ranked[1:] and ranked[0][0] - ranked[1][0] < _LEAD):
        return []
    nearest, group = ranked[0][0], groups[-ranked[0][1]]
    if group[0].edge.relation == "has_contact" and any(
        reading.similarity(phrase, trade) > nearest + _AS_NEAR for trade in TRADES
    ):
        return []
    return [replace(match, unexplained=[], related=True, firm=True) for match in group]


def _may_be_paraphrase(term: Term, match: Match) -> bool:
    """A noun that is asked for has to fit as it stands: a dessert is near a fruit, and is not one."""
    if term.entities or term.owns or term.slot in ("subject", "asked") or term.describes:
        return False
    # Beside the relation's own word, one that means something changes the question: "where do I want to live".
    return term.idle if match.related else not any(map(str.isdigit, term.text))


def _topic(edge: Edge) -> str:
    return edge.scope or edge.relation.replace("_", " ")
