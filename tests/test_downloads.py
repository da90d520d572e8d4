"""The real clients, against a server on loopback."""

import asyncio
import hashlib
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from kg_ingest import downloads
from kg_ingest.downloads import Model, Pinned, cached
from kg_memory import ModelUnavailableError

BODY = b"weights " * 4096
FILE = Pinned("onnx/tiny.bin", len(BODY), hashlib.sha256(BODY).hexdigest())


@pytest.fixture
def source():
    state = SimpleNamespace(requests=[], status=200, body=BODY, length=None, delay=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append((self.path, {name.lower(): value for name, value in self.headers.items()}))
            time.sleep(state.delay)
            self.send_response(state.status)
            self.send_header("Content-Length", str(state.length or len(state.body)))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()


@pytest.fixture(params=["hub", "conda"])
def model(request, source, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", source.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    fetch = downloads._from_the_hub if request.param == "hub" else partial(downloads._from_conda, channel=source.url)
    return Model("tiny", (FILE,), fetch, "name a folder", (FILE.path,))


def left_in(cache):
    return sorted(path.name for path in cache.iterdir() if path.suffix != ".lock")


def test_a_model_is_downloaded_once(model, source, tmp_path, capsys):
    folder = cached(model, tmp_path)
    assert cached(model, tmp_path) == folder
    assert (folder / FILE.path).read_bytes() == BODY
    assert len(source.requests) == 1
    assert left_in(tmp_path) == ["tiny"]
    assert tuple(capsys.readouterr()) == ("", "Downloading tiny (0 MB), once.\n")


def test_a_terminal_gets_a_progress_bar(model, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    cached(model, tmp_path)
    printed = capsys.readouterr()
    assert "32.8/32.8 kB" in printed.err
    assert printed.out == ""


def test_a_request_carries_no_token_and_does_not_describe_the_machine(model, source, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    cached(model, tmp_path)
    [(_, headers)] = source.requests
    assert "authorization" not in headers
    assert ";" not in headers.get("user-agent", "")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"status": 404}, "Could not download tiny"),
        ({"body": BODY[:100], "length": len(BODY)}, "Could not download tiny"),
        ({"body": b"<html>Sign in to the hotel's network</html>"}, "does not match its pinned hash"),
    ],
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(model, source, tmp_path, fault, words):
    vars(source).update(fault)
    with pytest.raises(ModelUnavailableError, match=f"{words}.*name a folder"):
        cached(model, tmp_path)
    assert left_in(tmp_path) == []
    vars(source).update(status=200, body=BODY, length=None)
    assert (cached(model, tmp_path) / FILE.path).read_bytes() == BODY


def test_every_file_is_checked(model, tmp_path):
    with pytest.raises(ModelUnavailableError, match="second does not match"):
        cached(replace(model, files=(FILE, Pinned("second", len(BODY), "0" * 64))), tmp_path)
    assert left_in(tmp_path) == []


def test_what_a_killed_process_or_a_cache_cleaner_left_is_replaced(model, tmp_path):
    (tmp_path / "tiny.part" / "files").mkdir(parents=True)
    (tmp_path / "tiny.part" / "files" / "stale").touch()
    (tmp_path / "tiny" / "onnx").mkdir(parents=True)
    assert [path.name for path in cached(model, tmp_path).rglob("*")] == ["onnx", "tiny.bin"]
    assert left_in(tmp_path) == ["tiny"]


def test_a_cache_that_cannot_be_written_names_the_setting(model, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelUnavailableError, match="KG_MEMORY_CACHE_DIR"):
        cached(model, tmp_path / "file" / "cache")


def test_a_download_works_inside_an_event_loop(model, tmp_path):
    async def handler():
        return cached(model, tmp_path)

    assert (asyncio.run(handler()) / FILE.path).read_bytes() == BODY


def test_two_processes_at_once_share_one_download(source, tmp_path):
    source.delay = 0.5
    program = f"""
import pathlib, sys, filelock, huggingface_hub.file_download
from kg_ingest.downloads import Model, Pinned, cached, _from_the_hub
print(flush=True), sys.stdin.read()
model = Model("tiny", ({FILE!r},), _from_the_hub, "", ({FILE.path!r},))
print(len((cached(model, pathlib.Path(sys.argv[1])) / {FILE.path!r}).read_bytes()))
"""
    env = {**os.environ, "HF_ENDPOINT": source.url, "HF_HUB_OFFLINE": "0"}
    start = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env)
    with start([sys.executable, "-c", program, tmp_path]) as a, start([sys.executable, "-c", program, tmp_path]) as b:
        for process in (a, b):
            process.stdout.readline()
        for process in (a, b):
            process.stdin.close()
        assert [int(process.stdout.read()) for process in (a, b)] == [len(BODY)] * 2
    assert len(source.requests) == 1


def test_an_installed_pipeline_is_used_as_it_is(tmp_path, monkeypatch):
    (tmp_path / f"{downloads.SPACY_MODEL}.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert downloads.spacy_pipeline(tmp_path / "cache") == downloads.SPACY_MODEL
    assert not (tmp_path / "cache").exists()
