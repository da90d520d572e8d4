"""What the model filled in, as the same claims that the keyless extractor makes."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.claims import SPEAKER, VALUE_TYPES, Aspect, Claim, Mention
from kg_ingest.english.lexicon import TOPICS, kind_named, kind_of, role_of
from kg_ingest.errors import InvalidInputError
from kg_ingest.llm.schema import Said, needs_scope, takes_scope
from kg_ingest.periods import Period, Precision, parse_period, wall
from kg_ingest.words import key, words

STATED, INFERRED = 0.9, 0.55  # confidence. Recall marks an inferred fact as doubtful
MAX_FIELD = 300
_SELF = ("me", "i", "myself", "we", "us", "user", "the user", "speaker")
_PROPER = ("", "person", "pet", "place", "organization", "project", "team", "language")
_UNDOING = (Aspect.ENDED, Aspect.FORMER, Aspect.DENIED, Aspect.NEVER, Aspect.CANCELLED)
_RANGES: tuple[tuple[int, Precision], ...] = ((1, "day"), (7, "week"), (31, "month"), (124, "season"), (366, "year"))


class UnusableError(ValueError):
    """One claim cannot be kept. The message says why, without its words."""


def claims_of(said: Said, catalogue: Catalogue, now: datetime, span: tuple[int, int]) -> list[Claim]:
    """The claim, after those that it takes for granted: "my sister Ana moved" says that Ana is a sister."""
    said = _tidy(said)
    relation = _relation(said, catalogue)
    subject = _subject(said.subject, said.subject_noun, said.subject_owner)
    aspect, listed = Aspect(said.aspect), relation.name in catalogue
    kind = relation.kind if listed else said.kind
    if kind == "episodic" and aspect in (Aspect.HOLDS, Aspect.HELD):
        aspect = Aspect.BEGAN
    scope = _scope(said, relation)
    value = _object(said, relation, subject, scope)
    if value is None and not listed:
        value = Mention(name=relation.name.replace("_", " "), type="none")
    timing = _timing(said, aspect, now, kind == "episodic")
    if value is None and aspect not in _UNDOING and not timing["start"]:
        raise UnusableError("it has no object")
    if value and relation.type == "date":
        timing |= {"start": None, "end": None, "during": _period(value.name), "planned": False, "aspect": aspect}
    links = {
        name: Mention(name=text, type=value.type if value else "", definite=True)
        for name in ("replaces", "before", "after")
        if (text := getattr(said, name))
    }
    inferred = "inferred" in said.flags
    importance = min(max(said.importance, relation.importance if listed else 0), 1)
    fields: dict[str, Any] = {
        "subject": subject,
        "relation": relation.name,
        "scope": scope,
        "object": value,
        "label": value.noun if value and value.link == relation.name else "" if value else said.object_noun,
        "details": [(word, rest) for word, _, rest in (detail.partition(" ") for detail in said.details)],
        "kind": kind,
        "confidence": INFERRED if inferred else STATED,
        "importance": importance,
        "span": span,
    }
    flags = {flag: flag in said.flags for flag in ("also", "instead", "correction", "inferred")}
    claim = Claim.model_validate(fields | timing | links | flags | _wording(said, relation, listed, scope))
    return [*_granted(subject, catalogue, span), claim]


def _tidy(said: Said) -> Said:
    def clean(text: str) -> str:
        if len(text) > MAX_FIELD:
            raise UnusableError(f"a field is longer than {MAX_FIELD} characters")
        return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())

    fields = said.model_dump(exclude={"quote"})
    texts = {name: clean(value) for name, value in fields.items() if isinstance(value, str)}
    lists = {name: tuple(filter(None, map(clean, fields[name][:8]))) for name in ("wording", "details", "cues")}
    return said.model_copy(update=texts | lists)


def _relation(said: Said, catalogue: Catalogue) -> Relation:
    name = "_".join(said.relation.lower().split())
    if not name:
        raise UnusableError("it has no relation")
    if said.kind == "procedural" and name not in catalogue:
        return catalogue.entry("instruction")
    if name not in catalogue and "_" in name and said.kind != "episodic":  # "live in"; a lone "is" may be anything
        name = catalogue.canonical(name)
    role = role_of(said.object_noun.lower())
    if role and catalogue.entry(name).type == "person" and name.startswith("has_"):
        name = role.link  # a sister is a sibling, even if the model says relative
    return catalogue.entry(name)


def _subject(name: str, noun: str, owner: str) -> Mention:
    if key(name) in _SELF:
        return SPEAKER
    if not name and not noun:
        raise UnusableError("it has no subject")
    if name.lower().startswith("my ") and not owner:
        name, noun, owner = "", name[3:], "me"
    return _thing(name, noun, _subject(owner, "", "") if owner else None)


def _thing(name: str, noun: str, owner: Mention | None, type_: str = "", definite: bool = True) -> Mention:
    """Someone or something, with the role or kind by which "my sister" and "the dog" will find it again."""
    role, kind = role_of(noun.lower()), kind_of(words(noun)) if noun else None
    link, wider = "", kind.nouns[:2] if kind and kind.relation else ()
    if role and type_ in ("", "person"):
        noun, type_, link, wider = role.name, "person", role.link, role.wider
    elif type_ == "pet" or (kind and kind.type == "pet" and not type_ and owner):
        type_, link, wider = "pet", "has_pet", (*wider[:1], "pet")
    elif kind and kind.type == "occupation" and type_ in ("", "person"):
        type_, link, wider = "person", "has_contact", ()
    link = link if owner else ""
    return Mention(name=name, noun=noun, wider=wider, type=type_, owner=owner, link=link, definite=definite)


def _object(said: Said, relation: Relation, subject: Mention, scope: str) -> Mention | None:
    name, noun, type_ = said.object, said.object_noun, relation.type or said.object_type.replace("other", "")
    if key(name) in _SELF[:3] and type_ in ("", "person"):
        return SPEAKER
    personal = relation.type in ("person", "pet")
    if not name and (not noun or (personal and said.aspect in ("denied", "never"))):  # "I have no children"
        return None
    if type_ in VALUE_TYPES or (scope and relation.name in ("favourite", "attribute", "instruction")):
        return Mention(name=name or noun, type=type_ if type_ in (*VALUE_TYPES, "person", "place") else "value")
    if type_ not in _PROPER or relation.kind == "procedural":
        kind = kind_of(words(name or noun))
        return Mention(noun=name or noun, wider=kind.nouns[:2] if kind and kind.type == type_ else (), type=type_)
    owned = (personal and not relation.inverse) or (relation.name == "owns" and not name)
    value = _thing(name, noun or (scope if personal else ""), subject if owned else None, type_, said.aspect != "began")
    return value.model_copy(update={"link": relation.name}) if owned and personal and not value.link else value


def _scope(said: Said, relation: Relation) -> str:
    """A scope splits a timeline, so the word lists' spelling wins, and a relation that takes none gets none."""
    scope = said.scope.lower().replace("_", " ")
    if needs_scope(relation):
        scope = scope or (said.object_noun.lower() if said.object or relation.type else "")
        if not scope:
            raise UnusableError(f"{relation.name} needs a scope")
        return role.name if relation.type == "person" and (role := role_of(scope)) else scope
    kinds = [kind_named(scope), *(kind_of(words(text)) for text in (said.object_noun, said.object) if text)]
    if relation.type == "diet":  # "gluten-free" goes with any diet, whatever the model calls its slot
        kinds.reverse()
    if kind := next((kind for kind in kinds if kind and kind.relation == relation.name), None):
        return kind.scope
    return scope if takes_scope(relation) or scope in relation.one_for else ""


def _wording(said: Said, relation: Relation, listed: bool, scope: str) -> dict[str, Any]:
    if relation.name == "instruction" and scope:
        nouns = [noun for topic in TOPICS if topic.name == scope for noun in topic.nouns]
        return {"wording": ("'s preferred {scope} is", "'s preferred {scope} was"), "cues": [*nouns, *said.cues]}
    if listed:
        return {"cues": said.cues}
    verb = relation.name.replace("_", " ")
    present, past = (said.wording[0], said.wording[-1]) if said.wording else (verb, verb)
    return {"wording": (f"is going to {verb}" if said.kind == "episodic" else present, past), "cues": said.cues}


def _timing(said: Said, aspect: Aspect, now: datetime, event: bool) -> dict[str, Any]:
    start, end, during = _period(said.start), _period(said.end), _period(said.during)
    if event:
        start, during = start or during, None
    elif aspect is Aspect.ENDED and not end:  # the one date of an ending is its end, wherever the model put it
        start, end, during = None, start or during, None
    if start and end and end.end <= start.start:
        raise UnusableError("it ends before it starts")
    dates = [period for period in (start, end) if period]
    ahead = any(period.start > wall(now) for period in dates)
    planned = ahead or ("planned" in said.flags and not (dates and dates[-1].end <= wall(now)))
    if planned and not dates and aspect is Aspect.HOLDS:
        aspect = Aspect.BEGAN
    last_day = bool(end and not end.coarse and aspect is not Aspect.ENDED and not event)
    return {"aspect": aspect, "start": start, "end": end, "during": during, "planned": planned, "last_day": last_day}


def _period(text: str) -> Period | None:
    if not text:
        return None
    try:  # a time of day is cut off: calendar dates float, and an instant would not
        first, last = (parse_period(date.strip()[:10], "date") for date in (text.split("/")[0], text.split("/")[-1]))
    except InvalidInputError:
        raise UnusableError("a date is not in ISO form") from None
    if first == last:
        return first
    if last.end <= first.start:
        raise UnusableError("a range of dates runs backwards")
    days = (last.end - first.start).days
    precision = next((precision for most, precision in _RANGES if days <= most), "decade" if days > 3000 else "year")
    return Period(start=first.start, end=last.end, precision=precision)


def _granted(mention: Mention, catalogue: Catalogue, span: tuple[int, int]) -> list[Claim]:
    if not (mention.owner and mention.link):
        return []
    claim = Claim(
        subject=mention.owner,
        relation=mention.link,
        scope=mention.noun if mention.link == "has_contact" else "",
        object=mention,
        label=mention.noun,
        confidence=0.8,
        importance=catalogue.entry(mention.link).importance,
        inferred=True,
        span=span,
    )
    return [*_granted(mention.owner, catalogue, span), claim]
