"""How the labels of one message stand to each other: which compete, and which follow which."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from kg_ingest.catalogue import Catalogue
from kg_ingest.english.learned.passage import Passage, overlap
from kg_ingest.labeller import Label, Span

POSSIBLE = 0.03  # the odds from which a label might be of a relation
_SINCE = re.compile(r"(?i)\b(since|then|after|thereafter)\b")


@dataclass
class Story:
    passage: Passage
    labels: list[Label]
    catalogue: Catalogue

    def is_outdone(self, label: Label) -> bool:
        """Whether the message gives a surer value for the same time, on a timeline that has one at a time."""

        def when(one: Label) -> tuple[object, ...]:
            times = (one.roles.get(role) for role in ("from", "to", "before", "after"))
            return one.mode in ("is", "began") or one.mode, *times

        timeless = label.mode == "was" and when(label)[1:3] == (None, None)
        if timeless or label.mode in ("not", "never") or self.catalogue.entry(label.relation).values != "one":
            return False
        return any(when(other) == when(label) and other.sureness > label.sureness for other in self._fellows(label))

    def _fellows(self, label: Label) -> list[Label]:
        """The labels of its timeline, itself among them."""

        def line(one: Label) -> tuple[str, ...]:
            return one.relation, one.scope, *(self.passage.said(one.roles.get(role)) for role in "sk")

        return [
            other for other in self.labels if other is label or (line(other) == line(label) and other.sureness > 0.3)
        ]

    def in_turn(self, label: Label) -> Label:
        """A step with no beginning follows the one before, if that has an end: "Oslo until 2016, Doha since"."""
        steps = self._fellows(label)
        last = steps[at - 1] if (at := steps.index(label)) else None
        if last and last.value and last.mode == "was" and "to" in last.roles and label.mode in ("is", "was"):
            told = any(role in label.roles for role in ("from", "before", "after", "old"))
            earlier, later = (self.passage.time(one.roles.get("to")) for one in (last, label))
            ends = [said.last or said.first for time in (earlier, later) if time and (said := time.reading("past"))]
            onward = ends[0].start < ends[1].start if len(ends) == 2 else label.mode == "is" and self._says_since(label)
            if onward and not told:
                return replace(label, roles={**label.roles, "after": last.value})
        return label

    def _says_since(self, label: Label) -> bool:
        assert label.value
        return any(_SINCE.search(word.text) for word in self.passage.sentence(label.value))

    def is_anothers(self, label: Label, span: Span) -> bool:
        """Whether the words are a value of some other relation."""
        return any(
            part and overlap(part, span) and label.odds.get(other.relation, 0) < POSSIBLE
            for other in self.labels
            if other.relation not in (label.relation, "any") and other.sureness > 0.5
            for part in (
                other.value,
                other.roles.get("old") if _gap(other.value, span) < _gap(label.value, span) else None,
            )
        )

    def nearest(self, label: Label, span: Span) -> Span:
        """A story is told step by step, so a link leads no further than the next value on that side."""
        assert label.value
        low, high = sorted((label.value[0], span[0]))
        steps = [
            one.value for one in self.labels if one.value and one.relation == label.relation and one.sureness > 0.3
        ]
        between = [step for step in steps if low < step[0] < high and not overlap(step, span)]
        return between[0 if span[0] == high else -1] if between else span


def _gap(one: Span | None, other: Span) -> int:
    return abs(one[0] - other[0]) if one else 0
