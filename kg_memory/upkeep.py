"""Compare the stored graph with the log, compute it again, and read old messages with today's extractor."""

from __future__ import annotations

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from kg_ingest.words import key
from kg_memory import learning, masking
from kg_memory.engine import Engine
from kg_memory.log import Log, entry_ids
from kg_memory.records import Entry, StoredEpisode, make_id
from kg_memory.results import Changes, Finding
from kg_memory.stores.protocol import Batch, Reader
from kg_memory.traces import Span, overlap
from kg_memory.writer import Overtaken, Writing


def check(engine: Engine, user_id: str | None) -> list[Finding]:
    found = []
    for user in engine.store.users() if user_id is None else [user_id]:
        reader = engine.store.reader(user)
        version, faults = reader.head().version, list(_faults(engine, reader, user))
        if faults and reader.head().version != version:  # a write came between the reads: look again, under the lock
            with suppress(Overtaken):
                engine.write(user, partial(_look_again, engine, faults))
        found += faults
    return found


def rebuild(engine: Engine, user_id: str | None, extract: bool) -> Changes:
    total = Changes()
    for user in engine.store.users() if user_id is None else [user_id]:
        lessons = _read_again(engine, user) if extract else []
        with suppress(Overtaken):
            changes = engine.write(user, partial(_rebuild, engine, lessons))
            lists = {name: getattr(total, name) + value for name, value in changes if isinstance(value, list)}
            total = total.model_copy(update={**lists, "usage": dict(Counter(total.usage) + Counter(changes.usage))})
    return total


def _look_again(engine: Engine, faults: list[Finding], writing: Writing) -> None:
    faults[:] = _faults(engine, writing.tx, writing.user_id)
    raise Overtaken


def _faults(engine: Engine, reader: Reader, user_id: str) -> Iterator[Finding]:
    log = Log(user_id, engine.catalogue, reader.entries())
    edges = log.edges()
    entities = log.entities({id_ for edge in edges for id_ in (edge.subject_id, edge.object_id)})
    for what, stored, computed in (
        ("fact", {edge.id: edge for edge in reader.edges()}, {edge.id: edge for edge in edges}),
        ("entity", {entity.id: entity for entity in reader.entities()}, {entity.id: entity for entity in entities}),
    ):
        for id_ in sorted(stored.keys() | computed.keys()):
            if stored.get(id_) != computed.get(id_):
                kind = "missing" if id_ not in stored else "stray" if id_ not in computed else "different"
                yield Finding(kind=kind, text=_FAULTS[kind].format(f"{what} {id_}"), user_id=user_id, ids=[id_])


_FAULTS = {
    "missing": "The claims give {}, which is not stored.",
    "stray": "No claim gives the stored {}.",
    "different": "The stored {} differs from what the claims give.",
}


def _read_again(engine: Engine, user_id: str) -> list[learning.Lesson]:
    """Call by call, as they came. A message that has lost words cannot give its claims again, so it is left alone."""
    calls: dict[object, list[StoredEpisode]] = defaultdict(list)
    for episode in engine.store.reader(user_id).episodes(states=["done"]):
        if episode.role != "summary" and not episode.trimmed:
            calls[episode.job or episode.id, episode.session_id].append(episode)
    return [learning.study(engine, user_id, episodes, again=True) for episodes in calls.values()]


def _rebuild(engine: Engine, lessons: Sequence[learning.Lesson], writing: Writing) -> Changes:
    if not writing.notes:
        raise Overtaken  # there is no such user
    log, batch = Log(writing.user_id, engine.catalogue, writing.tx.entries()), Batch()
    stored = {episode.id: episode for episode in writing.tx.episodes(states=["done"])} if lessons else {}
    pinned, usage = _pinned(log), Counter[str]()
    for lesson in lessons:
        usage += lesson.extraction.usage
        found: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in lesson.entries:
            found[entry.episode_id].append(entry)
        for episode in lesson.episodes:
            old = [entry for entry in log.by_episode[episode.id].values() if entry.claim]
            if episode.id in stored and stored[episode.id].text == episode.text:
                _replace(batch, episode, stored[episode.id].masks, old, found[episode.id], pinned, lesson.vectors)
    writing.count("usage", usage)
    difference = writing.commit(batch, rebuild=True)
    masking.remask(engine, writing, writing.tx.episodes())
    return learning.reported(engine, writing, difference, batch.entries).model_copy(update={"usage": dict(usage)})


def _pinned(log: Log) -> set[str]:
    """The claims that a user has hidden, changed or otherwise pointed at."""
    targets = [id_ for entry in log.entries if entry.control for id_ in entry.control.targets]
    return entry_ids(
        [*targets, *(e.claim.target for e in log.entries if e.claim and e.claim.target and not e.episode_id)]
    )


def _replace(
    batch: Batch,
    episode: StoredEpisode,
    masks: Sequence[Span],
    old: list[Entry],
    new: list[Entry],
    pinned: set[str],
    vectors: dict[str, bytes],
) -> None:
    """A new claim takes the id of the old one that says the same, or else of one about the same thing or relation."""
    heirs: dict[int, Entry] = {}
    for parts in ((0, 1, 2), (0, 1), (1,), (0, 2)):
        for n, entry in enumerate(new):
            match = (was for was in old if all(_gist(was)[part] == _gist(entry)[part] for part in parts))
            if n not in heirs and (was := next(match, None)):
                heirs[n] = was
                old = [other for other in old if other is not was]
    for n, entry in enumerate(new):
        was, span = heirs.get(n), entry.claim and entry.claim.span
        if not was and span and any(overlap(span, mask) for mask in masks):
            continue  # a new reading of hidden words must not bring them to light
        id_ = was.id if was else make_id("f", secrets.token_hex())
        awaiting = was.awaiting if was else entry.awaiting
        if not (was and was.claim == entry.claim and was.extractor == entry.extractor):
            batch.entries.append(entry.model_copy(update={"id": id_, "seq": episode.seq + n + 1, "awaiting": awaiting}))
            batch.vectors |= {id_: vectors[entry.id]} if entry.id in vectors else {}
    gone = [entry.id for entry in old if entry.id not in pinned]
    batch.drop_entries += gone
    batch.drop_vectors += gone


def _gist(entry: Entry) -> tuple[str, str, str]:
    claim = entry.claim
    assert claim
    return claim.relation, key(claim.object.text if claim.object else ""), key(claim.subject.text)
