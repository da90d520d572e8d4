"""Verbs of getting, dropping and switching. They work for every relation: the object's kind, or the graph, says which."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.attributes import due_anything, fill, occasion, reschedule, slot_of
from kg_ingest.english.clause import ANYONE, Clause, denied
from kg_ingest.english.events import happened
from kg_ingest.english.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.lexicon import KINDS, VERBS, Kind, kind_named
from kg_ingest.english.mentions import split_pet, split_role
from kg_ingest.english.phrases import Phrase, spelled
from kg_ingest.english.phrasings import details
from kg_ingest.english.tagging import inflect
from kg_ingest.english.timing import Sense, dates, timing
from kg_ingest.english.worth import is_specific

_HAVING = ("have", "own", "keep")
_HABITS = {"smoke": "smoking", "vape": "vaping", "drink": "drinking", "gamble": "gambling"}
_HABIT_NOUNS = {"smoker": "smoking", "cigarette": "smoking", "cigs": "smoking", "vape": "vaping", "vaper": "vaping", "alcohol": "drinking", "booze": "drinking"}
_PASTIMES = {
    "run": "running", "swim": "swimming", "climb": "climbing", "cycle": "cycling", "knit": "knitting", "paint": "painting",
    "row": "rowing", "surf": "surfing", "ski": "skiing", "hike": "hiking", "box": "boxing", "bake": "baking", "sew": "sewing",
    "garden": "gardening", "dance": "dancing", "sail": "sailing", "fish": "fishing", "jog": "jogging", "meditate": "meditation",
    "boulder": "bouldering", "crochet": "crochet", "sing": "singing", "draw": "drawing",
}  # fmt: skip
ACTIVITY_VERBS = frozenset({*_HABITS, *_PASTIMES})


def read_having(clause: Clause) -> list[Claim]:
    """Having or getting something whose kind says on which timeline it belongs."""
    frame = clause.frame
    getting = frame.does("acquire") or frame.does("start") or (frame.verb == "take" and (frame.tense == "past" or any(p.head in ("lesson", "class") for p in frame.direct)))
    if not (getting or frame.verb in _HAVING or not frame.verb):
        return []
    sense: Sense = "begin" if getting and not (frame.verb == "get" and not any(claim.aspect is Aspect.ENDED for claim in clause.discourse.claims) and not dates(frame) and not frame.adverbs & {"just", "finally", "instead"} and not frame.subjects) else "state"
    if sense == "state" and frame.verb == "get":
        clause = replace(clause, frame=replace(frame, tense="present", perfect=False))
    argument = next((a for a in frame.arguments if a.phrases), None)
    if argument is None or (argument.preposition and not getting) or (argument.preposition in ("at", "from", "in")):
        return []
    claims = []
    for place, phrase in enumerate(member for phrase in argument.phrases for member in phrase.expanded()):
        for subject in clause.people:
            found = _have(clause, subject, phrase, sense)
            if place or len(argument.phrases) > 1 or phrase.group:
                found = [claim.model_copy(update={"also": claim.also or place > 0, "span": (phrase.start, phrase.end)}) for claim in found]
            extra = details(frame, argument) if frame.verb and sense == "begin" else ()
            found = [claim.model_copy(update={"details": extra}) for claim in found]
            claims += denied(found) if phrase.determiner == "no" else found
    return claims


def _have(clause: Clause, subject: Mention, phrase: Phrase, sense: Sense) -> list[Claim]:
    frame = clause.frame
    none = phrase.determiner == "no" or frame.negated
    if not frame.verb and len(frame.arguments) > 1 and none and not frame.after("for"):
        return []
    if phrase.pronoun or (not frame.verb and not (none or phrase.group or phrase.count or "new" in phrase.lowers or _is_news(clause, phrase))):
        return []
    if phrase.head in ("allergy", "intolerance"):
        relation = "allergic_to" if phrase.head == "allergy" else "intolerant_to"
        cause = phrase.core[:-1]
        if cause or none:
            value = Mention(noun=spelled(cause).lower(), type="allergen") if cause and cause[0].lower not in ("food", "known") else None
            return clause.claim(subject, relation, value, sense, label="" if value else "allergies") if value or none else []
    if phrase.head in ("lesson", "class") and len(phrase.core) > 1 and phrase.plural and frame.verb:
        return clause.claim(subject, "studies", Mention(noun=spelled(phrase.core[:-1]), type="subject"), "state" if frame.verb in ("take", "have") else sense, cues=("lesson", "class"))
    value = clause.mention(phrase, "pet" if split_pet(phrase) else "")
    if value is None:
        return []
    if value.link:
        return _have_someone(clause, subject, phrase, value, sense)
    kind = phrase.kind or (phrase.alias.kind if phrase.alias else None)
    kind = (rare_kind(phrase) if phrase.is_name or "instead" in frame.adverbs else None) or kind
    ended = next((claim.object for claim in reversed(clause.discourse.claims[-2:]) if claim.aspect is Aspect.ENDED), None)
    if kind is None and value.name and sense == "begin" and ended and frame.verb != "join":  # "sold the Vivaro, got a Kamiq"
        return clause.claim(subject, "owns", value, sense, near=ended)
    if kind and kind.type in ("team", "project", "site", "club") and not (value.name or phrase.group or frame.verb == "join"):
        return []
    if kind is None or not kind.relation or kind.type in ("occupation", "language", "drink") or (kind.type == "hobby" and frame.verb in ("have", "get", "buy")):
        return []
    if kind.type == "habit":
        return clause.claim(subject, "habit", _habit(phrase), sense, cues=(_habit(phrase).noun,))
    value = clause.mention(phrase, {"club": "organization"}.get(kind.type, kind.type))
    generic = len(phrase.core) == 1 and kind_named(phrase.core[0].lower) is not None and not phrase.alias
    if generic and none:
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
    marked = bool(frame.adverbs & {"now", "these days", "instead", "full time", "from now on", "too"}) or any(p.role != "at" or p.lead for p in dates(frame))
    return kind is not None and marked and (kind.brands and phrase.is_name or kind.type in ("pet", "medicine"))


def _have_someone(clause: Clause, subject: Mention, phrase: Phrase, value: Mention, sense: Sense) -> list[Claim]:
    frame = clause.frame
    if phrase.owner or phrase.determiner == "the":
        return []
    scope = value.noun if value.link == "has_contact" else ""
    if phrase.determiner == "no" or frame.negated:
        whole = value.noun in ("child", "pet", "sibling", "partner", "girlfriend", "boyfriend")
        return clause.claim(subject, value.link, None if whole else Mention(noun=value.noun, wider=value.wider), label=phrase.words[-1].lower, scope=scope, wording=("has", "had"))
    if phrase.plural and not phrase.group:
        amount = Mention(name=spelled(phrase.words).lower(), type="amount")
        return clause.claim(subject, value.link, amount, label=value.noun, wording=("has", "had"), aspect=Aspect.HOLDS)
    born = value.link == "has_child" and frame.tense == "past"
    if born and not (dates(frame) or value.name or "just" in frame.adverbs or phrase.head in ("baby", "boy", "girl")):
        return []
    sense = "begin" if born or "new" in phrase.lowers else sense
    value = value.model_copy(update={"owner": subject})
    return clause.claim(subject, value.link, value, sense, label=value.noun, scope=scope, cues=("born",) if born else (frame.verb,), planned=frame.tense == "future" or frame.progressive)


def read_liking(clause: Clause) -> list[Claim]:
    """Liking to do something: "I like to ski", "I hate doing dishes"."""
    frame = clause.frame
    feeling = {"like": "likes", "love": "likes", "enjoy": "likes", "hate": "dislikes", "prefer": "prefers"}.get(frame.outer[0].removesuffix(" to") if frame.outer else "")
    if feeling is None or frame.verb in ("live", "work", "prefer") or (frame.verb in VERBS["idle"] and frame.verb not in ("go", "do", "take", "make", "help", "explore")) or frame.tense != "present":
        return []
    first = next((a for a in frame.arguments if a.phrases), None)
    if (first and not is_specific(first.phrases[0], dated=True)) or (first is None and frame.verb in VERBS["idle"]):
        return []
    said = f"{first.preposition} {first.phrases[0].determiner} {spelled(first.phrases[0].words)}" if first else ""
    value = Mention(noun=" ".join(f"{inflect(frame.verb, 'VBG')} {said}".split()))
    if frame.negated and feeling == "likes":
        feeling, frame.adverbs = "dislikes", frame.adverbs - {"not"}
    return [claim for person in clause.people for claim in clause.claim(person, feeling, value)]


def read_pastime(clause: Clause) -> list[Claim]:
    """A habit or a hobby that is a verb: "I vape", "I took up climbing", "I swim on Sundays"."""
    frame = clause.frame
    direct = [phrase for phrase in frame.direct if not phrase.vague]
    simple = frame.tense == "present" and not frame.progressive and not frame.perfect
    if not (frame.outer or simple or frame.perfect and dates(frame) or frame.negated or frame.tense == "past" and any(p.role == "range" or p.length for p in dates(frame))):
        return []
    if "learn" in frame.outer and not direct and frame.verb not in VERBS["idle"]:
        skill = Mention(noun=inflect(frame.verb, "VBG"), type="subject")
        return [claim for person in clause.people for claim in clause.claim(person, "studies", skill)]
    if frame.verb in _HABITS and not (frame.after("in", "at") and frame.verb == "drink") and (not direct or direct[0].kind and direct[0].kind.type == "habit"):
        value = Mention(noun=_HABITS[frame.verb], type="habit")
        return [claim for person in clause.people for claim in clause.claim(person, "habit", value, cues=(value.noun,))]
    if frame.verb in _PASTIMES and not direct and not frame.imperative and not frame.after("in", "with", "out", "into", "on", "to"):
        value = Mention(noun=_PASTIMES[frame.verb], type="hobby", wider=("hobby",))
        return [claim for person in clause.people for claim in clause.claim(person, "hobby", value)]
    return []


def _habit(phrase: Phrase) -> Mention:
    last = phrase.words[-1]
    return Mention(noun=_HABIT_NOUNS.get(last.lemma) or _HABIT_NOUNS.get(last.lower, last.lower), type="habit")




def read_handover(clause: Clause) -> list[Claim]:
    """Who has something now: "Ana handed the migration to Ben", "they gave me until Friday"."""
    frame = clause.frame
    if frame.verb == "give" and any(phrase.role == "until" for phrase in dates(frame)):
        work = frame.after("for", "on")
        found = reschedule(clause, work[0], "due_on") if work else due_anything(clause)
        return [claim.model_copy(update={"guessed": True}) for claim in found]
    if frame.verb == "move" and frame.has("in") and not any(a.phrases for a in frame.arguments if a.preposition != "with") and not clause.first_person:
        lodgers = [person.model_copy(update={"type": "person"}) for person in clause.people if not frame.after("with") or frame.after("with")[0].pronoun in ("me", "us")]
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
    if frame.verb in ("replace", "succeed", "dethrone", "overtake") and not frame.after("with") and frame.direct and not clause.first_person:
        return _replace(clause, frame.subjects, frame.direct, ANYONE)
    if frame.verb in ("replace", "succeed") and frame.passive:
        return _replace(clause, frame.after("by", "with"), frame.subjects, ANYONE)
    if frame.direct and frame.direct[0].kind is KINDS["occasion"] and any(phrase.lead == "to" for phrase in dates(frame)):
        return reschedule(clause, frame.direct[0])
    if not (frame.does("switch") or frame.does("vary") or frame.does("postpone") or _goes_over(clause)):
        return []
    if frame.verb in ("switch", "change") and frame.direct and not frame.after("to") and frame.direct[0].bare and not dates(frame)[1:]:
        # "Switched gyms": the next clause will say to which.
        slot = slot_of(frame.direct[0], clause)
        if slot and (slot.listed or slot.role) and clause.first_person:
            return clause.claim(SPEAKER, "works_at" if slot.relation == "works_as" else slot.relation, None, "end", scope=slot.scope)
    new = frame.after("to") or (frame.after("for", "with") if frame.direct or frame.verb == "swap" else [])
    if frame.verb == "leave" and not frame.direct:
        return []
    direct = [phrase for phrase in frame.direct if phrase.pronoun not in ("me", "us")]
    if frame.verb in ("sell", "quit", "drop", "leave", "dump") and new and new[0].words[0].tag == "CD" and direct:
        return []
    changed = direct[0] if direct else subject if subject and not clause.people or subject and split_role(subject) and frame.verb == "change" else None
    if not new and frame.does("postpone") and _sets_a_date(clause):
        changed = changed or (subject if subject and not subject.pronoun else None)
        return _postponed(clause, changed) if changed else due_anything(clause) if not frame.subjects else []
    typed = bool(new and _typed(new[0]) and new[0].is_name)
    if changed and (slot := slot_of(changed, clause)) and (slot.listed or not (frame.after("for", "with") or typed)):
        if claims := fill(slot, new or (frame.direct if not direct else []), clause, "begin"):
            old = frame.after("from")
            was = clause.mention(old[0], slot.type) if old and slot.listed else Mention(name=spelled(old[0].words), type="amount") if old else None
            return [claim.model_copy(update={"replaces": was, "instead": True, "planned": claim.planned and not frame.imperative}) for claim in claims]
    if not new or not (frame.does("switch") or _goes_over(clause)):
        return []
    old = frame.after("from", "off") or [phrase for phrase in direct if phrase.head not in ("number", "job", "account", "everything")]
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
    return onward and kind is not None and (kind.brands and new[0].is_name or kind.type in ("team", "occupation")) and not new[0].owner and frame.verb not in ("be", "come", "talk", "hand", "walk", "look")


def _sets_a_date(clause: Clause) -> bool:
    """Whether a date is where something moves to, and not when it moved."""
    frame = clause.frame
    plainly = frame.verb not in ("move", "change", "set", "shift") or bool(frame.adverbs & {"again", "now"})
    return any(phrase.lead in ("to", "for", "until") or phrase.role == "range" or (plainly and phrase.past != phrase.future) for phrase in dates(frame))


def _postponed(clause: Clause, thing: Phrase) -> list[Claim]:
    slot = slot_of(thing, clause)
    if slot and (slot.type == "date" and not slot.subject.speaker or slot.relation == "attribute" and not dates(clause.frame)):
        return fill(slot, [], clause)
    if thing.head in ("start", "date") and len(thing.core) <= 2 and not thing.attached:  # "they pushed my start"
        firm = clause.subject if clause.subject and clause.subject.is_name else None
        claims = reschedule(clause, firm or thing)
        return claims
    return reschedule(clause, thing)


def _replace(clause: Clause, new: list[Phrase], old: list[Phrase], subject: Mention) -> list[Claim]:
    if not new or new[0].vague or (new[0].pronoun and subject is not ANYONE):
        return []
    frame = clause.frame
    kind = _typed(new[0]) or (_typed(old[0]) if old else None) or rare_kind(new[0])
    kind = kind if kind and kind.relation and kind.type != "pet" and not (looks_like_firm(new[0]) and kind.type != "service") else None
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
        scope = "morning" if kind.type == "drink" and any("morning" in word.lower for word in frame.times) else kind.scope
        return clause.of_kind(subject, kind, value, "begin", replaces=was, instead=was is None and bool(kind.scope) and frame.verb != "go", scope=scope, guessed=was is not None)
    relation = ""
    if subject is not ANYONE and value.name:
        if looks_like_firm(new[0]) or (old and looks_like_firm(old[0])):
            relation = "works_at"
        elif frame.verb in ("move", "leave") and fit(new[0], "place", clause.discourse) is Fit.EVIDENT:
            relation = "lives_in"
        elif frame.verb in ("switch", "migrate", "upgrade", "port", "change", "swap") and not frame.has("back"):
            relation = "uses"
        if relation in ("works_at", "lives_in"):
            type_ = clause.catalogue[relation].type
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


def read_ending(clause: Clause) -> list[Claim]:
    """Something stops, with no successor. The graph knows on which timeline it stood."""
    frame = clause.frame
    if frame.negated:
        return []
    if frame.direct and frame.direct[0].lowers[0] in ("last", "final") and frame.direct[0].kind is KINDS["habit"] and clause.people:
        return _end(clause, clause.people[0], frame.direct[0])
    if frame.direct and frame.direct[0].lowers[0] in ("last", "final") and (over := frame.after("at", "on", "for", "with")) and frame.verb not in ("", "be") and (frame.tense == "past" or frame.perfect):
        return [claim.model_copy(update={"last_day": bool(claim.end and not claim.end.coarse)}) for claim in _end(clause, clause.people[0] if clause.people else ANYONE, over[0])]
    transitive = frame.verb_phrase("drop") or frame.verb_phrase("cancel")
    habitual = frame.tense == "present" and not (frame.perfect or frame.progressive or frame.passive or dates(frame) or frame.outer)
    if habitual and frame.verb not in ("", "be") and frame.direct and frame.direct[0].bare and frame.direct[0].plural:
        return []  # "I sell cars"
    if frame.verb in ("leave", "dump", "divorce") and frame.direct and frame.direct[0].pronoun == "me" and clause.people:
        return clause.claim(SPEAKER, "has_partner", clause.people[0], "end") if clause.people[0].link in ("has_partner", "") else []
    if frame.verb == "put" and frame.passive and clause.subject and (frame.has("down") or frame.after("to") and frame.after("to")[0].head == "sleep"):
        return _end(clause, ANYONE, clause.subject)
    argument = next((a for a in frame.arguments if a.phrases and not a.phrases[0].adjectival or a.phrases and a.phrases[0].kind), None)
    if transitive and argument and not frame.passive and (not argument.preposition or argument.preposition in transitive.split()):
        subject = clause.people[0] if clause.people else ANYONE
        if frame.verb == "put" or subject.link == "has_contact" or clause.subject and clause.subject.pronoun == "they":
            subject = ANYONE
        return [claim for phrase in argument.phrases for claim in _end(clause, subject, phrase)]
    gone = frame.does("expire") and (not frame.direct or frame.verb == "be") and not (frame.verb in ("go", "move", "break", "walk") and (any(a.phrases for a in frame.arguments) or frame.tense == "present" and not frame.perfect))
    if clause.subject and not clause.first_person and (gone or frame.does("fall_through") and not frame.after("off", "to") or (transitive and frame.passive)):
        return [claim for phrase in frame.subjects for claim in _end(clause, ANYONE, phrase)]
    if frame.verb == "be" and clause.subject and clause.subject.is_name and [a.preposition for a in frame.arguments] == ["in"] and not frame.after("in"):
        was = clause.discourse.name_before(clause.mention(clause.subject))  # "X is out, Y is in"
        return clause.claim(ANYONE, "", clause.mention(clause.subject), "begin", near=was, guessed=True) if was else []
    return []


def _end(clause: Clause, subject: Mention, phrase: Phrase) -> list[Claim]:
    frame = clause.frame
    if phrase.attached and phrase.head in ("term", "stint", "time", "role", "run", "contract", "job", "membership", "lease"):
        phrase = phrase.attached[0][1]
    kind = phrase.kind if not phrase.pronoun else None
    calls_off = frame.does("fall_through") or (frame.does("cancel") and not (kind and kind.relation in ("subscribes_to", "member_of", "uses")))
    if phrase.vague and not phrase.attached and not any(word.name for word in phrase.words):
        return []
    value = occasion(phrase, clause) if calls_off and not split_role(phrase) else clause.mention(phrase)
    if kind and kind.type == "habit":
        value = _habit(phrase)
    if phrase.head in ("key", "idea", "plan", "habit", "allergy", "subscription", "membership", "lesson", "class", "job", "order", "account", "diet", "thing") and len(phrase.core) > 1:
        value = Mention(noun=spelled(phrase.core[:-1]), definite=True)
    if value is None or value.speaker:
        return []
    slot = slot_of(phrase, clause) if phrase.owner and len(phrase.core) == 1 and not value.link else None
    if slot and slot.listed and slot.relation in ("volunteers_at", "studies", "runs", "member_of") and not slot.scope and not kind:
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
            relation = "lives_in" if place else "works_at" if fit(phrase, "organization", clause.discourse) is Fit.EVIDENT else ""
    if kind and kind.type == "occupation" and not value.link and subject is not ANYONE:
        relation = "works_as"
    if kind is None or kind.type != "pet":
        value = value.model_copy(update={"type": value.type if value.link or kind and kind.type == "habit" else ""})
    if calls_off:
        fields.update(aspect=Aspect.CANCELLED, end=None, planned=False)
    if not relation and subject is not ANYONE and not phrase.pronoun and (dates(frame) or calls_off):
        # Where the graph knows of nothing that this ends, it is kept as an event.
        verb, _, rest = (frame.verb_phrase("drop") or frame.verb).partition(" ")
        relation = "plan" if calls_off else f"{verb} {rest}".strip().replace(" ", "_")
        wording = ("plans", "planned") if calls_off else (f"is going to {verb} {rest}".strip(), f"{inflect(verb, 'VBD')} {rest}".strip())
        fields.update(kind="episodic", wording=wording, details=details(frame, None))
    claims = clause.claim(subject, relation, value, "end", **fields)
    if subject is ANYONE and dates(frame) and not frame.direct and frame.verb not in ("die", "put", "be", "") and not calls_off and not phrase.pronoun:
        claims += happened(clause, phrase)
    if frame.verb in ("die", "put") and (when := timing(frame, "begin", clause.now)) and value.type in ("pet", "person", "") and (value.name or value.link) and (frame.verb != "die" or value.link or phrase.bare):
        died = {"kind": "episodic", "wording": ("dies", "died"), "importance": 0.8, "span": (frame.start, frame.end)}
        claims.append(Claim(subject=value, relation="die", object=Mention(name="died", type="none"), **died, **when))
    return claims
