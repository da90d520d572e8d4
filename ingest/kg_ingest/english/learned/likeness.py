"""Whether a claim of the rules and one of the labeller say the same, and the one claim that they then make."""

from __future__ import annotations

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.passage import overlap
from kg_ingest.english.learned.values import DATED, LINKS, OPEN
from kg_ingest.english.lexicon import role_of
from kg_ingest.labeller import Label
from kg_ingest.words import stems

PRESENT = (Aspect.HOLDS, Aspect.BEGAN)
_POSITIVE = (*PRESENT, Aspect.HELD)
_ALIKE = (
    PRESENT,
    (Aspect.HELD, Aspect.FORMER),
    (Aspect.DENIED, Aspect.NEVER, Aspect.CANCELLED),
    (Aspect.ENDED, Aspect.DENIED),
)
LIFE_EVENTS = ("meet", "marry", "engage", "bear", "die", "graduate", "retire")
TIMES = ("aspect", "start", "end", "during", "last_day", "planned")


def has_value(claim: Claim, label: Label, claimer: Claimer) -> bool:
    """Whether the claim is about the words that the label marks."""
    assert label.value
    passage, value = claimer.passage, claim.object
    here = claim.span is not None and overlap(claim.span, label.value)
    if "bare" in label.flags and label.mode == "off" and claim.aspect is Aspect.CANCELLED:
        return here
    if (
        label.relation in OPEN
        and value
        and value.type == "none"
        and not words_of(claim.subject).isdisjoint(stems(passage.said(label.value)))
    ):
        return True  # "my passport came"
    if "bare" in label.flags or value is None:
        return here and (claim.relation == label.relation or (label.relation in OPEN and claim.kind == "episodic"))
    if value.type == "date":
        time = passage.time(label.value)
        days = [day for said in (time.past, time.future) if said for day in (said.first, said.last)] if time else []
        return here and any(day and day.iso().endswith(value.text) for day in days)
    said = {*stems(passage.said(label.value)), *stems(passage.noun(label.value))}
    if value.link == label.relation and not value.name:  # "a dog", whose name comes later
        noun = passage.noun(label.roles.get("k"))
        role = role_of(noun) or (LINKS["has_partner"] if label.relation == "has_partner" else None)
        said.update(stems(f"{noun} {role.name if role else ''}"))
    twice = any(other is not label and said & set(stems(passage.said(other.value))) for other in claimer.labels)
    return (here or not twice) and bool(said & words_of(value))


def agrees(claim: Claim, learned: Claim, label: Label, catalogue: Catalogue) -> bool:
    catalogued = claim.relation in catalogue or claim.relation == "visit"
    if claim.aspect is learned.aspect is Aspect.CANCELLED:
        return True
    if label.relation in OPEN:
        return not catalogued or label.odds.get(claim.relation, 0) > 0.02 or claim.relation in DATED
    alike = (
        label.relation == "any"
        or claim.relation in (learned.relation, "")
        or {claim.relation, learned.relation} <= set(DATED)
        or ({claim.relation, learned.relation} <= LINKS.keys() and not is_role_in(claim, learned))
        or (claim.guessed and claim.aspect not in PRESENT)
    )
    way = claim.aspect is learned.aspect or any({claim.aspect, learned.aspect} <= set(ways) for ways in _ALIKE)
    way = way or (
        catalogue.entry(claim.relation).permanent and learned.aspect in _POSITIVE and claim.aspect in _POSITIVE
    )
    way = way or (bool(claim.start) and (claim.start, claim.end) == (learned.start, learned.end))
    anyone = not all(one.subject.speaker or one.subject.text for one in (claim, learned))
    whose = anyone or claim.subject.speaker == learned.subject.speaker
    return alike and way and whose and (claim.planned == learned.planned or bool(claim.start or claim.end))


def words_of(mention: Mention | None) -> set[str]:
    return set(stems(mention.text)) if mention else set()


def implies(claim: Claim, learned: Claim) -> bool:
    """Whether the rules' claim says it already: from its other end, by its verb, as an appointment, or as replaced."""
    if words_of(claim.subject) & words_of(learned.object) and words_of(claim.object) & words_of(learned.subject):
        return True
    if claim.kind == learned.kind == "episodic" and claim.span and learned.span:
        return overlap(claim.span, learned.span) and claim.cues[:1] == learned.cues[:1]
    if claim.relation in DATED and learned.kind == "episodic":
        return bool(words_of(claim.subject) & words_of(learned.object))
    ends = learned.aspect is Aspect.ENDED or (learned.aspect is Aspect.FORMER and claim.relation == learned.relation)
    return (ends or learned.aspect is Aspect.NEVER) and bool(words_of(claim.replaces) & words_of(learned.object))


def completed(claim: Claim, learned: Claim, *, sure: bool) -> Claim:
    """The rules' claim, with what only the labeller found."""
    taken = [name for name in ("replaces", "correction") if not getattr(claim, name)]
    ours, theirs = (bool(one.start) + bool(one.end) + bool(one.during) / 2 for one in (claim, learned))
    if (theirs and (not ours or (sure and (theirs > ours or claim.planned != learned.planned)))) or (
        sure and claim.relation == "visit" and learned.planned and not claim.planned
    ):
        taken += TIMES
    elif sure and claim.aspect is Aspect.HELD and learned.aspect is Aspect.HOLDS and claim.start and not claim.end:
        taken += ["aspect"]  # "had it since May"
    if not (claim.before or claim.after):
        taken += ["before", "after"]
    if learned.relation and not claim.relation and claim.aspect in PRESENT:
        taken += ["subject", "relation", "scope", "object", "label"]
    elif claim.relation == learned.relation and not claim.scope and (learned.scope or _is_free_rule(claim, learned)):
        taken += ["scope", "object", "near", "wording"] if claim.kind == "procedural" else ["scope", "object"]
    elif sure and claim.relation == learned.relation == "attribute" and learned.scope.endswith(f" {claim.scope}"):
        taken += ["scope"]
    elif claim.object and claim.object.link and not claim.object.name and learned.object and learned.object.link:
        taken += ["object"]
    elif sure and claim.relation in DATED and learned.relation in DATED:
        one, other = words_of(claim.subject), words_of(learned.subject)
        only_points = not other and "move" in learned.cues and claim.guessed
        only_points = only_points or (bool(other) and bool(one - other) and one - other <= set(stems("date thing")))
        only_points = only_points or bool(learned.subject.owner and not claim.subject.owner)
        taken += ["subject"] if only_points or (one & other and not (one <= other or other <= one)) else []
    elif sure and claim.relation == learned.relation and claim.relation not in ("", "instruction", *DATED):
        taken += ["object"] if words_of(claim.object) < words_of(learned.object) else []
        taken += ["near"] if not (claim.near or claim.instead) else []
    cues = tuple(dict.fromkeys(claim.cues + learned.cues))
    claim = claim.model_copy(update={name: getattr(learned, name) for name in taken} | {"cues": cues})
    details = tuple(
        one for one in claim.details if "object" not in taken or not set(stems(one[1])) <= words_of(claim.object)
    )
    return claim.model_copy(update={"details": details})


def _is_free_rule(claim: Claim, learned: Claim) -> bool:
    """Whether the rules have kept a whole request, where the label has the one value that takes another's place."""
    return claim.kind == "procedural" and bool(learned.replaces or learned.near)


def is_its_kind(claim: Claim, learned: Claim, label: Label, claimer: Claimer) -> bool:
    """Whether the rules have taken the noun for a second value: "got my first car! A Datsun"."""
    noun = set(stems(claimer.passage.said(label.roles.get("k"))))
    same = (claim.subject, claim.relation, claim.aspect) == (learned.subject, learned.relation, learned.aspect)
    bare = claim.object and not (claim.object.name or claim.object.link) and not (claim.start and not learned.start)
    return bool(same and bare and learned.object and learned.object.name and noun and noun <= words_of(claim.object))


def is_its_predecessor(claim: Claim, learned: Claim) -> bool:
    """Whether the rules' claim is only their guess at the end of what the label replaces: "dumped Cox for Zen"."""
    old = words_of(learned.replaces)
    amiss = claim.relation not in ("", learned.relation) or old < words_of(claim.object)
    return claim.aspect is Aspect.ENDED and not claim.end and bool(old) and old <= words_of(claim.object) and amiss


def is_replaced(claim: Claim, claimer: Claimer) -> bool:
    """Whether the rules have as present what a label says has just made way for something else."""
    gone = (
        claimer.passage.said(label.roles.get("old")) for label in claimer.labels if label.relation == claim.relation
    )
    return claim.aspect in PRESENT and any(words_of(claim.object) & set(stems(old)) for old in gone)


def is_role_in(claim: Claim, learned: Claim) -> bool:
    """Whether the claim only says who the label's value is: "my sister" in "I live with my sister"."""
    link = learned.object.link if learned.object else ""
    return bool(link) and learned.relation != claim.relation == link


def is_its_beginning(event: Claim, lasting: Claim) -> bool:
    """Whether an event of the rules is only how the fact began: "went over to the Everyman"."""
    dates = event.start is None or lasting.start in (None, event.start)
    return dates and lasting.aspect is Aspect.BEGAN and event.relation not in LIFE_EVENTS


def with_telling(lasting: Claim, event: Claim) -> Claim:
    told = {"start": lasting.start or event.start, "cues": tuple(dict.fromkeys(lasting.cues + event.cues))}
    return lasting.model_copy(update={**told, "details": tuple(one for one in event.details if one[0] == "from")})
