"""What the records of a JSON or JSON Lines file are. Each is told by its own fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kg_ingest.readers import assistants, memories, rows
from kg_ingest.readers.items import Format, Item, Note, Problem, RecordError, Skip, shown
from kg_ingest.readers.json_stream import Document, Record, json_lines
from kg_ingest.readers.sources import Source, UnknownFormatError
from kg_ingest.readers.times import Dates

# The keys under which an object keeps its records.
_LISTS = (
    *("messages", "conversations", "conversation", "chats", "sessions", "turns", "history", "entries"),
    *("results", "memories", "entities", "relations", "facts", "data", "items", "records", "rows"),
)
_MAX_NESTING = 4


def read_json(source: Source, dates: Dates, *, lines: bool) -> Iterator[Item]:
    if lines:
        return _read(source, json_lines(source), None, dates)
    document = Document(source, _LISTS)
    header = document.header()
    return _read(source, document.records(wrapped=header is not None), header, dates)


def _read(
    source: Source, records: Iterable[Record | Problem], header: Mapping[str, Any] | None, dates: Dates
) -> Iterator[Item]:
    around, known, first = _conversation(header or {}, source.name, dates), False, None
    for record in records:
        for item in [record] if isinstance(record, Problem) else _guarded(record[1], record[0], dates, around, 0):
            known = known or isinstance(item, Format)
            first = first or (item if isinstance(item, Problem) else None)
            yield item
    if first and not known:
        raise UnknownFormatError(f"{first.where}: {first.fault}. No record of this file could be read.")


def _guarded(record: Any, where: str, dates: Dates, around: rows.Conversation, depth: int) -> Iterator[Item]:
    try:
        yield from _record(record, where, dates, around, depth)
    except RecordError as error:
        yield Problem(where, str(error))


def _record(record: Any, where: str, dates: Dates, around: rows.Conversation, depth: int) -> Iterator[Item]:
    if isinstance(record, str):
        record = {"content": record}
    elif isinstance(record, list):
        if not all(isinstance(inner, dict) for inner in record):
            raise RecordError("it is a list of values, where an object with named fields is needed")
        record = {"messages": record}
    if not isinstance(record, dict):
        raise RecordError(f"{shown(record)} is not an object")
    lists = [value for name, value in record.items() if name.casefold() in _LISTS and isinstance(value, list)]
    if "mapping" in record or "current_node" in record:
        yield from assistants.chatgpt(record, where, dates)
    elif "chat_messages" in record:
        yield from assistants.claude(record, where, dates)
    elif "entityType" in record or record.get("type") == "entity":
        yield from memories.mcp_entity(record, where)
    elif "relationType" in record and "from" in record:
        yield from memories.mcp_relation(record, where)
    elif "memory" in record:
        yield from memories.mem0_memory(record, where, dates)
    elif rows.holds_facts(record):
        yield Format("facts")
        if unused := rows.unused(record, rows.FACT_FIELDS):
            yield Note(f"These fields were not used: {', '.join(unused)}.")
        yield rows.statement(record, where, dates)
    elif (any(lists) or (lists and not rows.holds_messages(record))) and depth < _MAX_NESTING:
        inside = _conversation(record, where, dates)
        inside.account = inside.account or around.account
        for number, inner in enumerate((inner for listed in lists for inner in listed), 1):
            yield from _guarded(inner, f"{where}, message {number}", dates, inside, depth + 1)
    elif isinstance(record.get("data"), dict) and "type" in record and depth < _MAX_NESTING:  # as LangChain saves
        yield from _record({"type": record["type"], **record["data"]}, where, dates, around, depth + 1)
    elif rows.holds_messages(record) or ("role" in record and "tool_calls" in record):
        yield Format("messages")
        yield from rows.message(record, where, dates, around)
    elif "title" in record and "create_time" in record:
        yield Skip("empty conversation")
    else:
        raise RecordError(
            f"it has no content or text, and no subject, relation and object; its fields are {shown(', '.join(record))}"
        )


def _conversation(fields: Mapping[str, Any], where: str, dates: Dates) -> rows.Conversation:
    found = rows.columns(fields, {"session": f"{rows.MESSAGE_FIELDS['session']} id uuid title", "account": "userid"})
    session, account = (rows.label(fields.get(found.get(name, ""))) for name in ("session", "account"))
    try:
        return rows.Conversation(session, rows.when(fields, where, dates), account)
    except RecordError:  # its messages may have times of their own, and those with none are reported
        return rows.Conversation(session, None, account)
