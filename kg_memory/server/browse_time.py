"""An edge's history in the form that the page draws, so that no rule of time is written again in JavaScript."""

from __future__ import annotations

from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from kg_ingest.periods import Period, wall
from kg_memory.records import Bound, Edge

# "ahead": not yet, as far as is known. "unsure": it ended later, and nobody said when it began. "void": never true.
Look = Literal["ahead", "unsure", "open", "planned", "closed", "void"]
Shade = Literal["sure", "unsure", "fade-in", "fade-out", "planned", "event", "void"]

_DAY = timedelta(days=1)


class Phase(BaseModel):
    """How an edge looks from the day `since` until the next phase. The first phase has no beginning."""

    since: date | None
    look: Look


class Stretch(BaseModel):
    """One piece of a bar. With no `end` it runs on. A fade-in has no length: it marks where knowledge stops."""

    shade: Shade
    start: date
    end: date | None


def in_words(bound: Bound | None) -> str:
    if bound is None:
        return ""
    return bound.iso() if bound.basis == "stated" else f"some time by {bound.iso()}"


def phases(edge: Edge, now: datetime) -> list[Phase]:
    """Asks the edge itself about every day on which its answer could change."""
    today = wall(now).date()
    moments = [edge.first_said]
    for bound in filter(None, (edge.start, edge.end)):
        moments += [bound.at, bound.latest, *((bound.said.start, bound.said.end) if bound.said else ())]
    turns = {day + step * _DAY for day in (today, *(moment.date() for moment in moments)) for step in (-1, 0, 1)}
    found = [Phase(since=None, look=_look(edge, min(turns) - _DAY, now))]
    for day in sorted(turns):
        if (look := _look(edge, day, now)) != found[-1].look:
            found.append(Phase(since=day, look=look))
    return found


def _look(edge: Edge, day: date, now: datetime) -> Look:
    status, today = edge.status(now), wall(now).date()
    if edge.state != "held":
        if day < min(edge.first_said.date(), today):
            return "ahead"
        return "planned" if status == "planned" else "void"
    if day == today:
        return "closed" if status == "past" else "open" if status == "current" else "planned"
    if edge.overlaps(Period.around(day)):
        return "planned" if status in ("planned", "unconfirmed") else "open"
    if edge.start and day <= edge.start.at.date():
        # A plan is on the map from when it was made.
        return "planned" if edge.start.planned and day >= edge.first_said.date() else "ahead"
    return "closed" if edge.end and day >= edge.end.at.date() else "unsure"


def stretches(edge: Edge, now: datetime) -> list[Stretch]:
    """The edge as a bar, left to right. What is not known about a bound is drawn as not known."""
    start, end, status = edge.start, edge.end, edge.status(now)
    first = (start.at if start else end.at if end else edge.first_said).date()
    if status in ("retracted", "cancelled"):
        return [Stretch(shade="void", start=first, end=first)]
    last = max(end.at.date(), first) if end else None
    if edge.kind == "episodic":
        final = max(start.latest.date(), first) if start else first
        lead = [] if start and start.basis == "stated" else [Stretch(shade="fade-in", start=first, end=first)]
        return [*lead, Stretch(shade="event", start=first, end=max(final, last or final))]
    if status in ("planned", "unconfirmed"):
        return [Stretch(shade="planned", start=first, end=last)]

    found = []
    if start is None or start.basis != "stated":
        found.append(Stretch(shade="fade-in", start=first, end=first))
    elif (certain := min(start.latest.date(), last or date.max)) > first:
        found.append(Stretch(shade="unsure", start=first, end=certain))
        first = certain
    if start and end and end.basis != "stated":
        # It was last known to hold at its start, and known to be over by its end. The change lies between.
        return [*found, Stretch(shade="fade-out", start=first, end=last)]
    found.append(Stretch(shade="sure", start=first, end=last))
    if end and end.basis == "stated" and end.latest > end.at:
        found.append(Stretch(shade="unsure", start=end.at.date(), end=end.latest.date()))
    return found
