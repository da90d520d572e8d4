"""Printing. Users' text stays text: it is never read as markup, and never reaches the terminal as control codes."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

# C0 and C1 controls but for tab and newline, the marks that reorder text, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(words: str) -> str:
    """Text that is safe to print: a control character shows as its escape."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], words.replace("\r\n", "\n"))


def text(words: str, style: str = "") -> Text:
    """Users' text for anything that Rich draws."""
    from rich.text import Text

    return Text(plain(words), style)


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup or emoji codes in a string. Style comes from `text`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(words: str, style: str = "", *, stderr: bool = False) -> None:
    """Print lines as they are, with no wrapping, so that they can be piped."""
    console(stderr=stderr).print(text(words, style), soft_wrap=True)


def hanging(lines: Iterable[tuple[Text, Text]], indent: int = 0) -> None:
    """Print each body after its lead. On a terminal a long body wraps under itself; in a pipe it stays one line."""
    out = console()
    for lead, body in lines:
        margin = indent + lead.cell_len + 1
        first, *rest = body.wrap(out, max(out.width - margin, 20) if out.is_terminal else sys.maxsize)
        out.print(text(" " * indent) + lead + " " + first, soft_wrap=True)
        for line in rest:
            out.print(text(" " * margin) + line, soft_wrap=True)


def table(*headers: str) -> Table:
    """An empty table that folds long cells instead of cutting them. Fill it with `text`."""
    from rich.table import Column, Table

    return Table(*(Column(header, overflow="fold") for header in headers), box=None, pad_edge=False, header_style="dim")


def print_json(value: object) -> None:
    """Results, or lists and dicts of them. The output is ASCII, so it means the same in any encoding."""
    print(json.dumps(to_jsonable_python(value), indent=2))
