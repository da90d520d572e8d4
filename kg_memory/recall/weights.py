"""The weights of the ranking, in one place.

They are rounded from a softmax regression on the evidence labels of two public data sets (docs/recall.md), and
scaled so that a score reads roughly as a cosine. A weight of 0 turns its source of candidates off too.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    selective: bool = True  # leave out the rows that seem unrelated

    # A row's own match is `meaning` times its cosine, plus `words` times its BM25 score.
    meaning: float = 1.0
    words: float = 0.3

    own: float = 0.45
    window: float = 0.22  # the query's words in the turns around it, each word once
    reply: float = 0.2  # the match of the question that it answers
    sequel: float = 0.1  # the match of the turn two before, which is usually the same speaker's
    sitting: float = 0.5  # the best match of its session that day

    speaker: float = 0.28  # said by someone whom the query names
    assistant: float = 0.45  # off an assistant's turn; onto it, if the query asks what the assistant said
    telling: float = 1.0  # scales `Messages.telling`
    recency: float = 0.02

    said_then: float = 0.5  # said on or near a date that the query names
    about_then: float = 0.14  # speaks of that date

    source: float = 0.3  # the score of a fact that came from it
    graph: float = 1.0  # scales what a fact gains from the entities and facts next to it
