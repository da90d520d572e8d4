"""What extractors produce. Claims are stored as they are, so a field is never renamed or given a new meaning."""

from __future__ import annotations

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from kg_ingest.periods import Period

Kind = Literal["semantic", "episodic", "procedural"]

# Mentions of these types are values, not things: equal text is the same node, and nothing else is.
# "sentence" is the object of a fact that is only a sentence, and "none" that of a verb with no object.
VALUE_TYPES = frozenset({"date", "amount", "value", "sentence", "none"})


class Aspect(StrEnum):
    """What a claim says of its (subject, relation, object)."""

    HOLDS = "holds"  # "I live in Rome"
    BEGAN = "began"  # "I moved to Rome"; also a one-off event
    ENDED = "ended"  # "I left Rome"
    HELD = "held"  # "I lived in Rome": says nothing against its holding now
    FORMER = "former"  # "I used to live in Rome"
    DENIED = "denied"  # "I don't live in Rome"
    NEVER = "never"  # "I have never lived in Rome"
    CANCELLED = "cancelled"  # "the move to Rome is off"


class Mention(BaseModel, frozen=True):
    """Someone or something as it was said. Which entity that is gets decided when facts are computed.

    "My sister Ana" has the name "Ana", the noun "sister", the speaker as owner, and the link "has_sibling".
    """

    name: str = ""
    noun: str = ""
    wider: tuple[str, ...] = ()  # what else it could be called: a beagle is a dog and a pet
    type: str = ""
    speaker: bool = False
    owner: Mention | None = None
    link: str = ""  # the relation from the owner to this
    whole: bool = False  # the name is complete, and so not short for another
    definite: bool = False  # "the bakery", "my car": something that may be known already

    @property
    def text(self) -> str:
        return self.name or self.noun


SPEAKER = Mention(speaker=True, type="person")
PRESENT_VALUE = Mention(noun="here")  # as a claim's `before`: whichever value holds now
SAME_MONTH = "same month"  # among the cues of a corrected date: only its day was said
SOMEONE = Mention(type="person")  # a "he" or "she" that its session does not explain


class Claim(BaseModel, frozen=True):
    """One thing that a span of a message, or a call, says."""

    subject: Mention = SPEAKER
    relation: str = ""  # empty: whichever relation the object, or what it replaces, stands in
    scope: str = ""  # keeps "favourite drink" from "favourite film"
    object: Mention | None = None  # None: whatever value holds
    aspect: Aspect = Aspect.HOLDS
    guessed: bool = False  # the graph may know the relation better: "left Kestrel" ends a job or a home

    start: Period | None = None
    end: Period | None = None
    last_day: bool = False  # `end` is the last day on which it held, not the day of the change
    during: Period | None = None  # it held at this time
    planned: bool = False
    shift: tuple[int, Literal["day", "month"]] | None = None  # the date that its subject has moves by so many

    also: bool = False  # closes nothing, even on a one-at-a-time timeline
    instead: bool = False  # closes the rest of its timeline, even where many values may hold
    correction: bool = False  # what it replaces was never true
    replaces: Mention | None = None
    # Named just before: if the graph knows it, the object may be its successor. With no text, the only value so far.
    near: Mention | None = None
    before: Mention | None = None  # the value that came next
    after: Mention | None = None  # the value that came just before
    target: str = ""  # the id of an earlier claim, whose subject, timeline and object this is about

    label: str = ""  # the role as said: "wife", where the relation is has_partner
    wording: tuple[str, str] | None = None  # present and past, where the catalogue has none: ("owns", "owned")
    details: tuple[tuple[str, str], ...] = ()  # further phrases of the clause: (("from", "my uncle"),)
    cues: tuple[str, ...] = ()  # words of the clause by which a question may name this: ("buy",)
    kind: Kind = "semantic"
    confidence: float = 0.9
    importance: float = 0.5
    inferred: bool = False
    span: tuple[int, int] | None = None  # offsets into the message


def dose_scope(medicine: str) -> str:
    """The scope of the attribute that holds how much of a medicine is taken."""
    return f"{medicine.lower().partition(' ')[0]} dose".strip()
