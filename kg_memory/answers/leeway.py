"""Which words that a fact does not account for may be passed over. A near miss must stay unanswered."""

from __future__ import annotations

from kg_ingest.english.lexicon import kind_named, kind_of, kind_of_member, role_of
from kg_ingest.words import words
from kg_memory.answers.evidence import Match
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Reading
from kg_memory.answers.vocabulary import (
    ATTRIBUTES,
    BEGINS,
    DETERMINERS,
    ENDS,
    HAVING,
    LIGHT,
    PREPOSITIONS,
    TYPE_WORDS,
    roots,
)

# Cosines of the local model, from which a word may stand for another.
_KIND_OF_VALUE = 0.36  # "herb" for "coriander"
_KIND_OF_FAVOURITE = 0.27  # the same, for a favourite that was told without its kind
_TOLD_KIND = 0.15  # the same, where the user has used the word too
_SAME_NOUN = 0.55  # "preventive" for "medication"
_SAME_VERB = 0.55  # "busted" for "broke"
_MOST_PASSED = 3
_COST = 0.4
_FOODS = ("food", "vegetable", "fruit", "herb", "meat", "seafood", "cheese", "sweets")
_NO_KIND = ("date", "amount", "none", "person", "occupation")


def pass_over(reading: Reading, query: Query, match: Match, names: set[Term], *, presupposed: bool) -> None:
    """Clear the match's unexplained words if each is harmless. `names` are the terms that are someone's name.

    What is `presupposed` is taken to have been told: an anchor, or what "still" asks about.
    """
    left = match.unexplained
    if len(left) == 1 and left[0].slot == "asked" and not (match.pinned or match.related or match.firm):
        if _is_told_kind(reading, query, match, left[0]):
            match.unexplained, match.kind, match.related = [], True, True
        return
    if not left or len(left) > _MOST_PASSED or not (match.pinned or match.related or match.firm):
        return
    if not names.isdisjoint(left) or any(term.entities or term.owns or term.slot == "subject" for term in left):
        return
    asked = [term for term in left if term.slot == "asked"]
    rest = [term for term in left if term.slot != "asked"]
    rest = [term for term in rest if not _only_narrows(query, match, term)]
    if presupposed and match.pinned:
        harmless = all(_goes_without_saying(query, match, term) or _was_said(reading, match, term) for term in rest)
    elif query.asks == "value" or query.asks == "count":
        harmless = all(_beside_the_point(reading, query, match, term, sure=not asked) for term in rest)
    else:
        harmless = all(_same_thing(reading, query, match, term) for term in rest)
    if harmless and all(_is_kind_of_value(reading, match, term) for term in asked):
        match.score -= _COST * len(rest)
        match.unexplained = []


def _is_told_kind(reading: Reading, query: Query, match: Match, term: Term) -> bool:
    """With nothing else to go by, the noun asked for must have been used in the telling, and be near the value."""
    edge = match.edge
    timed = query.order or query.change or query.anchor or query.at or query.asks == "count"
    if not timed or edge.object_type in (*_NO_KIND, "place", "organization") or not match.finding.forward:
        return False
    if edge.scope or not term.idle or not term.roots <= reading.told_with(edge):
        return False
    return reading.similarity(term.text, edge.object.lower()) >= _TOLD_KIND


def _only_narrows(query: Query, match: Match, term: Term) -> bool:
    """A modifier is no conflict where the fact's own noun has none: "the annual report" for "the report"."""
    edge = match.edge
    if term.slot != "modifier" or not term.idle or term.lead not in DETERMINERS:
        return False
    dated = edge.object_type == "date" and edge.relation != "attribute"
    own = (
        edge.subject
        if dated
        else edge.object
        if edge.kind == "episodic"
        else edge.scope
        if edge.relation == "attribute"
        else ""
    )
    head = next((other for other in query.terms if other.place == term.place + 1), None)
    return head is not None and roots(own.rpartition("'s ")[2]) == head.roots


def _goes_without_saying(query: Query, match: Match, term: Term) -> bool:
    """An anchor may put its verb in any words. "Still angry with Ana" is more than another word for knowing her."""
    if query.asks != "whether":
        its_own_doing = query.tense == "past" and not query.says("i", "we") and match.edge.kind != "episodic"
        if its_own_doing and match.finding.forward and term.root not in BEGINS | ENDS | HAVING:
            return False  # "when Emil broke his arm" is no word for having Emil
        return term.idle or term.slot == "verb"
    return term.idle and (match.edge.object_type != "person" or term.text.endswith("ing"))


def _was_said(reading: Reading, match: Match, term: Term) -> bool:
    """Whether it was part of the telling, and is no word for a different fact."""
    kind = kind_named(term.text)
    other = (
        term.root in ATTRIBUTES
        or role_of(term.text)
        or (kind and kind.scope)
        or (term.slot == "verb" and not term.idle)
    )
    return not other and term.roots <= reading.told_with(match.edge)


def _beside_the_point(reading: Reading, query: Query, match: Match, term: Term, *, sure: bool) -> bool:
    """Once it is clear what is wanted, the words of its telling may come with it, and so may idle talk."""
    if (match.firm or (match.related and match.kind)) and _was_said(reading, match, term):
        return True
    if not (sure and match.firm and query.asked and term.idle) or term.in_wh_phrase:
        return False
    if term.slot == "verb":  # in the plain past it would be an event of its own: "which car did I crash"
        return query.tense != "past" or bool(query.at or query.anchor or query.order)
    beside_asked = any(other.place == term.place + 1 and other.slot == "asked" for other in query.terms)
    verb_before = any(other.slot == "verb" and other.place < term.place for other in query.terms)
    return not beside_asked and (term.lead in DETERMINERS or verb_before) and match.edge.relation != "has_contact"


def _same_thing(reading: Reading, query: Query, match: Match, term: Term) -> bool:
    """For a date or a yes, the thing is named already, and only the verb or a modifier may differ from the telling."""
    if not match.pinned:
        return match.firm and term.slot == "modifier" and _was_said(reading, match, term)
    if term.root in ENDS:
        return False
    if term.slot == "verb" and match.edge.kind == "episodic":
        return reading.similarity(term.text, match.edge.relation.replace("_", " ")) >= _SAME_VERB
    wholly_named = roots(match.edge.object) <= {word for other in query.terms for word in other.roots}
    if wholly_named and query.asks == "when" and match.edge.kind == "episodic" and term.slot == "object" and term.idle:
        return query.words[term.place - 2] in PREPOSITIONS  # "when did the tree go in the ground"
    stray = query.asks == "whether" and not match.related and term.slot != "modifier" and term.follows in LIGHT
    return not stray and _was_said(reading, match, term)


def is_workplace(term: Term) -> bool:
    kind = kind_named(term.text)
    return term.root in TYPE_WORDS["organization"] or bool(kind and kind.type in ("business", "school", "club"))


def _is_kind_of_value(reading: Reading, match: Match, term: Term) -> bool:
    """Let "which herb" stand for a value that is near it in meaning, once the rest of the question fits."""
    edge, value = match.edge, match.finding.value.lower()
    kind, wanted = kind_of(words(value)), kind_named(term.text)
    if match.pinned or term.root in ATTRIBUTES or role_of(term.text) or edge.object_type in _NO_KIND:
        return False
    said = term.roots <= reading.told_with(edge)
    if edge.relation == "works_at" and is_workplace(term):
        return match.related and (match.firm or said) and reading.entity(edge.object_id).named
    if wanted and (kind or edge.scope):  # one maker has cars and motorbikes
        return said and wanted.type == edge.object_type == "vehicle"
    if wanted and wanted.relation == edge.relation == "member_of" and not wanted.scope and match.related:
        return said or not reading.entity(edge.object_id).nouns  # a name of no known kind may be a band's
    if edge.scope or kind_of_member(term.text):
        return False
    if match.relation.is_open and match.firm and term.idle:
        return True  # its own verb says enough: "which crops do I grow"
    if term.text in ("food", "foods") and edge.relation in ("likes", "dislikes") and match.related and not kind:
        return _is_food(reading, value)
    near = reading.similarity(term.text, value)
    if not match.related:
        return False
    if kind and reading.similarity(term.text, kind.nouns[0]) >= _SAME_NOUN:
        return True
    return near >= (_KIND_OF_FAVOURITE if edge.relation == "favourite" else _KIND_OF_VALUE) or (term.idle and said)


def _is_food(reading: Reading, value: str) -> bool:
    """A general noun is far from all its members in meaning, so its parts stand in for it."""
    return any(reading.similarity(part, value) >= _KIND_OF_VALUE for part in _FOODS)
