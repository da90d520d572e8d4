"""Where on the axis of valid time each assertion has something to say."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from kg_ingest.claims import Aspect
from kg_ingest.periods import Period
from kg_memory.derive.assertions import Assertion
from kg_memory.records import Bound


class Sign(Enum):
    STARTS = auto()
    SEEN = auto()  # it held here, and may have begun earlier
    ENDS = auto()
    FADES = auto()  # it was told in the past tense: over by now, unless it has been told in the present too
    DENIED = auto()


@dataclass(slots=True)
class Mark:
    """`place` sorts marks. It starts with the time; at one time stated dates come first, then the order of saying."""

    sign: Sign
    assertion: Assertion
    place: tuple[datetime, int, int, int]
    period: Period | None = None
    floor: datetime | None = None  # a coarse date, narrowed by what else was said

    def bound(self) -> Bound:
        assertion, period = self.assertion, self.period
        told = assertion.entry.observed_at
        if period is None:
            day = Period.around(self.place[0]).start
            return Bound(at=day, latest=day, effective=min(day, told), precision="day", basis="known_by")
        at = self.floor or period.start
        latest = period.end if period.coarse else at
        if self.sign is Sign.ENDS and assertion.last_day:
            at = latest = period.end
        # A date wholly ahead is a plan even so: the end of a stay whose start has been confirmed.
        planned = (assertion.planned and period.end > assertion.said) or period.start > max(assertion.said, told)
        return Bound(
            at=at,
            latest=latest,
            effective=period.end if planned else min(at, told),
            precision=period.precision,
            basis="known_by" if self.sign is Sign.SEEN else "stated",
            said=period,
            planned=planned,
        )


def known_by(assertion: Assertion) -> Bound:
    """A bound with no date of its own: the day on which this was said."""
    return Mark(Sign.SEEN, assertion, (assertion.said, 0, 0, 0)).bound()


def lay_out(assertions: Sequence[Assertion], exclusive: bool) -> list[Mark]:
    """The marks of one timeline, in the order of valid time. `assertions` come in the order of saying."""
    marks: list[Mark] = []
    clock: datetime | None = None
    for turn, assertion in enumerate(sorted(assertions, key=lambda a: a.entry.observed_at)):
        clock = max(clock, assertion.said) if clock else assertion.said  # a traveller's wall clock can run backwards
        marks += _marks(assertion, turn, clock)
    marks.sort(key=_place)
    times, fixed = [mark.place[0] for mark in marks], list(marks)
    for sign in (Sign.ENDS, Sign.STARTS, Sign.ENDS):
        for mark in marks:
            if mark.sign is sign and mark.period:
                within = fixed[bisect_left(times, mark.period.start) : bisect_left(times, mark.period.end)]
                _narrow(mark, within, exclusive)
    return sorted(marks, key=_place)


def _place(mark: Mark) -> tuple[datetime, int, int, int]:
    return mark.place


def _marks(assertion: Assertion, turn: int, said: datetime) -> Iterator[Mark]:
    def stated(sign: Sign, period: Period) -> Mark:
        time = period.end if sign is Sign.ENDS and assertion.last_day else period.start
        return Mark(sign, assertion, (time, 0 if sign is Sign.ENDS else 1, turn, 0), period)

    def now(sign: Sign) -> Mark:
        return Mark(sign, assertion, (said, 2, turn, 0))

    aspect, start, end = assertion.aspect, assertion.start, assertion.end
    if aspect in (Aspect.DENIED, Aspect.NEVER):
        yield now(Sign.DENIED)
        return
    if aspect is Aspect.CANCELLED:
        return
    dated = start or assertion.during
    if start:
        yield stated(Sign.STARTS, start)
    if assertion.during:
        yield stated(Sign.SEEN, assertion.during)
    holds_now = aspect is Aspect.HOLDS and not (start and start.start > said) and not (end and end.end <= said)
    just_began = aspect is Aspect.BEGAN and not (dated or end or assertion.planned or assertion.before)
    if holds_now or just_began:
        yield now(Sign.SEEN)
    if end:
        yield stated(Sign.ENDS, end)
    elif aspect is Aspect.FORMER or (aspect is Aspect.ENDED and not assertion.planned):
        yield now(Sign.ENDS)
    elif aspect is Aspect.HELD and dated:
        yield now(Sign.FADES)


def _narrow(mark: Mark, within: list[Mark], exclusive: bool) -> None:
    """Move a dated change past whatever shows that, within its period, it had not happened yet."""
    value, turn, period = mark.assertion.object, mark.place[2], mark.period
    assert period
    for other in within:
        if other is mark or other.place[0] >= period.end:  # narrowing may have moved it out
            continue
        same = value is None or other.assertion.object == value
        if mark.sign is Sign.ENDS:
            later = same and other.sign in (Sign.STARTS, Sign.SEEN) and _precedes(other, mark)
        elif same and other.sign is Sign.SEEN:
            break
        elif same:
            later = other.sign is Sign.ENDS and other.place[2] < turn  # left and came back within the period
        else:
            rival = exclusive and not (mark.assertion.also or other.assertion.also)
            later = rival and _comes_first(other, mark)
        if later and other.place >= mark.place:
            mark.place = (*other.place[:3], other.place[3] + 1)
            day = Period.around(other.place[0])
            floor = other.floor or (other.place[0] if other.period else day.end)
            mark.floor = max(floor if floor < period.end else day.start, period.start)


def _precedes(beginning: Mark, ending: Mark) -> bool:
    """Whether a sign of life within the period of an ending belongs to the stretch that ends there."""
    if beginning.assertion is ending.assertion:
        return True
    if ending.assertion.object is None and beginning.assertion.entry.episode_id == ending.assertion.entry.episode_id:
        return beginning.assertion.turn < ending.assertion.turn  # "quit my job, and started at Acme on Monday"
    own_start = ending.assertion.start is not None
    return not (own_start and beginning.sign is Sign.STARTS) and (
        beginning.assertion.turn < ending.assertion.turn or ending.assertion.planned or beginning.period is not None
    )


def _comes_first(other: Mark, start: Mark) -> bool:
    """Whether another value's mark within the period of a start lies before that start."""
    mine, theirs, period = start.assertion, other.assertion, start.period
    assert period
    if other.sign is Sign.SEEN and other.period is None:
        return True
    if mine.before == theirs.object or theirs.after == mine.object:
        return False
    ends_here = mine.end is not None and mine.end.start < period.end
    if other.sign is Sign.ENDS:
        began_here = theirs.start is not None and theirs.start.start >= period.start
        return not (ends_here and began_here and theirs.turn > mine.turn)
    if other.sign is Sign.STARTS and not ends_here:
        return theirs.turn < mine.turn or (theirs.end is not None and theirs.end.start < period.end)
    return False
