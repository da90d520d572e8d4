"""Read the labelled examples that LABELS.md describes. Run on files, it reports the lines that are malformed."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

RELATIONS = """
    lives_in born_in comes_from grew_up_in works_at works_as on_team works_on runs has_client holds_position led_by
    studies_at studies member_of plays_for volunteers_at supports speaks allergic_to intolerant_to has_condition takes
    diet habit hobby drinks owns uses subscribes_to has_pet has_partner has_parent has_child has_sibling has_relative
    has_friend has_colleague lives_with reports_to has_contact named attribute due_on scheduled_for favourite prefers
    likes dislikes instruction visit event other any member_of:gym owns:vehicle owns:bicycle owns:phone owns:laptop
    owns:camera owns:home uses:bank uses:network uses:internet uses:energy uses:insurer uses:database uses:cloud
    uses:language attribute:age attribute:birthday attribute:rent attribute:salary attribute:price
""".split()  # noqa: SIM905
ASPECTS = ["is", "began", "ended", "was", "not", "never", "plan", "planend", "off"]
ASKS = ["what", "who", "when", "howlong", "count", "whether"]
ROLES = ["s", "k", "v", "from", "to", "at", "old", "before", "after", "during"]
FLAGS = ["also", "fix", "bare", "start", "end", "first", "previous", "next", "all"]

Span = tuple[int, int]


@dataclass
class Label:
    relation: str
    mode: str  # a fact's aspect, or what a question asks
    value: Span | None
    roles: dict[str, Span] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)


@dataclass
class Example:
    text: str
    labels: list[Label]
    hints: list[tuple[Span, str]] = field(default_factory=list)


def parse(line: str) -> Example:
    text, arrow, labels = line.strip().rpartition(" ==> ")
    if not arrow:
        raise ValueError("no ==>")
    example = Example(text, [] if labels.strip() == "-" else [_label(text, one) for one in labels.split(";;")])
    values = sorted(label.value for label in example.labels if label.value)
    if any(later[0] < earlier[1] for earlier, later in zip(values, values[1:], strict=False)):  # noqa: RUF007
        raise ValueError("two values overlap")
    return example


def _label(text: str, written: str) -> Label:
    head, *rest = (part.strip() for part in written.split("|"))
    first, _, value = head.partition(" ")
    if first in ASKS:
        mode, (relation, _, value) = first, value.partition(" ")
    else:
        relation, _, mode = first.rpartition(".")
        if mode not in ASPECTS or not value:
            raise ValueError(f"{head!r} needs an aspect and a value")
    if relation not in RELATIONS:
        raise ValueError(f"unknown relation {relation!r}")
    label = Label(relation, mode, _find(text, value.removeprefix("_")) if value else None)
    label.flags |= {"bare"} if value.startswith("_") else set()
    for part in rest:
        role, is_role, words = part.partition("=")
        if role not in (ROLES if is_role else FLAGS):
            raise ValueError(f"unknown role or flag {role!r}")
        if is_role:
            label.roles[role] = _find(text, words)
        else:
            label.flags.add(role)
    return label


def _find(text: str, written: str) -> Span:
    """Whole words if there are such, else the start of a word: "mum" in "mums in lagos"."""
    words, nth = (found[1], int(found[2])) if (found := re.fullmatch(r"(.+)#(\d)", written)) else (written, 1)
    for tail in (r"(?!\w)", r"\w*"):
        spans = [m.span() for m in re.finditer(rf"(?<!\w){re.escape(words.strip())}{tail}", text, re.I)]
        if words.strip() and len(spans) >= nth:
            return spans[nth - 1]
    raise ValueError(f"{written!r} is not in the text")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        lines = path.read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            try:
                parse(line)
            except ValueError as error:
                print(f"{path.name}:{number}: {error}")
        print(f"{path.name}: {len(lines)} lines")
