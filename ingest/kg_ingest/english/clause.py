"""One frame in its setting, and the claims that can be made of it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.lexicon import Kind
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.timing import Sense, dates, timing

ANYONE = Mention()
# The relations that only a person, or a pet, is the subject of.
PERSONAL = frozenset(
    [
        "lives_in",
        "born_in",
        "comes_from",
        "grew_up_in",
        "works_at",
        "works_as",
        "on_team",
        "works_on",
        "led_by",
        "runs",
        "studies_at",
        "studies",
        "member_of",
        "speaks",
        "allergic_to",
        "has_condition",
        "takes",
        "diet",
        "hobby",
        "owns",
        "subscribes_to",
        "has_partner",
        "lives_with",
        "reports_to",
        "prefers",
        "likes",
        "dislikes",
        "drinks",
        "holds_position",
        "volunteers_at",
        "supports",
        "plays_for",
    ]
)
_ALSO = frozenset({"also", "too", "as well", "on top of that", "on the side"})
_FURTHER = frozenset({"second", "2nd", "third", "3rd", "another", "more", "extra", "side", "weekend", "evening"})
_HEDGES = frozenset({"probably", "apparently", "kinda", "sort of", "kind of"})


@dataclass
class Clause:
    frame: Frame
    discourse: Discourse
    catalogue: Catalogue
    now: datetime
    text: str  # the whole message
    words: list[str]  # of the sentence
    correcting: bool

    @property
    def is_note(self) -> bool:
        """Whether the message is typed like a text, in which people leave out their "I"."""
        return self.text[:1].islower() and len(self.text) < 400

    @property
    def pasted(self) -> bool:
        return is_pasted(self.text)

    @property
    def sentence(self) -> set[str]:
        return set(self.words)

    @property
    def topic(self) -> tuple[str, ...]:
        """The nouns of the message so far, by which a correction may say what it is about."""
        return tuple(self.discourse.nouns())

    def introduce(self) -> None:
        """A possessive later in the clause may point to its subject: "Ana moved with her son"."""
        for phrase in self.frame.subjects:
            if (
                phrase.is_name
                and phrase.bare
                and any(other.owner for other in self.frame.every_phrase())
                and (mention := self.mention(phrase))
            ):
                self.discourse.note(mention.model_copy(update={"type": mention.type or "person"}))

    def remember(self, claims: list[Claim]) -> None:
        """Note what pronouns may now point to. The subject comes last, as the likeliest."""
        frame = self.frame
        if (
            not frame.verb
            and not claims
            and len(frame.arguments) == 1
            and frame.direct
            and frame.direct[0].is_name
            and frame.direct[0].bare
        ):
            return  # "thanks, Mel"
        typed = {
            m.text.lower(): m
            for claim in claims
            for m in (claim.subject, claim.object)
            if m and m.type not in ("", "value")
        }
        denied_ = frame.after("not") + ([] if not frame.negated else [p for a in frame.arguments for p in a.phrases])
        for phrase in sorted(frame.every_phrase(), key=lambda phrase: phrase in frame.subjects):
            for member in (
                [*([phrase.owner] if phrase.owner else []), *phrase.expanded()] if phrase not in denied_ else ()
            ):
                if not member.vague and not member.adjectival and (mention := self.mention(member)):
                    known = typed.get(mention.text.lower(), mention)
                    acts = (
                        member in frame.subjects
                        and not known.type
                        and known.name
                        and any(c.subject == known and c.relation in PERSONAL for c in claims)
                    )
                    self.discourse.note(known.model_copy(update={"type": "person"}) if acts else known)

    @property
    def subject(self) -> Phrase | None:
        return self.frame.subjects[0] if self.frame.subjects else None

    @property
    def subjects(self) -> list[Mention]:
        """Who it is about. A dropped subject is the speaker."""
        phrases = [member for phrase in self.frame.subjects for member in phrase.expanded()]
        found = [self._as_subject(phrase) for phrase in phrases] if phrases else [SPEAKER]
        if self.subject and self.subject.pronoun == "they":
            found += self.discourse.partners_of(found[0])
        personal = all((phrase.owner or phrase).pronoun in ("he", "she", "his", "her") for phrase in phrases)
        unknown = personal and (self.correcting or self.frame.has("not"))  # a correction finds its own subject
        return [mention or ANYONE for mention in found if mention or unknown]

    @property
    def people(self) -> list[Mention]:
        """The subjects that may be people."""
        if self.subject and self.subject.pronoun in ("it", "this", "that"):
            return []
        return [m for m in self.subjects if m.type in ("person", "pet") or (m.name and not m.type) or m is ANYONE]

    @property
    def first_person(self) -> bool:
        return any(mention.speaker for mention in self.subjects)

    def _as_subject(self, phrase: Phrase) -> Mention | None:
        """A lone name that is also a brand may as well be a pet's: the graph decides."""
        lone = (
            phrase.bare and len(phrase.words) == 1 and phrase.is_name and phrase.kind is not None and phrase.kind.brands
        )
        return Mention(name=phrase.words[0].text, definite=True) if lone else self.discourse.mention(phrase)

    def mention(self, phrase: Phrase, expected: str = "") -> Mention | None:
        return self.discourse.mention(phrase, expected)

    def claim(
        self, subject: Mention, relation: str, value: Mention | None, sense: Sense = "state", **fields: Any
    ) -> list[Claim]:
        """The claim, with the clause's aspect and dates; or none, if they leave nothing to say."""
        frame, entry = self.frame, self.catalogue.entry(relation)
        if relation == "takes" and (
            subject.link == "has_contact" or subject.type == "occupation"
        ):  # a doctor changes the patient's medicine
            subject = SPEAKER
        if (
            value
            and value.name
            and not value.type
            and not self.is_note
            and value.name not in self.text
            and value.name.lower() in self.text
        ):
            value = value.model_copy(update={"name": value.name.lower()})  # nothing says that "techno" is a name
        when = timing(frame, sense, self.now)
        if when is None or (subject.speaker and value and value.speaker):
            return []
        defaults = {
            "kind": entry.kind,
            "importance": entry.importance,
            "confidence": 0.6
            if frame.adverbs & _HEDGES
            or (
                frame.opener == "that"
                and frame.previous
                and frame.previous.verb in ("think", "believe", "suspect", "reckon")
            )
            else 0.9
            if frame.verb
            else 0.8,
            "also": self._adds(),
            "cues": (frame.verb,) if frame.verb and frame.verb != "be" else (),
            "span": (frame.start, frame.end),
        }
        return [Claim(subject=subject, relation=relation, object=value, **{**defaults, **when, **fields})]

    def _adds(self) -> bool:
        """Whether the value is one more, beside those that hold."""
        frame = self.frame
        beside = frame.gapped and frame.opener == "and" and frame.tense == "present" and not dates(frame)
        further = any(
            phrase.head in ("job", "gig") and not _FURTHER.isdisjoint({phrase.determiner, *phrase.lowers})
            for phrase in frame.every_phrase()
        )
        last = frame.previous
        further = further or bool(
            last and not frame.verb and any(not _FURTHER.isdisjoint({p.determiner, *p.lowers}) for p in last.direct)
        )
        return bool(frame.adverbs & _ALSO) or beside or further

    def of_kind(
        self, subject: Mention, kind: Kind, value: Mention | None, sense: Sense = "state", **fields: Any
    ) -> list[Claim]:
        """A claim on the timeline where things of this kind belong."""
        if kind.type == "pet" and value:
            value, fields = value.model_copy(update={"owner": subject}), {"label": value.noun, **fields}
        return self.claim(subject, kind.relation, value, sense, **{"scope": kind.scope, **fields})


def is_pasted(message: str) -> bool:
    """Whether it looks like a document, in which only the plainest statements are the user's own."""
    return len(message) > 1500 or message.count("\n") > 5


def denied(claims: list[Claim]) -> list[Claim]:
    """The claims of a clause whose object said "no": "I have no car"."""
    flipped = {Aspect.HOLDS: Aspect.DENIED, Aspect.BEGAN: Aspect.DENIED}
    return [claim.model_copy(update={"aspect": flipped[claim.aspect]}) for claim in claims if claim.aspect in flipped]
