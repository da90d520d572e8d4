"""The rules of time: one timeline's assertions in, its stretches out, in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from typing import Literal

from kg_ingest.claims import Aspect
from kg_ingest.periods import Period
from kg_memory.derive.assertions import POSITIVE, PRESENT, Assertion
from kg_memory.derive.marks import Mark, Sign, known_by, lay_out
from kg_memory.derive.revisions import Withdrawn, revise
from kg_memory.records import Bound


@dataclass(eq=False)
class Stint:
    """One value for one stretch of time."""

    object: str | None
    members: list[Assertion] = field(default_factory=list)
    start: Bound | None = None
    end: Bound | None = None
    state: Literal["held", "intended", "cancelled", "retracted"] = "held"
    negated: bool = False
    also: bool = False
    placed: bool = True
    succeeded: bool = False
    closed_by: Assertion | None = None

    def join(self, assertion: Assertion) -> None:
        if not self.members or self.members[-1] is not assertion:
            self.members.append(assertion)

    @property
    def witnessed(self) -> bool:
        return any(member.aspect in PRESENT for member in self.members)


def stints(assertions: Sequence[Assertion], *, exclusive: bool, events: bool = False) -> list[Stint]:
    """`assertions` come in the order of saying. On an `exclusive` timeline a new value closes the old one."""

    def arrange(standing: list[Assertion]) -> list[Stint]:
        return _events(standing) if events else _Sweep(exclusive).run(standing)

    def latest_stint(standing: list[Assertion], value: str) -> list[Assertion]:
        found = [stint for stint in arrange(standing) if stint.object == value and not stint.negated]
        latest = max(found, key=lambda stint: max(member.turn for member in stint.members), default=None)
        return list({m.id: m for m in latest.members if m.object == value}.values()) if latest else []

    revised = revise(assertions, exclusive, latest_stint)
    found = arrange(revised.standing) + [_on_record(withdrawn, events) for withdrawn in revised.withdrawn]
    # Revising treats some words as said at another time. The record keeps when they really were.
    entries = {assertion.entry.id: assertion.entry for assertion in assertions}
    for stint in found:
        stint.members = [
            m if m.entry is (real := entries[m.entry.id]) else replace(m, entry=real) for m in stint.members
        ]
    return found


def _on_record(withdrawn: Withdrawn, events: bool) -> Stint:
    """A retracted or cancelled fact keeps the start that was claimed, and holds for no time at all."""
    claimed = _events(withdrawn.members) if events else _Sweep(exclusive=False).run(withdrawn.members)
    start = next((stint.start for stint in claimed if stint.start), None)
    end = start or known_by(withdrawn.by)
    members = [*withdrawn.members, withdrawn.by]
    value, negated = withdrawn.members[0].object, withdrawn.by.lifts
    return Stint(value, members, start, end, withdrawn.state, negated, closed_by=withdrawn.by)


class _Sweep:
    """Walks the marks in the order of valid time, then fits in what has no date."""

    def __init__(self, exclusive: bool) -> None:
        self._exclusive = exclusive
        self._stints: list[Stint] = []
        self._open: dict[str | None, Stint] = {}
        self._denials: dict[str | None, Stint] = {}
        self._last: dict[str | None, Stint] = {}

    def run(self, assertions: list[Assertion]) -> list[Stint]:
        marks = lay_out(assertions, self._exclusive)
        for mark in marks:
            if mark.sign in (Sign.STARTS, Sign.SEEN):
                self._hold(mark)
            elif mark.sign is Sign.DENIED:
                self._deny(mark)
            else:
                self._end(mark)
        marked = {mark.assertion.id for mark in marks}
        self._fit_undated([assertion for assertion in assertions if assertion.id not in marked])
        self._follow_links()
        if self._exclusive:
            self._keep_apart()
        return self._stints

    def _hold(self, mark: Mark) -> None:
        assertion = mark.assertion
        stint = self._open.get(assertion.object)
        if stint is None:
            stint = self._begin(Stint(assertion.object, start=mark.bound(), also=assertion.also))
            for value in (assertion.object, None):
                if denial := self._denials.pop(value, None):
                    denial.end, denial.closed_by = _not_before(mark.bound(), denial.start), assertion
            if (self._exclusive and not assertion.also) or assertion.instead:
                for rival in [other for other in self._open.values() if other is not stint]:
                    if not rival.also or assertion.instead:
                        stint.start = _not_before(stint.start or mark.bound(), rival.start)
                        self._close(rival, stint.start, assertion, succeeded=True)
        elif mark.sign is Sign.STARTS:
            self._date_again(stint, mark)
        stint.join(assertion)

    def _date_again(self, stint: Stint, mark: Mark) -> None:
        """A second date for one beginning wins if it is finer, or was said later. It never unseats a sighting."""
        old, new = stint.start.said if stint.start and stint.start.basis == "stated" else None, mark.period
        if old is None or new is None or any(m.said < new.start and not m.planned for m in stint.members):
            return
        closed = [other for other in self._stints if other.end is stint.start and other is not stint]
        if old.overlaps(new):
            wins = _finer(new, old)
        else:
            wins = not closed and all(m.turn < mark.assertion.turn for m in stint.members)
        if wins:
            stint.start = mark.bound()
            for other in closed:
                other.end = stint.start

    def _end(self, mark: Mark) -> None:
        assertion = mark.assertion
        if assertion.lifts:
            if denial := self._denials.pop(assertion.object, None):
                denial.end, denial.closed_by = _not_before(mark.bound(), denial.start), assertion
            return
        if assertion.object is None:
            ending = list(self._open.values())
        else:
            ending = [self._open[assertion.object]] if assertion.object in self._open else []
        for stint in ending:
            if mark.sign is Sign.ENDS or not stint.witnessed:
                stint.join(assertion)
                self._close(stint, mark.bound(), assertion)
        if not ending and assertion.object is not None and mark.sign is Sign.ENDS:
            self._end_what_is_not_open(mark)

    def _end_what_is_not_open(self, mark: Mark) -> None:
        assertion, bound = mark.assertion, mark.bound()
        last = self._last.get(assertion.object)
        if last is None:
            stint = Stint(assertion.object, [assertion], end=bound, also=assertion.also, closed_by=assertion)
            rivals = [other for other in self._open.values() if self._exclusive and not other.also]
            if assertion.aspect is Aspect.FORMER and not assertion.end:
                stint.placed = False
                self._stints.insert(0, stint)
            else:
                self._stints.insert(self._stints.index(rivals[0]) if rivals else len(self._stints), stint)
            self._last[stint.object] = stint
            return
        gap = max((stint.end for stint in self._stints if stint.end and not stint.negated), key=lambda end: end.at)
        if last.succeeded and assertion.start and not self._open and mark.period and gap.latest < bound.at:
            # Something else fell within a stated stretch, which goes on afterwards.
            start = gap.model_copy(update={"basis": "known_by"})
            self._close(self._begin(Stint(assertion.object, [assertion], start)), bound, assertion)
            return
        last.join(assertion)
        if mark.period and last.end and (last.succeeded or last.end.basis != "stated"):
            stated = {"said": mark.period, "basis": "stated", "precision": bound.precision}
            last.end = last.end.model_copy(update=stated)
        elif mark.period and last.end and last.end.said and last.end.said.overlaps(mark.period):
            last.end = _not_before(bound, last.start) if _finer(mark.period, last.end.said) else last.end

    def _deny(self, mark: Mark) -> None:
        assertion = mark.assertion
        value = assertion.object
        if (value in self._open) or (value is None and self._open):
            self._end(Mark(Sign.ENDS, assertion, mark.place))
        elif value is not None and value in self._last and assertion.aspect is Aspect.DENIED:
            self._last[value].join(assertion)
        elif value in self._denials:
            self._denials[value].join(assertion)
        else:
            self._denials[value] = Stint(value, [assertion], mark.bound(), negated=True)
            self._stints.append(self._denials[value])

    def _begin(self, stint: Stint) -> Stint:
        self._stints.append(stint)
        self._open[stint.object] = self._last[stint.object] = stint
        return stint

    def _close(self, stint: Stint, bound: Bound, by: Assertion, *, succeeded: bool = False) -> None:
        stint.end, stint.closed_by, stint.succeeded = _not_before(bound, stint.start), by, succeeded
        del self._open[stint.object]

    def _fit_undated(self, assertions: list[Assertion]) -> None:
        """The past that was told only in order, and plans with no date. No date is invented for them."""
        waiting = [assertion for assertion in assertions if assertion.object is not None]
        while waiting:
            # One that hangs on another undated value waits until that value has its place.
            linked = (a for a in waiting if (a.before or a.after) in self._last)
            unlinked = (a for a in waiting if not (a.before or a.after))
            ready = next(linked, None) or next(unlinked, waiting[-1])
            waiting.remove(ready)
            self._fit(ready)

    def _fit(self, assertion: Assertion) -> None:
        own = [stint for stint in self._stints if stint.object == assertion.object and not stint.negated]
        begun = [stint for stint in own if not stint.start or stint.start.at <= assertion.said]
        if assertion.planned or assertion.aspect not in POSITIVE:
            ahead = [stint for stint in own if not stint.end or assertion.aspect not in POSITIVE]
            if ahead:
                ahead[-1].join(assertion)
            elif assertion.aspect is not Aspect.ENDED:
                state: Literal["intended", "cancelled"] = "intended" if assertion.aspect in POSITIVE else "cancelled"
                self._stints.append(Stint(assertion.object, [assertion], state=state))
            return
        place = self._linked_place(assertion)
        beside = [stint for stint in own if place is not None and self._stints.index(stint) in (place - 1, place)]
        if beside or (place is None and own):
            (beside or begun or own)[-1].join(assertion)
            return
        linked = (one for one in self._stints if one.object in (assertion.before, assertion.after))
        placed = place is not None and any(one.placed for one in linked)
        stint = Stint(assertion.object, [assertion], end=known_by(assertion), also=assertion.also, placed=placed)
        self._stints.insert(place or 0, stint)
        self._last.setdefault(stint.object, stint)

    def _linked_place(self, assertion: Assertion) -> int | None:
        for value, offset in ((assertion.after, 1), (assertion.before, 0)):
            for place, stint in enumerate(self._stints):
                if value is not None and stint.object == value and not stint.negated:
                    return place + offset
        return None

    def _place_linked(self) -> None:
        """Each stretch with no place goes beside one that has its place, whichever of the two has the link."""
        held = [stint for stint in self._stints if not stint.negated]
        told = [member for stint in held for member in stint.members if member.object == stint.object]
        steps: list[tuple[str | None, str | None]] = [(one.object, one.before) for one in told if one.before]
        steps += [(one.after, one.object) for one in told if one.after]
        told_steps = set(steps)  # a step that was later told to have another within it is no longer one
        within = {(first, last) for first, middle in told_steps for other, last in told_steps if other == middle}
        steps = [step for step in steps if step not in within]
        linked = {value for step in steps for value in step}
        waiting = [stint for stint in held if stint.start is None and not stint.placed and stint.object in linked]
        while waiting:
            fixed = {stint.object: stint for stint in reversed(held) if stint not in waiting}
            moves = (
                (stint, fixed[other], offset)
                for stint in waiting
                for earlier, later in steps
                for own, other, offset in ((earlier, later, 0), (later, earlier, 1))
                if own == stint.object != other and other in fixed
            )
            stint, beside, offset = next(moves, (waiting[0], None, 0))
            waiting.remove(stint)
            if beside:
                self._stints.remove(stint)
                self._stints.insert(self._stints.index(beside) + offset, stint)
                stint.placed = True

    def _follow_links(self) -> None:
        """Order what only a link orders, and let two linked stretches share the date that one of them has."""
        self._place_linked()
        held = [stint for stint in self._stints if stint.state == "held" and not stint.negated]
        for earlier, later in pairwise(held):
            joined = any(m.before == later.object for m in earlier.members) or any(
                m.after == earlier.object for m in later.members
            )
            if not joined:
                continue
            earlier.placed = later.placed = True
            if earlier.end and earlier.end.basis == "stated" and not (later.start and later.start.basis == "stated"):
                later.start = earlier.end if not later.end or earlier.end.at <= later.end.at else later.start
            elif later.start and earlier.end and earlier.end.basis != "stated" and not earlier.witnessed:
                earlier.end, earlier.succeeded = _not_before(later.start, earlier.start), True

    def _keep_apart(self) -> None:
        """Whatever has no start of its own has ended by the time that the next value begins."""
        ceiling: Bound | None = None
        for stint in reversed(self._stints):
            if stint.state != "held" or stint.negated or stint.also:
                continue
            if ceiling and (stint.end is None or stint.end.at > ceiling.at):
                kept = stint.end if stint.end and stint.end.basis == "stated" else None
                update = {"said": kept.said, "basis": "stated"} if kept else {"basis": "known_by"}
                stint.end = ceiling.model_copy(update=update)
                if stint.start and stint.start.at > ceiling.at:
                    stint.start = stint.start.model_copy(update={"at": ceiling.at})
            ceiling = stint.start or (stint.end if stint.placed else ceiling)


def _finer(period: Period, than: Period) -> bool:
    return period.end - period.start < than.end - than.start


def _not_before(bound: Bound, floor: Bound | None) -> Bound:
    return bound if floor is None or bound.at >= floor.at else _moved(bound, floor.at)


def _moved(bound: Bound, at: datetime) -> Bound:
    return bound.model_copy(update={"at": at, "latest": max(bound.latest, at)})


def _events(assertions: list[Assertion]) -> list[Stint]:
    """One-off events. Tellings whose dates agree are one event; a telling with no date is the latest one."""
    found: list[tuple[Period | None, Stint]] = []
    for assertion in assertions:
        period = assertion.start or assertion.during or assertion.end
        denied = assertion.aspect in (Aspect.DENIED, Aspect.NEVER)
        if assertion.lifts:
            for _, stint in found:
                if stint.negated and stint.end is None:
                    stint.end, stint.closed_by = _not_before(known_by(assertion), stint.start), assertion
            continue
        same = [
            (place, known, stint)
            for place, (known, stint) in enumerate(found)
            if stint.object == assertion.object
            and stint.negated == denied
            and (known is None or period is None or known.overlaps(period))
        ]
        if same:
            place, known, stint = same[-1]
        elif assertion.aspect is Aspect.ENDED:
            continue
        else:
            place, known, stint = len(found), None, Stint(assertion.object, negated=denied)
            found.append((None, stint))
        stint.join(assertion)
        if period and (known is None or _finer(period, known)):
            found[place] = period, stint
            _date_event(stint, assertion, period)
        elif stint.start is None and assertion.aspect is Aspect.CANCELLED:
            stint.state = "cancelled"
        elif stint.start is None and assertion.planned:
            stint.state = "intended"
        elif stint.start is None:
            stint.state, stint.start = "held", known_by(assertion)
            stint.end = None if denied else _moved(stint.start, Period.around(assertion.said).end)
    return sorted((stint for _, stint in found), key=lambda s: (s.start is None, s.start.at if s.start else 0))


def _date_event(stint: Stint, assertion: Assertion, period: Period) -> None:
    last = assertion.end or period
    stint.state = "held"
    stint.start = Mark(Sign.STARTS, assertion, (period.start, 0, 0, 0), period).bound()
    end = Mark(Sign.ENDS, assertion, (last.start, 0, 0, 0), last).bound()
    stint.end = _moved(end, max(last.end, period.end))
