"""How long a whole `recall` takes, next to the bare embedding of its query. See docs/recall.md.

    uv run --group bench benchmarks/recall_speed.py locomo10.json --work speed --plot docs/recall-speed.png

Stores are filled once through `add` and kept in the work folder. Contenders take turns, a few queries at a time,
so that whatever else the machine does falls on all of them alike. Nothing caches a query.
"""

import argparse
import json
import multiprocessing
import resource
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import recall_data

from kg_ingest.extractor import Extraction
from kg_ingest.words import words
from kg_memory import Config, Memory
from kg_memory.recall.embedder import LocalEmbedder

USER, SESSION, TURN = "reader", 20, 25
START, BASE = datetime(2020, 1, 1), 10_000
BARE, PLAIN = "bare embedding", f"embedded, {BASE:,}"


def fill(memory, user, texts):
    """Add what is missing, in sessions of 20. Returns messages a second, for each thousand that was added."""
    rates, started, first = [], None, memory.stats(user).episodes
    for at in range(first, len(texts), SESSION):
        memory.add(
            texts[at : at + SESSION], user_id=user, session_id=f"s{at}", observed_at=START + timedelta(hours=at / 2)
        )
        if started is None:  # the first call loads the models
            started, count = time.perf_counter(), 0
        elif (count := count + SESSION) == 1000 or at + SESSION >= len(texts):
            rates.append(count / (time.perf_counter() - started))
            started, count = time.perf_counter(), 0
    return rates


class NoClaims:
    version = "none"

    def extract(self, turns, context=()):
        return Extraction()


def fill_unparsed(path, texts):
    """Parsing is four fifths of a fill, and recombined sentences mostly repeat facts that are there already."""
    with Memory(db_path=path) as memory:
        memory._engine._parts["extractor"] = NoClaims()
        fill(memory, USER, texts)


def timed(work):
    def run(query):
        started = time.perf_counter()
        work(query)
        return time.perf_counter() - started

    return run


def reader(memory, user=USER):
    """A timed `recall`, once the index is loaded and any HNSW graph is built."""
    for _ in range(3):
        memory.recall("warm up", user_id=user)
        memory._engine.recaller.indexes.settle()
    return timed(lambda query: memory.recall(query, user_id=user))


def peer(stack, python, name, folder, texts):
    command = [python, Path(__file__).with_name("recall_peers.py"), name, folder / name]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def ask(value):
        print(json.dumps(value), file=process.stdin, flush=True)
        return float(process.stdout.readline())

    ask(texts)
    return ask


def race(contenders, queries):
    """Milliseconds for each query, by contender."""
    times = {name: [] for name in contenders}
    for at in range(0, len(queries), TURN):
        for name, run in contenders.items():
            times[name] += [1000 * run(query) for query in queries[at : at + TURN]]
    return times


def crowded(memory, texts):
    """The same user among 999 others with three messages each, who have all been read."""
    memory._engine._parts["extractor"] = NoClaims()
    for number in range(999):
        fill(memory, f"other-{number}", texts[number * 3 : number * 3 + 3])
        memory.recall("warm up", user_id=f"other-{number}")
    return reader(memory)


def with_hub(memory, texts):
    """The same user with 5,000 more edges on their own node."""
    things = sorted({" ".join(words(text)[-2:]) for text in texts} - {""})
    for thing in things[len(memory.get_all(USER, relation="hoards")) : 5000]:
        memory.add_fact("me", "hoards", thing, user_id=USER)
    return reader(memory)


def after_write(memory):
    def run(query):
        memory.add(f"I asked this today: {query}", user_id=USER)
        return read(query)

    read = reader(memory)
    return run


def copy(source, target):
    if not target.exists():
        with sqlite3.connect(source) as old, sqlite3.connect(target) as new:
            old.backup(new)
    return target


def first_read(path, query):
    with Memory(db_path=path) as memory:
        memory.recall("Load the models, yesterday", user_id="nobody")
        return timed(lambda query: memory.recall(query, user_id=USER))(query)


def peak_memory(path, queries):
    """Megabytes, in a process that has written and read."""
    with Memory(db_path=path) as memory:
        memory.add("I live in Leeds.", user_id=USER, session_id="last", observed_at=START + timedelta(days=9000))
        read = reader(memory)
        for query in queries:
            read(query)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def hnsw_recall(memory, queries):
    """The share of an exact scan's ten nearest messages that HNSW finds, asked for as many as `recall` asks."""
    engine, shares = memory._engine, []
    messages = engine.recaller.indexes.current(engine.view(USER)).messages
    vectors = messages.vectors
    if vectors.approximation.graph is None:
        return None
    for probe in map(engine.recaller.encoder.probe, queries):
        found = np.unique(vectors.nearest(probe.code, 64))
        tenth = np.sort(vectors.cosines(probe, np.arange(messages.count)))[-10]
        shares.append(min(10, (vectors.cosines(probe, found) >= tenth).sum()) / 10)
    return np.mean(shares)


def plot(path, sizes, medians):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.plot(sizes, [medians[f"embedded, {size:,}"] for size in sizes], "o-", label="kg_memory, embedded")
    for name, marker in (("Neo4j", "s"), ("memvara", "^"), ("mem0", "D")):
        if (median := medians.get(f"{name}, {BASE:,}")) is not None:
            axes.plot([BASE], [median], marker, label="kg_memory, Neo4j" if name == "Neo4j" else name)
    axes.axhline(medians[BARE], color="grey", linestyle=":", label="embedding the query alone")
    axes.set(xscale="log", yscale="log", xlabel="messages of one user", ylabel="median time of a query (ms)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left")
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="LoCoMo, as JSON")
    parser.add_argument("--work", type=Path, required=True, help="a folder in which the stores are kept")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000], help="besides 10,000")
    parser.add_argument("--parsed", type=int, metavar="N", help="extract facts from only the first N messages")
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--neo4j", metavar="URI", help="a scratch server; its password is KG_MEMORY_NEO4J_PASSWORD")
    parser.add_argument("--peers", metavar="PYTHON", help="an environment with mem0, memvara and this project")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    samples, sizes = recall_data.read(args.file), sorted({BASE, *args.sizes})
    queries, texts = recall_data.queries(samples, args.queries), recall_data.messages(samples, sizes[-1])
    paths = {size: args.work / f"{size}.db" for size in sizes}
    embedder = LocalEmbedder(Config())
    contenders = {BARE: timed(lambda query: embedder.embed([query]))}
    with ExitStack() as stack:
        for size, path in paths.items():
            memory = stack.enter_context(Memory(db_path=path))
            if rates := fill(memory, USER, texts[: min(size, args.parsed or size)]):
                print(f"ingest to {size:,}: {rates[0]:.0f} a second at first, {rates[-1]:.0f} in the last thousand")
            fill_unparsed(path, texts[:size])
            contenders[f"embedded, {size:,}"] = reader(memory)
            if (share := hnsw_recall(memory, queries)) is not None:
                print(f"HNSW recall@10 at {size:,}: {share:.3f}")

        def variant(name):
            return stack.enter_context(Memory(db_path=copy(paths[BASE], args.work / f"{name}.db")))

        contenders["among 1,000 users"] = crowded(variant("crowd"), texts)
        contenders["with a hub of 5,000"] = with_hub(variant("hub"), texts[:BASE])
        (args.work / "written.db").unlink(missing_ok=True)
        contenders["straight after a write"] = after_write(variant("written"))
        if args.neo4j:
            memory = stack.enter_context(Memory(neo4j_uri=args.neo4j))
            fill(memory, USER, texts[:BASE])
            contenders[f"Neo4j, {BASE:,}"] = reader(memory)
        for name in ("memvara", "mem0") if args.peers else ():
            contenders[f"{name}, {BASE:,}"] = peer(stack, args.peers, name, args.work, texts[:BASE])
        times = race(contenders, queries)
    medians = {name: np.median(values) for name, values in times.items()}
    print(f"{'':26}{'median ms':>10}{'p95 ms':>9}{'/ bare':>9}{'/ 10,000':>10}")
    for name, median in medians.items():
        ratios = f"{median / medians[BARE]:9.2f}{median / medians[PLAIN]:10.2f}"
        print(f"{name:26}{median:10.2f}{np.percentile(times[name], 95):9.2f}{ratios}")
    print(f"first read at {BASE:,}: {in_new_process(first_read, paths[BASE], queries[0]):.2f} s")
    print(f"peak memory at {sizes[-1]:,}: {in_new_process(peak_memory, paths[sizes[-1]], queries):.0f} MB")
    if args.plot:
        plot(args.plot, sizes, medians)


if __name__ == "__main__":
    main()
