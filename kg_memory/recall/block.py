"""Packing: whole rows, no repeats, everything inside the budget."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from kg_memory.recall.expansion import Hit
from kg_memory.recall.facts import is_standing
from kg_memory.recall.markup import FACTS_HEADING, said_heading
from kg_memory.recall.messages import Messages
from kg_memory.recall.profile import Profile
from kg_memory.recall.ranking import Ranking
from kg_memory.recall.wording import excerpt, fact_line, message_line
from kg_memory.results import Recall, Row
from kg_memory.view import View

FACT_SHARE = 0.2  # of what the profile leaves, while messages want the rest
_CLOSE = 0.5  # a fact must score this much of the best one
_BREVITY = 0.08  # what a message loses for being e times as long: the room could hold others
_MISSES = 4
_LEAST_ROW, _LEAST_EXCERPT = 6, 24  # tokens
_MOST_CHARS_A_TOKEN = 8


def fact_row(hit: Hit, view: View) -> Row:
    fact = hit.edge.fact(view.now)
    return Row(id=fact.id, type="fact", text=fact.text, score=hit.score, parts=hit.parts, record=fact)


def message_row(messages: Messages, ranking: Ranking, place: int, text: str | None = None) -> Row:
    episode, parts = messages.episodes[int(ranking.slots[place])], ranking.parts_of(place)
    score = float(ranking.scores[place])
    return Row(id=episode.id, type="episode", text=text or episode.text, score=score, parts=parts, record=episode)


@dataclass(frozen=True)
class _Said:
    day: str
    order: tuple[float, int]
    line: str
    row: Row


class Block:
    """`count` gives the tokens of one line with its line break."""

    def __init__(self, view: View, profile: Profile, count: Callable[[str], int], budget: int) -> None:
        self._view, self._profile, self._count = view, profile, count
        self._budget, self._lead = budget, profile.line()
        self.left = budget - (count(self._lead) if self._lead else 0)
        self._in_profile: dict[str, Row] = {}
        self._facts: dict[str, Row] = {}  # by line
        self._said: list[_Said] = []

    def add_facts(self, hits: list[Hit], share: float = 1.0) -> None:
        """The two best get in whatever the share, as a change takes two rows to tell."""
        reserve, listed = self.left * (1 - share), {row.id for row in self._facts.values()}
        for hit in hits:
            if hit.score < _CLOSE * hits[0].score or self.left < _LEAST_ROW:
                break
            if hit.edge.id in listed:
                continue
            row = fact_row(hit, self._view)
            if is_standing(hit.edge) and row.id in self._profile.phrases:
                self._in_profile[row.id] = row
                continue
            line = fact_line(row.record)  # type: ignore[arg-type]
            cost = self._count(line) + (0 if self._facts else self._count(FACTS_HEADING))
            if cost > self.left - (reserve if len(self._facts) > 1 else 0):
                break
            if line not in self._facts:
                self._facts[line] = row
                self.left -= cost
        # What now has a dated row of its own need not stand in the profile too.
        lead = self._profile.line({row.id for row in self._facts.values()})
        if lead != self._lead:
            self.left += self._count(self._lead) - (self._count(lead) if lead else 0)
            self._lead = lead

    def add_messages(self, messages: Messages, ranking: Ranking, owner: str, terms: Collection[str]) -> None:
        """The best message is cut to an excerpt if it cannot stand whole. Any other is whole or absent."""
        if not len(ranking.slots):
            return
        lengths = messages.length[ranking.slots]
        order = np.argsort(_BREVITY * np.log(lengths + 60) - ranking.scores, kind="stable")
        top, days, seen, misses = int(ranking.scores.argmax()), set[str](), set[str](), 0
        places = [top, *order[order != top].tolist()]
        for place, length in zip(places, lengths[places].tolist(), strict=True):
            if self.left < _LEAST_ROW or misses == _MISSES:
                break
            if length > self.left * _MOST_CHARS_A_TOKEN and place != top:
                continue
            slot = int(ranking.slots[place])
            episode, text = messages.episodes[slot], None
            day = episode.observed_at.date().isoformat()
            heading = 0 if day in days else self._count(said_heading(day))
            line, cost = "", self.left + 1
            if length <= self.left * _MOST_CHARS_A_TOKEN:
                if (known := messages.lines.get(slot)) is None or known[0] != owner:
                    line = message_line(episode, owner, episode.text)
                    known = messages.lines[slot] = owner, line, self._count(line)
                _, line, cost = known
            room = max(min(self.left - heading, _LEAST_EXCERPT), (self.left - heading) // 2)
            characters = 4 * room
            if place == top and cost + heading > self.left and room >= _LEAST_EXCERPT:
                while cost > room and characters >= _LEAST_EXCERPT:
                    text = excerpt(episode.text, terms, characters)
                    line = message_line(episode, owner, text)
                    cost, characters = self._count(line), characters * 2 // 3
            # The same words on another day are news only if they are more than small talk.
            if (key := line if length < 40 else day + line) in seen:
                continue
            if cost + heading > self.left:
                misses += 1
                continue
            self.left -= cost + heading
            days.add(day)
            seen.add(key)
            row = message_row(messages, ranking, place, text)
            self._said.append(_Said(day, (float(messages.instant[slot]), slot), line, row))

    def finish(self, measure: Callable[[str], int] | None) -> Recall:
        """`measure` counts a whole text, for a tokenizer whose counts of the lines need not add up to that."""
        while True:
            lines = [self._lead] if self._lead else []
            lines += [FACTS_HEADING, *self._facts] if self._facts else []
            rows, day = [*self._in_profile.values(), *self._facts.values()], ""
            for said in sorted(self._said, key=lambda said: (said.day, said.order)):
                lines += [said.line] if said.day == day else [said_heading(said.day), said.line]
                rows.append(said.row)
                day = said.day
            text = "\n".join(lines)
            tokens = measure(text) if measure and text else (self._budget - self.left) * bool(text)
            if tokens <= self._budget:
                return Recall(block=text, rows=rows, tokens=tokens)
            if self._said:
                self._said.pop()
            elif self._facts:
                self._facts.popitem()
            else:
                self._lead, self._in_profile = "", {}
