"""The loss, the agreement with held-out labels, and the steps that lower the one and raise the other."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from batches import IGNORED, Encoded, batches, inputs, padded
from network import Network

_WARM_UP = 0.03  # of all steps
_HEADS_FASTER = 5
_STALE = 4  # steps by other workers, after which a gradient is dropped
_SAVE_EVERY = 500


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


@dataclass
class Fitting:
    """The weights, the optimizer and the count of steps are in shared memory: forked workers step without a lock."""

    network: Network
    hints: list[str]
    steps: int
    rate: float
    checkpoint: Path
    done: torch.Tensor = field(default_factory=lambda: torch.zeros((), dtype=torch.int64))

    def __post_init__(self) -> None:
        trained = {name: weights for name, weights in self.network.named_parameters() if weights.requires_grad}
        groups = [
            [one for name, one in trained.items() if name.startswith("encoder") is inner] for inner in (True, False)
        ]
        self._optimizer = torch.optim.AdamW([{"params": group} for group in groups], lr=0, fused=True)
        for weights in trained.values():
            weights.grad = torch.zeros_like(weights)
        self._optimizer.step()  # which makes its state
        self._optimizer.zero_grad()
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint)
            self.network.load_state_dict(saved["network"])
            self._optimizer.load_state_dict(saved["optimizer"])
            self.done = saved["done"]
        states = [tensor for state in self._optimizer.state.values() for tensor in state.values()]
        for tensor in (self.done, *self.network.parameters(), *states):
            tensor.share_memory_()

    def work(self, supply: Iterator[list[Encoded]], report: Callable[[], None] | None = None) -> None:
        """The one worker that is given `report` also saves the checkpoint."""
        saved = int(self.done)
        while (step := int(self.done)) < self.steps:
            self.network.train()
            loss_of(self.network, next(supply)).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            share = step / self.steps
            for group, times in zip(self._optimizer.param_groups, (1, _HEADS_FASTER), strict=True):
                group["lr"] = times * self.rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
            if int(self.done) - step <= _STALE:
                self._optimizer.step()
                self.done += 1
            self._optimizer.zero_grad()
            if report and (self.done >= min(saved + _SAVE_EVERY, self.steps)):
                saved = int(self.done)
                self._save()
                report()

    def _save(self) -> None:
        parts = {"network": self.network.state_dict(), "optimizer": self._optimizer.state_dict()}
        draft = self.checkpoint.with_suffix(".part")
        torch.save({**parts, "done": self.done, "hints": self.hints}, draft)
        draft.replace(self.checkpoint)
