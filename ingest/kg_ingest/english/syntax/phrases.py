"""Noun phrases and verb groups."""

from __future__ import annotations

from dataclasses import dataclass, field

from kg_ingest.english.lexicon import CLASSES, MEMBERS, NUMBERS, Kind, kind_of, role_of
from kg_ingest.english.tokens import Word


@dataclass(eq=False)
class Phrase:
    """A noun phrase, a pronoun or a bare adjective."""

    words: list[Word]
    determiner: str = ""
    owner: Phrase | None = None
    alias: Phrase | None = None  # "a dog called Rex", "my manager, Ana,"
    members: list[Phrase] = field(default_factory=list)  # "two cats, Miso and Pilchard"
    group: Phrase | None = None  # what a member is one of
    attached: list[tuple[str, Phrase]] = field(default_factory=list)  # of a subject: "my contact at Fernwick"
    start: int = 0
    possesses: bool = False  # "the solicitor's"

    @property
    def pronoun(self) -> str:
        return self.words[0].lower if self.words[0].tag in ("PRP", "PRP$") else ""

    @property
    def lowers(self) -> list[str]:
        return [word.lower for word in self.words]

    @property
    def core(self) -> list[Word]:
        """The words without counts and the modifiers that say nothing of which thing is meant."""
        words = self.words
        while len(words) > 1 and not words[0].name and (words[0].lower in CLASSES["empty_modifier"] or _counts(words)):
            if words[0].lower == "new" and words[1].lower in CLASSES["new_place"]:
                break
            words = words[1:]
        return words

    @property
    def head(self) -> str:
        return self.words[-1].lemma

    @property
    def count(self) -> int | None:
        first = self.words[0].lower
        return (NUMBERS.get(first) or int(first.replace("zero", "0"))) if _counts(self.words) else None

    @property
    def plural(self) -> bool:
        last = self.words[-1]
        return not last.name and (last.lemma != last.lower or last.lower in ("children", "cats", "kids", "twins"))

    @property
    def is_name(self) -> bool:
        numbered = self.bare and len(self.words) == 2 and self.words[0].text.istitle() and self.words[1].lower.isdigit()
        return (
            self.core[0].name or (numbered and self.words[0].tag.startswith("NN"))
        ) and not self.pronoun  # "Locker 17"

    @property
    def adjectival(self) -> bool:
        return not self.determiner and not self.owner and self.words[-1].tag.startswith("JJ")

    @property
    def bare(self) -> bool:
        return not (self.determiner or self.owner or self.pronoun)

    @property
    def indefinite(self) -> bool:
        return self.determiner in ("a", "an")

    @property
    def vague(self) -> bool:
        last = self.words[-1]
        return (
            not self.alias
            and not last.name
            and (last.lemma in CLASSES["vague"] or last.lower in CLASSES["vague"] or last.lower in ("the", "an"))
        )

    @property
    def kind(self) -> Kind | None:
        words = self.core
        kind = kind_of([word.lower for word in words])
        if (
            kind
            and len(words) > 1
            and words[0].name
            and words[-1].lower in CLASSES["trade"]
            and kind.type not in ("business", "school", "club")
        ):
            kind = MEMBERS.get(words[0].lower) or MEMBERS.get(
                " ".join(word.lower for word in words)
            )  # a firm: "Fernwick Energy"
        if kind and not kind.type and words[0].name and len(words) > 1:  # "Moana Blues" is no colour
            kind = None
        return kind or (self.group.kind if self.group else None)

    @property
    def end(self) -> int:
        return max(self.words[-1].end, self.alias.end if self.alias else 0)

    def expanded(self) -> list[Phrase]:
        return self.members or [self]


@dataclass(eq=False)
class VerbGroup:
    """A main verb with its auxiliaries and the adverbs among them."""

    verb: Word
    auxiliaries: list[Word]
    adverbs: list[Word]
    infinitive: bool = False

    @property
    def first(self) -> Word:
        return self.auxiliaries[0] if self.auxiliaries else self.verb

    @property
    def finite(self) -> bool:
        return not self.infinitive and self.first.tag != "VBG"


Chunk = Phrase | VerbGroup | Word


def spelled(words: list[Word]) -> str:
    """The words as typed."""
    return " ".join(word.text for word in words).replace(" 's", "'s").replace(" ' ", "' ")


def _counts(words: list[Word]) -> bool:
    first = words[0].lower
    small = first in NUMBERS or (first.isascii() and first.isdigit() and len(first) < 3)
    return small and len(words) > 1 and bool(role_of(words[-1].lower) or kind_of([word.lower for word in words[1:]]))
