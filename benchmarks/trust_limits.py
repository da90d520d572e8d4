"""How time and memory grow from the usual size to ten times that, and how quickly input past a limit is refused.

    uv run benchmarks/trust_limits.py [--locomo FILE]

Time is CPU time, and memory the peak of Python's own allocations. With a LoCoMo file it also counts the turns that
redaction changes; those conversations hold no secrets, so each one is a mistake.
"""

import argparse
import json
import tempfile
import time
import tracemalloc
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from kg_ingest.catalogue import Catalogue
from kg_ingest.english.extractor import EnglishExtractor
from kg_ingest.extractor import Turn
from kg_ingest.redaction import redact
from kg_memory import Config, InvalidInputError, Memory

# Repeated, these are the worst case for one pattern or another.
AWKWARD = [
    *(
        "a",
        "A1",
        " ",
        "\n",
        "1 ",
        "4111 ",
        ".",
        "-",
        "'",
        '"',
        "(",
        "é\u0301",
        "密码",
        "eyJ",
        "sk-",
        "://a:",
        "?token=",
    ),
    "pw:",
    "pin:",
    "!",
    *("password ", "password is ", "pin for a ", "a is my pw ", "-----BEGIN PRIVATE KEY-----", "curl ", "Bearer "),
    *(
        "I ",
        "my sister's ",
        "tea, ",
        "and ",
        "last ",
        "March ",
        "2019-",
        "not ",
        "before ",
        "I like tea. ",
        "Facts:\n- ",
    ),
]


def word(number):
    return "Tarn" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number))


def chat(sentences):
    return [f"I like {word(n)}, and the weather was lovely today." for n in range(sentences)]


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def peak(work):
    tracemalloc.start()
    work()
    found = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return found


def growth(memory):
    users = map(str, count())
    memory.add(chat(2000), user_id="reader")

    def forgetting(size):
        user = next(users)
        ids = [fact.id for fact in memory.add(chat(size), user_id=user).added]
        return lambda: memory.forget(ids.pop(), user)

    def adding(messages, **options):
        return lambda: memory.add(messages, user_id=next(users), **options)

    cases = {
        "message, 2,000 characters": lambda n: adding(" ".join(chat(400))[: 2000 * n]),
        "call, 50 messages": lambda n: adding(chat(50 * n)),
        "metadata, 100 keys": lambda n: adding("Hello.", metadata={word(k): "some words" for k in range(100 * n)}),
        "query, 200 characters": lambda n: lambda: memory.recall(" ".join(chat(50))[: 200 * n], user_id="reader"),
        "budget, 600 tokens": lambda n: lambda: memory.recall("likes", user_id="reader", budget_tokens=600 * n),
        "forget, among 200 facts": lambda n: forgetting(200 * n),
    }
    print("usual size | time at 10x | memory at 10x")
    for name, make in cases.items():
        small, large = make(1), make(10)
        times = [min(seconds(work) for _ in range(3)) for work in (small, large)]
        print(f"{name} | {times[1] / times[0]:.1f}x | {peak(large) / peak(small):.1f}x")

    def refused():
        with suppress(InvalidInputError):
            memory.add(huge, user_id="u")

    huge = "x" * 100_000_000
    print(f"refusing 100 MB takes {seconds(refused) / seconds(adding('Hello.')):.3f}x the time of adding one word")


def slow_patterns(memory):
    extractor, now = EnglishExtractor(Catalogue.load(), None, Config().cache_dir), datetime.now(UTC)
    readers = {
        "redactor": (redact, 20_000),
        "extractor, with dates": (lambda text: extractor.extract([Turn("user", text, now)]), 2000),
        "question parser": (lambda text: memory.ask(f"Where {text}?", user_id="reader"), 2000),
    }
    for name, (read, size) in readers.items():
        found = []
        for unit in AWKWARD:
            small, large = (unit * (size * n // len(unit)) for n in (1, 10))
            times = [min(seconds(partial(read, text)) for _ in range(2)) for text in (small, large)]
            found.append((times[1] / times[0], times[1], unit))
        (ratio, _, steepest), (_, most, slowest) = max(found), max(found, key=lambda each: each[1])
        print(f"{name}: steepest {ratio:.1f}x at 10x, on {steepest!r}; slowest {most:.2f} s, on {slowest!r}")


def false_alarms(path):
    conversations = [sample["conversation"] for sample in json.loads(path.read_text(encoding="utf-8"))]
    texts = [
        turn["text"] for each in conversations for turns in each.values() if isinstance(turns, list) for turn in turns
    ]
    print(f"redaction changed {sum(redact(text) != text for text in texts)} of {len(texts)} turns")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--locomo", type=Path)
    options = parser.parse_args()
    if options.locomo:
        false_alarms(options.locomo)
    with tempfile.TemporaryDirectory() as folder, Memory(db_path=Path(folder, "memory.db")) as opened:
        growth(opened)
        slow_patterns(opened)
