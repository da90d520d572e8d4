"""The rules and the labeller read each message apart. Here their readings become one."""

from __future__ import annotations

from dataclasses import dataclass, field

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.doubt import CERTAIN, LIKELY, SURE, needed
from kg_ingest.english.learned.passage import overlap
from kg_ingest.english.learned.values import DATED, LINKS, OPEN
from kg_ingest.english.lexicon import role_of
from kg_ingest.english.readers.instructions import is_one_off
from kg_ingest.labeller import Label, Span
from kg_ingest.words import stems

# The presence under which a value of the rules is none: for a loose relation, and for the rest.
_NO_LOOSE_VALUE, _NO_VALUE = 0.5, 0.15
_VITAL = 0.9  # the importance of an allergy, a medicine or a standing request
_PRESENT = (Aspect.HOLDS, Aspect.BEGAN)
_POSITIVE = (*_PRESENT, Aspect.HELD)
_ALIKE = (
    _PRESENT,
    (Aspect.HELD, Aspect.FORMER),
    (Aspect.DENIED, Aspect.NEVER, Aspect.CANCELLED),
    (Aspect.ENDED, Aspect.DENIED),
)
_TIMES = ("aspect", "start", "end", "during", "last_day", "planned")


@dataclass
class Weighing:
    ruled: list[Claim]
    presence: dict[Span, float]  # of each word: how likely the labeller finds it to be a value
    claimer: Claimer
    _kept: dict[int, Claim] = field(default_factory=dict)
    _marked: set[int] = field(default_factory=set)  # the rules' claims whose values have a label

    def claims(self) -> list[Claim]:
        """In the order of the message's words."""
        self._kept = dict(enumerate(self.ruled))
        added = [claim for label in self.claimer.labels for claim in self._weigh(label)]
        found = [
            claim
            for n, claim in self._kept.items()
            if n in self._marked or not (self._is_unfounded(claim) or self._is_replaced(claim))
        ]
        for claim in {(one.subject, one.relation, one.object, one.aspect): one for one in added}.values():
            found.insert(next((n for n, other in enumerate(found) if _start(other) > _start(claim)), len(found)), claim)
        return found

    def _weigh(self, label: Label) -> list[Claim]:
        """The claims that a label adds. Those of the rules that it bears on are completed or dropped."""
        catalogue, learned = self.claimer.catalogue, self.claimer.claims(label)
        same = {n: claim for n, claim in self._kept.items() if self._has_value(claim, label)}
        self._marked.update(same)
        if not learned or any(claim.relation in catalogue.own_names for claim in same.values()):
            return []
        agreeing = [n for n, claim in same.items() if self._agrees(claim, learned[0], label)]
        for n in agreeing if label.sureness > LIKELY else ():
            if len(agreeing) == 1 or ((value := same[n].object) and value.link and not value.name):
                self._complete(n, learned[0], same, sure=label.sureness > SURE)
        if agreeing or any(_implies(claim, learned[0]) for claim in self._kept.values()):
            return self._sequels(learned[1:]) if label.sureness > LIKELY else []
        rivals = [n for n, claim in same.items() if claim.kind != "episodic" or claim.subject != learned[0].subject]
        seconded = any(same[n].relation and same[n].relation not in catalogue for n in rivals)
        bars = [
            needed(label, learned[0], self.claimer, seconded=seconded),
            *(self._to_overrule(same[n], label) for n in rivals),
        ]
        if label.sureness <= max(*bars, CERTAIN if self._has_surer_rival(label) else LIKELY):
            return []
        if len(same) > len(rivals) and catalogue.entry(label.relation).independent and not learned[0].scope:
            return []  # the rules have it as an event, which says as much
        for n in rivals:
            del self._kept[n]
        guessed = learned[0].guessed or any(same[n].guessed for n in rivals)  # the graph may still know better
        also = learned[0].also or self._has_surer_rival(label)
        doubtful = learned[0].aspect is Aspect.ENDED and guessed and not rivals and label.sureness < CERTAIN
        relation = "" if doubtful else learned[0].relation  # then it ends what is known, and is no news by itself
        return [learned[0].model_copy(update={"guessed": guessed, "also": also, "relation": relation}), *learned[1:]]

    def _complete(self, place: int, learned: Claim, same: dict[int, Claim], *, sure: bool) -> None:
        claim = self._kept[place] = _completed(same[place], learned, sure=sure)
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
            self._kept |= {n: _completed(one, claim, sure=False) for n, one in known.items()}
            self._marked.update(known)
            new += [] if known else [claim]
        return new

    def _to_overrule(self, claim: Claim, label: Label) -> float:
        """The rules are seldom wrong about a short, whole sentence that fits a phrasing of the catalogue."""
        if claim.relation and claim.relation not in self.claimer.catalogue:
            return LIKELY
        if claim.aspect is Aspect.HELD and label.mode == "ended":  # which only says more
            return SURE
        frame = self.claimer.passage.frame(claim.span) if claim.span else None
        plain = frame and frame.subjects and frame.previous is None and frame.verb not in ("", "be", "have", "get")
        return CERTAIN if plain else SURE

    def _has_surer_rival(self, label: Label) -> bool:
        """Whether the message gives another present value for a timeline that has one at a time."""

        def line(one: Label) -> tuple[str, ...]:
            return one.relation, one.scope, *(self.claimer.passage.said(one.roles.get(role)) for role in "sk")

        if label.mode != "is" or "from" in label.roles or self.claimer.catalogue.entry(label.relation).values != "one":
            return False
        return any(
            other.mode in ("is", "began") and line(other) == line(label) and other.sureness > label.sureness
            for other in self.claimer.labels
        )

    def _has_value(self, claim: Claim, label: Label) -> bool:
        """Whether the claim is about the words that the label marks."""
        assert label.value
        passage, value = self.claimer.passage, claim.object
        here = claim.span is not None and overlap(claim.span, label.value)
        if "bare" in label.flags and label.mode == "off" and claim.aspect is Aspect.CANCELLED:
            return here
        if "bare" in label.flags or value is None:
            return here and (claim.relation == label.relation or (label.relation in OPEN and claim.kind == "episodic"))
        if value.type == "date":
            time = passage.time(label.value)
            days = [day for said in (time.past, time.future) if said for day in (said.first, said.last)] if time else []
            return here and any(day and day.iso().endswith(value.text) for day in days)
        said = {*stems(passage.said(label.value)), *stems(passage.noun(label.value))}
        if value.link == label.relation and not value.name:  # "a dog", whose name comes later
            noun = passage.noun(label.roles.get("k"))
            role = role_of(noun) or (LINKS["has_partner"] if label.relation == "has_partner" else None)
            said.update(stems(f"{noun} {role.name if role else ''}"))
        twice = any(
            other is not label and said & set(stems(passage.said(other.value))) for other in self.claimer.labels
        )
        return (here or not twice) and bool(said & _words(value))

    def _agrees(self, claim: Claim, learned: Claim, label: Label) -> bool:
        catalogued = claim.relation in self.claimer.catalogue or claim.relation == "visit"
        if claim.aspect is learned.aspect is Aspect.CANCELLED:
            return True
        if label.relation in OPEN:
            return not catalogued or label.odds.get(claim.relation, 0) > 0.02 or claim.relation in DATED
        alike = (
            label.relation == "any"
            or claim.relation in (learned.relation, "")
            or {claim.relation, learned.relation} <= set(DATED)
            or {claim.relation, learned.relation} <= LINKS.keys()
            or (claim.guessed and claim.aspect not in _PRESENT)
        )
        way = claim.aspect is learned.aspect or any({claim.aspect, learned.aspect} <= set(ways) for ways in _ALIKE)
        way = way or (
            self.claimer.catalogue.entry(claim.relation).permanent
            and learned.aspect in _POSITIVE
            and claim.aspect in _POSITIVE
        )
        way = way or (bool(claim.start) and (claim.start, claim.end) == (learned.start, learned.end))
        anyone = not all(one.subject.speaker or one.subject.text for one in (claim, learned))
        whose = anyone or claim.subject.speaker == learned.subject.speaker
        return alike and way and whose and (claim.planned == learned.planned or bool(claim.start or claim.end))

    def _is_replaced(self, claim: Claim) -> bool:
        """Whether the rules have as present what the labeller is sure has just made way for something else."""
        return claim.aspect in _PRESENT and any(
            label.relation == claim.relation
            and label.sureness > SURE
            and label.mode == "began"
            and not _words(claim.object).isdisjoint(stems(self.claimer.passage.said(label.roles.get("old"))))
            for label in self.claimer.labels
        )

    def _is_unfounded(self, claim: Claim) -> bool:
        """Whether the labeller has read the claim's value, and is sure that it is none."""
        catalogue, passage = self.claimer.catalogue, self.claimer.passage
        if claim.relation in catalogue.own_names or not claim.span or claim.object is None or claim.subject.name:
            return False
        words = [word for word in self.presence if overlap(word, claim.span)]
        words = [word for word in words if _words(claim.object) & set(stems(passage.said(word)))] or words
        parts = [span for label in self.claimer.labels for role, span in label.roles.items() if role != "k"]
        parts = [] if claim.relation in DATED else parts  # a date that is another fact's is no appointment
        vital = claim.importance >= _VITAL and not (claim.kind == "procedural" and is_one_off(passage.text))
        if not words or vital or any(overlap(word, part) for word in words for part in parts):
            return False
        loose = catalogue.entry(claim.relation).independent and not claim.scope and claim.aspect in _PRESENT
        return max(self.presence[word] for word in words) < (_NO_LOOSE_VALUE if loose else _NO_VALUE)


def _start(claim: Claim) -> int:
    return claim.span[0] if claim.span else 0


def _words(mention: Mention | None) -> set[str]:
    return set(stems(mention.text)) if mention else set()


def _implies(claim: Claim, learned: Claim) -> bool:
    """Whether the rules' claim says it already: from its other end, by its verb, as an appointment, or as replaced."""
    if _words(claim.subject) & _words(learned.object) and _words(claim.object) & _words(learned.subject):
        return True
    if claim.kind == learned.kind == "episodic" and claim.span and learned.span:
        return overlap(claim.span, learned.span) and claim.cues[:1] == learned.cues[:1]
    if claim.relation in DATED and learned.kind == "episodic":
        return bool(_words(claim.subject) & _words(learned.object))
    ends = learned.aspect is Aspect.ENDED or (learned.aspect is Aspect.FORMER and claim.relation == learned.relation)
    return (ends or learned.aspect is Aspect.NEVER) and bool(_words(claim.replaces) & _words(learned.object))


def _completed(claim: Claim, learned: Claim, *, sure: bool) -> Claim:
    """The rules' claim, with what only the labeller found."""
    taken = [name for name in ("replaces", "correction") if not getattr(claim, name)]
    ours, theirs = (bool(one.start) + bool(one.end) + bool(one.during) / 2 for one in (claim, learned))
    if theirs and (not ours or (sure and (theirs > ours or claim.planned != learned.planned))):
        taken += _TIMES
    if not (claim.before or claim.after):
        taken += ["before", "after"]
    if learned.relation and not claim.relation and claim.aspect in _PRESENT:
        taken += ["subject", "relation", "scope", "object", "label"]
    elif claim.relation == learned.relation and learned.scope and not claim.scope:
        taken += ["scope", "object"]
    elif sure and claim.relation == learned.relation == "attribute" and learned.scope.endswith(f" {claim.scope}"):
        taken += ["scope"]
    elif claim.object and claim.object.link and not claim.object.name and learned.object and learned.object.link:
        taken += ["object"]
    elif sure and claim.relation in DATED and learned.relation in DATED:
        one, other = _words(claim.subject), _words(learned.subject)
        taken += ["subject"] if one & other and not (one <= other or other <= one) else []
    elif sure and claim.relation == learned.relation and claim.relation not in ("", "instruction", *DATED):
        taken += ["object"] if _words(claim.object) < _words(learned.object) else []
        another = learned.subject.name and _words(claim.subject).isdisjoint(_words(learned.subject))
        taken += ["subject"] if another and not claim.subject.link else []
    cues = tuple(dict.fromkeys(claim.cues + learned.cues))
    return claim.model_copy(update={name: getattr(learned, name) for name in taken} | {"cues": cues})
