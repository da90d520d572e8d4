# /// script
# requires-python = ">=3.11"
# dependencies = ["onnx", "onnxruntime", "torch", "transformers>=5"]
# ///
"""Train the labeller on the labelled examples, and write it as one ONNX file. See README.md."""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import time
import zlib
from collections import Counter
from functools import cache
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoTokenizer

from batches import IGNORED, WORD, Encoded, batches, encode, inputs, padded, varied
from labels import FLAGS, RELATIONS, Example, Span, parse
from network import MODES, POINTERS, Network

HERE = Path(__file__).parent
HELD_OUT = 40  # one example in so many


def read(folder: Path, kind: str, hinted: dict[str, list[tuple[Span, str]]]) -> tuple[list[Example], list[Example]]:
    """Those to train on, and those held out."""
    lines = [line for path in sorted(folder.glob(f"{kind}*.txt")) for line in path.read_text("utf-8").splitlines()]
    parts: tuple[list[Example], list[Example]] = [], []
    for example in map(parse, lines):
        example.hints = hinted.get(example.text, [])
        parts[zlib.crc32(example.text.encode()) % HELD_OUT == 0].append(example)
    return parts


def loss_of(network: Network, batch: list[Encoded]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        tags, *heads = network(*inputs(batch, network.hints_in.in_features))
    wanted = padded([one.tags for one in batch], IGNORED)
    total = cross_entropy(tags.float().flatten(0, 1), wanted.flatten(), reduction="sum", label_smoothing=0.005)
    if rows := [(n, *row) for n, one in enumerate(batch) for row in one.rows]:
        texts, words, weights, relation, mode, flags, ends = map(torch.tensor, zip(*rows, strict=True))
        relations, modes, flagged, pointers = (head[texts, words].float() for head in heads)
        each = (
            cross_entropy(relations, relation, reduction="none", label_smoothing=0.02)
            + cross_entropy(modes, mode, reduction="none", label_smoothing=0.02)
            + binary_cross_entropy_with_logits(flagged, flags, reduction="none").sum(1)
            + cross_entropy(pointers.transpose(1, 2), ends, reduction="none").sum(1) / 2
        )
        total = total + (each * weights).sum()
    return total / len(batch)


@torch.no_grad()
def agreement(network: Network, examples: list[Encoded]) -> dict[str, float]:
    """With the held-out labels: how many words of values are found, and how many labels have each part right."""
    right, asked = Counter[str](), Counter[str]()
    for batch in batches(examples, random.Random(0)):
        tags, relations, modes, _, pointers = (
            head.argmax(-1).tolist() for head in network(*inputs(batch, network.hints_in.in_features))
        )
        for n, one in enumerate(batch):
            pairs = [(want > 0, got > 0) for want, got in zip(one.tags, tags[n], strict=False) if want != IGNORED]
            checks = [("recall", got) for want, got in pairs if want]
            checks += [("precision", want) for want, got in pairs if got]
            for word, _, relation, mode, _, ends in one.rows:
                kind = "question" if one.asking else "fact"
                checks += [(f"{kind} relation", relations[n][word] == relation)]
                checks += [
                    (f"{kind} mode", modes[n][word] == mode),
                    (f"{kind} roles", pointers[n][word][2:] == ends[2:]),
                ]
            asked.update(name for name, _ in checks)
            right.update(name for name, holds in checks if holds)
    return {name: round(right[name] / asked[name], 3) for name in sorted(asked)}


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
    parser.add_argument("--data", type=Path, default=HERE / "examples")
    parser.add_argument("--out", type=Path, default=HERE.parent / "ingest/kg_ingest/data/labeller.onnx")
    parser.add_argument("--base", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--rate", type=float, default=2e-4)
    options = parser.parse_args()
    torch.manual_seed(0)
    hinted = json.loads(options.hints.read_text("utf-8"))
    seen = Counter(name for found in hinted.values() for _, name in found)
    hints = sorted(name for name, times in seen.items() if times >= 10)
    chance, network = random.Random(0), Network(options.base, len(hints))
    tokenizer = AutoTokenizer.from_pretrained(options.base).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    pieces_of = cache(lambda word: tokenizer.encode(word).ids[1:-1] or [tokenizer.token_to_id("[UNK]")])
    (messages, unseen), (questions, unasked) = (
        read(options.data, "messages", hinted),
        read(options.data, "questions", {}),
    )
    held = [encode(one, False, pieces_of, hints) for one in unseen]
    held += [encode(one, True, pieces_of, hints) for one in unasked]
    print(f"{len(messages)} messages, {len(questions)} questions, {len(held)} held out", flush=True)

    heads = [weights for name, weights in network.named_parameters() if not name.startswith("encoder")]
    groups = [{"params": [weights for weights in network.encoder.parameters() if weights.requires_grad]}]
    optimizer = torch.optim.AdamW([*groups, {"params": heads}], fused=True)
    started = time.monotonic()
    for epoch in range(options.epochs):
        encoded = [encode(one, False, pieces_of, hints, chance) for one in varied(messages, chance)]
        steps = batches(encoded + [encode(one, True, pieces_of, hints, chance) for one in 2 * questions], chance)
        network.train()
        for step, batch in enumerate(steps):
            done = (epoch + step / len(steps)) / options.epochs
            for group, times in zip(optimizer.param_groups, (1, 5), strict=True):
                group["lr"] = times * options.rate * min(done / 0.04, (1 - done) / 0.96)
            loss_of(network, batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        network.eval()
        print(f"epoch {epoch + 1}, {time.monotonic() - started:.0f} s: {agreement(network, held)}", flush=True)
    export(network, tokenizer.to_str(), hints, held[0], options.out)


if __name__ == "__main__":
    main()
