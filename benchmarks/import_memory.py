"""Peak memory of importing a large, made-up ChatGPT export, against that of one a hundredth of its size.

    uv run benchmarks/import_memory.py --megabytes 500 --no-embedder

Each conversation has three questions, three long replies, and the tool output that is most of a real export.
"""

from __future__ import annotations

import argparse
import json
import random
import resource
import sys
import tempfile
import time
import zipfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

WORDS = "river market garden window letter engine harbour winter bridge coffee lantern meadow signal orchard"
QUESTIONS = ["How do I mend a {}?", "What is a good {}?", "Explain the {}.", "I bought a {} yesterday."]


class Noise:
    """Vectors of the usual size at no cost, since embedding takes nearly all of an import's time."""

    name = "noise"

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        return [np.random.default_rng(zlib.crc32(text.encode())).standard_normal(384) for text in texts]


def conversation(number: int, chance: random.Random) -> dict[str, object]:
    words, mapping, parent = WORDS.split(), {}, None
    for turn, role in enumerate(["user", "tool", "assistant"] * 3):
        prose = " ".join(chance.choices(words, k=200)) + ". "
        text = {"user": chance.choice(QUESTIONS).format(chance.choice(words)), "tool": prose * 25}.get(role, prose)
        message = {
            "author": {"role": role},
            "create_time": 1_750_000_000 - number * 10_000 + turn,  # newest first, as the real ones are
            "content": {"content_type": "text", "parts": [text]},
        }
        mapping[f"{number}-{turn}"], parent = {"parent": parent, "message": message}, f"{number}-{turn}"
    return {"id": str(number), "title": "A chat", "mapping": mapping, "current_node": parent}


def measure(megabytes: int, no_embedder: bool) -> tuple[int, float, float]:
    from kg_memory import Memory

    with tempfile.TemporaryDirectory() as folder:
        path, chance, size, number = Path(folder, "export.zip"), random.Random(0), 0, 0
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("conversations.json", "w", force_zip64=True) as out,
        ):
            while size < megabytes * 1_000_000:
                size += out.write((b"," if number else b"[") + json.dumps(conversation(number, chance)).encode())
                number += 1
            out.write(b"]")
        started = time.process_time()
        with Memory(db_path=Path(folder, "memory.db"), embedder=Noise() if no_embedder else None) as memory:
            report = memory.import_file(path, user_id="u")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return report.new, peak / 1e6, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--no-embedder", action="store_true", help="store noise in place of the model's vectors")
    arguments, peaks = parser.parse_args(), []
    for megabytes in (max(arguments.megabytes // 100, 1), arguments.megabytes):
        with ProcessPoolExecutor(1) as fresh:  # a peak never falls, so each size has a process of its own
            stored, peak, seconds = fresh.submit(measure, megabytes, arguments.no_embedder).result()
        peaks.append(peak)
        print(f"{megabytes} MB: {stored:,} messages, peak {peak:.0f} MB, {seconds:.0f} s of CPU", flush=True)
    print(f"Peak memory, large against small: {peaks[1] / peaks[0]:.2f}")


if __name__ == "__main__":
    main()
