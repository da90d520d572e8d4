"""Messages and facts as records with named fields: the rows of a table, or JSON objects."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from kg_ingest.readers.items import Item, Message, Note, RecordError, Skip, Statement, shown
from kg_ingest.readers.times import Dates

# Each field's names, the likeliest first, without case, spaces or punctuation.
_TIMES = "observedat timestamp datetime createdat createtime sentat date time ts timestampms created sent when day"
MESSAGE_FIELDS = {
    "text": "content text message body messagetext messagebody msg utterance entry contents value parts",
    "role": "role",
    "speaker": "speaker sendername authorname sender author from name username user who",
    "at": _TIMES,
    "session": "sessionid session conversationid conversation threadid thread chatid chat channel",
    "id": "id messageid uuid",
    "metadata": "metadata",
    "account": "userid",
}
FACT_FIELDS = {
    "subject": "subject subj head entity source",
    "relation": "relation predicate relationship relationtype rel property attribute",
    "object": "object obj tail target destination value",
    "start": "from validfrom start startdate since fromdate datefrom begin began starts started date",
    "end": "to validto end enddate until todate dateto validuntil ends ended",
    "at": "observedat",
    "status": "status",
    "negated": "negated",
    "account": "userid",
}
_ROLES = {"user": "user", "human": "user", "me": "user"}
_ROLES |= dict.fromkeys(("assistant", "ai", "bot", "gpt", "chatgpt", "model"), "assistant")
_ROLES |= dict.fromkeys(("system", "developer", "tool", "function"), "system")
_BLANK = ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "unknown", "\\n")
_OPEN = (*_BLANK, "present", "now", "current", "ongoing", "today", "open", "9999-12-31")
_CLOCK = re.compile(r"(?i)\d\d?:\d\d(:\d\d(\.\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|[+-]\d\d:?\d\d)?")


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """A field's name without what people vary: "Valid From (optional)" is "validfrom"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def columns(names: Iterable[str], fields: Mapping[str, str]) -> dict[str, str]:
    """Which of these names holds each field."""
    given = {folded(name): name for name in reversed(list(names))}
    found = {field: next((given[n] for n in known.split() if n in given), None) for field, known in fields.items()}
    return {field: name for field, name in found.items() if name is not None}


def holds_facts(names: Iterable[str]) -> bool:
    return {"subject", "relation", "object"} <= columns(names, FACT_FIELDS).keys()


def holds_messages(names: Iterable[str]) -> bool:
    return "text" in columns(names, MESSAGE_FIELDS)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | float) and str(value).strip().casefold() in _BLANK)


@dataclass
class Conversation:
    """What a message takes from around it when it has none of its own."""

    session: str | None = None
    at: datetime | None = None
    account: str | None = None


def statement(row: Mapping[str, Any], where: str, dates: Dates) -> Statement | Skip:
    given = {field: row[name] for field, name in columns(row, FACT_FIELDS).items()}
    subject, relation, value = (_name(given[field], field) for field in ("subject", "relation", "object"))
    start = None if is_blank(given.get("start")) else dates.period(given["start"], where)
    end = None if str(given.get("end")).strip().casefold() in _OPEN else dates.period(given["end"], where)
    status = str(given.get("status")).casefold()
    if str(given.get("negated")).casefold() in ("true", "yes", "1") or status in ("retracted", "cancelled"):
        return Skip("denied, retracted or cancelled")
    if (status == "past" and not end) or (status == "planned" and not start):
        return Skip("past or planned, with no date")
    at = None if is_blank(given.get("at")) else dates.moment(given["at"], where)
    return Statement(where, subject, relation, value, start, end, at, label(given.get("account")))


def message(row: Mapping[str, Any], where: str, dates: Dates, around: Conversation) -> Iterator[Item]:
    given = {field: row[name] for field, name in columns(row, MESSAGE_FIELDS).items()}
    role, speaker = _who(given, row)
    text = _text(given.get("text")).strip()
    if role == "system":
        yield Skip("system, tool or hidden message")
        return
    if not text:
        yield Skip("no text")
        return
    session = label(given.get("session")) or around.session
    own_time = when(row, where, dates)
    if own_time is None and around.at and session == around.session:
        yield Note("Some messages have no time. Each took that of the message before it, or of its conversation.")
    else:
        around.at = own_time
    around.session = session
    metadata = given["metadata"] if isinstance(given.get("metadata"), dict) else {}
    # The id alone will not do: every file counts from 1.
    key = "row", session, label(given.get("id")), around.at and around.at.isoformat(), role, speaker
    account = None if speaker else label(given.get("account")) or around.account
    yield Message(where, key, text, role, speaker, around.at, session, metadata, account, unique=bool(key[2]))


def when(row: Mapping[str, Any], where: str, dates: Dates) -> datetime | None:
    """A record's time, which may be split into a date and a time of day."""
    given = {folded(name): value for name, value in row.items() if not is_blank(value)}
    values = [given[name] for name in _TIMES.split() if name in given]
    days = [value for value in values if not _CLOCK.fullmatch(str(value).strip())]
    clock = next((value for value in values if value not in days), None)
    if not values:
        return None
    if not days:
        raise RecordError(f"the time {shown(clock)} has no date")
    moment = dates.moment(days[0], where)
    return dates.moment(f"{moment.date()} {clock}", where) if clock and not (moment.hour or moment.minute) else moment


def unused(names: Iterable[str], fields: Mapping[str, str]) -> list[str]:
    used = columns(names := list(names), fields).values()
    times = _TIMES.split() if fields is MESSAGE_FIELDS else []
    return [name for name in names if name.strip() and name not in used and folded(name) not in times]


def _who(given: Mapping[str, Any], row: Mapping[str, Any]) -> tuple[str, str | None]:
    author, role = given.get("speaker"), label(given.get("role"))
    if isinstance(author, dict):
        role = role or label(author.get("role"))
        author = next(filter(None, map(author.get, ("name", "nickname", "username", "id"))), None)
    speaker = label(author)
    if role is None and str(row.get("type")).casefold() in _ROLES:
        role = str(row["type"])
    if role is None and speaker and speaker.casefold() in _ROLES and speaker != "Ai":  # which is also a given name
        role, speaker = speaker, None
    return role_of(role or "user"), speaker


def role_of(word: object) -> str:
    """user, assistant, or system for all that is not speech."""
    if (role := _ROLES.get(folded(str(word)))) is None:
        raise RecordError(f"the role {shown(word)} is not user, assistant, system or tool")
    return role


def _text(value: object) -> str:
    if isinstance(value, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in value]
        # A list that mixes strings and objects is one sentence cut at its links.
        joint = "" if len({isinstance(part, str) for part in value}) > 1 else "\n"
        return joint.join(part for part in parts if isinstance(part, str))
    if isinstance(value, dict):
        inner = value.get("text", value.get("parts"))
        if not isinstance(inner, str | list):
            raise RecordError("its content is an object with no text")
        return _text(inner)
    return "" if value is None else str(value)


def _name(value: object, field: str) -> str:
    if isinstance(value, dict | list):
        raise RecordError(f"its {field} is not text")
    if value is None or not (text := " ".join(str(value).split())):
        raise RecordError(f"its {field} is empty")
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text  # a spreadsheet's guard against formulas


def label(value: object) -> str | None:
    return " ".join(str(value).split()) or None if isinstance(value, str | int | float) and value == value else None
