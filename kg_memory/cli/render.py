"""Results as people read them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kg_memory import Answer, Changes, Fact
from kg_memory.cli.output import console, hanging, say, table, text

if TYPE_CHECKING:
    from rich.text import Text

_CHANGES = {
    "proposed": "magenta",
    "added": "green",
    "closed": "yellow",
    "confirmed": "cyan",
    "revised": "cyan",
    "retracted": "red",
}
_STATUS_STYLES = {"past": "dim", "planned": "cyan", "unconfirmed": "yellow", "cancelled": "red", "retracted": "red"}


def fact_style(fact: Fact) -> str:
    return "dim" if fact.hidden else _STATUS_STYLES.get(fact.status, "")


def when(fact: Fact) -> str:
    """A fact's dates, and its status where the dates do not show it."""
    status = "" if fact.status in ("current", "past") else fact.status
    return "; ".join(filter(None, (fact.dates, status, "hidden" if fact.hidden else "")))


def changed(changes: Changes) -> Iterator[tuple[str, Fact]]:
    for verb in _CHANGES:
        for fact in getattr(changes, verb):
            yield verb, fact


def print_changed(changes: Changes, indent: int = 0) -> None:
    """A line for each fact that a write touched."""
    _print_facts([(text(f"{verb:9}", _CHANGES[verb]), fact) for verb, fact in changed(changes)], indent)


def print_changes(changes: Changes) -> None:
    print_changed(changes)
    if changes.episode_ids and not any(changed(changes)):
        say("Stored, and searchable. It changed no fact.")
    for skipped in changes.skipped:
        say(f"Skipped: {skipped.reason}.")
    for request in changes.forget_requests:
        say(f"Asked to forget, but nothing was erased: {request}")
    if changes == Changes():
        say("Nothing changed.")


def print_facts(facts: Sequence[Fact], *, ids: bool = False) -> None:
    grid = table("Fact", "When", *(["Id"] if ids else []))
    grid.columns[-1].no_wrap = ids  # an id is there to be copied
    for fact in facts:
        grid.add_row(text(fact.text, fact_style(fact)), text(when(fact), "dim"), *([text(fact.id)] if ids else []))
    console().print(grid)


def print_answer(answer: Answer) -> None:
    out = console()
    out.print(text(answer.text, "bold"), soft_wrap=not out.is_terminal)
    _print_facts([(text("-", "dim"), fact) for fact in answer.facts], 2)
    if answer.source == "model":
        out.print(text("Written by the language model, from:", "dim"))
        hanging([(text("-", "dim"), text(row.text)) for row in answer.rows], 2)


def _print_facts(lines: Sequence[tuple[Text, Fact]], indent: int) -> None:
    hanging(
        [(lead, text(fact.text).append(f" ({when(fact)})" if when(fact) else "", "dim")) for lead, fact in lines],
        indent,
    )
