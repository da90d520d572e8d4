"""The labeller's pass over a message that the rules have read."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Claim
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.hints import hints
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.learned.weighing import Judge, Weighing
from kg_ingest.labeller import Span, label_message

_WINDOW = 65  # the rules' words, which are fewer than the labeller's


def read_again(
    ruled: list[Claim], passage: Passage, discourse: Discourse, catalogue: Catalogue, now: datetime, judge: Judge
) -> list[Claim]:
    hinted = hints(passage, ruled, catalogue)
    parts = [label_message(passage.text, window, hinted, now.year) for window in _windows(passage)]
    labels = [label for part in parts for label in part.labels]
    passage.dates = [span for label in labels for role in ("from", "to", "at") if (span := label.roles.get(role))]
    passage.values = [label.value for label in labels if label.value and "bare" not in label.flags]
    claims = Weighing(ruled, parts, Claimer(passage, labels, discourse, catalogue, now), judge).claims()
    for claim in claims:
        if claim.object and claim.object.link and claim not in ruled:
            discourse.note(claim.object)
    return claims


def _windows(passage: Passage) -> Iterator[Span]:
    """As many whole sentences as can be read at once."""
    words, first, last = passage.words, 0, -1
    for stop in (place for place, word in enumerate(words) if word.lower in (".", "?")):
        if stop - first > _WINDOW and last >= first:
            yield words[first].start, words[last].end
            first = last + 1
        last = stop
    if last >= first:
        yield words[first].start, words[last].end
