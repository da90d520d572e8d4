"""Keep the words of hidden and unapproved facts out of every read of the messages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from kg_ingest.claims import Claim
from kg_ingest.words import key
from kg_memory.derive.resolve import NAMED
from kg_memory.engine import Engine
from kg_memory.log import Log, entry_ids
from kg_memory.records import Edge, Entity, Entry, StoredEpisode
from kg_memory.stores.protocol import Batch
from kg_memory.traces import Span, Trace, cover
from kg_memory.writer import Writing

_UNSAID = ("none", "date")  # values that are not stored in the words that were said


def traces_of(log: Log, edges: Sequence[Edge]) -> list[Trace]:
    by_id = {entry.id: entry for entry in log.entries if entry.claim} if edges else {}
    # "She is called Mira" gives no fact of its own, but it is where a fact got its name.
    namings = [e for e in by_id.values() if e.claim and e.claim.relation == NAMED and not e.claim.subject.speaker]
    links: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in by_id.values():
        if entry.claim and (link := entry.claim.before or entry.claim.after):
            links[entry.claim.relation, key(link.text)].append(entry)
    found = []
    for edge in edges:
        [entity] = log.entities([edge.subject_id if edge.object_id == log.owner_id else edge.object_id])
        entries = [by_id[id_] for id_ in sorted(entry_ids(edge.claim_ids)) if id_ in by_id]
        names = {edge.object if edge.object_id == entity.id else entity.name, *entity.aliases}
        names.update(_value(entry) for entry in entries if entry.id == edge.id and _value(entry))
        entries += [entry for entry in namings if _names(entry, entity)]
        referrers = [entry for name in names for entry in links[edge.relation, key(name)]]
        found.append(Trace(entries, set() if entity.type in _UNSAID else names, referrers))
    return found


def _names(naming: Entry, entity: Entity) -> bool:
    """The dog may have the same name as the sister."""
    assert naming.claim
    return _value(naming) in entity.aliases and naming.claim.subject.noun in ("", *entity.nouns)


def _value(entry: Entry) -> str:
    value = entry.claim and entry.claim.object
    return value.text if value and value.type not in _UNSAID else ""


def covers(log: Log, traces: Sequence[Trace], episodes: Sequence[StoredEpisode]) -> dict[str, list[Span]]:
    """For each episode, the spans that show any of these facts. A summary goes whole with any of its sources."""
    texts, told = {episode.id: episode.text for episode in episodes}, {e.id for t in traces for e in t.entries}
    phrases = cache(lambda n: traces[n].phrases(texts))
    found = {}
    for episode in episodes:
        near = [n for n, trace in enumerate(traces) if trace.reaches(episode) or episode.asks_to_forget]
        kept: list[Claim] = [e.claim for e in log.by_episode[episode.id].values() if e.claim and e.id not in told]
        own = [span for n in near for span in traces[n].spans(episode)]
        found[episode.id] = cover(episode.text, own, [phrase for n in near for phrase in phrases(n)], kept)
    sources = {entry.episode_id for trace in traces for entry in trace.entries}
    for episode in episodes:
        if any(id_ in sources or found.get(id_) for id_ in episode.sources):
            found[episode.id] = [(0, len(episode.text))]
    return found


def veiled(writing: Writing) -> list[Trace]:
    """The facts that no read may show."""
    if not writing.notes.get("veils"):
        return []
    awaiting = [Trace([entry], {_value(entry)} - {""}) for entry in writing.log.awaiting.values()]
    return traces_of(writing.log, writing.log.hidden_edges()) + awaiting


def remask(engine: Engine, writing: Writing, episodes: Sequence[StoredEpisode], *, lift: bool = True) -> None:
    """Bring the masks of these stored episodes in line with the log, as it stands after the last `commit`.

    It takes whole conversations to know that a mask may go. Without `lift`, none does.
    """
    episodes = [episode for episode in episodes if episode.state != "erased"]
    found, changed = covers(writing.log, veiled(writing), episodes), []
    for episode in episodes:
        masks = unread_masks(engine, episode) or tuple(sorted({*found[episode.id], *(() if lift else episode.masks)}))
        if masks != episode.masks:
            changed.append(episode.model_copy(update={"masks": masks}))
    if changed:
        writing.commit(Batch(changed, vectors=engine.recaller.encode_episodes(changed)))


def mask_new(engine: Engine, writing: Writing, episodes: Sequence[StoredEpisode]) -> None:
    """New messages may repeat what is veiled. For a user with nothing veiled this reads nothing."""
    if any(trace.reaches(episode) for trace in veiled(writing) for episode in episodes):
        session = episodes[0].session_id
        recent = writing.tx.episodes(session_id=session, last=0 if session else len(episodes) + 200)
        ids = {episode.id for episode in episodes} - {episode.id for episode in recent}
        remask(engine, writing, recent + (writing.tx.episodes(ids=ids) if ids else []), lift=False)


def unread_masks(engine: Engine, episode: StoredEpisode) -> tuple[Span, ...]:
    """Where facts need approval, a message shows nothing until it is known which facts it holds."""
    waits = engine.config.require_approval and episode.state in ("pending", "failed")
    return ((0, len(episode.text)),) if waits else ()
