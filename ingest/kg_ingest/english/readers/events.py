"""One-off events: weddings, births, trips and appointments."""

from __future__ import annotations

from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import role_of
from kg_ingest.english.readers.catalogued import details
from kg_ingest.english.readers.fitting import Fit, fit
from kg_ingest.english.readers.guards import is_away
from kg_ingest.english.readers.schedules import reschedule
from kg_ingest.english.syntax.dictionary import inflect
from kg_ingest.english.syntax.phrases import spelled
from kg_ingest.english.timing import dates, timing
from kg_ingest.periods import Period


def event(clause: Clause, subject: Mention, verb: str, value: Mention, **fields: Any) -> list[Claim]:
    """`verb` is a lemma, with any particles."""
    if clause.frame.negated and clause.frame.perfect and "never" not in clause.frame.adverbs:
        return []  # "I haven't read it" calls nothing off
    lemma, _, rest = verb.partition(" ")
    wording = (f"is going to {verb}", f"{inflect(lemma, 'VBD')} {rest}".strip())
    if clause.frame.passive:
        done = f"{inflect(lemma, 'VBN')} {rest}".strip()
        wording = (f"is going to be {done}", f"was {done}")
    defaults = {"kind": "episodic", "wording": wording, "importance": 0.5 if dates(clause.frame) else 0.3}
    return clause.claim(subject, verb.replace(" ", "_"), value, "begin", **{**defaults, **fields})


_TIMELESS: dict[str, Any] = {"aspect": Aspect.HOLDS, "start": None, "during": None, "cues": ("born",)}


def read_life_event(clause: Clause) -> list[Claim]:
    """Weddings, engagements and births, which are events and begin lasting facts too."""
    frame = clause.frame
    people = sorted(clause.people, key=lambda mention: not mention.speaker)
    state = frame.direct[0].lowers[-1] if frame.verb in ("be", "") and frame.direct else ""
    if (
        not people
        or (frame.verb == "engage" and not frame.passive)
        or (state == "engaged" and frame.after("in", "with"))
    ):
        return []
    if (
        frame.verb in ("marry", "engage", "wed")
        or state in ("married", "engaged")
        or (state in ("couple", "item") and frame.verb == "be" and bool(frame.subjects))
        or (frame.verb == "be" and frame.has("together"))
    ):
        named = frame.after("to") or (frame.direct if not state else [])
        if named and named[0].pronoun == "me":
            people, named = [SPEAKER, people[0]], []
        if named and fit(named[0], "person", clause.discourse) is Fit.NO:
            return []
        partner = people[1] if len(people) > 1 else clause.mention(named[0], "person") if named else None
        if partner is None and clause.subject and clause.subject.pronoun == "we":
            partner = clause.discourse.latest("person")
        children = [phrase for phrase in frame.after("with") if phrase.count and role_of(phrase.words[-1].lower)]
        family = [
            claim
            for phrase in children
            for claim in clause.claim(
                people[0],
                "has_child",
                Mention(name=spelled(phrase.words).lower(), type="amount"),
                label="child",
                wording=("has", "had"),
            )
        ]
        return family + _union(
            clause,
            people[0],
            partner,
            "engage"
            if "engage" in (frame.verb, state[:-1])
            else "marry"
            if frame.verb in ("marry", "wed") or state == "married"
            else "",
            lasting=frame.verb in ("be", ""),
        )
    arrives = (
        frame.verb in ("come", "arrive")
        and people[0].link == "has_child"
        and not any(a.phrases for a in frame.arguments)
        and frame.tense == "past"
    )
    if frame.verb == "bear" and not frame.subjects and frame.previous and frame.opener == ",":
        people = [child] if (child := clause.discourse.latest("person", "pet")) else people
    day = next((said.first for time in dates(frame) if not time.has_year and (said := time.past)), None)
    if frame.verb == "bear" and frame.tense == "past" and day and not day.coarse and _is_grown(people[0]):
        return clause.claim(
            people[0], "attribute", Mention(name=day.iso()[-5:], type="date"), scope="birthday", **_TIMELESS
        )
    if (frame.verb == "bear" or arrives) and dates(frame):
        claims = event(
            clause,
            people[0],
            "bear",
            Mention(name="born", type="none"),
            wording=("is due to be born", "was born"),
            cues=("born",),
            importance=0.7,
        )
        place = frame.after("in")
        child = people[0]
        if child.link == "has_child" and child.owner:
            claims += clause.claim(child.owner, "has_child", child, "begin", label=child.noun, importance=0.85, cues=())
        return claims + (
            clause.claim(people[0], "born_in", clause.mention(place[0], "place"), aspect=Aspect.HOLDS, during=None)
            if place
            else []
        )
    if frame.verb == "bear" and (place := frame.after("in")):
        return clause.claim(people[0], "born_in", clause.mention(place[0], "place"), aspect=Aspect.HOLDS)
    return []


def _is_grown(person: Mention) -> bool:
    """Their birth, told with no year, is a birthday and no news."""
    return person.speaker or person.link in ("has_partner", "has_parent", "has_friend", "has_colleague")


def _union(clause: Clause, subject: Mention, partner: Mention | None, step: str, *, lasting: bool) -> list[Claim]:
    label = {"marry": "spouse", "engage": "fiance", "": "partner"}[step]
    someone = Mention(noun=label, wider=("partner",), type="person", owner=subject, link="has_partner", definite=True)
    if partner and partner.name:
        someone = someone.model_copy(update={"name": partner.name, "definite": False})
    elif partner is None or partner.link == "has_partner":
        someone = someone.model_copy(update={"noun": "partner"})
    if lasting and not (step and dates(clause.frame) and not clause.frame.negated):
        return clause.claim(subject, "has_partner", someone, label=label, cues=(step,) if step else ())
    noun = "wedding" if step == "marry" else "engagement"
    wording = ("is having", "had")
    value = Mention(noun=noun, type="occasion", owner=None if subject.speaker else subject, definite=True)
    fields: dict[str, Any] = {
        "details": (("to", partner.name),) if partner and partner.name else details(clause.frame, None),
        "cues": (step,),
        "importance": 0.8,
    }
    if lasting:
        when = timing(clause.frame, "state", clause.now) or {}
        fields.update(aspect=Aspect.BEGAN, start=when.get("start"), end=None, planned=False)
    claims = event(clause, subject, step, value, wording=wording, **fields)
    if claims and claims[0].aspect is Aspect.BEGAN:
        # A wedding says who the partner is, but not since when.
        current = "partner" if claims[0].planned else label
        held = clause.claim(subject, "has_partner", someone, label=current) if lasting else []
        bare = Claim(
            subject=subject,
            relation="has_partner",
            object=someone,
            label=current,
            importance=0.85,
            span=claims[0].span,
            inferred=True,
        )
        claims += held or [bare]
    return claims


def read_trip(clause: Clause) -> list[Claim]:
    """A trip is a dated event, never a home."""
    frame = clause.frame
    staying = frame.verb in ("be", "stay", "spend", "") and is_away(clause)
    booking = frame.verb == "book"
    journey = (
        any(phrase.head in ("trip", "holiday", "vacation", "flight") for phrase in frame.every_phrase())
        and bool(dates(frame))
        and bool(frame.after("to"))
    )
    if not (journey or frame.does("travel") or staying or booking or frame.verb in ("go", "fly", "travel", "head")):
        return []
    places = [
        phrase
        for argument in frame.arguments
        if argument.preposition in (("to", "in") if frame.verb == "be" else ("", "to", "in"))
        or (argument.preposition == "from" and (frame.has("back") or frame.verb in ("return", "")))
        for phrase in argument.phrases
        if not phrase.pronoun
        and fit(phrase, "place", clause.discourse) is Fit.EVIDENT
        and phrase.core[-1].entity != "PERSON"
    ]
    if frame.verb == "go" and frame.tense == "present" and not frame.progressive and not frame.perfect:
        return []
    fields: dict[str, Any] = {"cues": ("trip", "go", "been")}
    if booking or (frame.verb == "be" and frame.has("off")):
        frame.tense, frame.perfect = "future", False
    elif staying and frame.tense != "future" and not any(phrase.role in ("at", "range") for phrase in dates(frame)):
        here = frame.tense != "past" and not frame.perfect
        fields.update(start=Period.around(clause.now) if here else None, end=None, planned=False)
    return [
        claim
        for person in clause.people
        for phrase in places
        if (place := clause.mention(phrase, "place"))
        for claim in event(clause, person, "visit", place, **fields)
    ]


def read_appointment(clause: Clause) -> list[Claim]:
    """Something booked for a date: "I have physio tomorrow", "booked the dentist for Friday"."""
    frame = clause.frame
    if (
        frame.verb in ("book", "schedule", "set", "confirm")
        and clause.subject
        and not clause.people
        and not frame.direct
    ):
        frame.verb, frame.tense = "be", "present"
        return reschedule(clause, clause.subject)
    entering = frame.verb in ("sign", "enter", "register") and not any(p.past == p.future for p in dates(frame))
    things = frame.direct or (frame.after("for") if entering else [])
    thing = things[0] if things else None
    if thing is None or not dates(frame) or not clause.first_person or thing.pronoun:
        return []
    is_occasion = thing.kind is not None and thing.kind.type in ("occasion", "occupation")
    attends = frame.verb in ("have", "get", "run", "do", "take", "sit", "attend", "give") and (
        frame.tense != "past" or frame.verb == "get"
    )
    if not (frame.verb in ("book", "schedule") or (is_occasion and (entering or attends))):
        return []
    frame.verb, frame.tense = "be", "present"
    return reschedule(clause, thing)
