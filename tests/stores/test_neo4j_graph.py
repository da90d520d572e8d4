"""The graph as someone sees it in Neo4j Browser, and the recipes that they paste there."""

import re
from datetime import UTC, datetime
from importlib import resources

import pytest

from kg_memory import Memory
from kg_memory.stores.protocol import Batch

RECIPES = resources.files("kg_memory.cypher") / "recipes"
FACTS = [
    ("me", "lives in", "Leeds", {"valid_from": "2019"}),
    ("me", "lives in", "London", {"valid_from": "2024-01-14"}),
    ("me", "lives in", "Paris", {"valid_from": "2026-03-02"}),
    ("me", "lives in", "Oslo", {"valid_from": "2999-01-01"}),
    ("Ana", "gehört zu", "Paris", {"valid_from": "2026-02-02"}),
]
only_neo4j = pytest.mark.parametrize("store_settings", ["neo4j"], indirect=True)


def objects(rows):
    return sorted(row["object"]["name"] for row in rows)


@pytest.fixture
def lived(neo4j_settings):
    with Memory(**neo4j_settings) as memory:
        for *triple, dates in FACTS:
            memory.add_fact(*triple, user_id="demo", observed_at="2026-04-01", **dates)
        for city, year in [("Rome", "2001"), ("Paris", "2002")]:
            memory.add_fact("me", "lives in", city, user_id="another", valid_from=year)
        yield memory


@pytest.fixture
def recipe(cypher):
    """Runs a recipe with the parameters that its own header suggests."""

    def run(name):
        text = (RECIPES / f"{name}.cypher").read_text("utf-8")
        [row] = cypher(f"RETURN {re.search('// :param (.*)', text)[1]} AS parameters")
        return cypher(text, **row["parameters"])

    return run


def test_recipes(lived, recipe):
    found = {file.name.removesuffix(".cypher") for file in RECIPES.iterdir()}
    assert found == {"true_now", "true_on", "before", "timeline", "neighbourhood", "sources"}
    assert objects(recipe("true_now")) == ["Paris", "Paris"]
    assert objects(recipe("true_on")) == ["London"]
    [before] = recipe("before")
    assert (before["before"], before["valid_to"].to_native()) == ("London", datetime(2026, 3, 2, tzinfo=UTC))
    assert [row["object"] for row in recipe("timeline")] == ["Leeds", "London", "Paris", "Oslo"]
    assert objects(recipe("neighbourhood")) == ["Leeds", "London", "Oslo", "Paris", "Paris"]


@only_neo4j
def test_recipes_cite_messages_and_leave_out_what_is_hidden(store, make, recipe):
    rome = make.edge("rome", object_id="rome", timeline="home", hidden=True, sources=("e",), start=make.bound())
    paris = make.edge("paris", object_id="paris", timeline="home", order=1, sources=("e",))
    episode = make.episode("e", text="From Rome to Paris", masks=((5, 9),))
    batch = Batch([episode], entities=[make.entity(id_) for id_ in ("me", "rome", "paris")], edges=[rome, paris])
    store.write("demo", lambda tx: tx.apply(batch))
    assert [(row["fact"], row["message"]) for row in recipe("sources")] == [(paris.text, "From [hidden] to Paris")]
    assert objects(recipe("true_now")) == objects(recipe("neighbourhood")) == ["Paris"]
    assert (recipe("before"), recipe("true_on"), len(recipe("timeline"))) == ([], [], 1)


def test_each_fact_is_one_relationship_with_native_dates(lived, cypher):
    rows = cypher(
        "MATCH (s:Entity {user_id: 'demo'})-[r]->(o) RETURN r.id AS id, type(r) AS type, "
        "o.name AS object, r.relation AS relation, [r.valid_from, r.valid_to] AS dates"
    )
    drawn = [(r["id"], r["relation"], r["object"], *(d and d.to_native() for d in r["dates"])) for r in rows]
    facts = lived.get_all("demo", history=True)
    assert sorted(drawn) == sorted((f.id, f.relation, f.object, f.valid_from, f.valid_to) for f in facts)
    on_the_day = cypher("MATCH ()-[:LIVES_IN {valid_to: datetime('2026-03-02')}]->(o) RETURN o.name AS name")
    assert on_the_day == [{"name": "London"}]
    assert {(r["relation"], r["type"]) for r in rows} == {("lives_in", "LIVES_IN"), ("gehört zu", "RELATED_TO")}


@only_neo4j
def test_a_claim_points_to_its_message_and_a_deleted_user_leaves_no_node(store, make, cypher):
    entities, edge = [make.entity("me"), make.entity("oslo", words=("oslo",))], make.edge("f", claim_ids=("c",))
    batch = Batch(
        [make.episode("e")], [make.entry("c", episode_id="e")], entities, [edge], {"e": b"v"}, drop_edges=["x"]
    )
    for _ in range(2):
        store.write("u", lambda tx: tx.apply(batch))
    said = cypher("MATCH (c:Claim)-[:SAID_IN]->(e:Episode) RETURN c.name AS claim, e.text AS text")
    assert said == [{"claim": "lives_in Oslo", "text": "Text of e"}]
    store.delete_user("u")
    assert cypher("MATCH (n:!KGStore&!KGLock) RETURN n") == []


def test_another_application_may_share_the_database(neo4j_settings, cypher):
    cypher("CREATE (:Entity {name: 'Oslo', user_id: 'u', version: 1})-[:MENTIONED]->(:Episode {state: 'pending'})")
    with Memory(**neo4j_settings) as memory:
        memory.add_fact("me", "lives in", "Oslo", user_id="u")
        assert (memory.stats().entities, memory.stats().pending) == (2, 0)
        memory.delete_user("u")
    assert cypher("MATCH (:Entity)-[r]->() RETURN type(r) AS type") == [{"type": "MENTIONED"}]
