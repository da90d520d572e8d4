"""Journals in Markdown or plain text. A date opens an entry, and each paragraph or list item is one message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from kg_ingest.readers import sources
from kg_ingest.readers.items import Format, Item, Message, Problem, RecordError, Skip
from kg_ingest.readers.sources import Source, UnknownFormatError
from kg_ingest.readers.times import Dates

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DAY_AND_MONTH = rf"(?:{_NTH}(?: of |\.? |-){_MONTH}|{_MONTH} {_NTH}\b)"
_DATED = re.compile(
    rf"(?i)(?P<label>(?:date|created): ?)?(?P<bracket>\[{{0,2}})[\"']?(?:{_WEEKDAY},? )?"
    rf"(?:(?P<day>\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:\d{{4}}|\d\d)|\d{{4}}年\d\d?月\d\d?日"
    rf"|{_DAY_AND_MONTH}(?:,? \d{{4}}|-\d{{4}}|-\d\d))|(?P<yearless>{_DAY_AND_MONTH})"
    rf"|(?P<month>(?:{_MONTH} )?\d{{4}}$))"
    rf"(?!\d)(?:,? \(?{_WEEKDAY}\)?)?"
    r"(?:(?:,? (?:at |- )?|T)(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?:Z| ?(?:GMT|UTC)?[+-]\d\d?:?(?:\d\d)?(?![\d:]))?))?[\"']?\]{0,2}(?P<rest>.*)"
)
_HEADING = re.compile(r"#{1,6} *(?=\d)|#{1,6} +")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_RULE = re.compile(r"[-=*_ ]{3,}")
_BREAK = re.compile(r" ?[:|–—] ?| - ")
_IN_NAME = re.compile(r"(?<!\d)(\d{4})[-_./ ]?(\d\d)[-_./ ]?(\d\d)(?!\d)")


def read_journal(source: Source, dates: Dates) -> Iterator[Item]:
    at, found = _named_date(source, dates), False
    for item in _entries(source, dates, at):
        found = found or isinstance(item, Message)
        yield item
    if not found and at is None:
        raise UnknownFormatError(
            f"{source.name} is in no format that can be imported. A journal needs dates, as headings, at the start "
            "of lines or in its name; a table needs a header with subject, relation and object, or with content."
        )
    yield Format("journal")


def _entries(source: Source, dates: Dates, at: datetime | None) -> Iterator[Item]:
    year, broken = at.year if at else None, None
    for number, text, opening in _paragraphs(source):
        where = source.at(number)
        if opening:
            try:
                at, broken = _moment(opening, year, where, dates), None
                year = at.year
            except RecordError as error:
                at, broken = None, number
                yield Problem(where, str(error))
        if text and at:
            session, metadata = f"journal:{at.date()}", {"source": "journal"}
            yield Message(where, ("journal", at.date()), text, at=at, session=session, metadata=metadata)
        elif text:
            yield Skip(f"under the bad date of {source.at(broken)}" if broken else "before the first date")


def _paragraphs(source: Source) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """Each paragraph's first line number and text, with the date that opens it."""
    start, size, lines = 0, 0, list[str]()
    opening, front_matter, code = None, False, False
    for number, raw in enumerate(source.lines(), 1):
        line = raw.strip()
        if line == "---" and (number == 1 or front_matter):
            front_matter = not front_matter
            continue
        code ^= line.startswith("```")
        heading, bullet = (None, None) if code else (_HEADING.match(line), _BULLET.match(line))
        dated = None if code else _opens(line, heading, bullet, fresh=not lines)
        front_matter = front_matter and bool(re.match(r"[\w -]+:|\s|-|$", raw))
        if front_matter and not (dated and dated["label"]):
            continue
        if dated:
            line = _BREAK.sub("", dated["rest"], 1) if _BREAK.match(dated["rest"]) else dated["rest"]
            line = "" if dated["label"] else line.strip(" #").lstrip(",. ")
        elif marker := heading or bullet:
            line = line[marker.end() :]
        if _RULE.fullmatch(line):
            line = ""
        if dated or heading or bullet or not (line or code):
            if lines or opening:
                yield start, "\n".join(lines), opening
            start, size, lines, opening = number, 0, [], dated
        if line:
            start = start if lines or opening else number
            lines.append(line)
        if (size := size + len(line)) > sources.MAX_RECORD_CHARS:
            raise source.too_long(start)
        if heading and lines:
            yield start, lines.pop(), opening
            opening = None
    if lines or opening:
        yield start, "\n".join(lines), opening


def _opens(
    line: str, heading: re.Match[str] | None, bullet: re.Match[str] | None, *, fresh: bool
) -> re.Match[str] | None:
    """The date that this line sets. A sentence that only begins with one, "4 March 2019 was hot", sets none."""
    plain = (
        " ".join(re.sub(r"\*\*|__", "", line).split()).strip("*_= ") if line[:1] in "*_=" else " ".join(line.split())
    )
    if marker := heading or bullet:
        inner = " ".join(re.sub(r"\*\*|__", "", line[marker.end() :]).split())
        plain = plain if plain[:1].isdigit() and _DATED.match(plain) else inner
    found = _DATED.match(plain)
    if heading and not found:  # "Lisbon, 4 March 2024"
        ends = (_DATED.match(plain, gap.end()) for gap in re.finditer(r"[ (]+", plain[:200]))
        return next((end for end in ends if end and end["day"] and end["rest"] in ("", ")")), None)
    if not found:
        return None
    alone = not found["rest"].strip(" :.")
    if found["month"]:
        return found if heading else None
    if found["yearless"]:
        return found if heading or (alone and fresh) else None
    set_off = found["label"] or found["bracket"] or found["clock"] or _BREAK.match(found["rest"])
    capital = fresh or bullet or found["day"][:4].isdigit()
    return (
        found
        if heading
        or (alone and (capital or found["rest"] != "."))
        or set_off
        or (capital and found["rest"][1:2].isupper())
        else None
    )


def _moment(found: re.Match[str], year: int | None, where: str, dates: Dates) -> datetime:
    if found["yearless"] and year is None:
        raise RecordError(f"{found['yearless']!r} has no year, and none comes before it")
    day = found["day"] or found["month"] or f"{found['yearless']} {year}"
    return dates.moment(f"{day} {found['clock'] or ''}", where)


def _named_date(source: Source, dates: Dates) -> datetime | None:
    """The date in a daily note's name or path: 2024-03-04.md, 2024/03/04.md or March 4, 2024.md."""
    named = _DATED.match(source.path.stem)
    figures = _IN_NAME.search(source.path.stem) or _IN_NAME.search(source.name)
    day = "-".join(figures.groups()) if figures else named and named["day"]
    try:
        return dates.moment(day, source.name) if day else None
    except RecordError:  # some other number
        return None
