"""What, who, where and how many, from one timeline."""

from __future__ import annotations

import re

from kg_ingest.english.lexicon import NUMBERS
from kg_memory.answers.query import Query
from kg_memory.answers.reading import Finding, Reading
from kg_memory.answers.result import Result, cite
from kg_memory.answers.select import Selector
from kg_memory.answers.spans import in_order
from kg_memory.answers.vocabulary import AMOUNTS, CHANGING, roots

# One number, with a currency before it or a unit after it. "62k" and "2 million" are not bare numbers.
_AMOUNT = re.compile(
    r"""(?:[^\w\s]|[A-Z]{1,3}\W?[ ]?)?
    (\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?
    (?![ ]?(?:k|m|bn|[ap]m|million|thousand|grand|lakhs?)\b)(?:[ ]?[^\W\d]\D*|%)?""",
    re.VERBOSE,
)
_SEVERAL = {"twins": 2, "triplets": 3}


def value(reading: Reading, query: Query, findings: list[Finding], selector: Selector) -> Result:
    picked = selector.pick(findings)
    if not (picked or selector.timed or query.order) and _outlasts(reading, query, findings[0]):
        picked = in_order(findings)
    if told := [finding for finding in picked if _tells(reading, query, finding)]:
        return Result.of((_short(reading, query, finding) for finding in told), told)
    over = [finding for finding in findings if finding.edge.negated or finding.edge.status(reading.now) == "past"]
    if over and not picked and not selector.timed and not query.order and query.tense in ("present", ""):
        return Result("none", [], cite(over[-1:]), "None now.")
    return Result()


def _outlasts(reading: Reading, query: Query, finding: Finding) -> bool:
    """A grandmother who has died still has a name, and a degree is kept when the studying is over."""
    return reading.view.catalogue.entry(finding.edge.relation).permanent or query.says("degree", "alum")


def _tells(reading: Reading, query: Query, finding: Finding) -> bool:
    """Whether the value says more than the question did: "a sister" is no answer to who someone's sister is."""
    entity, edge = reading.entity(finding.value_id), finding.edge
    if edge.object_type == "amount" and edge.relation.startswith("has_") and finding.forward:
        return False
    timing = {word for term in (query.anchor.terms if query.anchor else ()) for word in term.roots}
    if timing and timing <= roots(finding.value):  # nothing comes before itself
        return False
    if entity.named or (entity.type != "person" and not finding.value.islower()):
        return True
    asked = {term.text.removesuffix("s") for term in query.terms}
    person = entity.type == "person" and finding.forward
    return not (person or query.says("name", "names", "called") or finding.value.removesuffix("s") in asked)


def _short(reading: Reading, query: Query, finding: Finding) -> str:
    """An amount is its bare number, and someone with no name is their role."""
    edge = finding.edge
    if not finding.forward:
        asker = reading.entity(reading.me).name
        return finding.value if reading.entity(finding.value_id).named else finding.value.removeprefix(f"{asker}'s ")
    wanted = query.unit == "amount" or any(term.root in AMOUNTS for term in query.asked)
    if (edge.object_type == "amount" or wanted) and (amount := _AMOUNT.fullmatch(finding.value)):
        return amount[1].replace(",", "") + (amount[2] or "")
    return finding.value


def count(reading: Reading, query: Query, findings: list[Finding], selector: Selector, *, pinned: bool) -> Result:
    if query.unit == "times":
        return _times(reading, query, findings, pinned)
    if pinned:
        return Result()
    picked = selector.pick(findings)
    singles: set[str] = set()
    totals: dict[str, int] = {}  # the latest number told, for each kind: "two sons", "a daughter"
    for finding in picked:
        entity, number = reading.entity(finding.value_id), _number(finding.value)
        if finding.edge.object_type == "amount" or (number and not entity.named):
            if number is None:
                return Result()
            totals[finding.edge.label] = number
        elif not entity.named and finding.value.endswith("s") and not finding.value.endswith("ss"):
            return Result()  # "hens" says that there are some, and not how many
        else:
            singles.add(finding.edge.id if finding.edge.kind == "episodic" else finding.value_id)
    if total := max(sum(totals.values()), len(singles)):
        return Result.of([str(total)], picked, f"{total}.")
    over = [finding for finding in findings if finding.edge.negated or finding.edge.end]
    replaced = any(finding.edge.succeeded for finding in over[-1:])
    return Result.of(["0"], over, "None.") if over and not (selector.timed or replaced or query.about) else Result()


def _times(reading: Reading, query: Query, findings: list[Finding], pinned: bool) -> Result:
    """How often something happened, or how often a value changed."""
    ordered = [finding for finding in in_order(findings) if finding.edge.status(reading.now) != "planned"]
    if not ordered:
        return Result()
    edge = ordered[0].edge
    changes = (
        edge.kind != "episodic"
        and (not pinned or edge.object_type == "date")
        and any(term.root in CHANGING for term in query.terms)
    )
    counted = ordered[changes:]
    if period := query.at:
        counted = [
            finding for finding in counted if finding.edge.start and period.start <= finding.edge.start.at < period.end
        ]
    return Result.of([str(len(counted))], ordered, f"{len(counted)} time{'' if len(counted) == 1 else 's'}.")


def _number(text: str) -> int | None:
    first = text.partition(" ")[0].lower().replace(",", "")
    return int(first) if first.isdecimal() and len(first) < 10 else _SEVERAL.get(first, NUMBERS.get(first))
