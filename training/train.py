# /// script
# requires-python = ">=3.11"
# dependencies = ["onnx", "onnxruntime", "torch", "transformers>=5"]
# ///
"""Train the labeller on the labelled examples, and write it as one ONNX file. See README.md."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoTokenizer

from batches import WORD, Encoded, Pieces, batches, encode, inputs, varied
from fitting import Fitting, agreement
from labels import FLAGS, RELATIONS, Example, Span, parse
from network import MODES, POINTERS, Network

HERE = Path(__file__).parent


def read(folder: Path, kind: str, hinted: dict[str, list[tuple[Span, str]]]) -> list[Example]:
    lines = [line for path in sorted(folder.glob(f"{kind}*.txt")) for line in path.read_text("utf-8").splitlines()]
    return [replace(example, hints=hinted.get(example.text, [])) for example in map(parse, lines)]


def supply(
    messages: list[Example], questions: list[Example], pieces_of: Pieces, hints: list[str], seed: int
) -> Iterator[list[Encoded]]:
    chance = random.Random(seed)
    while True:
        encoded = [encode(one, False, pieces_of, hints, chance) for one in varied(messages, chance)]
        yield from batches(encoded + [encode(one, True, pieces_of, hints, chance) for one in questions], chance)


def export(network: Network, tokenizer: str, hints: list[str], sample: Encoded, target: Path) -> None:
    """Weights become 8-bit. The file also holds its vocabulary and the names of its outputs' classes."""
    axes = {"pieces": {1: "pieces"}, "firsts": {1: "words"}, "lasts": {1: "words"}, "hints": {1: "pieces"}}
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.onnx")
        names = ["pieces", "asking", "firsts", "lasts", "hints"]
        torch.onnx.export(
            network, inputs([sample], len(hints)), plain, input_names=names, dynamic_axes=axes, dynamo=False
        )
        quantize_dynamic(plain, target, per_channel=True, reduce_range=True)
    model = onnx.load(target)
    classes = {
        "word": WORD,
        "relations": RELATIONS,
        "modes": MODES,
        "flags": FLAGS,
        "pointers": POINTERS,
        "hints": hints,
    }
    onnx.helper.set_model_props(model, {"tokenizer": tokenizer, "classes": json.dumps(classes)})
    onnx.save(model, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hints", type=Path, help="what hint.py wrote")
    parser.add_argument("checkpoint", type=Path, help="where progress is kept. If it exists, training goes on from it")
    parser.add_argument("--data", type=Path, default=HERE / "examples")
    parser.add_argument("--out", type=Path, default=HERE.parent / "ingest/kg_ingest/data/labeller.onnx")
    parser.add_argument("--base", default="intfloat/e5-small-v2")
    parser.add_argument("--steps", type=int, default=17_000)
    parser.add_argument("--rate", type=float, default=2e-4)
    parser.add_argument("--workers", type=int, default=2, help="processes, each on one core")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    hinted = json.loads(options.hints.read_text("utf-8"))
    seen = Counter(name for found in hinted.values() for _, name in found)
    hints = sorted(name for name, times in seen.items() if times >= 10)
    hints = torch.load(options.checkpoint)["hints"] if options.checkpoint.exists() else hints
    network = Network(options.base, len(hints))
    tokenizer = AutoTokenizer.from_pretrained(options.base).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    pieces_of = cache(lambda word: tokenizer.encode(word).ids[1:-1] or [tokenizer.token_to_id("[UNK]")])
    messages, questions = read(options.data, "messages", hinted), read(options.data, "questions", {})
    held = [encode(one, False, pieces_of, hints) for one in read(options.data, "held-out-messages", hinted)[::4]]
    held += [encode(one, True, pieces_of, hints) for one in read(options.data, "held-out-questions", {})]
    print(f"{len(messages)} messages, {len(questions)} questions, {len(held)} held out", flush=True)

    fitting, started = Fitting(network, hints, options.steps, options.rate, options.checkpoint), time.monotonic()

    def report() -> None:
        print(f"step {fitting.done}, {time.monotonic() - started:.0f} s: {agreement(network.eval(), held)}", flush=True)

    own, *others = (
        supply(messages, questions, pieces_of, hints, int(fitting.done) + n) for n in range(options.workers)
    )
    workers = [multiprocessing.get_context("fork").Process(target=fitting.work, args=(one,)) for one in others]
    for worker in workers:
        worker.start()
    fitting.work(own, report)
    for worker in workers:
        worker.join()
    export(network.eval(), tokenizer.to_str(), hints, held[0], options.out)


if __name__ == "__main__":
    main()
