"""A text as a row of normalised words, with the small look-ups that the grammar is written in."""

from __future__ import annotations

import re
from collections.abc import Container
from datetime import datetime

from kg_ingest.dates.context import COUNTED, FUNCTION_WORDS
from kg_ingest.dates.vocabulary import NUMBERS, ORDINALS, SPELLINGS, TELLING, TENS
from kg_ingest.periods import Period, wall

_TOKEN = re.compile(
    r"2(?:day|nite|night|moro|morrow|mrw)\b|[0-9]+(?:(?:st|nd|rd|th|['’]?s)\b)?|[^\W\d_]+(?:['’]s\b)?|\n|\S",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"[a-z]+|[0-9]")
_TELLING = TELLING | set("0123456789") | {"valentine"}
_ORDINAL = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th)")
_WRAPPED = 60  # characters
_SENTENCE_END = frozenset(".!?;\n") | {""}


def may_name_a_time(text: str) -> bool:
    return not _TELLING.isdisjoint(_PLAIN.findall(text.lower()))


def _is_wrap(text: str, at: int) -> bool:
    """Whether this is a line break that only wraps a long line, and so counts as a space."""
    return text[at] == "\n" and at >= _WRAPPED and "\n" not in text[at - _WRAPPED : at]


class Tokens:
    """Indexing gives a word in lower case and standard spelling, or "" outside the text."""

    def __init__(self, text: str, now: datetime) -> None:
        self.text = text
        self.now = wall(now)
        self.today = Period.around(now)
        self.spans = [match.span() for match in _TOKEN.finditer(text) if not _is_wrap(text, match.start())]
        typed = (text[start:end].lower().replace("’s", "'s") for start, end in self.spans)
        self.words = [SPELLINGS.get(word, word) for word in typed]

    def __getitem__(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def says(self, at: int, phrase: str) -> bool:
        words = phrase.split()
        return at >= 0 and self.words[at : at + len(words)] == words

    def skip(self, at: int, *optional: str) -> int:
        """Step over each of these words that is there, in this order."""
        for word in optional:
            at += self[at] == word
        return at

    def glued(self, at: int) -> bool:
        """Whether no space stands before this token."""
        return 0 < at < len(self.spans) and self.spans[at - 1][1] == self.spans[at][0]

    def capital(self, at: int) -> bool:
        return bool(self[at]) and self.text[self.spans[at][0]].isupper()

    def opens_sentence(self, at: int) -> bool:
        return self[at - 1] in _SENTENCE_END

    def closes(self, at: int) -> bool:
        """Whether the phrase that stops here is complete, and not the start of "the 5th floor"."""
        return self[at] not in COUNTED and (not self[at][:1].isalnum() or self[at] in FUNCTION_WORDS)

    def follows(self, at: int, cues: Container[str], reach: int = 6) -> bool:
        """Whether one of the cues stands shortly before, in the same sentence."""
        for back in range(at - 1, at - 1 - reach, -1):
            if self[back] in _SENTENCE_END:
                break
            if self[back] in cues:
                return True
        return False

    def digits(self, at: int, *widths: int) -> int | None:
        word = self[at]
        return int(word) if len(word) in widths and word.isascii() and word.isdigit() else None

    def number(self, at: int) -> tuple[int, int] | None:
        """A whole number in digits or words, and where it ends."""
        if (value := self.digits(at, 1, 2, 3, 4)) is not None:
            return value, at + 1
        if self[at] in TENS and NUMBERS.get(self[unit := self.skip(at + 1, "-")], 10) < 10:
            return TENS[self[at]] + NUMBERS[self[unit]], unit + 1
        return (NUMBERS[self[at]], at + 1) if self[at] in NUMBERS else None

    def spelled_year(self, at: int) -> tuple[int, int] | None:
        """ "Nineteen ninety-six", "twenty twenty", "two thousand and five"."""
        if self.says(at, "two thousand"):
            rest = self.number(self.skip(at + 2, "and"))
            return (2000 + rest[0], rest[1]) if rest and rest[0] < 100 else (2000, at + 2)
        if self[at + 1] == "hundred" and 14 < NUMBERS.get(self[at], 0) < 20:
            rest = self.number(self.skip(at + 2, "and"))
            return (NUMBERS[self[at]] * 100 + rest[0], rest[1]) if rest and rest[0] < 100 else None
        if self[at] not in ("nineteen", "twenty"):
            return None
        word = self.skip(at + 1, "-", "oh")
        if self[word] not in NUMBERS or not (rest := self.number(word)) or (rest[0] < 10) != (self[word - 1] == "oh"):
            return None
        return NUMBERS[self[at]] * 100 + rest[0], rest[1]

    def ordinal(self, at: int) -> tuple[int, int] | None:
        if match := _ORDINAL.fullmatch(self[at]):
            return int(match[1]), at + 1
        if self[at] in TENS and ORDINALS.get(self[unit := self.skip(at + 1, "-")], 10) < 10:
            return TENS[self[at]] + ORDINALS[self[unit]], unit + 1
        return (ORDINALS[self[at]], at + 1) if self[at] in ORDINALS else None
