"""Dates as files spell them. The order of day and month comes from the whole file, or from the user."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal

from dateutil import parser

from kg_ingest.errors import InvalidInputError
from kg_ingest.periods import YEARS
from kg_ingest.readers.items import RecordError, shown

Order = Literal["dmy", "mdy", "ymd"]
Grain = Literal["year", "month", "day", "second"]

NUMERIC_DATE = r"(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d?)(?!\d)\.?"
_NUMERIC = re.compile(rf"(?<![\d:./-]){NUMERIC_DATE}")
_MONTH = re.compile(r"(\d{4})[./-](\d\d?)|(\d\d?)[./-](\d{4})")
_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_IDEOGRAPHS = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([\w ]+\)$|\[[\w/]+\]$")  # dateutil reads GMT+2 as -02:00
_TWO_DIGIT_YEAR = re.compile(r"(\d\d?)([ -])([^\W\d]{3,9})\.?\2'?(\d\d)(?![\d:])")
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_ZONES = {"EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "MDT": -6, "CET": 1, "CEST": 2, "UTC": 0, "GMT": 0, "Z": 0}


@dataclass(frozen=True)
class Written:
    """A date in figures whose year is not plainly first."""

    fields: tuple[int, int, int]
    separator: str
    text: str
    where: str

    def read(self, order: Order) -> date | None:
        year, month, day = (self.fields[order.index(letter)] for letter in "ymd")
        try:
            return date(full_year(year), month, day)
        except ValueError:
            return None


Decide = Callable[[list[Written]], Order]


def full_year(year: int) -> int:
    """Two digits name a year from ninety years ago to ten ahead."""
    latest = date.today().year + 10
    return year if year >= 100 else latest - (latest - year) % 100


def by_evidence(dates: list[Written]) -> Order:
    """The order that a day past the 12th shows. Nobody puts the month first between dots."""
    day_first = next((found for found in dates if found.read("dmy") and not found.read("mdy")), None)
    month_first = next((found for found in dates if found.read("mdy") and not found.read("dmy")), None)
    if day_first and month_first:
        raise InvalidInputError(
            f"{day_first.where}: {day_first.text} has the day first, but {month_first.text} ({month_first.where}) "
            "has the month first. Mend one, or pass --date-order dmy or --date-order mdy."
        )
    if month_first:
        return "mdy"
    doubtful = next((found for found in dates if found.read("dmy") != found.read("mdy")), None)
    if day_first or doubtful is None or doubtful.separator == ".":
        return "dmy"
    raise InvalidInputError(
        f"{doubtful.where}: {doubtful.text} could have the day or the month first, and no other date settles it. "
        "Pass --date-order dmy or --date-order mdy."
    )


class Dates:
    """Reads one file's dates. When the first needs an order, `survey` reads the file through with a collector."""

    def __init__(self, order: Order | None, survey: Callable[[Dates], None] | None) -> None:
        self.decide: Decide = by_evidence
        self._order, self._survey = order, survey
        self._seen: dict[str, list[Written]] = {}
        self._orders: dict[str, Order] = {}

    def moment(self, value: object, where: str) -> datetime:
        """An instant, naive where no offset is given. A date stands for its first instant."""
        return self.read(value, where)[0]

    def period(self, value: object, where: str) -> str:
        """ISO text at the precision written. Spreadsheets add a midnight that nobody meant."""
        moment, grain = self.read(value, where)
        if grain == "second" and moment.time() != time():
            return moment.isoformat()
        return moment.date().isoformat()[: {"year": 4, "month": 7}.get(grain, 10)]

    def read(self, value: object, where: str) -> tuple[datetime, Grain]:
        text = " ".join(str(value).split()).removeprefix("'")
        try:
            if len(text) > 80:
                raise ValueError(text)
            text = _IDEOGRAPHS.sub(r"\1-\2-\3 ", text)
            found = _figures(text) or _spelled(_NUMERIC.sub(lambda match: self._iso(match, where), text, 1))
            if found[0].year not in YEARS:
                raise ValueError(text)
        except InvalidInputError:
            raise
        except (ValueError, ArithmeticError, OSError) as error:
            raise RecordError(
                f"{shown(value)} is not a date that can be read. Write it as 2019, 2019-03, 2019-03-14 "
                "or 2019-03-14T09:30+01:00"
            ) from error
        return found

    def day(self, match: re.Match[str], where: str) -> date:
        """The date in a match of `NUMERIC_DATE`. Raises `ValueError` if there is no such day."""
        fields = int(match[1]), int(match[3]), int(match[4])
        if len(match[1]) == 4:
            return date(*fields)
        written = Written(fields, match[2], match[0], where)
        if self._order is None and self._survey is None:
            seen = self._seen.setdefault(written.separator, [])
            if not seen or seen[-1].fields != fields:
                seen.append(written)
            return date(2000, 1, 1)
        if found := written.read(self._order or self._settled(written)):
            return found
        raise ValueError(match[0])

    def _settled(self, written: Written) -> Order:
        if written.separator not in self._orders:
            if not self._seen and self._survey:
                collector = Dates(None, None)
                self._survey(collector)
                self._seen = collector._seen
            self._orders[written.separator] = self.decide(self._seen.get(written.separator, [written]))
        return self._orders[written.separator]

    def _iso(self, match: re.Match[str], where: str) -> str:
        return self.day(match, where).isoformat()


def _figures(text: str) -> tuple[datetime, Grain] | None:
    if (month := _MONTH.fullmatch(text)) and month[2] not in ("0", "00"):  # 2019.0 is a year saved as a number
        return datetime(int(month[1] or month[4]), int(month[2] or month[3]), 1), "month"
    if not (number := _NUMBER.fullmatch(text)):
        return None
    digits, amount = len(number[1]), float(text.replace(",", "."))
    if digits == 4 and amount.is_integer():
        return datetime(int(amount), 1, 1), "year"
    if digits == 5:
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(amount * 86400)), "second"
    if digits in (8, 14):
        return datetime.strptime(number[1].ljust(14, "0"), "%Y%m%d%H%M%S"), "second"
    if digits in (9, 10, 13, 16, 19):  # Unix time, from seconds to nanoseconds
        return datetime.fromtimestamp(amount / 10 ** max(digits - 10, 0), UTC), "second"
    raise ValueError(text)


@lru_cache(maxsize=1024)
def _spelled(text: str) -> tuple[datetime, Grain]:
    if re.match(r"\d{4}-\d\d-\d\d([T ]\d\d:|$)", text):
        try:
            return datetime.fromisoformat(text), "second" if len(text) > 10 else "day"
        except ValueError:
            pass  # "2019-03-14 09:30 PM" is dateutil's
    text = _NAMED_OFFSET.sub("", text)
    text = _TWO_DIGIT_YEAR.sub(lambda found: f"{found[1]} {found[3]} {full_year(int(found[4]))}", text)
    # What changes with the default was not written.
    one, other = (
        parser.parse(text, default=default, tzinfos=_offset) for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one.year != other.year or one.month != other.month or str(one.year) not in text:
        raise ValueError(text)
    if one.day != other.day:
        if re.search(r"(?<!\d)\d\d?(?!\d)", text.replace(str(one.year), "")) or one.day != 1:
            raise ValueError(text)
        return one, "month"
    return one, "second" if one.time() != time() else "day"


def _offset(name: str | None, seconds: int | None) -> int | None:
    """An abbreviation such as IST names several zones, and the host's own must not decide."""
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONES:
        raise ValueError(name)
    return _ZONES[name] * 3600
