"""Forget for good: take a fact or a message out of the log and the episodes, and leave the rest as it was."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from kg_ingest.claims import dose_scope
from kg_memory import listing, masking
from kg_memory.engine import Engine
from kg_memory.errors import NotFoundError
from kg_memory.excision import without
from kg_memory.log import Log
from kg_memory.records import Entry, StoredEpisode
from kg_memory.stores.protocol import Batch
from kg_memory.traces import FORGOTTEN, Phrase, Span, Trace, cover
from kg_memory.view import Replay
from kg_memory.writer import Writing, counts


@dataclass
class _Doomed:
    claim_ids: set[str]
    traces: list[Trace]
    episode_id: str | None = None


def forget(engine: Engine, user_id: str, id_: str) -> None:
    engine.write(user_id, lambda writing: _forget(engine, writing, id_))


def delete_user(engine: Engine, user_id: str) -> None:
    try:
        engine.store.delete_user(user_id)
    finally:
        engine.writer.forget_user(user_id)
        engine.echoes.forget_user(user_id)
        engine.recaller.discard(user_id)


def _forget(engine: Engine, writing: Writing, id_: str) -> None:
    stored = {entry.id: entry for entry in writing.tx.entries()}
    episodes = [episode for episode in writing.tx.episodes() if episode.state != "erased"]
    log = writing.log.as_approved()
    doomed = _episode(log, episodes, id_) or _fact(log, id_)
    texts = {episode.id: episode.text for episode in episodes}
    phrases = [phrase for trace in doomed.traces for phrase in trace.phrases(texts)]
    entries = without(log, stored, doomed.claim_ids, doomed.traces, doomed.episode_id)

    cuts, rewritten = masking.covers(log, doomed.traces, episodes), []
    for episode in episodes:
        if doomed.episode_id in (episode.id, *episode.sources) or (episode.sources and cuts[episode.id]):
            rewritten.append(episode.tombstone())
        elif any(trace.reaches(episode) for trace in doomed.traces) or cuts[episode.id]:
            metadata = {name: _scrubbed(value, phrases) for name, value in episode.metadata.items()}
            if cuts[episode.id] or metadata != episode.metadata:
                rewritten.append(_trimmed(episode, cuts[episode.id]).model_copy(update={"metadata": metadata}))
    entries = [_moved(entry, cuts.get(entry.episode_id or "", [])) for entry in entries]

    changed = [entry for entry in entries if entry != stored.get(entry.id)]
    gone = sorted(stored.keys() - {entry.id for entry in entries})
    tombstones = [stored[id_].tombstone() for id_ in gone if stored[id_].claim]
    kept = [episode for episode in rewritten if episode.state != "erased"]
    batch = Batch(
        rewritten,
        changed + tombstones,
        vectors=engine.recaller.encode_episodes(kept) | engine.claim_vectors(changed),
        drop_entries=gone,
        drop_vectors=[
            *sorted(set(map(_vector_id, gone)) - {_vector_id(e.id) for e in entries if e.claim}),
            *(episode.id for episode in rewritten),
        ],
        erases=True,
    )
    if uses := counts(writing.notes, "uses"):
        writing.notes["uses"] = {id_: n for id_, n in uses.items() if id_ not in doomed.claim_ids}
    writing.commit(batch, rebuild=True)
    masking.remask(engine, writing, writing.tx.episodes())


def _fact(log: Log, id_: str) -> _Doomed:
    try:
        edge = listing.edge(Replay(log), id_)
    except NotFoundError:
        raise NotFoundError(f"This user has no fact or episode {id_!r}.") from None
    doses = (edge.subject_id, dose_scope(edge.object)) if edge.relation == "takes" else None
    edges = [edge, *(one for one in log.edges() if (one.subject_id, one.scope) == doses)] if doses else [edge]
    return _Doomed({id_ for one in edges for id_ in one.claim_ids}, masking.traces_of(log, edges))


def _episode(log: Log, episodes: Sequence[StoredEpisode], id_: str) -> _Doomed | None:
    """A fact that was told elsewhere too stays. Those that were told only here go, with their echoes."""
    told = log.by_episode[id_]
    if not any(entry.claim for entry in told.values()) and not any(episode.id == id_ for episode in episodes):
        return None
    own = {assertion.id for assertion in log.assertions() if assertion.entry.id in told}
    lost = [edge for edge in log.edges() if all(c in own or c.partition("~")[0] in told for c in edge.claim_ids)]
    return _Doomed(own | set(told), masking.traces_of(log, lost), id_)


def _vector_id(entry_id: str) -> str:
    return entry_id.partition("~")[0]


def _trimmed(episode: StoredEpisode, cuts: Sequence[Span]) -> StoredEpisode:
    if not cuts:
        return episode
    return episode.model_copy(
        update={"text": _cut(episode.text, cuts), "trimmed": True, "masks": (), "asks_to_forget": False}
    )


def _cut(text: str, cuts: Sequence[Span]) -> str:
    ends = [0, *(offset for span in cuts for offset in span), len(text)]
    return FORGOTTEN.join(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))


def _moved(entry: Entry, cuts: Sequence[Span]) -> Entry:
    """The entry with its span in the text as it is after the cuts."""
    if not (cuts and entry.claim and entry.claim.span):
        return entry

    def place(offset: int) -> int:
        return offset + sum(len(FORGOTTEN) - (min(end, offset) - start) for start, end in cuts if start < offset)

    start, end = entry.claim.span
    return entry.model_copy(update={"claim": entry.claim.model_copy(update={"span": (place(start), place(end))})})


def _scrubbed(value: JsonValue, phrases: Sequence[Phrase]) -> JsonValue:
    if isinstance(value, str):
        return _cut(value, cover(value, (), phrases))
    if isinstance(value, list):
        return [_scrubbed(item, phrases) for item in value]
    return {name: _scrubbed(item, phrases) for name, item in value.items()} if isinstance(value, dict) else value
