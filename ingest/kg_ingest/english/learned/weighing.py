"""The rules and the labeller read each message apart. Here their readings become one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kg_ingest.claims import SOMEONE, Aspect, Claim
from kg_ingest.english.learned import signs
from kg_ingest.english.learned.certainty import if_known, overruled
from kg_ingest.english.learned.chances import Signs, chance
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.doubt import is_barred, is_no_medicine, is_nobodys
from kg_ingest.english.learned.likeness import (
    LIFE_EVENTS,
    agrees,
    completed,
    has_value,
    implies,
    is_its_beginning,
    is_its_kind,
    is_its_predecessor,
    is_replaced,
    is_role_in,
    with_telling,
    words_of,
)
from kg_ingest.english.learned.passage import overlap
from kg_ingest.english.readers.instructions import is_one_off
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.labeller import Label, Labelling
from kg_ingest.words import stems

Judge = Callable[[str, Signs, Claim], float]  # "label" or "rule", its signs, and the claim: how likely it is right

_TAKEN, _KEPT = 0.5, 0.3  # the chance from which a label is taken, and a claim of the rules is kept
_LIKELY, _SURE = 0.4, 0.55  # the sureness from which a label adds to a claim of the rules, and alters it
_POSSIBLE = 0.08  # the chance from which a claim that is spared is kept
_IDLE = 0.06  # and that under which a request is no standing one
_RECITED = 0.62  # and from which a label is taken of what holds now, which may close another value
_UNDOING = (Aspect.ENDED, Aspect.CANCELLED, Aspect.NEVER)
_CERTAIN, _RULED_OUT = 0.85, 0.01
_NOTE = 20  # words, up to which a plain sentence about a name is the user's note: "Locker 17 holds the ropes"
_VITAL = 0.9  # the importance of an allergy, a medicine or a standing request


def by_weights(judged: str, found: Signs, claim: Claim) -> float:
    return chance(judged, found)


@dataclass
class Weighing:
    ruled: list[Claim]
    labellings: Sequence[Labelling]
    claimer: Claimer
    judge: Judge = by_weights
    _kept: dict[int, Claim] = field(default_factory=dict)
    _chances: dict[int, float] = field(default_factory=dict)

    def claims(self) -> list[Claim]:
        """In the order of the message's words."""
        claimer = self.claimer
        learned = [(label, claims) for label in claimer.labels if (claims := claimer.claims(label))]
        seconds = [
            [
                n
                for n, claim in enumerate(self.ruled)
                if has_value(claim, label, claimer) and agrees(claim, own, label, claimer.catalogue)
            ]
            for label, (own, *_) in learned
        ]
        self._chances = {
            n: self._of_rule(claim, seconded=any(n in places for places in seconds))
            for n, claim in enumerate(self.ruled)
        }
        told = [(claim.relation, claim.object, claim.aspect, claim.span) for claim in self.ruled]
        for n, said in enumerate(told):  # "my wife and I live here" is one label
            self._chances[n] = max(self._chances[m] for m, other in enumerate(told) if other == said)
        self._kept = {n: claim for n, claim in enumerate(self.ruled) if self._chances[n] > _KEPT}
        added = [claim for pair, places in zip(learned, seconds, strict=True) for claim in self._weigh(*pair, places)]
        found = list(self._kept.values())
        for claim in {(one.subject, one.relation, one.object, one.aspect): one for one in added}.values():
            found.insert(next((n for n, other in enumerate(found) if _start(other) > _start(claim)), len(found)), claim)
        return found

    def _of_rule(self, claim: Claim, *, seconded: bool) -> float:
        """A user's own relation is beyond doubt, and so is what the labeller has not read or has no label for."""
        if claim.relation in self.claimer.catalogue.own_names or claim.shift or not claim.span:
            return 1
        off = claim.aspect is Aspect.CANCELLED and claim.object and claim.object.noun == "move"
        if claim.relation == "held_in" or off:
            return 1
        if is_nobodys(claim, self.claimer.passage):
            return 0
        telling = words_of(claim.subject if claim.object and claim.object.type == "none" else claim.object)
        read = (part.of_words(claim.span, lambda word: not telling.isdisjoint(stems(word))) for part in self.labellings)
        if (reading := next(filter(None, read), None)) is None:
            return 1
        found = self.judge("rule", signs.of_rule(claim, reading, seconded, self.claimer), claim)
        return max(found, _TAKEN) if self._is_spared(claim, found) and not is_replaced(claim, self.claimer) else found

    def _is_spared(self, claim: Claim, found: float) -> bool:
        """A value has one label at most, so the lack of one says little against what only alters or dates a fact."""
        assert claim.span
        passage, catalogue = self.claimer.passage, self.claimer.catalogue
        if claim.relation == "named" and claim.subject.speaker:  # "I am Syrian"
            return False
        if is_no_medicine(claim):
            return False
        called = claim.scope == "name" and claim.object and not is_ordinary(claim.object.text.lower())
        request = claim.kind == "procedural" and (is_one_off(passage.text) or found < _IDLE) and not called
        vital = claim.importance >= _VITAL and not request
        dated = bool(claim.start or claim.end)
        short, denials = len(passage.words) <= _NOTE, [Aspect.DENIED] if claim.relation == "has_contact" else []
        listed = claim.relation in catalogue and not (catalogue[claim.relation].independent and not claim.scope)
        alters = claim.correction or claim.aspect in (*_UNDOING, *denials) or (claim.relation in LIFE_EVENTS and dated)
        return bool(
            vital
            or (short and not request and (claim.subject.name or listed) and (passage.is_plain(claim.span) or dated))
            or ((alters or (listed and short)) and found > _POSSIBLE)
        )

    def _weigh(self, label: Label, learned: list[Claim], seconded: list[int]) -> list[Claim]:
        """The claims that a label adds. Those of the rules that it bears on are completed or dropped."""
        claimer, own = self.claimer, learned[0]
        same = {n: one for n, one in self._kept.items() if has_value(one, label, claimer) and not is_role_in(one, own)}
        if own.kind == "episodic" and label.relation == "event":  # it may end something known, and still have happened
            same = {n: one for n, one in same.items() if one.relation or one.aspect is not Aspect.ENDED}
        owned = (one.span for one in self.ruled if one.shift or one.relation in claimer.catalogue.own_names)
        if any(span and label.value and overlap(span, label.value) for span in owned):
            return []
        agreeing = [n for n in seconded if n in same]
        if label.sureness > _SURE and _are_parts([same[n] for n in agreeing], own):
            self._kept = {n: claim for n, claim in self._kept.items() if n not in agreeing[1:]}
            agreeing = agreeing[:1]
        for n in agreeing if label.sureness > _LIKELY else ():
            if len(agreeing) == 1 or ((value := same[n].object) and value.link):  # a person may be told twice
                self._complete(n, own, same, sure=label.sureness > _SURE)
            unlike = label.sureness > _SURE and label.odds.get(same[n].relation, 1) < _RULED_OUT and same[n].guessed
            if (label.sureness > _CERTAIN or unlike) and n in self._kept:
                self._kept[n] = overruled(self._kept[n], own, label, claimer)
        if label.sureness > _CERTAIN:
            self._kept = {n: one for n, one in self._kept.items() if not is_its_kind(one, own, label, claimer)}
        if agreeing or any(implies(claim, own) for claim in self._kept.values()):
            return self._sequels(learned[1:]) if label.sureness > _LIKELY else []
        if is_barred(label, own, claimer.passage) or (claimer.story.is_outdone(label) and not _may_be_second(label)):
            return []
        rivals = [n for n, claim in same.items() if claim.kind != "episodic" or claim.subject != own.subject]
        found = self.judge("label", signs.of_label(label, own, [same[n] for n in rivals], claimer), own)
        least = _RECITED if label.mode in ("is", "began") else _TAKEN
        if found <= max([least, *(self._to_overrule(n, label) for n in rivals)]):
            frame = claimer.passage.frame(label.value) if label.value else None
            unreal = frame and (frame.modal == "would" or frame.opener == "if")
            return [] if same or unreal else if_known(own, label, claimer.passage.said(label.value), found)
        self._kept = {n: one for n, one in self._kept.items() if not is_its_predecessor(one, own)}
        for n, claim in same.items():
            if n in rivals or is_its_beginning(claim, own):
                own = own if n in rivals else with_telling(own, claim)
                del self._kept[n]
        guessed = own.guessed or any(same[n].guessed for n in rivals)  # the graph may still know better
        doubtful = own.aspect is Aspect.ENDED and guessed and not rivals and found < _CERTAIN
        changed = {
            "guessed": guessed,
            "also": own.also or claimer.story.is_outdone(label),
            "relation": "" if doubtful else own.relation,  # then it ends what is known, and is no news by itself
            "confidence": round(min(found, 0.9), 1),
        }
        return [own.model_copy(update=changed), *learned[1:]]

    def _to_overrule(self, place: int, label: Label) -> float:
        """The rules are seldom wrong about a plain or short sentence that fits a phrasing of the catalogue."""
        claim = self.ruled[place]
        passage, listed = self.claimer.passage, claim.relation in self.claimer.catalogue
        short = len(passage.words) <= _NOTE and not claim.guessed and claim.relation != label.relation
        plain = short or (claim.span and passage.is_plain(claim.span))
        mere = claim.inferred and claim.aspect is Aspect.FORMER  # "my first tablet" may be today's
        over = claim.end and label.mode == "is" and claim.relation == label.relation
        return max(self._chances[place], _CERTAIN if listed and (plain or over) and not mere else 0)

    def _complete(self, place: int, learned: Claim, same: dict[int, Claim], *, sure: bool) -> None:
        claim = self._kept[place] = completed(same[place], learned, sure=sure)
        frame = self.claimer.passage.frame(claim.span) if claim.span else None
        if sure and claim.subject.speaker and learned.subject == SOMEONE and frame and not frame.subjects:
            claim = self._kept[place] = claim.model_copy(update={"subject": SOMEONE})  # "he quit. doing law now"
        opens = self.claimer.passage.words[0].lower == "also"  # which is only a way to go on
        if sure and claim.relation != "favourite" and (learned.also or (opens and len(self.claimer.labels) == 1)):
            self._kept[place] = claim.model_copy(update={"also": learned.also})
        if claim.object and claim.object.link and claim.object.name:  # the name has found its bearer
            self._kept = {n: one for n, one in self._kept.items() if n not in same or one.relation != "named"}

    def _sequels(self, learned: list[Claim]) -> list[Claim]:
        """The events that follow from a label. One that the rules have already is only completed."""
        new = []
        for claim in learned:
            known = {n: one for n, one in self._kept.items() if one.relation == claim.relation}
            self._kept |= {n: completed(one, claim, sure=False) for n, one in known.items()}
            new += [] if known else [claim]
        return new


def _are_parts(claims: list[Claim], learned: Claim) -> bool:
    """Whether the rules have taken one name for a list: "Salt and Sorrel"."""
    parts = {claim.object for claim in claims}
    named = learned.object is not None and learned.object.type in ("organization", "project")
    return named and len(parts) > 1 and all(words_of(part) < words_of(learned.object) for part in parts)


def _may_be_second(label: Label) -> bool:
    """Two present jobs may be told in one breath, but hardly two homes."""
    return "also" in label.flags or (
        label.mode == "is" and label.relation not in ("lives_in", "born_in", "has_partner")
    )


def _start(claim: Claim) -> int:
    return claim.span[0] if claim.span else 0
