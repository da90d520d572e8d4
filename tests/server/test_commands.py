import json
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from kg_memory import Memory
from kg_memory.cli.app import main
from kg_memory.server.tokens import Tokens


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit_:
            main(arguments)
        printed = capsys.readouterr()
        assert exit_.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


def client(url, secret):
    return httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {secret}"}, timeout=120, trust_env=False)


def test_tokens_are_made_listed_and_revoked(run, use_store, tmp_path):
    use_store({"db_path": tmp_path / "memory.db"})
    secret = run("create-token", "--user", "maya", "--name", "[red]laptop").strip()
    admin = json.loads(run("create-token", "--admin", "--name", "Ops", "--json"))
    assert "[red]laptop" in run("tokens")
    assert [(t["role"], t["user_id"]) for t in json.loads(run("tokens", "--json"))] == [
        ("user", "maya"),
        ("admin", None),
    ]
    assert not any(secret[4:].encode() in file.read_bytes() for file in tmp_path.glob("memory.db*"))
    with Memory() as memory:
        tokens = Tokens(memory)
        tokens.audit(tokens.find(admin["token"]), "maya", "GET /v1/facts", "why\x1b[2J")
    assert "why\\x1b[2J" in run("audit", "--user", "maya")
    assert json.loads(run("audit", "--user", "orla", "--json")) == []
    run("revoke-token", secret)
    run("revoke-token", admin["id"])
    assert "no such token" in run("revoke-token", secret, status=1)
    assert "No tokens" in run("tokens")


@pytest.mark.parametrize("flags", [[], ["--admin"], ["--user", ""], ["--user", "maya", "--application"]])
def test_a_token_of_unclear_reach_is_not_made(run, use_store, tmp_path, flags):
    use_store({"db_path": tmp_path / "memory.db"})
    run("create-token", *flags, status=2)
    assert json.loads(run("tokens", "--json")) == []


def test_a_port_in_use_is_a_plain_error(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert "--port" in run("serve", "--port", port, "--db", str(tmp_path / "memory.db"), status=1)


@pytest.mark.skipif(sys.platform == "win32", reason="Uses a shell script and SIGTERM.")
def test_serve_opens_a_link_that_ends_with_it(serving, tmp_path, monkeypatch):
    opener, opened = tmp_path / "opener", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    opener.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(opener))
    with serving("--db", tmp_path / "memory.db", "--user", "maya") as process:
        url, secret = process.link()
        assert url.startswith("http://127.0.0.1:")
        with client(url, secret) as maya:
            assert maya.get("/v1/status", params={"user_id": "maya"}).status_code == 200
        for _ in range(300):
            time.sleep(0 if opened.exists() else 0.1)
        assert opened.read_text() == f"{url}/#token={secret}\n"
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert "GET /v1/status 200" in log
    assert "maya" not in log
    with Memory(db_path=tmp_path / "memory.db") as memory:
        assert Tokens(memory).find(secret) is None


def test_two_processes_share_tokens_and_writes(run, serving, use_store, store_settings):
    use_store(store_settings)
    secret = run("create-token", "--user", "maya").strip()
    with (
        serving("--no-open") as first,
        serving("--no-open") as second,
        client(first.link()[0], secret) as one,
        client(second.link()[0], secret) as other,
    ):

        def move(year):
            fact = {"subject": "me", "relation": "lives_in", "object": f"Town {year}", "valid_from": str(year)}
            return (one, other)[year % 2].post("/v1/facts", json=fact).status_code

        years = range(2000, 2012)
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(move, years)) == {200}
        for each in one, other:
            facts = each.get("/v1/facts", params={"history": True}).json()["items"]
            assert [(f["object"], f["valid_to"] is None) for f in facts] == [(f"Town {y}", y == 2011) for y in years]
            assert "Town 2011" in each.post("/v1/recall", json={"query": "Where do I live?"}).json()["block"]
        run("revoke-token", secret)
        assert [each.get("/v1/me").status_code for each in (one, other)] == [401, 401]
