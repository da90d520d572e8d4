"""Agreement of the date reader with the English cases of Microsoft's Recognizers-Text (MIT).

    python benchmarks/dates.py path/to/DateTimeModel.json [--half even] [--misses]

docs/dates.md says how agreement is counted.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from kg_ingest.dates import Reading, TimePhrase, find_times
from kg_ingest.periods import LENGTH, Period

KINDS = ("datetimeV2.date", "datetimeV2.daterange")
DAY = timedelta(days=1)
COUNTED_UNITS = re.compile(
    r"(week|fortnight|month|year)s? (ago|back|from|after|before)|^in .*(week|fortnight|month|year)", re.I
)
WINDOW = re.compile(r"\b(last|past|previous|next|coming|upcoming|within|to date)\b", re.I)
PART = re.compile(r"\b(early|earlier|mid|middle|late|later|beginning|start|end)\b", re.I)
AGREEING = ("same days", "unit kept", "today counted", "part cut elsewhere")
Bounds = tuple[date | None, date | None]


@dataclass(frozen=True)
class Case:
    text: str
    now: datetime
    start: int
    end: int
    expected: Bounds  # half-open; None where the range is open


def cases(sentences: list[dict]) -> Iterator[Case]:
    """Each date or date range that has a reference time and exactly one resolved reading."""
    for sentence in sentences:
        for result in sentence["Results"]:
            values = (result.get("Resolution") or {}).get("values", [])
            if result.get("TypeName") not in KINDS or len(values) != 1 or "Context" not in sentence:
                continue
            value = values[0]
            if value.get("value") == "not resolved":
                continue
            if "value" in value:
                day = date.fromisoformat(value["value"])
                expected: Bounds = day, day + DAY
            else:
                expected = _day(value.get("start")), _day(value.get("end"))
            now = datetime.fromisoformat(sentence["Context"]["ReferenceDateTime"]).replace(tzinfo=UTC)
            yield Case(sentence["Input"], now, result["Start"], result["End"] + 1, expected)


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def bounds(phrase: TimePhrase, reading: Reading, today: date) -> Bounds:
    """A reading as the data writes it: a range stops where its second date begins, unless that is "the end of"."""
    start, end = reading.first.start.date(), reading.first.end.date()
    last = reading.last or reading.first
    stop = (last.end if reading.inclusive and last != Period.around(last.start, last.precision) else last.start).date()
    if reading.last:
        return start, stop
    if phrase.length and phrase.length[1] == "day":
        return min(today, start), max(today, start)
    if phrase.length:
        count, unit = phrase.length
        shift = LENGTH[unit] * round(count)
        return (today, today + shift) if phrase.nearest == "future" else (today - shift, today)
    if phrase.role == "since" or phrase.lead in ("starting", "beginning"):
        return start, None
    if phrase.role == "after":
        return end if reading.first.coarse else start, None  # the data writes "after 1 May" with 1 May itself
    if phrase.role in ("before", "until", "by"):
        return None, stop
    return start, end


def verdict(case: Case) -> tuple[str, Bounds | None]:
    phrases = [p for p in find_times(case.text, case.now) if p.start < case.end and case.start < p.end]
    if not phrases or not (reading := phrases[0].reading()):
        return "no phrase", None
    phrase, today = phrases[0], case.now.date()
    found = bounds(phrase, reading, today)
    # The data leaves the preposition out of some cases, which then expect the date alone.
    alone = (reading.first.start.date(), reading.first.end.date())
    if found == case.expected or (alone == case.expected and not reading.last and phrase.start < case.start):
        return "same days", found
    return convention(case, found, today) or "different", found


def convention(case: Case, found: Bounds, today: date) -> str | None:
    """The three ways in which the reader means the same as the data, but draws its bounds elsewhere."""
    said, (start, end), (first, last) = case.text[case.start : case.end], case.expected, found
    if start and first and end == today and last is None and start == first:
        return "today counted"
    if not (start and end and first and last):
        return None
    if end - start == DAY and first <= start < last and COUNTED_UNITS.search(said):
        return "unit kept"
    if max(abs(start - first), abs(end - last)) <= DAY < end - start and first <= today <= last and WINDOW.search(said):
        return "today counted"
    shared = min(end, last) - max(start, first)
    return "part cut elsewhere" if PART.search(said) and shared >= max(end - start, last - first) / 2 else None


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the date reader against Recognizers-Text.")
    parser.add_argument("data", type=Path, help="DateTimeModel.json")
    parser.add_argument("--half", choices=("even", "odd"), help="use every other sentence, counting from 0")
    parser.add_argument("--misses", action="store_true", help="print each case that does not agree")
    args = parser.parse_args()
    sentences = json.loads(args.data.read_text(encoding="utf-8-sig"))
    if args.half:
        sentences = sentences[args.half == "odd" :: 2]
    counts: Counter[str] = Counter()
    for case in cases(sentences):
        kind, found = verdict(case)
        counts[kind] += 1
        if args.misses and kind not in AGREEING:
            marked = f"{case.text[: case.start]}<{case.text[case.start : case.end]}>{case.text[case.end :]}"
            print(f"{kind}: {marked} @{case.now.date()} expected", *case.expected, "read", *(found or ()))
    total = counts.total()
    for kind in (*AGREEING, "different", "no phrase"):
        print(f"{kind:18} {counts[kind]:4} {counts[kind] / total:6.1%}")
    print(f"agreement {sum(counts[kind] for kind in AGREEING) / total:.1%} of {total}")


if __name__ == "__main__":
    main()
