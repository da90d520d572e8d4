"""Stores that earlier releases wrote open whole. `scripts/make_format_samples.py` made them; never edit one."""

import base64
import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest

from kg_memory import Memory
from kg_memory.stores import formats, neo4j, sqlite

SAMPLES = Path(__file__).with_name("samples")
NEWEST = max(formats.newest(backend.MIGRATIONS) for backend in (sqlite, neo4j))


def untagged(value):
    if "$bytes" in value:
        return base64.b64decode(value["$bytes"])
    return datetime.fromisoformat(value["$datetime"]) if "$datetime" in value else value


def load_into_neo4j(cypher, dump):
    cypher("MATCH (n) DETACH DELETE n")
    for kind in ("CONSTRAINT", "INDEX"):
        for row in cypher(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'kg_'"):
            cypher(f"DROP {kind} {row['name']}")
    for row in dump["constraints"] + dump["indexes"]:
        cypher(row["statement"])
    cypher("CALL db.awaitIndexes()")
    made = cypher(
        "UNWIND $rows AS row CREATE (n:$(row.labels)) SET n = row.properties RETURN row.id AS old, elementId(n) AS new",
        rows=dump["nodes"],
    )
    cypher(
        "UNWIND $rows AS row MATCH (a), (b) WHERE elementId(a) = $ids[row.start] AND elementId(b) = $ids[row.end] "
        "CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties",
        rows=dump["relationships"],
        ids={row["old"]: row["new"] for row in made},
    )


@pytest.fixture(params=range(1, NEWEST + 1), ids="format-{}".format)
def expected(request, store_settings):
    """Puts a sample in place, and gives what the release that wrote it read from it."""
    folder, backend = SAMPLES / f"format-{request.param}", "sqlite" if "db_path" in store_settings else "neo4j"
    if backend == "sqlite":
        store_settings["db_path"].write_bytes(gzip.decompress((folder / "sqlite.db.gz").read_bytes()))
    else:
        dump = json.loads(gzip.decompress((folder / "neo4j.json.gz").read_bytes()), object_hook=untagged)
        load_into_neo4j(request.getfixturevalue("cypher"), dump)
    return json.loads((folder / f"{backend}.expected.json").read_text("utf-8"))


def test_a_sample_opens_whole_and_goes_on_working(expected, store_settings):
    today = expected["ref_date"]
    with Memory(**store_settings) as memory:
        assert memory.stats().users == len(expected["users"])
        for user, kept in expected["users"].items():
            facts = memory.get_all(user, history=True, hidden=True, ref_date=today)
            for records, wanted in [(facts, kept["facts"]), (memory.episodes(user), kept["episodes"])]:
                fields = set(wanted[0])  # a later release may add more
                assert [record.model_dump(mode="json", include=fields) for record in records] == wanted
            assert [memory.get(fact.id, user, ref_date=today) for fact in facts] == facts
        assert "peanuts" in memory.search("food allergy", user_id="maya", ref_date=today)[0].text
        moved = memory.add_fact("me", "lives in", "Turin", user_id="maya", valid_from="2026-05-01", observed_at=today)
        assert [fact.object for fact in moved.closed] == ["Paris"]
