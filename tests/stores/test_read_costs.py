"""Every filtered read enters through an index: it costs a user with a hub no more than one with a few facts.

Cost is counted in SQLite's instructions and Neo4j's database hits, which do not depend on the machine.
"""

import os

import pytest

from kg_memory.stores.neo4j_connection import statements
from kg_memory.stores.protocol import Batch

ROWS = int(os.environ.get("KG_MEMORY_TEST_ROWS", "1500"))
READS = {
    "head": lambda r: r.head(),
    "episodes by id": lambda r: r.episodes(ids=["e3"]),
    "a session's last episodes": lambda r: r.episodes(session_id="long", last=4),
    "episodes by session": lambda r: r.episodes(session_id="short"),
    "episodes by state": lambda r: r.episodes(states=["pending", "failed"]),
    "last episodes": lambda r: r.episodes(last=4),
    "new episodes": lambda r: r.episodes(since=1),
    "entries by id": lambda r: r.entries(ids=["c3"]),
    "new entries": lambda r: r.entries(since=1),
    "vectors by id": lambda r: r.vectors(ids=["e3"]),
    "new vectors": lambda r: r.vectors(since=1),
    "entities by id": lambda r: r.entities(ids=["me"]),
    "entities by word": lambda r: r.entities(words=["w3"]),
    "new entities": lambda r: r.entities(since=1),
    "edges by id": lambda r: r.edges(ids=["f3"]),
    "edges by timeline": lambda r: r.edges(timelines=["t-f3"]),
    "edges by subject": lambda r: r.edges(subject_ids=["n3"]),
    "edges by object": lambda r: r.edges(object_ids=["n4"]),
    "edges by relation": lambda r: r.edges(relations=["lives_in"]),
    "a hub's edges by relation": lambda r: r.edges(subject_ids=["me"], relations=["lives_in"]),
    "a hub's edges by object": lambda r: r.edges(subject_ids=["me"], object_ids=["n4"]),
    "a common relation by subject": lambda r: r.edges(subject_ids=["n3"], relations=["likes"]),
    "new edges": lambda r: r.edges(since=1),
    "a hub's neighbours": lambda r: r.neighbours(["me", "n4"], 5),
    "the edge of a claim": lambda r: r.edge_of_claim("c3"),
    "dropped edges": lambda r: r.dropped_edges(1),
}


def fill(store, make, user, size):
    def batch(numbers, session, state, relation):
        return Batch(
            [make.episode(f"e{n}", seq=n, session_id=session, state=state) for n in numbers],
            [make.entry(f"c{n}", seq=n) for n in numbers],
            [make.entity("me"), *(make.entity(f"n{n}", words=(f"w{n}",)) for n in numbers)],
            [make.edge(f"f{n}", *ends(n, relation), claim_ids=(f"c{n}",)) for n in numbers],
            {f"e{n}": b"v" for n in numbers},
            drop_edges=[f"x{n}" for n in numbers],
        )

    def ends(n, relation):
        return (f"n{n}", relation, "me") if n % 2 else ("me", relation, f"n{n}")

    store.write(user, lambda tx: tx.apply(batch(range(2, size), "long", "done", "likes")))
    store.write(user, lambda tx: tx.apply(batch(range(2), "short", "pending", "lives_in")))


@pytest.fixture
def cost(request, store, store_settings, monkeypatch):
    spent = []
    if "db_path" in store_settings:
        with store._connection() as db:  # the only one, so every read uses it
            start = lambda: db.set_progress_handler(lambda: spent.append(1), 1)  # noqa: E731
    else:
        driver, read = request.getfixturevalue("_neo4j_driver"), store._db.read

        def profiled(name, **parameters):
            steps = [driver.execute_query(f"PROFILE {statements()[name]}", parameters).summary.profile]
            for step in steps:
                steps += step.get("children", [])
                spent.append(step["dbHits"])
            return read(name, **parameters)

        start = lambda: monkeypatch.setattr(store._db, "read", profiled)  # noqa: E731

    def measure(call, user):
        start()
        spent.clear()
        assert call(store.reader(user))
        return sum(spent)

    return measure


def test_reads_cost_the_same_however_much_is_stored(store, make, cost):
    fill(store, make, "few", 20)
    before = {name: cost(call, "few") for name, call in READS.items()}
    fill(store, make, "many", ROWS)
    after = {name: cost(call, "many") for name, call in READS.items()}
    assert {name: (before[name], after[name]) for name in READS if not 0 < after[name] <= 1.5 * before[name]} == {}
