"""Sixteen clients, nine reads to one write, over REST and then in process. See docs/server.md.

    uv run benchmarks/server_load.py
    uv run benchmarks/server_load.py --neo4j bolt://localhost:7687 --servers 2

The servers are `kg-memory serve` processes of this run's own, on loopback. After each turn of REST, the very same
calls are made in process for other users, so that whatever else the machine does falls on both alike.
A run therefore takes about three times `--seconds`. Exits with 1 on any error or lost write.
"""

import argparse
import http.client
import itertools
import json
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kg_memory import Memory
from kg_memory.server.tokens import Tokens

CLIENTS, USERS, FIRST_WRITES = 16, 4, 200  # several clients share a user, so that their writes contend
FIRST_CALLS, LAUNCHED = 40, time.perf_counter()
START = datetime(2015, 1, 1, tzinfo=UTC)
WRITES = ["I moved to {}.", "I started working at {}.", "My friend {} loves sailing.", "I visited {} last week."]
QUESTIONS = ["Where do I live?", "Where did I work in 2015?", "Who loves sailing?", "When did I visit {}?"]
TOPICS = ["Plan a weekend near home.", "Draft a note to my employer.", "A present for {}", "What happened in {}?"]


def call(n, write=False):
    """The nth call: its user, its route and its arguments. The same for every contender."""
    chance = random.Random(n)
    user = chance.randrange(USERS)
    name = "".join(chance.choice("bdklmnrstv") + chance.choice("aeiou") for _ in range(3)).title()
    if write or n % 10 == 0:
        said = (START + timedelta(days=FIRST_WRITES, hours=n)).isoformat()
        message = {"role": "user", "content": chance.choice(WRITES).format(name), "observed_at": said}
        return user, "episodes", {"messages": [message]}
    if n % 10 in (3, 6, 9):
        return user, "ask", {"question": chance.choice(QUESTIONS).format(name)}
    return user, "search" if n % 10 == 5 else "recall", {"query": chance.choice(TOPICS).format(name)}


class InProcess:
    def __init__(self, memory, name, threads):
        self.memory, self.name, self.threads, self.prefix = memory, name, threads, f"load-{secrets.token_hex(4)}-"
        self.seconds, self.latencies, self.errors, self.written = 0.0, [], [], []

    @contextmanager
    def caller(self, _):
        def make(user, route, arguments):
            method = self.memory.add if route == "episodes" else getattr(self.memory, route)
            return getattr(method(**arguments, user_id=user), "episode_ids", [])

        yield make

    def run(self, numbers, seconds=float("inf")):
        def client(place):
            with self.caller(place) as make:
                while time.perf_counter() - began < seconds and (n := next(numbers, None)) is not None:
                    user, route, arguments = call(n)
                    started = time.perf_counter()
                    try:
                        self.written += make(self.prefix + str(user), route, arguments)
                    except Exception as error:  # noqa: BLE001 - counted and shown
                        self.errors.append(f"{route}: {error!r}")
                    self.latencies.append(time.perf_counter() - started)

        began = time.perf_counter()
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(client, range(self.threads)))
        self.seconds += time.perf_counter() - began

    def users(self):
        return [self.prefix + str(user) for user in range(USERS)]


class Rest(InProcess):
    def __init__(self, memory, ports, secret):
        super().__init__(memory, f"REST, {CLIENTS} clients", CLIENTS)
        self.ports, self.headers = ports, {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}

    @contextmanager
    def caller(self, place):
        def make(user, route, arguments):
            connection.request("POST", f"/v1/{route}?user_id={user}", json.dumps(arguments).encode(), self.headers)
            response = connection.getresponse()
            reply = json.load(response)
            if response.status != 200:
                raise RuntimeError(reply)
            return reply.get("episode_ids", [])

        with closing(http.client.HTTPConnection("127.0.0.1", self.ports[place % len(self.ports)])) as connection:
            yield make


@contextmanager
def server(store, log):
    program = [sys.executable, "-c", "from kg_memory.cli.app import main; main()"]
    command = [*program, "serve", "--port", "0", "--no-open", *store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            yield int(re.search(r":(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


def warm_up(memory, contender, servers):
    """Gives each user a past, in one call, and loads each process's models and indexes."""
    past = [call(n, write=True) for n in range(-FIRST_WRITES, 0)]
    for user, user_id in enumerate(contender.users()):
        memory.add([arguments["messages"][0] for who, _, arguments in past if who == user], user_id=user_id)
    for place in range(servers):
        with contender.caller(place) as make:
            for user, route, arguments in map(call, range(-FIRST_WRITES - FIRST_CALLS, -FIRST_WRITES)):
                make(contender.prefix + str(user), route, arguments)


def progress(text):
    print(f"{time.perf_counter() - LAUNCHED:4.0f} s  {text}", file=sys.stderr)


def content(memory, contender):
    """What its users' graphs hold. The same writes must give the same facts in whatever order they landed."""
    return [
        sorted((f.subject, f.relation, f.object, f.dates) for f in memory.get_all(user, history=True))
        for user in contender.users()
    ]


def report(memory, contenders, calls):
    rest, failed = contenders[0], False
    print("| calls made | calls a second | REST as a share | median | 99th percentile | errors | lost writes |")
    print("|---|---|---|---|---|---|---|")
    for each in contenders:
        stored = {episode.id for user in each.users() for episode in memory.episodes(user)}
        lost = len(range(0, calls, 10)) - len(stored & set(each.written))
        cuts = statistics.quantiles(each.latencies, n=100)
        print(
            f"| {each.name} | {calls / each.seconds:.0f} | {each.seconds / rest.seconds:.2f} "
            f"| {cuts[49] * 1000:.0f} ms | {cuts[98] * 1000:.0f} ms | {len(each.errors)} | {lost} |"
        )
        failed |= bool(each.errors or lost)
    graphs = [content(memory, each) for each in contenders]
    same = all(graph == graphs[0] for graph in graphs)
    print(f"\n{calls} calls each. {sum(map(len, graphs[0]))} facts, {'the same' if same else 'NOT the same'} for all.")
    print(*{error for each in contenders for error in each.errors}, sep="\n")
    return failed or not same


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--neo4j", help="a server, on which the run makes and then deletes users of its own")
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60, help="of REST, in all")
    parser.add_argument("--turns", type=int, default=6)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = ["--neo4j", options.neo4j] if options.neo4j else ["--db", str(folder / "memory.db")]
        memory = stack.enter_context(Memory(**{"neo4j_uri" if options.neo4j else "db_path": store[1]}))
        log = stack.enter_context((folder / "log").open("w"))
        ports = [stack.enter_context(server(store, log)) for _ in range(options.servers)]
        secret, token = Tokens(memory).create("application", name="load benchmark")
        stack.callback(Tokens(memory).revoke, token.id)
        rest = Rest(memory, ports, secret)
        others = [
            InProcess(memory, f"in process, {CLIENTS} threads", CLIENTS),
            InProcess(memory, "in process, 1 thread", 1),
        ]
        for each in rest, *others:
            for user in each.users():
                stack.callback(memory.delete_user, user)
            warm_up(memory, each, options.servers)
            progress(f"ready: {each.name}")

        numbers, done = itertools.count(), 0
        for turn in range(1, options.turns + 1):
            rest.run(numbers, options.seconds / options.turns)
            for each in others:
                each.run(iter(range(done, len(rest.latencies))))
            done = len(rest.latencies)
            progress(f"turn {turn} of {options.turns}: {done} calls each")
        return report(memory, [rest, *others], done)


if __name__ == "__main__":
    sys.exit(main())
