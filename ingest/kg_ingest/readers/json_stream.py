"""JSON and JSON Lines, one record at a time, each with the line on which it starts."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

import ijson

from kg_ingest.errors import InvalidInputError
from kg_ingest.readers import sources
from kg_ingest.readers.items import Problem
from kg_ingest.readers.sources import Source

MAX_DEPTH = 100
_PIECE = 1 << 16
# Exports do hold half of an emoji, where a text was cut. The parser would fail on it, or eat the next character.
_SURROGATES = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_DEPTH = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

Record = tuple[str, Any]


def is_json_lines(head: str) -> bool:
    """Whether records stand one to a line. One of the first may be broken."""
    lines = [line for line in head.split("\n") if line.strip()][:5]
    if len(lines) < 2 or lines[0].strip() in ("[", "{") or lines[0].rstrip().endswith(("[", ",")):
        return False
    return _parses(lines[0]) or (lines[0].lstrip().startswith("{") and any(map(_parses, lines[1:])))


def _parses(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict | list)
    except (ValueError, RecursionError):
        return False


def json_lines(source: Source) -> Iterator[Record | Problem]:
    for number, line in enumerate(source.lines(), 1):
        if line := line.strip().lstrip("\ufeff"):  # files joined end to end keep their marks
            try:
                yield source.at(number), json.loads(line)
            except json.JSONDecodeError as error:
                yield Problem(source.at(number), f"not valid JSON: {error.msg} at column {error.colno}")
            except (ValueError, RecursionError):
                yield Problem(source.at(number), "nested too deeply, or holds too long a number")


class Document:
    """A JSON file: a list of records, one record, or an object that keeps its records under some of `lists`."""

    def __init__(self, source: Source, lists: Collection[str]) -> None:
        self._source, self._lists = source, lists
        self._line, self._since_record = 1, 0

    def header(self) -> dict[str, Any] | None:
        """The other fields of an object that keeps lists of records. They may come after the lists."""
        events, fields, found = self._events(), {}, False
        if next(events)[0] != "start_map":
            return None
        while (key := next(events))[0] == "map_key":
            first = next(events)
            if self._holds_records(key[1], first):
                found = True
                for _ in self._elements(events):
                    pass
            else:
                fields[key[1]] = self._value(first, events)
        return fields if found and next(events, None) is None else None

    def records(self, *, wrapped: bool) -> Iterator[Record]:
        events = self._events()
        for first in events:
            if first[0] == "start_array":
                yield from self._elements(events)
            elif wrapped:
                while (key := next(events))[0] == "map_key":
                    if self._holds_records(key[1], inner := next(events)):
                        yield from self._elements(events)
                    else:
                        self._value(inner, events)
            else:
                yield self._source.at(self._line), self._value(first, events)

    def _holds_records(self, key: str, first: tuple[str, Any]) -> bool:
        return first[0] == "start_array" and key.casefold() in self._lists

    def _elements(self, events: Iterator[tuple[str, Any]]) -> Iterator[Record]:
        number, line = 0, self._line
        while (first := next(events))[0] != "end_array":
            number += 1
            where = self._source.at(self._line) + (f", item {number}" if self._line == line else "")
            line = self._line
            yield where, self._value(first, events)

    def _value(self, first: tuple[str, Any], events: Iterator[tuple[str, Any]]) -> Any:
        builder, depth, (event, value) = ijson.ObjectBuilder(), 0, first
        while True:
            builder.event(event, float(value) if type(value) is Decimal else value)
            depth += _DEPTH.get(event, 0)
            if depth == 0:
                self._since_record = 0
                return builder.value
            if depth > MAX_DEPTH:
                raise InvalidInputError(f"{self._source.at(self._line)}: JSON is nested over {MAX_DEPTH} deep.")
            event, value = next(events)

    def _events(self) -> Iterator[tuple[str, Any]]:
        try:
            yield from ijson.basic_parse(ijson.from_iter(self._pieces()), multiple_values=True)
        except InvalidInputError:
            raise
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = f"{reason.splitlines()[0].rstrip('.')}. JSON has no comments, NaN, or commas after the last item"
            reason = "the file ends too soon" if "premature EOF" in reason else cause
            raise InvalidInputError(f"{self._source.at(self._line)}: not valid JSON: {reason}.") from error

    def _pieces(self) -> Iterator[bytes]:
        """The parser is fed no more than a line at a time, so that the line of each event is known."""
        self._line, self._since_record, ended = 1, 0, False
        with self._source.text() as stream:
            while piece := stream.readline(_PIECE):
                while piece[-1] != "\n" and "\\" in piece[-12:] and len(piece) < 64 * _PIECE:  # cut no escape in two
                    if not (more := stream.readline(_PIECE // 16)):
                        break
                    piece += more
                self._line += ended
                ended = piece[-1] == "\n"
                self._since_record += len(piece)
                if self._since_record > sources.MAX_RECORD_CHARS:
                    raise self._source.too_long(self._line)
                if "\\ud" in piece or "\\uD" in piece:
                    piece = _SURROGATES.sub(lambda found: found[1] or "\ufffd", piece)
                yield piece.encode()
