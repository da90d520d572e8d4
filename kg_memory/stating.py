"""Facts that a caller states or changes directly, with no message behind them."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.extractor import Turn
from kg_ingest.periods import TimeLike, parse_moment, parse_period, wall
from kg_ingest.words import key
from kg_memory import learning, listing
from kg_memory.arguments import MAX_NAME, MAX_VALUE, checked_text
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError
from kg_memory.records import Entry, make_id
from kg_memory.results import Changes, Skipped
from kg_memory.stores.protocol import Batch
from kg_memory.writer import Writing

_OWNER_WORDS = ("i", "me", "myself", "user", "the user")


def add_fact(
    engine: Engine,
    user_id: str,
    triple: tuple[str, str, str],
    valid_from: TimeLike | None,
    valid_to: TimeLike | None,
    observed_at: TimeLike | None,
) -> Changes:
    subject, name, value = (
        checked_text(*each).strip()
        for each in zip(triple, ("subject", "relation", "object"), (MAX_VALUE, MAX_NAME, MAX_VALUE), strict=True)
    )
    zone, said = engine.config.zone(user_id), _said(engine, user_id, observed_at)
    start = None if valid_from is None else parse_period(valid_from, "valid_from", zone)
    end = None if valid_to is None else parse_period(valid_to, "valid_to", zone)
    if start and end and end.end <= start.start:
        raise InvalidInputError(f"valid_to ({end.iso()}) is before valid_from ({start.iso()}).")
    if engine.paused(user_id):
        return Changes(skipped=[Skipped(index=0, reason=learning.PAUSED)])
    relation = engine.catalogue.entry(engine.catalogue.canonical(name))
    claim = Claim(
        subject=_mention(subject, user_id),
        relation=relation.name,
        object=_mention(value, user_id, relation.type)
        if relation.type == "person"
        else Mention(name=value, type=relation.type),
        aspect=Aspect.BEGAN if start else Aspect.HOLDS,
        start=start,
        end=end,
        planned=any(period and period.start > max(said, wall(said)) for period in (start, end)),
        kind=relation.kind,
        confidence=1.0,
        importance=relation.importance,
    )
    # A dated fact is the same fact when it is given again, as it is when a file is imported twice.
    basis = (start, end, observed_at and said.timestamp()) if start or end or observed_at else secrets.token_hex()
    return _append(engine, user_id, [claim], make_id("f", user_id, subject, relation.name, value, basis), said)


def update(
    engine: Engine, user_id: str, fact_id: str, text: str, correction: bool, observed_at: TimeLike | None
) -> Changes:
    target, said = listing.edge(engine.store.reader(user_id), fact_id), _said(engine, user_id, observed_at)
    text = engine.redact(checked_text(text, "text", MAX_VALUE).strip())
    extraction = learning.extract(engine, [Turn("user", text, said)])
    found = extraction.claims.get(0, [])
    pinned = {"target": target.claim_ids[0], "correction": correction, "span": None, "confidence": 1.0}
    rival = next((claim for claim in found if claim.relation == target.relation and _names_a_value(claim)), None)
    if rival:
        # A corrected value inherits the dates of the wrong one; a changed one begins now.
        aspect = Aspect.HOLDS if correction and not rival.start else rival.aspect
        claims = [rival.model_copy(update={**pinned, "aspect": aspect, "guessed": True})]
    else:
        end = next((claim.end or claim.start for claim in found if claim.end or claim.start), None)
        ending = Claim(aspect=Aspect.NEVER) if correction else Claim(aspect=Aspect.ENDED, end=end)
        claims = [ending.model_copy(update=pinned)]
    claims += [claim.model_copy(update={"span": None}) for claim in found if claim is not rival]
    if not found:
        claims.append(Claim(relation="note", object=Mention(name=text, type="sentence"), confidence=1.0))
    return _append(engine, user_id, claims, make_id("f", secrets.token_hex()), said, target.id, extraction.usage)


def _append(
    engine: Engine,
    user_id: str,
    claims: Sequence[Claim],
    id_: str,
    said: datetime,
    target: str = "",
    usage: Mapping[str, int] | None = None,
) -> Changes:
    """A change to a `target` is the user's own decision, and needs no approval."""
    recorded, awaiting = datetime.now(UTC), engine.config.require_approval and not target
    entries = [
        Entry(id=make_id("f", id_, n), observed_at=said, recorded_at=recorded, claim=claim, awaiting=awaiting)
        for n, claim in enumerate(claims)
    ]
    vectors = engine.claim_vectors(entries)

    def work(writing: Writing) -> Changes:
        if target:
            listing.edge(writing.tx, target)  # it may have been forgotten meanwhile
        if writing.tx.entries(ids=[entries[0].id]):
            return Changes(skipped=[Skipped(index=0, reason="already stored")])
        writing.count("usage", usage or {})
        difference = writing.commit(Batch(entries=writing.numbered(entries), vectors=vectors))
        return learning.reported(engine, writing, difference, entries).model_copy(update={"usage": dict(usage or {})})

    return engine.write(user_id, work)


def _names_a_value(claim: Claim) -> bool:
    return claim.object is not None and claim.aspect in (Aspect.HOLDS, Aspect.BEGAN)


def _mention(name: str, user_id: str, type_: str = "") -> Mention:
    return SPEAKER if key(name) in (*_OWNER_WORDS, key(user_id)) else Mention(name=name, type=type_)


def _said(engine: Engine, user_id: str, observed_at: TimeLike | None) -> datetime:
    if observed_at is None:
        return engine.now(user_id)
    return parse_moment(observed_at, "observed_at", engine.config.zone(user_id))
