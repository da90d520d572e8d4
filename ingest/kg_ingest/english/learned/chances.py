"""Signs for and against something, weighed into the chance that it is right. `training/` fits the weights."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources
from math import exp, log

Signs = Mapping[str, float]


def chance(judged: str, signs: Signs) -> float:
    """`judged` names a table of weights. A sign that it does not have counts for nothing."""
    weights = _weights(judged)
    return 1 / (1 + exp(-weights[""] - sum(weights.get(name, 0) * value for name, value in signs.items())))


def log_odds(probability: float) -> float:
    """Within ±5, and scaled so that it is of a size with a sign that is 0 or 1."""
    bounded = min(max(probability, 0.007), 0.993)
    return log(bounded / (1 - bounded)) / 2


@cache
def _weights(judged: str) -> dict[str, float]:
    found: dict[str, float] = json.loads(
        resources.files("kg_ingest.data").joinpath(f"weights-{judged}.json").read_bytes()
    )
    return found
