"""Clauses that put an earlier one right, or that say where in a story they belong."""

from __future__ import annotations

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.syntax.frames import PREQUELS, SEQUELS
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates
from kg_ingest.periods import parse_period

_POSITIVE = (Aspect.HOLDS, Aspect.BEGAN, Aspect.HELD)
_CHANGE = frozenset({"now", "anymore", "any more", "these days", "nowadays", "from now on", "instead", "going forward"})


def read_bare_correction(clause: Clause) -> list[Claim]:
    """A right value with no relation of its own: "I meant Canterbury", "it was 2022, not 2021"."""
    frame = clause.frame
    wrong_time = next((word.time for word in frame.times if word.lemma == "not"), None)
    wrong = frame.after("not")
    dummy = clause.subject is not None and clause.subject.pronoun in (
        ("it", "that", "he", "she") if clause.correcting else ("it", "that")
    )
    dummy = dummy or (
        bool(wrong)
        and clause.subject is not None
        and clause.subject.head == "name"
        and clause.mention(clause.subject.owner or clause.subject) != SPEAKER
    )
    dummy = dummy or (
        clause.correcting and clause.subject is not None and clause.subject.lowers in (["year"], ["month"], ["date"])
    )
    explicit = (frame.verb == "mean" and frame.tense == "past") or (
        frame.verb == "make" and frame.imperative and bool(frame.direct) and frame.direct[0].pronoun == "that"
    )
    signalled = clause.correcting or wrong or wrong_time or (dummy and "actually" in frame.adverbs)
    if frame.negated or not (
        explicit
        or (
            signalled
            and (
                (frame.verb == "be" and (dummy or (not frame.subjects and bool(wrong))))
                or (not frame.verb and (wrong or wrong_time or "*" in clause.sentence))
            )
        )
    ):
        return []
    fields = {"subject": ANYONE, "correction": True, "guessed": True, "span": (frame.start, frame.end)}
    if (
        clause.discourse.claims[-1:]
        and clause.discourse.claims[-1].aspect is Aspect.NEVER
        and not (wrong or dates(frame))
    ):
        return []  # what was wrong is taken back already, and this is the value for its timeline
    values = [
        phrase
        for argument in frame.arguments
        if argument.preposition != "not"
        for phrase in argument.phrases
        if not phrase.pronoun
    ]
    if (found := dates(frame)) and (said := found[0].reading("past" if frame.tense == "past" else None)):
        was = wrong_time.reading("past" if frame.tense == "past" else None) if wrong_time else None
        replaces = Mention(name=was.first.iso(), type="date") if was else None
        return [Claim.model_validate({**fields, "start": said.first, "replaces": replaces, "cues": clause.topic})]
    if (
        not values
        or values[0].vague
        or (values[0].adjectival and not values[0].is_name and not values[0].kind and not wrong)
    ):
        return []
    if (
        clause.subject
        and clause.subject.pronoun in ("he", "she")
        and not (values[0].is_name and values[0] in frame.direct)
    ):
        return []
    if not (values[0].is_name or values[0].kind or values[0].words[0].tag == "CD" or wrong or explicit):
        return []
    if (day := _corrected_day(clause, values[0])) is not None:
        return [Claim.model_validate({**fields, **day})]
    return [
        Claim.model_validate(
            {**fields, "object": _value(clause, values[0]), "replaces": _value(clause, wrong[0]) if wrong else None}
        )
    ]


def _value(clause: Clause, phrase: Phrase) -> Mention | None:
    if phrase.words[0].tag == "CD":
        return Mention(name=spelled(phrase.words), type="amount")
    return clause.mention(phrase)


def _corrected_day(clause: Clause, value: Phrase) -> dict[str, object] | None:
    """A bare number straight after a date is its day, and a bare year is the last fact's year."""
    text, last = value.lowers[0], next(reversed(clause.discourse.claims), None)
    if len(value.words) != 1 or not (text.isascii() and text.isdigit()):
        return None
    if len(text) == 4 and "1900" < text < "2100" and not value.determiner:
        wrong = clause.frame.after("not")
        replaces = Mention(name=wrong[0].lowers[0], type="date") if wrong else None
        return {"start": parse_period(text, "year"), "replaces": replaces, "cues": clause.topic}
    if (
        last
        and last.object
        and last.object.type == "date"
        and len(last.object.name) in (5, 10)
        and len(text) <= 2
        and 1 <= int(text) <= 31
    ):
        right = Mention(name=f"{last.object.name[:-2]}{int(text):02}", type="date")
        return {"object": right, "replaces": last.object}
    return None


def adjust(claims: list[Claim], clause: Clause) -> list[Claim]:
    """Mark what the clause contrasts or corrects, and tie it to the steps before and after."""
    frame = clause.frame
    adjusted = []
    for place, claim in enumerate(claims):
        update: dict[str, object] = {}
        if claim.aspect in _POSITIVE and not claim.correction and not claim.inferred:
            wrong = frame.after("not") or frame.after("instead of")
            changed = bool(frame.adverbs & _CHANGE) or frame.has("instead of") or claim.kind == "procedural"
            wrong_time = any(word.lemma == "not" for word in frame.times)
            if wrong and claim.object and place == 0 and not claim.replaces:
                trade = claim.object.type == "occupation"  # where "not a doctor" is about no doctor of theirs
                old = clause.mention(wrong[0], "occupation") if trade else _value(clause, wrong[0])
                if old and (old.name or old.noun):
                    update["replaces"] = old.model_copy(
                        update={"type": claim.object.type if claim.object.type != "value" else ""}
                    )
            if (clause.correcting or "replaces" in update or wrong_time) and not changed:
                update["correction"] = True
        elif claim.aspect is Aspect.DENIED and clause.correcting and not frame.adverbs & _CHANGE:
            update["aspect"] = Aspect.NEVER
        if claim.aspect in (*_POSITIVE, Aspect.FORMER) and not claim.inferred and claim.kind != "episodic":
            update.update(_links(claim, clause))
        adjusted.append(claim.model_copy(update=update))
    return adjusted


def _links(claim: Claim, clause: Clause) -> dict[str, object]:
    frame, type_ = clause.frame, claim.object.type if claim.object else ""

    def neighbour(phrase: Phrase) -> Mention | None:
        if phrase.head in ("thing", "job", "days", "stint", "one") and len(phrase.core) > 1:
            phrase = Phrase(phrase.core[:-1], start=phrase.start)
        unknown = phrase.bare and clause.is_note and not is_ordinary(phrase.head)  # a name in lower case
        fits = phrase.is_name or unknown or (phrase.kind and phrase.kind.relation == claim.relation)
        return Mention() if phrase.pronoun else clause.mention(phrase, type_) if fits else None

    links: dict[str, object] = {
        name: neighbour(found[0]) for name in ("before", "after") if (found := frame.after(name))
    }
    if len(between := frame.after("between")) == 2:
        links = {"after": neighbour(between[0]), "before": neighbour(between[1])}
    if frame.adverbs & PREQUELS:
        links["before"] = Mention()
    elif frame.adverbs & SEQUELS and not claim.replaces:
        earlier = next(
            (
                old
                for old in reversed(clause.discourse.claims)
                if (old.relation, old.subject) == (claim.relation, claim.subject) and old.object
            ),
            None,
        )
        links.setdefault("after", earlier.object if earlier else None)
    if links.get("before") and not claim.start and claim.aspect in (Aspect.BEGAN, Aspect.HOLDS) and not claim.planned:
        links["aspect"] = Aspect.HELD
    return links
