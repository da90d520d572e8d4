"""How well one edge accounts for each word of a question."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from kg_ingest.english.lexicon import KINDS, ROLES, kind_named, kind_of, kind_of_member, role_of, root
from kg_ingest.words import words
from kg_memory.answers.people import Referent
from kg_memory.answers.query import Query, Term
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.spans import lasts
from kg_memory.answers.vocabulary import (
    ANY_CHANGE,
    BEGINS,
    CHANGING,
    ENDS,
    GROUPS,
    HAVING,
    MEANINGFUL,
    OPPOSITES,
    PLANNING,
    SCOPE_WORDS,
    TYPE_WORDS,
    RelationWords,
    alike,
    relation_words,
    roots,
    verb_of,
)
from kg_memory.records import Edge, Entity

# What a word adds to a match, by the part of the fact that accounts for it.
SCOPE, NAME, RELATION, KIND, HINT, DETAIL, GRAMMAR = 2.5, 2.0, 2.0, 1.5, 1.0, 1.0, 0.1
_OWN_WORD = 0.25  # more for a word that was said of this very fact
# The nouns of these kinds are different things, not other words for one: a bakery is no garage.
_MIXED_KINDS = ("business", "occasion", "club", "school")
_WHOLE_SCOPE = 0.35  # "my rent" is the rent, before it is the stall rent
_STATUS = {"spouse": "married", "fiance": "engaged"}
_PROPER = ("person", "pet", "place", "organization")
_SHARED_START = 6  # letters, from which two words are taken for forms of one: "diabetes" and "diabetic"


@dataclass
class Match:
    finding: Finding
    relation: RelationWords
    score: float = 0.0
    unexplained: list[Term] = field(default_factory=list)
    pinned: bool = False  # the question names the value itself
    related: bool = False  # it names the relation, or hints at it
    kind: bool = False  # it names the kind of the value
    detailed: bool = False  # it names one of the fact's details
    firm: bool = False  # it says outright what it wants, by more than a hint or a general noun
    reworded: bool = False  # its scope was found by meaning

    @property
    def edge(self) -> Edge:
        return self.finding.edge


@dataclass(frozen=True)
class _Words:
    """The roots by which each part of a fact may be named."""

    scope: frozenset[str]
    names: frozenset[str]
    kinds: frozenset[str]
    general: frozenset[str]
    cues: frozenset[str]
    details: frozenset[str]


def weigh(reading: Reading, query: Query, finding: Finding, subject: Referent, by_role: Collection[Term] = ()) -> Match:
    """`subject` is the end that the question starts from. `by_role` are terms that stand for the value: "my wife"."""
    edge, value = finding.edge, reading.entity(finding.value_id)
    match = Match(finding, relation_words(reading.view.catalogue.entry(edge.relation)))
    own = _words_of(reading, query, match)
    for term in query.terms:
        weight = _weigh_as_name(query, match, term, own, value, subject, term in by_role)
        if weight is None and not _must_be_named(query, edge, term, own, term in by_role):
            weight = _weigh_as_description(query, match, term, own, value, term in by_role)
        if weight is None and _says_what(term, subject):
            weight = GRAMMAR
        if weight is None and term.slot != "aside":
            match.unexplained.append(term)
        match.score += weight or 0
    if edge.scope and match.firm and roots(edge.scope) <= {word for term in query.terms for word in _stand_ins(term)}:
        match.score += _WHOLE_SCOPE
    if query.about and (query.about[0] == edge.relation or (edge.object_type == "date" and subject.terms)):
        match.related = True
    return match


def _words_of(reading: Reading, query: Query, match: Match) -> _Words:
    edge, value = match.edge, reading.entity(match.finding.value_id)
    cues, details = _cues(edge), roots(" ".join(text for _, text in edge.details))
    if not match.finding.forward:
        thing = reading.entity(edge.object_id).words if query.says("whose") else ()  # "whose dog is Rex"
        return _Words(
            match.relation.inverse, _name_words(value), frozenset((*value.words, *thing)), GROUPS, cues, details
        )
    undated = query.asks == "whether" and not (query.at or query.anchor)
    undated = undated or query.asks == "value" or query.change == "end"
    lacking = edge.object_type == "none"
    made = (edge.relation == "owns" and value.named and bool(value.nouns)) or (
        edge.relation == "attribute" and edge.object.istitle() and edge.object_type == "value"
    )
    label = "spouse fiance" if lacking and edge.relation == "has_partner" else edge.label
    return _Words(
        _scope_words(edge.scope, label, undated),
        frozenset() if lacking else _name_words(value),
        _kind_words(edge.relation, edge.scope, edge.object).union(value.words),
        _type_words(edge.object_type, reading.view.catalogue.entry(edge.relation).type, "make" if made else ""),
        cues,
        details,
    )


def _weigh_as_name(
    query: Query, match: Match, term: Term, own: _Words, value: Entity, subject: Referent, by_role: bool
) -> float | None:
    """The weight of a term that names the subject or the value."""
    in_scope, in_names = _in_scope(term, own), _in_names(term, own, value)
    if term in subject.terms and (subject.via or term.entities or not in_scope):
        return NAME
    common = in_scope or bool(kind_named(term.text) or role_of(term.text))
    generic = common and (in_scope or in_names or _within(term, own.kinds))
    describes = term.describes or (generic and (value.named or (query.asks != "whether" and query.wh != "where")))
    if match.finding.value_id in term.entities or (not describes and (in_names or by_role)):
        match.pinned = True
        return NAME + bool(term.entities) + 0.5 * len(term.roots & own.names) / max(len(own.names), 1)
    return None


def _must_be_named(query: Query, edge: Edge, term: Term, own: _Words, by_role: bool) -> bool:
    """An owner must be the fact's, and a choice its value. "I don't like it" was told with "like", and means hate."""
    if term.root in OPPOSITES.get(edge.relation, ()):
        return True
    if query.asks == "whether" and is_other_value(term, edge):
        return True
    its_kind = _within(term, own.kinds) and not role_of(term.text)
    return term.owns and not (by_role or its_kind or _within(term, own.names) or term.roots <= own.details)


def _weigh_as_description(
    query: Query, match: Match, term: Term, own: _Words, value: Entity, by_role: bool
) -> float | None:
    """The weight of a term that names the relation, the kind of the value, or a detail."""
    relation, in_scope, in_names = match.relation, _in_scope(term, own), _in_names(term, own, value)
    if _is_role(term) and not (in_scope or in_names or by_role or term.roots <= relation.names):
        return None
    if in_scope or _within(term, relation.names):
        match.related = match.firm = True
        told = query.asks != "value" and (in_names or term.roots <= own.cues)
        return (SCOPE if in_scope else RELATION if term.roots <= relation.names else KIND) + _OWN_WORD * told
    if in_names or by_role or _within(term, own.kinds, exactly=value.type == "occupation"):
        match.kind = match.firm = True
        return KIND + _OWN_WORD * (in_names or _within(term, value.words))
    if _within(term, own.general, exactly=term.slot == "asked"):
        match.kind = True
        return KIND - _OWN_WORD
    if _is_hint(term, match, own):
        match.related = True
        return HINT + _OWN_WORD * (term.roots <= own.cues)
    if term.roots <= own.details or _within(term, own.details):
        match.detailed = True
        return DETAIL
    return GRAMMAR if _is_grammar(query, term, match) else None


def _in_scope(term: Term, own: _Words) -> bool:
    """A verb names the scope of whatever does it: a tracker tracks, and a teacher teaches."""
    agent = term.slot != "asked" and not own.scope.isdisjoint((f"{term.root}er", f"{term.root}or"))
    return agent or _within(term, own.scope)


def _in_names(term: Term, own: _Words, value: Entity) -> bool:
    exactly = term.slot == "asked" and value.type == "occupation"
    return _within(term, own.names, exactly=exactly) or (value.type not in _PROPER and _is_form_of(term, own.names))


def _is_hint(term: Term, match: Match, own: _Words) -> bool:
    """The noun that is asked for needs the very word."""
    relation = match.relation
    if term.slot == "asked":
        return _within(term, relation.hints | own.cues, exactly=True)
    hints = relation.hints | relation.verbs | SCOPE_WORDS.get(match.edge.scope, frozenset())
    return _within(term, hints) or (term.slot != "subject" and _within(term, own.cues))


def _stand_ins(term: Term) -> frozenset[str]:
    return _stand_ins_of(term.text, term.root) if len(term.roots) == 1 else frozenset()


@lru_cache(maxsize=4096)
def _stand_ins_of(word: str, word_root: str) -> frozenset[str]:
    role = role_of(word)
    return alike(word_root) | roots(role.name if role else "")


def _within(term: Term, pool: Collection[str], *, exactly: bool = False) -> bool:
    return not term.entities and (term.roots.issubset(pool) or not (exactly or _stand_ins(term).isdisjoint(pool)))


def _is_role(term: Term) -> bool:
    """Whether someone is asked for by their role, which nothing else can account for: an accountant is no account."""
    kind = kind_of_member(term.text)
    return term.slot == "asked" and bool(role_of(term.text) or (kind and kind.type == "occupation"))


def is_other_value(term: Term, edge: Edge) -> bool:
    """Whether the word is another choice on an instruction's topic: "long", where the answers are to be short."""
    topic = KINDS.get(edge.scope)
    return bool(topic and topic.relation == edge.relation == "instruction" and term.text in topic.members | topic.rare)


def _is_form_of(term: Term, names: frozenset[str]) -> bool:
    """A clipped or derived form: "gen" and "generator", "bees" and "beekeeping"."""
    for name in names if not term.entities and term.slot != "verb" else ():
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(term.root, name, strict=False)))
        clipped = shared == min(len(name), len(term.root)) >= 3 and min(name, term.root, key=len) not in MEANINGFUL
        if name.isalpha() and (shared >= _SHARED_START or (clipped and abs(len(name) - len(term.root)) > 1)):
            return True
    return False


@lru_cache(maxsize=4096)
def _type_words(*types: str) -> frozenset[str]:
    return frozenset(word for type_ in types for word in TYPE_WORDS.get(type_, ()))


@lru_cache(maxsize=4096)
def _scope_words(scope: str, label: str, undated: bool) -> frozenset[str]:
    """A spouse is someone married, but the edge may date from before the wedding."""
    wider = ROLES[label].wider if label in ROLES else ()
    implied = " ".join(_STATUS.get(role, "") for role in (*label.split(), *wider))
    return roots(f"{scope} {label} {' '.join(wider)} {implied if undated else ''}")


@lru_cache(maxsize=20_000)
def _kind_words(relation: str, scope: str, value: str) -> frozenset[str]:
    """The nouns for what a value is. Cars and motorbikes share a timeline, so the value's own kind comes first."""
    own = None if relation == "attribute" and value[:1].isdigit() else kind_of(words(value))  # "20 mg" is no car
    by_scope = [
        kind for kind in KINDS.values() if scope and scope in (kind.scope, kind.name) and kind.relation == relation
    ]
    kinds = [own] if own and own in by_scope else [own, *by_scope[:1], kind_named(scope)]
    nouns = [noun for kind in kinds if kind for noun in kind.nouns[: 1 if kind.type in _MIXED_KINDS else None]]
    return frozenset(root(words(noun)[-1]) for noun in nouns) | roots(" ".join(nouns)) - _OTHER_KINDS


# "Phone" in "phone network" names no network.
_OTHER_KINDS = frozenset(root(noun) for kind in KINDS.values() if kind.relation == "owns" for noun in kind.nouns)


def _name_words(entity: Entity) -> frozenset[str]:
    names = (entity.name, *entity.aliases) if entity.named else entity.nouns or (entity.name,)
    return frozenset(root(word) for name in names for word in words(name))


def _cues(edge: Edge) -> frozenset[str]:
    """The words of its telling, and those that follow from it: a day of birth is a birthday."""
    born = edge.relation == "bear" or (edge.relation == "has_child" and edge.start and edge.start.basis == "stated")
    somewhere = edge.object_type == "place" or any(word in ("in", "at") for word, _ in edge.details)
    journey = edge.kind == "episodic" and (somewhere or verb_of(edge.relation) in alike("trip"))
    return roots(" ".join([*edge.cues, "born birthday" if born else "", "go travel trip" if journey else ""]))


def _is_grammar(query: Query, term: Term, match: Match) -> bool:
    """A verb of beginning, ending or planning fits any lasting fact, and an event that is a change of the same way."""
    edge = match.edge
    if term.slot == "asked" or term.entities:
        return False
    if term.root in PLANNING or (term.root in CHANGING and (query.asks == "count" or edge.object_type == "date")):
        return True
    if edge.kind != "episodic":
        return term.root in match.relation.changes
    verb = verb_of(edge.relation)
    if term.root in ENDS:
        return term.root in ANY_CHANGE and (verb in ENDS or edge.state == "cancelled" or lasts(edge))
    return term.root in BEGINS and verb not in ENDS and (term.root in ANY_CHANGE or verb in HAVING)


def _says_what(term: Term, subject: Referent) -> bool:
    """A noun before a name says what it is: "the team Arsenal"."""
    return term.follows == "the" and any(other.place == term.place + 1 and other.entities for other in subject.terms)
