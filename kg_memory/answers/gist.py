"""A question reduced to what the labeller says it is about: a relation, and the few words that narrow it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from kg_ingest.english.lexicon import kind_of, role_of
from kg_ingest.labeller import Label, Span
from kg_ingest.words import stems
from kg_memory.answers.query import Asks, Change, Query, Side, Slot, Term
from kg_memory.answers.question import phrase
from kg_memory.answers.reading import Reading
from kg_memory.answers.vocabulary import BEGINS, ENDS, HAVING, PLANNING, UNREAL, relation_words, roots

LONGEST_LABELLED = 300  # characters
_LIKELY, _SURE, _RULED_OUT = 0.7, 0.8, 0.02
_ASKS: dict[str, Asks] = {"what": "value", "who": "value", "howlong": "duration"}
_ASKS |= {"when": "when", "count": "count", "whether": "whether"}
_SIDES: tuple[Side, ...] = ("before", "after", "during")
_POSSESSIVE = re.compile(r"\b(my|our|the|his|her) (?:\w+ )?$")
# Where a fact may stand that is asked for under another relation.
_AKIN = {
    "uses": ("subscribes_to", "has_contact"),
    "subscribes_to": ("uses",),
    "on_team": ("plays_for",),
    "plays_for": ("member_of",),
    "member_of": ("plays_for",),
    "works_at": ("runs",),
    "favourite": ("prefers",),
    "prefers": ("instruction", "favourite", "likes"),
    "instruction": ("prefers",),
    "drinks": ("prefers", "favourite"),
    "intolerant_to": ("allergic_to",),
    "hobby": ("studies",),
    "studies": ("hobby",),
    "event": ("any",),
    "other": ("any",),
    "scheduled_for": ("any",),
}
# A question that is surely about one of these is answered by no relation but its own and those listed.
_NO_OTHER = {
    "owns": ("uses", "attribute", "has_pet", "runs", "favourite", "prefers"),
    "takes": ("attribute", "uses", "drinks", "habit"),
    "studies_at": ("member_of", "attribute"),
    "member_of": ("plays_for", "on_team", "works_at", "volunteers_at", "uses", "subscribes_to", "attribute"),
}


def rules_out(label: Label, relation: str) -> bool:
    return label.sureness > _SURE and label.odds.get(relation, 1) < _RULED_OUT


def wants_the_first(label: Label, query: Query) -> bool:
    """Whether the question does, though no word of it says so: "where did my career begin"."""
    plain = query.asks == "value" and not (query.order or query.anchor or query.at)
    return plain and "first" in label.flags and label.sureness > _SURE


def is_amiss(label: Label, relation: str) -> bool:
    """Whether a value of this relation is no answer at all, as an employer is none to "what car do I drive"."""
    return label.relation in _NO_OTHER and relation in label.odds and relation not in _NO_OTHER[label.relation]


def gists(reading: Reading, question: str, query: Query, label: Label) -> Iterator[Query]:
    """`query` is the rules' reading, whose tense and dates stay. One comes for each relation that may be meant."""
    if label.mode not in _ASKS or label.odds[label.relation] < _LIKELY or query.options:
        return
    gist = _reduced(reading, question, query, label)
    if label.relation == "instruction" and not gist.terms and (noun := label.roles.get("k")):
        if question[slice(*noun)].lower() == "name":  # which is no term
            label = replace(label, scope="name")
    kept = {word for part in (gist, gist.anchor) if part for term in part.terms for word in term.roots}
    dropped = [term for term in query.terms if term.roots.isdisjoint(kept) and term.slot != "aside"]
    if any(_matters(reading, question, query, label, term) for term in dropped):
        return
    yield replace(gist, about=(label.relation, label.scope))
    own = relation_words(reading.view.catalogue.entry(label.relation)).names
    named = label.relation == "studies" and any(term.root in own for term in query.asked)  # a hobby is no major
    if "v" not in label.roles and not label.scope and not named:
        yield from (replace(gist, about=(relation, "")) for relation in _AKIN.get(label.relation, ()))


def _reduced(reading: Reading, question: str, query: Query, label: Label) -> Query:
    asks = _ASKS[label.mode] if query.asks == "value" else query.asks
    change: Change = "start" if "start" in label.flags else "end" if "end" in label.flags else query.change
    order = next((order for order in ("first", "previous", "next") if order in label.flags), query.order)
    order = query.order if order == "next" and query.tense in ("past", "perfect") else order
    gist = replace(query, asks=asks, terms=[], change=change, order=order)
    gist.words = [*query.words, *(["all"] if "all" in label.flags else [])]
    gist.inward = label.mode == "who" and label.value is not None
    parts: list[tuple[Span | None, Slot]] = [
        (label.roles.get("s"), "subject"),
        (label.value, "object"),
        (label.roles.get("k"), "asked" if asks in ("value", "count") else "object"),
        (label.roles.get("v"), "verb"),
    ]
    for span, slot in parts:
        part = _part(reading, question, span)
        if slot == "subject" and part.terms:
            gist.words = [word for word in gist.words if word not in ("i", "we", "me")]
        gist.terms += _placed(part.terms, len(gist.words), slot)
        gist.words += [*part.words, ","]
    for side in _SIDES:
        if (anchor := _part(reading, question, label.roles.get(side))).terms:
            gist.side, gist.anchor = side, replace(anchor, change=(query.anchor or anchor).change)
    if order == "previous" and query.anchor and label.roles.keys().isdisjoint(_SIDES) and query.side == "before":
        if query.anchor.change == "end" and len(query.anchor.terms) == 1:  # "before I retired"
            gist.side, gist.anchor = None, None
    return gist


def _matters(reading: Reading, question: str, query: Query, label: Label, term: Term) -> bool:
    """Whether the question would be about something else without this word."""
    known = (
        one for one in reading.mentioned(term.text) if one.named or (one.type == "occupation" and query.tense == "past")
    )
    if any(term.roots <= set(stems(one.name)) for one in known):
        return True
    if term.root in UNREAL:
        return label.relation not in ("instruction", "prefers")
    if term.slot == "asked":  # a tablet is no phone
        kind = kind_of([term.text])
        return kind is not None and kind.relation in ("owns", "uses") and not label.scope
    if query.asks == "whether" and term.slot == "object" and not label.value and "k" not in label.roles:
        return True
    if term.slot != "verb":
        return role_of(term.text) is not None and not (
            term.lead == "my" and "with" in query.words[term.place - 2 :][:1]
        )
    if query.asks == "when":  # to order a thing is not to get it
        another = label.relation in ("event", "other") and term.root not in BEGINS | ENDS | HAVING
        return term.root in PLANNING or (another and not query.says("i", "we"))
    one_off = query.tense == "past" and not (query.at or query.anchor or query.order)  # "which car did I crash"
    own = relation_words(reading.view.catalogue.entry(label.relation))
    usual = term.root in own.names | own.hints | own.verbs | BEGINS | ENDS
    idiom = term.roots.isdisjoint(roots(question)) and term.text != "occupation"  # "where do I work out"
    return query.asks == "value" and ((one_off and not usual) or idiom)


def _part(reading: Reading, question: str, span: Span | None) -> Query:
    if span is None:
        return Query()
    owner = _POSSESSIVE.search(question[: span[0]].lower())
    return phrase(f"{owner[1] if owner else ''} {question[slice(*span)]}", reading.now, reading.mentioned(question))


def _placed(terms: list[Term], offset: int, slot: Slot) -> list[Term]:
    return [
        replace(
            term,
            place=term.place + offset,
            slot=slot if term is terms[-1] or slot == "subject" or term.owns else "modifier",
            describes=slot == "asked",
            lead="what" if slot == "asked" and not term.lead else term.lead,
        )
        for term in terms
    ]
