"""Messages or facts as CSV, with any usual delimiter. The header need not be the first row."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kg_ingest.errors import InvalidInputError
from kg_ingest.readers import rows, sources
from kg_ingest.readers.items import Format, Item, Note, Problem, RecordError
from kg_ingest.readers.sources import Source
from kg_ingest.readers.times import Dates

_HEADER_WITHIN = 30  # lines


@dataclass
class Header:
    line: int
    delimiter: str
    names: list[str]


def find_header(head: str, *, lone_column: bool) -> Header | None:
    """The early line that names the most known columns, and the delimiter with which it does."""
    best, most = None, 0
    for number, line in enumerate(head.split("\n")[:_HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            names = [
                name.strip() for name in next(csv.reader([line[:5000]], delimiter=delimiter, skipinitialspace=True))
            ]
            if rows.holds_facts(names):
                known = len(rows.columns(names, rows.FACT_FIELDS))
            elif rows.holds_messages(names) and not _lacks_one_fact_column(names):
                known = len(rows.columns(names, rows.MESSAGE_FIELDS))
            else:
                continue
            if known > most and (known > 1 or lone_column):
                best, most = Header(number, delimiter, names), known
    return best


def _lacks_one_fact_column(names: list[str]) -> bool:
    return len({"subject", "relation", "object"} & rows.columns(names, rows.FACT_FIELDS).keys()) == 2


def read_table(source: Source, header: Header, dates: Dates) -> Iterator[Item]:
    names, facts = header.names, rows.holds_facts(header.names)
    fields = rows.FACT_FIELDS if facts else rows.MESSAGE_FIELDS
    folded = list(map(rows.folded, names))
    for name in rows.columns(names, fields).values():
        if folded.count(rows.folded(name)) > 1:
            raise InvalidInputError(f"{source.at(header.line)}: two columns are called {name!r}. Rename one.")
    yield Format("facts" if facts else "messages")
    if unused := rows.unused(names, fields):
        yield Note(f"These columns were not used: {', '.join(unused)}.")
    around = rows.Conversation()
    width = max(place for place, name in enumerate(names, 1) if name)
    for where, cells in _cells(source, header):
        try:
            if isinstance(cells, RecordError):
                raise cells
            if not any(re.search(r"[^\s:-]", cell) for cell in cells) or _repeats(cells, folded):
                continue
            if any(cell.strip() for cell in cells[width:]):
                raise RecordError(f"it has more cells than the header. Quote a value that holds {header.delimiter!r}")
            row = dict(zip(names, cells + [""] * width, strict=False))
            if facts:
                yield rows.statement(row, where, dates)
            elif len(cells) <= names.index(rows.columns(names, fields)["text"]):
                raise RecordError("it has fewer cells than the header")
            else:
                yield from rows.message(row, where, dates, around)
        except RecordError as error:
            yield Problem(where, str(error))


def _repeats(cells: list[str], header: list[str]) -> bool:
    return all(len(cell) < 100 for cell in cells) and list(map(rows.folded, cells)) == header


def _cells(source: Source, header: Header) -> Iterator[tuple[str, list[str] | RecordError]]:
    csv.field_size_limit(max(csv.field_size_limit(), sources.MAX_RECORD_CHARS))
    lines = source.lines()
    for _ in range(header.line):
        next(lines)
    # Blanks after a closing quote do no harm, but strict reading, which finds the quote left open, would refuse them.
    edge = re.escape(header.delimiter)
    padding = re.compile(rf'((?:^|{edge}) *"[^"]+") +(?={edge}|$)')
    reader = csv.reader(
        (padding.sub(r"\1", line) if '" ' in line else line for line in lines),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        first = header.line + reader.line_num + 1
        try:
            yield source.at(first), next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = header.line + reader.line_num
            lost = f", which takes in all up to line {last}" if last > first else ""
            yield source.at(first), RecordError(f"a quote is not closed, or is not doubled inside a value{lost}")
