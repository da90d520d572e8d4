import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import neo4j
import pytest
from hypothesis import settings

from kg_memory import Memory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("KG_MEMORY_") and not name.startswith(("KG_MEMORY_TEST_", "KG_MEMORY_CACHE_DIR")):
            monkeypatch.delenv(name)


class Neo4jServer:
    """A server of the tests' own, run by the repository's script. It keeps its port and data when started again."""

    def __init__(self, folder):
        if not all(map(shutil.which, ("java", "mvn"))):
            reason = "This test starts Neo4j, which needs Java 17 and Maven."
            (pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip)(reason)
        self.folder, self.password, self.uri = folder, secrets.token_hex(8), None

    def start(self):
        port = self.uri.rpartition(":")[2] if self.uri else "0"
        self.uri = self._script("start", "--port", port, "--password", self.password)

    def kill(self):
        self._script("stop", "--kill")

    def _script(self, *arguments):
        script = Path(__file__).parents[1] / "scripts" / "neo4j_server.py"
        command = [sys.executable, script, *arguments, "--folder", self.folder]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture
def own_neo4j(tmp_path):
    """A running server for one test alone, which it may kill."""
    server = Neo4jServer(tmp_path / "neo4j")
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def _neo4j_login(tmp_path_factory):
    if uri := os.environ.get("KG_MEMORY_TEST_NEO4J_URI"):
        yield uri, os.environ.get("KG_MEMORY_TEST_NEO4J_PASSWORD", "")
        return
    server = Neo4jServer(tmp_path_factory.mktemp("neo4j"))
    server.start()
    yield server.uri, server.password
    server.kill()


@pytest.fixture(scope="session")
def _neo4j_driver(_neo4j_login):
    """The tests empty their server, so they take only one that is empty already, and leave it so."""
    uri, password = _neo4j_login
    with neo4j.GraphDatabase.driver(uri, auth=("neo4j", password), notifications_min_severity="OFF") as driver:
        driver.verify_connectivity()
        holds_data = driver.execute_query("MATCH (n) RETURN 1 LIMIT 1").records
        if holds_data and os.environ.get("KG_MEMORY_TEST_NEO4J_WIPE") != "1":
            pytest.fail(f"{uri} holds data. Use an empty server, or set KG_MEMORY_TEST_NEO4J_WIPE=1 to erase it all.")
        yield driver
        _wipe(driver, "true")


def _wipe(driver, condition):
    with driver.session() as session:
        session.run(f"MATCH (n) WHERE {condition} CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS").consume()


@pytest.fixture
def neo4j_settings(_neo4j_login, _neo4j_driver):
    """Settings for an empty Neo4j store."""
    _wipe(_neo4j_driver, "NOT (n:KGStore AND n.format = 1)")  # with that node, opening need not check the schema
    return {"neo4j_uri": _neo4j_login[0], "neo4j_password": _neo4j_login[1]}


@pytest.fixture
def cypher(neo4j_settings, _neo4j_driver):
    """Runs a statement on that store, and gives its rows as dicts."""
    return lambda text, **values: _neo4j_driver.execute_query(text, values, result_transformer_=neo4j.Result.data)


@pytest.fixture(params=["sqlite", "neo4j"])
def store_settings(request, tmp_path):
    """Settings for an empty store, once for each back end."""
    if request.param == "neo4j":
        return request.getfixturevalue("neo4j_settings")
    return {"db_path": tmp_path / "memory.db"}


@pytest.fixture
def memory(store_settings):
    """An empty memory, once for each back end."""
    with Memory(**store_settings) as opened:
        yield opened


@pytest.fixture
def embedded(tmp_path):
    """An empty memory, for tests in which the back end plays no part."""
    with Memory(db_path=tmp_path / "embedded.db") as opened:
        yield opened
