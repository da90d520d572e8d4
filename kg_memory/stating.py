"""Facts that a caller states or changes directly, with no message behind them."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.extractor import Turn
from kg_ingest.periods import TimeLike, parse_moment, parse_period, wall
from kg_ingest.redaction import MASK, names_secret, redact
from kg_ingest.words import key
from kg_memory import learning, listing
from kg_memory.arguments import MAX_NAME, MAX_VALUE, checked_text, composed
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError
from kg_memory.log import entry_ids
from kg_memory.records import Edge, Entry, make_id
from kg_memory.results import Changes, Skipped
from kg_memory.stores.protocol import Batch
from kg_memory.view import View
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
    return add_entries(engine, user_id, [fact_entry(engine, user_id, triple, valid_from, valid_to, observed_at)])


def fact_entry(
    engine: Engine,
    user_id: str,
    triple: tuple[str, str, str],
    valid_from: TimeLike | None,
    valid_to: TimeLike | None,
    observed_at: TimeLike | None,
    *,
    repeatable: bool = False,
) -> Entry:
    """Checked and redacted. A dated or `repeatable` fact has the same id each time, as a second import needs."""
    subject, name, value = (
        composed(checked_text(*each)).strip()
        for each in zip(triple, ("subject", "relation", "object"), (MAX_VALUE, MAX_NAME, MAX_VALUE), strict=True)
    )
    if engine.config.redact:
        secret = names_secret(name) or (names_secret(subject) and key(name) in ("is", "was", "value", "equals"))
        subject, name, value = redact(subject), redact(name), MASK if secret else redact(value)
    zone, said = engine.config.zone(user_id), _said(engine, user_id, observed_at)
    start = None if valid_from is None else parse_period(valid_from, "valid_from", zone)
    end = None if valid_to is None else parse_period(valid_to, "valid_to", zone)
    if start and end and end.end <= start.start:
        raise InvalidInputError(f"valid_to ({end.iso()}) is before valid_from ({start.iso()}).")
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
    dates = start, end, observed_at and said.timestamp()
    id_ = make_id(
        "f", user_id, subject, relation.name, value, dates if repeatable or any(dates) else secrets.token_hex()
    )
    awaiting = engine.config.require_approval
    return Entry(id=id_, observed_at=said, recorded_at=datetime.now(UTC), claim=claim, awaiting=awaiting)


def add_entries(engine: Engine, user_id: str, entries: Sequence[Entry]) -> Changes:
    """One transaction, which leaves out each entry that is stored already or was forgotten."""
    if engine.paused(user_id):
        return Changes(skipped=[Skipped(index=n, reason=learning.PAUSED) for n in range(len(entries))])
    vectors = engine.claim_vectors(entries)
    return engine.write(user_id, lambda writing: _append(engine, writing, entries, vectors))


def update(
    engine: Engine, user_id: str, fact_id: str, text: str, correction: bool, observed_at: TimeLike | None
) -> Changes:
    reader, said = engine.store.reader(user_id), _said(engine, user_id, observed_at)
    target = listing.edge(reader, fact_id)
    text = engine.redact(composed(checked_text(text, "text", MAX_VALUE)).strip())
    # "I" is whoever told the fact, which in a group need not be the owner.
    speaker = next((entry.speaker for entry in reader.entries(ids=entry_ids(target.claim_ids[:1]))), None)
    extraction = learning.extract(engine, [Turn("user", text, said, speaker or "")])
    found = [claim for claim in extraction.claims.get(0, []) if learning.has_words(claim)]
    said = max(said, target.first_said if observed_at else target.last_said)  # a claim can only point back
    view = View(user_id, reader, engine.catalogue, said, speaker=speaker)
    pinned = {"target": target.claim_ids[0], "correction": correction, "span": None, "confidence": 1.0}
    rival = next((claim for claim in found if _takes_the_place(claim, target, view)), None)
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
    entries = [
        Entry(
            id=make_id("f", secrets.token_hex()),
            observed_at=said,
            recorded_at=datetime.now(UTC),
            claim=claim,
            speaker=speaker,
        )
        for claim in claims
    ]
    vectors = engine.claim_vectors(entries)

    def work(writing: Writing) -> Changes:
        listing.edge(writing.tx, target.id)  # it may have been forgotten meanwhile
        writing.count("usage", extraction.usage)
        return _append(engine, writing, entries, vectors)

    return engine.write(user_id, work).model_copy(update={"usage": dict(extraction.usage)})


def _append(engine: Engine, writing: Writing, entries: Sequence[Entry], vectors: Mapping[str, bytes]) -> Changes:
    known, new, skipped = {entry.id for entry in writing.tx.entries(ids=[entry.id for entry in entries])}, [], []
    for place, entry in enumerate(entries):
        if entry.id in known:
            skipped.append(Skipped(index=place, reason="already stored"))
        else:
            new.append(entry)
            known.add(entry.id)
    batch = Batch(entries=writing.numbered(new), vectors={e.id: vectors[e.id] for e in new if e.id in vectors})
    return learning.reported(engine, writing, writing.commit(batch), new).model_copy(update={"skipped": skipped})


def _takes_the_place(claim: Claim, target: Edge, view: View) -> bool:
    """Whether the claim gives the same subject a value for the same relation. A denial has none to replace."""
    if target.negated or claim.object is None or claim.aspect not in (Aspect.HOLDS, Aspect.BEGAN):
        return False
    subject = claim.subject
    same = (
        view.me == target.subject_id
        if subject.speaker
        else not subject.name or target.subject_id in listing.entity_ids(view, subject.name)
    )
    return same and claim.relation == target.relation and claim.scope in ("", target.scope)


def _mention(name: str, user_id: str, type_: str = "") -> Mention:
    return SPEAKER if key(name) in (*_OWNER_WORDS, key(user_id)) else Mention(name=name, type=type_)


def _said(engine: Engine, user_id: str, observed_at: TimeLike | None) -> datetime:
    if observed_at is None:
        return engine.now(user_id)
    return parse_moment(observed_at, "observed_at", engine.config.zone(user_id))
