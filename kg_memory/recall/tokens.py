"""How many tokens a line of the block takes."""

from __future__ import annotations

import re
from collections.abc import Callable

# The embedder's tokenizer is thrifty where a chat model's is not: it drops case, and has one token for any unknown.
_COSTLY = re.compile(r"[A-Z]{2}|[a-z][A-Z]")
_UNBROKEN = re.compile(r"\b[^\W\u3000-\u9fff]{100,}")
_MARGIN = 1.03


def line_counter(own: Callable[[str], int] | None, tokens: Callable[[str], list[int]]) -> Callable[[str], int]:
    """Counts a line and its line break: by the caller's function, else on the high side of byte-pair tokenizers."""

    def estimate(line: str) -> int:
        count = len(tokens(line)) - 1 + len(_COSTLY.findall(line)) + len(line.encode()) - len(line)
        count += sum(map(len, _UNBROKEN.findall(line)))
        return round(count * _MARGIN)

    return estimate if own is None else lambda line: own(line + "\n")
