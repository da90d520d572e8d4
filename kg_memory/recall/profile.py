"""The line that leads every block: what an assistant should always know of the person it is talking to."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from kg_ingest.periods import wall
from kg_memory.recall.facts import Facts, is_standing
from kg_memory.recall.markup import PROFILE_END, label, one_line
from kg_memory.recall.wording import marks
from kg_memory.records import Edge
from kg_memory.view import View

MAX_WORDS = 120
SHARE = 0.25
_VITAL_TOKENS = 60  # allergies and instructions may take this much of a small budget, since missing one does harm
_MISSES = 5


@dataclass(frozen=True)
class Profile:
    name: str = ""
    phrases: dict[str, tuple[str, str]] = field(default_factory=dict)  # by fact id: a role or nothing, and the words

    @cached_property
    def line(self) -> str:
        return self.without(())

    def without(self, ids: Collection[str]) -> str:
        groups: dict[str, list[str]] = {}
        for id_, (role, text) in self.phrases.items():
            if id_ not in ids:
                groups.setdefault(role or id_, [role]).append(text)
        kept = [f"{role}: {', '.join(texts)}" if role else texts[0] for role, *texts in groups.values()]
        return f"About {self.name}: {'; '.join(kept)}.{PROFILE_END}" if kept else ""


class Profiles:
    """Keeps the last one, which holds until one of its subject's facts is written, begins or ends."""

    def __init__(self, facts: Facts, count: Callable[[str], int]) -> None:
        self._facts, self._count = facts, count
        self._subject: tuple[str, int] | None = None
        self._edges: list[Edge] = []
        self._turns: list[datetime] = []
        self._kept: tuple[object, Profile] = None, Profile()

    def get(self, view: View, budget: int | None = None) -> Profile:
        if (subject := (view.me, self._facts.revisions.get(view.me, 0))) != self._subject:
            self._subject = subject
            self._edges = [self._facts.edges[slot] for slot in self._facts.notable.get(view.me, ())]
            self._edges.sort(key=_precedence)
            self._turns = sorted(bound.effective for edge in self._edges for bound in (edge.start, edge.end) if bound)
        key = subject, budget, view.as_of, [bisect_right(self._turns, now) for now in (view.now, wall(view.now))]
        if key != self._kept[0]:
            self._kept = key, self._build(view, budget)
        return self._kept[1]

    def _build(self, view: View, budget: int | None) -> Profile:
        profile, misses = Profile(), 0
        for edge in filter(view.shows, self._edges):
            heading = edge.relation == "named" and edge.object == edge.subject  # the line opens with the name
            if heading or (phrase := _phrase(edge, view)) in profile.phrases.values():
                continue
            longer = Profile(label(edge.subject), {**profile.phrases, edge.id: phrase})
            line = longer.line
            if len(line.split()) <= MAX_WORDS and (budget is None or self._count(line) <= _room(edge, budget)):
                profile = longer
            elif (misses := misses + 1) >= _MISSES and not is_standing(edge):
                break
        return profile


def _room(edge: Edge, budget: int) -> float:
    return max(budget * SHARE, min(budget, _VITAL_TOKENS) if is_standing(edge) else 0)


def _precedence(edge: Edge) -> tuple[object, ...]:
    lead = 0 if edge.relation == "allergic_to" and not edge.negated else 1 if is_standing(edge) else 2
    return lead, -edge.importance, -edge.confidence, -edge.last_said.timestamp(), edge.text


def _phrase(edge: Edge, view: View) -> tuple[str, str]:
    """The sentence without its subject. "Maya's child is Leo" gives a role, so that her children share a phrase."""
    role, text, subject = "", one_line(edge.text).removesuffix("."), re.escape(one_line(edge.subject))
    if found := re.fullmatch(rf"{subject}(?:'s ([\w ]+?) is(?! not ))? (.+)", text, re.IGNORECASE):
        role, text = found[1] or "", found[2]
    noted = marks(edge, "current" if view.as_of else edge.status(view.now))
    return role, f"{text} ({', '.join(noted)})" if noted else text
