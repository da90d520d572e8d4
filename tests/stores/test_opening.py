"""Stores that cannot be opened, stores of other formats, and who may read the files."""

import os
import socket
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kg_ingest.catalogue import Catalogue
from kg_memory import Config, InvalidInputError, Memory, StoreError
from kg_memory.stores import neo4j, sqlite
from kg_memory.stores.protocol import Batch


@pytest.mark.parametrize("content", ["text", "database"])
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "theirs"
    if content == "text":
        path.write_text("Shopping: eggs, flour\n" * 20)
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute("CREATE TABLE users (name)")
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(StoreError, match="not a kg_memory store"):
        Memory(db_path=path)
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_path_that_cannot_be_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="is a folder"):
        Memory(db_path=tmp_path)
    with pytest.raises(StoreError, match=r"Cannot open .*memory\.db"):
        Memory(db_path=tmp_path / "file" / "memory.db")


def test_a_file_that_was_cut_short_is_called_damaged(tmp_path):
    Memory(db_path=tmp_path / "memory.db").close()
    os.truncate(tmp_path / "memory.db", 6000)
    with pytest.raises(StoreError, match=r"is damaged.*backup"):
        Memory(db_path=tmp_path / "memory.db")


@pytest.mark.skipif(os.name != "posix", reason="file modes")
@pytest.mark.parametrize("made_empty", [False, True])
def test_only_the_owner_can_read_the_files(tmp_path, made_empty):
    path = tmp_path / "new" / "memory.db"
    if made_empty:
        path.parent.mkdir()
        path.touch(0o644)
    with closing(sqlite.SQLiteStore(path)) as store:
        store.set_setting("a", "b", "c")
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()}
    assert modes == dict.fromkeys(["memory.db", "memory.db-wal", "memory.db-shm"], 0o600)


def test_opening_does_not_wait_for_a_writer(tmp_path):
    def open_another(tx):
        with closing(sqlite.SQLiteStore(tmp_path / "memory.db")) as another:
            return another.users()

    with closing(sqlite.SQLiteStore(tmp_path / "memory.db")) as store:
        assert store.write("u", open_another) == []


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_not_there(scheme):
    with socket.socket() as held:  # bound and not listening, so that nothing else can be on this port
        held.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match=r"Cannot reach Neo4j at .*127\.0\.0\.1"):
            Memory(neo4j_uri=f"{scheme}://127.0.0.1:{held.getsockname()[1]}")


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_host_name_that_does_not_resolve(scheme, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(StoreError, match="Cannot reach Neo4j"):
        Memory(neo4j_uri=f"{scheme}://neo4j.invalid")


@pytest.mark.parametrize("uri", ["", "localhost:7687", "http://localhost", "bolt://localhost:x", "bolt://me:hunter2@x"])
def test_an_address_that_is_not_one(uri):
    with pytest.raises(InvalidInputError, match="neo4j_uri") as caught:
        Memory(neo4j_uri=uri)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("password", ["hunter2-is-wrong", None])
def test_neo4j_with_a_wrong_password(neo4j_settings, password):
    with pytest.raises(StoreError, match="KG_MEMORY_NEO4J_PASSWORD") as caught:
        Memory(**{**neo4j_settings, "neo4j_password": password})
    assert "hunter2" not in str(caught.value)


def test_neo4j_with_routing_and_with_a_wrong_database(neo4j_settings):
    routed = {**neo4j_settings, "neo4j_uri": neo4j_settings["neo4j_uri"].replace("bolt://", "neo4j://")}
    with Memory(**routed) as memory:
        memory.add_fact("me", "lives in", "Oslo", user_id="u")
        assert [fact.object for fact in memory.get_all("u")] == ["Oslo"]
    with pytest.raises(StoreError, match="nowhere"):
        Memory(**routed, neo4j_database="nowhere")


def test_neo4j_is_set_up_by_several_at_once(neo4j_settings, cypher):
    cypher("MATCH (n:KGStore) DELETE n")
    for kind in ("CONSTRAINT", "INDEX"):
        for row in cypher(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'kg_'"):
            cypher(f"DROP {kind} {row['name']}")

    def cache_folder(_):
        with closing(neo4j.Neo4jStore(Config(**neo4j_settings), Catalogue.load())) as store:
            return store.cache_folder

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(cache_folder, range(4)))) == 1


class Release:
    """Opens the store as a later release would, whose migrations each append a letter to every episode's text."""

    def __init__(self, settings):
        self.config, self.fails_at = Config(**settings), None

    def __call__(self, letters):
        if self.config.db_path:
            steps = [*sqlite.MIGRATIONS, *map(self._sql, letters)]
            return closing(sqlite.SQLiteStore(self.config.db_path, steps))
        steps = [*neo4j.MIGRATIONS, *map(self._cypher, letters)]
        return closing(neo4j.Neo4jStore(self.config, Catalogue.load(), steps))

    def _sql(self, letter):
        def migrate(db):
            db.execute(f"ALTER TABLE episodes ADD COLUMN {letter} AS (length(data))")
            db.execute("UPDATE episodes SET data = replace(data, '!', ? || '!')", [letter])
            if letter == self.fails_at:
                db.execute("SELECT no_such_column")

        return migrate

    def _cypher(self, letter):
        def migrate(tx):
            tx.run("MATCH (n:Episode) SET n.data = replace(n.data, '!', $letter + '!')", letter=letter)
            if letter == self.fails_at:
                tx.run("RETURN no_such_variable")

        return neo4j.Migration(["CREATE INDEX kg_test_role IF NOT EXISTS FOR (n:Episode) ON (n.role)"], migrate)


@pytest.fixture
def release(store, store_settings, make):
    store.write("u", lambda tx: tx.apply(Batch([make.episode("e", text="!")])))
    return Release(store_settings)


def text_seen_by(opening):
    with opening as store:
        return store.reader("u").episodes()[0].text


def test_migrations_run_in_order_and_once_however_many_open_the_store(release):
    assert text_seen_by(release("a")) == "a!"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: text_seen_by(release("abc")), range(4))) == {"abc!"}


def test_a_migration_that_fails_changes_nothing_and_can_run_again(release):
    release.fails_at = "a"
    with pytest.raises(StoreError, match="no_such"):
        release("a")
    assert text_seen_by(release("")) == "!"
    release.fails_at = None
    assert text_seen_by(release("a")) == "a!"


def test_a_store_from_a_newer_release_is_neither_opened_nor_written(release, store, store_settings):
    text_seen_by(release("a"))
    for call in (lambda: Memory(**store_settings), lambda: store.write("u", print), lambda: store.delete_user("u")):
        with pytest.raises(StoreError, match="from a newer release"):
            call()
    assert text_seen_by(release("a")) == "a!"
