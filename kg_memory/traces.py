"""Where a fact shows in the messages: its own spans, and their echoes in the same conversation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from kg_ingest.claims import Claim
from kg_ingest.words import stems
from kg_memory.records import Entry, StoredEpisode

Span = tuple[int, int]

FORGOTTEN = "[forgotten]"
PLACEHOLDERS = re.compile(r"\[(?:forgotten|hidden|secret)\]")
_SITTING = timedelta(hours=12)  # messages with no session are one conversation while they are this close
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)
_WORD = re.compile(r"\w+[+#]*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
FILLERS = frozenset(
    stems(
        "a an the i me my we our you your he his she her they their it its am is are was were be been have has had "
        "do does did m s t ve d ll re to of in on at for with by from as and or but that this so very just please"
    )
)


class Phrase:
    """Words by which a fact can be recognised when it is said again."""

    def __init__(self, text: str) -> None:
        self._whole = text.strip() if _UNSPACED.search(text) else ""
        self._stems = set(_stems(PLACEHOLDERS.sub(" ", text))) - FILLERS
        # One word of a name is enough where it is written as a name: "Halloway" for "Wen Halloway".
        words = _WORD.findall(text)
        named = [word for word in words if word[0].isupper() and len(word) > 2] if len(words) <= 4 else []
        self._names = {stem for word in named for stem in _stems(word)} - FILLERS

    def may_be_in(self, text: str, its_stems: set[str]) -> bool:
        return bool(self._whole and self._whole in text) or not self._stems.isdisjoint(its_stems)

    def find(self, text: str) -> list[Span]:
        """Its words in one sentence, if enough of them are there."""
        if self._whole and self._whole in text:
            return [found.span() for found in re.finditer(re.escape(self._whole), text)]
        hits = [(word, found) for word in _WORD.finditer(text) if (found := self._stems.intersection(_stems(word[0])))]
        if 3 * len(set().union(*(found for _, found in hits))) >= 2 * len(self._stems):
            return [word.span() for word, _ in hits]
        return [word.span() for word, found in hits if word[0][0].isupper() and found & self._names]


@dataclass
class Trace:
    """The claims that told a fact, and the names of what it is about."""

    entries: Sequence[Entry]
    names: Iterable[str] = ()
    referrers: Sequence[Entry] = ()  # claims of other facts that name it: "before Paris"

    def reaches(self, episode: StoredEpisode) -> bool:
        return any(
            entry.episode_id and _same_conversation(entry, episode) for entry in (*self.entries, *self.referrers)
        )

    def phrases(self, texts: Mapping[str, str]) -> list[Phrase]:
        """`texts` are the messages by id. A value that is stored in other words than were said goes by its clause."""
        found = set(self.names)
        for entry in self.entries:
            if entry.claim and entry.claim.span and (text := texts.get(entry.episode_id or "")):
                clause = text[slice(*entry.claim.span)]
                if not any(Phrase(name).find(clause) for name in self.names):
                    found.add(clause)
        return [Phrase(text) for text in found]

    def spans(self, episode: StoredEpisode) -> list[Span]:
        own = [entry.claim for entry in self.entries if entry.episode_id == episode.id and entry.claim]
        return [claim.span or (0, len(episode.text)) for claim in own]


def cover(text: str, own: Iterable[Span], phrases: Sequence[Phrase], kept: Sequence[Claim] = ()) -> list[Span]:
    """What must go: the fact's own spans, and each sentence that repeats it.

    A sentence that also tells one of the `kept` claims loses only the words, unless that claim is about them too.
    """
    spans, present = list(own), set(_stems(text) if phrases else ())
    phrases = [phrase for phrase in phrases if phrase.may_be_in(text, present)]
    for sentence in _SENTENCE.finditer(text) if phrases else ():
        others = [claim for claim in kept if claim.span and overlap(claim.span, sentence.span())]
        for phrase in phrases:
            hits = [(sentence.start() + start, sentence.start() + end) for start, end in phrase.find(sentence[0])]
            if hits and not others:
                spans.append(sentence.span())
            elif hits:
                shared = [claim.span for claim in others if claim.span and any(map(phrase.find, _named(claim)))]
                spans += [hit for hit in hits if not any(overlap(hit, span) for span in shared)]
    return _joined(text, spans)


def _named(claim: Claim) -> Iterator[str]:
    return (mention.text for mention in (claim.subject, claim.object) if mention)


def _joined(text: str, spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        elif start < end:
            joined.append((start, end))
    return joined


def overlap(span: Span, other: Span) -> bool:
    return span[0] < other[1] and other[0] < span[1]


def _stems(text: str) -> list[str]:
    return [_ORDINAL.sub("", stem) for stem in stems(text)]


def _same_conversation(entry: Entry, episode: StoredEpisode) -> bool:
    if entry.session_id or episode.session_id:
        return entry.session_id == episode.session_id
    return abs(entry.observed_at - episode.observed_at) <= _SITTING
