import json
from datetime import date
from functools import cache
from pathlib import Path

import pytest

from kg_ingest.catalogue import Catalogue
from kg_ingest.english.extractor import EnglishExtractor
from kg_memory import Config, Memory
from kg_memory.engine import Engine


@cache
def _english():
    return EnglishExtractor(Catalogue.load(), None, Config().cache_dir)


class Hooked:
    """The real extractor, loaded once, with hooks by which a test delays it, breaks it or changes what it finds."""

    version = "hooked"

    def __init__(self):
        self.seen, self.before, self.after = [], lambda turns: None, lambda extraction: None

    def extract(self, turns, context=()):
        self.seen += [turn.text for turn in (*context, *turns)]
        self.before(turns)
        extraction = _english().extract(turns, context)
        self.after(extraction)
        return extraction


@pytest.fixture(autouse=True)
def extractor(monkeypatch):
    hooked = Hooked()
    monkeypatch.setattr(Engine, "extractor", property(lambda engine: hooked))
    return hooked


class Person:
    """One user of a memory, whose messages come a year apart unless they are given a time."""

    def __init__(self, memory, user_id="u"):
        self.memory, self.id, self._year = memory, user_id, 2015

    def says(self, *messages, **options):
        self._year += 1
        options.setdefault("observed_at", date(self._year, 3, 1))
        turns = [{"role": "assistant", "content": m[2:]} if str(m).startswith("> ") else m for m in messages]
        return self.memory.add(turns, user_id=self.id, **options)

    def facts(self):
        return self.memory.get_all(self.id, history=True, hidden=True)

    def fact(self, value):
        [found] = [fact for fact in self.facts() if fact.object == value]
        return found

    def now(self):
        return sorted(fact.object for fact in self.memory.get_all(self.id))

    def texts(self):
        return [episode.text for episode in self.memory.episodes(self.id)]

    def forgets(self, value):
        self.memory.forget(self.fact(value).id, self.id)
        assert self.memory.check() == []

    def reads(self, query):
        """All that the reads give, today and in a replay, in lower case."""
        memory, user, found = self.memory, self.id, []
        for when in ({}, {"known_at": "2100"}):
            graph = memory.graph(user, history=True, **when)
            found += [
                memory.recall(query, user_id=user, budget_tokens=3000, **when),
                memory.search(query, user_id=user, limit=50, **when),
                memory.ask(query, user_id=user, **when).facts,
                memory.profile(user, **when),
                memory.get_all(user, history=True, **when),
                memory.episodes(user, **when),
                list(graph.nodes(data=True)),
            ]
        return repr(found).lower()


@pytest.fixture
def person():
    return Person


@pytest.fixture
def user(memory):
    """A user on each back end."""
    return Person(memory)


@pytest.fixture
def local(embedded):
    """A user, for tests in which the back end plays no part."""
    return Person(embedded)


@pytest.fixture
def opened(store_settings):
    """Opens the same store again, with more settings."""
    memories = []

    def open_(**settings):
        memories.append(Memory(**store_settings, **settings))
        return memories[-1]

    yield open_
    for memory in memories:
        memory.close()


@pytest.fixture
def stored(request, store_settings):
    """Every byte of the embedded store and its caches, or every property that Neo4j has."""

    def files():
        folder = Path(store_settings["db_path"]).parent
        return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())

    def properties():
        cypher = request.getfixturevalue("cypher")
        rows = cypher("MATCH (n) RETURN properties(n) AS p UNION ALL MATCH ()-[r]->() RETURN properties(r) AS p")
        values = [value for row in rows for value in row["p"].values()]
        return b" ".join(v if isinstance(v, bytes | bytearray) else json.dumps(v, default=str).encode() for v in values)

    return files if "db_path" in store_settings else properties
