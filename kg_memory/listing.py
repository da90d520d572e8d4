"""The reads that list what is stored: facts, episodes and the graph."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from kg_ingest.words import key
from kg_memory.arguments import checked_name
from kg_memory.errors import NotFoundError
from kg_memory.records import Edge
from kg_memory.results import Episode, Stats
from kg_memory.stores.protocol import GraphReader, Store
from kg_memory.view import View
from kg_memory.writer import counts

if TYPE_CHECKING:
    import networkx as nx


def entity_ids(view: View, name: str) -> list[str]:
    """The entities meant by a name, an entity id, or a word for oneself."""
    if key(name) in ("i", "me", "user", key(view.user_id)):
        return [view.me]
    return [entity.id for entity in view.graph.entities(ids=[name]) or view.named(name)]


def edge(graph: GraphReader, fact_id: str) -> Edge:
    found = graph.edge_of_claim(checked_name(fact_id, "fact_id"))
    if found is None:
        raise NotFoundError(f"This user has no fact {fact_id!r}.")
    return found


def edges(view: View, subject: str | None, relation: str | None, history: bool, hidden: bool) -> list[Edge]:
    found = view.graph.edges(
        subject_ids=None if subject is None else entity_ids(view, subject),
        relations=None if relation is None else [view.catalogue.canonical(relation)],
    )
    shown = [edge for edge in found if view.shows(edge, history=history, hidden=hidden)]
    return sorted(shown, key=lambda edge: (edge.subject_id != view.me, edge.subject, edge.relation, edge.scope))


def episodes(view: View, session_id: str | None) -> list[Episode]:
    found = [
        episode
        for episode in view.reader.episodes(session_id=session_id)
        if episode.state != "erased" and (view.known_at is None or episode.observed_at <= view.known_at)
    ]
    found.sort(key=lambda episode: episode.observed_at if session_id is None else episode.position)
    return [episode.public() for episode in found]


def graph(view: View, around: str | None, hops: int, history: bool) -> nx.MultiDiGraph[str]:
    import networkx as nx

    shown = edges(view, None, None, history, False) if around is None else _near(view, around, hops, history)
    result: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for entity in view.graph.entities(ids={id_ for edge in shown for id_ in (edge.subject_id, edge.object_id)}):
        result.add_node(entity.id, name=entity.name, type=entity.type, aliases=list(entity.aliases))
    for edge in shown:
        result.add_edge(edge.subject_id, edge.object_id, key=edge.id, **edge.fact(view.now).model_dump())
    return result


def _near(view: View, around: str, hops: int, history: bool) -> list[Edge]:
    frontier = set(entity_ids(view, around))
    if not frontier:
        raise NotFoundError(f"This user has no entity {around!r}.")
    seen, found = set(frontier), dict[str, Edge]()
    while frontier and hops:
        step = view.graph.edges(subject_ids=frontier) + view.graph.edges(object_ids=frontier)
        step = [edge for edge in step if view.shows(edge, history=history)]
        found.update((edge.id, edge) for edge in step)
        frontier = {id_ for edge in step for id_ in (edge.subject_id, edge.object_id)} - seen
        seen |= frontier
        hops -= 1
    return list(found.values())


def stats(store: Store, user_id: str | None) -> Stats:
    heads = [store.reader(user).head() for user in (store.users() if user_id is None else [user_id])]
    usage = sum((counts(head.notes, "usage") for head in heads), Counter[str]())
    paused = user_id is not None and bool(heads[0].notes.get("paused"))
    return store.stats(user_id).model_copy(update={"usage": dict(usage), "paused": paused})
