"""Packing: whole rows, no repeats, everything inside the budget."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from kg_memory.recall.columns import descending
from kg_memory.recall.expansion import Hit
from kg_memory.recall.facts import Facts, is_standing
from kg_memory.recall.markup import FACTS_HEADING, said_heading
from kg_memory.recall.messages import Messages
from kg_memory.recall.profile import Profile
from kg_memory.recall.ranking import Ranking
from kg_memory.recall.wording import caveat, excerpt, fact_line, message_line
from kg_memory.records import Edge
from kg_memory.results import Episode, Fact, Recall, Row
from kg_memory.view import View

FACT_SHARE = 0.2  # of what the profile leaves, while messages want the rest
_CLOSE = 0.5  # a fact must score this much of the best one
_BREVITY = 0.08  # what a message loses for being e times as long: the room could hold others
_MISSES = 4
_SMALL_TALK = 40  # characters
_LEAST_ROW, _USUAL_ROW, _LEAST_EXCERPT = 6, 16, 24  # tokens
_MOST_CHARS_A_TOKEN = 8


def fact_row(hit: Hit, fact: Fact) -> Row:
    return Row(id=fact.id, type="fact", text=fact.text, score=hit.score, parts=hit.parts, record=fact)


def message_row(messages: Messages, ranking: Ranking, place: int, text: str | None = None) -> Row:
    episode, parts = messages.episodes[ranking.slots.item(place)], ranking.parts_of(place)
    score = ranking.scores.item(place)
    return Row(id=episode.id, type="episode", text=text or episode.text, score=score, parts=parts, record=episode)


class _Said(NamedTuple):
    day: str
    instant: float
    slot: int
    line: str
    row: Row


class Block:
    """`count` gives the tokens of one line with its line break."""

    def __init__(
        self, view: View, graph: Facts, owner: str, profile: Profile, count: Callable[[str], int], budget: int
    ) -> None:
        self._view, self._profile, self._count = view, profile, count
        self._graph, self._owner = graph, owner
        self._budget, self._lead = budget, profile.line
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
            fact, line, cost = self._printed(hit.edge)
            row = fact_row(hit, fact)
            if is_standing(hit.edge) and row.id in self._profile.phrases:
                self._in_profile[row.id] = row
                continue
            cost += 0 if self._facts else self._count(FACTS_HEADING)
            if cost > self.left - (reserve if len(self._facts) > 1 else 0):
                break
            if line not in self._facts:
                self._facts[line] = row
                self.left -= cost
        # What now has a dated row of its own need not stand in the profile too.
        moved = self._profile.phrases.keys() & {row.id for row in self._facts.values()}
        if moved and (lead := self._profile.without(moved)) != self._lead:
            self.left += self._count(self._lead) - (self._count(lead) if lead else 0)
            self._lead = lead

    def add_messages(self, messages: Messages, ranking: Ranking, terms: Collection[str]) -> None:
        """The best message is cut to an excerpt if it cannot stand whole. Any other is whole or absent."""
        if not len(ranking.slots):
            return
        lengths = messages.length[ranking.slots]
        order = descending(ranking.scores - _BREVITY * np.log(lengths + 60), 1 + self.left // _USUAL_ROW)
        top, days, seen, misses = int(ranking.scores.argmax()), set[str](), set[tuple[object, ...]](), 0
        for place in chain([top], filter(top.__ne__, order)):
            if self.left < _LEAST_ROW or misses == _MISSES:
                break
            length = lengths.item(place)
            hopeless = length > self.left * _MOST_CHARS_A_TOKEN
            if hopeless and place != top:
                continue
            slot = ranking.slots.item(place)
            episode, text = messages.episodes[slot], None
            day = episode.observed_at.date().isoformat()
            note = caveat(episode, self._graph, self._view)
            room = (
                self.left - (0 if day in days else self._count(said_heading(day))) - (self._count(note) if note else 0)
            )
            line, cost = ("", self.left + 1) if hopeless else self._whole(messages, slot)
            if cost > room and place == top:
                text, line, cost = self._cut(episode, terms, max(min(room, _LEAST_EXCERPT), room // 2))
            # The same words on another day are news only if they are more than small talk.
            if (key := (line, length > _SMALL_TALK and day)) in seen:
                continue
            if cost > room:
                misses += 1
                continue
            self.left = room - cost
            days.add(day)
            seen.add(key)
            row = message_row(messages, ranking, place, text)
            self._said.append(_Said(day, messages.instant.item(slot), slot, line + note, row))

    def _printed(self, edge: Edge) -> tuple[Fact, str, int]:
        known, now = self._graph.printed.get(edge.id), self._view.now
        if self._view.as_of:
            line = fact_line(fact := edge.fact(now), then=True)
            return fact, line, self._count(line)
        if known is None or known[0].status != edge.status(now) or edge.state != "held":
            line = fact_line(fact := edge.fact(now))
            known = self._graph.printed[edge.id] = fact, line, self._count(line)
        return known

    def _whole(self, messages: Messages, slot: int) -> tuple[str, int]:
        known = messages.lines.get(slot)
        if known is None or known[0] != self._owner:
            episode = messages.episodes[slot]
            line = message_line(episode, self._owner, episode.text)
            known = messages.lines[slot] = self._owner, line, self._count(line)
        return known[1:]

    def _cut(self, episode: Episode, terms: Collection[str], room: int) -> tuple[str, str, int]:
        """The excerpt, its row and its cost, which is over any budget if too little would be left to make sense."""
        characters = 4 * room
        while min(characters, room) >= _LEAST_EXCERPT:
            text = excerpt(episode.text, terms, characters)
            line = message_line(episode, self._owner, text)
            if (cost := self._count(line)) <= room:
                return text, line, cost
            characters = characters * 2 // 3
        return "", "", self._budget + 1

    def finish(self, measure: Callable[[str], int] | None) -> Recall:
        """`measure` counts a whole text, for a tokenizer whose counts of the lines need not add up to that."""
        while True:
            lines = [self._lead] if self._lead else []
            lines += [FACTS_HEADING, *self._facts] if self._facts else []
            rows, day = [*self._in_profile.values(), *self._facts.values()], ""
            for said in sorted(self._said):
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
