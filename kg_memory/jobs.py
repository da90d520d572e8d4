"""The background queue. It is nothing but stored episodes that await extraction, so a crash loses none of it."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from contextlib import suppress

from kg_memory import learning
from kg_memory.engine import Engine
from kg_memory.errors import ExtractionError, JobTimeoutError, KGMemoryError, NotFoundError, StoreError
from kg_memory.records import StoredEpisode
from kg_memory.results import Changes, Job
from kg_memory.stores.protocol import Batch
from kg_memory.writer import Overtaken, Writing

_PAUSES = (0.2, 1, 5, 15, 30)  # seconds between tries while the store is away
logger = logging.getLogger(__name__)


def waiting(engine: Engine, user_id: str | None, states: tuple[str, ...] = ("pending", "failed")) -> list[Job]:
    found = []
    for user in engine.store.users(with_states=states) if user_id is None else [user_id]:
        for id_, episodes in _by_job(engine, user, states).items():
            first, ids = episodes[0], [episode.id for episode in episodes]
            found.append(
                Job.model_validate(
                    {"id": id_, "user_id": user, "state": first.state, "episode_ids": ids, "error": first.error}
                )
            )
    return found


def retry(engine: Engine, user_id: str, job_id: str) -> Changes:
    while episodes := _by_job(engine, user_id, ("pending", "failed")).get(job_id):
        with suppress(Overtaken):
            try:
                return _run(engine, user_id, episodes)
            except ExtractionError as error:
                _fail(engine, user_id, episodes, error)
                raise
    raise NotFoundError(f"This user has no job {job_id!r} that is pending or has failed.")


def _by_job(engine: Engine, user_id: str, states: tuple[str, ...]) -> dict[str, list[StoredEpisode]]:
    jobs: dict[str, list[StoredEpisode]] = {}
    for episode in engine.store.reader(user_id).episodes(states=states):
        jobs.setdefault(episode.job or episode.id, []).append(episode)
    return jobs


def _run(engine: Engine, user_id: str, episodes: list[StoredEpisode]) -> Changes:
    return learning.learn(engine, user_id, [learning.study(engine, user_id, episodes)], queued=True)


def _fail(engine: Engine, user_id: str, episodes: list[StoredEpisode], error: Exception) -> None:
    def work(writing: Writing) -> None:
        left = writing.tx.episodes(ids=[episode.id for episode in episodes], states=("pending", "failed"))
        if not left:
            raise Overtaken  # and so nothing is written, not even the name of a user who was erased
        writing.count("usage", learning.spent(error))
        writing.commit(Batch([learning.waiting(engine, episode, error) for episode in left]))

    engine.write(user_id, work)


class Worker:
    """One thread, alive while there is work. Several processes may read one job; only the first commits it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._state = threading.Condition()
        self._thread: threading.Thread | None = None
        self._woken = self._stopping = self._accepted = False
        self._outage: StoreError | None = None
        self._reported: set[tuple[str, str]] = set()

    def resume(self) -> None:
        """Take up what an earlier process left."""
        if self._engine.store.users(with_states=["pending"]):
            self._wake()

    def accept(self, job: Job) -> Job:
        if job.state == "pending":
            self._accepted = True
            self._wake()
        return job

    def flush(self, timeout: float | None) -> None:
        self._drain(timeout)
        with self._state:
            failed = waiting(self._engine, None, ("failed",))
            news = [job for job in failed if (job.id, job.error) not in self._reported]
            self._reported = {(job.id, job.error) for job in failed}
        if news:
            more = f" {len(news) - 1} more failed too." if len(news) > 1 else ""
            raise ExtractionError(f"Job {news[0].id} failed, and can be retried: {news[0].error}{more}")

    def close(self) -> None:
        """A memory that took jobs finishes the queue. One that only found them there stops after the job in hand."""
        try:
            if self._accepted and not self._stopping:
                with suppress(StoreError):  # the jobs are stored, and the next process finds them
                    self._drain(None)
        finally:
            self._stop()

    def _drain(self, timeout: float | None) -> None:
        if self._stopping:
            raise StoreError("This memory is closed.")
        self._outage = None
        self.resume()
        with self._state:
            if not self._state.wait_for(lambda: self._thread is None or self._outage, timeout):
                raise JobTimeoutError(f"Jobs are still running after {timeout} seconds.")
            if self._outage:
                raise self._outage

    def _wake(self) -> None:
        with self._state:
            self._woken = True
            if self._thread is None and not self._stopping:
                self._thread = threading.Thread(target=self._work, name="kg_memory jobs", daemon=True)
                self._thread.start()
                atexit.register(self._stop)
            self._state.notify_all()

    def _stop(self) -> None:
        with self._state:
            self._stopping = True
            self._state.notify_all()
            self._state.wait_for(lambda: self._thread is None)

    def _work(self) -> None:
        outages = 0
        while self._goes_on():
            try:
                while not self._stopping and self._round():
                    outages = 0
            except StoreError as error:
                logger.warning("Jobs wait for the store: %s", error)
                with self._state:
                    self._outage = error
                    self._state.notify_all()
                    self._state.wait_for(lambda: self._woken or self._stopping, _PAUSES[min(outages, len(_PAUSES) - 1)])
                    self._woken = True
                outages += 1

    def _goes_on(self) -> bool:
        with self._state:
            if self._stopping or not self._woken:
                atexit.unregister(self._stop)
                self._thread = None
                self._state.notify_all()
                return False
            self._woken = False
            return True

    def _round(self) -> bool:
        """Each user's jobs in order, for up to a second each, so that one backlog holds nobody else up."""
        users = self._engine.store.users(with_states=["pending"])
        for user_id in users:
            jobs, until = _by_job(self._engine, user_id, ("pending",)), time.monotonic() + 1
            for episodes in jobs.values():
                if self._stopping or not self._attempt(user_id, episodes) or time.monotonic() > until:
                    break
        return bool(users)

    def _attempt(self, user_id: str, episodes: list[StoredEpisode]) -> bool:
        """False when the queue has changed, and must be read again."""
        try:
            try:
                _run(self._engine, user_id, episodes)
            except (StoreError, Overtaken):
                raise
            except Exception as error:  # noqa: BLE001 - recorded on the job, where `flush` finds it
                if not self._stopping:  # else the exit itself may be the cause
                    known = isinstance(error, KGMemoryError)
                    _fail(
                        self._engine,
                        user_id,
                        episodes,
                        error if known else ExtractionError(f"It met a {type(error).__name__}."),
                    )
        except Overtaken:
            return False
        return True
