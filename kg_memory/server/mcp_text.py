"""Results as short lines for a model. Stored text stays inside its line, and a result has a bounded size."""

from __future__ import annotations

from collections.abc import Iterable

from kg_memory import Answer, Changes, Episode, Fact, Reflection
from kg_memory.recall.lexicon import terms
from kg_memory.recall.markup import one_line
from kg_memory.recall.wording import excerpt, fact_line, message_line

MAX_RESULT = 16_000  # characters
_MAX_LINE = 600


def bounded(lines: Iterable[str]) -> str:
    """Whole lines while they fit, and then how many did not."""
    wanted, room = list(lines), MAX_RESULT - 100
    for place, line in enumerate(wanted):
        if (room := room - len(line) - 1) < 0:
            return "\n".join([*wanted[:place], f"[{len(wanted) - place} more lines not shown. Ask for less.]"])
    return "\n".join(wanted)


def short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + " [...]"


def fact(found: Fact) -> str:
    line = fact_line(found.model_copy(update={"text": short(found.text)}))
    return f"{line}{' (never true)' * (found.status == 'retracted')} [{found.id}]"


def message(episode: Episode, query: str) -> str:
    said = episode.text if len(episode.text) <= _MAX_LINE else excerpt(episode.text, terms(query), _MAX_LINE)
    return f"- {episode.observed_at:%Y-%m-%d} {message_line(episode, 'User', said).removeprefix('- ')} [{episode.id}]"


def answer(found: Answer) -> list[str]:
    advice = " Try recall or search_conversations." if found.status == "unknown" else ""
    return [short(found.text), f"Status: {found.status}.{advice}", *map(fact, found.facts)]


def changes(writes: list[Changes]) -> list[str]:
    lines = [f"Stored the message. [{id_}]" for write in writes for id_ in write.episode_ids]
    # A later write of the same call may close what an earlier one added: the last state is the true one.
    last = {
        found.id: found
        for write in writes
        for found in (*write.added, *write.confirmed, *write.revised, *write.closed, *write.retracted)
    }
    for kind in ("added", "closed", "retracted", "revised", "confirmed", "proposed"):
        shown = [
            last.pop(f.id, f) for write in writes for f in getattr(write, kind) if f.id in last or kind == "proposed"
        ]
        heading = "Awaiting the user's approval:" if kind == "proposed" else f"{kind.capitalize()}:"
        lines += [heading, *map(fact, shown)] if shown else []
    lines += [f"Skipped: {short(skipped.reason)}." for write in writes for skipped in write.skipped]
    lines += [
        f"The user asked to have this forgotten, and nothing is erased until you call forget: {short(request)}"
        for write in writes
        for request in write.forget_requests
    ]
    return lines or ["Nothing changed."]


def reflection(found: Reflection, dry_run: bool) -> list[str]:
    lines = []
    for heading, findings in ("Would merge:" if dry_run else "Merged:", found.merged), ("Ask the user:", found.review):
        if findings:
            lines += [heading, *(f"- {short(finding.text)} [{' '.join(finding.ids[:10])}]" for finding in findings)]
    if found.undo_id:
        lines.insert(0, f"The user can take this back with: kg-memory undo {found.undo_id}")
    return lines or ["Nothing to merge or to review."]
