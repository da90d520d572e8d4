"""The commands that read. Each is the `Memory` method of the same name, but `facts` and `timeline` are `get_all`."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from typer import Argument, Option

from kg_ingest.periods import parse_moment, wall
from kg_memory import Episode, Fact
from kg_memory.cli.bars import print_timelines
from kg_memory.cli.common import (
    DEFAULT_USER,
    AsOf,
    Db,
    Json,
    KnownAt,
    Neo4j,
    Speaker,
    Today,
    User,
    command,
    open_memory,
)
from kg_memory.cli.output import hanging, print_json, say, text
from kg_memory.cli.render import print_answer, print_facts, when

Query = Annotated[str, Argument(help="A question, a message or a few words.")]
Subject = Annotated[str | None, Option(metavar="NAME", help='Only the facts about this one. "me" is the user.')]
Relation = Annotated[str | None, Option(metavar="NAME", help="Only this relation, such as lives_in.")]


@command("Read")
def ask(
    question: Annotated[str, Argument(help='Such as "Where did I live before Paris?"')],
    at: Today = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Answer a question, and cite the facts."""
    with open_memory(db, neo4j) as memory:
        answer = memory.ask(question, user_id=user, ref_date=at, as_of=as_of, known_at=known_at, speaker=speaker)
    (print_json if json else print_answer)(answer)


@command("Read")
def recall(
    query: Query,
    budget: Annotated[int, Option(metavar="TOKENS", help="The most that the block may hold.")] = 600,
    at: Today = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Print the dated block that would go into a prompt."""
    with open_memory(db, neo4j) as memory:
        recalled = memory.recall(
            query, user_id=user, budget_tokens=budget, ref_date=at, as_of=as_of, known_at=known_at, speaker=speaker
        )
    if json:
        print_json(recalled)
    elif recalled.block:
        say(recalled.block)
    else:
        _nothing("Nothing recalled", user)


@command("Read")
def search(
    query: Query,
    limit: Annotated[int, Option(metavar="N", help="The most results to show.")] = 10,
    at: Today = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Find facts and messages, best first."""
    with open_memory(db, neo4j) as memory:
        rows = memory.search(
            query, user_id=user, limit=limit, ref_date=at, as_of=as_of, known_at=known_at, speaker=speaker
        )
    if json:
        print_json(rows)
    elif rows:
        hanging((text(f"{row.score:.2f} {row.type:7}", "dim"), text(_dated(row.record))) for row in rows)
    else:
        _nothing("Nothing found", user)


@command("Read")
def facts(
    history: Annotated[bool, Option("--history", help="Also what is over, planned or retracted.")] = False,
    hidden: Annotated[bool, Option("--hidden", help="Also what has been hidden.")] = False,
    ids: Annotated[bool, Option("--ids", help="Show each fact's id.")] = False,
    subject: Subject = None,
    relation: Relation = None,
    at: Today = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """List what holds now."""
    with open_memory(db, neo4j) as memory:
        found = memory.get_all(
            user, subject=subject, relation=relation, history=history, hidden=hidden,
            ref_date=at, as_of=as_of, known_at=known_at, speaker=speaker,
        )  # fmt: skip
    if json:
        print_json(found)
    elif found:
        print_facts(found, ids=ids)
    else:
        _nothing("No facts", user)


@command("Read")
def timeline(
    subject: Subject = None,
    relation: Relation = None,
    at: Today = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Draw every fact, past and planned, as a bar in time."""
    with open_memory(db, neo4j) as memory:
        today = at or datetime.now(memory.config.zone(user))
        found = memory.get_all(
            user, subject=subject, relation=relation, history=True, ref_date=today, known_at=known_at, speaker=speaker
        )
    if json:
        print_json(found)
    elif found:
        print_timelines(found, wall(parse_moment(today, "--at", last=True)))
    else:
        _nothing("No facts", user)


@command("Read")
def profile(
    at: Today = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    speaker: Speaker = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Print what an assistant should always know."""
    with open_memory(db, neo4j) as memory:
        words = memory.profile(user, ref_date=at, as_of=as_of, known_at=known_at, speaker=speaker)
    if json:
        print_json(words)
    elif words:
        say(words)
    else:
        _nothing("No profile", user)


@command("Read")
def episodes(
    session: Annotated[str | None, Option(metavar="ID", help="Only this conversation.")] = None,
    ids: Annotated[bool, Option("--ids", help="Show each message's id.")] = False,
    known_at: KnownAt = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """List the stored messages, oldest first."""
    with open_memory(db, neo4j) as memory:
        found = memory.episodes(user, session_id=session, known_at=known_at)
    if json:
        print_json(found)
    elif found:
        leads = (f"{episode.id + ' ' if ids else ''}{episode.observed_at:%Y-%m-%d %H:%M}" for episode in found)
        hanging((text(lead, "dim"), text(_spoken(episode))) for lead, episode in zip(leads, found, strict=True))
    else:
        _nothing("No messages", user)


@command("Read")
def stats(
    user: Annotated[
        str | None,
        Option("--user", "-u", envvar="KG_MEMORY_USER", metavar="ID", help="One user, instead of the whole store."),
    ] = None,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Count what is stored."""
    with open_memory(db, neo4j) as memory:
        counted = memory.stats(user)
    if json:
        print_json(counted)
        return
    counts = counted.model_dump(exclude={"usage"}) | counted.usage
    width = max(map(len, counts))
    for name, count in counts.items():
        say(f"{name.replace('_', ' '):{width}} {count:>9,}")


def _spoken(episode: Episode) -> str:
    return f"{episode.speaker or episode.role}: {episode.text}"


def _dated(record: Fact | Episode) -> str:
    if isinstance(record, Episode):
        return f"{_spoken(record)} (said {record.observed_at.date()})"
    return f"{record.text} ({when(record)})" if when(record) else record.text


def _nothing(what: str, user: str) -> None:
    """The usual cause is a forgotten --user, so this names the user. It is no result, so it stays out of a pipe."""
    say(f"{what} for the user {user!r}.", "dim", stderr=True)
