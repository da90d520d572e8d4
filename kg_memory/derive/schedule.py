"""What a new date is for: "the opening has moved to May", "it has slipped a week"."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from dateutil.relativedelta import relativedelta

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.lexicon import kind_named
from kg_ingest.errors import InvalidInputError
from kg_ingest.periods import Period, parse_period
from kg_memory.derive.assertions import DATED, Assertion
from kg_memory.derive.entities import Node, Registry
from kg_memory.derive.told import Told, line_of

_PLANS = {
    "move": "lives_in",
    "relocation": "lives_in",
    "trip": "visit",
    "visit": "visit",
    "holiday": "visit",
    "vacation": "visit",
    "cruise": "visit",
    "offer": "works_at",
}
_STEPS = frozenset({"opening", "start", "start date", "move", "date", "moving day", "delivery", "trip"})
_OCCASIONS = frozenset(
    {
        "launch",
        "release",
        "deadline",
        "operation",
        "surgery",
        "appointment",
        "event",
        "exam",
        "test",
        "op",
        "procedure",
        "party",
        "handover",
    }
)


def plan_called(told: Told, subject: str, noun: str) -> Assertion | None:
    """The plan that was told with this noun, "the cruise", or else the latest of the kind that it names."""
    plans = (old for old in reversed(told.recent) if old.planned and old.aspect is Aspect.BEGAN)
    named = (old for old in plans if old.subject == subject and old.relation == "visit" and noun in old.claim.cues)
    return next(named, None) or told.last_plan(subject, _PLANS.get(noun, ""))


@dataclass
class Schedule:
    told: Told
    registry: Registry

    def booking(self, claim: Claim, speaker: Node) -> Assertion | None:
        """The deadline, appointment or plan whose date the claim changes."""
        for node in self._things(claim, speaker):
            for relation in DATED if not claim.correction else ():
                if live := self.told.live.get((node.id, relation, "")):
                    return next(reversed(live.values()))
            for link in self.told.links[node.id].values():
                if link.planned and (claim.during or claim.shift):
                    return link
        return None

    def dated(self, claim: Claim, speaker: Node) -> Node | None:
        """What has a date of the claim's kind already, and may go by a part of its name: "the Halvorsen deadline"."""
        nodes = self.registry.find(claim.subject, speaker) if claim.relation in DATED else []
        return next((node for node in nodes if self.told.live.get((node.id, claim.relation, ""))), None)

    def shifted(self, booking: Assertion, claim: Claim) -> Period | None:
        """Its date, moved by the claim's length of time. A month that moves by a week is anybody's guess."""
        assert claim.shift
        (amount, unit), value = claim.shift, self.registry.nodes[booking.object or booking.subject]
        try:
            date = parse_period(value.name, "date") if booking.relation in DATED else booking.start
        except InvalidInputError:
            return None
        if date is None or date.precision not in ("day", unit):
            return None
        length: dict[str, Any] = {f"{unit}s": amount}
        return Period.around(date.start + relativedelta(**length), date.precision)

    def _things(self, claim: Claim, speaker: Node) -> list[Node]:
        noun, known = claim.subject.noun, self.registry.nodes
        if not claim.subject.text or noun == "extension":
            told = [old for old in reversed(self.told.recent) if old.relation in DATED or old.planned]
            told.sort(key=lambda old: (old.entry.observed_at, old.relation in DATED, bool(old.start)), reverse=True)
            ahead = [old.subject if old.relation in DATED else old.object for old in told]
            return [known[id_] for id_ in ahead if id_]
        nodes, whose = self.registry.find(claim.subject, speaker), claim.subject.owner
        if whose and whose.link:  # "my cousin's viva" is not mine
            return [node for node in nodes if node.owner in self.registry.find(whose, speaker)]
        if nodes:
            return nodes
        if (plan := plan_called(self.told, speaker.id, noun)) and plan.object:
            return [known[plan.object]]
        if noun in _STEPS:  # "the opening has moved": of whatever is planned
            nodes = [known[old.object] for old in reversed(self.told.recent) if old.planned and old.object]
        moved = noun in _STEPS | _OCCASIONS and "move" in claim.cues
        return nodes or (self._only_occasion(claim.subject) if moved else [])

    def _only_occasion(self, mention: Mention) -> list[Node]:
        """What moves had a date before, so "the operation" is the one thing with a date that it could be."""
        ids = {old.subject for old in self.told.recent if old.relation in DATED and self.told.live[line_of(old)]}
        nodes = [self.registry.nodes[id_] for id_ in ids]
        if len(nodes) > 1:
            nodes = [node for node in nodes if not kind_named(node.name.lower().rpartition(" ")[2])]
        if len(nodes) != 1:
            return []
        self.registry.call(nodes[0], mention.noun)
        return nodes
