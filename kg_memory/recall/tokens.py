"""How many tokens a line of the block takes."""

from __future__ import annotations

import re
from collections.abc import Callable

# The embedder's tokenizer is thrifty where a chat model's is not: it drops case, and has one token for any unknown.
_COSTLY = re.compile(r"[A-Z]{2}|[a-z][A-Z]")


def line_counter(own: Callable[[str], int] | None, tokens: Callable[[str], list[int]]) -> Callable[[str], int]:
    """Counts a line and its line break: by the caller's function, else on the high side of byte-pair tokenizers."""

    def estimate(line: str) -> int:
        extra = len(_COSTLY.findall(line)) + len(line.encode()) - len(line)
        if len(line) >= 100:
            extra += sum(len(word) for word in line.split() if len(word) >= 100)
        return len(tokens(line)) - 1 + extra

    return estimate if own is None else lambda line: own(line + "\n")
