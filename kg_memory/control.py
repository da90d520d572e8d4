"""What a user decides about their facts, short of erasing them: hide, merge, approve, pause."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from kg_ingest.claims import VALUE_TYPES
from kg_memory import listing, masking
from kg_memory.arguments import MAX_ROWS, check_size
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError, NotFoundError
from kg_memory.log import Log, entry_ids
from kg_memory.records import Control, Edge, Entry, make_id
from kg_memory.results import Changes, Fact
from kg_memory.stores.protocol import Batch
from kg_memory.view import Replay, View
from kg_memory.writer import Difference, Writing


def set_hidden(engine: Engine, user_id: str, fact_id: str, hidden: bool) -> Changes:
    def work(writing: Writing) -> Difference:
        edge = listing.edge(writing.tx, fact_id)
        if edge.hidden == hidden:
            return Difference()
        difference = decide(writing, [Control(action="hide" if hidden else "restore", targets=edge.claim_ids)])
        masking.remask(engine, writing, writing.tx.episodes())
        return difference

    return engine.write(user_id, work).changes(engine.now(user_id))


def merge_entities(engine: Engine, user_id: str, keep: str, other: str) -> Changes:
    group = new_group()

    def work(writing: Writing) -> Difference:
        view = View(user_id, writing.tx, engine.catalogue, engine.now(user_id))
        targets = _one_entity(view, keep), _one_entity(view, other)
        if targets[0] == targets[1]:
            raise InvalidInputError(f"{keep!r} and {other!r} are one entity already.")
        if targets[1] == view.me:  # the owner's node cannot give way to another
            targets = targets[::-1]
        if any(entity.type in VALUE_TYPES for entity in view.graph.entities(ids=targets)):
            raise InvalidInputError("Dates, amounts and other values cannot be merged. Use `update` on the fact.")
        return regroup(engine, writing, [Control(action="merge", targets=targets, group=group)])

    return engine.write(user_id, work).changes(engine.now(user_id)).model_copy(update={"undo_id": group})


def undo(engine: Engine, user_id: str, undo_id: str) -> Changes:
    def work(writing: Writing) -> Difference:
        ids = [entry.id for entry in writing.log.entries if entry.control and entry.control.group == undo_id]
        if not ids:
            raise NotFoundError(f"This user has no merge {undo_id!r}.")
        # What a person has taken apart, `reflect` must not put together again.
        undone = [entry.control.targets for entry in writing.tx.entries(ids=ids) if entry.control]
        writing.count("apart", {pair_key(targets): 1 for targets in undone})
        difference = writing.commit(Batch(drop_entries=ids), rebuild=True)
        masking.remask(engine, writing, writing.tx.episodes())
        return difference

    return engine.write(user_id, work).changes(engine.now(user_id))


def regroup(engine: Engine, writing: Writing, controls: Sequence[Control]) -> Difference:
    """A merge may join a fact to a hidden one, and then its words are hidden too."""
    difference = decide(writing, controls, rebuild=True)
    if masking.veiled(writing):
        masking.remask(engine, writing, writing.tx.episodes())
    return difference


def decide(writing: Writing, controls: Sequence[Control], *, rebuild: bool = False) -> Difference:
    now = datetime.now(UTC)
    # Controls count in the order given, even if another machine's clock is behind this one's.
    said = max([now, *(entry.observed_at for entry in writing.log.by_episode[None].values() if entry.control)])
    entries = [
        Entry(id=make_id("c", secrets.token_hex()), observed_at=said, recorded_at=now, control=control)
        for control in controls
    ]
    return writing.commit(Batch(entries=writing.numbered(entries)), rebuild=rebuild)


def new_group() -> str:
    return make_id("u", secrets.token_hex())


def pair_key(targets: Sequence[str]) -> str:
    return make_id("p", *sorted(targets[:2]))


def proposals(engine: Engine, user_id: str) -> list[Fact]:
    reader = engine.store.reader(user_id)
    if not reader.head().notes.get("awaiting"):
        return []
    log = Log(user_id, engine.catalogue, reader.entries())
    return [edge.fact(engine.now(user_id)) for edge in proposed(log, set(log.awaiting))]


def proposed(log: Log, ids: set[str]) -> list[Edge]:
    """The facts that these awaiting claims add to or close, as they would be."""
    return [edge for edge in log.as_approved().edges() if ids & _claims_of(edge)] if ids else []


def approve(engine: Engine, user_id: str, fact_id: str | None) -> Changes:
    """With no id, everything that awaits approval."""

    def work(writing: Writing) -> Difference:
        log = writing.log
        ids = set(log.awaiting)
        if fact_id is not None:
            edge = listing.edge(Replay(log.as_approved()), fact_id)
            own = ids & entry_ids(edge.claim_ids)
            ids = own or ids & _claims_of(edge)  # to approve a fact is not to approve the one that comes after it
        entries = [log.awaiting[id_].model_copy(update={"awaiting": False}) for id_ in sorted(ids)]
        difference = writing.commit(Batch(entries=entries))
        masking.remask(engine, writing, writing.tx.episodes())
        return difference

    if fact_id is None and not engine.store.reader(user_id).head().version:
        return Changes()
    return engine.write(user_id, work).changes(engine.now(user_id))


def set_paused(engine: Engine, user_id: str, paused: bool) -> None:
    def work(writing: Writing) -> None:
        writing.notes["paused"] = paused
        writing.commit(Batch())

    if engine.paused(user_id) != paused:
        engine.write(user_id, work)


def record_use(engine: Engine, user_id: str, fact_ids: Sequence[str]) -> None:
    if not isinstance(fact_ids, list | tuple | set):
        raise InvalidInputError("fact_ids must be a list of ids.")
    check_size(len(fact_ids), MAX_ROWS, "fact_ids", "ids")
    reader = engine.store.reader(user_id)
    engine.tally(user_id, "uses", {listing.edge(reader, id_).id: 1 for id_ in fact_ids})


def _claims_of(edge: Edge) -> set[str]:
    return entry_ids([*edge.claim_ids, edge.closed_by or edge.id])


def _one_entity(view: View, name: str) -> str:
    found = listing.entity_ids(view, name)
    if not found:
        raise NotFoundError(f"This user has no entity {name!r}.")
    if len(found) > 1:
        raise InvalidInputError(f"{name!r} fits several entities. Give one of their ids: {', '.join(found)}.")
    return found[0]
