"""From a message or a stated fact to stored facts. The slow work comes first, and then one transaction."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.extractor import Turn
from kg_ingest.periods import TimeLike, parse_moment, parse_period, wall
from kg_ingest.words import key
from kg_memory.derive.edges import sentence_of
from kg_memory.derive.entities import OWNER_NAME
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError, NotFoundError
from kg_memory.intake import Intake, checked_text
from kg_memory.records import Edge, Entry, StoredEpisode, make_id
from kg_memory.results import Changes, Skipped
from kg_memory.stores.protocol import Batch
from kg_memory.writer import Difference, Writing

CONTEXT_TURNS = 4
_OWNER_WORDS = ("i", "me", "myself", "user", "the user")


def add(engine: Engine, user_id: str, intake: Intake) -> Changes:
    reader = engine.store.reader(user_id)
    known = {episode.id for episode in reader.episodes(ids=intake.places)}
    new = [episode for episode in intake.episodes if episode.id not in known]
    stored, difference, requests = set[str](), Difference(), []
    if new:
        session = new[0].session_id
        earlier = reader.episodes(session_id=session, last=CONTEXT_TURNS) if session else []
        extraction = engine.extractor.extract(list(map(_turn, new)), list(map(_turn, earlier)))
        entries = [
            _entry(new[place], n, claim, engine.extractor.version)
            for place, claims in sorted(extraction.claims.items())
            for n, claim in enumerate(claims)
        ]
        vectors = engine.recaller.encode_episodes(new) | _claim_vectors(engine, entries)
        stored, difference = engine.writer.write(user_id, lambda writing: _commit(writing, new, entries, vectors))
        requests = [text for _, text in extraction.forget_requests]
    repeats = [
        Skipped(index=place, reason="already stored") for id_, place in intake.places.items() if id_ not in stored
    ]
    return difference.changes(engine.now(user_id)).model_copy(
        update={
            "episode_ids": [episode.id for episode in new if episode.id in stored],
            "skipped": sorted(intake.skipped + repeats, key=lambda skipped: skipped.index),
            "forget_requests": requests,
        }
    )


def _commit(
    writing: Writing, episodes: list[StoredEpisode], entries: list[Entry], vectors: dict[str, bytes]
) -> tuple[set[str], Difference]:
    raced = {episode.id for episode in writing.tx.episodes(ids=[episode.id for episode in episodes])}
    episodes = [episode for episode in episodes if episode.id not in raced]
    entries = [entry for entry in entries if entry.episode_id not in raced]
    if episodes and (session := episodes[0].session_id):
        first = max((last.position + 1 for last in writing.tx.episodes(session_id=session, last=1)), default=0)
        episodes = [episode.model_copy(update={"position": n}) for n, episode in enumerate(episodes, first)]
    ids = [episode.id for episode in episodes] + [entry.id for entry in entries]
    batch = Batch(
        writing.numbered(episodes), writing.numbered(entries), vectors={i: vectors[i] for i in ids if i in vectors}
    )
    return {episode.id for episode in episodes}, writing.commit(batch)


def add_fact(
    engine: Engine,
    user_id: str,
    triple: tuple[str, str, str],
    valid_from: TimeLike | None,
    valid_to: TimeLike | None,
    observed_at: TimeLike | None,
) -> Changes:
    subject, name, value = (
        checked_text(*pair).strip() for pair in zip(triple, ("subject", "relation", "object"), strict=True)
    )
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
    # A dated fact is the same fact when it is given again, as it is when a file is imported twice.
    basis = (start, end, observed_at and said.timestamp()) if start or end or observed_at else secrets.token_hex()
    return _append(engine, user_id, [claim], make_id("f", user_id, subject, relation.name, value, basis), said)


def update(
    engine: Engine, user_id: str, fact_id: str, text: str, correction: bool, observed_at: TimeLike | None
) -> Changes:
    target, said = fact(engine, user_id, fact_id), _said(engine, user_id, observed_at)
    text = checked_text(text, "text").strip()
    found = engine.extractor.extract([Turn("user", text, said)]).claims.get(0, [])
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
    return _append(engine, user_id, claims, make_id("f", secrets.token_hex()), said)


def fact(engine: Engine, user_id: str, fact_id: str) -> Edge:
    edge = engine.store.reader(user_id).edge_of_claim(checked_text(fact_id, "fact_id"))
    if edge is None:
        raise NotFoundError(f"This user has no fact {fact_id!r}.")
    return edge


def _append(engine: Engine, user_id: str, claims: Sequence[Claim], id_: str, said: datetime) -> Changes:
    recorded = datetime.now(UTC)
    entries = [
        Entry(id=make_id("f", id_, n), observed_at=said, recorded_at=recorded, claim=claim)
        for n, claim in enumerate(claims)
    ]
    vectors = _claim_vectors(engine, entries)

    def work(writing: Writing) -> Difference:
        if writing.tx.entries(ids=[entries[0].id]):
            return Difference()
        return writing.commit(Batch(entries=writing.numbered(entries), vectors=vectors))

    return engine.writer.write(user_id, work).changes(engine.now(user_id))


def _claim_vectors(engine: Engine, entries: Sequence[Entry]) -> dict[str, bytes]:
    """A fact is found by the vector of the claim that gives it its id, up to any `~`."""
    sentences = {
        entry.id: sentence_of(entry.claim, engine.catalogue.entry(entry.claim.relation), entry.speaker or OWNER_NAME)
        for entry in entries
        if entry.claim
    }
    return engine.recaller.encode_sentences(sentences)


def _names_a_value(claim: Claim) -> bool:
    return claim.object is not None and claim.aspect in (Aspect.HOLDS, Aspect.BEGAN)


def _mention(name: str, user_id: str, type_: str = "") -> Mention:
    return SPEAKER if key(name) in (*_OWNER_WORDS, key(user_id)) else Mention(name=name, type=type_)


def _said(engine: Engine, user_id: str, observed_at: TimeLike | None) -> datetime:
    if observed_at is None:
        return engine.now(user_id)
    return parse_moment(observed_at, "observed_at", engine.config.zone(user_id))


def _turn(episode: StoredEpisode) -> Turn:
    return Turn(episode.role, episode.public().text, episode.observed_at, episode.speaker or "")


def _entry(episode: StoredEpisode, n: int, claim: Claim, extractor: str) -> Entry:
    return Entry(
        id=make_id("f", episode.id, n),
        observed_at=episode.observed_at,
        recorded_at=datetime.now(UTC),
        claim=claim,
        episode_id=episode.id,
        session_id=episode.session_id,
        speaker=episode.speaker,
        extractor=extractor,
    )
