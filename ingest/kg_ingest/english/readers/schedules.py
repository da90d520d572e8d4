"""Things that have a date: deadlines and appointments."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.dates import TimePhrase
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.mentions import split_role
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates


def target_date(clause: Clause) -> TimePhrase | None:
    """Of "from 3 May to 9 May" or "today, to 9 May", the date that something is now set for."""
    found = [phrase for phrase in dates(clause.frame) if phrase.role != "duration"]
    chosen = next(
        (phrase for phrase in found if phrase.lead.split()[:1] in (["to"], ["for"], ["until"])),
        found[-1] if found else None,
    )
    if chosen and chosen.role == "range" and clause.frame.verb != "be":
        past, future = (
            replace(said, first=said.last, last=None) if said and said.last else said
            for said in (chosen.past, chosen.future)
        )
        return replace(chosen, role="at", past=past, future=future)
    return chosen


def dated_claim(clause: Clause, subject: Mention, relation: str, text: str, **fields: Any) -> Claim:
    frame = clause.frame
    original = frame.tense == "past" and frame.verb == "be" and bool(frame.adverbs & {"originally", "initially"})
    return Claim(
        subject=subject,
        relation=relation,
        object=Mention(name=text, type="date"),
        aspect=Aspect.FORMER if original else Aspect.DENIED if frame.negated else Aspect.HOLDS,
        importance=clause.catalogue.entry(relation).importance,
        span=(frame.start, frame.end),
        **fields,
    )


def read_schedule(clause: Clause, subject: Phrase) -> list[Claim]:
    """As in "The demo is on the 27th", "the report is due Friday"."""
    frame = clause.frame
    due = any(phrase.lowers[-1] == "due" for phrase in frame.direct) or any(
        phrase.lead.startswith("due") for phrase in dates(frame)
    )
    is_occasion = subject.kind is not None and subject.kind.type == "occasion"
    if (frame.after("in", "at", "with") and not due and not is_occasion) or subject.pronoun in (
        "i",
        "we",
        "he",
        "she",
        "they",
        "you",
    ):
        return []
    venues = [place for place in frame.after("in", "at") if place.is_name and is_occasion]
    if venues and (thing := occasion(subject, clause)):
        held = held_in(thing, clause.mention(venues[0], "place"), (frame.start, frame.end))
        return [*reschedule(clause, subject), held]
    if (subject.vague and not subject.pronoun) or (subject.pronoun and frame.tense == "past"):
        return []
    return reschedule(clause, subject, "due_on" if due else "scheduled_for")


def held_in(occasion: Mention, place: Mention | None, span: tuple[int, int]) -> Claim:
    return Claim(subject=occasion, relation="held_in", object=place, span=span)


def reschedule(clause: Clause, thing: Phrase, relation: str = "scheduled_for") -> list[Claim]:
    frame, found = clause.frame, target_date(clause)
    if found is None or found.role == "since":
        return []
    past = (
        frame.verb == "be"
        and frame.tense == "past"
        and relation != "due_on"
        and not frame.adverbs & {"originally", "initially"}
    )
    said = found.reading("past" if past else "future")
    if said and past and clause.correcting:
        cues = tuple(word.lemma for word in thing.core)
        return [
            Claim(
                subject=ANYONE,
                correction=True,
                guessed=True,
                start=said.first,
                cues=cues,
                span=(frame.start, frame.end),
            )
        ]
    subject = occasion(thing, clause)
    if subject is None and thing.pronoun and frame.verb != "be":
        return due_anything(clause)
    if said is None or subject is None:
        return []
    return [dated_claim(clause, subject, relation, said.first.iso(), guessed=relation != "due_on", during=said.first)]


def due_anything(clause: Clause) -> list[Claim]:
    """A new date that names no thing is for the deadline or the appointment spoken of last."""
    found = target_date(clause)
    said = found.reading("future") if found else None
    return [dated_claim(clause, ANYONE, "due_on", said.first.iso(), guessed=True, during=said.first)] if said else []


def occasion(phrase: Phrase, clause: Clause) -> Mention | None:
    """The thing that has a date. "The move to Perth" is about Perth, and "my dentist" is an appointment."""
    if phrase.pronoun:
        return clause.mention(phrase)
    for _, other in phrase.attached:
        if other.is_name and phrase.head in (
            "move",
            "start",
            "date",
            "job",
            "trip",
            "order",
            "offer",
            "relocation",
            "plan",
        ):
            return clause.mention(other)
    words = phrase.core
    if (split_role(phrase) or (phrase.kind and phrase.kind.type == "occupation")) and not phrase.owner:
        return Mention(noun=f"{spelled(words).lower()} appointment", type="occasion")
    if (phrase.is_name and all(word.name for word in words)) or words[0].lower == "project":
        return clause.mention(phrase)
    owner = clause.mention(phrase.owner) if phrase.owner else None
    about = [f"{preposition} {spelled(other.words)}" for preposition, other in phrase.attached[:1] if not other.pronoun]
    noun = " ".join([spelled(words) if any(word.name for word in words) else spelled(words).lower(), *about])
    return Mention(noun=noun, owner=None if owner is None or owner.speaker else owner, definite=True)
