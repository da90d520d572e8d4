"""One sentence as the rules have parsed it, looked up by the offsets that a label gives."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from kg_ingest.dates import TimePhrase, find_times
from kg_ingest.english.lexicon import CLASSES, kind_named, role_of
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Span

_LOOSE_ENDS = frozenset({"and", "or", "but", "the", "an", "my", "of", "with", "for", "at", "to"})
_ORDINAL = re.compile(r"\d\d?(?:st|nd|rd|th)")
_EMPTY = ("DT", "IN", "CC", "TO", "MD")


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


@dataclass
class Passage:
    text: str
    words: list[Word]
    frames: list[Frame]
    now: datetime
    correcting: bool = False  # it has a word such as "typo"
    dates: Sequence[Span] = ()  # what the labeller takes for the dates of its facts
    values: Sequence[Span] = ()  # and for their values

    def said(self, span: Span | None) -> str:
        return " ".join(self.text[slice(*span)].split()) if span else ""

    def words_in(self, span: Span | None) -> list[Word]:
        found = [word for word in self.words if span and overlap(span, (word.start, word.end))]
        while len(found) > 1 and found[-1].lower in ("'s", "is", "has"):  # of "mums", which may mean "mum is"
            found.pop()
        return found

    def noun(self, span: Span | None) -> str:
        """The words in standard spelling, the last one singular."""
        words = self.words_in(span)
        return " ".join([word.lower for word in words[:-1]] + [word.lemma or word.lower for word in words[-1:]])

    def in_one_sentence(self, one: Span, other: Span) -> bool:
        between = min(one[1], other[1]), max(one[0], other[0])
        return not any(word.lower in (".", "?") and between[0] <= word.start < between[1] for word in self.words)

    def sentence(self, span: Span) -> list[Word]:
        stops = [word.start for word in self.words if word.lower in (".", "?")]
        first = max((at for at in stops if at < span[0]), default=-1)
        last = min((at for at in stops if at >= span[1]), default=len(self.text))
        return [word for word in self.words if first < word.start <= last]

    def time(self, span: Span | None) -> TimePhrase | None:
        """The date at these words. What is none by itself, "2015" or "9th", is one once it is marked as such."""
        found = [word.time for word in self.words_in(span) if word.time]
        if span and not found:
            said = self.said(span)
            led = f"on the {said}" if _ORDINAL.fullmatch(said) else f"{'in' if said.isdigit() else 'on'} {said}"
            whole = (time for time in find_times(led, self.now) if time.start < 3 and time.end == len(led))
            found = [replace(time, start=span[0], end=span[1], lead="") for time in whole]
        return next((time for time in found if time.has_date and time.role != "recurring"), None)

    def frame(self, span: Span) -> Frame | None:
        return next((frame for frame in reversed(self.frames) if frame.start <= span[0] < frame.end), None)

    def is_plain(self, span: Span) -> bool:
        """Whether these words are in a sentence's first clause, which has a subject and a verb with a meaning."""
        frame = self.frame(span)
        return bool(frame and frame.subjects and not frame.previous and frame.verb not in ("", "be", "have", "get"))

    def preposition(self, span: Span | None) -> str:
        """The one that leads to these words."""
        arguments = (argument for frame in self.frames for argument in frame.arguments)
        led = (one for one in arguments if span and any(overlap(span, (it.start, it.end)) for it in one.phrases))
        return next((argument.preposition for argument in led), "")

    def phrase(self, span: Span | None, *, named: bool = False) -> Phrase | None:
        """Exactly these words, with the article or the owner that the rules found for them.

        With `named`, words that the rules took for ordinary ones are a name, unless all of them are common.
        """
        words = self.words_in(span)
        while words and (words[-1].lower in _LOOSE_ENDS or _is_mark(words[-1])):
            words.pop()
        if all(word.tag in _EMPTY or _is_mark(word) for word in words):
            return None
        words = self._as_typed(words[1:] if words[0].tag == "DT" or _is_mark(words[0]) else words)
        if any(word.tag == "QUOTE" for word in words):
            return None
        around = next(
            (phrase for phrase in self._phrases if any(word.start == words[0].start for word in phrase.words)), None
        )
        if around and around.pronoun:
            return around if len(words) == 1 else None
        if words[0].tag.startswith("PRP"):
            return Phrase(words[:1], start=words[0].start)
        rest = [word for word in around.core if word.start >= words[-1].end] if around else []
        rest = list(takewhile(lambda word: not any(overlap(date, (word.start, word.end)) for date in self.dates), rest))
        if all(not (word.text.islower() and word.text.isalpha()) and not word.time for word in rest):
            words = words + rest if not role_of(words[-1].lower) and not kind_named(words[-1].lower) else words
        if named and not all(is_ordinary(word.lower) and not word.name for word in words):
            words = [replace(word, name=word.lower not in CLASSES["name_joiner"]) for word in words]
        leads = around and (around.words[0].start == words[0].start or around.core[0].start == words[0].start)
        determiner, owner = (around.determiner, around.owner) if around and (leads or not named) else ("", None)
        return Phrase(words, determiner, owner, start=words[0].start)

    def whole_phrase(self, span: Span) -> Phrase | None:
        """The rules' phrase where these words end one: "our first dance" for "dance"."""
        exact = self.phrase(span, named=True)
        ending = (one for one in self._phrases if exact and one.words and one.words[-1].end == exact.words[-1].end)
        return next((one for one in ending if one.words[0].start <= span[0] and not one.pronoun), exact)

    def _as_typed(self, words: list[Word]) -> list[Word]:
        """The rules put plain verbs in the place of idioms. Within a value, that was a mistake."""
        found = []
        for word, following in zip(words, [*words[1:], None], strict=True):
            typed = self.text[word.start : word.end]
            if not word.tag.startswith("VB") or typed == word.text:
                found.append(word)
            elif following is None or following.start != word.start:
                found.append(replace(word, text=typed, lower=typed.lower(), lemma=typed.lower(), tag="NN"))
        return found

    @cached_property
    def _phrases(self) -> list[Phrase]:
        found = [phrase for frame in self.frames for phrase in frame.every_phrase()]
        for phrase in found:
            found += [*phrase.members, *filter(None, (phrase.owner, phrase.alias))]
        return found


def _is_mark(word: Word) -> bool:
    return not any(map(str.isalnum, word.text))
