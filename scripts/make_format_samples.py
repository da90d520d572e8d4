"""Write the sample stores that every later release must open whole: one for each back end, in today's format.

    uv run scripts/make_format_samples.py

It replaces tests/stores/samples/format-N. Run it once for each new format, and never for one that has been released.
"""

from __future__ import annotations

import base64
import gzip
import json
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Any

import neo4j
import neo4j_server

from kg_memory import Changes, Memory
from kg_memory.stores import formats, sqlite

SAMPLES = Path(__file__).parents[1] / "tests" / "stores" / "samples"
TODAY = "2026-06-01"
# Everyone here is made up.
CHAT = [
    ("2026-01-14T09:10+01:00", "I'm Maya. I live in London and I work at Brightwell. I'm allergic to peanuts."),
    ("2026-01-29T18:40Z", "My sister Priya lives in Lisbon. I used to live in Rome."),
    ("2026-03-03T20:30Z", "I moved to Paris yesterday. I don't like olives."),
]


def live(memory: Memory) -> None:
    """Puts in one of each kind of record, through the public API alone."""
    for said, text in CHAT:
        turns = [{"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}]
        memory.add(turns, user_id="maya", observed_at=said, session_id=said[:7], metadata={"trip": [1, "b", None]})
    memory.add([{"name": "Zoë", "content": "I live in Zürich."}], user_id="room 家族", observed_at="2026-02-01")

    def state(*triple: str, **dates: str) -> str:
        return memory.add_fact(*triple, user_id="maya", observed_at="2026-04-01", **dates).added[0].id

    state("me", "lives in", "Leeds", valid_from="2012", valid_to="2015-06")
    state("me", "works at", "Lumen Pay", valid_from="2026-09-01")
    state("Priya", "gehört zu", "Chor Süd")
    memory.update(state("me", "likes", "jazz"), "I like blues.", "maya", correction=True, observed_at="2026-04-02")

    def told(text: str, **options: Any) -> Changes:
        return memory.add(text, user_id="maya", observed_at="2026-04-03", **options)

    memory.hide(told("I play the oboe and I speak Welsh.").added[0].id, "maya")
    memory.forget(told("My parrot is called Zyxqua, and I collect stamps.").added[0].id, "maya")
    memory.forget(told("This message will be erased.", session_id="erased").episode_ids[0], "maya")
    state("Dr. Wen Halloway", "lives in", "Oslo")
    state("W. Halloway", "works at", "Fernwick")
    memory.merge_entities("Dr. Wen Halloway", "W. Halloway", "maya")


def contents(memory: Memory) -> dict[str, Any]:
    def of(user: str) -> dict[str, Any]:
        facts = memory.get_all(user, history=True, hidden=True, ref_date=TODAY)
        records = {"facts": facts, "episodes": memory.episodes(user)}
        return {kind: [record.model_dump(mode="json") for record in found] for kind, found in records.items()}

    return {"ref_date": TODAY, "users": {user: of(user) for user in ("maya", "room 家族")}}


def fill(expected: Path, **settings: Any) -> None:
    with Memory(**settings) as memory:
        live(memory)
        expected.write_text(json.dumps(contents(memory), indent=1, ensure_ascii=False) + "\n", "utf-8")


def dump(uri: str, password: str) -> bytes:
    """The whole database as JSON, which unlike Neo4j's own dump loads into any later server with no admin tool."""
    queries = {
        "constraints": "SHOW CONSTRAINTS YIELD createStatement RETURN createStatement AS statement",
        "indexes": "SHOW INDEXES YIELD createStatement, owningConstraint, type "
        "WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN createStatement AS statement",
        "nodes": "MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS properties",
        "relationships": "MATCH (a)-[r]->(b) "
        "RETURN elementId(a) AS start, elementId(b) AS end, type(r) AS type, properties(r) AS properties",
    }
    with neo4j.GraphDatabase.driver(uri, auth=("neo4j", password)) as driver:
        found = {name: [dict(row) for row in driver.execute_query(text).records] for name, text in queries.items()}
    return json.dumps(found, default=_tagged).encode()


def _tagged(value: Any) -> dict[str, str]:
    if isinstance(value, bytes | bytearray):
        return {"$bytes": base64.b64encode(value).decode()}
    return {"$datetime": value.to_native().isoformat()}


def main() -> None:
    password = secrets.token_hex(8)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (made := scratch / "made").mkdir()
        fill(made / "sqlite.expected.json", db_path=scratch / "memory.db")
        (made / "sqlite.db.gz").write_bytes(gzip.compress((scratch / "memory.db").read_bytes(), mtime=0))
        uri = neo4j_server.start(scratch / "neo4j", 0, password, neo4j_server.VERSION)
        try:
            fill(made / "neo4j.expected.json", db_path=None, neo4j_uri=uri, neo4j_password=password)
            (made / "neo4j.json.gz").write_bytes(gzip.compress(dump(uri, password), mtime=0))
        finally:
            neo4j_server.stop(scratch / "neo4j", kill=True)
        print(shutil.copytree(made, SAMPLES / f"format-{formats.newest(sqlite.MIGRATIONS)}", dirs_exist_ok=True))


if __name__ == "__main__":
    main()
