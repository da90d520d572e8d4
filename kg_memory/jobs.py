"""The background queue. It is nothing but stored episodes that await extraction, so a crash loses none of it."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from collections import Counter
from contextlib import suppress

from kg_memory import learning
from kg_memory.engine import Engine
from kg_memory.errors import ExtractionError, JobTimeoutError, KGMemoryError, NotFoundError, StoreError
from kg_memory.records import StoredEpisode
from kg_memory.results import Changes, Job
from kg_memory.stores.protocol import Batch
from kg_memory.writer import Overtaken, Writing

_PAUSES = (0.2, 1, 5, 15, 30)  # seconds between tries while the store is away
_TRIES = 5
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
        self._steps = 0
        self._outage: Exception | None = None
        self._refusals = Counter[str]()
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
        failed = waiting(self._engine, None, ("failed",))
        with self._state:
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
        """Wait for the jobs that are pending now. Later ones do not count, or a busy store would never let go."""
        store, deadline = self._engine.store, None if timeout is None else time.monotonic() + timeout
        self._outage = None
        users = store.users(with_states=["pending"])
        for user, ids in [(u, [e.id for e in store.reader(u).episodes(states=["pending"])]) for u in users]:
            while True:
                steps = self._steps
                if not (ids := [e.id for e in store.reader(user).episodes(ids=ids, states=["pending"])]):
                    break
                if not self._await_step(steps, None if deadline is None else deadline - time.monotonic()):
                    raise JobTimeoutError(f"Jobs are still running after {timeout} seconds.")

    def _await_step(self, steps: int, timeout: float | None) -> bool:
        with self._state:
            if self._outage:
                raise self._outage
            if self._stopping:
                raise StoreError("This memory is closed.")
            self._wake()
            return (timeout is None or timeout > 0) and self._state.wait_for(lambda: self._steps != steps, timeout)

    def _wake(self) -> None:
        with self._state:
            self._woken = True
            if not (self._running() or self._stopping):
                self._thread = threading.Thread(target=self._work, name="kg_memory jobs", daemon=True)
                self._thread.start()
                atexit.register(self._stop)
            self._state.notify_all()

    def _stop(self) -> None:
        with self._state:
            self._stopping = True
            self._state.notify_all()
            self._state.wait_for(lambda: not self._running())

    def _running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()  # a forked process inherits no threads

    def _step(self, outage: Exception | None = None) -> None:
        with self._state:
            self._steps += 1
            self._outage = outage
            self._state.notify_all()

    def _work(self) -> None:
        outages = 0
        while self._goes_on():
            try:
                while not self._stopping and self._round():
                    outages = 0
            except Exception as error:  # noqa: BLE001 - `flush` raises it, and the jobs stay pending
                logger.warning("Jobs are waiting: %s", error if isinstance(error, StoreError) else type(error).__name__)
                with self._state:
                    self._woken = False
                    self._step(error)
                    self._state.wait_for(lambda: self._woken or self._stopping, _PAUSES[min(outages, len(_PAUSES) - 1)])
                    self._woken = True
                outages += 1

    def _goes_on(self) -> bool:
        with self._state:
            if self._stopping or not self._woken:
                atexit.unregister(self._stop)
                self._thread = None
                self._step()
                return False
            self._woken = False
            return True

    def _round(self) -> bool:
        """Each user's jobs in order, for up to a second each, so that one backlog holds nobody else up."""
        users = self._engine.store.users(with_states=["pending"])
        for user_id in users:
            jobs, until = _by_job(self._engine, user_id, ("pending",)), time.monotonic() + 1
            with suppress(Overtaken):  # the queue has changed, and must be read again
                for episodes in jobs.values():
                    if self._stopping or time.monotonic() > until:
                        break
                    self._attempt(user_id, episodes)
            self._step()
        return bool(users)

    def _attempt(self, user_id: str, episodes: list[StoredEpisode]) -> None:
        try:
            _run(self._engine, user_id, episodes)
        except Overtaken:
            raise
        except StoreError as error:
            # The store may be away. If it refuses this job but can record that, the others need not wait.
            self._refusals[episodes[0].id] += 1
            if self._refusals[episodes[0].id] < _TRIES:
                raise
            _fail(self._engine, user_id, episodes, error)
        except Exception as error:  # noqa: BLE001 - recorded on the job, where `flush` finds it
            if not self._stopping:  # else the interpreter's exit may be the cause
                fault = (
                    error if isinstance(error, KGMemoryError) else ExtractionError(f"It met a {type(error).__name__}.")
                )
                _fail(self._engine, user_id, episodes, fault)
        del self._refusals[episodes[0].id]
