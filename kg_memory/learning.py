"""From messages to stored facts. The slow work comes first, and then one transaction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from kg_ingest.claims import Claim
from kg_ingest.extractor import Extraction, FailedCallError, Turn
from kg_memory import control, masking
from kg_memory.arguments import storable
from kg_memory.engine import Engine
from kg_memory.errors import ExtractionError, KGMemoryError
from kg_memory.intake import Intake
from kg_memory.records import Entry, StoredEpisode, make_id
from kg_memory.results import Changes, Job, Skipped
from kg_memory.stores.protocol import Batch, Reader
from kg_memory.traces import PLACEHOLDERS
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
    return add_many(engine, user_id, [intake])


def add_many(engine: Engine, user_id: str, intakes: Sequence[Intake]) -> Changes:
    """Several sessions in one transaction. If one cannot be extracted it is kept, those before it are written, and
    those after it are left out."""
    if engine.paused(user_id):
        return Changes(skipped=[skip for intake in intakes for skip in _skipped(intake, set(), PAUSED)])
    reader, lessons, dropped = engine.store.reader(user_id), list[Lesson](), list[Skipped]()
    intakes = [_without_echoes(engine, user_id, intake) for intake in intakes]
    for intake in intakes:
        if new := _unread(reader, intake):
            try:
                lessons.append(study(engine, user_id, new))
            except ExtractionError as error:
                learn(engine, user_id, lessons, queued=False)
                job = _keep(engine, user_id, intake, new, error)
                raise ExtractionError(
                    f"{error} The messages are kept as job {job.id}, which can be retried."
                ) from error
            # The extractor counts among the new messages, and the caller among all that they sent.
            dropped += [
                Skipped(index=intake.places[new[n].id], reason=why) for n, why in lessons[-1].extraction.dropped
            ]
    changes = learn(engine, user_id, lessons, queued=False)
    stored = set(changes.episode_ids)
    skipped = [skip for intake in intakes for skip in _skipped(intake, stored)] + dropped
    return changes.model_copy(update={"skipped": sorted(skipped, key=lambda skip: skip.index)})


def enqueue(engine: Engine, user_id: str, intake: Intake) -> Job:
    if engine.paused(user_id):
        return Job(id=intake.job, user_id=user_id, state="done", skipped=_skipped(intake, set(), PAUSED))
    intake = _without_echoes(engine, user_id, intake)
    return _keep(engine, user_id, intake, _unread(engine.store.reader(user_id), intake), None)


def study(engine: Engine, user_id: str, episodes: list[StoredEpisode], *, again: bool = False) -> Lesson:
    """Extract and embed. Nothing is written. Messages that are read `again` have their vectors and summary."""
    session, first = episodes[0].session_id, episodes[0].seq
    earlier = (
        engine.store.reader(user_id).episodes(session_id=session, last=0 if first else 3 * CONTEXT_TURNS)
        if session
        else []
    )
    earlier = [e for e in earlier if e.state != "erased" and e.role != "summary" and (not first or e.seq < first)]
    context = [_turn(episode, episode.public().text) for episode in earlier[-CONTEXT_TURNS:]]
    turns = [_turn(episode, episode.text) for episode in episodes]
    extraction = extract(engine, turns, context)
    if engine.llm:
        view = engine.view(user_id)
        extraction = engine.llm.decide(
            view,
            turns,
            extraction,
            lambda text: engine.recaller.search(view, text, 20, None),
            before=first if again else 0,
        )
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
            if has_words(claim)
        ]  # fmt: skip
    keeps = engine.config.store_episodes and not again
    if extraction.summary.strip() and keeps:
        lesson.summary = [_summary(engine, episodes, extraction.summary)]
    searchable = lesson.episodes + lesson.summary if keeps else []
    lesson.vectors = engine.recaller.encode_episodes(searchable) | engine.claim_vectors(lesson.entries)
    return lesson


def has_words(claim: Claim) -> bool:
    """False when the claim's value is only the mark of what was masked."""
    return not (claim.object and PLACEHOLDERS.fullmatch(f"[{claim.object.text.strip('[]')}]"))


def extract(engine: Engine, turns: Sequence[Turn], context: Sequence[Turn] = ()) -> Extraction:
    try:
        return engine.extractor.extract(turns, context)
    except KGMemoryError:
        raise
    except Exception as error:  # a fault in an extractor must not cost the user their message
        raise ExtractionError(f"The extractor failed with {type(error).__name__}.") from error


def learn(engine: Engine, user_id: str, lessons: Sequence[Lesson], *, queued: bool) -> Changes:
    """Write lessons. If their messages were `queued`, they must still be there as they were read."""
    usage = sum((Counter(lesson.extraction.usage) for lesson in lessons), Counter[str]())

    def work(writing: Writing) -> Changes:
        batch = Batch()
        written = [_take(engine, writing, lesson, batch, queued) for lesson in lessons]
        writing.count("usage", usage)
        difference = writing.commit(batch)
        for episodes in written:
            masking.mask_new(engine, writing, episodes)
        ids = [episode.id for episodes in written for episode in episodes if episode.role != "summary"]
        return reported(engine, writing, difference, batch.entries).model_copy(update={"episode_ids": ids})

    found = [lesson.extraction for lesson in lessons]
    return (engine.write(user_id, work) if lessons else Changes()).model_copy(
        update={
            "skipped": [Skipped(index=place, reason=reason) for each in found for place, reason in each.dropped],
            "forget_requests": [text for each in found for _, text in each.forget_requests],
            "usage": dict(usage),
        }
    )


def _take(engine: Engine, writing: Writing, lesson: Lesson, batch: Batch, queued: bool) -> list[StoredEpisode]:
    """Put into the batch what no other process has written meanwhile."""
    stored = {episode.id: episode for episode in writing.tx.episodes(ids=[e.id for e in lesson.episodes])}
    places = {e.id: stored[e.id] for e in lesson.episodes if _still_waits(stored.get(e.id), e)}
    if queued and len(places) < len(lesson.episodes):
        raise Overtaken
    if places and not engine.config.store_episodes:
        batch.drop_vectors += places
        batch.erases = True
    places |= {e.id: e for e in _placed(writing, [e for e in lesson.episodes if e.id not in stored])}
    episodes = [
        episode.model_copy(update={"seq": place.seq, "position": place.position})
        for episode in lesson.episodes
        if (place := places.get(episode.id))
    ]
    if len(episodes) == len(lesson.episodes):
        episodes += writing.numbered([e.model_copy(update={"position": episodes[-1].position}) for e in lesson.summary])
    entries = [
        entry.model_copy(update={"seq": place.seq + entry.seq})
        for entry in lesson.entries
        if (place := places.get(entry.episode_id or ""))
    ]
    ids = {episode.id for episode in episodes} | {entry.id for entry in entries}
    batch.episodes += episodes if engine.config.store_episodes else [episode.tombstone() for episode in episodes]
    batch.entries += entries
    batch.vectors |= {id_: vector for id_, vector in lesson.vectors.items() if id_ in ids}
    return episodes


def reported(engine: Engine, writing: Writing, difference: Difference, entries: Sequence[Entry]) -> Changes:
    now, awaiting = engine.now(writing.user_id), {entry.id for entry in entries if entry.awaiting}
    proposed = [edge.fact(now) for edge in control.proposed(writing.log, awaiting)] if awaiting else []
    return difference.changes(now).model_copy(update={"proposed": proposed})


def waiting(engine: Engine, episode: StoredEpisode, error: Exception | None) -> StoredEpisode:
    """The episode as it stands in the queue: pending, or failed with this error."""
    reason = "" if error is None else engine.redact(str(error))[:1000]
    episode = episode.model_copy(update={"state": "pending" if error is None else "failed", "error": reason})
    return episode.model_copy(update={"masks": masking.unread_masks(engine, episode) or episode.masks})


def spent(error: Exception | None) -> dict[str, int]:
    """A model's failed calls are paid for too."""
    return dict(error.usage) if isinstance(error, FailedCallError) else {}


def _keep(engine: Engine, user_id: str, intake: Intake, new: list[StoredEpisode], error: Exception | None) -> Job:
    """Store messages whose facts are not known yet."""

    def work(writing: Writing) -> list[StoredEpisode]:
        stored = {episode.id: episode for episode in writing.tx.episodes(ids=[episode.id for episode in new])}
        again = [episode for episode in stored.values() if episode.state == "failed"]
        episodes = again + _placed(writing, [episode for episode in new if episode.id not in stored])
        episodes = [waiting(engine, episode.model_copy(update={"job": intake.job}), error) for episode in episodes]
        writing.count("usage", spent(error))
        writing.commit(Batch(episodes))
        masking.mask_new(engine, writing, episodes)
        return episodes

    kept = engine.write(user_id, work) if new else []
    ids, state = [episode.id for episode in kept], "done" if not kept else "failed" if error else "pending"
    fields = {"id": intake.job, "user_id": user_id, "state": state, "episode_ids": ids}
    return Job.model_validate({**fields, "skipped": _skipped(intake, set(ids))})


def _without_echoes(engine: Engine, user_id: str, intake: Intake) -> Intake:
    return engine.echoes.masked(user_id, engine.store.reader(user_id), intake) if engine.config.redact else intake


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
        first = max((last.position + 1 for last in writing.tx.episodes(session_id=session, last=1)), default=0)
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
