"""Writers that race, a server that dies, and a disk that fills."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import pairwise

import pytest

from kg_ingest.catalogue import Catalogue
from kg_memory import Config, StoreError
from kg_memory.stores import neo4j_connection, neo4j_session, open_store
from kg_memory.stores.protocol import Batch

MOVER = """
import json, sys
from kg_memory import Memory
settings, n = json.loads(sys.argv[1]), int(sys.argv[2])
print(flush=True), input()
with Memory(**settings) as memory:
    for year in range(1900 + n, 1924, 4):
        memory.add_fact("me", "lives in", f"Town {year}", user_id="u", valid_from=str(year))
"""
OPENER = """
import sys
from pathlib import Path
from kg_memory.stores.sqlite import SQLiteStore
while True:
    print(flush=True)
    if not (path := input()):
        break
    store = SQLiteStore(Path(path))
    store.write("u", lambda tx: None)
    store.close()
"""
FILLER = """
import resource, sys
from pathlib import Path
from kg_memory import StoreError
from kg_memory.stores.protocol import Batch
from kg_memory.stores.sqlite import SQLiteStore
store, (room, most) = SQLiteStore(Path(sys.argv[1])), resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, most))
try:
    store.write("u", lambda tx: tx.apply(Batch(vectors={"small": b"1", "large": bytes(1_000_000)})))
except StoreError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
store.write("u", lambda tx: tx.apply(Batch(vectors={"after": bytes(1_000_000)})))
"""


@contextmanager
def processes(program, arguments):
    """Gives a function that waits until all are ready, and then sends each the same line."""
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", program, *a], **pipes)) for a in arguments
        ]

        def go(line=""):
            assert all(process.stdout.readline() for process in started)
            for process in started:
                print(line, file=process.stdin, flush=True)

        yield go
    assert not any(process.returncode for process in started)


def test_processes_open_a_new_file_at_once(tmp_path):
    paths = [tmp_path / str(n) / "memory.db" for n in range(12)]
    with processes(OPENER, [[]] * 4) as go:
        for path in [*paths, ""]:
            go(path)
    for path in paths:
        with closing(open_store(Config(db_path=path), Catalogue.load())) as store:
            assert store.reader("u").head().version == 4


def test_threads_and_processes_lose_no_write_and_never_leave_two_open_homes(memory, store_settings):
    def move(year):
        memory.add_fact("me", "lives in", f"Town {year}", user_id="u", valid_from=str(year))
        return len(memory.get_all("u", relation="lives_in"))

    move(1899)  # loads the embedder, so that the threads do not start late
    with processes(MOVER, [[json.dumps(store_settings, default=str), str(n)] for n in range(2)]) as go:
        go()
        with ThreadPoolExecutor(4) as pool:
            years = [year for year in range(1900, 1924) if year % 4 > 1] + list(range(1924, 1960))
            assert set(pool.map(move, years)) == {1}
    homes = memory.get_all("u", history=True)
    assert [home.object for home in homes] == [f"Town {year}" for year in range(1899, 1960)]
    assert all(home.valid_to == following.valid_from for home, following in pairwise(homes))
    assert homes[-1].valid_to is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_file_that_cannot_grow_fails_the_write_whole_and_then_recovers(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", FILLER, tmp_path / "memory.db"], text=True)
    assert "Is the disk full?" in said
    with closing(open_store(Config(db_path=tmp_path / "memory.db"), Catalogue.load())) as store:
        assert (list(store.reader("u").vectors()), store.reader("u").head().version) == (["after"], 1)


def test_neo4j_dying_in_a_write_is_survived_or_reported(own_neo4j, monkeypatch):
    config, attempts = Config(neo4j_uri=own_neo4j.uri, neo4j_password=own_neo4j.password), []

    def interrupted(name, fault):
        def work(tx):
            tx.apply(Batch(vectors={f"{name} 1": b"1"}))
            attempts.append(name)
            if attempts.count(name) == 1:
                fault()
            tx.apply(Batch(vectors={f"{name} 2": b"2"}))

        return work

    with ExitStack() as stack:
        patient, idle = (stack.enter_context(closing(open_store(config, Catalogue.load()))) for _ in range(2))
        monkeypatch.setattr(neo4j_connection, "RETRY_SECONDS", 0.2)
        hasty = stack.enter_context(closing(open_store(config, Catalogue.load())))

        def outage():
            with pytest.raises(StoreError, match="Cannot reach Neo4j"):
                hasty.write("another", interrupted("lost", own_neo4j.kill))
            own_neo4j.start()

        patient.write("u", lambda tx: tx.apply(Batch(vectors={"before": b"0"})))
        patient.write("u", interrupted("kept", outage))
        assert attempts == ["kept", "lost", "kept"]
        assert sorted(idle.reader("u").vectors()) == ["before", "kept 1", "kept 2"]
        assert (hasty.reader("u").head().version, hasty.users()) == (2, ["u"])


@pytest.mark.parametrize("store_settings", ["neo4j"], indirect=True)
@pytest.mark.parametrize("finisher", ["delete_user", "write", "opening"])
def test_a_large_user_whose_deletion_was_cut_short_is_finished(
    store, store_settings, make, cypher, monkeypatch, finisher
):
    entities = [make.entity(name, words=(name,)) for name in ("me", *"abcdefg")]
    edges = [make.edge(name, object_id=name, claim_ids=(name,)) for name in "abcdefg"]
    batch = Batch(list(map(make.episode, "abcd")), list(map(make.entry, "abcd")), entities, edges, drop_edges=[*"wxyz"])
    store.write("u", lambda tx: tx.apply(batch))
    epoch = store.reader("u").head().epoch
    monkeypatch.setattr(neo4j_session, "_ROWS_PER_STATEMENT", 3)
    with monkeypatch.context() as dying:
        dying.setattr(store, "_finish_deleting", sys.exit)
        with pytest.raises(SystemExit):
            store.delete_user("u")
    assert store.reader("u").edges() and store.reader("u").head().epoch != epoch
    if finisher == "write":
        assert store.write("u", lambda tx: (tx.head().version, tx.edges())) == (1, [])
    elif finisher == "opening":
        open_store(Config(**store_settings), Catalogue.load()).close()
    else:
        store.delete_user("u")
    left = cypher("MATCH (n:!KGStore&!KGLock) RETURN labels(n) AS labels")
    assert left == ([{"labels": ["KGUser"]}] if finisher == "write" else [])
