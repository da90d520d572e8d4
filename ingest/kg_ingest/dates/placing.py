"""Calendar arithmetic. A date as said is a `Place`: given an anchor and a direction, it finds its period."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from kg_ingest.dates.phrases import Tense
from kg_ingest.dates.vocabulary import Part
from kg_ingest.periods import LENGTH, TICK, Period, Precision

Place = Callable[[datetime, Tense], Period]
DAY = timedelta(days=1)


class NoSuchDateError(ValueError):
    """The words have the form of a date, but name none, or more than one."""


@dataclass(frozen=True)
class When:
    """A date that was read from the tokens up to `end`. Placing it raises if it does not exist."""

    end: int
    place: Place
    repeats: Precision | None = None  # "March" comes round every year; "March 2020" does not
    leads: frozenset[str] | None = None  # if it may be no date at all, the prepositions that remove the doubt
    nearest: Tense | None = None
    relative: bool = False
    has_date: bool = True
    closing: bool = False  # "the end of"
    side: int = 0  # -1 if counted back from another date, 1 if counted on

    def then(self, change: Callable[[Period], Period], end: int | None = None) -> When:
        return replace(self, end=end or self.end, place=lambda anchor, tense: change(self.place(anchor, tense)))


def fixed(end: int, make: Callable[[], Period], *, relative: bool = False) -> When:
    return When(end, lambda _anchor, _tense: make(), relative=relative)


def unreadable(end: int) -> When:
    """Uses up its tokens, so that no part of "03/04/2024" is read as a date of its own."""

    def refuse() -> Period:
        raise NoSuchDateError

    return fixed(end, refuse)


def repeating(end: int, every: Precision, inside: Callable[[datetime], Period]) -> When:
    """A date that comes round. `inside` gives its occurrence in the year, month, week or day that starts then."""

    def place(anchor: datetime, tense: Tense) -> Period:
        start, step = Period.around(anchor, every).start, 1 if tense == "future" else -1
        # Starts one turn early, since a winter reaches into the next year. 29 February can be eight years off.
        for turn in range(-1, 9):
            try:
                period = inside(start + LENGTH[every] * (turn * step))
            except ValueError:
                continue
            if period.end > anchor if tense == "future" else period.start <= anchor:
                return period
        raise NoSuchDateError

    return When(end, place, repeats=every, relative=True)


def on(year: int, month: int = 1, day: int = 1, precision: Precision = "day") -> Period:
    return Period.around(datetime(year, month, day, tzinfo=UTC), precision)


def stretch(start: datetime, length: relativedelta | timedelta, precision: Precision) -> Period:
    return Period(start=start, end=start + length, precision=precision)


def quarter(moment: datetime) -> Period:
    return stretch(on(moment.year, moment.month - (moment.month - 1) % 3).start, LENGTH["season"], "season")


def weekend(monday: datetime) -> Period:
    return stretch(monday + 5 * DAY, 2 * DAY, "week")


def holiday(rule: tuple[int, ...], year: int) -> Period:
    if len(rule) == 1:
        return Period.around(easter(year) + rule[0] * DAY)
    if len(rule) == 2:
        return on(year, rule[0], rule[1])
    return Period.around(nth_weekday(on(year, rule[0], precision="month"), rule[1], rule[2]).start + rule[3] * DAY)


def long_weekend(day: Period) -> Period:
    """The weekend nearest to a holiday, with the holiday."""
    days = weekend(Period.around(day.start - 2 * DAY, "week").start)
    return Period(start=min(days.start, day.start), end=max(days.end, day.end), precision="week")


def nth_weekday(period: Period, day: int, nth: int) -> Period:
    """The first, second... or, for -1, the last such weekday of a period."""
    origin = period.start if nth > 0 else period.end - DAY
    return require_inside(Period.around(origin + relativedelta(weekday=weekday(day, nth))), period)


def require_inside(inner: Period, outer: Period) -> Period:
    if not inner.overlaps(outer):
        raise NoSuchDateError
    return inner


def within(inner: When, outer: When, end: int) -> When:
    """ "March" of "last year", "Friday" of "next week"."""
    placed = outer.then(lambda period: require_inside(inner.place(period.start, "future"), period), end)
    return replace(placed, leads=None)


def step_from(when: When, now: datetime, steps: int) -> Period:
    """Count occurrences back or on from now, leaving out one that is under way: "two summers ago" is -2."""
    tense: Tense = "future" if steps > 0 else "past"
    period = when.place(now, tense)
    for _ in range(abs(steps) - (not period.start <= now < period.end)):
        period = when.place(period.end if steps > 0 else period.start - TICK, tense)
    return period


def narrow(period: Period, part: Part, today: Period) -> Period:
    """A third of a period, in whole years, months or days; or the part of it up to or from today."""
    if not period.coarse:
        return period
    if part in ("earlier", "later", "rest") and period.overlaps(today):
        start, end = (period.start, today.end) if part == "earlier" else (today.start, period.end)
        return Period(start=start, end=end, precision=period.precision)
    if part == "rest":
        return period
    days = (period.end - period.start).days
    unit: Precision = "year" if days > 1000 else "month" if days > 80 else "day"
    count = round(days / {"year": 365.25, "month": 30.4, "day": 1}[unit])
    third = 10 if period.precision == "month" and count > 27 else max(1, round(count / 3))
    second = 2 * third if third == 10 else max(third, count - third)
    first, last = (0, third) if part in ("early", "earlier") else (third, second) if part == "mid" else (second, count)
    if period.precision == "week" and count == 7 and last == count:
        first = 3  # for those who work, a week is late from Thursday
    if first == last:
        return period
    start, end = period.start + LENGTH[unit] * first, period.start + LENGTH[unit] * last
    return Period(start=start, end=end, precision=period.precision)
