"""WhatsApp's exported chats, from iOS and Android. Dates, times and markers follow the phone's language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from kg_ingest.errors import InvalidInputError
from kg_ingest.readers import sources
from kg_ingest.readers.items import Format, Item, Message, Problem, RecordError, Skip, shown
from kg_ingest.readers.sources import Source
from kg_ingest.readers.times import NUMERIC_DATE, Dates, Order, Written, by_evidence

_FIRST_YEAR = 2009  # no chat is older than WhatsApp
_BUDDHIST_ERA = 543
_INVISIBLE = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_WITHOUT_MARKS = dict.fromkeys(map(ord, _INVISIBLE))
_DAY = (
    r"(?P<day>\d{1,4}(?P<mark>[./-]) ?\d{1,2}(?P=mark) ?\d{1,4}\.?"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]|\d\d? [A-Z][a-z]{2,8} \d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4})"
)
_WORDS = r"[^\d\[\]:,–—-]{0,20}?"
_CLOCK = (
    rf"(?P<before>{_WORDS})(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:(?:[:.]| min )(?P<second>\d\d)(?: s)?)?"
    rf"(?P<after>{_WORDS})"
)
_STAMP = rf"{_DAY}(?: ?[гр]\.)?[,،，]? ?{_CLOCK}"
# A file keeps to one of these, so a line in another was pasted into a message.
_LAYOUTS = [
    re.compile(rf"\[{_STAMP}\]:? ?"),
    re.compile(rf"{_STAMP} [-–—](?: |$)"),
    re.compile(rf"\[{_CLOCK}, {_DAY}\] "),
    re.compile(rf"{_STAMP}: "),
]
# Each word for a part of the day, with the first hour that it covers.
_PARTS_OF_DAY = {
    0: "am vorm morgens vormittags 上午 凌晨 清晨 早上 午前 오전 새벽 ص öö πμ "
    "sa pg de dop fm ap дп damanhã damadrugada delamañana delamadrugada inthemorning dumatin पू सुबह",
    11: "中午 mittags noon दोपहर",
    12: "pm nachm nachmittags abends 下午 傍晚 午後 오후 저녁 م ös μμ ch ptg du odp em ip пп datarde delatarde "
    "intheafternoon intheevening dusoir अ शाम",
    17: "nachts 晚上 午夜 밤 danoite delanoche atnight midnight meianoite रात",
}
_FIRST_HOUR = {word: hour for hour, words in _PARTS_OF_DAY.items() for word in words.split()}
_FILLER = re.compile(r"\b(?:klo|kl|às|à|um|om|at(?! night)|a las?|alle|ore|uhr|ч|h)\b|น|[\s.]")

_SENDER = re.compile(r"(.{1,80}?)[:：](?:[ \u00a0]|$)")
_NOTICE = re.compile(
    r" (?:changed (?:the|this|their|to)|created (?:the |this )?(?:group|community)|added |removed |pinned a|left$)"
    r"|end-to-end|security code"
)
_EDITED = re.compile(
    r"(?:\u200e<[^<>\n]{5,60}>|<This message was edited>|<[^<>\n]*(?:edit|bearbeitet|modifi|bewerkt)[^<>\n]*>)$"
)
_ATTACHED = re.compile(r"[^\n]{1,200}\.\w{2,5} [(<][^\W\d][^()<>\n\d]{3,30}[)>]")
_FILE = re.compile(r"\u200e|[A-Z]{3}-\d{8}-WA|.*(?:attached|angehängt|adjunto|joint|anexado|allegato|bijgevoegd)[)>]$")
_NO_WORDS = re.compile(
    r"(?i)<(?:[^\W\d]+(?:[ '’-]+[^\W\d]+){1,5}\.?|[^\x00-\x7f]{2,20}|attached: [^>]+)>|null"
    r"|(?:image|video|audio|sticker|gif|document|contact card) omitted|missed (?:group )?(?:voice|video) call"
    r"|location: https?://\S+|live location shared|waiting for this message\.?"
    r"|(?:this message was deleted|you deleted this message|diese nachricht wurde gelöscht"
    r"|du hast diese nachricht gelöscht|se eliminó este mensaje|eliminaste este mensaje|ce message a été supprimé"
    r"|vous avez supprimé ce message|mensagem apagada|es[st]a mensagem foi apagada|você apagou es[st]a mensagem"
    r"|questo messaggio è stato eliminato|hai eliminato questo messaggio|dit bericht is verwijderd)\.?"
)


@dataclass
class _Entry:
    line: int
    stamp: re.Match[str]
    lines: list[str]


def find_layout(head: str) -> re.Pattern[str] | None:
    """How a chat's stamps are laid out. It is one if an early line has a stamp, and enough have a sender."""
    lines = [line for line in head.split("\n", 2000)[:2000] if line.strip()]
    for place, line in enumerate(lines[:50]):
        for layout in _LAYOUTS:
            if first := _stamped(line, layout):
                rests = [found[1] for other in lines[place:] if (found := _stamped(other, layout))]
                if place >= 5 and len(rests) * 2 < len(lines):  # a few lines that were pasted into something else
                    return None
                # Journals are stamped in ISO form too, and some of their entries hold a colon.
                needed = 0.6 if re.match(r"\d{4}-", first[0]["day"]) else 0.2
                sent = sum(bool(_SENDER.match(rest)) for rest in rests)
                return layout if sent >= needed * len(rests) or "end-to-end encrypt" in head else None
    return None


def read_chat(source: Source, layout: re.Pattern[str], dates: Dates) -> Iterator[Item]:
    yield Format("WhatsApp")
    dates.decide = _by_sequence
    chat = source.folder if source.path.name.startswith("_chat") else source.path.stem
    chat = re.sub(r"^WhatsApp Chat (?:with|-) | \(\d+\)$", "", chat)[:100]
    for entry in _entries(source, layout):
        if isinstance(entry, Skip):
            yield entry
            continue
        where = source.at(entry.line)
        try:
            at = datetime.combine(_day(entry.stamp["day"], where, dates), _time(entry.stamp))
        except RecordError as error:
            yield Problem(where, str(error))
            continue
        sender = _SENDER.match(entry.lines[0])
        if not sender or not (name := _sender(sender[1])):
            yield Skip("system line")
        elif text := _words([entry.lines[0][sender.end() :], *entry.lines[1:]]):
            # Android gives no seconds and iOS does, and a chat may be exported from each in turn.
            key = "whatsapp", at.isoformat(timespec="minutes"), name
            metadata = {"source": "whatsapp", "title": chat}
            yield Message(where, key, text, "user", name, at, f"whatsapp:{chat}:{at.date()}", metadata)
        else:
            yield Skip("media, call, notice or deleted message")


def _stamped(line: str, layout: re.Pattern[str]) -> tuple[re.Match[str], str] | None:
    """A line's stamp, and the rest with its invisible marks, by which iOS shows what is not speech."""
    start = line[:100]
    plain = re.sub(r"\s", " ", start.translate(_WITHOUT_MARKS))
    if not (stamp := layout.match(plain, len(plain) - len(plain.lstrip()))):
        return None
    visible = [place for place, character in enumerate(start) if character not in _INVISIBLE]
    return stamp, line[visible[stamp.end() - 1] + 1 :]


def _entries(source: Source, layout: re.Pattern[str]) -> Iterator[_Entry | Skip]:
    entry, size = None, 0
    for number, line in enumerate(source.lines(), 1):
        if found := _stamped(line := line.rstrip(), layout):
            if entry:
                yield entry
            entry, size = _Entry(number, found[0], [found[1]]), 0
        elif entry:
            entry.lines.append(line)
            if (size := size + len(line) + 8) > sources.MAX_RECORD_CHARS:
                raise source.too_long(entry.line)
        elif line:
            yield Skip("before the first message")
    if entry:
        yield entry


def _sender(words: str) -> str:
    """The name before the colon. A notice may hold a colon too, as in: Orla changed the subject to "Trip: May"."""
    name = " ".join(words.translate(_WITHOUT_MARKS).split()).removeprefix("~ ")
    quotes = sum(map(name.count, '"“”„«»'))
    return "" if quotes % 2 or name.count(" ") > 7 or _NOTICE.search(name) else name


def _words(lines: list[str]) -> str:
    """What the sender typed, with no marker of an edit or an attachment. A caption is kept."""
    first = lines[0].strip()
    if first.startswith("\u200e") and not _ATTACHED.fullmatch(first) and not first.startswith("\u200e<"):
        return ""
    if first == "POLL:" or re.search(r" • \u200e", first):
        return ""
    plain = first.translate(_WITHOUT_MARKS)
    if _NO_WORDS.fullmatch(plain) or first.startswith("\u200e") or (_ATTACHED.fullmatch(plain) and _FILE.match(plain)):
        lines = lines[1:]
    text = _EDITED.sub("", "\n".join(lines).strip()).rstrip()
    text = re.sub(r" \u200e(?:<[^<>\n]+>|\w+ omitted)$", "", text)
    return text.translate(_WITHOUT_MARKS).strip()


def _day(written: str, where: str, dates: Dates) -> date:
    try:
        numeric = re.fullmatch(NUMERIC_DATE, written)
        day = dates.day(numeric, where) if numeric else dates.moment(written, where).date()
        if day.year < _FIRST_YEAR:  # another calendar, or a year that was taken for a day
            raise ValueError(written)
        return day.replace(year=day.year - _BUDDHIST_ERA) if day.year >= _FIRST_YEAR + _BUDDHIST_ERA else day
    except InvalidInputError:
        raise
    except ValueError as error:
        raise RecordError(
            f"{shown(written)} is not a date since {_FIRST_YEAR}, in the order that the file uses"
        ) from error


def _time(stamp: re.Match[str]) -> time:
    hour, word = int(stamp["hour"]), _FILLER.sub("", f"{stamp['before']} {stamp['after']}".lower())
    if word and word not in _FIRST_HOUR:
        raise RecordError(f"{shown(word)} is not a known word for a time of day. Export with the 24-hour clock")
    if word and hour <= 12:
        hour = (_FIRST_HOUR[word] + (hour - _FIRST_HOUR[word]) % 12) % 24
    try:
        return time(hour, int(stamp["minute"]), int(stamp["second"] or 0))
    except ValueError as error:
        raise RecordError(f"{stamp['hour']}:{stamp['minute']} is not a time of day") from error


def _by_sequence(dates: list[Written]) -> Order:
    """A chat runs forwards, and within WhatsApp's lifetime. That may settle what no day past the 12th does."""
    orders: list[Order] = ["dmy", "mdy", "ymd"]
    fitting = [order for order in orders if _runs_forwards([written.read(order) for written in dates])]
    if fitting == ["ymd"]:
        return "ymd"
    # 24/03/15, 24/03/16: day after day with the year first, or the same day in one year after another.
    if "ymd" in fitting and len({d.fields[0] for d in dates}) == 1 < len({d.fields[2] for d in dates}):
        raise InvalidInputError(
            f"{dates[0].where}: {dates[0].text} could have the year first or last, and no other date settles it. "
            "Pass --date-order ymd, dmy or mdy."
        )
    fitting = [order for order in fitting if order != "ymd"]
    return fitting[0] if len(fitting) == 1 and dates[0].separator != "." else by_evidence(dates)


def _runs_forwards(read: list[date | None]) -> bool:
    days = [day for day in read if day and _FIRST_YEAR <= day.year <= date.today().year + 1]
    # A flight westwards can set a phone's date back.
    return len(days) == len(read) and all(later >= day - timedelta(days=1) for day, later in pairwise(days))
