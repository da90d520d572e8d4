"""A label's value as a mention, on the timeline where the rules would put the same fact."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import SPEAKER, Aspect, Mention
from kg_ingest.english.clause import ANYONE
from kg_ingest.english.discourse import FIRST_PERSON, Discourse
from kg_ingest.english.learned.open_facts import owned_by, under_own_verb
from kg_ingest.english.learned.passage import Passage, overlap
from kg_ingest.english.lexicon import (
    CLASSES,
    RARE,
    ROLES,
    SEXES,
    TOPICS,
    Kind,
    Role,
    kind_named,
    kind_of,
    kind_of_member,
    kind_of_scope,
    role_of,
)
from kg_ingest.english.mentions import proper
from kg_ingest.english.readers.pastimes import habit_of
from kg_ingest.english.readers.slots import YEARLY
from kg_ingest.english.syntax.dictionary import inflect, is_ordinary
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.syntax.phrases import spelled
from kg_ingest.labeller import Label, Span
from kg_ingest.words import stem

DATED = ("due_on", "scheduled_for")
OPEN = ("event", "other")
# What someone is on each link, where no role is said.
LINKS = {
    role.link: role
    for role in (
        *map(ROLES.__getitem__, ("partner", "parent", "child", "sibling", "friend", "colleague", "flatmate")),
        *(ROLES["manager"], ROLES["contact"], Role("relative", "has_relative")),
    )
}
_UNIONS = {stem(word): "spouse" for word in ("marry", "remarry", "wed", "wedding")}
_UNIONS |= {stem(word): "fiance" for word in ("engaged", "proposed")}
BESIDE_A_ROLE = ("lives_with",)  # whoever it is stays a sister or a friend
_KIN = ("has_parent", "has_child", "has_sibling", "has_partner")
_ONLY_ONE = ("mother", "father", "wife", "husband")  # so "dads" is "dad's"
_CODE = frozenset({"code", "snippet"})
_MONEY = ("rent", "salary", "price")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PAID = re.compile(
    r"(?i)\b(?:pa(?:y|id)|earn|mak|wage|raise|rise|offer|job|promot|bump|gross|annu|year|hour|hr)|\dk\b|\d,?000"
)
_MEASURE = re.compile(r"[\d.]+[a-z]{2,}")  # "88kg", which is no money
_NAMED_TYPES = ("place", "organization", "project", "team", "subscription")

_PREFERRED = ("'s preferred {scope} is", "'s preferred {scope} was")
_WHOLE_LINES = (("has_pet", "pet"), ("has_pet", "animal"))
_MEASURED_BY = {"tall": "height", "weigh": "weight"}
_TITLES = CLASSES["honorific"]

Fields = dict[str, Any]
UNDATED: Fields = {"start": None, "end": None, "during": None, "planned": False}


@dataclass
class Values:
    passage: Passage
    discourse: Discourse
    catalogue: Catalogue

    def fields(self, label: Label, subject: Mention) -> Fields | None:
        """The object, and whatever else its relation calls for. None if no sense can be made of the label."""
        relation = label.relation
        if relation in OPEN:
            return under_own_verb(label, subject, self.passage, self.discourse, self.catalogue)
        if relation in DATED:
            return self._dated(label, subject)
        dateless = relation == "any" or (label.scope == "birthday" and self.passage.said(label.value).isdigit())
        if dateless and "fix" in label.flags and (date := self._right_date(label)):
            return date
        if label.mode in ("not", "never") and (relation, self.passage.noun(label.value)) in _WHOLE_LINES:
            return {"scope": label.scope, "label": self.passage.noun(label.value)}  # "no pets" denies every one
        if "bare" in label.flags:
            return self._bare(label, subject)
        if relation in LINKS:
            return self._person(label, subject)
        if relation == "has_pet":
            return self._pet(label, subject)
        if relation in ("attribute", "favourite", "instruction", "named"):
            return self._setting(label)
        return self._thing(label, subject)

    def mention(self, span: Span | None) -> Mention | None:
        phrase = self.passage.phrase(span)
        if phrase and not phrase.kind and not role_of(phrase.lowers[-1]):
            phrase = self.passage.phrase(span, named=True)
        return self.discourse.mention(phrase) if phrase and not phrase.vague else None

    def kind_said(self, label: Label) -> str:
        span = label.roles.get("k")
        noun = self.passage.noun(span) if span and label.value and not overlap(span, label.value) else ""
        return noun if len(noun.split()) <= 3 else ""

    def union(self, label: Label) -> str:
        """What the partner becomes, if the label is of a wedding or an engagement."""
        said = self.passage.noun(label.value) if "bare" in label.flags else self.kind_said(label)
        return _UNIONS.get(stem(said), "") if label.relation == "has_partner" and label.mode != "ended" else ""

    def is_particular(self, span: Span) -> bool:
        """Whether the words could name one value among others, as "the Golf" does and "the bank" does not."""
        phrase = self.passage.phrase(span, named=True)
        if phrase is None or kind_named(" ".join(phrase.lowers)) or role_of(phrase.lowers[-1]):
            return False
        return phrase.is_name or phrase.kind is not None or phrase.words[0].tag == "CD"

    def is_any_of(self, label: Label, span: Span) -> bool:
        """Whether the words would do for any value of the label's timeline: "the old tablets"."""
        phrase = self.passage.phrase(span)
        kind = kind_named(phrase.lowers[-1]) if phrase else None
        return bool(phrase and (phrase.vague or phrase.pronoun or (kind and kind.relation == label.relation)))

    def _bare(self, label: Label, subject: Mention) -> Fields | None:
        """With no value, only a plan, or a timeline that has one at a time, can be meant."""
        if label.relation == "led_by":
            return {"object": SPEAKER} if subject.text else None
        if label.mode == "off":
            return {"scope": ""}
        if "fix" in label.flags and label.mode == "began" and "from" in label.roles:
            return {"scope": ""}  # only its date is put right
        scope = kind.scope if (kind := kind_of_scope(label.scope)) else ""
        if (label.relation, label.mode) == ("owns", "began") and "from" in label.roles:
            return {"scope": scope}  # "bought it in 2020"
        entry = self.catalogue.entry(label.relation)
        if label.mode == "not" and label.relation in ("has_sibling", "has_child") and "only child" in self.passage.text:
            return {"relation": "has_sibling", "label": "sibling"}
        if label.mode == "ended" and label.relation in ("volunteers_at", "plays_for"):
            return {"scope": ""}  # to stop volunteering is to stop everywhere
        return {"scope": scope} if entry.one_at_a_time(scope) and (entry.type or scope) and label.mode != "is" else None

    def _right_date(self, label: Label) -> Fields | None:
        """A date alone puts right the last one told: "no wait, 2017". "A 2017" is a model."""
        phrase, said = self.passage.phrase(label.value), self.passage.said(label.value)
        year = _YEAR.fullmatch(said) and not (phrase and phrase.determiner)
        time = self.passage.time(label.value) if year or not said.isdigit() else None
        if not time or not time.past or time.role != "at":
            return None
        wrong = self.passage.time(label.roles.get("old"))
        old = Mention(name=wrong.past.first.iso(), type="date") if wrong and wrong.past else None
        fields = {"subject": ANYONE, "relation": "", "guessed": True, "correction": True, "replaces": old}
        return {**fields, **UNDATED, "aspect": Aspect.HOLDS, "start": time.past.first}

    def _person(self, label: Label, subject: Mention) -> Fields | None:
        phrase, said = self.passage.phrase(label.value), self.union(label) or self.kind_said(label)
        if phrase is None:
            return None
        itself = self.passage.noun(label.value)
        own = role_of(itself) or role_of(" ".join(phrase.lowers)) or role_of(phrase.lowers[-1])
        trade = phrase.kind is not None and phrase.kind.type == "occupation"
        unnamed = bool(role_of(itself) or role_of(" ".join(phrase.lowers))) or (
            bool(own or trade) and not phrase.is_name
        )
        role = (own if unnamed else None) or role_of(said) or role_of(said.rpartition(" ")[2])
        whose = (
            role
            and (role.link in _KIN or "s" in label.roles or label.relation == "reports_to")
            and label.odds.get(role.link, 1) < 0.01
        )
        if whose and not unnamed:  # it is someone else's role
            role, said = None, ""
        if role is None and label.relation == "has_contact" and not said and "old" not in label.roles:
            role = ROLES["doctor"] if phrase.lowers[0] == "dr" else None
        titled = said and self.passage.words_in(label.roles.get("k"))[-1].tag.startswith("NN")
        if role is None and (titled or unnamed):
            role = Role(itself if unnamed else said, label.relation, wider=(LINKS[label.relation].name,))
        told, role = role is not None, role or LINKS[label.relation]
        name, definite = "" if unnamed else proper(phrase.words), label.mode != "began"
        person: Mention | None = Mention(
            name=name, noun=role.name, wider=role.wider, type="person", owner=subject, link=role.link, definite=definite
        )
        if phrase.pronoun:
            person = self.discourse.mention(phrase)
        elif not told and name:  # the graph may know them by a closer role
            person = Mention(name=name, type="" if label.mode == "ended" else "person")
        if person is None or (unnamed and phrase.plural and role.name not in _ONLY_ONE):
            return None
        if label.relation in BESIDE_A_ROLE and role.link in (*_KIN, "has_relative", "has_friend"):
            return {"object": person, "cues": ()}
        fields = {"relation": role.link, "object": person, "scope": role.scope, "label": role.name, "cues": ()}
        return {**fields, "guessed": True, "label": ""} if "old" in label.roles and not told else fields

    def _pet(self, label: Label, subject: Mention) -> Fields | None:
        phrase = self.passage.phrase(label.value)
        unnamed = bool(phrase and phrase.kind and phrase.kind.type == "pet" and not phrase.is_name)
        if phrase is None or phrase.pronoun or (unnamed and phrase.plural):
            return None
        noun = self.passage.noun(label.value) if unnamed else self.kind_said(label)
        if not noun and phrase.words[0].text.islower() and self.passage.text[:1].isupper():
            return None  # whoever writes with capitals gives one to a name
        kind = kind_of(noun.split()) if noun else None
        pet = Mention(
            name="" if unnamed else proper(phrase.words),
            noun=noun,
            wider=(kind.nouns[0], "pet") if kind else ("pet",),
            type="pet",
            owner=subject,
            link="has_pet",
            definite=label.mode != "began",
        )
        return {"object": pet, "label": noun or "pet"}

    def _dated(self, label: Label, subject: Mention) -> Fields | None:
        if label.mode == "off":
            return {"subject": ANYONE, "relation": "", "object": subject} if subject.text else None
        time = self.passage.time(label.value)
        frame = self.passage.frame(label.value) if label.value else None
        done = label.mode == "is" and frame and frame.tense == "past" and frame.passive and not _is_booked(frame)
        said = time and time.role != "duration" and time.reading("past" if done or label.mode == "was" else "future")
        if not said or label.mode in ("not", "never", "ended"):
            return None
        day = said.last if said.last and "old" in label.roles else said.first
        return {
            "object": Mention(name=day.iso(), type="date"),
            "aspect": Aspect.FORMER if label.mode == "was" else Aspect.HOLDS,
            "guessed": label.relation != "due_on" or label.mode != "is",
            "cues": ("move",) if label.mode == "began" else (),
            "start": None,
            "end": None,
            "during": day,
            "planned": False,
        }

    def _setting(self, label: Label) -> Fields | None:
        """A value that is only its words, on a timeline that a noun names."""
        text, scope = self.passage.said(label.value), label.scope or self.kind_said(label)
        scope = _MEASURED_BY.get(scope, scope)
        phrase = self.passage.phrase(label.value)
        if phrase is None or phrase.pronoun:
            return None
        theirs = "s" in label.roles or phrase.lowers[0] in _TITLES
        theirs = theirs or bool(label.value and any(word.lower in SEXES for word in self.passage.sentence(label.value)))
        if label.relation == "named" and "fix" in label.flags and theirs:
            name = Mention(name=proper(phrase.words), type="person")  # of whoever was called something like it
            return {"subject": ANYONE, "relation": "", "guessed": True, "correction": True, "object": name, **UNDATED}
        if label.relation == "named" and self.kind_said(label) in ("address", "call") and "s" not in label.roles:
            request = {"relation": "instruction", "scope": "name", "kind": "procedural", "importance": 0.9}
            return {**request, "object": Mention(name=proper(phrase.words), type="value"), "wording": _PREFERRED}
        if label.relation == "named":
            return {"object": Mention(name=proper(phrase.words), type="value"), "aspect": Aspect.HOLDS}
        if label.scope in _MONEY and _MEASURE.fullmatch(text):
            scope = self.kind_said(label)
        amount = text.lstrip("$€£₹¥")[:1].isdigit() and not phrase.words[0].time
        value = Mention(name=text, type="amount" if amount or scope == "age" else "value")
        if scope.endswith(YEARLY) and (time := self.passage.time(label.value)) and (said := time.reading()):
            value = value if said.first.coarse else Mention(name=said.first.iso()[-5:], type="date")
        if label.relation == "instruction":
            scope = _topic(text.lower(), scope)
            return {"object": value, "scope": scope, "wording": _PREFERRED if scope else None}
        if label.relation == "favourite":
            plain = phrase.kind if phrase.kind and not phrase.kind.brands and phrase.kind.type != "language" else None
            scope = scope or (plain.nouns[0] if plain else "")
            if not scope and label.mode == "is" and "old" not in label.roles:
                return {"object": value, "also": True}  # a favourite of some other kind than the last
        elif not scope or (scope == "price" and "s" not in label.roles):  # the graph may know what it is a value of
            known = "old" in label.roles or "fix" in label.flags
            vague = {"subject": ANYONE, "relation": "" if known else "attribute", "guessed": True, "object": value}
            return vague if known or label.mode == "began" else None
        unsaid = label.scope in _MONEY and label.scope not in self.passage.text.lower()
        if unsaid and scope == "salary" and "old" not in label.roles and not _PAID.search(self.passage.text):
            return {"subject": ANYONE, "guessed": True, "object": value}  # it counts if a sum like it is known
        return {"object": value, "scope": scope, "guessed": "old" in label.roles or unsaid}

    def _with_its_noun(self, label: Label) -> Span | None:
        """A common word that only describes the noun after it is no value by itself: "gaming" in "gaming PC"."""
        noun, words = label.roles.get("k"), self.passage.words_in(label.value)
        follows = noun and label.value and self.passage.text[label.value[1] : noun[0]] == " "
        common = words and words[-1].text.islower() and is_ordinary(words[-1].lower)
        return (
            (label.value[0], noun[1])
            if noun and label.value and follows and common and label.relation == "owns"
            else label.value
        )

    def _thing(self, label: Label, subject: Mention) -> Fields | None:
        relation, noun = label.relation, self.kind_said(label)
        if relation == "plays_for" and self.passage.preposition(label.value) == "in":
            relation = "member_of"  # one plays for a team, and in a band
        expected = self.catalogue.entry(relation).type or ("place" if relation == "visit" else "")
        named = expected in (*_NAMED_TYPES, "person") or relation in ("uses", "owns", "any")
        span = self._with_its_noun(label)
        if span and expected == "place" and (comma := self.passage.text.find(",", *span)) > span[0]:
            span = span[0], comma  # "Tokyo, Japan"
        phrase = self.passage.phrase(span, named=named)
        if phrase is None or phrase.vague or phrase.words[0].lower in FIRST_PERSON:
            return None
        if expected in _NAMED_TYPES and self.passage.said(span) in CLASSES["empty_modifier"]:
            return None  # of "a new place"
        if relation == "works_as" and phrase.lowers[0] in ("teach", "teaches"):
            teacher = Mention(noun=f"{spelled(phrase.words[1:])} teacher".strip(), type="occupation")
            return {"object": teacher, "cues": ("teach",)}
        if relation == "works_as" and phrase.words[0].tag.startswith("VB") and not kind_of_member(phrase.head):
            doing = " ".join([inflect(phrase.words[0].lemma, "VBG"), *(word.text for word in phrase.words[1:])])
            return {"object": Mention(noun=doing, type="occupation"), "wording": ("'s work is", "'s work was")}
        kinds = phrase.kind, kind_of_scope(label.scope), kind_named(noun), RARE.get(phrase.lowers[0])
        kind = next((kind for kind in kinds if kind and kind.relation == relation), None)
        value = owned_by(subject, phrase, self.discourse, expected or (kind.type if kind else ""))
        if value is None or (value.link and relation not in ("any", "led_by")):
            return None
        if kind and kind.brands and not kind_named(phrase.lowers[-1]) and not phrase.pronoun:
            value = _branded(value, spelled(phrase.words), kind)
        if noun and value.name:
            value = value.model_copy(update={"noun": noun})
        if relation == "habit":
            value = habit_of(phrase)
        elif relation == "owns" and not value.name:
            value = value.model_copy(update={"owner": subject})
        elif relation == "any" and phrase.words[0].text[0].isdigit():
            value = Mention(name=spelled(phrase.words), type="amount")
        purpose = noun if relation in ("uses", "prefers") and "old" not in label.roles else ""  # else the old one's
        if relation == "prefers" and (choice := RARE.get(phrase.lowers[0])) and not choice.relation:
            purpose = choice.nouns[0]  # an aisle is a seat, whatever it is called
        fields = {"relation": relation, "object": value, "scope": kind.scope if kind else purpose}
        if relation == "has_condition" and phrase.words[-1].tag == "JJ":
            return {**fields, "wording": ("is", "was")}
        if relation == "visit":
            wording = "is going to visit", "visited"
            return {**fields, "kind": "episodic", "wording": wording, "cues": ("trip", "go", "been", *noun.split())}
        return {**fields, "relation": "", "guessed": True} if relation == "any" else fields


def _topic(value: str, noun: str) -> str:
    """The timeline of a standing request, which is the one where the rules would put it."""
    for said in (value, value.rpartition(" ")[2]):
        if topic := next((topic for topic in TOPICS if said in topic.members | topic.rare), None):
            return topic.name
    kind = kind_of_member(value) or RARE.get(value) or (" in " in f" {value}" and kind_of_member(value.split()[-1]))
    if (kind and kind.name == "programming") or not _CODE.isdisjoint(noun.split()):
        return "code language"
    if kind and kind.type == "language":
        return "reply language"
    return next((topic.name for topic in TOPICS if noun in topic.nouns), "name" if noun == "call" else noun)


def _is_booked(frame: Frame | None) -> bool:
    """ "It was booked for May" looks ahead, though its verb is past."""
    return frame is not None and any(time.lead.startswith("for") for time in frame.phrases)


def _branded(value: Mention, name: str, kind: Kind) -> Mention:
    """A make that no list has is of the kind that the label says."""
    noun = value.noun if value.name else ""
    return value.model_copy(update={"name": value.name or name, "noun": noun, "wider": kind.nouns[:2], "owner": None})
