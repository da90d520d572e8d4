"""A scripted server on loopback. Every reply in these tests was written for the test; none came from a model."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from kg_memory import Memory


class Server(ThreadingHTTPServer):
    """Answers each request with the next step of its script, or with `always` once that is used up.

    A step is a reply's text, a dict to send as that text, a `raw` response, or a function of the request's body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.steps, self.requests, self.always = [], [], None
        self.stopping = threading.Event()

    def script(self, *steps):
        self.steps += steps

    @staticmethod
    def raw(body, status=200, headers=None):
        return SimpleNamespace(body=body, status=status, headers=headers or {})

    @classmethod
    def completion(cls, content, finish="stop", **message):
        choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
        return cls.raw({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})

    @classmethod
    def error(cls, status, message, **fields):
        return cls.raw({"error": {"message": message, **fields}}, status, {"retry-after-ms": "1"})

    @staticmethod
    def claim(quote, relation, value="", **fields):
        return {"turn": 1, "quote": quote, "subject": "me", "relation": relation, "object": value, **fields}

    def asked(self, place=-1):
        """What the model was given to read, after its instructions."""
        return self.requests[place].body["messages"][1]["content"]

    def handle_error(self, request, address):
        pass  # a client that has timed out is gone


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(SimpleNamespace(body=body, headers=self.headers, path=self.path))
        step = server.steps.pop(0) if server.steps else server.always or server.error(418, "not in the script")
        step = step(body) if callable(step) else step
        if not isinstance(step, SimpleNamespace):
            step = server.completion(step if isinstance(step, str) else json.dumps(step))
        data = step.body if isinstance(step.body, bytes) else json.dumps(step.body).encode()
        self.send_response(step.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **step.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.stopping.set()
        running.shutdown()
    assert running.steps == [], "the script was not used up"


@pytest.fixture
def settings(server, tmp_path):
    return {"db_path": tmp_path / "memory.db", "llm_model": "scripted", "llm_base_url": server.url}


@pytest.fixture
def modelled(settings):
    with Memory(**settings) as memory:
        yield memory


@pytest.fixture
def tell(modelled, server):
    """Adds a message, in which the model finds these claims. Each is `(relation, object, other fields)`."""

    def tell(text, *claims, at="2026-03-10", then=(), **message):
        found = [server.claim(text, *claim[:2]) | dict(*claim[2:]) for claim in claims]
        server.script({"claims": found}, *then)
        return modelled.add({"role": "user", "content": text, **message}, user_id="u", observed_at=at)

    return tell
