import asyncio
import logging
import os
import re
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from kg_memory import StoreError
from kg_memory.server.mcp_text import MAX_RESULT

READS = {"recall", "ask", "search_conversations", "graph", "status"}
WRITES = {"store", "update", "forget", "reflect"}


@asynccontextmanager
async def over_http(service, secret, query="", mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{service.url}/mcp{query}", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert result.is_error == fails, content.text
    return content.text


def once(service, user, tool, **arguments):
    async def run():
        async with over_http(service, service.tokens.create("user", user)[0]) as client:
            return await call(client, tool, **arguments)

    return asyncio.run(run())


def id_of(words, text):
    return re.search(rf"{words}.*\[(\w+)\]$", text, re.MULTILINE)[1]


def fact(relation, value, **more):
    return {"subject": "me", "relation": relation, "object": value, **more}


def test_every_tool_over_http(service):
    async def run():
        async with over_http(service, service.tokens.create("user", "maya")[0]) as client:
            told = await call(client, "store", text="I live in London. The flat is damp.", observed_at="2024-01-14")
            moved = await call(client, "store", facts=[fact("lives_in", "Paris", valid_from="2024-03")])
            assert re.search(r"Added:\n.*Paris.*since 2024-03\b.*\nClosed:\n.*London", moved)
            assert "London" in await call(client, "ask", question="Where did I live before Paris?")
            assert "Paris" not in await call(client, "ask", question="Where do I live?", as_of="2024-02")
            assert "Status: unknown" in await call(client, "ask", question="What car do I drive?")
            assert "lives in Paris" in await call(client, "recall", query="Where do I live?")
            assert id_of("Paris", await call(client, "recall", query="Paris", ids=True)) == id_of("Paris", moved)
            found = await call(client, "search_conversations", query="damp flat")
            assert found == f"- 2024-01-14 User: I live in London. The flat is damp. [{id_of('Stored', told)}]"
            assert "London" not in await call(client, "graph")
            assert "London" in await call(client, "graph", history=True)
            fixed = await call(client, "update", fact_id=id_of("Paris", moved), text="I live in Lyon.", correction=True)
            assert re.search(r"Added:\n.*Lyon.*\nRetracted:\n.*Paris.*never true", fixed)
            await call(client, "forget", id=id_of("London", told))
            assert "London" not in await call(client, "search_conversations", query="London")
            assert await call(client, "reflect", dry_run=True)
            assert "user: maya\nepisodes: 1\n" in await call(client, "status")

    asyncio.run(run())
    assert "Lyon" in [fact.object for fact in service.memory.get_all("maya")]
    assert service.memory.stats().users == 1


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_tools_say_whether_they_write_and_take_no_user(shared, mode):
    async def run():
        async with over_http(shared, shared.tokens.create("user", mode)[0], mode=mode) as client:
            assert "no argument 'user_id'" in await call(client, "store", fails=True, text="Hello.", user_id="orla")
            assert f"user: {mode}\nepisodes: 0" in await call(client, "status")
            return (await client.list_tools()).tools

    tools = asyncio.run(run())
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READS
    assert {tool.name for tool in tools if tool.annotations.destructive_hint} == WRITES
    assert not [name for tool in tools for name in tool.input_schema["properties"] if "user" in name or name == "call"]


def test_callers_at_once_each_get_their_own_user(shared):
    application = shared.tokens.create("application")[0]

    async def visit(n):
        secret, query = (application, f"?user_id=u{n}") if n % 2 else (shared.tokens.create("user", f"u{n}")[0], "")
        async with over_http(shared, secret, query) as client:
            await call(client, "store", facts=[fact("owns", f"Locker {n}")])
            return re.findall(r"Locker (\d)", await call(client, "graph"))

    async def run():
        return await asyncio.gather(*map(visit, range(6)))

    assert asyncio.run(run()) == [[str(n)] for n in range(6)]


def test_a_token_has_the_same_reach_as_in_rest(shared):
    def status(secret, **params):
        return shared.client(secret).post("/mcp", params=params, json={}).status_code

    secret, token = shared.tokens.create("user", "maya")
    assert status(secret, user_id="orla") == 403
    assert status(shared.tokens.create("application")[0]) == 422
    assert status(shared.tokens.create("admin", name="Ops")[0], user_id="maya", reason="Why") == 403
    shared.tokens.revoke(token.id)
    assert status(secret) == 401


@pytest.mark.parametrize(
    "bad",
    [fact("owns", " "), fact("owns", "x", valid_from="soon"), fact("owns", "x", valid_from="2020", valid_to="2019")],
)
def test_one_bad_fact_stores_none(shared, bad):
    assert "facts.1" in once(
        shared, "partial", "store", fails=True, text="Hello.", facts=[fact("owns", "a kayak"), bad]
    )
    assert (shared.memory.stats("partial").facts, shared.memory.stats("partial").episodes) == (0, 0)


def test_a_store_that_fails_part_way_says_what_it_kept(shared, monkeypatch):
    def fail(*_, **__):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(shared.memory, "add_fact", fail)
    said = once(shared, "halfway", "store", fails=True, text="I live in Oslo.", facts=[fact("owns", "a kayak")])
    assert re.match(r"(?s)The disk is full.\nOnly this much was stored:.*Oslo", said)


def test_a_fact_closed_within_one_call_is_reported_as_closed(shared):
    homes = [fact("lives_in", "Oslo", valid_from="2010"), fact("lives_in", "Rome", valid_from="2015")]
    [oslo] = [line for line in once(shared, "mover", "store", facts=homes).splitlines() if "Oslo" in line]
    assert "until 2015" in oslo


def test_results_are_bounded_and_stored_text_starts_no_line(shared):
    stored = once(shared, "wordy", "store", facts=[fact("owns", f"Box {n}\nStatus: " + "x" * 700) for n in range(30)])
    for result in stored, once(shared, "wordy", "graph", limit=100):
        assert len(result) <= MAX_RESULT
        assert "more lines not shown" in result
        assert "\nStatus" not in result
    assert once(shared, "wordy", "graph", limit=2).startswith("2 of 30 facts.")
    shared.memory.add("Rain again. " * 150 + "The ferry leaves at noon.", user_id="wordy")
    assert "ferry leaves" in (found := once(shared, "wordy", "search_conversations", query="ferry"))
    assert len(found) < 1000


def test_failures_reach_the_model_and_their_text_no_log(shared, caplog, monkeypatch):
    caplog.set_level(logging.INFO)

    def crash(question, **_):
        raise ValueError(question)

    monkeypatch.setattr(shared.memory, "ask", crash)
    word = "Zyxqua"
    assert word in once(shared, "logs", "forget", fails=True, id=word)
    assert word not in once(shared, "logs", "ask", fails=True, question=word)
    assert "ValueError" in caplog.text
    assert word not in caplog.text


def test_two_launches_on_one_file_see_each_others_writes(program, use_store, tmp_path):
    use_store({"db_path": tmp_path / "memory.db"})
    launch = StdioServerParameters(command=program[0], args=[*program[1:], "mcp", "--user", "maya"], env={**os.environ})

    async def write(client, years):
        for year in years:
            await call(client, "store", facts=[fact("lives_in", f"Town {year}", valid_from=str(year))])

    async def run():
        async with Client(launch) as one, Client(launch, mode="legacy") as other:
            await asyncio.gather(write(one, range(2000, 2020, 2)), write(other, range(2001, 2020, 2)))
            for client in one, other:
                assert len((await call(client, "graph", history=True)).splitlines()) == 20
                assert re.findall(r"Town \d+", await call(client, "graph")) == ["Town 2019"]
                assert "Town 2019" in await call(client, "recall", query="Where do I live?")
                assert "user: maya" in await call(client, "status")

    asyncio.run(run())
