"""What a phrase takes for granted: "my sister Ana" says that there is one, even in a question."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import kind_named, role_of
from kg_ingest.english.mentions import is_former
from kg_ingest.english.readers.fitting import Fit, fit, rare_kind
from kg_ingest.english.readers.guards import is_away
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates, reading

_HOMES = frozenset(
    {"flat", "apartment", "house", "home", "place", "bed", "room", "studio", "condo", "kitchen", "garden", "balcony"}
)
_JOBS = frozenset(
    {
        "salary",
        "pay",
        "wage",
        "wages",
        "contract",
        "colleagues",
        "days",
        "job",
        "role",
        "position",
        "internship",
        "shift",
        "day",
        "week",
        "manager",
        "boss",
        "team",
        "colleague",
        "desk",
    }
)


def read_presupposed(clause: Clause) -> list[Claim]:
    claims: list[Claim] = []
    for top in clause.frame.every_phrase():
        for member in top.expanded():
            phrase: Phrase | None = member
            while phrase and not phrase.pronoun:
                claims[:0] = _taken_for_granted(phrase, clause)
                phrase = phrase.owner
    return [*claims, *_workplace(clause), *_home(clause), *_standing(clause)]


def _taken_for_granted(phrase: Phrase, clause: Clause) -> Iterator[Claim]:
    value = clause.mention(phrase)
    holder = phrase.owner or (phrase.group.owner if phrase.group else None)
    owner = clause.mention(holder) if holder else None
    if (
        value is None
        or phrase.determiner == "no"
        or {"favourite", "future", "dream", "ideal", "next", "potential"} & set(phrase.lowers)
    ):
        return
    aspect = (
        Aspect.FORMER
        if is_former(phrase)
        and value.type != "pet"
        and not (value.link == "has_child" or ("friend" in value.noun and value.link == "has_friend"))
        else Aspect.HOLDS
    )
    fields = {"aspect": aspect, "inferred": True, "confidence": 0.8, "span": (phrase.start, phrase.end)}
    kind = (
        phrase.kind or (phrase.alias.kind if phrase.alias else None) or (rare_kind(phrase) if phrase.is_name else None)
    )
    if value.link and value.owner:
        known = (
            owner is not None
            or (value.name and (phrase.determiner in ("", "the") or value.type == "pet"))
            or (phrase.bare and phrase in clause.frame.subjects and value.link != "has_child")
        )
        notable = value.name or value.link not in ("has_friend", "has_colleague", "has_contact")
        if (
            value.link == "has_contact"
            and owner is None
            and (phrase.plural or any(word.lemma != word.lower for word in phrase.words))
        ):
            return  # "authors Celeste Ng and Lauren Groff"
        if value.link == "has_contact" and owner is None and phrase.determiner == "the" and not role_of(value.noun):
            return  # "the director Lulu Wang"
        if holder and holder.pronoun == "their" and not value.name:
            return
        if known and notable and (value.name or not phrase.plural) and value.owner.type in ("person", "pet", ""):
            scope = value.noun if value.link == "has_contact" else ""
            entry = clause.catalogue.entry(value.link)
            yield Claim(
                subject=value.owner,
                relation=value.link,
                object=value,
                scope=scope,
                label=value.noun,
                importance=entry.importance,
                **fields,
            )
    elif (phrase.group and kind and kind.name in ("client", "project")) or (
        owner and phrase.alias and phrase.head in ("employer", "client")
    ):
        relation = kind.relation if kind and kind.relation else "works_at"
        typed = clause.mention(phrase, clause.catalogue.entry(relation).type)
        yield Claim(subject=owner or SPEAKER, relation=relation, object=typed, **fields)
    elif owner and kind and kind.type in ("business", "club") and phrase.alias and value.name:
        relation = "runs" if kind.type == "business" else "member_of"
        yield Claim(subject=owner, relation=relation, object=value, **fields)
    elif owner and phrase.head == "allergy" and len(phrase.core) > 1:
        cause = Mention(noun=spelled(phrase.core[:-1]).lower(), type="allergen")
        yield Claim(subject=owner, relation="allergic_to", object=cause, importance=1.0, **fields)
    elif (
        owner
        and kind
        and kind.relation
        and (
            (
                value.name
                and kind.brands
                and (phrase.alias or not kind_named(phrase.lowers[-1]) or kind.relation == "owns")
            )
            or (kind.type in ("condition", "medicine") and not phrase.plural and kind.name != phrase.head)
        )
    ):
        if (typed := clause.mention(phrase, kind.type)) and owner.type in ("person", ""):
            importance = clause.catalogue.entry(kind.relation).importance
            yield Claim(
                subject=owner, relation=kind.relation, scope=kind.scope, object=typed, importance=importance, **fields
            )


def _workplace(clause: Clause) -> Iterator[Claim]:
    """As in "My job at Fernwick", "first day at Fernwick", "my last day at Fernwick was Friday"."""
    frame = clause.frame
    pairs = [(subject, *pair) for subject in frame.subjects for pair in subject.attached[:1]]
    pairs += [
        (a.phrases[-1], b.preposition, b.phrases[0])
        for a, b in zip(frame.arguments, frame.arguments[1:], strict=False)
        if a.phrases and b.phrases
    ]
    for noun, preposition, firm in pairs:
        words = set(noun.lowers)
        ordinal = bool(words & {"first", "1st", "2nd", "3rd", "second", "third", "last", "final", "one", "1", "new"})
        counted = bool(words & {"day", "week", "shift"})
        if (
            preposition not in ("at", "with")
            or not words & _JOBS
            or firm.head == "work"
            or not (ordinal or "shift" in words if counted else noun.owner or "new" in words or noun.bare)
        ):
            continue
        owner = clause.mention(noun.owner) if noun.owner else SPEAKER
        if owner is None or (
            fit(firm, "organization", clause.discourse) is not Fit.EVIDENT
            and not (firm.bare and counted and not firm.kind)
        ):
            continue
        said = next(
            (
                found.first
                for phrase in dates(frame)
                if phrase.role == "at" and (found := reading(phrase, frame, "state"))
            ),
            None,
        )
        ahead = bool(said and said.start.date() > clause.now.date())
        when: dict[str, object] = {"inferred": True}
        if counted and words & {"last", "final"}:
            when = {"aspect": Aspect.ENDED, "end": said, "last_day": bool(said and not said.coarse), "planned": ahead}
        elif (is_former(noun) and not counted) or (frame.tense == "past" and not counted):
            when = {"aspect": Aspect.HELD}
        elif said and words & {"first", "1st", "one", "1", "new"}:
            when = {"aspect": Aspect.BEGAN, "start": said, "planned": ahead}
        elif counted:
            when = {}
        relation = (
            "studies_at" if firm.kind and firm.kind.type == "school" and not words & {"job", "role"} else "works_at"
        )
        fields = {
            "subject": owner,
            "relation": relation,
            "object": clause.mention(firm, "organization"),
            "importance": 0.8,
            "confidence": 0.8,
        }
        yield Claim.model_validate({**fields, "span": (noun.start, firm.end), **when})


def _home(clause: Clause) -> Iterator[Claim]:
    """As in "my flat in Leeds" and "here in Leeds"."""
    frame = clause.frame
    pairs = [(subject, other) for subject in frame.subjects for word, other in subject.attached[:1] if word == "in"]
    filled = [argument for argument in frame.arguments if argument.phrases]
    pairs += [(a.phrases[-1], b.phrases[0]) for a, b in pairwise(filled) if b.preposition == "in"]
    places = [
        place
        for noun, place in pairs
        if noun.head in _HOMES and noun.owner and noun.owner.pronoun in ("my", "our") and not is_former(noun)
    ]
    if "here in" in " ".join(clause.words) and "here" in frame.adverbs and not is_away(clause):
        places += frame.after("in")
    for place in places[:1] if frame.tense != "past" and not frame.does("drop") else ():
        if fit(place, "place", clause.discourse) is Fit.EVIDENT:
            value, span = clause.mention(place, "place"), (place.start, place.end)
            yield Claim(relation="lives_in", object=value, inferred=True, confidence=0.7, importance=0.8, span=span)


def _standing(clause: Clause) -> Iterator[Claim]:
    """As in "as a vegan, what should I order?"."""
    frame = clause.frame
    leads = clause.words[:2] in (["as", "a"], ["as", "an"]) and frame.previous is None and "i" in clause.words
    for phrase in frame.after("as")[:1] if leads and frame.tense != "past" else ():
        kind = phrase.kind
        if kind and kind.type in ("diet", "occupation", "condition") and (value := clause.mention(phrase, kind.type)):
            importance, span = clause.catalogue.entry(kind.relation).importance, (phrase.start, phrase.end)
            yield Claim(
                relation=kind.relation, scope=kind.scope, object=value, inferred=True, importance=importance, span=span
            )
