"""The index is only a cache: it follows the store, stays within its size, and leaves nothing behind."""

import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest

from kg_memory import Memory
from kg_memory.recall import hnsw
from kg_memory.records import StoredEpisode
from kg_memory.stores.protocol import Batch


class Scatter:
    """Gives each text a direction of its own, so that thousands of rows take no time."""

    name = "scatter"

    def embed(self, texts):
        return [np.frombuffer(hashlib.sha512(text.encode()).digest(), np.int8) for text in texts]


def put(memory, texts, *, user="u", vectors=True, erases=False, **fields):
    """Write episodes by id, straight to the store."""
    said = datetime(2026, 1, 1, tzinfo=UTC)
    episodes = [
        StoredEpisode(id=id_, text=text, observed_at=said, seq=seq, **{"role": "user", **fields})
        for seq, (id_, text) in enumerate(texts.items())
    ]
    records = memory._engine.recaller.encode_episodes(episodes) if vectors else {}
    memory._engine.store.write(user, lambda tx: tx.apply(Batch(episodes, vectors=records, erases=erases)))


def found(memory, query, user="u"):
    return [row.text for row in memory.search(query, user_id=user)]


def index_of(memory, user="u"):
    return memory._engine.recaller.indexes.current(memory._engine.view(user))


def graph_of(memory):
    found(memory, "anything")
    memory._engine.recaller.indexes.settle()
    return index_of(memory).messages.vectors.approximation.graph


def files(memory):
    return [path for path in memory._engine.store.cache_folder.rglob("*") if path.is_file()]


@pytest.fixture
def large(tmp_path):
    settings = {"db_path": tmp_path / "m.db", "embedder": Scatter(), "hnsw_threshold": 2100}
    with Memory(**settings) as memory:
        put(memory, {f"e{number}": f"note {number}" for number in range(2200)})
    return settings


def test_another_memorys_writes_show_at_once_with_no_rebuild(store_settings):
    with Memory(**store_settings) as reader, Memory(**store_settings) as writer:
        writer.add_fact("me", "lives_in", "Tarnby", user_id="u", valid_from="2018")
        assert found(reader, "home") == ["User lives in Tarnby."]
        index = index_of(reader)
        writer.add_fact("me", "lives_in", "Oskel", user_id="u", valid_from="2021")
        writer.add_fact("me", "lives_in", "Oskel", user_id="u", valid_from="2020")
        writer.add_fact("me", "named", "Maya", user_id="u")
        put(writer, {"e1": "Home is a houseboat."})
        caught_up, fresh = (m.search("home", user_id="u", ref_date="2030") for m in (reader, writer))
        assert index_of(reader) is index
        assert "Maya lived in Tarnby." in [row.text for row in caught_up]
        assert [(row.text, pytest.approx(row.score)) for row in caught_up] == [(row.text, row.score) for row in fresh]
        writer.delete_user("u")
        assert found(reader, "home") == [] and reader.profile("u") == ""


def test_a_rewritten_episode_is_found_only_by_what_it_now_shows(memory):
    text = {"e1": "My parrot is Zyxqua and he talks."}
    put(memory, text)
    assert "Zyxqua" in memory.recall("parrot", user_id="u").block
    put(memory, text, masks=((13, 19),))
    assert "My parrot is [hidden] and he talks." in memory.recall("parrot", user_id="u").block
    assert memory.search("Zyxqua", user_id="u")[0].parts["words"] == 0
    put(memory, text, masks=((0, 32),))
    assert found(memory, "hidden parrot") == []
    put(memory, text)
    assert found(memory, "parrot") == [text["e1"]]
    put(memory, {"e1": ""}, state="erased")
    assert found(memory, "parrot") == []


def test_a_pending_episode_is_found_by_its_words_until_its_vector_comes(embedded):
    text = {"e1": "The car is a red Skoda."}
    put(embedded, text, vectors=False, state="pending")
    assert "Skoda" in embedded.recall("skoda", user_id="u").block
    assert embedded.recall("automobile", user_id="u").block == ""
    put(embedded, text)
    assert "Skoda" in embedded.recall("automobile", user_id="u").block


def test_a_summary_is_shown_as_one(embedded):
    put(embedded, {"e1": "Planned a trip to Lisbon."}, role="summary")
    assert "- Summary: Planned a trip to Lisbon." in embedded.recall("Lisbon", user_id="u").block


def test_the_cache_stays_within_its_size_and_users_stay_apart(tmp_path):
    with Memory(db_path=tmp_path / "m.db", embedder=Scatter(), index_cache_mb=1) as memory:
        users = [f"user{number}" for number in range(12)]
        for user in users:
            put(memory, {f"e{number}": f"{user} note {number}" for number in range(100)}, user=user)
        first = index_of(memory, users[0])
        with ThreadPoolExecutor(4) as pool:
            for user, texts in zip(
                users * 3, pool.map(lambda user: found(memory, "note", user), users * 3), strict=True
            ):
                assert {text.split()[0] for text in texts} == {user}
        assert 0 < memory._engine.recaller.indexes.size <= 2**20
        assert index_of(memory, users[0]) is not first


def test_hnsw_finds_what_the_scan_finds_and_rows_written_since(large):
    with Memory(**large) as memory:
        assert graph_of(memory).index.element_count == 2200
        put(memory, {"late": "a late note", "twin": "note 7"})
        index, encoder = index_of(memory), memory._engine.recaller.encoder
        vectors, everything = index.messages.vectors, index.messages.alive
        for text in ("note 7", "note 1500", "a late note"):
            code = encoder.probe(text).code
            assert set(vectors.nearest(code, 3, everything)) <= set(vectors.nearest(code, 64))


def test_a_snapshot_is_private_and_reused_and_a_damaged_one_is_rebuilt(large):
    with Memory(**large) as memory:
        graph_of(memory)
        (path,) = files(memory)
    assert os.name == "nt" or (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    whole, inode = path.read_bytes(), path.stat().st_ino
    with Memory(**large) as memory:
        assert graph_of(memory) and path.stat().st_ino == inode
    path.write_bytes(whole[:500] + b"\xff" * 5000 + whole[5500:])
    with Memory(**large) as memory:
        assert graph_of(memory).index.element_count == 2200
        assert [b"\xff" * 5000 in each.read_bytes() for each in files(memory)] == [False]


def test_an_erasure_by_another_process_removes_the_snapshot_at_the_next_read(large):
    with Memory(**large) as memory, Memory(**large) as other:
        graph_of(memory)
        (before,) = files(memory)
        put(other, {"e1": ""}, state="erased", erases=True)
        assert graph_of(memory).index.element_count == 2199
        assert not before.exists()


@pytest.mark.parametrize("by_another", [False, True])
def test_a_build_under_way_writes_nothing_after_the_user_is_deleted(large, monkeypatch, by_another):
    started, deleted, opening = threading.Event(), threading.Event(), hnsw.Approximation._open

    def slow_open(*arguments):
        started.set()
        deleted.wait(5 if by_another else 0.3)
        return opening(*arguments)

    monkeypatch.setattr(hnsw.Approximation, "_open", slow_open)
    with Memory(**large) as memory, Memory(**large) as other:
        assert found(memory, "note 7")[0] == "note 7"  # the scan serves meanwhile
        assert started.wait(5)
        (other if by_another else memory).delete_user("u")
        deleted.set()
        for thread in threading.enumerate():
            if thread.name == "kg-memory-index":
                thread.join()
        assert files(memory) == []


def test_a_warm_read_asks_the_store_for_the_version_once(embedded, monkeypatch):
    put(embedded, {"e1": "The kiln is fixed."})
    embedded.recall("kiln", user_id="u")
    asked, query = [], embedded._engine.store._query
    monkeypatch.setattr(embedded._engine.store, "_query", lambda *sql: asked.append(sql) or query(*sql))
    assert embedded.recall("kiln", user_id="u").rows
    assert len(asked) == 1
