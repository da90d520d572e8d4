"""Two dates joined: "2015-19", "between March and June 2020", "3-7 May"."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kg_ingest.dates import clock, named
from kg_ingest.dates import context as c
from kg_ingest.dates import placing as p
from kg_ingest.dates.lengths import Length
from kg_ingest.dates.phrases import Reading, Tense
from kg_ingest.dates.placing import When
from kg_ingest.dates.points import point
from kg_ingest.dates.tokens import Tokens
from kg_ingest.dates.vocabulary import MONTHS
from kg_ingest.periods import Period


@dataclass(frozen=True)
class Range:
    first: When
    last: When
    through: bool
    moved: bool = False  # "moved from Friday to Wednesday" may run backwards
    length: Length | None = None  # given in place of a second date

    def reading(self, t: Tokens, tense: Tense) -> Reading:
        """An end with no year of its own takes its place from the other end."""
        first, last = self.first.place(t.now, tense), self.last.place(t.now, tense)
        if self.length:
            return Reading(first, Period.around(self.length.shift(first.start, 1), first.precision))
        if self.first.repeats and self.last.repeats and self.moved and self.first.repeats == self.last.repeats:
            pass
        elif self.first.nearest and self.first.repeats == "year" and not self.last.repeats:
            first = self.first.place(t.now, self.first.nearest)
        elif self.first.repeats and (not self.last.repeats or self._last_anchors(tense)):
            first = self.first.place(last.start, "past")
        elif self.last.repeats:
            last = self.last.place(first.end if self.last.has_date else first.start, "future")
        if last.end <= first.start and not self.moved:
            raise p.NoSuchDateError
        return Reading(first, last, inclusive=self.through or self.last.closing or is_last_day(last))

    def _last_anchors(self, tense: Tense) -> bool:
        if self.first.repeats == self.last.repeats:
            return tense == "future"
        order = ("day", "week", "month", "year")
        return order.index(str(self.last.repeats)) > order.index(str(self.first.repeats))


def is_last_day(period: Period) -> bool:
    return period.precision == "day"


def joined(t: Tokens, at: int, first: When | None, lead: str) -> Range | None:
    """The range that starts at this token, where `first` is the date read there, if any."""
    if t[at] == "now" and lead in ("from", "between"):
        first = p.fixed(at + 1, lambda: t.today, relative=True)
    number = None if first else named.day_number(t, at) or t.number(at)
    join = first.end if first else number[1] if number else None
    if join is None or not (t[join] in c.JOINING or (t[join] == "and" and lead == "between")):
        return None
    rest = join + 1 + t.says(join, "through to")
    last = point(t, rest) or (None if first else _day_inside(t, rest))
    if first and not last:
        first, last = _short_end(t, at, first, rest)
    elif last and number:
        first = _short_start(t, at, number, last, rest)
    if not first or not last or (t[join] == "-" and not t.glued(join) and first.has_date != last.has_date):
        return None
    if first.leads is not None and last.leads is not None and not _believable(t, at, first, last, lead):
        return None
    return Range(first, last, t[join] in c.THROUGH, lead == "from" and t.follows(at, c.RESCHEDULING, 4))


def _day_inside(t: Tokens, at: int) -> When | None:
    """The "23 next month" of "4-23 next month"."""
    day = named.day_number(t, at)
    month = point(t, t.skip(day[1], "of", "in")) if day else None
    if not day or not month or t[month.end - 1] != "month":
        return None
    return p.within(named.monthly(*day), month, month.end)


def lasting(t: Tokens, length: Length) -> Range | None:
    """ "Two weeks starting May 20th", "for three days from Monday"."""
    word = t.skip(length.end, ",")
    if t[word] not in c.STARTING and t[word] != "from":
        return None
    if length.vague or not (first := point(t, t.skip(word + 1, "from", "on", "in"))):
        return None
    # With an end of its own, what follows is the range: "for four days, from Monday to Thursday".
    return None if joined(t, word + 1, first, t[word]) else Range(first, first, through=False, length=length)


def _believable(t: Tokens, at: int, first: When, last: When, lead: str) -> bool:
    """Two doubtful words of one kind vouch for each other, unless they are amounts."""
    if first.leads != last.leads:
        return lead in ("from", "between")
    if first.leads != c.BEFORE_YEAR:
        return True
    years = [when.place(t.now, "past").start.year for when in (first, last)]
    if t.follows(at, c.AMOUNTS, 4) and (all(year % 5 == 0 for year in years) or years[1] > t.now.year + 10):
        return False
    return years[1] - years[0] < 120 and (bool(lead) or any(year % 50 for year in years))


def _short_start(t: Tokens, at: int, number: tuple[int, int], last: When, rest: int) -> When | None:
    """The 3 of "3-7 May" or of "3 to 5pm"."""
    if (start := clock.clock(t, at)) and (end := clock.clock(t, rest)) and end.half:
        other = "am" if end.half == "pm" else "pm"
        return replace(start, half=end.half if start.hour % 12 <= end.hour % 12 else other).alone()
    if named.day_number(t, rest) and any(word in MONTHS or word == "month" for word in t.words[rest : last.end]):
        return named.monthly(*number)
    return None


def _short_end(t: Tokens, at: int, first: When, rest: int) -> tuple[When, When | None]:
    """The 19 of "2015-19" or the 7 of "May 3-7, 2020"."""
    start, short = t.digits(at, 4), t.digits(rest, 2)
    if start and short is not None and first.end == at + 1 and t.glued(rest) and t[rest + 1] not in c.COUNTED:
        year = start + (short - start) % 100
        return first, replace(p.fixed(rest + 1, lambda: p.on(year, precision="year")), leads=c.BEFORE_YEAR)
    if t[first.end - 1] in MONTHS or not any(word in MONTHS for word in t.words[at : first.end]):
        return first, None
    if not (day := named.day_number(t, rest)) or not named.day_number(t, first.end - 1):
        return first, None
    if stated := named.year(t, t.skip(day[1], ",")):
        return p.within(first, stated, first.end), named.monthly(day[0], stated.end)
    return first, named.monthly(*day)
