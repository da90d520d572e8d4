"""From messages to stored facts. The slow work comes first, and then one transaction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from kg_ingest.extractor import Extraction, Turn
from kg_memory import control, masking
from kg_memory.arguments import storable
from kg_memory.engine import Engine
from kg_memory.errors import ExtractionError, KGMemoryError
from kg_memory.intake import Intake
from kg_memory.records import Entry, StoredEpisode, make_id
from kg_memory.results import Changes, Job, Skipped
from kg_memory.stores.protocol import Batch, Reader
from kg_memory.writer import Difference, Overtaken, Writing

CONTEXT_TURNS = 4
PAUSED = "this user's memory is paused"


@dataclass
class Lesson:
    """What was found in the messages of one call, ready to be written."""

    episodes: list[StoredEpisode]
    extraction: Extraction = field(default_factory=Extraction)
    entries: list[Entry] = field(default_factory=list)
    summary: list[StoredEpisode] = field(default_factory=list)
    vectors: dict[str, bytes] = field(default_factory=dict)


def add(engine: Engine, user_id: str, intake: Intake) -> Changes:
    if engine.paused(user_id):
        return Changes(skipped=_skipped(intake, set(), PAUSED))
    new, changes = _unread(engine.store.reader(user_id), intake), Changes()
    if new:
        try:
            lesson = study(engine, user_id, new)
        except ExtractionError as error:
            job = _keep(engine, user_id, intake, new, error)
            raise ExtractionError(f"{error} The messages are kept, as job {job.id}, which can be retried.") from error
        changes = learn(engine, user_id, lesson, queued=False)
    # The extractor counts among the new messages, and the caller among all that they sent.
    dropped = [Skipped(index=intake.places[new[skip.index].id], reason=skip.reason) for skip in changes.skipped]
    skipped = sorted(_skipped(intake, set(changes.episode_ids)) + dropped, key=lambda skip: skip.index)
    return changes.model_copy(update={"skipped": skipped})


def enqueue(engine: Engine, user_id: str, intake: Intake) -> Job:
    if engine.paused(user_id):
        return Job(id=intake.job, user_id=user_id, state="done", skipped=_skipped(intake, set(), PAUSED))
    return _keep(engine, user_id, intake, _unread(engine.store.reader(user_id), intake), None)


def study(engine: Engine, user_id: str, episodes: list[StoredEpisode]) -> Lesson:
    """Extract and embed. Nothing is written."""
    session, first = episodes[0].session_id, episodes[0].seq
    earlier = (
        engine.store.reader(user_id).episodes(session_id=session, last=0 if first else 3 * CONTEXT_TURNS)
        if session
        else []
    )
    earlier = [e for e in earlier if e.state != "erased" and e.role != "summary" and (not first or e.seq < first)]
    context = [_turn(episode, episode.public().text) for episode in earlier[-CONTEXT_TURNS:]]
    extraction = extract(engine, [_turn(episode, episode.text) for episode in episodes], context)
    recorded, asking = datetime.now(UTC), {place for place, _ in extraction.forget_requests}
    lesson = Lesson([], extraction)
    for place, episode in enumerate(episodes):
        done = {"state": "done", "error": "", "masks": (), "asks_to_forget": place in asking}
        lesson.episodes.append(episode.model_copy(update=done))
        lesson.entries += [
            Entry(
                id=make_id("f", episode.id, n), observed_at=episode.observed_at, recorded_at=recorded, seq=n + 1,
                claim=claim, episode_id=episode.id, session_id=session, speaker=episode.speaker,
                extractor=engine.extractor.version, awaiting=engine.config.require_approval,
            )
            for n, claim in enumerate(extraction.claims.get(place, ()))
        ]  # fmt: skip
    if extraction.summary.strip() and engine.config.store_episodes:
        lesson.summary = [_summary(engine, episodes, extraction.summary)]
    searchable = lesson.episodes + lesson.summary if engine.config.store_episodes else []
    lesson.vectors = engine.recaller.encode_episodes(searchable) | engine.claim_vectors(lesson.entries)
    return lesson


def extract(engine: Engine, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
    try:
        return engine.extractor.extract(turns, context)
    except KGMemoryError:
        raise
    except Exception as error:  # a fault in an extractor must not cost the user their message
        raise ExtractionError(f"The extractor failed with {type(error).__name__}.") from error


def learn(engine: Engine, user_id: str, lesson: Lesson, *, queued: bool) -> Changes:
    """Write a lesson. If its messages were `queued`, they must still be there as they were read."""

    def work(writing: Writing) -> Changes:
        stored = {e.id: e for e in writing.tx.episodes(ids=[episode.id for episode in lesson.episodes])}
        waiting = {e.id for e in lesson.episodes if _still_waits(stored.get(e.id), e)}
        if queued and len(waiting) < len(lesson.episodes):
            raise Overtaken
        placed = {e.id: e for e in _placed(writing, [e for e in lesson.episodes if e.id not in stored])}
        episodes = [
            e.model_copy(update={"seq": place.seq, "position": place.position})
            for e in lesson.episodes
            if (place := placed.get(e.id) or (e.id in waiting and stored[e.id]))
        ]
        seqs = {episode.id: episode.seq for episode in episodes}
        entries = [
            entry.model_copy(update={"seq": seqs[entry.episode_id] + entry.seq})
            for entry in lesson.entries
            if entry.episode_id in seqs
        ]
        summary = writing.numbered(lesson.summary) if len(episodes) == len(lesson.episodes) else []
        vectors = {
            r.id: lesson.vectors[r.id]
            for group in (episodes, summary, entries)
            for r in group
            if r.id in lesson.vectors
        }
        batch = Batch(episodes + summary, entries, vectors=vectors)
        if not engine.config.store_episodes:
            batch.episodes, batch.drop_vectors = [episode.tombstone() for episode in episodes], sorted(waiting)
            batch.erases = bool(waiting)
        writing.count("usage", lesson.extraction.usage)
        difference = writing.commit(batch)
        masking.mask_new(engine, writing, episodes + summary)
        return reported(engine, writing, difference, entries).model_copy(update={"episode_ids": list(seqs)})

    extraction = lesson.extraction
    return engine.write(user_id, work).model_copy(
        update={
            "skipped": [Skipped(index=place, reason=reason) for place, reason in extraction.dropped],
            "forget_requests": [text for _, text in extraction.forget_requests],
            "usage": dict(extraction.usage),
        }
    )


def reported(engine: Engine, writing: Writing, difference: Difference, entries: Sequence[Entry]) -> Changes:
    now, awaiting = engine.now(writing.user_id), {entry.id for entry in entries if entry.awaiting}
    proposed = [edge.fact(now) for edge in control.proposed(writing.log, awaiting)] if awaiting else []
    return difference.changes(now).model_copy(update={"proposed": proposed})


def waiting(engine: Engine, episode: StoredEpisode, error: Exception | None) -> StoredEpisode:
    """The episode as it stands in the queue: pending, or failed with this error."""
    reason = "" if error is None else engine.redact(str(error))[:1000]
    episode = episode.model_copy(update={"state": "pending" if error is None else "failed", "error": reason})
    return episode.model_copy(update={"masks": masking.unread_masks(engine, episode) or episode.masks})


def _keep(engine: Engine, user_id: str, intake: Intake, new: list[StoredEpisode], error: Exception | None) -> Job:
    """Store messages whose facts are not known yet."""

    def work(writing: Writing) -> list[StoredEpisode]:
        stored = {episode.id: episode for episode in writing.tx.episodes(ids=[episode.id for episode in new])}
        again = [episode for episode in stored.values() if episode.state == "failed"]
        episodes = again + _placed(writing, [episode for episode in new if episode.id not in stored])
        episodes = [waiting(engine, episode.model_copy(update={"job": intake.job}), error) for episode in episodes]
        writing.commit(Batch(episodes))
        masking.mask_new(engine, writing, episodes)
        return episodes

    kept = engine.write(user_id, work) if new else []
    ids, state = [episode.id for episode in kept], "done" if not kept else "failed" if error else "pending"
    fields = {"id": intake.job, "user_id": user_id, "state": state, "episode_ids": ids}
    return Job.model_validate({**fields, "skipped": _skipped(intake, set(ids))})


def _unread(reader: Reader, intake: Intake) -> list[StoredEpisode]:
    """The messages that are new, and those that failed before: sending them again is one way to retry."""
    known = {episode.id: episode for episode in reader.episodes(ids=intake.places)}
    found = (known.get(episode.id, episode) for episode in intake.episodes)
    return [episode for episode in found if episode.id not in known or episode.state == "failed"]


def _still_waits(stored: StoredEpisode | None, read: StoredEpisode) -> bool:
    return stored is not None and stored.state in ("pending", "failed") and stored.text == read.text


def _placed(writing: Writing, episodes: list[StoredEpisode]) -> list[StoredEpisode]:
    """New episodes, after what their session already holds."""
    if episodes and (session := episodes[0].session_id):
        first = max((last.position + 1 for last in writing.tx.episodes(session_id=session, last=8)), default=0)
        episodes = [episode.model_copy(update={"position": n}) for n, episode in enumerate(episodes, first)]
    return writing.numbered(episodes)


def _skipped(intake: Intake, stored: set[str], reason: str = "already stored") -> list[Skipped]:
    unused = [Skipped(index=place, reason=reason) for id_, place in intake.places.items() if id_ not in stored]
    return sorted(intake.skipped + unused, key=lambda skipped: skipped.index)


def _summary(engine: Engine, episodes: Sequence[StoredEpisode], text: str) -> StoredEpisode:
    last, sources = episodes[-1], tuple(episode.id for episode in episodes)
    return StoredEpisode(
        id=make_id("e", "summary", sources), role="summary", text=engine.redact(storable(text.strip())),
        observed_at=last.observed_at, session_id=last.session_id, metadata=last.metadata, sources=sources,
    )  # fmt: skip


def _turn(episode: StoredEpisode, text: str) -> Turn:
    return Turn(episode.role, text, episode.observed_at, episode.speaker or "")
