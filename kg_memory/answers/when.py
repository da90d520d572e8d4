"""When, and how long. The date may be an event's, a value ("due on"), or an end of a lasting fact."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from kg_ingest.periods import Period
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.result import Result
from kg_memory.answers.select import Selector
from kg_memory.answers.spans import date_value, in_order, lasts, length, stated
from kg_memory.answers.vocabulary import ENDS, roots
from kg_memory.answers.wording import spoken_dates, spoken_length
from kg_memory.records import Edge

_TIME_IN_WORDS = re.compile(r"\d|(?:day|morning|noon|evening|night|weekend|ly)s?\b", re.IGNORECASE)


def when(reading: Reading, query: Query, findings: list[Finding], selector: Selector) -> Result:
    if _is_date_value(query, findings[0].edge):
        return _date_value(reading, query, findings, selector)
    if findings[0].edge.relation == "attribute" and query.asks == "when" and not query.change and query.tense != "past":
        return Result()
    if not (finding := _meant(reading, query, findings)):
        return Result()
    edge = finding.edge
    ending = _asks_for_end(query, edge)
    if query.asks == "duration":
        return _duration(reading, query, finding, ending)
    bound = edge.end if ending else edge.start
    if said := stated(bound):
        return Result.of([_trim(said.iso(), query.unit)], [finding])
    return Result(lead=f"I have not been told when, only that it was by {spoken_dates(bound.iso())}." if bound else "")


def date_of(query: Query, date: Period, edge: Edge) -> Result:
    return Result.of([_trim(date.iso(), query.unit)], [Finding.of(edge)])


def _is_date_value(query: Query, edge: Edge) -> bool:
    """An attribute may be a time in words: a standup on "Tuesdays at 10"."""
    if edge.relation != "attribute":
        return edge.object_type == "date"
    in_words = edge.object_type == "value" and not query.change and bool(_TIME_IN_WORDS.search(edge.object))
    return query.asks == "when" and (edge.object_type == "date" or in_words)


def _date_value(reading: Reading, query: Query, findings: list[Finding], selector: Selector) -> Result:
    if not selector.anchor:
        order = "" if query.order in ("next", "last") else query.order
        meant = query.tense == "past" and query.says("supposed", "meant") and len(findings) > 1
        selector = Selector(reading, Query(tense="present", order=order or ("first" if meant else "")))
    picked = selector.pick(findings) or (in_order(findings)[-1:] if query.tense == "past" and query.looks_ahead else [])
    dated = [finding for finding in picked if finding.edge.object_type == "date" or query.unit != "year"]
    if not dated:
        return Result()
    if query.asks == "when":
        yearless = query.unit == "year" and not date_value(dated[-1].value)
        return Result() if yearless else Result.of([_trim(dated[-1].value, query.unit)], dated[-1:])
    day, today = date_value(dated[-1].value), Period.around(reading.now)
    if not day or not (query.says("ago", "since", "until") or query.tense == "perfect"):
        return Result()
    first, last = sorted((day, today), key=lambda period: period.start)
    return _length(first, last, query, dated[-1])


def _meant(reading: Reading, query: Query, findings: list[Finding]) -> Finding | None:
    """The one stretch of a timeline whose date is wanted."""
    ordered = in_order(findings)
    if not ordered and query.tense == "past" and query.looks_ahead:
        return next((finding for finding in findings if finding.edge.state == "cancelled"), None)
    if (limit := reading.view.as_of) and not query.at:
        ordered = [finding for finding in ordered if (finding.edge.valid_from or limit.start) < limit.end]
    planned = [finding for finding in ordered if finding.edge.status(reading.now) == "planned"]
    if query.tense in ("present", "future") and planned and query.change != "end" and query.asks == "when":
        ordered = planned[::-1]
    elif query.tense in ("past", "perfect") and not query.looks_ahead:
        ordered = [finding for finding in ordered if finding not in planned]
    elif query.looks_ahead and query.change != "end" and query.tense != "past":
        return None
    if query.at:
        ordered = [finding for finding in ordered if finding.edge.overlaps(query.at)] or ordered
    if query.change == "end" or (query.asks == "duration" and query.tense == "past") or query.order == "previous":
        ordered = [finding for finding in ordered if finding.edge.end] or ordered
    place = {"first": 0, "second": 1, "third": 2}.get(query.order, len(ordered) - 1)
    return ordered[place] if 0 <= place < len(ordered) else None


def _asks_for_end(query: Query, edge: Edge) -> bool:
    """To retire ends a job, and begins being retired."""
    if query.change != "end" or (edge.kind == "episodic" and not lasts(edge)):
        return False
    own = roots(f"{edge.relation.replace('_', ' ')} {edge.object}")
    return bool(stated(edge.end)) or not any(term.root in ENDS & own for term in query.terms)


def _duration(reading: Reading, query: Query, finding: Finding, ending: bool) -> Result:
    edge, view = finding.edge, reading.view
    today = view.as_of or Period.around(reading.now)
    over = edge.status(today.start if view.as_of else reading.now) == "past"
    start, end = stated(edge.start), stated(edge.end)
    if ending:
        return _length(end, today, query, finding) if over else Result()
    until_now = query.says("ago", "since") or (edge.kind == "episodic" and query.tense != "past")
    if over and not until_now:
        lasted = query.tense == "past" and (edge.kind != "episodic" or start != end)
        return _length(start, end, query, finding) if lasted else Result()
    if edge.status(reading.now) == "planned":
        return _length(today, start, query, finding) if query.says("until") else _length(start, end, query, finding)
    return _length(start, today, query, finding)


def _length(first: Period | None, last: Period | None, query: Query, finding: Finding) -> Result:
    found = length(first, last, query.unit) if first and last else None
    return Result.of([found], [finding], f"{spoken_length(found)}.") if found else Result()


def _trim(date: str, unit: str) -> str:
    return date[: {"year": 4, "month": 7}.get(unit)] if date_value(date) else date


def age(reading: Reading, birth: Result, selector: Selector) -> Result:
    """Whole years from a date of birth, if every day that it could be gives the same. A baby's age is a duration."""
    born = date_value(birth.values[0]) if birth.answered else None
    then = selector.period if selector.timed else Period.around(reading.now)
    if not born or not then or then.start < born.start:
        return Result()
    ages = {relativedelta(day, first).years for day in _first_and_last(then) for first in _first_and_last(born)}
    if len(ages) > 1:
        return Result()
    years, young = ages.pop(), length(born, then)
    value, lead = (young, spoken_length(young)) if young and not years else (str(years), str(years))
    return Result("answered", [value], birth.edges + selector.cited, f"{lead}.")


def _first_and_last(period: Period) -> tuple[datetime, datetime]:
    return period.start, max(period.start, period.end - timedelta(days=1))
