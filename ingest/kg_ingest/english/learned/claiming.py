"""A label as claims."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import SAME_MONTH, SOMEONE, SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.learned.bounds import bounds
from kg_ingest.english.learned.passage import Passage, overlap
from kg_ingest.english.learned.story import POSSIBLE, Story
from kg_ingest.english.learned.values import DATED, LINKS, OPEN, Values
from kg_ingest.english.lexicon import CLASSES, role_of
from kg_ingest.english.syntax.phrases import spelled
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Label, Span

_THIRD_PERSON = frozenset({"he", "she", "him", "his", "her", "hers", "their"})
_CONTRARY = frozenset({"no", "not", "never", "actually", "sorry", "turns", "really", "wait", "*"})
_DAY = re.compile(r"(?:the )?\d\d?(?:st|nd|rd|th)$")
_CLEARED = re.compile(r" (?:\w+ ){1,3}(?:negative|cleared|fine|ruled out)\b")  # of a test
_SETTLED = 0.9  # the odds of a relation, under which what is replaced says better which it is
_MILESTONES = {
    "retired": ("retire", "retired"),
    "widowed": ("widow", "was widowed"),
    "divorced": ("divorce", "divorced"),
}
_VISITING = ("come", "arrive", "visit", "fly", "land")
_IN_PLACE = frozenset({"instead", "swap", "swapped", "switch", "switched", "off"})
_SWITCHING = ("switch", "swap", "change")
_BY_PREDECESSOR = ("uses", "owns", "any", "likes", "favourite", "prefers", "drinks")
_UNDOING = (Aspect.ENDED, Aspect.CANCELLED, Aspect.NEVER)


@dataclass
class Claimer:
    passage: Passage
    labels: list[Label]
    discourse: Discourse
    catalogue: Catalogue
    now: datetime

    @cached_property
    def _values(self) -> Values:
        return Values(self.passage, self.discourse, self.catalogue)

    @cached_property
    def story(self) -> Story:
        return Story(self.passage, self.labels, self.catalogue)

    def claims(self, label: Label) -> list[Claim]:
        """The label's own claim, if sense can be made of it, and then any that follows from it."""
        label = self.story.in_turn(label)
        assert label.value
        if label.relation in ("allergic_to", "intolerant_to") and _CLEARED.match(self.passage.text, label.value[1]):
            label = replace(label, mode="not", modes={**label.modes, "not": 1})
        if day := self._right_day(label):
            return [day]
        assert label.value
        subject = self._subject(label)
        own = subject and self._values.fields(label, subject)
        if not own:
            return []
        happened = own.get("kind") == "episodic" and label.mode in ("is", "was", "ended")
        frame, entry = self.passage.frame(label.value), self.catalogue.entry(label.relation)
        verb = frame.verb if frame and frame.verb != "be" else ""
        fields = {
            "subject": subject,
            "relation": label.relation,
            "kind": entry.kind,
            "importance": entry.importance,
            "confidence": 0.7,
            "also": "also" in label.flags,
            "correction": self._corrects(label),
            "cues": tuple(filter(None, [verb, self._values.kind_said(label)])),
            "span": self._span(label),
            **bounds(replace(label, mode="began") if happened else label, self.passage, self.now),
            **own,
        }
        if label.relation in ("born_in", "comes_from"):
            fields.update(start=None, end=None, during=None)
        unsettled = label.odds[label.relation] < _SETTLED and label.relation not in (*OPEN, *LINKS, "visit")
        if fields["subject"] is ANYONE or unsettled or ("old" in label.roles and label.odds[label.relation] < _SETTLED):
            fields["guessed"] = True
        claim = self._linked(Claim.model_validate(fields), label)
        if claim.object and claim.object.text.lower() == claim.subject.text.lower():
            return []
        if claim.aspect is Aspect.DENIED and claim.correction:
            claim = claim.model_copy(update={"aspect": Aspect.NEVER})
        if claim.aspect in _UNDOING:  # the graph knows best on which timeline it stood
            ending = claim.model_copy(update={"guessed": bool(claim.object), "correction": False, "replaces": None})
            return [ending, *_milestone(ending, self.passage.said(label.value).lower())]
        union = self._values.union(label)
        return _with_ceremony(claim, union) if union and claim.aspect is Aspect.BEGAN else [claim]

    def _right_day(self, label: Label) -> Claim | None:
        """A day with no month puts right the day of a date that was told before: "sorry, it was the 19th"."""
        span = label.roles.get("from") if "bare" in label.flags else label.value
        time = self.passage.time(span) if _DAY.fullmatch(self.passage.said(span)) and "fix" in label.flags else None
        if not time or not time.past or not _DAY.search(self.passage.said((time.start, time.end))):
            return None
        cues = (SAME_MONTH, *filter(None, [label.scope, self.passage.noun(label.roles.get("s"))]))
        return Claim(subject=ANYONE, guessed=True, correction=True, start=time.past.first, cues=cues, span=span)

    def _corrects(self, label: Label) -> bool:
        """A correction takes a fact back, so the words must give some sign of one."""
        signed = self.passage.correcting or any(word.lower in _CONTRARY for word in self.passage.words)
        return "fix" in label.flags and (signed or "old" in label.roles or label.relation == "any")

    def _linked(self, claim: Claim, label: Label) -> Claim:
        """With the values that it replaces, follows or comes before."""
        assert label.value
        if claim.object is None or claim.object.type == "date" or label.relation in OPEN:
            return claim
        links = {
            name: self._like(label, span if role == "old" else self.story.nearest(label, span), claim.subject)
            for role, name in (("old", "replaces"), ("before", "before"), ("after", "after"))
            if (span := label.roles.get(role))
            and not overlap(span, label.value)
            and not self.story.is_anothers(label, span)
        }
        loose = label.relation in _BY_PREDECESSOR and not claim.scope
        if (loose or claim.guessed) and label.mode in ("began", "is"):
            ended = [
                one
                for one in self.labels
                if one.mode == "ended" and one.value
                if one.relation == "any"
                or label.odds.get(one.relation, 0) > POSSIBLE
                or (one.odds[one.relation] < _SETTLED and self.passage.in_one_sentence(one.value, label.value))
            ]
            links["near"] = self._values.mention(ended[-1].value) if ended else None
        frame = self.passage.frame(label.value)
        switched = frame and frame.verb in _SWITCHING and label.mode == "began" and "also" not in label.flags
        switched = switched or (claim.relation == "takes" and label.mode == "began" and self._takes_a_place(label))
        if "replaces" in links and not claim.correction and self._is_only_mentioned(label.roles["old"], label.value):
            links["near"] = None if switched else links["replaces"]
            del links["replaces"]
        if switched and not any(links.values()):
            links["near"] = Mention()
        if "replaces" in links and not claim.correction and not self._values.is_particular(label.roles["old"]):
            old = links.pop("replaces")  # which counts only if the graph knows it
            links["near"] = Mention() if self._values.is_any_of(label, label.roles["old"]) else old
        return claim.model_copy(update=links)

    def _takes_a_place(self, label: Label) -> bool:
        assert label.value
        said = {word.lower for word in self.passage.words if word.start < label.value[1] + len(" instead")}
        return "also" not in label.flags and not said.isdisjoint(_IN_PLACE)

    def _is_only_mentioned(self, old: Span, value: Span) -> bool:
        """Whether what is said to be replaced is in a later sentence, which has a subject of its own."""
        frame = self.passage.frame(old)
        others = frame and any(not phrase.pronoun or phrase.pronoun in _THIRD_PERSON for phrase in frame.subjects)
        itself = frame and any(overlap(old, (phrase.start, phrase.end)) for phrase in frame.subjects)
        return old > value and not self.passage.in_one_sentence(old, value) and bool(others and not itself)

    def _like(self, label: Label, span: Span, subject: Mention) -> Mention | None:
        roles = {role: where for role, where in label.roles.items() if role != "k"}
        own = self._values.fields(replace(label, value=span, roles=roles), subject) or {}
        value: Mention | None = own.get("object") or self._values.mention(span)
        return value and value.model_copy(update={"definite": True})

    def _span(self, label: Label) -> Span:
        """Its clause, unless that has other values, which must outlive this one's being forgotten."""
        assert label.value
        frame, others = self.passage.frame(label.value), [one.value for one in self.labels if one.value != label.value]
        if not frame or any(other and overlap(other, (frame.start, frame.end)) for other in others):
            return label.value
        return frame.start, max(frame.end, label.value[1])

    def _same_words(self, one: Span | None, other: Span) -> bool:
        return self.passage.said(one).lower() == self.passage.said(other).lower()

    def _subject(self, label: Label) -> Mention | None:
        span = label.roles.get("s")
        if not span or any(part and overlap(span, part) for part in (label.value, label.roles.get("k"))):
            return ANYONE if label.relation in (*DATED, "any", "led_by") else SPEAKER
        words = self.passage.words_in(span)
        if not any(word.name or word.tag.startswith(("NN", "PRP")) for word in words):
            return ANYONE if label.relation in DATED else None
        frame = self.passage.frame(span)
        if (
            label.relation in DATED
            and frame
            and frame.verb in _VISITING
            and (words[-1].name or role_of(words[-1].lower))
        ):
            return Mention(noun=f"visit from {spelled(words)}", type="occasion", definite=True)
        if label.relation in DATED and (role := role_of(words[-1].lower)) and role.link != "has_contact":
            return ANYONE if label.mode == "began" else None
        namesakes = [one for one in self.labels if one.relation in LINKS and self._same_words(one.value, span)]
        if len({one.relation for one in namesakes}) > 1:  # which Daniel? The one who was named last
            earlier = [one for one in namesakes if one.value and label.value and one.value < label.value]
            if not earlier or "k" not in earlier[-1].roles or not earlier[-1].value:
                return None
            span = earlier[-1].value
        for other in self.labels if label.relation not in DATED else ():  # "my sister Ana" is more than "Ana"
            if other.value and overlap(other.value, span) and other.relation in (*LINKS, "has_pet"):
                owner = other.roles.get("s")
                holder = self._values.mention(owner) if owner and not overlap(owner, span) else SPEAKER
                known: Mention | None = ((holder and self._values.fields(other, holder)) or {}).get("object")
                if known:
                    return known.model_copy(update={"definite": True})
        phrase = self.passage.phrase(span)
        if (
            phrase
            and label.relation in DATED
            and label.mode == "began"
            and (phrase.pronoun == "it" or self._only_points(label, span))
        ):
            return ANYONE
        if phrase and label.relation in DATED and phrase.owner and role_of(phrase.owner.head):
            owner_of = self.discourse.mention(phrase.owner)  # "my cousin's wedding" is not mine
            return Mention(noun=spelled(phrase.words).lower(), owner=owner_of) if owner_of else None
        if phrase and label.relation in DATED and not phrase.pronoun and not phrase.is_name:
            return Mention(noun=spelled(phrase.words).lower(), definite=True)
        if phrase and phrase.owner and label.relation in DATED and not phrase.pronoun:
            return self.discourse.mention(replace(phrase, owner=None, determiner="the"))
        if label.relation == "attribute" and label.scope and phrase and phrase.pronoun == "it":
            return SPEAKER  # "the landlord put it up"
        if possessor := self._possessor(label, words):
            return possessor
        vague = ANYONE if label.relation in DATED or "fix" in label.flags else None
        return self._values.mention(span) or (SOMEONE if words[0].lower in _THIRD_PERSON else vague)

    def _possessor(self, label: Label, words: list[Word]) -> Mention | None:
        """A name that stands straight before a role has lost its apostrophe: "priyas girlfriend"."""
        role, name = label.roles.get("k"), words[-1]
        if len(words) > 1 or not role or role[0] != name.end + 1 or not name.name or not name.text.endswith("s"):
            return None
        own = name.lower in CLASSES["name_in_s"] or name.lower.endswith("ss")
        return None if own else Mention(name=name.text[:-1].capitalize(), type="person", definite=True)

    def _only_points(self, label: Label, subject: Span) -> bool:
        """Whether a new date is for "it", or is given by the subject: "the venue is full, so it is now in June"."""
        assert label.value
        frame, doer = self.passage.frame(label.value), self.passage.frame(subject)
        if not frame or not doer or not any(overlap(subject, (one.start, one.end)) for one in doer.subjects):
            return False
        return not doer.passive and any(phrase.pronoun in ("me", "us", "it", "them") for phrase in doer.direct)


def _milestone(ending: Claim, said: str) -> list[Claim]:
    """To retire is an event too, and has its date even where no job is known."""
    if said not in _MILESTONES or not ending.end or ending.planned:
        return []
    verb, past = _MILESTONES[said]
    event = {"relation": verb, "object": Mention(name=past, type="none"), "kind": "episodic", "cues": (verb,)}
    dated = {"aspect": Aspect.BEGAN, "start": ending.end, "end": None, "wording": (f"is going to {verb}", past)}
    return [ending.model_copy(update=event | dated)]


def _with_ceremony(claim: Claim, role: str) -> list[Claim]:
    """A wedding or an engagement is an event. It says who the partner is, but not since when."""
    verb, noun = ("marry", "wedding") if role == "spouse" else ("engage", "engagement")
    owner = None if claim.subject.speaker else claim.subject
    event = {
        "relation": verb,
        "object": Mention(noun=noun, type="occasion", owner=owner, definite=True),
        "kind": "episodic",
        "wording": ("is having", "had"),
        "details": (("to", claim.object.name),) if claim.object and claim.object.name else (),
        "label": "",
        "cues": (verb,),
        "replaces": None,
    }
    held = {"aspect": Aspect.HOLDS, "start": None, "planned": False, "label": "partner" if claim.planned else role}
    return [claim.model_copy(update={**held, "inferred": True}), claim.model_copy(update=event)]
