"""One value takes the place of another. The kind of the object, or the graph, says on which timeline."""

from __future__ import annotations

from kg_ingest.claims import SPEAKER, Claim, Mention
from kg_ingest.english.clause import ANYONE, Clause
from kg_ingest.english.lexicon import KINDS, Kind, kind_named
from kg_ingest.english.mentions import split_role
from kg_ingest.english.readers.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.readers.schedules import due_anything, reschedule
from kg_ingest.english.readers.slots import fill, slot_of
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates


def read_handover(clause: Clause) -> list[Claim]:
    """Who has something now: "Ana handed the migration to Ben", "they gave me until Friday"."""
    frame = clause.frame
    if frame.verb == "give" and any(phrase.role == "until" for phrase in dates(frame)):
        work = frame.after("for", "on")
        found = reschedule(clause, work[0], "due_on") if work else due_anything(clause)
        return [claim.model_copy(update={"guessed": True}) for claim in found]
    if (
        frame.verb == "move"
        and frame.has("in")
        and not any(a.phrases for a in frame.arguments if a.preposition != "with")
        and not clause.first_person
    ):
        lodgers = [
            person.model_copy(update={"type": "person"})
            for person in clause.people
            if not frame.after("with") or frame.after("with")[0].pronoun in ("me", "us")
        ]
        return [claim for lodger in lodgers for claim in clause.claim(SPEAKER, "lives_with", lodger, "begin")]
    work = frame.direct or (frame.subjects if not clause.people or frame.passive else [])
    heirs = frame.after("to")
    if frame.verb not in ("hand", "pass", "reassign", "assign", "delegate") or not work or not heirs:
        return []
    if fit(heirs[0], "person", clause.discourse) is Fit.NO or not (thing := clause.mention(work[0])) or thing.speaker:
        return []
    return clause.claim(thing, "led_by", clause.mention(heirs[0], "person"), "begin")


def read_switch(clause: Clause) -> list[Claim]:
    """One value takes the place of another, or an attribute gets a new one."""
    frame, subject = clause.frame, clause.subject
    if frame.verb == "take" and frame.has("over") and (old := frame.after("from")) and not frame.direct:
        return _replace(clause, frame.subjects, old, ANYONE)
    if (
        frame.verb in ("replace", "succeed", "dethrone", "overtake")
        and not frame.after("with")
        and frame.direct
        and not clause.first_person
    ):
        return [] if frame.direct[0].pronoun in ("me", "us") else _replace(clause, frame.subjects, frame.direct, ANYONE)
    if frame.verb in ("replace", "succeed") and frame.passive:
        return _replace(clause, frame.after("by", "with"), frame.subjects, ANYONE)
    if (
        frame.direct
        and frame.direct[0].kind is KINDS["occasion"]
        and any(phrase.lead == "to" for phrase in dates(frame))
    ):
        return reschedule(clause, frame.direct[0])
    if not (frame.does("switch") or frame.does("vary") or frame.does("postpone") or _goes_over(clause)):
        return []
    if (
        frame.verb in ("switch", "change")
        and frame.direct
        and not frame.after("to")
        and frame.direct[0].bare
        and not dates(frame)[1:]
    ):
        # "Switched gyms": the next clause will say to which.
        slot = slot_of(frame.direct[0], clause)
        if slot and (slot.listed or slot.role) and clause.first_person:
            return clause.claim(
                SPEAKER, "works_at" if slot.relation == "works_as" else slot.relation, None, "end", scope=slot.scope
            )
    new = frame.after("to") or (frame.after("for", "with") if frame.direct or frame.verb == "swap" else [])
    if frame.verb == "leave" and not frame.direct:
        return []
    direct = [phrase for phrase in frame.direct if phrase.pronoun not in ("me", "us")]
    if frame.verb in ("sell", "quit", "drop", "leave", "dump") and new and new[0].words[0].tag == "CD" and direct:
        return []
    changed = (
        direct[0]
        if direct
        else subject
        if (subject and not clause.people) or (subject and split_role(subject) and frame.verb == "change")
        else None
    )
    if not new and frame.does("postpone") and _sets_a_date(clause):
        changed = changed or (subject if subject and not subject.pronoun else None)
        return _postponed(clause, changed) if changed else due_anything(clause) if not frame.subjects else []
    typed = bool(new and _typed(new[0]) and new[0].is_name)
    if changed and (slot := slot_of(changed, clause)) and (slot.listed or not (frame.after("for", "with") or typed)):
        if claims := fill(slot, new or (frame.direct if not direct else []), clause, "begin"):
            old = frame.after("from")
            was = (
                clause.mention(old[0], slot.type)
                if old and slot.listed
                else Mention(name=spelled(old[0].words), type="amount")
                if old
                else None
            )
            return [
                claim.model_copy(
                    update={"replaces": was, "instead": True, "planned": claim.planned and not frame.imperative}
                )
                for claim in claims
            ]
    if not new or not (frame.does("switch") or _goes_over(clause)):
        return []
    old = frame.after("from", "off") or [
        phrase for phrase in direct if phrase.head not in ("number", "job", "account", "everything")
    ]
    if frame.verb == "move" and direct and direct[0].head == "job":
        return []
    if frame.verb in ("go", "come", "jump") and not old and not frame.has("back") and not _goes_over(clause):
        return []
    owner = SPEAKER if direct != frame.direct or not clause.people else clause.people[0]
    return _replace(clause, new, old, owner)


def _goes_over(clause: Clause) -> bool:
    """Whatever its verb, a clause that goes "over to" or "up to" a value of a known kind is a switch."""
    frame = clause.frame
    new, onward = frame.after("to"), any(frame.has(word) for word in ("over", "up", "off", "across"))
    kind = new[0].kind if new else None
    return (
        onward
        and kind is not None
        and ((kind.brands and new[0].is_name) or kind.type in ("team", "occupation"))
        and not new[0].owner
        and frame.verb not in ("be", "come", "talk", "hand", "walk", "look")
    )


def _sets_a_date(clause: Clause) -> bool:
    """Whether a date is where something moves to, and not when it moved."""
    frame = clause.frame
    plainly = frame.verb not in ("move", "change", "set", "shift") or bool(frame.adverbs & {"again", "now"})
    return any(
        phrase.lead in ("to", "for", "until") or phrase.role == "range" or (plainly and phrase.past != phrase.future)
        for phrase in dates(frame)
    )


def _postponed(clause: Clause, thing: Phrase) -> list[Claim]:
    slot = slot_of(thing, clause)
    if slot and (
        (slot.type == "date" and not slot.subject.speaker) or (slot.relation == "attribute" and not dates(clause.frame))
    ):
        return fill(slot, [], clause)
    if thing.head in ("start", "date") and len(thing.core) <= 2 and not thing.attached:  # "they pushed my start"
        firm = clause.subject if clause.subject and clause.subject.is_name else None
        return reschedule(clause, firm or thing)
    return reschedule(clause, thing)


def _replace(clause: Clause, new: list[Phrase], old: list[Phrase], subject: Mention) -> list[Claim]:
    if not new or new[0].vague or (new[0].pronoun and subject is not ANYONE):
        return []
    frame = clause.frame
    kind = _typed(new[0]) or (_typed(old[0]) if old else None) or rare_kind(new[0])
    kind = (
        kind
        if kind and kind.relation and kind.type != "pet" and not (looks_like_firm(new[0]) and kind.type != "service")
        else None
    )
    expected = {"club": "organization"}.get(kind.type, kind.type) if kind else ""
    value = clause.mention(new[0], expected)
    was = clause.mention(old[0], expected) if old and not old[0].vague and not (kind and _is_its_noun(old[0])) else None
    if value is None:
        return []
    if was is None and kind and not kind.scope and (earlier := clause.discourse.latest(kind.type)) and earlier != value:
        was = earlier  # "X made me dizzy, so I switched to Y"
    if value.link and value.name and subject is not ANYONE:  # "swapped to a tutor called Ana"
        scope = value.noun if value.link == "has_contact" else ""
        return clause.claim(subject, value.link, value, "begin", label=value.noun, scope=scope)
    if kind and subject is not ANYONE:
        scope = (
            "morning" if kind.type == "drink" and any("morning" in word.lower for word in frame.times) else kind.scope
        )
        return clause.of_kind(
            subject,
            kind,
            value,
            "begin",
            replaces=was,
            instead=was is None and bool(kind.scope) and frame.verb != "go",
            scope=scope,
            guessed=was is not None,
        )
    relation = ""
    if subject is not ANYONE and value.name:
        if looks_like_firm(new[0]) or (old and looks_like_firm(old[0])):
            relation = "works_at"
        elif frame.verb in ("move", "leave") and fit(new[0], "place", clause.discourse) is Fit.EVIDENT:
            relation = "lives_in"
        elif frame.verb in ("switch", "migrate", "upgrade", "port", "change", "swap") and not frame.has("back"):
            relation = "uses"
        if relation in ("works_at", "lives_in"):
            type_ = clause.catalogue.entry(relation).type
            value, was = clause.mention(new[0], type_), clause.mention(old[0], type_) if was else None
    if relation == "lives_in" and frame.verb == "move" and not frame.direct and not frame.passive:
        return []  # the catalogue reads a move, with all that comes with it
    relation = "" if relation == "lives_in" and frame.verb == "move" and frame.direct else relation
    near = clause.discourse.name_before(value) if was is None and value and value.name else None
    claims = clause.claim(subject, relation, value, "begin", replaces=was, near=near, guessed=True)
    if relation == "works_at" and (job := frame.after("as")):
        claims += clause.claim(subject, "works_as", clause.mention(job[0], "occupation"), "begin")
    return claims if relation or was or near or frame.has("back") else []


def _is_its_noun(phrase: Phrase) -> bool:
    """Whether it only names the kind, as in "switched banks to Monzo"."""
    return phrase.bare and len(phrase.words) == 1 and kind_named(phrase.lowers[0]) is not None


def _typed(phrase: Phrase) -> Kind | None:
    kind = phrase.kind
    return kind if kind and kind.relation else None
