"""After an erasure, a byte search of the embedded store's files finds nothing."""

import random
import re
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kg_memory import StoreError
from kg_memory.stores import sqlite
from kg_memory.stores.protocol import Batch

pytestmark = pytest.mark.parametrize("store_settings", ["sqlite"], indirect=True)

HOLD_A_READ = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("BEGIN")
print(db.execute("SELECT count(*) FROM episodes").fetchone(), flush=True)
sys.stdin.read()
"""
DUMP = "import pathlib, sys; [sys.stdout.buffer.write(p.read_bytes()) for p in pathlib.Path(sys.argv[1]).iterdir()]"


@pytest.fixture
def traces(tmp_path):
    """Searches from another process, since closing the file here would drop this one's locks on it."""
    return lambda: set(re.findall(rb"zyx\d{4}", subprocess.check_output([sys.executable, "-c", DUMP, tmp_path])))


@pytest.fixture
def stored(store, make, traces):
    batch = Batch(
        [make.episode("e", text="zyx0001 " * 2000, session_id="zyx0002")],
        entities=[make.entity("n", name="zyx0003", words=("zyx0004",))],
        edges=[make.edge("f", relation="zyx0005")],
        vectors={"e": b"zyx0006"},
    )
    store.write("zyx0007", lambda tx: tx.apply(batch))
    store.write("stays", lambda tx: None)
    assert len(traces()) == 7


def test_a_deleted_user_leaves_no_trace(store, stored, traces):
    store.delete_user("zyx0007")
    assert (traces(), store.users()) == (set(), ["stays"])


def test_rows_that_moved_between_pages_leave_no_trace(store, make, traces):
    chance, names = random.Random(1), [f"zyx{n:04d}" for n in range(4000)]
    chance.shuffle(names)
    episodes = [make.episode(f"e{n}", text=name + " " * chance.randrange(600)) for n, name in enumerate(names)]
    entities = [make.entity(f"e{n}", words=(name,)) for n, name in enumerate(names)]
    store.write("u", lambda tx: tx.apply(Batch(episodes, entities=entities)))
    gone = chance.sample(range(4000), 3000)
    tombstones = [make.episode(f"e{n}", text="", state="erased") for n in gone[:500]]
    dropped = [f"e{n}" for n in gone]
    store.write(
        "u", lambda tx: tx.apply(Batch(tombstones, drop_episodes=dropped[500:], drop_entities=dropped, erases=True))
    )
    assert traces() == {name.encode() for name in set(names) - {names[n] for n in gone}}


def test_erasing_waits_for_a_reader_in_another_thread(store, stored, traces):
    with closing(sqlite3.connect(store.location, check_same_thread=False)) as db:
        db.execute("BEGIN").execute("SELECT * FROM episodes").fetchall()
        release = threading.Timer(0.6, db.rollback)
        release.start()
        store.delete_user("zyx0007")
        assert traces() == set()
        release.join()


def test_erasing_is_not_starved_by_steady_reads_and_writes(store, store_settings, stored, traces):
    done = threading.Event()

    def keep(call):
        with closing(sqlite.SQLiteStore(store_settings["db_path"])) as other:
            while not done.wait(0.001):
                call(other)

    calls = [lambda s: s.reader("zyx0007").episodes(), lambda s: s.stats(None), lambda s: s.write("stays", id)]
    with ThreadPoolExecutor(3) as pool:
        busy = pool.map(keep, calls)
        try:
            while store.reader("stays").head().version < 5:
                done.wait(0.01)
            store.delete_user("zyx0007")
            assert traces() == set()
        finally:
            done.set()
        list(busy)


@pytest.mark.parametrize("finish", ["opening", "erasing"])
def test_a_process_that_keeps_reading_is_an_error_and_the_work_is_finished_later(
    store, store_settings, stored, traces, monkeypatch, finish
):
    monkeypatch.setattr(sqlite, "PATIENCE", 0.3)
    command = [sys.executable, "-c", HOLD_A_READ, store.location]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdout.readline().strip() == b"(1,)"
        with pytest.raises(StoreError, match=r"traces are still in the files.*still reading"):
            store.delete_user("zyx0007")
        assert store.users() == ["stays"]
        sqlite.SQLiteStore(store_settings["db_path"]).close()
    assert traces()
    if finish == "opening":
        sqlite.SQLiteStore(store_settings["db_path"]).close()
    else:
        store.delete_user("zyx0007")
    assert traces() == set()
