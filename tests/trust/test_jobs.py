import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest

from kg_ingest.extractor import FailedCallError
from kg_memory import AsyncMemory, ExtractionError, JobTimeoutError, ModelUnavailableError, StoreError
from kg_memory.writer import Writing


def fails(turns):
    raise FailedCallError("The reply was cut off.", {"calls": 1})


@pytest.fixture
def gate(extractor):
    """Holds the extractor until it is set. `reached` says that a job is in hand."""
    gate = threading.Event()
    gate.reached = threading.Event()
    extractor.before = lambda turns: (gate.reached.set(), gate.wait(30))
    yield gate
    gate.set()


def test_add_async_returns_once_stored_and_jobs_run_in_order(user, gate):
    memory = user.memory
    jobs = [memory.add_async(f"I live in {town}.", user_id="u", observed_at="2020-01-01") for town in ("Oslo", "Rome")]
    assert memory.jobs() == jobs and memory.stats("u").pending == 2
    assert memory.search("Rome", user_id="u")[0].text.endswith("I live in Rome.")
    with pytest.raises(JobTimeoutError):
        memory.flush(0.01)
    gate.set()
    memory.flush()
    assert (user.now(), memory.jobs()) == (["Rome"], [])
    assert memory.add_async("I live in Oslo.", user_id="u", observed_at="2020-01-01").state == "done"


def test_a_failed_add_keeps_the_messages_and_their_place(user, extractor):
    extractor.before = fails
    with pytest.raises(ExtractionError, match=r"cut off.*can be retried"):
        user.says("I live in Oslo.", observed_at="2020-01-01")
    [job] = user.memory.jobs("u")
    assert (job.state, job.error, user.texts()) == ("failed", "The reply was cut off.", ["I live in Oslo."])
    with pytest.raises(ExtractionError):
        user.memory.retry(job.id, "u")
    assert user.memory.stats().usage == {"calls": 2}

    extractor.before = lambda turns: None
    user.says("I live in Rome.", observed_at="2020-01-01")
    assert user.memory.retry(job.id, "u").episode_ids == job.episode_ids
    assert (user.now(), user.memory.jobs()) == (["Rome"], [])


def test_sending_failed_messages_again_retries_them(local, extractor):
    extractor.before = lambda turns: 1 / 0
    with pytest.raises(ExtractionError, match="ZeroDivisionError"):
        local.says("I live in Oslo.", observed_at="2020")
    extractor.before = lambda turns: None
    local.says("I live in Oslo.", observed_at="2020")
    assert (local.now(), len(local.texts()), local.memory.jobs()) == (["Oslo"], 1, [])


def test_flush_raises_a_failure_once_and_later_jobs_go_on(user, extractor, opened):
    extractor.before = lambda turns: "Oslo" in turns[0].text and fails(turns)
    job = user.memory.add_async("I live in Oslo.", user_id="u")
    user.memory.add_async("I like gin.", user_id="u")
    for memory in (user.memory, opened()):
        with pytest.raises(ExtractionError, match=job.id):
            memory.flush()
        memory.flush()
    assert user.now() == ["gin"] and user.memory.stats("u").failed == 1


def test_what_the_extractor_dropped_and_spent_is_reported(local, extractor):
    extractor.after = lambda found: (found.dropped.append((0, "not in the transcript")), found.usage.update(calls=1))
    for _ in range(2):
        changes = local.memory.add([{"role": "system", "content": "Be kind."}, "I like gin."], user_id="u")
    assert [(skip.index, skip.reason) for skip in changes.skipped] == [
        (0, "a system message"),
        (1, "not in the transcript"),
    ]
    assert (changes.usage, local.memory.stats("u").usage) == ({"calls": 1}, {"calls": 2})


@pytest.mark.parametrize("outcome", [lambda found: None, fails])
def test_a_job_in_hand_cannot_bring_back_an_erased_user(user, gate, extractor, stored, outcome):
    extractor.after = outcome
    user.memory.add_async("My parrot is Zyxqua.", user_id="u")
    gate.reached.wait(30)
    user.memory.delete_user("u")
    gate.set()
    user.memory.flush()
    assert user.memory.users() == [] and b"Zyxqua" not in stored()


def test_closing_finishes_the_queue(opened, person):
    with opened() as memory:
        for value in ("gin", "tea", "rum"):
            memory.add_async(f"I like {value}.", user_id="u")
    assert memory._worker._thread is None and person(opened()).now() == ["gin", "rum", "tea"]


def test_jobs_wait_out_a_store_that_is_away(local, gate, monkeypatch):
    def away(*_):
        raise StoreError("The server is down.")

    local.memory.add_async("I like gin.", user_id="u")
    with monkeypatch.context() as patch:
        patch.setattr(local.memory._engine.store, "write", away)
        gate.set()
        with pytest.raises(StoreError, match="down"):
            local.memory.flush()
    local.memory.flush()
    assert local.now() == ["gin"]


def test_a_job_that_the_store_keeps_refusing_holds_up_no_other(local, monkeypatch):
    apply = Writing.commit

    def refusing(writing, batch, **options):
        if "Oslo" in repr(batch.entries):
            raise StoreError("This write is too large.")
        return apply(writing, batch, **options)

    monkeypatch.setattr(Writing, "commit", refusing)
    monkeypatch.setattr("kg_memory.jobs._PAUSES", [0])
    for text in ("I live in Oslo.", "I like gin."):
        local.memory.add_async(text, user_id="u")
    while local.memory.stats().pending:
        with suppress(StoreError, ExtractionError):
            local.memory.flush()
    assert (local.now(), [job.error for job in local.memory.jobs()]) == (["gin"], ["This write is too large."])


def test_flush_does_not_wait_for_jobs_that_come_after_it(local, extractor):
    extractor.before = lambda turns: local.memory.add_async("Hello again.", user_id="u")
    local.memory.add_async("I like gin.", user_id="u")
    local.memory.flush(30)
    extractor.before = lambda turns: None
    assert local.now() == ["gin"]


def test_an_embedder_that_fails_leaves_nothing_half_written(opened):
    class Failing:
        name = "failing"

        def embed(self, texts):
            return [[float("nan") if text == "User likes tea" else 1.0] for text in texts]

    memory = opened(embedder=Failing())
    with pytest.raises(ModelUnavailableError):
        memory.add("I like gin, tea and rum.", user_id="u")
    assert memory.users() == []


def test_two_memories_and_many_threads_lose_no_write(opened, person):
    memories = opened(), opened()

    def write(n):
        memory = memories[n % 2]
        add = memory.add_async if n % 3 else memory.add
        add(f"I live in Tarn{'abcdefghijkl'[n // 2]}by.", user_id="uv"[n % 4 // 2], observed_at=f"{2000 + n}-01-01")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, [*range(24), *range(24)]))
    for memory in memories:
        memory.flush()
    for memory, user_id, letters in zip(memories, "uv", ("acegik", "bdfhjl"), strict=True):
        facts = person(memory, user_id).facts()
        assert [(fact.object[4], len(fact.sources)) for fact in facts] == [(letter, 2) for letter in letters]
        assert all(old.valid_to == new.valid_from for old, new in pairwise(facts))
        assert len(memory.search("live", user_id=user_id, limit=100)) == 18
    assert memories[0].check() == []


def test_killed_processes_lose_nothing_and_repeat_nothing(store_settings):
    script = Path(__file__).parents[2] / "benchmarks" / "trust_kills.py"
    command = [sys.executable, script, "--kills", "3", "--settings", json.dumps(store_settings, default=str)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["acknowledged"] >= 3


def test_the_asyncio_facade_does_not_block_the_loop(store_settings, gate):
    async def main():
        async with AsyncMemory(**store_settings) as memory:
            adding = asyncio.create_task(memory.add("I live in Leeds.", user_id="u"))
            await asyncio.to_thread(gate.reached.wait, 30)
            assert await memory.get_all("u") == []
            gate.set()
            await adding
            return await memory.ask("Where do I live?", user_id="u")

    assert asyncio.run(main()).values == ["Leeds"]
