"""A session as the model sees it, in pieces that fit, and the way back from a quote to its place in a message."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kg_ingest.dates import find_times
from kg_ingest.extractor import Turn
from kg_ingest.periods import TICK, Period

# With the prompt, a piece of English stays within the 4,096 tokens at which some servers silently cut their input.
PIECE_BYTES = 6000
PART_CHARS = 1500
CONTEXT_PARTS, CONTEXT_CHARS = 3, 300
_BREAKS = [re.compile(pattern) for pattern in (r"\n|[.!?]\s|[。！？]", r"\s")]
_LOOK_ALIKES = str.maketrans("‘’“”„–—", '\'\'"""--')


@dataclass(frozen=True)
class Part:
    """A message, or some sentences of a long one. `place` is the message's index, and negative for context."""

    place: int
    turn: Turn
    text: str
    offset: int = 0


def pieces(turns: Sequence[Turn]) -> Iterator[list[Part]]:
    piece, size = list[Part](), 0
    for place, turn in enumerate(turns):
        for part in _parts(place, turn):
            cost = len(_line(part, 1).encode())
            if piece and size + cost > PIECE_BYTES:
                yield piece
                piece, size = [], 0
            piece.append(part)
            size += cost
    if piece:
        yield piece


def written(context: Sequence[Part], piece: Sequence[Part]) -> str:
    """One JSON object a line, so that no text can pass for another message."""
    earlier = [Part(-1, part.turn, part.text[-CONTEXT_CHARS:]) for part in context[-CONTEXT_PARTS:]]
    return "\n".join([*(_line(part) for part in earlier), *(_line(part, n) for n, part in enumerate(piece, 1))])


def locate(quote: str, piece: Sequence[Part], number: int = 0) -> tuple[Part, tuple[int, int]] | None:
    """The user's message that holds the quote, and the span in it. Models miscount, so `number` is only tried first."""
    wanted = _folded(quote)[0].strip(" .…\"'")
    if not any(map(str.isalnum, wanted)):
        return None
    for _, part in sorted(enumerate(piece, 1), key=lambda pair: abs(pair[0] - number)):
        text, places = _folded(part.text) if part.turn.role == "user" else ("", [])
        if (at := text.find(wanted)) >= 0:
            return part, (part.offset + places[at], part.offset + places[at + len(wanted) - 1] + 1)
    return None


def _parts(place: int, turn: Turn) -> Iterator[Part]:
    text, start = turn.text, 0
    if turn.role != "user":  # it yields no claim, and its ends say what was done and offered
        half = PART_CHARS // 2
        yield Part(place, turn, text if len(text) <= PART_CHARS else f"{text[:half]} […] {text[-half:]}")
        return
    while start < len(text):
        end = start + PART_CHARS
        if end < len(text):
            breaks = ([found.end() for found in mark.finditer(text, start + PART_CHARS // 2, end)] for mark in _BREAKS)
            end = next((ends[-1] for ends in breaks if ends), end)
        yield Part(place, turn, text[start:end], start)
        start = end


def _line(part: Part, number: int = 0) -> str:
    turn = part.turn
    fields = {
        "turn": number,
        "role": turn.role,
        "name": turn.speaker,
        "at": f"{turn.observed_at:%a} {turn.observed_at.isoformat(' ')[:16]}",
        "text": part.text,
        "dates": number and turn.role == "user" and _dates(part),
    }
    given = {name: value for name, value in fields.items() if value}
    return json.dumps(given, ensure_ascii=False, separators=(",", ":"))


def _dates(part: Part) -> dict[str, str]:
    """Calendar arithmetic, at which models are poor, for the English phrases that have only one reading."""
    return {
        part.text[phrase.start : phrase.end]: _iso(phrase.past.first)
        for phrase in find_times(part.text, part.turn.observed_at)
        if phrase.has_date and phrase.past and phrase.past == phrase.future and not phrase.past.last
    }


def _iso(period: Period) -> str:
    if not period.coarse:
        return period.start.date().isoformat()
    if period.precision in ("year", "month"):
        return period.iso()
    return f"{period.start.date()}/{(period.end - TICK).date()}"


def _folded(text: str) -> tuple[str, list[int]]:
    """The text without the differences that copying brings (case, spacing, quote marks), and each letter's offset."""
    letters, places = list[str](), list[int]()
    for place, character in enumerate(text.translate(_LOOK_ALIKES)):
        for letter in " " if character.isspace() else unicodedata.normalize("NFKD", character).casefold():
            if letter != " " or letters[-1:] != [" "]:
                letters.append(letter)
                places.append(place)
    return "".join(letters), places
