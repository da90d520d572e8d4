"""What a query names: words, speakers and dates."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from kg_ingest.dates import find_times
from kg_ingest.words import key, words
from kg_memory.recall.lexicon import STOP_WORDS, terms

MAX_CHARS = 2000
DAY = 86_400

Span = tuple[float, float]  # seconds on the wall clock

_WORD = re.compile(r"(\w+)(['’]s\b)?")
_FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself"})
_ASSISTANT_SAID = re.compile(
    r"\b(?:(?:did|had|have)(?:n['’]t)? you|you(?:['’](?:ve|d))? (?:\w+ )?"
    r"(?:\w+[^\We]ed|said|told|gave|wrote|made|sent|showed|shown|came up|found|put|were)"
    r"|your (?:\w+ )?(?:answer|advice|suggestion|recommendation|reply|response|list|idea)s?"
    r"|we (?:discussed|talked|spoke|went over)"
    r"|(?:our|previous|earlier|last) (?:\w+ )?(?:conversation|chat|discussion))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Query:
    text: str  # as it is embedded
    words: list[str]
    terms: list[str]
    speakers: list[int]
    spans: list[Span]
    first_person: bool
    asks_assistant: bool  # "what did you recommend?"

    @property
    def personal(self) -> bool:
        """Whether its form alone says that it may be about these people or their past."""
        return bool(self.first_person or self.asks_assistant or self.speakers or self.spans)


def read(text: str, now: datetime, speakers: Mapping[str, list[int]], asker: str | None) -> Query:
    """`speakers` gives the speakers' numbers by each word of their names. `asker` is who "I" is in a group."""
    if len(text) > MAX_CHARS:  # the request usually stands at one end of a long message
        text = f"{text[: MAX_CHARS // 2]} {text[-MAX_CHARS // 2 :]}"
    said = words(text)
    names = {word for word in said if word in speakers and word not in STOP_WORDS}
    first_person = not _FIRST_PERSON.isdisjoint(said)
    meant = names or (set(words(asker)) & speakers.keys() if asker and first_person else ())

    def as_they_would_say(found: re.Match[str]) -> str:
        return found[0] if key(found[1]) not in names else "my" if found[2] else "I"

    return Query(
        text=_WORD.sub(as_they_would_say, text) if names else text,
        words=said,
        terms=list(dict.fromkeys(terms(text))),
        speakers=_fitting(speakers, set(meant)),
        spans=spans(text, now),
        first_person=first_person,
        asks_assistant=bool(_ASSISTANT_SAID.search(text)),
    )


def spans(text: str, now: datetime) -> list[Span]:
    """The stretches of time that a text names."""
    found = []
    for phrase in find_times(text, now):
        reading = phrase.reading(None if phrase.has_year else "past") or phrase.reading()
        if reading and phrase.has_date and phrase.role != "duration":
            found.append((reading.first.start.timestamp(), (reading.last or reading.first).end.timestamp()))
    return found


def _fitting(speakers: Mapping[str, list[int]], names: set[str]) -> list[int]:
    """A word that several speakers share, as a family name is, counts only if no other word picks among them."""
    groups = [set(speakers[name]) for name in names]
    return sorted({number for group in groups if not any(other < group for other in groups) for number in group})
