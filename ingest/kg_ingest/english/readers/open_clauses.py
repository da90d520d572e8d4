"""The clauses that no relation of the catalogue fits. They are kept under their own verb."""

from __future__ import annotations

from kg_ingest.claims import Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import VERBS
from kg_ingest.english.readers.attributes import read_attribute
from kg_ingest.english.readers.catalogued import details
from kg_ingest.english.readers.events import event
from kg_ingest.english.readers.fitting import looks_like_firm
from kg_ingest.english.readers.schedules import occasion, reschedule, target_date
from kg_ingest.english.readers.worth import has_own_subject, is_specific, is_worth_keeping
from kg_ingest.english.syntax.dictionary import inflect
from kg_ingest.english.syntax.frames import Argument
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.timing import dates, is_planned

_MILESTONES = frozenset(
    {"graduate", "retire", "qualify", "promote", "emigrate", "immigrate", "naturalise", "enlist", "move"}
)


def read_open(clause: Clause) -> list[Claim]:
    """A clause that matches nothing stays as an open relation, if it says something definite."""
    frame = clause.frame
    if (
        not frame.verb
        or (frame.imperative and frame.form == "VB")
        or frame.dependent
        or (frame.negated and frame.tense != "present")
    ):
        return []
    particles = [argument.preposition for argument in frame.arguments[:1] if not argument.phrases]
    argument = next(
        (a for a in frame.arguments if a.phrases and a.preposition not in ("not", "before", "after", "like")), None
    )
    verb = " ".join([frame.verb, *particles])
    dated = any(phrase.role != "duration" for phrase in dates(frame))
    light = verb in VERBS["idle"] or f"{verb} {argument.preposition if argument else ''}".strip() in VERBS["idle"]
    subjects = clause.people
    if (
        not subjects
        and dated
        and clause.subject
        and not clause.subject.pronoun
        and not clause.subject.vague
        and frame.verb != "be"
        and not frame.direct
    ):
        return happened(clause, clause.subject)
    if frame.verb == "turn" and argument and argument.phrases[0].words[0].tag == "CD" and (day := target_date(clause)):
        said = day.reading()
        born = Mention(name=said.first.iso()[-5:], type="date") if said and not said.first.coarse else None
        return [
            Claim(subject=s, relation="attribute", scope="birthday", object=born, span=(frame.start, frame.end))
            for s in subjects
            if born
        ]
    if (
        frame.verb == "meet"
        and len(subjects) == 1
        and clause.subject
        and clause.subject.pronoun == "we"
        and not frame.direct
    ):
        subjects = [*subjects, *filter(None, [clause.discourse.latest("person")])]
    if argument is None or (frame.verb == "meet" and len(subjects) == 2):
        relative = frame.opener in ("that", "which")
        notable = (frame.verb in _MILESTONES and dated) or (
            dated and not light and frame.tense == "past" and not relative and has_own_subject(clause)
        )
        if frame.verb == "meet" and len(subjects) == 2:
            first, second = sorted(subjects, key=lambda mention: not mention.speaker)
            return event(clause, first, "meet", second, details=details(frame, None))
        notable = notable and frame.verb not in ("visit", "go")
        nothing = Mention(name=inflect(frame.verb, "VBD"), type="none")
        return [claim for subject in subjects for claim in event(clause, subject, verb, nothing)] if notable else []
    precise = (
        any(phrase.role == "at" for phrase in dates(frame))
        and frame.verb not in VERBS["mental"]
        and frame.tense != "present"
    )
    if light and not precise and not _weighty(clause, argument, dated):
        return []
    if job := _job(clause):
        return job
    for device in frame.after("on"):
        if (
            device.kind and device.kind.type == "device" and device.is_name and subjects and not frame.negated
        ):  # "I work on a MacBook"
            return clause.of_kind(subjects[0], device.kind, clause.mention(device, "device"))
    if (
        (source := frame.after("from"))
        and source[0].is_name
        and frame.direct
        and frame.verb in ("buy", "get", "order", "source")
        and frame.tense == "present"
        and not frame.perfect
    ):
        goods = frame.direct[0].head
        return [
            c
            for s in subjects
            for c in clause.claim(s, "uses", clause.mention(source[0]), scope=f"{goods} supplier", cues=("buy", "get"))
        ]
    if not is_worth_keeping(clause, argument):
        return []
    verb = f"{verb} {argument.preposition}".strip()
    claims = []
    for phrase in argument.members:
        value = clause.mention(phrase)
        told_of = dated or (clause.subject is not None and clause.subject.is_name and frame.tense == "present")
        if (
            value is None
            or value.speaker
            or not (
                is_specific(phrase, dated=told_of)
                or (phrase.pronoun in ("him", "her") and value.name)
                or (phrase.pronoun == "it" and dated and value.owner in subjects)
            )
        ):
            continue
        for subject in subjects:
            claims += _open(clause, subject, verb, value, argument)
    return claims


def _job(clause: Clause) -> list[Claim]:
    """Whatever one does day to day at or for a firm is a job there: "I weld at Prairie Tank"."""
    frame = clause.frame
    firms = [
        p
        for p in frame.after("at", "for")
        if (p.is_name and p.core[-1].entity not in ("PERSON", "GPE") and not p.kind)
        or (looks_like_firm(p) and p.is_name)
    ]
    lasting = (
        bool(frame.outer)
        or (
            frame.tense == "present"
            and not frame.perfect
            and (not frame.progressive or not frame.subjects or "now" in frame.adverbs)
        )
        or any(p.role != "at" for p in dates(frame))
    )
    if not firms or not lasting or frame.verb in VERBS["leisure"] or frame.passive:
        return []
    firm = clause.mention(firms[0], "organization")
    return [claim for person in clause.people for claim in clause.claim(person, "works_at", firm, confidence=0.75)]


def _weighty(clause: Clause, argument: Argument, dated: bool) -> bool:
    """Whether a light verb still tells something: "I have a kayak", "I did my ACL in May"."""
    frame, phrase = clause.frame, argument.phrases[0]
    if frame.verb in ("have", "get") and not argument.preposition:
        held = frame.verb == "have" and phrase.indefinite and len(frame.arguments) == 1 and not frame.progressive
        return dated or held or bool(phrase.count)
    if frame.verb in ("start", "begin", "stop", "do", "take", "see", "make", "give", "go", "find", "turn", "put"):
        return (dated or phrase.is_name) and not phrase.pronoun
    return False


def _open(clause: Clause, subject: Mention, verb: str, value: Mention, argument: Argument) -> list[Claim]:
    frame = clause.frame
    extra = details(frame, argument)
    dated = dates(frame)
    ongoing = any(phrase.role in ("since", "range", "until", "duration") for phrase in dated)
    lasting = (
        (bool(frame.outer) and not is_planned(frame, "state"))
        or ongoing
        or (frame.tense == "present" and not frame.perfect and not dated)
        or (frame.progressive and frame.perfect)
    )
    if (verb == "have" and frame.tense == "present") or (verb == "get" and not dated):
        frame.tense = "present"
        value = value if value.name else value.model_copy(update={"owner": subject})
        return clause.claim(subject, "owns", value, importance=0.4, confidence=0.7)
    if verb in ("start", "begin") and frame.tense == "past":
        return clause.claim(subject, "does", value, "begin", wording=("does", "did"), details=extra)
    if not lasting:
        return event(clause, subject, verb, value, details=extra, confidence=0.8)
    lemma, _, rest = verb.partition(" ")
    forms = (
        (f"is {inflect(lemma, 'VBG')}", f"was {inflect(lemma, 'VBG')}")
        if frame.progressive and not frame.outer
        else (inflect(lemma, "VBZ"), inflect(lemma, "VBD"))
    )
    if frame.passive:
        forms = (f"is {inflect(lemma, 'VBN')}", f"was {inflect(lemma, 'VBN')}")
    wording = (f"{forms[0]} {rest}".strip(), f"{forms[1]} {rest}".strip())
    return clause.claim(
        subject, verb.replace(" ", "_"), value, wording=wording, details=extra, importance=0.35, confidence=0.75
    )


def happened(clause: Clause, phrase: Phrase) -> list[Claim]:
    """Something of the speaker's did something on a date: "the laptop came on Monday"."""
    frame = clause.frame
    if any(time.lead == "to" for time in dates(frame)) and (
        frame.passive or (phrase.kind and phrase.kind.type == "occasion")
    ):
        return reschedule(clause, phrase)
    if (frame.verb == "come" and frame.has("up")) or frame.verb == "fall":
        frame.verb = "be"
        return read_attribute(clause)
    if is_planned(frame, "begin") and frame.verb in (
        "start",
        "begin",
        "launch",
        "open",
        "ship",
        "go",
        "happen",
        "kick",
        "close",
        "end",
        "expire",
    ):
        return reschedule(clause, phrase, "due_on" if frame.verb in ("close", "end", "expire") else "scheduled_for")
    complete = not any(argument.phrases for argument in frame.arguments if argument.preposition in ("from", "to", "by"))
    done = (frame.tense != "present" or frame.perfect or frame.passive) and any(
        time.role == "at" for time in dates(frame)
    )
    subject = occasion(phrase, clause) if is_specific(phrase, dated=True) and complete and done else None
    verb = " ".join([frame.verb, *(argument.preposition for argument in frame.arguments[:1] if not argument.phrases)])
    nothing = Mention(name=inflect(frame.verb, "VBD"), type="none")
    return event(clause, subject, verb, nothing, confidence=0.75) if subject else []
