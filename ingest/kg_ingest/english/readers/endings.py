"""Something stops, with no successor. This works for every relation: the graph knows which one it was."""

from __future__ import annotations

from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.lexicon import KINDS
from kg_ingest.english.mentions import split_role
from kg_ingest.english.readers.catalogued import details
from kg_ingest.english.readers.fitting import Fit, fit
from kg_ingest.english.readers.open_clauses import happened
from kg_ingest.english.readers.pastimes import habit_of
from kg_ingest.english.readers.schedules import occasion
from kg_ingest.english.readers.slots import slot_of
from kg_ingest.english.syntax.dictionary import inflect
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates, timing


def read_ending(clause: Clause) -> list[Claim]:
    """Something stops, with no successor. The graph knows on which timeline it stood."""
    frame = clause.frame
    if frame.negated:
        return []
    if (
        frame.direct
        and frame.direct[0].lowers[0] in ("last", "final")
        and frame.direct[0].kind is KINDS["habit"]
        and clause.people
    ):
        return _end(clause, clause.people[0], frame.direct[0])
    if (
        frame.direct
        and frame.direct[0].lowers[0] in ("last", "final")
        and (over := frame.after("at", "on", "for", "with"))
        and frame.verb not in ("", "be")
        and (frame.tense == "past" or frame.perfect)
    ):
        return [
            claim.model_copy(update={"last_day": bool(claim.end and not claim.end.coarse)})
            for claim in _end(clause, clause.people[0] if clause.people else ANYONE, over[0])
        ]
    transitive = frame.verb_phrase("drop") or frame.verb_phrase("cancel")
    habitual = frame.tense == "present" and not (
        frame.perfect or frame.progressive or frame.passive or dates(frame) or frame.outer
    )
    goods = frame.direct and frame.direct[0].bare and (frame.direct[0].plural or frame.verb == "sell")
    if habitual and frame.verb not in ("", "be") and goods:
        return []  # "I sell cars"
    if (
        frame.verb in ("leave", "dump", "divorce")
        and frame.direct
        and frame.direct[0].pronoun == "me"
        and clause.people
    ):
        return (
            clause.claim(SPEAKER, "has_partner", clause.people[0], "end")
            if clause.people[0].link in ("has_partner", "")
            else []
        )
    if (
        frame.verb == "put"
        and frame.passive
        and clause.subject
        and (frame.has("down") or (frame.after("to") and frame.after("to")[0].head == "sleep"))
    ):
        return _end(clause, ANYONE, clause.subject)
    argument = next(
        (
            a
            for a in frame.arguments
            if (a.phrases and not a.phrases[0].adjectival) or (a.phrases and a.phrases[0].kind)
        ),
        None,
    )
    if (
        transitive
        and argument
        and not frame.passive
        and (not argument.preposition or argument.preposition in transitive.split())
    ):
        subject = clause.people[0] if clause.people else ANYONE
        if (
            frame.verb == "put"
            or subject.link == "has_contact"
            or (clause.subject and clause.subject.pronoun == "they")
        ):
            subject = ANYONE
        return [claim for phrase in argument.phrases for claim in _end(clause, subject, phrase)]
    gone = (
        frame.does("expire")
        and (not frame.direct or frame.verb == "be")
        and not (
            frame.verb in ("go", "move", "break", "walk")
            and (any(a.phrases for a in frame.arguments) or (frame.tense == "present" and not frame.perfect))
        )
    )
    if frame.verb == "quit" and not frame.arguments and clause.people:  # with no object, it is a job
        person = clause.people[0]
        return clause.claim(person, "works_at", None, "end") + (
            [] if person.speaker or not person.name else _end(clause, ANYONE, frame.subjects[0])
        )
    if (
        clause.subject
        and not clause.first_person
        and (gone or (frame.does("fall_through") and not frame.after("off", "to")) or (transitive and frame.passive))
    ):
        return [claim for phrase in frame.subjects for claim in _end(clause, ANYONE, phrase)]
    if (
        frame.verb == "be"
        and clause.subject
        and clause.subject.is_name
        and [a.preposition for a in frame.arguments] == ["in"]
        and not frame.after("in")
    ):
        was = clause.discourse.name_before(clause.mention(clause.subject))  # "X is out, Y is in"
        return clause.claim(ANYONE, "", clause.mention(clause.subject), "begin", near=was, guessed=True) if was else []
    return []


def _end(clause: Clause, subject: Mention, phrase: Phrase) -> list[Claim]:
    frame = clause.frame
    if phrase.attached and phrase.head in (
        "term",
        "stint",
        "time",
        "role",
        "run",
        "contract",
        "job",
        "membership",
        "lease",
    ):
        phrase = phrase.attached[0][1]
    kind = phrase.kind if not phrase.pronoun else None
    calls_off = (frame.does("fall_through") and not frame.after("off")) or (
        frame.does("cancel") and not (kind and kind.relation in ("subscribes_to", "member_of", "uses"))
    )
    if phrase.vague and not phrase.attached and not any(word.name for word in phrase.words):
        return []
    value = occasion(phrase, clause) if calls_off and not split_role(phrase) else clause.mention(phrase)
    if kind and kind.type == "habit":
        value = habit_of(phrase)
    if (
        phrase.head
        in (
            "key",
            "idea",
            "plan",
            "habit",
            "allergy",
            "subscription",
            "membership",
            "lesson",
            "class",
            "job",
            "order",
            "account",
            "diet",
            "thing",
        )
        and len(phrase.core) > 1
    ):
        value = Mention(noun=spelled(phrase.core[:-1]), definite=True)
    if value is None or value.speaker:
        return []
    slot = slot_of(phrase, clause) if phrase.owner and len(phrase.core) == 1 and not value.link else None
    if (
        slot
        and slot.listed
        and slot.relation in ("volunteers_at", "studies", "runs", "member_of")
        and not slot.scope
        and not kind
    ):
        return clause.claim(slot.subject, slot.relation, None, "end")
    fields: dict[str, Any] = {"guessed": True, "cues": (frame.verb,) if frame.verb != "be" else ()}
    relation = ""
    if subject is not ANYONE:
        if kind and kind.relation and kind.type != "occupation" and not calls_off:
            relation, fields["scope"] = kind.relation, kind.scope
        elif frame.verb == "sell":
            relation = "owns"
            fields["details"] = details(frame, None)
        elif frame.verb in ("leave", "quit", "resign") and value.name and not calls_off:
            place = phrase.core[-1].entity in ("GPE", "LOC")
            relation = (
                "lives_in"
                if place
                else "works_at"
                if fit(phrase, "organization", clause.discourse) is Fit.EVIDENT
                else ""
            )
    if kind and kind.type == "occupation" and not value.link and subject is not ANYONE:
        relation = "works_as"
    if kind is None or kind.type != "pet":
        value = value.model_copy(update={"type": value.type if value.link or (kind and kind.type == "habit") else ""})
    if calls_off:
        fields.update(aspect=Aspect.CANCELLED, end=None, planned=False)
    if not relation and subject is not ANYONE and not phrase.pronoun and (dates(frame) or calls_off):
        # Where the graph knows of nothing that this ends, it is kept as an event.
        verb, _, rest = (frame.verb_phrase("drop") or frame.verb).partition(" ")
        relation = "plan" if calls_off else f"{verb} {rest}".strip().replace(" ", "_")
        wording = (
            ("plans", "planned")
            if calls_off
            else (f"is going to {verb} {rest}".strip(), f"{inflect(verb, 'VBD')} {rest}".strip())
        )
        fields.update(kind="episodic", wording=wording, details=details(frame, None))
    claims = clause.claim(subject, relation, value, "end", **fields)
    if (
        subject is ANYONE
        and dates(frame)
        and not frame.direct
        and frame.verb not in ("die", "put", "be", "")
        and not calls_off
        and not phrase.pronoun
    ):
        claims += happened(clause, phrase)
    if (
        frame.verb in ("die", "put")
        and (when := timing(frame, "begin", clause.now))
        and value.type in ("pet", "person", "")
        and (value.name or value.link)
        and (frame.verb != "die" or value.link or phrase.bare)
    ):
        died = {"kind": "episodic", "wording": ("dies", "died"), "importance": 0.8, "span": (frame.start, frame.end)}
        claims.append(Claim(subject=value, relation="die", object=Mention(name="died", type="none"), **died, **when))
    return claims
