"""What a user has said so far, indexed for the references of their next claim."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from itertools import islice

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim
from kg_memory.derive.assertions import POSITIVE, PRESENT, UNDOING, Assertion
from kg_memory.derive.entities import Node

Line = tuple[str, str, str]  # subject, relation, scope

_AMOUNTS = ("rent", "salary", "dose")
_JUST = 2  # assertions
_CORRECTABLE = 200  # how many assertions back a correction that names no fact may reach


class Told:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.by_id: dict[str, Assertion] = {}
        self.links: dict[str, dict[Line, Assertion]] = defaultdict(dict)  # by object: the last positive assertion
        self.live: dict[Line, dict[str, Assertion]] = defaultdict(dict)  # a rough "holds now", for references only
        self.scopes: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.put_right: dict[tuple[Line, str | None], str] = {}  # what each wrong value should have been
        self.recent: deque[Assertion] = deque(maxlen=_CORRECTABLE)

    def note(self, assertion: Assertion) -> None:
        self.by_id[assertion.id] = assertion
        self.recent.append(assertion)
        line, value = line_of(assertion), assertion.object
        live = self.live[line]
        if value and assertion.aspect is Aspect.NEVER and assertion.replaces:
            self.put_right[line, value] = assertion.replaces
        if value and (assertion.aspect in POSITIVE or line not in self.links[value]):
            self.links[value][line] = assertion
        if assertion.aspect in PRESENT and value and (not assertion.end or assertion.end.end > assertion.said):
            sole = self._catalogue.entry(assertion.relation).one_at_a_time(assertion.scope) and not assertion.also
            if (sole or assertion.instead) and not assertion.planned:
                live.clear()
            live.pop(value, None)
            live[value] = assertion
        elif assertion.aspect in UNDOING and not assertion.planned:
            live.clear() if value is None else live.pop(value, None)

    def is_live(self, node_id: str) -> bool:
        links = self.links.get(node_id)
        return not links or any(node_id in self.live[line] for line in links)

    def last_plan(self, subject: str, *relations: str) -> Assertion | None:
        plans = (old for old in reversed(self.recent) if old.planned and old.aspect is Aspect.BEGAN)
        return next((old for old in plans if old.subject == subject and old.relation in relations), None)

    def last_undated(self, subject: str, relation: str) -> Assertion | None:
        """The value of this relation that was spoken of last, if it holds and its beginning has not been told."""
        last = next((old for old in reversed(self.recent) if (old.subject, old.relation) == (subject, relation)), None)
        return last if last and not last.start and last.object in self.live[line_of(last)] else None

    def has_just_ended(self, old: Assertion) -> bool:
        latest = islice(reversed(self.recent), _JUST)
        return any(one.aspect in UNDOING and (line_of(one), one.object) == (line_of(old), old.object) for one in latest)

    def full_scope(self, subject: str, claim: Claim) -> str:
        """A known scope that the claim's is short for, if there is just one: "teacher" for "cello teacher"."""
        known = self.scopes[subject, claim.relation]
        longer = [scope for scope in known if scope.endswith(f" {claim.scope}")]
        if claim.relation == "attribute":
            longer += [scope for scope in known if claim.correction and scope.startswith(f"{claim.scope} ")]
            longer += [scope for scope in known if claim.scope.endswith(f" {scope}") and scope in _AMOUNTS]
        scope = longer[0] if len(longer) == 1 and claim.scope not in known else claim.scope
        known.add(scope)
        return scope

    def in_same_unit(self, subject: str, figure: str, nodes: Mapping[str, Node]) -> Assertion | None:
        """The only attribute that a bare figure could be the next value of: "88kg now"."""
        held = [
            old
            for scope in self.scopes[subject, "attribute"]
            for value, old in self.live[subject, "attribute", scope].items()
            if _unit(figure) and _unit(nodes[value].name) == _unit(figure)
        ]
        return held[0] if len(held) == 1 else None

    def of_like_amount(self, subject: str, claim: Claim, nodes: Mapping[str, Node]) -> str:
        """For a sum whose scope is a guess, that of the only sum so far that is about as large."""
        figure = _figure(claim.object.text) if claim.object and claim.object.type == "amount" else 0
        scopes = [
            scope
            for scope in self.scopes[subject, "attribute"] - {"age"}
            for value in self.live[subject, "attribute", scope]
            if figure / 2 < _figure(nodes[value].name) < figure * 2
        ]
        return scopes[0] if len(scopes) == 1 and not self.live[subject, "attribute", claim.scope] else claim.scope


def line_of(assertion: Assertion) -> Line:
    return assertion.subject, assertion.relation, assertion.scope


def _figure(text: str) -> float:
    found = re.match(r"\D?(\d{1,9})", text.replace(",", ""))
    return float(found[1]) if found else 0


def _unit(figure: str) -> str:
    """The sign before a number, or the word after it."""
    found = re.match(r"([^\w\s]?)[\d.,]+ ?([a-z%]*)", figure.lower())
    return found[1] or found[2] if found else ""
