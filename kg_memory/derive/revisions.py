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
        if plans and _settle_plans(result, new, plans, exclusive):
            pass
        elif new.aspect is Aspect.NEVER and new.object:
            _retract(result, new, latest_stint)
        elif new.correction and new.object:
            _correct(result, new, latest_stint)
        else:
            result.standing.append(new)
        if plans or new.planned:
            plans = [old for old in result.standing if old.planned]
    return result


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
    return source.entry.model_copy(update={"observed_at": when.entry.observed_at})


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
    starts = [old for old in own if old.aspect in PRESENT and (old.aspect is Aspect.BEGAN or old.start)]
    if new.aspect is Aspect.CANCELLED or (new.aspect is Aspect.ENDED and _only_planned(result, starts, new)):
        if starts:
            _withdraw(result, Withdrawn("cancelled", starts, new), reopen=True)
        elif own:
            _withdraw(result, Withdrawn("cancelled", own, new), reopen=False, record=False)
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


def _only_planned(result: Revised, starts: list[Assertion], ending: Assertion) -> bool:
    """An ending that is said before the beginning was due calls the plan off."""
    begun = any(old.object == ending.object and old.aspect in PRESENT and not old.planned for old in result.standing)
    due = any(old.start and old.start.end <= ending.said for old in starts)
    return bool(starts) and ending.object is not None and not begun and not due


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
    """The old value still holds after the change was due, so the change did not happen."""
    if not any(old.object == new.object and old.aspect in PRESENT and not old.planned for old in result.standing):
        return
    for old in plans:
        if old.aspect is Aspect.BEGAN and exclusive and not (old.also or new.also) and old.object != new.object:
            if old.start and old.start.end <= new.said:
                _withdraw(result, Withdrawn("cancelled", [old], new), reopen=True)
        elif old.aspect is Aspect.ENDED and old.object == new.object and old.end and old.end.end <= new.said:
            _withdraw(result, Withdrawn("cancelled", [old], new), reopen=False, record=False)


def _withdraw(result: Revised, withdrawn: Withdrawn, *, reopen: bool, record: bool = True) -> None:
    """With `reopen`, the endings that the same claims gave to other values go too."""
    ids = {old.id for old in withdrawn.members}
    entries = {old.entry.id for old in withdrawn.members if reopen and old.aspect in POSITIVE}
    result.standing = [
        old
        for old in result.standing
        if old.id not in ids and not (old.entry.id in entries and old.aspect is Aspect.ENDED)
    ]
    if record:
        result.withdrawn.append(withdrawn)
