"""A message's claims, read together: a step that one clause leaves open, another may date, follow or repeat."""

from __future__ import annotations

import re

from kg_ingest.claims import PRESENT_VALUE, Aspect, Claim
from kg_ingest.english.learned.passage import Passage

_PRESENT = (Aspect.HOLDS, Aspect.BEGAN)
_MEANWHILE = re.compile(
    r"(?i)\b(?:(?P<all>(?:all|during) (?:of )?(?:this|that|those) (?:time|years)|the (?:whole|entire) time|throughout)"
    r"|at th(?:e|at) (?:time|point)|back then|in those days)\b"
)
_UP_TO_NOW = re.compile(
    r"(?i)(?P<place>\b(?:until|till?|before|up to when) (?:i|we) (?:came|moved|got|arrived)"
    r"(?: (?:up|down|over|out))? here)"
    r"|\b(?:for|to) where i(?: am|['’]?m| work| live) now|\b(?:right|just) before my current \w+"
)
_SOLE = ("attribute", "due_on", "scheduled_for")
_ONWARD = re.compile(r"(?i)\b(then|(until|till?|when) (i|we)|from there)\b")


def settle_story(claims: list[Claim], passage: Passage) -> list[Claim]:
    text = passage.text
    told = [_meanwhile(_in_sequence(claim, claims, text), claims, text) for claim in claims]
    told = [_sole(_up_to_now(claim, told, passage)) for claim in told]
    return [
        claim
        for claim in told
        if not any(
            _announces(claim, other) or _is_region_of(claim, other, text)
            for other in told
            if other is not claim and _line(other) == _line(claim)
        )
    ]


def _line(claim: Claim) -> tuple[object, ...]:
    return claim.subject.speaker, claim.subject.text, claim.relation, claim.scope


def _in_sequence(claim: Claim, claims: list[Claim], text: str) -> Claim:
    """A step that a later one follows is over: "barista, then nurse". One after a dated step begins at its end."""
    if claim.aspect not in _PRESENT or claim.start or claim.object is None:
        return claim
    fellows = [other for other in claims if other.relation == claim.relation and other.object]
    if any(other.after == claim.object and not other.planned for other in fellows):
        return claim.model_copy(update={"aspect": Aspect.HELD})
    for other in reversed(fellows) if claim.aspect is Aspect.BEGAN and not claim.planned else ():
        over = (other.aspect is Aspect.HELD and other.start) or (other.aspect is not Aspect.ENDED and other.end)
        if over and not other.planned and _leads_to(other, claim, text):
            undated = {"aspect": Aspect.HELD, "after": other.object}
            return claim.model_copy(update={"start": other.end} if other.end else undated)
    return claim


def _meanwhile(claim: Claim, claims: list[Claim], text: str) -> Claim:
    """What held "at the time" has the time of the fact that was told before it."""
    if claim.aspect not in (Aspect.HELD, Aspect.FORMER) or claim.start or claim.end or claim.during or not claim.span:
        return claim
    told = [one for one in claims if one.span and one.span < claim.span and one.relation != claim.relation]
    last = next((one for one in reversed(told) if one.start or one.during), None)
    if last is None or last.span is None or last.planned:
        return claim
    found = _MEANWHILE.search(text, last.span[1], claim.span[1] + len(" the entire time"))
    if found and last.start and last.end and found["all"]:
        return claim.model_copy(update={"aspect": Aspect.HELD, "start": last.start, "end": last.end})
    return claim.model_copy(update={"aspect": Aspect.HELD, "during": last.during or last.start}) if found else claim


def _up_to_now(claim: Claim, claims: list[Claim], passage: Passage) -> Claim:
    """A step that lasted "until we came here in 2008" is the one before the present, and ends at that date."""
    found = _UP_TO_NOW.search(passage.text, claim.span[0]) if claim.span and claim.object else None
    if not found or not claim.span or claim.relation not in ("lives_in", "works_at") or claim.planned:
        return claim
    others = [
        one.span[0] for one in claims if one.span and one.relation == claim.relation and one.object != claim.object
    ]
    if (found["place"] and claim.relation != "lives_in") or any(claim.span[0] < at < found.end() for at in others):
        return claim
    time = next((word.time for word in passage.words if word.time and word.start == found.end() + 1), None)
    end = claim.end or (time.past.first if time and time.past and time.role == "at" else None)
    start = claim.start if claim.start != end else None
    aspect = Aspect.HELD if claim.aspect in _PRESENT or start or end else claim.aspect
    return claim.model_copy(update={"aspect": aspect, "start": start, "end": end, "before": PRESENT_VALUE})


def _sole(claim: Claim) -> Claim:
    """ "Also, I moved to Leeds" only goes on to more news."""
    sole = claim.relation in _SOLE or (claim.relation == "lives_in" and claim.aspect is Aspect.BEGAN)
    return claim.model_copy(update={"also": False}) if claim.also and sole else claim


def _leads_to(step: Claim, claim: Claim, text: str) -> bool:
    """By a link, or by words such as "until I got" or "then"."""
    assert step.object
    assert claim.object
    if (claim.after and claim.after.text == step.object.text) or (
        step.before and step.before.text == claim.object.text
    ):
        return True
    between = text[step.span[0] : claim.span[1]] if step.span and claim.span else ""
    return step.subject == claim.subject and bool(_ONWARD.search(between.rpartition(". ")[2]))


def _announces(claim: Claim, other: Claim) -> bool:
    """Whether the claim only leads up to the other: "changed gyms, now at Fitbox", "got the job! I start in June"."""
    if claim.object is None and claim.aspect is Aspect.ENDED and other.object and other.aspect in _PRESENT:
        alone = bool(claim.scope) and not (other.planned or other.also)
        return alone and other.start is not None and claim.end in (None, other.start)
    if claim.object is None and claim.aspect is Aspect.NEVER and other.correction and other.aspect in _PRESENT:
        return True  # "it is sesame, not egg; I have no allergy to that"
    if claim.object and other.object and other.object.name and claim.relation == "member_of" and not claim.object.name:
        return claim.aspect is other.aspect is Aspect.BEGAN and not claim.start  # "joined one more club, the Ramblers"
    if claim.aspect is Aspect.DENIED and other.correction and claim.object and other.replaces:
        return claim.object.text == other.replaces.text  # "Ana isn't my boss, it was Rui all along"
    same = claim.object is not None and claim.object == other.object and claim.aspect is other.aspect is Aspect.BEGAN
    return same and other.planned and bool(other.start) and not (claim.start or claim.replaces)


def _is_region_of(claim: Claim, other: Claim, text: str) -> bool:
    """ "In Ansan, in Korea" is one home."""
    if claim.relation != "lives_in" or not (claim.object and other.object) or claim.aspect is not other.aspect:
        return False
    return bool(re.search(rf"(?i){re.escape(other.object.text)},? in {re.escape(claim.object.text)}", text)) and not (
        claim.start or claim.end or claim.before or claim.after
    )
