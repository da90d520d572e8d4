"""A timeline that a noun phrase names, such as "my rent" or "her teacher", and the values that fill it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.lexicon import CLASSES, kind_named, singulars
from kg_ingest.english.mentions import proper, split_pet, split_role
from kg_ingest.english.readers.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.readers.schedules import dated_claim, target_date
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import Sense, dates, reading
from kg_ingest.english.tokens import Word

YEARLY = ("birthday", "anniversary")
TOP = ("favourite", "favourites", "go-to", "preferred")


@dataclass
class Slot:
    """A timeline that a noun phrase names."""

    subject: Mention
    relation: str
    scope: str = ""
    type: str = ""
    role: Mention | None = None  # for a person, the mention that the name completes
    listed: bool = True  # false for a noun that only this clause makes an attribute


def slot_of(phrase: Phrase, clause: Clause) -> Slot | None:
    if phrase.pronoun or phrase.determiner in ("a", "an", "no", "every", "some", "any"):
        return None
    owner, words = _holder(phrase, clause)
    if owner is None or not words:
        return None
    lowers = [word.lower for word in words]
    if lowers[0] in TOP:
        return Slot(owner, "favourite", " ".join(word.lemma for word in words[1:] if word.lower != "one"))
    if (
        (role := split_role(replace(phrase, words=words, owner=phrase.owner or phrase)))
        and not role[1]
        and not phrase.alias
    ):
        who = role[0]
        theirs = (
            who.link if owner.type in ("person", "pet") or (not owner.type and not phrase.attached) else "has_contact"
        )
        mention = Mention(
            noun=who.name, wider=who.wider, type="person", owner=owner, link=theirs, definite="new" not in phrase.lowers
        )
        return Slot(owner, theirs, who.name if theirs == "has_contact" else "", "person", mention)
    noun = " ".join(lowers)
    forms = (
        [*singulars(noun), words[-1].lemma]
        if len(words) > 1 and words[-1].lemma in ("deadline", "title")
        else [*singulars(noun)]
    )
    for relation in clause.catalogue.values():
        if any(form in relation.nouns for form in forms):
            return Slot(owner, relation.name, "", relation.type)
    kind = kind_named(noun) or (
        kind_named(lowers[-1])
        if len(words) == 2 and lowers[0] in ("work", "daily", "mobile", "home", "personal", "production", "primary")
        else None
    )
    if kind and kind.relation and kind.type not in ("pet", "property"):
        return Slot(owner, kind.relation, kind.scope, kind.type if kind.type != "club" else "organization")
    compound = len(words) > 1 and words[-2].tag.startswith("NN") and words[-1].lemma == "number"  # "locker number"
    if (
        phrase.vague
        or not words[-1].lower[:1].isalpha()
        or (words[-1].lemma in CLASSES["abstract"] and not compound)
        or words[-1].name
        or split_pet(phrase)
        or split_role(phrase)
    ):
        return None
    return Slot(owner, "attribute", " ".join([*lowers[:-1], words[-1].lemma]), listed=False)


def _holder(phrase: Phrase, clause: Clause) -> tuple[Mention | None, list[Word]]:
    """Whose it is, and the words that name it: "Heron's deadline", "the Heron deadline", "the deadline for Heron"."""
    words = phrase.core
    for preposition, other in phrase.attached:
        dated = words[-1].lemma in ("deadline", "date", "budget", "owner", "lead", "name")
        if (
            preposition in ("for", "of", "at", "on")
            and (other.is_name or dated or (other.kind and other.kind.type == "project"))
            and not other.pronoun
        ):
            return clause.mention(other), words
    if (
        len(words) > 1
        and words[-1].lemma in ("deadline", "budget", "owner")
        and words[0].lower not in ("due", "monthly", "weekly")
    ):
        return clause.mention(Phrase(words[:-1], "the", start=phrase.start)), words[-1:]
    if (
        words[-1].lemma == "contact"
        and "there" in clause.frame.adverbs
        and (firm := clause.discourse.latest("organization"))
    ):
        return firm, words
    if phrase.owner:
        return clause.mention(phrase.owner) or (ANYONE if clause.correcting or clause.frame.has("not") else None), words
    if words[-1].lemma in YEARLY and phrase.determiner == "the":
        return ANYONE if clause.correcting else clause.discourse.latest("person"), words
    if words[-1].lemma == "name":
        return clause.discourse.latest("pet", "person"), words
    if words[-1].lemma in ("deadline", "budget") and (
        topic := clause.discourse.latest("project") or clause.discourse.latest("occasion", "")
    ):
        return topic, words
    return SPEAKER, words


def fill(
    slot: Slot, values: list[Phrase], clause: Clause, sense: Sense = "state", *, former: bool = False
) -> list[Claim]:
    """Claims that give a timeline the values, or else the clause's date as its value."""
    frame = clause.frame
    if not values:
        return time_as_value(slot, clause, sense)
    claims = []
    for place, phrase in enumerate(values):
        value = _value(slot, phrase, clause)
        if value is None:
            continue
        fields: dict[str, Any] = {"scope": slot.scope, "label": slot.role.noun if slot.role else ""}
        if len(values) > 1:
            fields.update(also=place > 0, span=(phrase.start, phrase.end))
        if slot.relation == "favourite" and frame.negated:
            continue
        if former:
            fields["aspect"] = Aspect.FORMER if frame.tense == "present" or not dates(frame) else Aspect.HELD
        if slot.relation == "favourite" and not slot.scope and (kind := phrase.kind):
            fields["scope"] = kind.nouns[0]
        if slot.relation == "lives_with" and len(values) == 1 and any("new" in p.lowers for p in frame.every_phrase()):
            fields["instead"] = True
        if slot.scope == "bicycle" and phrase.kind and phrase.kind.type == "vehicle":
            fields["scope"] = phrase.kind.scope
        elif slot.relation == "owns" and len(values) == 1 and clause.subject and "other" not in clause.subject.lowers:
            fields["instead"] = frame.tense == "present" and not frame.negated and not former
        claims += clause.claim(slot.subject, slot.relation, value, sense, **fields)
    return claims


def _value(slot: Slot, phrase: Phrase, clause: Clause) -> Mention | None:
    words = phrase.core if phrase.count is None or slot.listed else phrase.words
    if (phrase.vague and not phrase.alias and phrase.words[0].tag != "CD") or phrase.lowers == ["one"]:
        return None
    if slot.role:
        if (slot.relation == "has_contact" and looks_like_firm(phrase)) or (
            slot.relation == "has_contact" and phrase.is_name and phrase.determiner == "the"
        ):
            return clause.mention(phrase, "organization")
        if fit(phrase, "person", clause.discourse) is Fit.NO or not (person := clause.mention(phrase, "person")):
            return None
        if person.name:
            clause.discourse.note(named := slot.role.model_copy(update={"name": person.name}))
            return named
        return person if person.speaker else None
    if slot.type == "date" or (phrase.pronoun and not slot.listed):
        return None
    if slot.relation == "named":
        return Mention(name=proper(phrase.words), type="value") if phrase.bare and not phrase.adjectival else None
    amount = any(word.tag == "CD" for word in words[:2]) and not phrase.is_name
    if slot.relation == "attribute":
        if amount:
            return Mention(name=spelled(words), type="amount")
        if (
            slot.scope.rpartition(" ")[2] in CLASSES["property_noun"]
            and phrase.lowers[-1] not in CLASSES["empty_modifier"]
            and clause.subject
            and (clause.subject.owner or clause.subject.bare)
            and not phrase.owner
        ):
            return Mention(name=clause.text[phrase.start : phrase.end], type="value")
        colour = phrase.kind and phrase.kind.name == "colour"
        owned = (
            clause.subject is None
            or clause.subject.owner is not None
            or any(other.owner for _, other in clause.subject.attached)
            or "new" in clause.subject.lowers
            or not slot.subject.speaker
        )
        if (
            (phrase.is_name and (owned or (clause.subject and clause.subject.bare)))
            or (colour and owned)
            or (
                owned
                and len(clause.words) < 16
                and slot.subject.type == "person"
                and phrase.bare
                and is_specific(phrase, dated=False)
            )
        ):
            return Mention(name=spelled(words), type="value")
        return None
    if slot.relation == "favourite":
        return (
            None
            if phrase.vague
            else clause.mention(phrase, "")
            if phrase.pronoun
            else Mention(name=spelled(phrase.words), type="value")
        )
    if slot.type in ("project", "team", "organization", "site", "subject") and phrase.indefinite and not phrase.kind:
        return None
    if (amount and phrase.kind is None) or (
        phrase.adjectival and not phrase.is_name and not phrase.kind and not rare_kind(phrase)
    ):
        return None
    needed = (
        Fit.EVIDENT
        if slot.type in ("occupation", "vehicle", "device", "diet") and not phrase.is_name and clause.frame.verb != "be"
        else Fit.POSSIBLE
    )
    if fit(phrase, slot.type, clause.discourse) < needed or (
        slot.type in ("vehicle", "device", "service", "tool")
        and not (phrase.kind or any(w.name for w in words) or rare_kind(phrase))
    ):
        return None
    return clause.mention(phrase, slot.type)


def time_as_value(slot: Slot, clause: Clause, sense: Sense) -> list[Claim]:
    frame = clause.frame
    yearly = slot.scope.endswith(YEARLY)
    if slot.type == "date" or yearly:
        found = target_date(clause)
        said = found and (
            found.reading("future" if not yearly and frame.verb != "be" else None)
            if not found.has_year
            else found.reading()
        )
        if not found or not said:
            return []
        said = reading(found, frame) if frame.verb == "be" and frame.tense == "past" else said
        text = said.first.iso()[-5:] if yearly and not said.first.coarse else said.first.iso()  # type: ignore[union-attr]
        if yearly and said and said.first.coarse and not found.has_year:
            text = f"{said.first.start:%B}"
        return [
            dated_claim(
                clause,
                slot.subject,
                slot.relation,
                text,
                scope=slot.scope,
                guessed=not yearly and (slot.relation != "due_on" or frame.verb != "be"),
                during=None if yearly or not said else said.first,
            )
        ]
    habit = [word for word in frame.times if word.time and (word.time.role == "recurring" or not word.time.has_date)]
    if habit and slot.relation == "attribute" and not frame.outer:
        chosen = [word for word in habit if word.lemma != "not" and not word.lower.startswith("from ")] or habit
        text = " ".join(_without_lead(word) for word in chosen)
        return clause.claim(slot.subject, "attribute", Mention(name=text, type="value"), sense, scope=slot.scope)
    return []


def _without_lead(word: Word) -> str:
    lead = word.time.lead if word.time and word.time.lead in ("on", "at", "to") else ""
    return word.text[len(lead) :].strip()
