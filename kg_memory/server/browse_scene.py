"""Chooses the part of a user's graph that the page draws: a few neighbourhoods, however large the whole is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from pydantic import BaseModel

from kg_ingest.periods import wall
from kg_ingest.words import key, stems
from kg_memory.records import Edge, Entity
from kg_memory.results import Fact
from kg_memory.server.browse_time import Phase, Stretch, in_words, phases, stretches
from kg_memory.view import View

_SECOND_HOP = 4  # edges drawn around a neighbour that has not been opened
_OPENED = 24
_MATCHES = 8


class Node(BaseModel):
    id: str
    name: str
    type: str
    aliases: tuple[str, ...] = ()
    more: bool = False  # it has facts that are not in the scene


class Link(Fact, frozen=True):
    """A fact, with what the page needs to draw it on any day."""

    label: str
    past_label: str
    timeline: str
    topic: str  # names its timeline
    began: str
    ended: str
    said: date
    phases: list[Phase]
    stretches: list[Stretch]


class Scene(BaseModel):
    user: str
    today: date
    me: str
    centre: str
    total: int  # all the facts that the user has now
    nodes: list[Node]
    links: list[Link]


class RelationCount(BaseModel):
    relation: str
    facts: int


def scene(
    view: View,
    total: int,
    *,
    centre: str | None,
    opened: Sequence[str],
    relations: Sequence[str],
    pinned: Sequence[str],
    limit: int,
) -> Scene:
    """About `limit` facts within two hops of the centre, then those of the `opened` entities, then the `pinned`."""
    graph = view.graph
    centre = _centre(view, centre)
    if relations:
        pool = graph.edges(relations=relations)
        chosen = _varied(view, _touching(pool, [centre]), limit)
        chosen += _varied(view, _without(pool, chosen), limit - len(chosen))
    else:
        pool = _around(view, centre)
        chosen = _varied(view, pool, limit if len(pool) <= limit else limit * 2 // 3)
        further = graph.neighbours(_ends(chosen) - {centre}, _SECOND_HOP)
        chosen += _varied(view, _without(further, chosen), max(limit - len(chosen), limit // 4))
        if len(chosen) < total <= limit:  # a small memory is shown whole, its islands too
            chosen = graph.edges()
    for entity in opened:
        around = _touching(pool, [entity]) if relations else _around(view, entity)
        chosen += _varied(view, _without(around, chosen), _OPENED)
    chosen += _without(filter(None, map(graph.edge_of_claim, pinned)), chosen)

    ends = _ends(chosen)
    # An entity's most important edges stand for the rest: one more than is drawn shows whether any is left out.
    rest = pool if relations else [*pool, *graph.neighbours(ends - {centre}, _SECOND_HOP + 1)]
    unfinished = _ends(_without(rest, chosen))
    return Scene(
        user=view.user_id,
        today=wall(view.now).date(),
        me=view.me,
        centre=centre,
        total=total,
        nodes=[_node(entity, entity.id in unfinished) for entity in graph.entities(ids=ends)],
        links=[link(view, edge) for edge in sorted(chosen, key=lambda edge: (edge.timeline, edge.order))],
    )


def link(view: View, edge: Edge) -> Link:
    topic = edge.relation.replace("_", " ")
    wording = view.catalogue.entry(edge.relation).wording
    if edge.scope:
        topic = f"{topic} {edge.scope}" if wording and topic in wording[0] else edge.scope
    elif edge.kind == "episodic" and edge.object_type in ("none", "occasion"):
        topic = "event"  # the node already names it
    label = edge.label or topic
    past = wording[1] if wording and label == wording[0] else label
    denial = "not: " if edge.negated else ""
    return Link(
        **dict(edge.fact(view.now)),
        label=denial + label,
        past_label=denial + past,
        timeline=edge.timeline,
        topic=topic.removeprefix("has "),
        began=in_words(edge.start) or "not known",
        ended=in_words(edge.end),
        said=edge.first_said.date(),
        phases=phases(edge, view.now),
        stretches=stretches(edge, view.now),
    )


def relation_counts(view: View) -> list[RelationCount]:
    counts = Counter(edge.relation for edge in view.graph.edges())
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return [RelationCount(relation=relation, facts=count) for relation, count in ranked]


def find(view: View, text: str) -> list[Node]:
    """The entities with a name that holds the text, as it is being typed. Names that begin with it come first."""
    wanted, whole = key(text), set(stems(text))
    ranked = []
    for entity in view.graph.entities():
        names = [key(name) for name in (entity.name, *entity.aliases, *entity.nouns)]
        if any(wanted in name for name in names) or (whole and whole <= set(entity.words)):
            ranked.append(((not names[0].startswith(wanted), len(entity.name), entity.name, entity.id), entity))
    return [_node(entity, False) for _, entity in sorted(ranked, key=lambda pair: pair[0])[:_MATCHES]]


def _centre(view: View, asked: str | None) -> str:
    """The entity asked for, else the user. A room, or a graph of other people, has its busiest subject."""
    for candidate in filter(None, (asked, view.me)):
        if view.graph.entities(ids=[candidate]):
            return candidate
    subjects = Counter(edge.subject_id for edge in view.graph.edges())
    return subjects.most_common(1)[0][0] if subjects else view.me


def _around(view: View, entity: str) -> list[Edge]:
    """All of its edges. The store's own choice, by importance, could be one relation's distant past and no more."""
    return _without(view.graph.edges(subject_ids=[entity]) + view.graph.edges(object_ids=[entity]), [])


def _varied(view: View, edges: Iterable[Edge], count: int) -> list[Edge]:
    """Takes from each relation in turn: first what holds now, then the latest."""
    relations: dict[str, list[Edge]] = defaultdict(list)
    for edge in edges:
        relations[edge.relation].append(edge)
    ranked = []
    for members in relations.values():
        members.sort(key=lambda e: (not e.hidden, e.holds(view.now), e.valid_from or e.last_said, e.id), reverse=True)
        ranked += [((turn, -edge.importance, edge.id), edge) for turn, edge in enumerate(members[: max(count, 0)])]
    return [edge for _, edge in sorted(ranked, key=lambda pair: pair[0])[: max(count, 0)]]


def _node(entity: Entity, more: bool) -> Node:
    return Node(id=entity.id, name=entity.name, type=entity.type, aliases=entity.aliases, more=more)


def _ends(edges: Iterable[Edge]) -> set[str]:
    return {id_ for edge in edges for id_ in (edge.subject_id, edge.object_id)}


def _touching(edges: Iterable[Edge], entities: Sequence[str]) -> list[Edge]:
    return [edge for edge in edges if edge.subject_id in entities or edge.object_id in entities]


def _without(edges: Iterable[Edge], taken: Iterable[Edge]) -> list[Edge]:
    ids = {edge.id for edge in taken}
    return list({edge.id: edge for edge in edges if edge.id not in ids}.values())
