import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from kg_memory import Memory
from kg_memory.server.running import Server
from kg_memory.server.tokens import Tokens


class Service:
    """A real server on loopback, and clients for it."""

    def __init__(self, memory, stack, **options):
        self.memory, self.tokens, self._stack = memory, Tokens(memory), stack
        self.server = stack.enter_context(Server(memory, **options).in_background())
        self.url = self.server.url

    def client(self, secret=None):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        return self._stack.enter_context(client)

    def user(self, user_id):
        return self.client(self.tokens.create("user", user_id)[0])


@pytest.fixture
def service(memory):
    """Once for each back end."""
    with ExitStack() as stack:
        yield Service(memory, stack)


@pytest.fixture
def serve(tmp_path):
    """Starts a server on an embedded store with these settings."""
    with ExitStack() as stack:
        yield lambda **settings: Service(stack.enter_context(Memory(db_path=tmp_path / "own.db", **settings)), stack)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For tests in which the back end plays no part. Each takes users of its own."""
    with ExitStack() as stack:
        memory = stack.enter_context(Memory(db_path=tmp_path_factory.mktemp("server") / "memory.db"))
        yield Service(memory, stack, allowed_hosts=["Memory.example.com"])


@pytest.fixture
def program():
    return [sys.executable, "-c", "from kg_memory.cli.app import main; main()"]


@pytest.fixture
def use_store(monkeypatch):
    """Makes a store the one that commands and child processes open."""

    def use(settings):
        variables = {f"KG_MEMORY_{name.upper()}": str(value) for name, value in settings.items()}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return variables

    return use


@pytest.fixture
def serving(program):
    """`kg-memory serve` as a process. `process.link()` waits for its URL and its sign-in token."""

    @contextmanager
    def start(*arguments):
        command = [*program, "serve", "--port", "0", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            links = (re.search(r"(http://\S+)/#token=(\S+)", line) for line in process.stdout)
            process.link = lambda: next(filter(None, links)).groups()
            try:
                yield process
            finally:
                process.kill()

    return start
