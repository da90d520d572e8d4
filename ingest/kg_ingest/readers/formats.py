"""Which reader a file needs, told from its content."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

from kg_ingest.readers import documents, journals, json_stream, tables, whatsapp
from kg_ingest.readers.items import Item
from kg_ingest.readers.sources import Source, UnknownFormatError
from kg_ingest.readers.times import Dates, Order

_HEAD_CHARS = 1 << 20
_JSON = re.compile(r'\s*(?:\{\s*(?:["}\']|$)|\[\s*(?:[{"\]]|\[\s*[{"\[\]]|$))')


def read(source: Source, date_order: Order | None = None) -> Iterator[Item]:
    """All that a file holds. Raises `InvalidInputError` where the file as a whole is broken or ambiguous."""
    reader = _reader(source)
    return reader(Dates(date_order, lambda collector: deque(reader(collector), 0).clear()))


def _reader(source: Source) -> Callable[[Dates], Iterator[Item]]:
    with source.text() as stream:
        head = stream.read(_HEAD_CHARS)
    suffix = source.path.suffix.lower()
    if not head.strip():
        raise UnknownFormatError(f"{source.name} is empty.")
    if head.count("\0", 0, 100) > 3:
        raise UnknownFormatError(
            f"{source.name} is not {source.encoding} text. If it is UTF-16, pass --encoding utf-16le."
        )
    if layout := whatsapp.find_layout(head):
        return partial(whatsapp.read_chat, source, layout)
    if _JSON.match(head) or (
        suffix in (".json", ".jsonl", ".ndjson") and not tables.find_header(head, lone_column=False)
    ):
        lines = json_stream.is_json_lines(head) or (suffix in (".jsonl", ".ndjson") and _has_record_lines(head))
        return partial(documents.read_json, source, lines=lines)
    table = suffix in (".csv", ".tsv")
    header = tables.find_header(head, lone_column=table)
    if header and (suffix not in (".md", ".markdown") or header.line == 1):
        return partial(tables.read_table, source, header)
    if table:
        raise UnknownFormatError(
            f"{source.name} has no header that can be read. For facts, its columns must be called subject, relation, "
            "object, from and to; for messages, content, with any of time, speaker, role and session."
        )
    return partial(journals.read_journal, source)


def _has_record_lines(head: str) -> bool:
    return bool(re.search(r"(?m)^\{.*\} *$", head))
