"""Kill writing processes at random moments, and count what was lost or done twice.

    uv run benchmarks/trust_kills.py --kills 100 [--settings '{"neo4j_uri": "...", "neo4j_password": "..."}']

Two processes at a time call `add_async` for one user, and say so after each call returns. Each is killed while it
writes and extracts. At the end one more process finishes the queue. Exits with 1 unless every count of faults is 0.
"""

import argparse
import json
import multiprocessing
import random
import signal
import sys
import tempfile
import time
import uuid
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

from kg_ingest.catalogue import Catalogue
from kg_ingest.english.extractor import EnglishExtractor
from kg_ingest.extractor import Turn
from kg_memory import Config, Memory


def town(number):
    return "Tarn" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:07}")


def write(settings, extractor, user, first, pipe):
    memory = Memory(**settings)
    memory._engine._parts["extractor"] = extractor
    memory.add("I like tea.", user_id=f"{user}-warm")  # loads the embedder, so that the kill falls on real work
    for number in count(first):
        memory.add_async(f"I live in {town(number)}.", user_id=user)
        pipe.send(number)
        time.sleep(0.02)


def kill_writers(settings, extractor, user, rounds):
    """Forked, so that each starts with the parser loaded. Gives the messages that each had acknowledged."""
    forking, writers = multiprocessing.get_context("fork"), []
    for round_ in rounds:
        ours, theirs = forking.Pipe(duplex=False)
        process = forking.Process(target=write, args=(settings, extractor, user, round_ * 10_000, theirs), daemon=True)
        process.start()
        theirs.close()
        writers.append((process, ours, []))
    for round_, (process, pipe, numbers) in zip(rounds, writers, strict=True):
        numbers.append(pipe.recv())
        time.sleep(random.Random(round_).uniform(0, 0.3))
        process.kill()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            sys.exit("A writer stopped by itself.")
        with suppress(EOFError):
            while True:
                numbers.append(pipe.recv())
    return [numbers for _, _, numbers in writers]


def measure(settings, kills):
    user = f"kills-{uuid.uuid4().hex[:8]}"
    extractor, rounds = EnglishExtractor(Catalogue.load(), None, Config().cache_dir), []
    extractor.extract([Turn("user", "I moved to Turin last week.", datetime.now(UTC))])
    for first in range(0, kills, 2):
        rounds += kill_writers(settings, extractor, user, range(first, min(first + 2, kills)))
    with Memory(**settings) as memory:
        left = memory.stats(user).pending
        memory.flush()
        facts, stats = memory.get_all(user, history=True), memory.stats(user)
        told, order = Counter(fact.object for fact in facts), {fact.object: n for n, fact in enumerate(facts)}
        places = [[order.get(town(number), -1) for number in numbers] for numbers in rounds]
        faults = {
            "lost": sum(found.count(-1) for found in places),
            "done_twice": sum(told.values()) - len(told) + abs(stats.claims - stats.episodes),
            "out_of_order": sum(found != sorted(found) for found in places),
            "extra_open_homes": abs(len(memory.get_all(user)) - 1),
            "check_findings": len(memory.check(user)),
        }
        memory.delete_user(user)
        memory.delete_user(f"{user}-warm")
    print(json.dumps({"kills": kills, "acknowledged": sum(map(len, rounds)), "left_for_the_last": left, **faults}))
    return int(any(faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--settings", type=json.loads, help="Memory's settings as JSON. The default is a scratch file.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(measure(options.settings or {"db_path": f"{folder}/memory.db"}, options.kills))
