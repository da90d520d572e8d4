"""Clauses about something that someone has: "my rent is", "her teacher is", "the deadline has moved"."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.dates import TimePhrase
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.frames import Frame
from kg_ingest.english.lexicon import CLASSES, VERBS, kind_named, singulars
from kg_ingest.english.mentions import is_former, proper, split_pet, split_role
from kg_ingest.english.phrases import Phrase, spelled
from kg_ingest.english.timing import Sense, dates, reading
from kg_ingest.english.tokens import Word

_YEARLY = ("birthday", "anniversary")
_MEASURES = {"weigh": "weight", "earn": "salary"}
_ROLE_VERBS = {"teach": "teacher", "coach": "coach", "mentor": "mentor", "manage": "manager", "supervise": "manager", "tutor": "tutor", "treat": "doctor", "care for": "carer", "look after": "carer"}
_TOP = ("favourite", "favourites", "go-to", "preferred")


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
    if lowers[0] in _TOP:
        return Slot(owner, "favourite", " ".join(word.lemma for word in words[1:] if word.lower != "one"))
    if (role := split_role(replace(phrase, words=words, owner=phrase.owner or phrase))) and not role[1] and not phrase.alias:
        who = role[0]
        theirs = who.link if owner.type in ("person", "pet") or not owner.type and not phrase.attached else "has_contact"
        mention = Mention(noun=who.name, wider=who.wider, type="person", owner=owner, link=theirs, definite="new" not in phrase.lowers)
        return Slot(owner, theirs, who.name if theirs == "has_contact" else "", "person", mention)
    noun = " ".join(lowers)
    forms = [*singulars(noun), words[-1].lemma] if len(words) > 1 and words[-1].lemma in ("deadline", "title") else [*singulars(noun)]
    for relation in clause.catalogue.values():
        if any(form in relation.nouns for form in forms):
            return Slot(owner, relation.name, "", relation.type)
    kind = kind_named(noun) or (kind_named(lowers[-1]) if len(words) == 2 and lowers[0] in ("work", "daily", "mobile", "home", "personal", "production", "primary") else None)
    if kind and kind.relation and kind.type not in ("pet", "property"):
        return Slot(owner, kind.relation, kind.scope, kind.type if kind.type != "club" else "organization")
    if phrase.vague or not words[-1].lower[:1].isalpha() or words[-1].lemma in CLASSES["abstract"] or words[-1].name or split_pet(phrase) or split_role(phrase):
        return None
    return Slot(owner, "attribute", " ".join([*lowers[:-1], words[-1].lemma]), listed=False)


def _holder(phrase: Phrase, clause: Clause) -> tuple[Mention | None, list[Word]]:
    """Whose it is, and the words that name it: "Heron's deadline", "the Heron deadline", "the deadline for Heron"."""
    words = phrase.core
    for preposition, other in phrase.attached:
        dated = words[-1].lemma in ("deadline", "date", "budget", "owner", "lead", "name")
        if preposition in ("for", "of", "at", "on") and (other.is_name or dated or other.kind and other.kind.type == "project") and not other.pronoun:
            return clause.mention(other), words
    if len(words) > 1 and words[-1].lemma in ("deadline", "budget", "owner") and words[0].lower not in ("due", "monthly", "weekly"):
        return clause.mention(Phrase(words[:-1], "the", start=phrase.start)), words[-1:]
    if words[-1].lemma == "contact" and "there" in clause.frame.adverbs and (firm := clause.discourse.latest("organization")):
        return firm, words
    if phrase.owner:
        return clause.mention(phrase.owner) or (ANYONE if clause.correcting or clause.frame.has("not") else None), words
    if words[-1].lemma in _YEARLY and phrase.determiner == "the":
        return ANYONE if clause.correcting else clause.discourse.latest("person"), words
    if words[-1].lemma == "name":
        return clause.discourse.latest("pet", "person"), words
    if words[-1].lemma in ("deadline", "budget") and (topic := clause.discourse.latest("project") or clause.discourse.latest("occasion", "")):
        return topic, words
    return SPEAKER, words


def read_attribute(clause: Clause) -> list[Claim]:
    frame = clause.frame
    if frame.verb in ("call", "name") and frame.form in ("VBN", "VBD") and len(frame.arguments) == 1 and frame.direct and frame.direct[0].bare:
        if not frame.passive and (not frame.subjects or frame.opener == "that") and (thing := clause.discourse.unnamed()):
            return name(clause, thing, frame.direct)  # "a hamster at home called Bori"
    if frame.verb == "be" and frame.direct and (liked := _most_liked(frame)):
        return fill(Slot(SPEAKER, "favourite", liked.head), frame.direct, clause)
    if frame.verb in ("call", "name", "rename") and not frame.passive and len(frame.arguments) > 1 and frame.direct:
        named = frame.direct[0].pronoun in ("him", "her", "it") and not frame.arguments[1].preposition
        return give_name(clause, frame.direct[0], frame.arguments[1].phrases) if named else []
    if (role := frame.after("as")) and frame.direct and not frame.direct[0].pronoun and (slot := slot_of(replace(role[0], determiner=""), clause)):
        if slot.listed and slot.relation != "works_as" and (role[0].owner or slot.relation == "has_client" or "new" in role[0].lowers) and frame.verb not in VERBS["drop"] | {"overtake", "replace", "succeed"}:
            return fill(slot, frame.direct, clause, "begin" if frame.tense == "past" or frame.perfect else "state")
    if (role := frame.after("as")) and frame.verb in ("take", "start", "join", "step", "come") and not frame.direct and role[0].owner and not clause.first_person:
        if (slot := slot_of(role[0], clause)) and slot.role:  # "she has taken over as my doctor"
            return fill(slot, frame.subjects, clause, "begin")
    if frame.verb in _MEASURES and clause.people and (amounts := [p for a in frame.arguments for p in a.phrases if p.words[0].tag == "CD"]):
        return fill(Slot(clause.people[0], "attribute", _MEASURES[frame.verb], listed=False), amounts[:1], replace(clause, frame=replace(frame, tense="present" if not dates(frame) else frame.tense)))
    if frame.verb == "add" and frame.direct and (lists := frame.after("to")) and lists[0].owner:  # "add kiwi to my allergy list"
        heading = replace(lists[0], words=[word for word in lists[0].words if word.lower != "list"] or lists[0].words)
        if (slot := slot_of(heading, clause)) and slot.listed and not clause.catalogue.entry(slot.relation).one_at_a_time(slot.scope):
            return fill(slot, frame.direct, replace(clause, frame=replace(frame, tense="present", perfect=False)))
    if served := _read_service(clause):
        return served
    if frame.verb == "deal" and (people := frame.after("with")) and (firm := clause.discourse.latest("organization")):
        contact = Mention(noun="contact", type="person", owner=firm, link="has_contact")
        return fill(Slot(firm, "has_contact", "contact", "person", contact), people[:1], clause)
    if frame.verb in ("be", "become") or (frame.verb in ("call", "name", "schedule") and frame.passive):
        return _read_copula(clause)
    return [] if frame.verb else _read_label(clause)


def _most_liked(frame: Frame) -> Phrase | None:
    """The noun of "the composer I love most is"."""
    liking = frame.previous
    heading = liking.previous if liking and liking.verb in ("love", "like", "enjoy") else None
    return heading.direct[0] if heading and not heading.verb and heading.direct and heading.direct[0].determiner == "the" else None


def _read_service(clause: Clause) -> list[Claim]:
    """A verb that names a role: "Ana teaches my son", "she is treated by Dr Lee"."""
    frame = clause.frame
    argument = next((a for a in frame.arguments if a.phrases), None)
    verb = f"{frame.verb} {argument.preposition if argument and not frame.passive else ''}".strip()
    if verb not in _ROLE_VERBS or argument is None or not frame.subjects or (frame.passive and argument.preposition != "by"):
        return []
    givers, taker = (argument.phrases, frame.subjects[0]) if frame.passive else (frame.subjects, argument.phrases[0])
    served = clause.mention(taker)
    if served is None or not givers[0].is_name or not (served.type == "person" or fit(taker, "person", clause.discourse) is Fit.EVIDENT):
        return []
    role = _ROLE_VERBS[verb]
    link = "reports_to" if role == "manager" else "has_contact"
    person = Mention(noun=role, type="person", owner=served, link=link)
    return fill(Slot(served, link, "" if link == "reports_to" else role, "person", person), givers, clause)


def _read_copula(clause: Clause) -> list[Claim]:
    """A is B, where one side names a timeline and the other its value."""
    frame, subject = clause.frame, clause.subject
    if subject is None:
        return []
    if frame.verb in ("call", "name") and subject.pronoun:
        return give_name(clause, subject, frame.direct)
    values = [member for phrase in frame.direct for member in phrase.expanded()]
    if (
        values
        and (subject.pronoun or subject.is_name or subject.alias or subject.kind and not kind_named(subject.lowers[-1]) or values[0].lowers[0] in _TOP or subject.bare)
        and (values[0].owner or values[0].determiner == "the" or "new" in values[0].lowers or values[0].lowers in (["home"], ["boss"], ["foreman"]) or values[0].lowers[0] in _TOP)
    ):
        described = replace(values[0], attached=[(a.preposition, a.phrases[0]) for a in frame.arguments[1:] if a.phrases])
        valued = subject.is_name or frame.opener == "which"
        indefinite = values[0].owner is not None and values[0].owner.indefinite  # "a ship's cook"
        if not indefinite and (slot := slot_of(described, clause)) and (slot.listed or (valued and values[0].owner)) and not (subject.pronoun in ("i", "we") and not values[0].owner) and not (subject.pronoun in ("this", "that", "it") and slot.role):
            if claims := fill(slot, frame.subjects, clause, former=is_former(described)):
                return claims
    if subject.head in ("replacement", "successor") and values and (was := clause.discourse.name_before(None)):
        return clause.claim(SPEAKER, "", clause.mention(values[0]), "begin", replaces=was, guessed=True, planned=False)
    if subject.pronoun == "i" and len(values) == 1 and _is_own_name(values[0], clause):
        return give_name(clause, subject, values)
    slot = slot_of(subject, clause)
    if slot and slot.relation == "works_as" and not values and (firm := frame.after("at", "with")):
        return fill(Slot(slot.subject, "works_at", "", "organization"), firm, clause)
    if slot is None:
        return _schedule(clause, subject) if not values or values[0].lowers[-1] in _SCHEDULING else _describe(clause, subject, values)
    linked = frame.after("on", "with", "in", "at", "to") if slot.listed or not dates(frame) else []
    named = frame.verb in ("call", "name")
    if named and not slot.listed:
        return give_name(clause, subject, values)
    if slot.relation == "named":
        return give_name(clause, subject.owner, values) if not slot.subject.speaker else fill(slot, values, clause)
    scheduling = not values or values[0].lowers[-1] in _SCHEDULING
    if scheduling and slot.scope.split()[-1:] not in [[word] for word in _YEARLY] and slot.type != "date" and (claims := _schedule(clause, subject)):
        return claims
    return fill(slot, [] if values and scheduling else values or (linked if not slot.role else []), clause, former=is_former(subject))


def _is_own_name(phrase: Phrase, clause: Clause) -> bool:
    """Whether "I'm Maya" gives a name, where "I'm Irish" and "i'm knackered" do not."""
    frame, first = clause.frame, phrase.words[0]
    greeted = bool(clause.sentence & {"hi", "hey", "hello"})
    plain = phrase.bare and len(phrase.words) < 3 and not phrase.kind and first.lower not in CLASSES["demonym"]
    alone = "i am" in " ".join(clause.words) and frame.opener != "that" and len(frame.arguments) == 1 and frame.tense == "present" and not frame.adverbs and not clause.correcting
    return plain and alone and all(word.name for word in phrase.words) and (first.text.istitle() or greeted)


_SCHEDULING = ("due", "scheduled", "booked", "set", "planned", "confirmed")


def fill(slot: Slot, values: list[Phrase], clause: Clause, sense: Sense = "state", *, former: bool = False) -> list[Claim]:
    """Claims that give a timeline the values, or else the clause's date as its value."""
    frame = clause.frame
    if not values:
        return _time_as_value(slot, clause, sense)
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
    if phrase.vague and not phrase.alias and phrase.words[0].tag != "CD" or phrase.lowers == ["one"]:
        return None
    if slot.role:
        if slot.relation == "has_contact" and looks_like_firm(phrase) or (slot.relation == "has_contact" and phrase.is_name and phrase.determiner == "the"):
            return clause.mention(phrase, "organization")
        if fit(phrase, "person", clause.discourse) is Fit.NO or not (person := clause.mention(phrase, "person")):
            return None
        if person.name:
            clause.discourse.note(named := slot.role.model_copy(update={"name": person.name}))
            return named
        return person if person.speaker else None
    if slot.type == "date" or phrase.pronoun and not slot.listed:
        return None
    if slot.relation == "named":
        return Mention(name=proper(phrase.words), type="value") if phrase.bare and not phrase.adjectival else None
    amount = any(word.tag == "CD" for word in words[:2]) and not phrase.is_name
    if slot.relation == "attribute":
        if amount:
            return Mention(name=spelled(words), type="amount")
        if slot.scope.rpartition(" ")[2] in CLASSES["property_noun"] and clause.subject and (clause.subject.owner or clause.subject.bare) and not phrase.owner:
            return Mention(name=clause.text[phrase.start : phrase.end], type="value")
        colour = phrase.kind and phrase.kind.name == "colour"
        owned = clause.subject is None or clause.subject.owner is not None or any(other.owner for _, other in clause.subject.attached) or "new" in clause.subject.lowers or not slot.subject.speaker
        if phrase.is_name and (owned or clause.subject and clause.subject.bare) or colour and owned or (owned and phrase.bare and not phrase.adjectival and not phrase.vague):
            return Mention(name=spelled(words), type="value")
        return None
    if slot.relation == "favourite":
        return None if phrase.vague else clause.mention(phrase, "") if phrase.pronoun else Mention(name=spelled(phrase.words), type="value")
    if slot.type in ("project", "team", "organization", "site", "subject") and phrase.indefinite and not phrase.kind:
        return None
    if amount and phrase.kind is None or phrase.adjectival and not phrase.is_name and not phrase.kind and not rare_kind(phrase):
        return None
    needed = Fit.EVIDENT if slot.type in ("occupation", "vehicle", "device", "diet") and not phrase.is_name and clause.frame.verb != "be" else Fit.POSSIBLE
    if fit(phrase, slot.type, clause.discourse) < needed or (slot.type in ("vehicle", "device", "service", "tool") and not (phrase.kind or any(w.name for w in words) or rare_kind(phrase))):
        return None
    return clause.mention(phrase, slot.type)


def _time_as_value(slot: Slot, clause: Clause, sense: Sense) -> list[Claim]:
    frame = clause.frame
    yearly = slot.scope.endswith(_YEARLY)
    if slot.type == "date" or yearly:
        found = target_date(clause)
        said = found and (found.reading("future" if not yearly and frame.verb != "be" else None) if not found.has_year else found.reading())
        if not found or not said:
            return []
        said = reading(found, frame) if frame.verb == "be" and frame.tense == "past" else said
        text = said.first.iso()[-5:] if yearly and not said.first.coarse else said.first.iso()  # type: ignore[union-attr]
        if yearly and said and said.first.coarse and not found.has_year:
            text = f"{said.first.start:%B}"
        return [_dated(clause, slot.subject, slot.relation, text, scope=slot.scope, guessed=not yearly and (slot.relation != "due_on" or frame.verb != "be"), during=None if yearly or not said else said.first)]
    habit = [word for word in frame.times if word.time and (word.time.role == "recurring" or not word.time.has_date)]
    if habit and slot.relation == "attribute":
        chosen = [word for word in habit if word.lemma != "not" and not word.lower.startswith("from ")] or habit
        text = " ".join(_without_lead(word) for word in chosen)
        return clause.claim(slot.subject, "attribute", Mention(name=text, type="value"), sense, scope=slot.scope)
    return []


def _without_lead(word: Word) -> str:
    lead = word.time.lead if word.time and word.time.lead in ("on", "at", "to") else ""
    return word.text[len(lead) :].strip()


def target_date(clause: Clause) -> TimePhrase | None:
    """Of "from 3 May to 9 May" or "today, to 9 May", the date that something is now set for."""
    found = [phrase for phrase in dates(clause.frame) if phrase.role != "duration"]
    chosen = next((phrase for phrase in found if phrase.lead.split()[:1] in (["to"], ["for"], ["until"])), found[-1] if found else None)
    if chosen and chosen.role == "range" and clause.frame.verb != "be":
        past, future = (replace(said, first=said.last, last=None) if said and said.last else said for said in (chosen.past, chosen.future))
        return replace(chosen, role="at", past=past, future=future)
    return chosen


def _dated(clause: Clause, subject: Mention, relation: str, text: str, **fields: Any) -> Claim:
    frame = clause.frame
    original = frame.tense == "past" and frame.verb == "be" and bool(frame.adverbs & {"originally", "initially"})
    return Claim(subject=subject, relation=relation, object=Mention(name=text, type="date"), aspect=Aspect.FORMER if original else Aspect.DENIED if frame.negated else Aspect.HOLDS, importance=clause.catalogue.entry(relation).importance, span=(frame.start, frame.end), **fields)


def _schedule(clause: Clause, subject: Phrase) -> list[Claim]:
    """As in "The demo is on the 27th", "the report is due Friday"."""
    frame = clause.frame
    due = any(phrase.lowers[-1] == "due" for phrase in frame.direct) or any(phrase.lead.startswith("due") for phrase in dates(frame))
    is_occasion = subject.kind is not None and subject.kind.type == "occasion"
    if frame.after("in", "at", "with") and not due and not is_occasion or subject.pronoun in ("i", "we", "he", "she", "they", "you"):
        return []
    venues = [place for place in frame.after("in", "at") if place.is_name and is_occasion]
    if venues and (thing := occasion(subject, clause)):
        held = Claim(subject=thing, relation="held_in", object=clause.mention(venues[0], "place"), span=(frame.start, frame.end))
        return [*reschedule(clause, subject), held]
    if (subject.vague and not subject.pronoun) or (subject.pronoun and frame.tense == "past"):
        return []
    return reschedule(clause, subject, "due_on" if due else "scheduled_for")


def reschedule(clause: Clause, thing: Phrase, relation: str = "scheduled_for") -> list[Claim]:
    frame, found = clause.frame, target_date(clause)
    if found is None or found.role == "since":
        return []
    past = frame.verb == "be" and frame.tense == "past" and relation != "due_on" and not frame.adverbs & {"originally", "initially"}
    said = found.reading("past" if past else "future")
    if said and past and clause.correcting:
        cues = tuple(word.lemma for word in thing.core)
        return [Claim(subject=ANYONE, correction=True, guessed=True, start=said.first, cues=cues, span=(frame.start, frame.end))]
    subject = occasion(thing, clause)
    if subject is None and thing.pronoun and frame.verb != "be":
        return due_anything(clause)
    if said is None or subject is None:
        return []
    return [_dated(clause, subject, relation, said.first.iso(), guessed=relation != "due_on", during=said.first)]


def due_anything(clause: Clause) -> list[Claim]:
    """A new date that names no thing is for the deadline or the appointment spoken of last."""
    found = target_date(clause)
    said = found.reading("future") if found else None
    return [_dated(clause, ANYONE, "due_on", said.first.iso(), guessed=True, during=said.first)] if said else []


def occasion(phrase: Phrase, clause: Clause) -> Mention | None:
    """The thing that has a date. "The move to Perth" is about Perth, and "my dentist" is an appointment."""
    if phrase.pronoun:
        return clause.mention(phrase)
    for _, other in phrase.attached:
        if other.is_name and phrase.head in ("move", "start", "date", "job", "trip", "order", "offer", "relocation", "plan"):
            return clause.mention(other)
    words = phrase.core
    if (split_role(phrase) or (phrase.kind and phrase.kind.type == "occupation")) and not phrase.owner:
        return Mention(noun=f"{spelled(words).lower()} appointment", type="occasion")
    if phrase.is_name and all(word.name for word in words) or words[0].lower == "project":
        return clause.mention(phrase)
    owner = clause.mention(phrase.owner) if phrase.owner else None
    about = [f"{preposition} {spelled(other.words)}" for preposition, other in phrase.attached[:1] if not other.pronoun]
    noun = " ".join([spelled(words) if any(word.name for word in words) else spelled(words).lower(), *about])
    return Mention(noun=noun, owner=None if owner is None or owner.speaker else owner, definite=True)


def give_name(clause: Clause, whose: Phrase | None, values: list[Phrase]) -> list[Claim]:
    """As in "His name is Bruno", "we're calling her Ube"."""
    subject = clause.mention(whose) if whose else clause.discourse.latest("pet", "person")
    if subject and subject.name and (whose is None or whose.pronoun):
        subject = clause.discourse.unnamed() or subject
    return name(clause, subject, values)


def name(clause: Clause, subject: Mention | None, values: list[Phrase]) -> list[Claim]:
    if subject is None or not values or not values[0].bare or clause.frame.negated:
        return []
    called = proper(values[0].words)
    if not subject.speaker:
        clause.discourse.named(subject, called)
    subject = subject.model_copy(update={"definite": not subject.speaker})
    return clause.claim(subject, "named", Mention(name=called, type="value"), aspect=Aspect.HOLDS, planned=False)


def _describe(clause: Clause, subject: Phrase, values: list[Phrase]) -> list[Claim]:
    """What a pet, a person or a possession is: its name, breed, age or colour."""
    thing, value = clause.mention(subject), values[0]
    if thing is None or clause.frame.negated:
        return []
    if clause.frame.verb in ("call", "name") or (thing.type == "pet" and not thing.name and value.is_name and not value.kind):
        return give_name(clause, subject, values)
    first = value.words[0].lower
    if first.isdigit() and value.lowers[1:] in ([], ["years", "old"]) and len(first) < 3 and (thing.type in ("person", "pet") or thing.name):
        return clause.claim(thing, "attribute", Mention(name=first, type="amount"), scope="age")
    if thing.type == "vehicle" and first.isdigit() and len(first) == 4 and len(value.words) == 1:
        return clause.claim(thing, "attribute", Mention(name=first, type="amount"), scope="model year")
    if thing.type in ("vehicle", "device") and value.kind and value.kind.name == "colour":
        return clause.claim(thing, "attribute", Mention(name=spelled(value.core), type="value"), scope="colour")
    if (pet := split_pet(value)) and thing.name and thing.type in ("pet", ""):
        described = Mention(name=thing.name, noun=spelled(pet[1]).lower(), wider=(pet[0].nouns[0], "pet"), type="pet", owner=thing.owner or SPEAKER, link="has_pet")
        return clause.claim(described.owner or SPEAKER, "has_pet", described, label=described.noun)
    return []


def _heading(frame: Frame) -> list[Phrase]:
    """The noun that a list's heading is about: "subscriptions I pay for:"."""
    if frame.verb and frame.previous and not frame.previous.verb and frame.subjects and frame.subjects[0].pronoun:
        return frame.previous.direct
    return frame.subjects or frame.direct


def _read_label(clause: Clause) -> list[Claim]:
    """A note with no verb: "favourite colour green", "new boss: Ana", "dentist on Friday"."""
    frame = clause.frame
    phrases = frame.direct
    if any(phrase.lead.startswith("due") for phrase in dates(frame)) and phrases:
        return reschedule(clause, phrases[0], "due_on")
    titled = frame.opener == "," and frame.previous is not None and not frame.previous.verb and any(w in _TOP for p in frame.previous.direct for w in p.lowers)
    if (frame.opener == ":" or titled) and (heading := frame.previous) and (names := _heading(heading)):
        if (slot := slot_of(names[0], clause)) and (not heading.verb or not heading.direct):
            values = [member for phrase in phrases for member in phrase.expanded()]
            clause.frame = replace(frame, subjects=[names[0]], verb="be", tense="present")
            return fill(slot, values, clause) if slot.listed or values else []
    if not phrases or phrases[0].pronoun or frame.arguments[0].preposition:
        return []
    first = phrases[0]
    if first.members and (slot := slot_of(replace(first, members=[]), clause)) and slot.listed:
        return fill(slot, first.members, clause)
    words = first.core
    if words[0].lower in _TOP and len(words) > 2:
        return fill(Slot(SPEAKER, "favourite", words[1].lemma), [Phrase(words[2:], start=words[2].start)], clause)
    slot = slot_of(first, clause)
    if slot and slot.listed and not slot.role and (values := frame.after("on", "with", "in", "at")):
        return fill(slot, values, clause)
    if first.kind and first.kind.type == "occasion" or words[-1].lemma in ("dentist", "doctor", "deadline"):
        if slot and (claims := _time_as_value(replace(slot, scope=" ".join(word.lemma for word in words)), clause, "state")):
            return claims
        return reschedule(clause, first) if first.determiner != "no" else []
    return []
