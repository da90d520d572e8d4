"""What the rules make of each word. The labeller reads these beside the words, and has learned when to trust them."""

from __future__ import annotations

from collections.abc import Iterator

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Claim, Mention
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.lexicon import RARE, kind_named, kind_of_member, role_of
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Hint
from kg_ingest.words import stems


def hints(passage: Passage, ruled: list[Claim], catalogue: Catalogue) -> list[Hint]:
    found = [((word.start, word.end), name) for word in passage.words for name in _of_word(word)]
    for frame in passage.frames:
        stance = (
            "made up" if frame.made_up else "question" if frame.question else "" if frame.asserted else "unasserted"
        )
        found += [((frame.start, frame.end), stance)] if stance else []
        found += [((word.start, word.end), "subject") for phrase in frame.subjects for word in phrase.words]
    for claim in ruled:
        relation = claim.relation if claim.relation in catalogue or claim.relation in ("", "visit") else claim.kind
        names = [f"value of {relation}", f"{claim.aspect}{' planned' * claim.planned}"]
        marks = {"of another": bool(claim.subject.text), "guessed": claim.guessed, "correction": claim.correction}
        names += [name for name, marked in marks.items() if marked]
        found += [(span, name) for span in _places(passage, claim, claim.object) for name in names]
        found += [(span, "replaced") for span in _places(passage, claim, claim.replaces)]
    return found


def _of_word(word: Word) -> Iterator[str]:
    if word.time:
        yield f"time {word.time.role}"
    if word.name:
        yield "name"
    if word.tag == "QUOTE":
        yield "quoted"
    if role := role_of(word.lower):
        yield f"role {role.link}"
    if kind := kind_of_member(word.lower) or RARE.get(word.lower):
        yield f"one of {kind.relation} {kind.type}"
    elif kind := kind_named(word.lower):
        yield f"noun for {kind.relation} {kind.type}"


def _places(passage: Passage, claim: Claim, mention: Mention | None) -> list[tuple[int, int]]:
    if mention is None:
        return []
    said = set(stems(mention.text))
    return [
        (word.start, word.end)
        for word in passage.words_in(claim.span)
        if (word.time and mention.type == "date") or not said.isdisjoint(stems(f"{word.text} {word.lower}"))
    ]
