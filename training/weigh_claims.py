"""Fit the weights that choose between the labeller and the rules, on examples that the labeller has not seen."""

from __future__ import annotations

import argparse
from datetime import UTC, datetime
from pathlib import Path

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Aspect, Claim
from kg_ingest.english.extractor import EnglishExtractor
from kg_ingest.english.learned.chances import Signs
from kg_ingest.english.learned.likeness import LIFE_EVENTS
from kg_ingest.english.learned.signs import MODES
from kg_ingest.english.learned.values import DATED, LINKS, OPEN
from kg_ingest.english.lexicon import role_of
from kg_ingest.extractor import Turn
from kg_ingest.words import stems, words
from labels import Example, Label, Span, parse
from logistic import fit

SAID = datetime(2026, 1, 15, tzinfo=UTC)
CATALOGUE = Catalogue.load()
# A claim is no worse for being under another relation of its row.
AKIN = (
    set(LINKS),
    set(DATED),
    {"likes", "favourite", "prefers", "hobby", "drinks"},
    {"uses", "subscribes_to"},
    {"member_of", "plays_for", "on_team"},
    {"allergic_to", "intolerant_to"},
    {"hobby", "studies"},
    {"instruction", "prefers", "named"},
    {"comes_from", "born_in", "grew_up_in"},
    {"works_at", "works_from"},
    {"works_as", "holds_position"},
    {"led_by", "owned_by"},
)


def is_right(claim: Claim, example: Example) -> bool:
    return any(says(claim, label, example.text) for label in example.labels)


def says(claim: Claim, label: Label, text: str) -> bool:
    relation = label.relation.partition(":")[0]
    if claim.relation in LIFE_EVENTS and relation.startswith(("has_", "studies")):
        return label.mode != "is" or claim.relation == "meet"
    if claim.aspect not in (Aspect.HOLDS, Aspect.BEGAN) and _names(claim, label.roles.get("old"), text):
        return True
    if relation in OPEN and claim.object and claim.object.type == "none" and label.value:
        return not set(stems(text[slice(*label.value)])).isdisjoint(stems(f"{claim.subject.text} {claim.object.text}"))
    if not _is_about(claim, label, text):
        return False
    if relation in OPEN:
        return claim.relation not in CATALOGUE or claim.relation in DATED
    return _has_relation(claim, relation) and _has_aspect(claim, label) and _has_subject(claim, label, text)


def _names(claim: Claim, span: Span | None, text: str) -> bool:
    return bool(span and claim.object and set(stems(text[slice(*span)])) & set(stems(claim.object.text)))


def _is_about(claim: Claim, label: Label, text: str) -> bool:
    assert label.value
    value = claim.object
    here = claim.span and claim.span[0] < label.value[1] and label.value[0] < claim.span[1]
    reworded = value is None or value.type in ("date", "none") or "bare" in label.flags or not value.name
    unnamed = value and value.link and not value.name and claim.relation == label.relation
    return _names(claim, label.value, text) or bool(unnamed or (here and reworded and claim.relation in CATALOGUE))


def _has_relation(claim: Claim, relation: str) -> bool:
    left_to_graph = not claim.relation or (claim.guessed and claim.aspect not in (Aspect.HOLDS, Aspect.BEGAN))
    akin = any({relation, claim.relation} <= row for row in AKIN)
    return relation in (claim.relation, "any") or left_to_graph or akin


def _has_aspect(claim: Claim, label: Label) -> bool:
    timeless = claim.kind == "episodic" or CATALOGUE.entry(claim.relation).permanent
    told = claim.aspect in (Aspect.HOLDS, Aspect.BEGAN, Aspect.HELD) and label.mode in ("is", "began", "was", "ended")
    return label.mode in MODES[claim.aspect] or (timeless and told) or (label.mode == "was" and bool(claim.end))


def _has_subject(claim: Claim, label: Label, text: str) -> bool:
    """A pronoun or a role may stand for anyone but the speaker."""
    subject, span = claim.subject, label.roles.get("s")
    if not (subject.speaker or subject.text) or label.relation.startswith(("uses", "any")) or label.mode == "off":
        return True
    if subject.speaker or not span:
        return subject.speaker == (span is None) or label.relation.startswith("attribute")
    said = text[slice(*span)]
    loose = not subject.name or any(role_of(word) or len(word) < 5 for word in words(said) if said.islower())
    return loose or not set(stems(said)).isdisjoint(stems(f"{subject.name} {subject.noun}"))


def rows_of(examples: list[Example]) -> dict[str, list[tuple[Signs, bool]]]:
    rows: dict[str, list[tuple[Signs, bool]]] = {"rule": [], "label": []}
    extractor, judged = EnglishExtractor(CATALOGUE), list[tuple[str, Signs, Claim]]()
    weighed = extractor.judge

    def judge(kind: str, signs: Signs, claim: Claim) -> float:
        judged.append((kind, signs, claim))
        return weighed(kind, signs, claim)

    extractor.judge = judge
    for example in examples:
        extractor.extract([Turn(role="user", text=example.text, observed_at=SAID, speaker="")])
        for kind, signs, claim in judged:
            rows[kind].append((signs, is_right(claim, example)))
        judged.clear()
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "examples/held-out-messages.txt")
    lines = parser.parse_args().data.read_text(encoding="utf-8").splitlines()
    for kind, rows in rows_of([*map(parse, lines)]).items():
        fit(kind, rows)
