"""A named stretch of time that remembers how precisely it was named."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel

from kg_ingest.errors import InvalidInputError

Precision = Literal["decade", "year", "season", "month", "week", "day", "hour", "minute", "second"]
TimeLike = datetime | date | str

LENGTH: dict[Precision, relativedelta] = {
    "decade": relativedelta(years=10),
    "year": relativedelta(years=1),
    "season": relativedelta(months=3),
    "month": relativedelta(months=1),
    "week": relativedelta(weeks=1),
    "day": relativedelta(days=1),
    "hour": relativedelta(hours=1),
    "minute": relativedelta(minutes=1),
    "second": relativedelta(seconds=1),
}
TICK = timedelta(microseconds=1)
# Leaves room for calendar arithmetic on either side of any accepted time.
YEARS = range(100, 9000)
_COARSE = re.compile(r"(\d{4})(?:-(\d\d))?")
_ISO_WIDTH = {"year": 4, "season": 4, "month": 7, "week": 7, "day": 10, "hour": 16, "minute": 16, "second": 19}


class Period(BaseModel, frozen=True):
    """The half-open range `[start, end)`.

    Calendar dates float: 1 May is `05-01T00:00Z` wherever it was said, so that it prints as it was said.
    The range may be narrower than its precision: "late 2020" is part of a year, known to the year.
    """

    start: datetime
    end: datetime
    precision: Precision

    @classmethod
    def around(cls, moment: datetime | date, precision: Precision = "day") -> Period:
        """The calendar unit that holds `moment` on its own wall clock. Weeks start on Monday, seasons in March."""
        start = wall(moment).replace(microsecond=0)
        if precision in ("hour", "minute"):
            start = start.replace(second=0, minute=0 if precision == "hour" else start.minute)
        elif precision != "second":
            start = start.replace(hour=0, minute=0, second=0)
        if precision == "week":
            start -= timedelta(days=start.weekday())
        elif precision in ("month", "season"):
            start = start.replace(day=1) - relativedelta(months=start.month % 3 if precision == "season" else 0)
        elif precision in ("year", "decade"):
            start = start.replace(year=start.year - (start.year % 10 if precision == "decade" else 0), month=1, day=1)
        return cls(start=start, end=start + LENGTH[precision], precision=precision)

    @property
    def coarse(self) -> bool:
        """Whether this names more than one day."""
        return self.end - self.start > timedelta(days=1)

    def overlaps(self, other: Period) -> bool:
        return self.start < other.end and other.start < self.end

    def iso(self) -> str:
        """ISO text with no more precision than was said: a week prints as its month, a season as its year."""
        if self.precision == "decade":
            return f"{self.start.year}s"
        middle = self.start + (self.end - self.start) / 2 if self.coarse else self.start
        return middle.isoformat()[: _ISO_WIDTH[self.precision]]


def wall(moment: datetime | date) -> datetime:
    """The same wall-clock reading, labelled as UTC."""
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=UTC)
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)


def parse_period(value: TimeLike, name: str, zone: tzinfo = UTC) -> Period:
    """Read a caller's time at the precision given. An instant is converted to UTC; a date floats."""
    moment, precision = _parse(value, name)
    if precision == "second":
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    return Period.around(moment, precision)


def parse_moment(value: TimeLike, name: str, zone: tzinfo = UTC, *, last: bool = False) -> datetime:
    """Read a caller's time as an aware instant in its own offset, else in `zone`.

    A date stands for its first instant, or with `last` for its last.
    """
    moment, precision = _parse(value, name)
    if last and precision != "second":
        moment = moment + LENGTH[precision] - TICK
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _parse(value: TimeLike, name: str) -> tuple[datetime, Precision]:
    try:
        moment, precision = _read(value)
    except (ValueError, TypeError) as error:
        raise InvalidInputError(
            f"{name}: {value!r} is not a time. Use ISO form, such as 2019, 2019-03, 2019-03-14 or 2019-03-14T09:30Z."
        ) from error
    if moment.year not in YEARS:
        raise InvalidInputError(f"{name}: the year of {value!r} is outside {YEARS[0]} to {YEARS[-1]}.")
    return moment, precision


def _read(value: TimeLike) -> tuple[datetime, Precision]:
    if isinstance(value, datetime):
        return value, "second"
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day), "day"
    text = str.strip(value)
    if coarse := _COARSE.fullmatch(text):
        return datetime(int(coarse[1]), int(coarse[2] or 1), 1), "month" if coarse[2] else "year"
    return datetime.fromisoformat(text), "day" if len(text) <= 10 else "second"
