"""Packing: whole rows, no repeats, everything inside the budget."""

from __future__ import annotations

from collections.abc import Callable

from kg_memory.recall import profile
from kg_memory.recall.facts import Facts
from kg_memory.recall.markup import FACTS_HEADING, said_heading
from kg_memory.recall.messages import Messages
from kg_memory.recall.ranking import FLOOR, Hit
from kg_memory.recall.wording import fact_line, message_line
from kg_memory.results import Recall, Row
from kg_memory.view import View


def fact_row(facts: Facts, hit: Hit, view: View) -> Row:
    fact = facts.edges[hit.slot].fact(view.now)
    return Row(id=fact.id, type="fact", text=fact.text, score=hit.score, parts=hit.parts, record=fact)


def message_row(messages: Messages, hit: Hit) -> Row:
    episode = messages.episodes[hit.slot]
    return Row(id=episode.id, type="episode", text=episode.text, score=hit.score, parts=hit.parts, record=episode)


def pack(
    view: View,
    facts: Facts,
    fact_hits: list[Hit],
    messages: Messages,
    message_hits: list[Hit],
    owner: str,
    count: Callable[[str], int],
    budget: int,
) -> Recall:
    lead = profile.build(facts, view, count, budget).line
    lines, rows = [lead] if lead else [], list[Row]()
    used = count(lead) if lead else 0
    room = used + (budget - used) * (0.3 if message_hits else 1)
    for hit in fact_hits:
        if hit.score < max(FLOOR, 0.6 * fact_hits[0].score):
            break
        line = fact_line(facts.edges[hit.slot].fact(view.now))
        new = [line] if rows else [FACTS_HEADING, line]
        cost = sum(map(count, new))
        if line not in lines and used + cost <= (room if rows else budget):
            lines += new
            rows.append(fact_row(facts, hit, view))
            used += cost
    days: dict[str, dict[str, Hit]] = {}
    for hit in message_hits:
        if hit.score < FLOOR:
            break
        episode = messages.episodes[hit.slot]
        day, line = episode.observed_at.date().isoformat(), message_line(episode, owner)
        cost = count(line) + (0 if day in days else count(said_heading(day)))
        if used + cost <= budget and line not in days.get(day, {}):
            days.setdefault(day, {})[line] = hit
            used += cost
    for day, said in sorted(days.items()):
        lines.append(said_heading(day))
        for line, hit in sorted(said.items(), key=lambda item: (messages.instant[item[1].slot], item[1].slot)):
            lines.append(line)
            rows.append(message_row(messages, hit))
    return Recall(block="\n".join(lines), rows=rows, tokens=used)
