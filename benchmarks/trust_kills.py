"""Kill writing processes at random moments, and count what was lost or done twice.

    uv run benchmarks/trust_kills.py --kills 100 [--settings '{"neo4j_uri": "...", "neo4j_password": "..."}']

Two processes at a time call `add_async` for one user, and say so after each call returns. Each is killed while it
writes and extracts. At the end one more process finishes the queue. Exits with 1 unless every count of faults is 0.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from kg_memory import Memory


def town(number):
    return "Tarn" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:07}")


def write(settings, user, first):
    memory = Memory(**settings)
    memory.add("I like tea.", user_id=f"{user}-warm")  # loads the models, so that the kill falls on real work
    for number in count(first):
        memory.add_async(f"I live in {town(number)}.", user_id=user)
        print(number, flush=True)
        time.sleep(0.01)


def kill_one(settings, user, round_):
    command = [sys.executable, __file__, "--settings", json.dumps(settings), "--write", user, str(round_ * 10_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline()
        time.sleep(random.Random(round_).uniform(0, 0.3))
        process.kill()
        lines = [first, *process.stdout]
    if not first:
        sys.exit("A writer stopped by itself.")
    return [int(line) for line in lines if line.endswith("\n")]


def measure(settings, kills):
    user = f"kills-{uuid.uuid4().hex[:8]}"
    with ThreadPoolExecutor(2) as pool:
        rounds = list(pool.map(lambda round_: kill_one(settings, user, round_), range(kills)))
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
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        write(options.settings, options.write[0], int(options.write[1]))
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(measure(options.settings or {"db_path": f"{folder}/memory.db"}, options.kills))
