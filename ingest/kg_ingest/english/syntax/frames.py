"""One clause as a frame: subject, verb, arguments, tense, polarity and time."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from kg_ingest.dates import TimePhrase
from kg_ingest.english.lexicon import VERBS
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.tokens import Word

NEGATIONS = frozenset({"not", "never", "no longer", "not anymore"})
SEQUELS = frozenset(
    {"then", "after that", "next", "afterwards", "later", "from there", "ever since", "since", "since then"}
)
PREQUELS = frozenset({"before that", "before then", "prior to that", "previously"})


@dataclass(eq=False)
class Argument:
    """A direct object has no preposition, and a particle has no phrases."""

    preposition: str
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def members(self) -> list[Phrase]:
        """The phrases, with a list's heading replaced by what it lists."""
        return [member for phrase in self.phrases for member in phrase.expanded()]


@dataclass(eq=False)
class Frame:
    subjects: list[Phrase] = field(default_factory=list)  # empty where the speaker left themselves out
    verb: str = ""  # empty in a fragment: "vegan btw"
    form: str = ""  # the tag of the main verb
    outer: list[str] = field(default_factory=list)  # the verbs that lead to it: "plan", "start"
    arguments: list[Argument] = field(default_factory=list)
    fronted: list[Argument] = field(default_factory=list)  # those before the subject, until the clause is whole
    times: list[Word] = field(default_factory=list)
    adverbs: set[str] = field(default_factory=set)
    tense: Literal["present", "past", "future", ""] = ""
    perfect: bool = False
    progressive: bool = False
    passive: bool = False
    modal: str = ""
    opener: str = ""  # the word that ties it to what came before: "and", "because", "who", "to"
    dependent: bool = False  # a participle or an infinitive that hangs on another clause
    imperative: bool = False
    question: bool = False
    gapped: bool = False  # it borrows the verb of the frame before it
    asserted: bool = True
    made_up: bool = False  # fiction or a wish, so that not even what it takes for granted is true
    reported: bool = False  # made up only in that it follows a verb of saying, wishing or supposing
    previous: Frame | None = None
    start: int = 0
    end: int = 0

    @property
    def negated(self) -> bool:
        return not NEGATIONS.isdisjoint(self.adverbs)

    @property
    def phrases(self) -> list[TimePhrase]:
        return [word.time for word in self.times if word.time]

    @property
    def direct(self) -> list[Phrase]:
        return next((argument.phrases for argument in self.arguments if not argument.preposition), [])

    def after(self, *prepositions: str) -> list[Phrase]:
        return next((a.phrases for a in self.arguments if a.preposition in prepositions and a.phrases), [])

    def has(self, preposition: str) -> bool:
        return any(argument.preposition == preposition for argument in self.arguments)

    def every_phrase(self) -> list[Phrase]:
        found = [*self.subjects, *(phrase for argument in self.arguments for phrase in argument.phrases)]
        return found + [phrase for subject in self.subjects for _, phrase in subject.attached]

    def does(self, verb_class: str) -> bool:
        """Whether the verb, with the particles or the adjective that follow it, is of a class in `english.toml`."""
        return self.verb_phrase(verb_class) is not None

    def verb_phrase(self, verb_class: str) -> str | None:
        words = [self.verb or "be"]
        for argument in self.arguments[:3]:
            if argument.preposition:
                words.append(argument.preposition)
            elif argument.phrases[0].bare and len(argument.phrases[0].words) == 1 and len(words) == 1:
                words.append(argument.phrases[0].words[0].lower)
                continue
            if argument.phrases and argument.preposition:
                words.append(argument.phrases[0].head)
                break
        particle = bool(self.arguments) and self.arguments[0].preposition in ("up", "out", "off", "down", "away")
        shortest = 2 if particle or words[0] == "be" else 1
        options = (" ".join(words[:size]) for size in range(len(words), shortest - 1, -1))
        return next((option for option in options if option in VERBS[verb_class]), None)
