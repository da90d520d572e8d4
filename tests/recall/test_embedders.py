"""Other embedders, and moving a store from one to another."""

import json
import os
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from kg_ingest.downloads import embedding_folder
from kg_memory import Config, InvalidInputError, Memory, ModelUnavailableError
from kg_memory.cli.app import main
from kg_memory.recall import reembedding
from kg_memory.recall.encoding import Encoder, pieces


class Bag:
    """A bag of words, with `offset` added everywhere to put all text in a narrow cone."""

    def __init__(self, name="bag", size=384, offset=0.0, calls=None):
        self.name, self.size, self.offset, self.calls, self.seen = name, size, offset, calls, []

    def embed(self, texts):
        if self.calls is not None and (calls := self.calls - 1) < 0:
            raise ModelUnavailableError("cut off")
        self.calls = None if self.calls is None else calls
        self.seen += texts
        vectors = np.full((len(texts), self.size), self.offset)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().strip(".").split():
                vector[zlib.crc32(word.encode()) % self.size] += 1
        return vectors.tolist()


@pytest.fixture
def endpoint():
    """A scripted server on loopback. Its replies are written for these tests."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.headers["Authorization"], request["input"]))
            data = [
                {"index": at, "embedding": vector} for at, vector in enumerate(Bag(size=16).embed(request["input"]))
            ]
            status, body = server.script or (200, json.dumps({"data": data[::-1]}))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script = [], None
        server.settings = {"embedding_model": "far", "embedding_base_url": f"http://127.0.0.1:{server.server_port}/v1"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def collect(memory, *things):
    for thing in things:
        memory.add_fact("me", "collects", thing, user_id="u")


def move(memory):
    engine = memory._engine
    return reembedding.reembed(engine.store, engine.catalogue, engine.recaller.encoder, lambda *_: None)


def test_the_local_model_keeps_no_telemetry(tmp_path):
    folder = embedding_folder(Config().cache_dir)
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    program = "import kg_memory as k, kg_memory.recall.embedder as e; e.LocalEmbedder(k.Config()).embed(['hello'])"
    env |= {"HOME": str(tmp_path), "KG_MEMORY_EMBEDDING_DIR": str(folder)}
    subprocess.run([sys.executable, "-c", program], env=env, check=True)
    assert list(tmp_path.iterdir()) == []


def test_the_stored_record_keeps_its_format():
    class Fixed:
        name = "fixed"

        def embed(self, texts):
            return [[0.5, -0.25, 0.0]] * len(texts)

    header = b"\x01" + zlib.crc32(b"fixed").to_bytes(4, "little") + b"\x03\x00"
    assert Encoder(Fixed()).records({"a": "one", "b": " ", "c": "word " * 200}) == {
        "a": header + b"\x7f\xc0\x00",
        "c": header + b"\x7f\xc0\x00" * 2,
    }


@pytest.mark.parametrize("text", ["One. Two! " * 300, "x" * 5000, "東京に行く。" * 400, "line\n" * 900])
def test_pieces_are_short_and_lose_nothing(text):
    assert max(map(len, pieces(text))) <= 600
    assert "".join("".join(pieces(text)).split()) == "".join(text.split())


def test_an_aside_gets_a_vector_of_its_own():
    request = "Could you help me to plan the slides for a conference talk about supply chains in the spring? Be brief."
    aside = "By the way, I took up the cello last month and I practise daily."
    assert aside in pieces(f"{aside} {request}")[1:]
    assert pieces(request) == [request]


@pytest.mark.parametrize("size", [384, 32])
def test_another_embedder_is_refused_until_the_store_is_moved(store_settings, size):
    with Memory(**store_settings) as old, Memory(**store_settings, embedder=Bag(size=size)) as new:
        collect(old, "stamps")
        assert old.search("stamps", user_id="u")
        for call in (lambda: new.recall("stamps", user_id="u"), lambda: collect(new, "coins")):
            with pytest.raises(InvalidInputError, match=r"all-MiniLM-L6-v2.* bag.*kg-memory reembed"):
                call()
        assert move(new) == 1
        assert new.search("collects stamps", user_id="u")[0].parts["meaning"] > 0.5
        with pytest.raises(InvalidInputError, match="reembed"):
            old.search("stamps", user_id="u")


def test_a_move_that_was_cut_short_goes_on_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(reembedding, "_STEP", 2)
    path = tmp_path / "m.db"
    with Memory(db_path=path, embedder=Bag("old")) as memory:
        collect(memory, *"abcde")
    with Memory(db_path=path, embedder=Bag("new", calls=2)) as memory, pytest.raises(ModelUnavailableError):
        move(memory)
    with Memory(db_path=path, embedder=Bag("new")) as memory:
        with pytest.raises(InvalidInputError, match="part of the way"):
            memory.search("a", user_id="u")
        assert move(memory) == 3
        assert len(memory.search("collects", user_id="u")) == 5


def test_a_move_does_not_bring_back_a_user_who_is_deleted_meanwhile(embedded):
    class Deleting(Bag):
        def embed(self, texts):
            if "stamps" in texts[0]:
                embedded.delete_user("u")
            return super().embed(texts)

    collect(embedded, "stamps")
    with Memory(embedded.config, embedder=Deleting()) as memory:
        assert move(memory) == 0
        assert memory.stats().users == 0


def test_the_command_moves_a_store_to_an_endpoint(embedded, endpoint, monkeypatch, capsys):
    collect(embedded, "stamps", "coins")
    for name, value in endpoint.settings.items():
        monkeypatch.setenv(f"KG_MEMORY_{name.upper()}", value)
    for expected in (2, 0):
        with pytest.raises(SystemExit, match="0"):
            main(["reembed", "--db", str(embedded.config.db_path), "--json"])
        assert json.loads(capsys.readouterr().out) == {"embedder": "far", "embedded": expected}
    with Memory(db_path=embedded.config.db_path) as memory:
        assert memory.search("coins", user_id="u")[0].text == "User collects coins."


def test_an_endpoint_gets_batches_within_the_limits_and_no_strangers_key(tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
    texts = {f"a{n}": f"word{n}" for n in range(2100)} | {f"b{n}": "語" * 590 for n in range(300)} | {"blank": " "}
    with Memory(db_path=tmp_path / "m.db", **endpoint.settings) as memory:
        records = memory._engine.recaller.encode_sentences(texts)
    assert len(records) == 2400
    assert records["a5"] == Encoder(Bag("far", 16)).records({"a5": "word5"})["a5"]
    for key, batch in endpoint.requests:
        assert "meant-for-openai" not in key
        assert len(batch) <= 2048 and len("".join(batch).encode()) <= 300_000 and all(map(str.strip, batch))


@pytest.mark.parametrize(
    "script",
    [
        (401, '{"error": {"message": "wrong key hush-hush"}}'),
        (200, '{"error": {"message": "overloaded"}}'),
        (200, '{"data": []}'),
        (200, '{"data": [{"index": 0, "embedding": null}]}'),
        (200, '{"data": [{"index": 0, "embedding": [NaN]}]}'),
        (200, "<html>"),
    ],
)
def test_a_bad_reply_is_an_error_and_nothing_is_stored(tmp_path, endpoint, script):
    endpoint.script = script
    with Memory(db_path=tmp_path / "m.db", **endpoint.settings, embedding_api_key="hush-hush") as memory:
        with pytest.raises(ModelUnavailableError, match="far") as raised:
            collect(memory, "stamps")
        assert "hush-hush" not in str(raised.value)
        assert memory.stats().users == 0
    with Memory(db_path=tmp_path / "m.db", embedder=Bag()) as memory:
        collect(memory, "stamps")


def test_an_embedder_whose_vectors_are_all_alike_still_leaves_out_the_unrelated(tmp_path):
    with Memory(db_path=tmp_path / "m.db", embedder=Bag(offset=0.25)) as memory:
        collect(memory, "stamps")
        assert memory.recall("how deep are oceans", user_id="u").block == ""
        assert "stamps" in memory.recall("who collects stamps", user_id="u").block


def test_a_model_folder_that_lacks_a_file_is_named_as_the_cause(tmp_path):
    with Memory(db_path=tmp_path / "m.db", embedding_dir=tmp_path) as memory:
        with pytest.raises(ModelUnavailableError, match="has no"):
            collect(memory, "stamps")
        assert memory.profile("u") == ""
