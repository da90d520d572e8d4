"""A question as a typed query."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from kg_ingest.periods import Period
from kg_memory.answers.vocabulary import FIRST_PERSON, MEANINGFUL, MEANINGFUL_VERBS, PLANNING

Asks = Literal["value", "when", "duration", "count", "whether"]
Tense = Literal["present", "past", "perfect", "future", ""]
Change = Literal["start", "end", ""]
Side = Literal["before", "after", "during"]
# What a word does in its clause. "Which *migraine* medication": a modifier, then the noun that is asked for.
Slot = Literal["asked", "modifier", "subject", "verb", "object", "aside"]


@dataclass(eq=False)
class Term:
    """A content word, or the whole of a known name."""

    text: str
    roots: frozenset[str]
    place: int
    slot: Slot = "object"
    follows: str = ""  # the word before it
    lead: str = ""  # the word that opens its phrase: a determiner, a preposition or a wh-word
    owns: bool = False  # a possessive follows it
    describes: bool = False  # it is part of the phrase that is asked for
    entities: frozenset[str] = frozenset()  # those whose full name it is

    @property
    def root(self) -> str:
        return min(self.roots)

    @property
    def idle(self) -> bool:
        """Whether it is none of the words that mean something to the graph."""
        known = MEANINGFUL_VERBS if self.slot == "verb" else MEANINGFUL
        return self.roots.isdisjoint(known) and not self.entities and not any(map(str.isdigit, self.text))

    @property
    def in_wh_phrase(self) -> bool:
        return self.lead in ("what", "which", "whose", "many")


@dataclass
class Query:
    asks: Asks = "value"
    wh: str = ""
    terms: list[Term] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    tense: Tense = ""
    change: Change = ""  # the one that its verb speaks of
    order: str = ""  # first, second, third, previous, last or next
    unit: str = ""  # "which year", "how many times", "how much"
    at: Period | None = None
    side: Side | None = None  # how the answer lies in time to the anchor
    anchor: Query | None = None
    options: list[Query] = field(default_factory=list)  # of an either-or question
    about: tuple[str, str] | None = None  # the relation and scope of a gist, which no term need name
    inward: bool = False  # a gist asks for the subject

    @property
    def first_person(self) -> bool:
        return not FIRST_PERSON.isdisjoint(self.words)

    @property
    def asked(self) -> list[Term]:
        return [term for term in self.terms if term.slot == "asked"]

    @property
    def plural(self) -> bool:
        nouns = any(term.text.endswith("s") and not term.text.endswith(("ss", "us")) for term in self.asked)
        return nouns or self.says("all", "every", "list", "names")

    @property
    def looks_ahead(self) -> bool:
        """ "Where am I moving to?" does, though its tense is the present."""
        under_way = self.tense == "present" and self.asks != "when" and not self.says("now")
        moving = under_way and self.change == "start" and any(word.endswith("ing") for word in self.words)
        moving = moving or (under_way and any(term.text == "move" and term.lead == "the" for term in self.terms))
        planning = any(term.root in PLANNING for term in self.terms) or self.says("supposed", "meant")
        return self.tense == "future" or (self.order == "next" and self.tense != "past") or moving or planning

    def says(self, *wanted: str) -> bool:
        return any(word in self.words for word in wanted)
