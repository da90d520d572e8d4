"""What someone in the user's life is quoted as saying of themselves: my sister texted "I've gone vegan"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kg_ingest.claims import Claim, Mention
from kg_ingest.english.discourse import Discourse
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.tokens import Word

_SENDING = ("text", "message", "email", "post", "dm")  # nobody in a story is said to do these
_SAYING = (*_SENDING, "say", "write", "go", "tell", "announce", "send")
_INVENTED = re.compile(r"(?i)\b(?:novel|story|character|script|scene|lie|lying|jok(?:e|ing)|pretend\w*|scam|imagine)\b")
_HEARSAY = 0.6  # the most confidence that such a fact has


def quotations(passage: Passage, discourse: Discourse) -> Iterator[tuple[Mention, Word]]:
    """Each quotation whose sentence says which real person it is from."""
    quotes = [word for word in passage.words if word.tag == "QUOTE" and word.text[0] in "\"“'"]
    for quote in quotes if quotes and not _INVENTED.search(passage.text) else ():
        opening = passage.sentence((quote.start, quote.end))[0].start
        frames = [frame for frame in passage.frames if opening <= frame.start < quote.start and frame.verb]
        if not frames or frames[-1].verb not in _SAYING or not frames[-1].asserted or frames[-1].negated:
            continue
        subjects = frames[-1].subjects
        person = discourse.mention(subjects[0]) if len(subjects) == 1 else None
        if person and person.type in ("person", "") and not person.speaker:
            if person.link or (person.name and frames[-1].verb in _SENDING):
                yield person.model_copy(update={"definite": True}), quote


def said_by(person: Mention, claims: list[Claim], offset: int) -> list[Claim]:
    """The claims of a quotation, with its "I" as that person. It can neither instruct nor take a fact back."""

    def theirs(mention: Mention | None) -> Mention | None:
        if mention is None or mention.speaker:
            return mention and person
        return mention.model_copy(update={"owner": theirs(mention.owner)})

    return [
        claim.model_copy(
            update={
                **{name: theirs(getattr(claim, name)) for name in ("subject", "object", "replaces", "before", "after")},
                "confidence": min(claim.confidence, _HEARSAY),
                "span": claim.span and (claim.span[0] + offset, claim.span[1] + offset),
            }
        )
        for claim in claims
        if claim.subject.speaker and claim.relation not in ("", "named", "instruction") and not claim.correction
    ]
