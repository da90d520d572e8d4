"""Having or getting something whose kind says on which timeline it belongs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.clause import Clause, denied
from kg_ingest.english.lexicon import kind_named
from kg_ingest.english.mentions import split_pet
from kg_ingest.english.readers.catalogued import details
from kg_ingest.english.readers.fitting import rare_kind
from kg_ingest.english.readers.pastimes import habit_of
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import Sense, dates

_HAVING = ("have", "own", "keep")


def read_having(clause: Clause) -> list[Claim]:
    """Having or getting something whose kind says on which timeline it belongs."""
    frame = clause.frame
    getting = (
        frame.does("acquire")
        or frame.does("start")
        or (
            frame.verb == "take" and (frame.tense == "past" or any(p.head in ("lesson", "class") for p in frame.direct))
        )
    )
    if not (getting or frame.verb in _HAVING or not frame.verb) or (frame.verb == "have" and frame.has("over")):
        return []
    sense: Sense = (
        "begin"
        if getting
        and not (
            frame.verb == "get"
            and not any(claim.aspect is Aspect.ENDED for claim in clause.discourse.claims)
            and not dates(frame)
            and not frame.adverbs & {"just", "finally", "instead"}
            and not frame.subjects
        )
        else "state"
    )
    if sense == "state" and frame.verb == "get":
        clause = replace(clause, frame=replace(frame, tense="present", perfect=False))
    argument = next((a for a in frame.arguments if a.phrases), None)
    if argument is None or (argument.preposition and not getting) or (argument.preposition in ("at", "from", "in")):
        return []
    claims = []
    for place, phrase in enumerate(argument.members):
        for subject in clause.people:
            found = _have(clause, subject, phrase, sense)
            if place or len(argument.phrases) > 1 or phrase.group:
                found = [
                    claim.model_copy(update={"also": claim.also or place > 0, "span": (phrase.start, phrase.end)})
                    for claim in found
                ]
            extra = details(frame, argument) if frame.verb and sense == "begin" else ()
            found = [claim.model_copy(update={"details": extra}) for claim in found]
            claims += denied(found) if phrase.determiner == "no" else found
    return claims


def _have(clause: Clause, subject: Mention, phrase: Phrase, sense: Sense) -> list[Claim]:
    frame = clause.frame
    none = phrase.determiner == "no" or frame.negated
    if not frame.verb and len(frame.arguments) > 1 and none and not frame.after("for"):
        return []
    if (
        phrase.pronoun
        or (frame.verb == "take" and phrase.owner)
        or (
            not frame.verb
            and not (none or phrase.group or phrase.count or "new" in phrase.lowers or _is_news(clause, phrase))
        )
    ):
        return []
    if phrase.head in ("allergy", "intolerance"):
        relation = "allergic_to" if phrase.head == "allergy" else "intolerant_to"
        cause = phrase.core[:-1]
        if cause or none:
            value = (
                Mention(noun=spelled(cause).lower(), type="allergen")
                if cause and cause[0].lower not in ("food", "known")
                else None
            )
            return (
                clause.claim(subject, relation, value, sense, label="" if value else "allergies")
                if value or none
                else []
            )
    if phrase.head in ("lesson", "class") and len(phrase.core) > 1 and phrase.plural and frame.verb:
        return clause.claim(
            subject,
            "studies",
            Mention(noun=spelled(phrase.core[:-1]), type="subject"),
            "state" if frame.verb in ("take", "have") else sense,
            cues=("lesson", "class"),
        )
    value = clause.mention(phrase, "pet" if split_pet(phrase) else "")
    if value is None:
        return []
    if value.link:
        return _have_someone(clause, subject, phrase, value, sense)
    kind = phrase.kind or (phrase.alias.kind if phrase.alias else None)
    kind = (rare_kind(phrase) if phrase.is_name or "instead" in frame.adverbs else None) or kind
    ended = next(
        (claim.object for claim in reversed(clause.discourse.claims[-2:]) if claim.aspect is Aspect.ENDED), None
    )
    if (
        kind is None
        and value.name
        and sense == "begin"
        and ended
        and subject.speaker
        and frame.verb != "join"
        and phrase in frame.direct
    ):  # "sold the Vivaro, got a Kamiq"
        return clause.claim(subject, "owns", value, sense, near=ended)
    if (
        kind
        and kind.type in ("team", "project", "site", "club")
        and not (value.name or phrase.group or frame.verb == "join")
    ):
        return []
    if (
        kind is None
        or not kind.relation
        or kind.type in ("occupation", "position", "language", "drink", "subject")
        or (kind.type == "hobby" and frame.verb in ("have", "get", "buy"))
    ):
        return []
    if kind.type == "habit":
        return clause.claim(subject, "habit", habit_of(phrase), sense, cues=(habit_of(phrase).noun,))
    value = clause.mention(phrase, {"club": "organization"}.get(kind.type, kind.type))
    generic = len(phrase.core) == 1 and kind_named(phrase.core[0].lower) is not None and not phrase.alias
    if generic and none and kind.type not in ("service", "tool"):
        return clause.of_kind(subject, kind, None, sense, label=phrase.words[-1].lower)
    if value is None or (generic and (phrase.plural or kind.relation != "owns")):
        return []
    if kind.relation == "owns" and not value.name:
        value = value.model_copy(update={"owner": subject, "definite": sense == "state"})
    fields: dict[str, Any] = {}
    if frame.verb == "order":
        fields = {"planned": True, "start": None}
    if old := frame.after("instead of"):
        fields["replaces"] = clause.mention(old[0])
    return clause.of_kind(subject, kind, value, sense, **fields)


def _is_news(clause: Clause, phrase: Phrase) -> bool:
    """Whether a name with no verb says what the speaker has now: "Neovim from today", "a tortoise, too"."""
    frame, kind = clause.frame, phrase.kind
    marked = bool(frame.adverbs & {"now", "these days", "instead", "full time", "from now on", "too"}) or any(
        p.role != "at" or p.lead for p in dates(frame)
    )
    return kind is not None and marked and ((kind.brands and phrase.is_name) or kind.type in ("pet", "medicine"))


def _have_someone(clause: Clause, subject: Mention, phrase: Phrase, value: Mention, sense: Sense) -> list[Claim]:
    frame = clause.frame
    if phrase.owner or phrase.determiner == "the":
        return []
    scope = value.noun if value.link == "has_contact" else ""
    if phrase.determiner == "no" or frame.negated:
        whole = value.noun in ("child", "pet", "sibling", "partner", "girlfriend", "boyfriend")
        return clause.claim(
            subject,
            value.link,
            None if whole else Mention(noun=value.noun, wider=value.wider),
            label=phrase.words[-1].lower,
            scope=scope,
            wording=("has", "had"),
        )
    if phrase.plural and not phrase.group:
        amount = Mention(name=spelled(phrase.words).lower(), type="amount")
        return clause.claim(subject, value.link, amount, label=value.noun, wording=("has", "had"), aspect=Aspect.HOLDS)
    born = value.link == "has_child" and frame.tense == "past"
    if born and not (dates(frame) or value.name or "just" in frame.adverbs or phrase.head in ("baby", "boy", "girl")):
        return []
    sense = "begin" if born or "new" in phrase.lowers else sense
    value = value.model_copy(update={"owner": subject})
    return clause.claim(
        subject,
        value.link,
        value,
        sense,
        label=value.noun,
        scope=scope,
        cues=("born",) if born else (frame.verb,),
        planned=frame.tense == "future" or frame.progressive,
    )
