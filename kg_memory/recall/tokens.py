"""How many tokens a line of the block takes."""

from __future__ import annotations

import re
from collections.abc import Callable

# The embedder's tokenizer is thrifty where a chat model's is not: it drops case, and has one token for any unknown.
_COSTLY = re.compile(r"[A-Z]{2}|[a-z][A-Z]|\w{20}")


def estimator(tokens: Callable[[str], list[int]]) -> Callable[[str], int]:
    """A count that errs on the high side of byte-pair tokenizers, with the line break that follows."""

    def count(line: str) -> int:
        return len(tokens(line)) - 1 + len(_COSTLY.findall(line)) + len(line.encode()) - len(line)

    return count
