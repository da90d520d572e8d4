"""How the findings of one timeline lie in time, to each other and to a period."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from kg_ingest.errors import InvalidInputError
from kg_ingest.periods import Period, parse_period, wall
from kg_memory.answers.reading import Finding
from kg_memory.records import Bound, Edge

_BEGINNING, _END = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
# With only a stated end, a fact is taken to have held for about this long before it.
_RUN_UP = timedelta(days=550)


def in_order(findings: Sequence[Finding]) -> list[Finding]:
    """The ones that were ever true, earliest first."""
    real = [finding for finding in findings if finding.edge.state == "held" and not finding.edge.negated]
    if len({finding.edge.timeline for finding in real}) == 1:
        return sorted(real, key=lambda finding: finding.edge.order)
    return sorted(real, key=lambda finding: (finding.edge.valid_from or _BEGINNING, finding.edge.valid_to or _END))


def held_during(findings: Sequence[Finding], period: Period) -> list[Finding]:
    """Those known to have held at some time in the period."""
    ordered = in_order(findings)
    found = [finding for finding in ordered if _covers(finding.edge, period)]
    if found:
        return found
    for before, finding in zip([None, *ordered], ordered, strict=False):
        edge = finding.edge
        if (edge.start is None or edge.start.basis != "stated") and edge.kind != "episodic":
            reach = edge.start or (edge.end if edge.end and edge.end.basis == "stated" else None)
            clear = before is None or (
                before.edge.end is not None and before.edge.end.at <= period.start and edge.start is None
            )
            run_up = _RUN_UP if edge.start is None else timedelta(0)
            if reach and clear and (reach.at - run_up < period.end or before is not None) and period.start < reach.at:
                return [finding]
    return []


def _covers(edge: Edge, period: Period) -> bool:
    if not edge.overlaps(period):
        return False
    if edge.witnessed or edge.start is None or (edge.end and edge.end.basis == "stated") or edge.succeeded:
        return True
    return period.start < edge.start.latest + timedelta(days=1)  # told only in the past tense, and with no end


def extent(edge: Edge, now: datetime, change: str) -> Period | None:
    """The time that an anchor stands for: the moment of a change, or the inside of a stretch."""
    start, end = edge.start, edge.end
    if edge.object_type == "date":
        return date_value(edge.object)
    if change == "end" and edge.kind != "episodic":
        return end.said if end and end.said else Period.around(end.at) if end else None
    if edge.kind == "episodic" or change == "start":
        return start.said or Period.around(start.at) if start else None
    if start is None:
        return (
            end.said.model_copy(update={"start": end.said.start - timedelta(days=1), "end": end.said.start})
            if end and end.said
            else None
        )
    first, last = start.latest, end.at if end else wall(now)
    if first >= last:
        first, last = start.at, max(last, start.at + timedelta(days=1))
    return Period(start=first, end=last, precision="day")


def date_value(text: str) -> Period | None:
    """A value that is a date with its year."""
    try:
        return parse_period(text, "date")
    except InvalidInputError:
        return None


def stated(bound: Bound | None) -> Period | None:
    return bound.said if bound and bound.basis == "stated" else None


def lasts(edge: Edge) -> bool:
    """Whether an event has an end of its own, as a trip has and a purchase has not."""
    return bool(edge.start and edge.end and edge.start.iso() != edge.end.iso())


def share(edge: Edge, period: Period) -> float:
    """How much of the period the edge certainly covers."""
    start = max(edge.start.latest if edge.start else period.start, period.start)
    end = min(edge.end.at if edge.end else period.end, period.end)
    return (end - start) / (period.end - period.start)


def length(start: Period, end: Period, unit: str = "") -> str | None:
    """An ISO 8601 duration in the largest whole unit, no finer than its ends are known."""
    if end.start < start.start and not end.overlaps(start):
        return None
    widths = [len(period.iso()) for period in (start, end)]
    first, last = (_midpoint(period) for period in (start, end))
    if min(widths) <= 5:
        return f"P{last.year - first.year}Y" if last.year > first.year else None
    gap = (
        relativedelta(last, first)
        if min(widths) > 7
        else relativedelta(last.replace(day=1).date(), first.replace(day=1).date())
    )
    days = (last - first).days
    if unit == "days" and min(widths) > 7:
        return f"P{days}D"
    if gap.years and unit != "months":
        return f"P{gap.years}Y"
    if gap.years or (gap.months and unit != "weeks"):
        return f"P{12 * gap.years + gap.months}M"
    return f"P{days // 7}W" if days >= 7 else f"P{days}D" if min(widths) > 7 else None


def _midpoint(period: Period) -> datetime:
    return period.start + (period.end - period.start) / 2 if period.coarse else period.start
