"""Timelines drawn as bars on one axis. What is not known about a bound is drawn as not known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from kg_ingest.periods import TICK, Period
from kg_memory import Fact
from kg_memory.cli.output import console, say, text
from kg_memory.cli.render import fact_style, when

HELD, UNSURE, OPEN, EVENT, PLANNED, VOID = GLYPHS = "█░►◆·×"
_LEGEND = dict(zip(GLYPHS, ("held", "may have held", "still holds", "event", "planned", "never held"), strict=True))
_ASCII = str.maketrans(GLYPHS, "#~>*.x")
_FADE = 2  # cells that stand for "some time before"
_NAME_WIDTH, _LEAST_BAR, _LEAST_DATES = 20, 22, 18


@dataclass(frozen=True)
class Axis:
    """Leaves room for a fade on the left, and for an arrow on the right."""

    first: datetime
    last: datetime
    width: int

    @classmethod
    def over(cls, facts: Sequence[Fact], today: datetime, width: int) -> Axis:
        times = [today, *(time for fact in facts for time in (fact.valid_from, fact.valid_to) if time)]
        return cls(min(times), max(times), width)

    def cell(self, time: datetime) -> int:
        share = (min(time, self.last) - self.first) / max(self.last - self.first, TICK)
        return _FADE + round(max(share, 0) * (self.width - _FADE - 2))

    def scale(self) -> str:
        years = self.last - self.first > timedelta(days=3 * 365)
        first, last = (time.isoformat()[: 4 if years else 10] for time in (self.first, self.last))
        return first + last.rjust(self.width - len(first))


def bar(fact: Fact, axis: Axis, today: datetime) -> str:
    """One glyph for each cell of the axis."""
    cells = [" "] * axis.width

    def paint(glyph: str, start: int, stop: int) -> None:
        cells[start:stop] = glyph * (stop - start)

    tomorrow = axis.cell(today) + 1
    start = axis.cell(fact.valid_from) if fact.valid_from else axis.cell(fact.valid_to or today) - 1
    stop = max(axis.cell(fact.valid_to) if fact.valid_to else tomorrow, start + 1)
    if fact.status in ("retracted", "cancelled"):
        paint(VOID, start, start + 1)
    elif fact.status == "planned":
        paint(PLANNED, start, stop if fact.valid_to else axis.width)
    elif fact.kind == "episodic":
        paint(UNSURE, start if fact.valid_from_basis == "stated" else max(start - _FADE, 0), stop)
        paint(EVENT, (start + stop - 1) // 2, (start + stop + 1) // 2)
    else:
        paint(HELD if fact.valid_from and fact.status != "unconfirmed" else UNSURE, start, stop)
        if fact.valid_from and fact.valid_from_basis == "stated":
            unit = Period.around(fact.valid_from, fact.valid_from_precision or "day")
            paint(UNSURE, start, min(axis.cell(unit.end), stop) if unit.coarse else start)
        else:
            paint(UNSURE, max(start - _FADE, 0), start)
        if fact.valid_to is None:
            paint(OPEN, stop, stop + 1)
        elif fact.status != "past":
            paint(PLANNED, min(tomorrow, stop), stop)
        elif fact.valid_to_basis != "stated":
            paint(UNSURE, max(stop - _FADE, start + 1), stop)
        elif (unit := Period.around(fact.valid_to, fact.valid_to_precision or "day")).coarse:
            # "Until March" may mean through March, which ends where April begins. Then no doubt lies beyond it.
            paint(UNSURE, stop, max(axis.cell(unit.end), stop) if fact.dates.endswith(unit.iso()) else stop)
    return "".join(cells)


def print_timelines(facts: Sequence[Fact], today: datetime) -> None:
    """`facts` come in timeline order."""
    from rich.console import Group
    from rich.padding import Padding
    from rich.table import Column, Table

    out = console()
    glyphs = _ASCII if out.options.ascii_only else {}
    names = min(max(text(_name(fact)).cell_len for fact in facts), _NAME_WIDTH) + 2
    room = out.width - names - 2
    beside = room >= _LEAST_BAR + _LEAST_DATES  # on a narrow screen the dates go under their bar
    width = max(room - max(len(when(fact)) for fact in facts), _LEAST_BAR) if beside else max(room, 10)
    axis = Axis.over(facts, today, width)

    def rows() -> Table:
        columns = Column(width=names, overflow="fold"), Column(width=width), Column(overflow="fold")
        return Table.grid(*columns, padding=(0, 1, 0, 0))

    say(" " * (names + 1) + axis.scale(), "dim")
    drawn = ""
    for _, group in groupby(facts, lambda fact: (fact.subject_id, fact.relation, fact.scope)):
        line, grid = list(group), rows()
        scope = f" ({line[0].scope})" if line[0].scope not in ("", line[0].relation) else ""
        say(f"{line[0].subject}: {line[0].relation.replace('_', ' ')}{scope}", "bold")
        for fact in line:
            drawn += (drawing := bar(fact, axis, today))
            picture, dates = text(drawing.translate(glyphs), fact_style(fact) or "green"), text(when(fact), "dim")
            name = Padding(text(_name(fact)), (0, 0, 0, 2))
            grid.add_row(name, *((picture, dates) if beside else (Group(picture, dates),)))
        out.print(grid)
    legend = "   ".join(f"{glyph} {meaning}" for glyph, meaning in _LEGEND.items() if glyph in drawn)
    say("\n" + legend.translate(glyphs), "dim")


def _name(fact: Fact) -> str:
    return f"not {fact.object}" if fact.negated else fact.object
