"""A message's way to its claims: words, tags, phrases, frames, stance, the readers in turn, and the labeller."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim
from kg_ingest.downloads import spacy_pipeline
from kg_ingest.english.clause import Clause, is_pasted
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.doses import with_doses
from kg_ingest.english.idioms import normalise
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.learned.reading import read_again
from kg_ingest.english.learned.weighing import Judge, by_weights
from kg_ingest.english.lexicon import CLASSES, VERBS
from kg_ingest.english.plans import settle_plans
from kg_ingest.english.quotations import quotations, said_by
from kg_ingest.english.readers.attributes import read_attribute
from kg_ingest.english.readers.corrections import adjust, read_bare_correction
from kg_ingest.english.readers.ellipsis import (
    read_bare_name,
    read_date_alone,
    read_next_step,
    read_other_value,
    share_dates,
    side_by_side,
)
from kg_ingest.english.readers.endings import read_ending
from kg_ingest.english.readers.events import read_appointment, read_life_event, read_trip
from kg_ingest.english.readers.having import read_having
from kg_ingest.english.readers.instructions import read_instruction
from kg_ingest.english.readers.open_clauses import read_open
from kg_ingest.english.readers.pastimes import ACTIVITY_VERBS, read_liking, read_pastime
from kg_ingest.english.readers.phrasings import Phrasings
from kg_ingest.english.readers.presupposed import read_presupposed
from kg_ingest.english.readers.shifts import read_shift
from kg_ingest.english.readers.statements import Statements
from kg_ingest.english.readers.switches import read_handover, read_switch
from kg_ingest.english.readers.traits import read_trait
from kg_ingest.english.readers.worth import is_whole, vet
from kg_ingest.english.replies import restate
from kg_ingest.english.settling import settle_story
from kg_ingest.english.syntax.chunking import chunks
from kg_ingest.english.syntax.clauses import frames
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.syntax.stance import Stance
from kg_ingest.english.syntax.tagging import Tagger
from kg_ingest.english.tokens import Word, sentences
from kg_ingest.extractor import Extraction, Turn

# Past these, text is pasted matter and not somebody talking. It is still stored and searched.
MAX_SENTENCE_WORDS = 120
_TRANSCRIPT = 3000  # characters, with hardly a full stop
_TAGGED_AT_ONCE = 32
Sentence = list[Word]
# Other short words, "is" and "in" among them, are as common in other languages.
_SHORT_WORDS = frozenset({"i", "my", "to", "on", "at", "of", "we", "it", "he", "be", "by", "up"})
_FORGET = re.compile(
    r"(?i)^\W*(?:please |pls |can you |could you |just )*"
    r"(?:forget|erase|delete|do(?: not|n['’]?t) (?:remember|store|save))\b(?! it\b)(?: about)? ?(.*?)\W*$"
)
_ABOUT_MEMORY = re.compile(r"(?i)\b(my|me|i|that|this|everything)\b")


class EnglishExtractor:
    version = "english-2"

    def __init__(self, catalogue: Catalogue, pipeline: str | None = None, cache: Path | None = None) -> None:
        self._catalogue = catalogue
        self.judge: Judge = by_weights
        self._phrasings, self._statements = Phrasings(catalogue), Statements(catalogue)
        verbs = {*self._phrasings.by_verb, *(phrase.split()[0] for name, listed in VERBS.items() for phrase in listed)}
        self._tagger = Tagger(pipeline or spacy_pipeline(cache), verbs | ACTIVITY_VERBS | {"call", "marry", "meet"})
        # The first reader that makes something of a clause has it.
        self._readers: list[Callable[[Clause], list[Claim]]] = [
            read_shift,
            read_bare_correction,
            read_life_event,
            read_date_alone,
            read_bare_name,
            read_other_value,
            read_handover,
            read_switch,
            read_attribute,
            read_liking,
            read_pastime,
            self._phrasings.read,
            read_next_step,
            read_having,
            read_ending,
            read_trip,
            read_appointment,
            read_open,
            read_trait,
        ]

    def extract(self, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
        result = Extraction()
        discourses: dict[str, Discourse] = {}
        pairs = enumerate(pairwise([None, *context, *turns]), -len(context))
        told = [(place, before, turn) for place, (before, turn) in pairs if turn and turn.role == "user"]
        for (place, before, turn), (tagged, requests) in zip(told, self._tagged([one[2] for one in told]), strict=True):
            discourse = discourses.setdefault(turn.speaker, Discourse())
            claims = self._confirmed(before, turn, discourse)
            stated = self._statements.read(turn.text, turn.observed_at)
            claims += stated or self._message(turn, discourse, tagged, is_reply=bool(claims))
            if place >= 0:
                result.claims[place] = claims
                result.forget_requests += [(place, request) for request in requests if not stated]
        return result

    def _tagged(self, turns: Sequence[Turn]) -> Iterator[tuple[list[Sentence], list[str]]]:
        """Each turn's sentences, and its requests to forget. The tagger is twice as fast on many at once."""
        for first in range(0, len(turns), _TAGGED_AT_ONCE):
            batch = [_split(turn.text, turn.observed_at) for turn in turns[first : first + _TAGGED_AT_ONCE]]
            self._tagger.tag([sentence for found, _ in batch for sentence in found])
            yield from batch

    def _confirmed(self, before: Turn | None, reply: Turn, discourse: Discourse) -> list[Claim]:
        restated = restate(before.text, reply.text) if before and before.role == "assistant" else None
        if restated is None:
            return []
        claims = self._message(replace(reply, text=restated[0]), discourse)
        return [claim.model_copy(update={"span": restated[1]}) for claim in claims]

    def _message(
        self, turn: Turn, discourse: Discourse, tagged: list[Sentence] | None = None, *, is_reply: bool = False
    ) -> list[Claim]:
        """A reply has been read with its question. On its own, the labeller could only guess at it."""
        told = len(discourse.claims)
        passage, claims = self.by_rules(turn.text, turn.observed_at, discourse, tagged)
        english = any(is_ordinary(word.lower) and word.lower.isalpha() for word in passage.words)
        if english and not is_reply and not is_pasted(turn.text):
            claims = discourse.claims[told:] = read_again(
                claims, passage, discourse, self._catalogue, turn.observed_at, self.judge
            )
        claims = [claim for claim in claims if is_whole(claim, turn.text)]
        claims = settle_plans(settle_story(with_doses(claims, passage), passage), passage)
        for person, quote in quotations(passage, discourse) if not is_pasted(turn.text) else ():
            claims += said_by(person, self._message(replace(turn, text=quote.text[1:-1]), Discourse()), quote.start + 1)
        return claims

    def by_rules(
        self, text: str, now: datetime, discourse: Discourse, found: list[Sentence] | None = None
    ) -> tuple[Passage, list[Claim]]:
        """The message as parsed, and its claims. `found` are its sentences, if they have been tagged already."""
        if found is None:
            found, _ = _split(text, now)
            self._tagger.tag(found)
        discourse.begin_message()
        stance, told = Stance.of(text, playing=discourse.playing > 0), len(discourse.claims)
        passage = Passage(text, [word for sentence in found for word in sentence], [], now)
        for sentence in found:
            clauses = frames(chunks(sentence))
            passage.frames += clauses
            stance.judge(sentence, clauses)
            words = [word.lower for word in sentence]
            first = len(discourse.claims)
            for frame in clauses:
                new = self._clause(Clause(frame, discourse, self._catalogue, now, text, words, stance.correcting))
                discourse.claims += new
            discourse.claims[first:] = side_by_side(share_dates(discourse.claims[first:]))
        passage.correcting = stance.correcting
        discourse.playing = stance.turns_of_play(text, discourse.playing)
        return passage, discourse.claims[told:]

    def _clause(self, clause: Clause) -> list[Claim]:
        frame = clause.frame
        if frame.made_up or _is_nobodys(clause):
            return []
        if frame.asserted and (own := self._catalogue.own.get(frame.verb)):  # a user's own phrasings come first
            if claims := [claim for claim in self._phrasings.read(clause) if claim.relation in own]:
                clause.remember(claims)
                return [*read_presupposed(clause), *adjust(claims, clause)]
        normalise(clause)
        clause.introduce()
        claims = read_instruction(clause)
        if not claims and frame.asserted:
            claims = vet(adjust(next((found for read in self._readers if (found := read(clause))), []), clause), clause)
        told = {
            (claim.relation, claim.object.text.lower())
            for claim in claims
            if claim.object and claim.aspect is not Aspect.ENDED
        }
        slots = {(claim.relation, claim.subject) for claim in claims}
        granted = [
            claim
            for claim in read_presupposed(clause)
            if claim.object
            and (claim.relation, claim.object.text.lower()) not in told
            and (claim.object.name or (claim.relation, claim.subject) not in slots)
        ]
        clause.remember([*granted, *claims])
        return [*granted, *claims]


def _split(text: str, now: datetime) -> tuple[list[Sentence], list[str]]:
    """The sentences that may hold a fact, and what the others ask to have forgotten."""
    found, requests = [], []
    transcribed = len(text) > _TRANSCRIPT and sum(map(text.count, ".?!")) < len(text) / 500
    for sentence in sentences(text, now) if not transcribed else ():
        said = text[sentence[0].start : sentence[-1].end]
        if len(sentence) > MAX_SENTENCE_WORDS or not _is_english(sentence):
            continue
        if (request := _FORGET.match(said)) and _ABOUT_MEMORY.search(request[1]) and "," not in request[1]:
            requests.append(request[1])
        else:
            found.append(sentence)
    return found, requests


def _is_nobodys(clause: Clause) -> bool:
    """A clause with no subject that is not the speaker's note: "here's a tip", "being outdoors is great"."""
    frame = clause.frame
    if clause.pasted and not any((phrase.owner or phrase).pronoun in ("i", "my") for phrase in frame.subjects):
        return True
    if frame.subjects or not frame.verb:
        return False
    if frame.form == "VBG" and not frame.outer and frame.verb not in VERBS["ongoing"] and not clause.is_note:
        return True
    return frame.form == "VBZ" and frame.verb == "be" and bool(frame.adverbs & {"here", "there"})


def _is_english(sentence: list[Word]) -> bool:
    """A sentence is foreign if another language's small words outnumber English ones, or hardly a word is known."""
    plain = [word.lower for word in sentence if word.lower[:1].isalpha() and not word.time]
    known = sum(
        is_ordinary(word) and (len(word) > 2 or word in _SHORT_WORDS)
        for word in plain
        if word not in CLASSES["foreign"]
    )
    known += sum(bool(word.time and word.time.lead) for word in sentence)  # "since 2018"
    foreign = sum(word in CLASSES["foreign"] for word in plain)
    typed_small = sum(not word.text[:1].isupper() for word in sentence if word.lower[:1].isalpha())
    return not (foreign > known or (typed_small > 5 and known < 0.2 * typed_small))
