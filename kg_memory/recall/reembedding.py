"""Which embedder a store's vectors come from, and the move to another."""

from __future__ import annotations

from collections.abc import Callable, Collection

from kg_ingest.catalogue import Catalogue
from kg_memory.derive.edges import sentence_of
from kg_memory.derive.entities import OWNER_NAME
from kg_memory.errors import InvalidInputError, NotFoundError
from kg_memory.recall import snapshots
from kg_memory.recall.encoding import Encoder
from kg_memory.recall.facts import vector_id
from kg_memory.stores.protocol import Batch, Reader, Store, Transaction

SPACE = "embedder"
_NAME, _NEXT = "name", "next"  # `next` is set while a move is unfinished
_STEP = 128


def check(store: Store, name: str) -> bool:
    """Refuses any embedder but the store's own. Returns whether the store has one yet."""
    recorded = store.settings(SPACE)
    if _NEXT in recorded:
        raise InvalidInputError(
            f"This store is part of the way from the embedder {recorded.get(_NAME)} to {recorded[_NEXT]}. "
            "Run `kg-memory reembed` to finish."
        )
    if recorded.get(_NAME, name) != name:
        raise InvalidInputError(
            f"This store's vectors come from the embedder {recorded[_NAME]}, but the settings name {name}. "
            f"Set the embedder back, or run `kg-memory reembed` with these settings to move the store to {name}."
        )
    return _NAME in recorded


def record(store: Store, name: str) -> None:
    store.set_setting(SPACE, _NAME, name)


def reembed(store: Store, catalogue: Catalogue, encoder: Encoder, progress: Callable[[int, int], None]) -> int:
    """Give every message and claim a vector from this embedder, and return how many needed one.

    Each record names its embedder, so a run that was cut short goes on where it stopped.
    `progress` is called with how many are done, and of how many.
    """
    name = encoder.embedder.name
    encoder.codes([name])  # an embedder that does not work must not lock the store
    recorded = store.settings(SPACE)
    moving = _NEXT in recorded or recorded.get(_NAME, name) != name
    if moving:
        store.set_setting(SPACE, _NEXT, name)
    counts, done, written = store.stats(None), 0, 0
    for user_id in store.users():
        reader = store.reader(user_id)
        texts = _texts(reader, catalogue, None)
        ids = list(texts)
        for at in range(0, len(ids), _STEP):
            step = ids[at : at + _STEP]
            have = reader.vectors(ids=[vector_id(id_) for id_ in step])
            wanted = {id_: texts[id_] for id_ in step if not encoder.wrote(have.get(vector_id(id_), b""))}
            written += _write(store, user_id, catalogue, wanted, encoder.records(wanted))
            done += len(step)
            progress(done, max(done, counts.episodes + counts.claims))
        if moving:
            snapshots.erase(store, user_id)
    record(store, name)
    store.set_setting(SPACE, _NEXT, None)
    return written


def _texts(reader: Reader, catalogue: Catalogue, ids: Collection[str] | None) -> dict[str, str]:
    texts = {episode.id: episode.public().text for episode in reader.episodes(ids=ids) if episode.state != "erased"}
    for entry in reader.entries(ids=ids):
        if claim := entry.claim:
            texts[entry.id] = sentence_of(claim, catalogue.entry(claim.relation), entry.speaker or OWNER_NAME)
    return texts


def _write(store: Store, user_id: str, catalogue: Catalogue, texts: dict[str, str], records: dict[str, bytes]) -> int:
    def work(tx: Transaction) -> int:
        now = _texts(tx, catalogue, records.keys())
        unchanged = {vector_id(id_): data for id_, data in records.items() if now.get(id_) == texts[id_]}
        if not unchanged:  # erased meanwhile: rolling back also keeps a deleted user deleted
            raise NotFoundError(user_id)
        tx.apply(Batch(vectors=unchanged))
        return len(unchanged)

    try:
        return store.write(user_id, work) if records else 0
    except NotFoundError:
        return 0
