"""How well one edge accounts for each word of a question."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from os.path import commonprefix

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

    @property
    def edge(self) -> Edge:
        return self.finding.edge


def weigh(reading: Reading, query: Query, finding: Finding, subject: Referent, by_role: Collection[Term] = ()) -> Match:
    """`subject` is the end that the question starts from. `by_role` are terms that stand for the value: "my wife"."""
    edge, value = finding.edge, reading.entity(finding.value_id)
    entry = reading.view.catalogue.entry(edge.relation)
    relation = relation_words(entry)
    undated = (query.asks in ("value", "whether") and not (query.at or query.anchor)) or query.change == "end"
    label = "spouse fiance" if edge.relation == "has_partner" and edge.object_type == "none" else edge.label
    scope = _scope_words(edge.scope, label, undated) if finding.forward else relation.inverse
    general = _type_words(edge.object_type, entry.type) if finding.forward else GROUPS
    kinds = {*value.words, *(_kind_words(edge.relation, edge.scope, edge.object) if finding.forward else ())}
    if not finding.forward and query.says("whose"):  # "whose dog is Rex"
        kinds.update(reading.entity(edge.object_id).words)
    names = frozenset() if edge.object_type == "none" and finding.forward else _name_words(value)
    cues, details = _cues(edge), roots(" ".join(text for _, text in edge.details))
    match = Match(finding, relation)
    for term in query.terms:
        others = _stand_ins(term)
        in_scope, in_kinds, in_names = (_within(term, others, pool) for pool in (scope, kinds, names))
        in_names = in_names or (value.type not in _PROPER and _is_form_of(term, names))
        in_scope = in_scope or (term.slot != "asked" and _is_agent_of(term, scope))
        generic = in_scope or ((in_kinds or in_names) and bool(kind_named(term.text) or role_of(term.text)))
        describes = term.describes or (generic and (value.named or (query.asks != "whether" and query.wh != "where")))
        if _is_role(term) and not (
            in_scope or in_names or term in by_role or term in subject.terms or term.roots <= relation.names
        ):
            match.unexplained.append(term)
        elif term in subject.terms and (subject.via or term.entities or not in_scope):
            match.score += NAME
        elif finding.value_id in term.entities or (not describes and (in_names or term in by_role)):
            match.pinned = True
            match.score += NAME + bool(term.entities) + 0.5 * len(term.roots & names) / max(len(names), 1)
        elif query.asks == "whether" and is_other_value(term, edge):
            match.unexplained.append(term)
        elif term.owns and not (
            in_names or term in by_role or term.roots <= details or (in_kinds and not role_of(term.text))
        ):
            match.unexplained.append(term)
        elif in_scope or _within(term, others, relation.names):
            match.related = match.firm = True
            match.score += SCOPE if in_scope else RELATION if term.roots <= relation.names else KIND
            match.score += _OWN_WORD * (in_names or term.roots <= cues) * (query.asks != "value")
        elif in_kinds or in_names or term in by_role:
            match.kind = match.firm = True
            match.score += KIND + _OWN_WORD * (in_names or _within(term, others, value.words))
        elif _within(term, frozenset() if term.slot == "asked" else others, general):
            match.kind = True
            match.score += KIND - _OWN_WORD
        elif _hints(term, others, relation.hints, cues, relation.verbs | SCOPE_WORDS.get(edge.scope, frozenset())):
            match.related = True
            match.score += HINT + _OWN_WORD * (term.roots <= cues)
        elif term.roots <= details or _within(term, others, details):
            match.score += DETAIL
            match.detailed = True
        elif _is_grammar(query, term, match) or _says_what(term, subject):
            match.score += GRAMMAR
        elif term.slot != "aside":
            match.unexplained.append(term)
    if edge.scope and match.firm and roots(edge.scope) <= {word for term in query.terms for word in _stand_ins(term)}:
        match.score += _WHOLE_SCOPE
    return match


def _stand_ins(term: Term) -> frozenset[str]:
    role = role_of(term.text)
    return alike(term.root) | roots(role.name if role else "") if len(term.roots) == 1 else frozenset()


def _within(term: Term, others: frozenset[str], pool: Collection[str]) -> bool:
    return not term.entities and (term.roots.issubset(pool) or not others.isdisjoint(pool))


def _hints(
    term: Term, others: frozenset[str], hints: frozenset[str], cues: frozenset[str], verbs: frozenset[str]
) -> bool:
    """The noun that is asked for needs the very word."""
    if term.slot == "asked":
        return _within(term, frozenset(), hints | cues)
    return _within(term, others, hints | verbs) or (term.slot != "subject" and _within(term, others, cues))


def _is_role(term: Term) -> bool:
    """Whether someone is asked for by their role, which nothing else can account for: an accountant is no account."""
    kind = kind_of_member(term.text)
    return term.slot == "asked" and bool(role_of(term.text) or (kind and kind.type == "occupation"))


def is_other_value(term: Term, edge: Edge) -> bool:
    """Whether the word is another choice on an instruction's topic: "long", where the answers are to be short."""
    topic = KINDS.get(edge.scope)
    return bool(topic and topic.relation == edge.relation == "instruction" and term.text in topic.members | topic.rare)


def _is_agent_of(term: Term, scope: frozenset[str]) -> bool:
    """A tracker tracks, and a teacher teaches."""
    return not scope.isdisjoint((f"{term.root}er", f"{term.root}or"))


def _is_form_of(term: Term, names: frozenset[str]) -> bool:
    """A clipped or derived form: "gen" and "generator", "bees" and "beekeeping"."""
    for name in names if not term.entities and term.slot != "verb" else ():
        shared = len(commonprefix([term.root, name]))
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
    own = kind_of(words(value))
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
