"""Clauses that say what something is: "my rent is 900", "his name is Rex", "favourite colour green"."""

from __future__ import annotations

from dataclasses import replace

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import CLASSES, VERBS, kind_named
from kg_ingest.english.mentions import is_former, proper, split_pet
from kg_ingest.english.readers.fitting import Fit, fit
from kg_ingest.english.readers.schedules import read_schedule, reschedule
from kg_ingest.english.readers.slots import TOP, YEARLY, Slot, fill, slot_of, time_as_value
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates

_MEASURES = {"weigh": "weight", "earn": "salary"}
_ROLE_VERBS = {
    "teach": "teacher",
    "coach": "coach",
    "mentor": "mentor",
    "manage": "manager",
    "supervise": "manager",
    "tutor": "tutor",
    "treat": "doctor",
    "care for": "carer",
    "look after": "carer",
}
_SCHEDULING = ("due", "scheduled", "booked", "set", "planned", "confirmed")


def read_attribute(clause: Clause) -> list[Claim]:
    frame = clause.frame
    if (
        frame.verb in ("call", "name")
        and frame.form in ("VBN", "VBD")
        and len(frame.arguments) == 1
        and frame.direct
        and frame.direct[0].bare
    ):
        if (
            not frame.passive
            and (not frame.subjects or frame.opener == "that")
            and (thing := clause.discourse.unnamed())
        ):
            return name(clause, thing, frame.direct)  # "a hamster at home called Bori"
    if frame.verb == "be" and frame.direct and (liked := _most_liked(frame)):
        return fill(Slot(SPEAKER, "favourite", liked.head), frame.direct, clause)
    if frame.verb in ("call", "name", "rename") and not frame.passive and len(frame.arguments) > 1 and frame.direct:
        named = frame.direct[0].pronoun in ("him", "her", "it") and not frame.arguments[1].preposition
        return give_name(clause, frame.direct[0], frame.arguments[1].phrases) if named else []
    if (
        (role := frame.after("as"))
        and frame.direct
        and not frame.direct[0].pronoun
        and (slot := slot_of(replace(role[0], determiner=""), clause))
    ):
        if (
            slot.listed
            and slot.relation != "works_as"
            and (role[0].owner or slot.relation == "has_client" or "new" in role[0].lowers)
            and frame.verb not in VERBS["drop"] | {"overtake", "replace", "succeed"}
        ):
            return fill(slot, frame.direct, clause, "begin" if frame.tense == "past" or frame.perfect else "state")
    if (
        (role := frame.after("as"))
        and frame.verb in ("take", "start", "join", "step", "come")
        and not frame.direct
        and role[0].owner
        and not clause.first_person
    ):
        if (slot := slot_of(role[0], clause)) and slot.role:  # "she has taken over as my doctor"
            return fill(slot, frame.subjects, clause, "begin")
    if (
        frame.verb in _MEASURES
        and clause.people
        and (amounts := [p for a in frame.arguments for p in a.phrases if p.words[0].tag == "CD"])
    ):
        return fill(
            Slot(clause.people[0], "attribute", _MEASURES[frame.verb], listed=False),
            amounts[:1],
            replace(clause, frame=replace(frame, tense="present" if not dates(frame) else frame.tense)),
        )
    if (
        frame.verb == "add" and frame.direct and (lists := frame.after("to")) and lists[0].owner
    ):  # "add kiwi to my allergy list"
        heading = replace(lists[0], words=[word for word in lists[0].words if word.lower != "list"] or lists[0].words)
        if (
            (slot := slot_of(heading, clause))
            and slot.listed
            and not clause.catalogue.entry(slot.relation).one_at_a_time(slot.scope)
        ):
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
    return (
        heading.direct[0]
        if heading and not heading.verb and heading.direct and heading.direct[0].determiner == "the"
        else None
    )


def _read_service(clause: Clause) -> list[Claim]:
    """A verb that names a role: "Ana teaches my son", "she is treated by Dr Lee"."""
    frame = clause.frame
    argument = next((a for a in frame.arguments if a.phrases), None)
    verb = f"{frame.verb} {argument.preposition if argument and not frame.passive else ''}".strip()
    if (
        verb not in _ROLE_VERBS
        or argument is None
        or not frame.subjects
        or (frame.passive and argument.preposition != "by")
    ):
        return []
    givers, taker = (argument.phrases, frame.subjects[0]) if frame.passive else (frame.subjects, argument.phrases[0])
    served = clause.mention(taker)
    if (
        served is None
        or not givers[0].is_name
        or not (served.type == "person" or fit(taker, "person", clause.discourse) is Fit.EVIDENT)
    ):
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
        and (
            frame.opener == "who"
            or subject.pronoun
            or subject.is_name
            or subject.alias
            or (subject.kind and not kind_named(subject.lowers[-1]))
            or values[0].lowers[0] in TOP
            or subject.bare
        )
        and (
            values[0].owner
            or values[0].determiner == "the"
            or "new" in values[0].lowers
            or values[0].lowers in (["home"], ["boss"], ["foreman"])
            or values[0].lowers[0] in TOP
        )
    ):
        described = replace(
            values[0], attached=[(a.preposition, a.phrases[0]) for a in frame.arguments[1:] if a.phrases]
        )
        valued = subject.is_name or frame.opener == "which"
        indefinite = values[0].owner is not None and values[0].owner.indefinite  # "a ship's cook"
        if (
            not indefinite
            and (slot := slot_of(described, clause))
            and (slot.listed or (valued and values[0].owner))
            and not (subject.pronoun in ("i", "we") and not values[0].owner)
            and not (subject.pronoun in ("this", "that", "it") and slot.role)
        ):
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
        return (
            read_schedule(clause, subject)
            if not values or values[0].lowers[-1] in _SCHEDULING
            else _describe(clause, subject, values)
        )
    linked = frame.after("on", "with", "in", "at", "to") if slot.listed or not dates(frame) else []
    named = frame.verb in ("call", "name")
    if named and not slot.listed:
        return give_name(clause, subject, values)
    if slot.relation == "named":
        return give_name(clause, subject.owner, values) if not slot.subject.speaker else fill(slot, values, clause)
    scheduling = not values or values[0].lowers[-1] in _SCHEDULING
    if (
        scheduling
        and slot.scope.split()[-1:] not in [[word] for word in YEARLY]
        and slot.type != "date"
        and (claims := read_schedule(clause, subject))
    ):
        return claims
    return fill(
        slot,
        [] if values and scheduling else values or (linked if not slot.role else []),
        clause,
        former=is_former(subject),
    )


def _is_own_name(phrase: Phrase, clause: Clause) -> bool:
    """Whether "I'm Maya" gives a name, where "I'm Irish" and "i'm knackered" do not."""
    frame, first = clause.frame, phrase.words[0]
    greeted = bool(clause.sentence & {"hi", "hey", "hello"})
    plain = phrase.bare and len(phrase.words) < 3 and not phrase.kind and first.lower not in CLASSES["demonym"]
    alone = (
        "i am" in " ".join(clause.words)
        and frame.opener != "that"
        and len(frame.arguments) == 1
        and frame.tense == "present"
        and not frame.adverbs
        and not clause.correcting
    )
    return plain and alone and all(word.name for word in phrase.words) and (first.text.istitle() or greeted)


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
    if clause.frame.verb in ("call", "name") or (
        thing.type == "pet" and not thing.name and value.is_name and not value.kind
    ):
        return give_name(clause, subject, values)
    first = value.words[0].lower
    if (
        first.isdigit()
        and value.lowers[1:] in ([], ["years", "old"])
        and len(first) < 3
        and (thing.type in ("person", "pet") or thing.name)
    ):
        return clause.claim(thing, "attribute", Mention(name=first, type="amount"), scope="age")
    if thing.type == "vehicle" and first.isdigit() and len(first) == 4 and len(value.words) == 1:
        return clause.claim(thing, "attribute", Mention(name=first, type="amount"), scope="model year")
    if thing.type in ("vehicle", "device") and value.kind and value.kind.name == "colour":
        return clause.claim(thing, "attribute", Mention(name=spelled(value.core), type="value"), scope="colour")
    if (pet := split_pet(value)) and thing.name and thing.type in ("pet", ""):
        described = Mention(
            name=thing.name,
            noun=spelled(pet[1]).lower(),
            wider=(pet[0].nouns[0], "pet"),
            type="pet",
            owner=thing.owner or SPEAKER,
            link="has_pet",
        )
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
    titled = (
        frame.opener == ","
        and frame.previous is not None
        and not frame.previous.verb
        and any(w in TOP for p in frame.previous.direct for w in p.lowers)
    )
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
    if words[0].lower in TOP and len(words) > 2:
        return fill(Slot(SPEAKER, "favourite", words[1].lemma), [Phrase(words[2:], start=words[2].start)], clause)
    slot = slot_of(first, clause)
    if slot and slot.listed and not slot.role and (values := frame.after("on", "with", "in", "at")):
        return fill(slot, values, clause)
    if (first.kind and first.kind.type == "occasion") or words[-1].lemma in ("dentist", "doctor", "deadline"):
        if slot and (
            claims := time_as_value(replace(slot, scope=" ".join(word.lemma for word in words)), clause, "state")
        ):
            return claims
        return reschedule(clause, first) if first.determiner != "no" else []
    return []
