"""The shape of a recalled block: how text goes into it, and how it is told from a user's own words."""

from __future__ import annotations

import re

FACTS_HEADING = "Facts:"
PROFILE_END = " (from memory)"

# `str.split` knows every line break. These are the other controls, and those that reverse the reading order.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")
_END = r"[ \t]*(?:\r?\n|\Z)"
_DATE = r"\d{3}[-\dTs:]*+"
_DATES = rf"(?:undated|(?:(?:since|from|by|until|ended[ ]by|to)[ ]|{_DATE},?[ ])*{_DATE})(?:;[ ][a-z ,]+)*"
_BLOCK = re.compile(
    rf"""^[ \t>]*(?:
        About\ [^\r\n:]+:\ [^\r\n]*{re.escape(PROFILE_END)}{_END}
      | {FACTS_HEADING}{_END}(?:[ \t>]*-\ [^\r\n]*\({_DATES}\){_END})+
      | Said\ on\ \d{{4}}-\d\d-\d\d:{_END}(?:[ \t>]*-\ [^\r\n:]+:\ [^\r\n]*(?:\r?\n|\Z))+
    )""",
    re.MULTILINE | re.VERBOSE,
)


def one_line(text: str) -> str:
    """Stored text as part of one row, so that it can start no row or heading of its own."""
    return " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())


def label(name: str) -> str:
    """A name as it stands before a colon. It has none of its own, so it cannot put words in another's mouth."""
    return one_line(name.replace(":", " "))[:60].strip() or "?"


def said_heading(day: str) -> str:
    return f"Said on {day}:"


def strip_blocks(text: str) -> str:
    """The text without any recalled block that was pasted into it. Text that holds none comes back unchanged."""
    stripped, found = _BLOCK.subn("", text)
    return stripped.strip() if found else text
