"""The line that leads every block: what an assistant should always know of the person it is talking to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kg_memory.recall.facts import Facts, is_standing
from kg_memory.recall.markup import PROFILE_END, label, one_line
from kg_memory.recall.wording import marks
from kg_memory.records import Edge
from kg_memory.view import View

MAX_WORDS = 120
SHARE = 0.25


@dataclass(frozen=True)
class Profile:
    line: str = ""
    edges: tuple[Edge, ...] = ()


def build(facts: Facts, view: View, count: Callable[[str], int] | None = None, budget: int = 0) -> Profile:
    """Within a quarter of the budget. Allergies and instructions may take more, since missing one does harm."""
    edges = [facts.edges[slot] for slot in facts.notable.get(view.me, ())]
    edges = sorted((edge for edge in edges if view.shows(edge)), key=_precedence)
    chosen, phrases, line = list[Edge](), list[str](), ""
    for edge in edges[:MAX_WORDS]:
        phrase = _phrase(edge, view)
        longer = f"About {label(edge.subject)}: {'; '.join([*phrases, phrase])}.{PROFILE_END}"
        room = budget if is_standing(edge) else budget * SHARE
        if phrase not in phrases and len(longer.split()) <= MAX_WORDS and (count is None or count(longer) <= room):
            chosen.append(edge)
            phrases.append(phrase)
            line = longer
    return Profile(line, tuple(chosen))


def _precedence(edge: Edge) -> tuple[object, ...]:
    lead = 0 if edge.relation == "allergic_to" and not edge.negated else 1 if is_standing(edge) else 2
    return lead, -edge.importance, -edge.confidence, -edge.last_said.timestamp(), edge.text


def _phrase(edge: Edge, view: View) -> str:
    text = one_line(edge.text).removesuffix(".")
    subject = one_line(edge.subject)
    if text.casefold().startswith(f"{subject} ".casefold()):
        text = text[len(subject) + 1 :]
    noted = marks(edge, "current" if view.as_of else edge.status(view.now))
    return f"{text} ({', '.join(noted)})" if noted else text
