"""Tidy a user's graph: merge what is surely the same, and list what only a person can settle."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations

from kg_ingest.claims import VALUE_TYPES
from kg_ingest.periods import TimeLike
from kg_ingest.words import key, stems, words
from kg_memory import control
from kg_memory.engine import Engine
from kg_memory.records import Control, Edge, Entity
from kg_memory.results import Finding, Reflection
from kg_memory.stores.protocol import Reader
from kg_memory.writer import Overtaken, Writing, counts

STALE_AFTER = timedelta(days=730)
_REQUESTS_FOR = timedelta(days=30)
_TITLES = frozenset({"dr", "mr", "mrs", "ms", "miss", "prof", "professor", "sir", "doctor"})
_LEGAL_FORMS = frozenset({"inc", "ltd", "llc", "gmbh", "plc", "corp", "co", "limited", "sa", "ag", "bv"})
_AUXILIARIES = frozenset({"is", "am", "are", "be", "does", "do", "the", "a", "an"})

Merge = tuple[Control, Finding]


def reflect(engine: Engine, user_id: str | None, dry_run: bool, ref_date: TimeLike | None) -> Reflection:
    merged, review, group = list[Finding](), list[Finding](), control.new_group()
    for user in engine.store.users() if user_id is None else [user_id]:
        reader, now = engine.store.reader(user), engine.view(user, ref_date).now
        merges = _merges(reader, user, group)
        if merges and not dry_run:
            try:
                merges = engine.write(user, lambda writing: _apply(engine, writing, group))
            except Overtaken:
                continue
        merged += [finding for _, finding in merges]
        review += _review(engine, reader, user, now)
    return Reflection(merged=merged, review=review, undo_id=group if merged and not dry_run else None)


def _apply(engine: Engine, writing: Writing, group: str) -> list[Merge]:
    merges = _merges(writing.tx, writing.user_id, group)
    if not merges:
        raise Overtaken
    control.regroup(engine, writing, [decision for decision, _ in merges])
    return merges


def _merges(reader: Reader, user_id: str, group: str) -> list[Merge]:
    edges = [edge for edge in reader.edges() if not edge.hidden and edge.state == "held"]
    apart, found = counts(reader.head().notes, "apart"), []
    for kept, other, firm in _look_alikes(reader.entities(), edges):
        if firm:
            text = f"{other.name} is {kept.name}."
            finding = Finding(kind="entities", text=text, user_id=user_id, ids=[kept.id, other.id])
            found.append((Control(action="merge", targets=(kept.id, other.id), group=group), finding))
    for first, second in _rewordings(edges):
        text = f'"{second.text}" is "{first.text}"'
        finding = Finding(kind="facts", text=text, user_id=user_id, ids=[first.id, second.id])
        found.append((Control(action="reword", targets=(first.id, *second.claim_ids), group=group), finding))
    return [merge for merge in found if control.pair_key(merge[0].targets) not in apart]


def _look_alikes(entities: Sequence[Entity], edges: Sequence[Edge]) -> Iterator[tuple[Entity, Entity, bool]]:
    """Pairs of entities, the one to keep first, and whether the evidence is firm.

    Firm is one name under two spellings, in the same role. A shared name alone is only ever a question.
    """
    roles: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    for edge in edges:
        roles[edge.object_id].add((edge.subject_id, edge.relation, edge.label))
    linked = {frozenset((edge.subject_id, edge.object_id)) for edge in edges}
    spellings: dict[str, list[Entity]] = defaultdict(list)
    surnames: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        if entity.named and entity.type not in VALUE_TYPES and (parts := _core(entity)):
            spellings["".join(parts)].append(entity)
            if entity.type == "person" and len(parts) > 1:
                surnames[parts[-1]].append(entity)
    pairs = [(a, b, True) for same in spellings.values() for a, b in combinations(same[:10], 2)]
    for family in surnames.values():
        for short in (entity for entity in family if len(_core(entity)[0]) == 1):
            full = [e for e in family if len(_core(e)[0]) > 1 and _core(e)[0][0] == _core(short)[0]]
            pairs += [(entity, short, len(full) == 1) for entity in full]
    for a, b, sole in pairs:
        if frozenset((a.id, b.id)) not in linked and (a.type == b.type or not (a.type and b.type)):
            kept, other = sorted((a, b), key=lambda entity: (-len(entity.name), entity.id))
            titles = [_TITLES.intersection(words(entity.name)) for entity in (a, b)]
            respelt = key(a.name) != key(b.name) and not (all(titles) and titles[0] != titles[1])  # Mr and Mrs Okafor
            yield kept, other, sole and respelt and bool(roles[a.id] & roles[b.id])


def _core(entity: Entity) -> list[str]:
    """A name without title, article or legal form. Digits stay apart: "1-17" is not "11-7"."""
    parts = [re.sub(r"\d+", r"<\g<0>>", word) for word in words(entity.name)]
    while len(parts) > 1 and (parts[0] == "the" or (entity.type == "person" and parts[0] in _TITLES)):
        parts.pop(0)
    while len(parts) > 1 and entity.type == "organization" and parts[-1] in _LEGAL_FORMS:
        parts.pop()
    return parts


def _rewordings(edges: Sequence[Edge]) -> Iterator[tuple[Edge, Edge]]:
    """Open facts between two entities whose relations are forms of one verb: "mentors", "is mentoring"."""
    groups: dict[object, list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.end is None and not edge.negated and edge.kind != "episodic":
            said = words(edge.relation.replace("_", " "))
            if not any(
                word.endswith("ed") for word in said
            ):  # "mentored" is over, and "is mentored" the other way round
                verb = tuple(stems(" ".join(word for word in said if word not in _AUXILIARIES)))
                groups[edge.subject_id, edge.object_id, edge.scope, verb].append(edge)
    for same in groups.values():
        first, *others = sorted(same, key=lambda edge: edge.first_said)
        yield from ((first, other) for other in others if other.relation != first.relation)


def _review(engine: Engine, reader: Reader, user_id: str, now: datetime) -> Iterator[Finding]:
    def finding(kind: str, text: str, *ids: str) -> Finding:
        return Finding(kind=kind, text=text, user_id=user_id, ids=list(ids))

    edges = [edge for edge in reader.edges() if not edge.hidden and edge.state == "held"]
    live = [edge for edge in edges if edge.holds(now)]
    for first, second in _conflicts(engine, live):
        yield finding("conflict", f'Both hold: "{first.text}" and "{second.text}"', first.id, second.id)
    for edge in live:
        relation = engine.catalogue.entry(edge.relation)
        lasting = relation.permanent or edge.kind != "semantic" or edge.relation == "allergic_to"
        if edge.status(now) == "unconfirmed":
            yield finding("unconfirmed", f'Did it happen? "{edge.text}" ({edge.dates(now)})', edge.id)
        elif not lasting and now - edge.last_said > STALE_AFTER:
            yield finding("stale", f'Last heard on {edge.last_said.date()}: "{edge.text}"', edge.id)
    apart = counts(reader.head().notes, "apart")
    for kept, other, firm in _look_alikes(reader.entities(), edges):
        if not firm and control.pair_key((kept.id, other.id)) not in apart:
            yield finding("look_alike", f"Are {kept.name} and {other.name} the same?", kept.id, other.id)
    for episode in reader.episodes():
        if episode.asks_to_forget and now - episode.observed_at < _REQUESTS_FOR:
            yield finding("forget_request", f'Asked to forget: "{episode.public().text[:200]}"', episode.id)


def _conflicts(engine: Engine, live: Sequence[Edge]) -> Iterator[tuple[Edge, Edge]]:
    """Two values where one is usual, and a liking beside a dislike."""
    groups: dict[object, list[Edge]] = defaultdict(list)
    for edge in live:
        if edge.negated or edge.kind == "episodic":
            continue
        if engine.catalogue.entry(edge.relation).one_at_a_time(edge.scope):
            groups[edge.timeline].append(edge)
        elif edge.relation in ("likes", "dislikes"):
            groups[edge.subject_id, edge.object_id].append(edge)
    for first, *others in groups.values():
        yield from (
            (first, other) for other in others if (other.relation, other.object_id) != (first.relation, first.object_id)
        )
