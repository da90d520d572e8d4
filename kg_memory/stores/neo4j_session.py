"""One user's records as Neo4j nodes and relationships. `cypher/store/schema.cypher` explains the layout."""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from kg_ingest.catalogue import Catalogue
from kg_memory.records import Edge, Entity, Entry, StoredEpisode
from kg_memory.stores.neo4j_connection import Rows, Run
from kg_memory.stores.protocol import Batch, Head, Ids

R = TypeVar("R", StoredEpisode, Entry, Entity, Edge)
Properties = dict[str, Any]

_NO_LIMIT = 2**31 - 1
_ROWS_PER_STATEMENT = 2000
# What a relationship shows of its fact, besides the dates.
_SHOWN = {
    "id",
    "relation",
    "text",
    "timeline",
    "order",
    "state",
    "negated",
    "hidden",
    "kind",
    "confidence",
    "importance",
}


def digest(text: str, within: str = "") -> str:
    """An index key of fixed size. `within` is itself a digest, so that no two pairs run together."""
    return hashlib.blake2b(f"{within}:{text}".encode(errors="surrogatepass"), digest_size=16).hexdigest()


class Reading:
    """Each read is one statement, which enters by the narrowest filter. The others are applied to what it returns."""

    def __init__(self, run: Run, user_id: str) -> None:
        self._run, self._user = run, digest(user_id)

    def head(self) -> Head:
        rows = self._run("head", user=self._user)
        if not rows or None in rows[0]:  # a node that is being deleted has no properties
            return Head()
        return Head(rows[0][0], rows[0][1], json.loads(rows[0][2]))

    def episodes(
        self, *, ids: Ids = None, session_id: str | None = None, states: Ids = None, since: int = 0, last: int = 0
    ) -> list[StoredEpisode]:
        if ids is not None:
            rows = self._select("episodes", ids, since)
        elif session_id is not None:
            limit = last if last and states is None else _NO_LIMIT
            rows = self._run("episodes_by_session", session=self._key(session_id), since=since, limit=limit)
        elif states is not None:
            rows = self._run("episodes_by_state", user=self._user, states=list(states), since=since)
        else:
            rows = self._run("last_episodes" if last else "episodes", user=self._user, since=since, limit=last)
        found = _records(StoredEpisode, rows, session_id=None if session_id is None else [session_id], state=states)
        return sorted(found, key=lambda episode: (episode.seq, episode.id))[-last:]

    def entries(self, *, ids: Ids = None, since: int = 0) -> list[Entry]:
        return sorted(_records(Entry, self._select("entries", ids, since)), key=lambda entry: (entry.seq, entry.id))

    def vectors(self, *, ids: Ids = None, since: int = 0) -> dict[str, bytes]:
        return {id_: bytes(data) for ((id_, data),) in self._select("vectors", ids, since)}

    def dropped_edges(self, since: int) -> list[str]:
        return sorted(id_ for (id_,) in self._select("dropped_edges", None, since))

    def entities(self, *, ids: Ids = None, words: Ids = None, since: int = 0) -> list[Entity]:
        rows = self._select("entities", ids, since) if words is None else self._select("entities", words, since, "word")
        return sorted(_records(Entity, rows, id=ids), key=lambda entity: entity.id)

    def edges(
        self,
        *,
        ids: Ids = None,
        timelines: Ids = None,
        subject_ids: Ids = None,
        object_ids: Ids = None,
        relations: Ids = None,
        since: int = 0,
    ) -> list[Edge]:
        filters = {
            "id": ids,
            "timeline": timelines,
            "object_id": object_ids,
            "subject_id": subject_ids,
            "relation": relations,
        }
        by = next((name for name, wanted in filters.items() if wanted is not None), "id")
        if by == "subject_id" and subject_ids and relations is not None:
            keys, subjects = self._keys(relations), self._keys(subject_ids)
            rows = self._run("edges_by_subject_and_relation", keys=keys, subjects=subjects, since=since)
        else:
            rows = self._select("edges", filters[by], since, by)
        return sorted(_records(Edge, rows, **filters), key=_place)

    def neighbours(self, entity_ids: Collection[str], limit: int) -> list[Edge]:
        rows = self._run("neighbours", keys=self._keys(entity_ids), limit=limit) if entity_ids else []
        return _records(Edge, rows)

    def edge_of_claim(self, claim_id: str) -> Edge | None:
        found = _records(Edge, self._run("edges_of_claim", key=self._key(claim_id)))
        return min(found, key=lambda edge: (edge.id != claim_id, _place(edge)), default=None)

    def _select(self, what: str, wanted: Ids, since: int, by: str = "id") -> Rows:
        if wanted is None:
            return self._run(what, user=self._user, since=since)
        return self._run(f"{what}_by_{by}", keys=self._keys(wanted), since=since) if wanted else []

    def _key(self, text: str) -> str:
        return digest(text, self._user)

    def _keys(self, texts: Iterable[str]) -> list[str]:
        return [self._key(text) for text in dict.fromkeys(texts)]


class Writing(Reading):
    """One user's transaction."""

    def __init__(self, run: Run, user_id: str, head: Head, catalogue: Catalogue, deleting: bool) -> None:
        super().__init__(run, user_id)
        self._user_id, self._head, self._catalogue, self.deleting = user_id, head, catalogue, deleting

    def head(self) -> Head:
        return self._head

    def apply(self, batch: Batch) -> None:
        entities, edges = {e.id: e for e in batch.entities}, {e.id: e for e in batch.edges}
        steps: dict[str, list[Any]] = {
            "drop_episodes": self._keys(batch.drop_episodes),
            "drop_entries": self._keys(batch.drop_entries),
            "drop_vectors": self._keys(batch.drop_vectors),
            "drop_edges": self._keys([*batch.drop_edges, *edges]),  # a relationship cannot change its type or ends
            "drop_words": self._keys([*batch.drop_entities, *entities]),
            "drop_entities": self._keys(batch.drop_entities),
            "put_marks": [self._node(id_) for id_ in batch.drop_edges],
            "drop_marks": self._keys(edges),
            "put_episodes": [self._episode(episode) for episode in batch.episodes],
            "put_entries": [self._entry(entry) for entry in batch.entries],
            "put_vectors": [self._node(id_, data=data) for id_, data in batch.vectors.items()],
            "put_entities": [self._entity(entity) for entity in entities.values()],
            "put_edges": [self._edge(edge) for edge in edges.values()],
        }
        for name, rows in steps.items():
            for start in range(0, len(rows), _ROWS_PER_STATEMENT):
                self._run(name, rows=rows[start : start + _ROWS_PER_STATEMENT])
        if batch.notes is not None or batch.erases:
            epoch = secrets.token_hex(8) if batch.erases else self._head.epoch
            notes = json.dumps(self._head.notes if batch.notes is None else batch.notes)
            self._run("put_head", user=self._user, epoch=epoch, notes=notes)
            self._head = replace(self._head, epoch=epoch, notes=json.loads(notes))

    def delete_some(self) -> bool:
        """One step of deleting the user. Returns whether it was the last."""
        [[left]] = self._run("leftovers", user=self._user, limit=_ROWS_PER_STATEMENT)
        full = [kind for kind, keys in left.items() if len(keys) == _ROWS_PER_STATEMENT]
        left["words"] = left["entities"]
        # Entities wait for the last of the edges, or a hub would take all of its relationships in one step.
        kinds = [
            "edges",
            "entries",
            "episodes",
            "vectors",
            "marks",
            *([] if "edges" in full else ["words", "entities"]),
        ]
        for kind in kinds:
            if left[kind]:
                self._run(f"drop_{kind}", rows=left[kind])
        self._run("mark_deleting" if full else "drop_user", user=self._user, epoch=secrets.token_hex(8))
        return not full

    def _node(self, id_: str, **properties: object) -> Properties:
        return {"kg_key": self._key(id_), "kg_user": self._user, "version": self._head.version, "id": id_, **properties}

    def _record(self, record: R, **properties: object) -> Properties:
        return self._node(record.id, data=record.model_dump_json(exclude_defaults=True), **properties)

    def _episode(self, episode: StoredEpisode) -> Properties:
        return self._record(
            episode,
            kg_session=None if episode.session_id is None else self._key(episode.session_id),
            user_id=self._user_id,
            text=episode.public().text,
            observed_at=_utc(episode.observed_at),
            **episode.model_dump(include={"role", "speaker", "session_id", "seq", "state"}),
        )

    def _entry(self, entry: Entry) -> Properties:
        node = self._record(entry, user_id=self._user_id, observed_at=_utc(entry.observed_at))
        if claim := entry.claim:
            node |= {"relation": claim.relation, "aspect": claim.aspect.value}
            node["name"] = f"{claim.relation} {claim.object.text if claim.object else ''}".strip()
        elif entry.control:
            node["name"] = entry.control.action
        episode = entry.episode_id and self._key(entry.episode_id)
        return {"node": node, "label": "Claim" if claim else "Control", "episode": episode}

    def _entity(self, entity: Entity) -> Properties:
        shown = {"name": entity.name, "type": entity.type, "aliases": list(entity.aliases)}
        return {"node": self._record(entity, user_id=self._user_id, **shown), "words": self._keys(entity.words)}

    def _edge(self, edge: Edge) -> Properties:
        node = self._record(
            edge,
            kg_timeline=self._key(edge.timeline),
            kg_subject=self._key(edge.subject_id),
            kg_relation=self._key(edge.relation),
            kg_object=self._key(edge.object_id),
            rank=f"{1 - edge.importance:.9f} {edge.timeline:.64} {edge.order:09d}",  # the order of `neighbours`
            open=edge.state == "held" and edge.end is None,
        )
        shown = edge.model_dump(include=_SHOWN) | {"scope": edge.scope or None, "sources": list(edge.sources)}
        for name, bound in (("valid_from", edge.start), ("valid_to", edge.end)):
            if bound:
                shown |= {name: _utc(bound.at), f"{name}_precision": bound.precision, f"{name}_basis": bound.basis}
        # A type's name can never be erased from a database, so none is made from a user's words.
        type_ = edge.relation.upper() if edge.relation in self._catalogue else "RELATED_TO"
        return {"node": node, "claims": self._keys(edge.claim_ids), "type": type_, "edge": shown}


def _records(model: type[R], rows: Rows, **filters: Ids) -> list[R]:
    wanted = [(name, set(values)) for name, values in filters.items() if values is not None]
    records = (model.model_validate_json(data) for (data,) in rows)
    return [record for record in records if all(getattr(record, name) in values for name, values in wanted)]


def _place(edge: Edge) -> tuple[str, int, str]:
    return edge.timeline, edge.order, edge.id


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)
