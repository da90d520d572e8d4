"""What later words do to earlier ones: corrections, new dates, and plans that are confirmed or dropped."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kg_ingest.claims import Aspect
from kg_memory.derive.assertions import POSITIVE, PRESENT, Assertion
from kg_memory.records import Entry

LatestStint = Callable[[list[Assertion], str], list[Assertion]]


@dataclass
class Withdrawn:
    """Assertions that no longer count, and the one that withdrew them. They stay on record as one fact."""

    state: Literal["cancelled", "retracted"]
    members: list[Assertion]
    by: Assertion


@dataclass
class Revised:
    standing: list[Assertion] = field(default_factory=list)
    withdrawn: list[Withdrawn] = field(default_factory=list)


def revise(assertions: Sequence[Assertion], exclusive: bool, latest_stint: LatestStint) -> Revised:
    """Go through one timeline in the order in which it was said.

    `latest_stint` gives the assertions that make up the last stretch of a value.
    """
    result = Revised()
    plans: list[Assertion] = []
    for new in assertions:
        if not (plans and _settle_plans(result, new, plans, exclusive)):
            _take(result, new, latest_stint)
        if plans or new.planned:
            plans = [old for old in result.standing if old.planned]
    return result


def _take(result: Revised, new: Assertion, latest_stint: LatestStint) -> None:
    if new.lifts and new.aspect is Aspect.NEVER:
        denials = [old for old in result.standing if old.object == new.object and old.aspect not in POSITIVE]
        if denials:
            _withdraw(result, Withdrawn("retracted", denials, new), reopen=False)
    elif new.aspect is Aspect.NEVER and new.object:
        _retract(result, new, latest_stint)
    elif new.correction and new.object:
        _correct(result, new, latest_stint)
    else:
        result.standing.append(new)


def _retract(result: Revised, new: Assertion, latest_stint: LatestStint) -> None:
    """A correction takes back the last stretch of a value; "never" takes back all of them."""
    assert new.object
    wrong = [old for old in result.standing if old.object == new.object and old.aspect is not Aspect.NEVER]
    if new.correction:
        wrong = latest_stint(result.standing, new.object)
    if any(old.aspect in POSITIVE for old in wrong):
        _withdraw(result, Withdrawn("retracted", wrong, new), reopen=not new.replaces)
    elif earlier := next((w for w in result.withdrawn if w.by.object == new.object), None):
        earlier.members.append(new)
    elif not new.correction:
        result.standing.append(new)


def _correct(result: Revised, new: Assertion, latest_stint: LatestStint) -> None:
    """The right value takes over the dates of the wrong one, and the right date replaces the wrong one."""
    assert new.object
    last = result.withdrawn[-1] if result.withdrawn else None
    if last and last.by.entry.id == new.entry.id:
        heirs = [
            replace(old, id=f"{new.id}~c{n}", object=new.object, claim=new.claim, entry=_as_of(new, old))
            for n, old in enumerate(last.members)
        ]
        result.standing += heirs
        result.standing.sort(key=lambda assertion: assertion.entry.observed_at)
        if new.aspect is Aspect.HOLDS and not (new.start or new.end):  # it only names the value
            new = replace(new, aspect=Aspect.HELD)
    if new.start or new.end:
        for old in latest_stint(result.standing, new.object or ""):
            _redate(result, old, new)
    result.standing.append(new)


def _as_of(source: Assertion, when: Assertion) -> Entry:
    """The entry of `source`, as if it had been said when `when` was."""
    return source.entry.model_copy(update={"observed_at": when.entry.observed_at, "seq": when.entry.seq})


def _redate(result: Revised, old: Assertion, new: Assertion) -> None:
    """Move the dates of `old`, and with them the ending that the same claim gave the value before it."""
    for n, other in enumerate(result.standing):
        if other.id == old.id:
            start, end = other.start and (new.start or other.start), other.end and (new.end or other.end)
            result.standing[n] = replace(other, start=start, end=end, planned=other.planned and new.planned)
        elif other.entry.id == old.entry.id and other.aspect is Aspect.ENDED and new.start:
            result.standing[n] = replace(other, end=new.start, planned=other.planned and new.planned)


def _settle_plans(result: Revised, new: Assertion, plans: list[Assertion], exclusive: bool) -> bool:
    """Apply `new` to the plans that it speaks of. Returns whether it is used up by that."""
    own = [old for old in plans if new.object in (None, old.object) and old.entry.id != new.entry.id]
    starts = [old for old in own if _plans_a_start(old)]
    if new.aspect is Aspect.CANCELLED or (new.aspect is Aspect.ENDED and _only_planned(result, starts, new)):
        if starts:
            _withdraw(result, Withdrawn("cancelled", starts, new), reopen=True)
        else:
            _call_off_endings(result, own)
        return bool(own)
    if new.aspect in PRESENT:
        for old in starts:
            if new.start and new.aspect is Aspect.BEGAN:
                _redate(result, old, new)
            if not new.planned:
                _confirm(result, old, new)
    if new.end:
        for old in own:
            if old.end:
                _redate(result, old, replace(new, start=None))
    if new.aspect is Aspect.HOLDS and not new.planned and not new.start:
        _drop_lapsed(result, new, plans, exclusive)
    return False


def _plans_a_start(plan: Assertion) -> bool:
    """Of "I am in Oslo until June", only the ending is a plan."""
    if plan.aspect not in POSITIVE:
        return False
    if plan.start:
        return plan.end is None or plan.start.end > plan.said
    return plan.aspect is not Aspect.HOLDS


def _has_begun(result: Revised, value: str | None) -> bool:
    told = (old for old in result.standing if old.object == value and old.aspect in PRESENT)
    return any(not (old.planned and _plans_a_start(old)) for old in told)


def _call_off_endings(result: Revised, plans: list[Assertion]) -> None:
    """What was to end goes on, so an assertion that also says it holds keeps that part."""
    ids = {plan.id for plan in plans}
    result.standing = [
        replace(old, end=None, planned=False) if old.id in ids else old
        for old in result.standing
        if old.id not in ids or old.aspect in POSITIVE
    ]


def _only_planned(result: Revised, starts: list[Assertion], ending: Assertion) -> bool:
    """An ending that is said before the beginning was due calls the plan off."""
    due = any(old.start and old.start.end <= ending.said for old in starts)
    due = due or not {"complete", "finish"}.isdisjoint(ending.claim.cues)
    return bool(starts) and ending.object is not None and not _has_begun(result, ending.object) and not due


def _confirm(result: Revised, plan: Assertion, news: Assertion) -> None:
    for n, old in enumerate(result.standing):
        if old.entry.id != plan.entry.id:
            continue
        due = old.end if old.aspect is Aspect.ENDED else old.start
        if due and due.start <= news.said:
            result.standing[n] = replace(old, planned=False, entry=_as_of(old, news))
        else:  # it came early, or had no date: the news alone places it
            aspect = Aspect.HELD if old.aspect in PRESENT else Aspect.FORMER
            result.standing[n] = replace(old, planned=False, start=None, end=None, aspect=aspect)


def _drop_lapsed(result: Revised, new: Assertion, plans: list[Assertion], exclusive: bool) -> None:
    """The old value still holds after the change was due, or the speaker is staying: the change is off."""
    if not _has_begun(result, new.object):
        return
    for old in plans:
        if old.aspect is Aspect.BEGAN and exclusive and not (old.also or new.also) and old.object != new.object:
            stays = "stay" in new.claim.cues and not new.end and new.entry.episode_id != old.entry.episode_id
            if (stays or (old.start and old.start.end <= new.said)) and _plans_a_start(old):
                _withdraw(result, Withdrawn("cancelled", [old], new), reopen=True)
        elif not _plans_a_start(old) and old.object == new.object and old.end and old.end.end <= new.said:
            _call_off_endings(result, [old])


def _withdraw(result: Revised, withdrawn: Withdrawn, *, reopen: bool) -> None:
    """With `reopen`, the endings that the same claims gave to other values go too."""
    ids = {old.id for old in withdrawn.members}
    entries = {old.entry.id for old in withdrawn.members if reopen and old.aspect in POSITIVE}
    result.standing = [
        old
        for old in result.standing
        if old.id not in ids and not (old.entry.id in entries and old.aspect is Aspect.ENDED)
    ]
    result.withdrawn.append(withdrawn)
