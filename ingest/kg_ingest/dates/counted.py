"""Dates that are counted from the one before them in the text: "two years later", "in August that year"."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from dateutil.relativedelta import relativedelta

from kg_ingest.dates.context import LEADS
from kg_ingest.dates.phrases import Reading, TimePhrase
from kg_ingest.dates.vocabulary import NUMBERS
from kg_ingest.periods import YEARS, Period, Precision, wall

_COUNTED = re.compile(
    r"""(?ix)\b(?:(?P<lead>until|till|since)[ ])?(?:
    (?P<count>an?|[0-9]{1,2}|[a-z]+)[ ](?P<unit>year|month|week|day)s?[ ]
        (?:later|afterwards?|after[ ]that|(?P<back>earlier|before[ ]that))
    |(?:the[ ]following|the[ ]next)[ ](?P<next>year|month)|the[ ](?P<after>year|month)[ ]after(?:[ ]that|(?![ ]?\w))
    |(?:later[ ]|earlier[ ]|in[ ]|of[ ])?(?:that[ ]same|that|the[ ]same)[ ](?P<same>year|month)
    )\b"""
)
_FINER: tuple[Precision, ...] = ("year", "month", "week", "day")


def with_counted(text: str, phrases: list[TimePhrase], now: datetime) -> list[TimePhrase]:
    """The phrases and the counted dates, in order. Only a story of the past is followed."""
    found = list(phrases)
    for match in _COUNTED.finditer(text) if phrases else ():
        # "A year" by itself is read as a rate.
        found = (
            [one for one in found if one.role != "recurring" or one.start != match.start()] if match["back"] else found
        )
        earlier = [phrase for phrase in found if phrase.start < match.start()]
        later = found[len(earlier) :]
        if any(one.start < match.end() and match.start() < one.end for one in (*earlier[-1:], *later[:1])):
            continue
        named = earlier[-1] if earlier and earlier[-1].end + 1 == match.start() and not earlier[-1].has_year else None
        dated = [one for one in earlier if one is not named and one.past and one.has_date and one.role != "duration"]
        period = _counted(match, dated[-1].past) if dated and dated[-1].past and dated[-1].nearest == "past" else None
        if period is None or period.start > wall(now):
            continue
        if named and named.past and period.precision == "year" and named.role != "range":
            said = Reading(_in_year(named.past.first, period.start.year))
            earlier[-1] = replace(named, end=match.end(), past=said, future=said, nearest="past", has_year=True)
        else:
            lead, said = (match["lead"] or "").lower(), Reading(period)
            earlier.append(TimePhrase(match.start(), match.end(), LEADS.get(lead, "at"), lead, said, said))
        found = earlier + later
    return found


def _counted(match: re.Match[str], anchor: Reading) -> Period | None:
    """No finer than its unit, and none if the anchor is coarser: three weeks after 2019 is no date."""
    named = (match["unit"] or match["next"] or match["after"] or match["same"]).lower()
    unit, said = next(unit for unit in _FINER if unit == named), (match["count"] or "one").lower()
    count = 0 if match["same"] else int(said) if said.isdigit() else 1 if said in ("a", "an") else NUMBERS.get(said)
    base = anchor.first if match["back"] else anchor.last or anchor.first
    known = "year" if base.precision == "season" else base.precision
    if count is None or known not in _FINER[_FINER.index(unit) :]:
        return None
    length: dict[str, Any] = {f"{unit}s": -count if match["back"] else count}
    middle = base.start + (base.end - base.start) / 2
    moved = middle + relativedelta(**length) if middle.year - count in YEARS else None
    return Period.around(moved, unit) if moved else None


def _in_year(period: Period, year: int) -> Period:
    shift = relativedelta(years=year - period.start.year)
    return period.model_copy(update={"start": period.start + shift, "end": period.end + shift})
