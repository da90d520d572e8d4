"""Clauses that lean on the one before: "I joined in March", "then I went to Fernwick", "a Fiat Panda"."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.readers.fitting import Fit, fit, looks_like_firm
from kg_ingest.english.syntax.frames import PREQUELS, SEQUELS
from kg_ingest.english.timing import Sense, dates, timing

_OPENING = {"start", "begin", "join", "move", "arrive", "land", "commence", "sign", "switch"}
_CLOSING = {"stop", "leave", "quit", "finish", "end", "resign", "close", "wrap"}
_ARRANGEMENTS = {
    "lease": "lives_in",
    "tenancy": "lives_in",
    "contract": "works_at",
    "job": "works_at",
    "role": "works_at",
}
_WORK_WORDS = frozenset(
    {"job", "jobs", "cv", "resume", "career", "employer", "employers", "work", "worked", "linkedin"}
)
_SHARED = ("works_at", "works_as", "studies_at", "plays_for")
_STEPS = frozenset({"go", "come", "be", "do", "spend", "move", "head", "end", "land", "have", "get", "switch", ""})


def _last(clause: Clause, *relations: str, ended: bool = True) -> Claim | None:
    """The last lasting fact told about the clause's subject, on one of the relations if there is one."""
    people = clause.people or [SPEAKER]
    who = {(person.speaker, person.name or person.noun) for person in people}
    told = [
        claim
        for claim in reversed(clause.discourse.claims[-8:])
        if claim.object
        and claim.kind == "semantic"
        and claim.aspect not in (Aspect.NEVER, Aspect.DENIED)
        and (ended or claim.aspect not in (Aspect.ENDED, Aspect.CANCELLED))
        and claim.object.type not in ("date", "amount")
        and ((claim.subject.speaker, claim.subject.text) in who or not claim.subject.text)
    ]
    stated = [claim for claim in told if not claim.inferred] or told
    return next((claim for claim in told if claim.relation in relations), stated[0] if stated else None)


def read_date_alone(clause: Clause) -> list[Claim]:
    """A date for the fact that was just told."""
    frame, subject = clause.frame, clause.subject
    if not dates(frame) or frame.negated:
        return []
    objects = [
        p
        for a in frame.arguments
        if a.preposition not in (("after",) if frame.verb in _CLOSING else ("after", "as"))
        for p in a.phrases
        if not p.pronoun and not p.vague
    ]
    objects = [phrase for phrase in objects if phrase.lowers != ["work"]]
    noun = subject or (objects.pop(0) if objects and objects[0].head in ("day", "shift", "date") else None)
    words = set(noun.lowers) if noun and not noun.pronoun else set()
    day = frame.verb in ("be", "") and bool(words & {"day", "shift", "date"}) and not (noun and noun.attached)
    thing = _ARRANGEMENTS.get(noun.head, "") if noun and not noun.is_name and len(noun.core) == 1 else ""
    if (
        objects
        or (thing and frame.verb in _CLOSING)
        or not (day or thing or clause.people or (subject and subject.pronoun in ("it", "that")))
    ):
        return []
    fields: dict[str, Any] = {}
    sense: Sense
    if day and words & {"last", "final", "first", "start", "starting"}:
        sense = "end" if words & {"last", "final"} else "begin"
        fields, thing = {"last_day": sense == "end"}, "works_at"
    elif frame.verb in _OPENING | _CLOSING and not frame.has("out") and not frame.has("over"):
        sense = "begin" if frame.verb in _OPENING else "end"
    elif frame.verb in ("be", "stay", "last") and any(phrase.role != "at" for phrase in dates(frame)):
        sense = "state"
    else:
        return []
    wanted = {"join": "works_at", "resign": "works_at", "move": "lives_in", "arrive": "lives_in"}.get(frame.verb, thing)
    target = _last(clause, *((wanted, "member_of") if frame.verb == "join" else (wanted,)), ended=sense == "end")
    when = timing(frame, sense, clause.now)
    if when is None:
        return []
    if target and (wanted in ("", target.relation) or day or frame.verb == "join" or not target.relation):
        if sense == "state" and target.aspect is Aspect.BEGAN and when.get("end") and not target.start:
            target = _amend(clause, target, aspect=Aspect.HELD, end=when["end"])
        cleared = {"start": None, "end": None, "during": None, "before": None, "inferred": False, "correction": False}
        if sense != "begin":
            cleared |= {"replaces": None, "after": None}
        return [target.model_copy(update={**cleared, **when, **fields, "span": (frame.start, frame.end)})]
    wanted = wanted or ("lives_in" if "here" in frame.adverbs else "")
    people = clause.people or [SPEAKER]
    return clause.claim(people[0], wanted, None, sense, **fields) if wanted else []


def _amend(clause: Clause, claim: Claim, **fields: Any) -> Claim:
    claims = clause.discourse.claims
    amended = claims[claims.index(claim)] = claim.model_copy(update=fields)
    return amended


def read_next_step(clause: Clause) -> list[Claim]:
    """A light verb in a story of jobs or homes takes the story's relation."""
    frame = clause.frame
    ordered = (
        bool(frame.adverbs & (SEQUELS | PREQUELS | {"straight", "first"})) or frame.has("after") or frame.has("before")
    )
    ranged = any(phrase.role in ("range", "until", "since") for phrase in dates(frame))
    yearly = frame.verb in ("go", "head", "") and any(
        (said := p.reading()) and said.first.precision == "year" for p in dates(frame)
    )
    if frame.verb not in _STEPS or not (ordered or ranged or yearly):
        return []
    if frame.verb == "come" and frame.subjects:
        if frame.previous and frame.subjects is not frame.previous.subjects and not clause.people:
            return []
        frame.subjects = []
    phrase = next(
        (p for a in frame.arguments if a.preposition in ("", "to", "at", "in", "with") for p in a.phrases if p.is_name),
        None,
    )
    story = _last(clause, "works_at", "lives_in", "studies_at")
    relation = {"born_in": "lives_in", "grew_up_in": "lives_in"}.get(story.relation, story.relation) if story else ""
    if phrase is None or not clause.people:
        return []
    if not story and (looks_like_firm(phrase) or clause.sentence & _WORK_WORDS) and not phrase.kind:
        relation = "works_at"
    if relation not in ("works_at", "lives_in", "studies_at", "plays_for"):
        return []
    type_ = clause.catalogue.entry(relation).type
    if fit(phrase, type_, clause.discourse) is Fit.NO or (phrase in frame.after("in") and relation != "lives_in"):
        return []
    clause = replace(clause, frame=replace(frame, tense=frame.tense or "past"))
    old = frame.after("from")
    replaces = clause.mention(old[0], type_) if old else None
    sense: Sense = (
        "begin"
        if (frame.verb in ("move", "switch") and not ranged) or (dates(frame) and not ranged and frame.verb == "go")
        else "state"
    )
    return clause.claim(clause.people[0], relation, clause.mention(phrase, type_), sense, replaces=replaces)


def read_bare_name(clause: Clause) -> list[Claim]:
    """A name alone, for the thing that was just told without one: "bought a car! A Fiat Panda"."""
    frame, claims = clause.frame, clause.discourse.claims
    it_is = frame.verb == "be" and clause.subject is not None and clause.subject.pronoun == "it"
    if (frame.verb and not it_is) or not claims or not frame.direct or len(frame.arguments) > 1 or frame.negated:
        return []
    last, phrase = claims[-1], frame.direct[0]
    if last.object is None or last.object.name or last.relation != "owns" or not last.scope:
        return []
    if (
        (phrase.is_name or (phrase.kind and phrase.kind.brands))
        and (value := clause.mention(phrase, last.object.type))
        and value.name
    ):
        _amend(clause, last, object=value.model_copy(update={"noun": last.object.noun}))
    return []


def read_other_value(clause: Clause) -> list[Claim]:
    """Another value for the timeline just spoken of: "then a Berlingo", "never shellfish, it was sesame"."""
    frame, subject = clause.frame, clause.subject
    if (
        (open_ := next(iter(clause.discourse.claims[-1:]), None))
        and open_.object is None
        and open_.aspect is Aspect.ENDED
        and open_.relation
    ):
        named = [
            p
            for a in frame.arguments[:1]
            for p in a.phrases
            if p.is_name or (p.kind and p.kind.relation == open_.relation)
        ]
        if (
            named
            and frame.verb in ("", "be", "use", "do", "go", "play")
            and not frame.negated
            and (clause.first_person or not clause.people)
        ):
            mention = clause.mention(named[0], clause.catalogue.entry(open_.relation).type)
            return clause.claim(
                open_.subject, open_.relation, mention, scope=open_.scope, aspect=Aspect.BEGAN, start=open_.end
            )
    last = next(
        (claim for claim in reversed(clause.discourse.claims[-3:]) if not claim.inferred and claim.object), None
    )
    values = frame.direct
    if (
        last is None
        or last.object is None
        or not values
        or len(frame.arguments) > 1
        or frame.negated
        or last.object.type in ("date", "amount")
    ):
        return []
    value = values[0]
    dummy = (
        frame.verb == "be"
        and subject is not None
        and (subject.pronoun == "it" or subject.head in ("culprit", "cause", "problem"))
    )
    undone = last.aspect in (Aspect.NEVER, Aspect.CANCELLED, Aspect.DENIED) or "instead" in frame.adverbs
    undone = undone or (last.aspect in (Aspect.FORMER, Aspect.HELD) and "now" in frame.adverbs)
    onward = bool(frame.adverbs & SEQUELS) or any(phrase.role in ("since", "range", "until") for phrase in dates(frame))
    if not ((dummy and (undone or onward)) or (frame.gapped and frame.verb in ("have", "get") and onward)):
        return []
    if (
        value.pronoun
        or value.vague
        or (value.adjectival and not value.is_name)
        or (not value.is_name and not value.bare and not value.kind)
    ):
        return []
    if (bool(last.object.name) != value.is_name and not value.kind and last.object.type != "value") or (
        mention := clause.mention(value, last.object.type)
    ) is None:
        return []
    if last.object.type == "value":
        mention = Mention(name=mention.text, type="value")
    if last.object.link:
        mention = last.object.model_copy(update={"name": mention.name})
    if undone and last.aspect is not Aspect.CANCELLED:
        clause = replace(clause, frame=replace(frame, tense="present"))
    if not last.relation or (last.guessed and undone):
        return clause.claim(last.subject, "", mention, "begin", replaces=last.object, guessed=True)
    kept = {name: getattr(last, name) for name in ("scope", "label", "wording", "kind")}
    return clause.claim(last.subject, last.relation, mention, "begin" if last.kind == "episodic" else "state", **kept)


def side_by_side(claims: list[Claim]) -> list[Claim]:
    """Two values that one sentence gives as holding do not close each other: "I work at A and teach at B"."""
    lines: set[tuple[Mention, str, str]] = set()
    result = []
    for claim in claims:
        line = claim.subject, claim.relation, claim.scope
        plain = claim.aspect is Aspect.HOLDS and not (
            claim.start or claim.end or claim.after or claim.correction or claim.inferred
        )
        result.append(
            claim.model_copy(update={"also": True}) if plain and line in lines and claim.relation in _SHARED else claim
        )
        lines |= {line} if plain else set()
    return result


def share_dates(claims: list[Claim]) -> list[Claim]:
    """In one sentence, a change with no date takes that of the change beside it: "sold it and bought a Kia today"."""
    changes = [
        place
        for place, claim in enumerate(claims)
        if claim.aspect in (Aspect.BEGAN, Aspect.ENDED) and not claim.inferred
    ]
    shared = list(claims)
    for place in changes:
        claim = claims[place]
        others = [
            claims[other] for other in changes if abs(other - place) <= 2 and claims[other].planned == claim.planned
        ]
        dated = [other for other in others if bool(other.start) != bool(other.end) and not other.last_day]
        dated = [other for other in dated if claim.kind != "episodic" and other.kind != "episodic"]
        if dated and not (claim.start or claim.end or claim.after or claim.before):
            field = "start" if claim.aspect is Aspect.BEGAN else "end"
            shared[place] = claim.model_copy(update={field: dated[0].start or dated[0].end})
    return shared
