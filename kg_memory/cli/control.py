"""The commands by which a user corrects, hides and erases. Each takes an id, or words that pick one out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

from kg_ingest.words import stems
from kg_memory import Episode, Fact, InvalidInputError, Memory, NotFoundError
from kg_memory.arguments import checked_text
from kg_memory.cli.common import DEFAULT_USER, At, Db, Json, Neo4j, User, command, open_memory
from kg_memory.cli.output import print_json, say
from kg_memory.cli.render import print_changes, print_facts, when
from kg_memory.traces import FILLERS

Which = Annotated[str, Argument(metavar="FACT", help="A fact's id, or words that only it has.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]

_NEAREST = 5


@command("Control")
def update(
    fact: Which,
    text: Annotated[str, Argument(help="What holds instead.")],
    correction: Annotated[bool, Option("--correction", help="The fact was never true.")] = False,
    at: At = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Close a fact, or retract it, and learn the text in its place."""
    with open_memory(db, neo4j) as memory:
        id_ = _one(fact, memory.get_all(user, history=True))
        changes = memory.update(id_, text, user, correction=correction, observed_at=at)
    (print_json if json else print_changes)(changes)


@command("Control")
def hide(fact: Which, user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """Stop using a fact until it is restored."""
    with open_memory(db, neo4j) as memory:
        changes = memory.hide(_one(fact, memory.get_all(user, history=True)), user)
    (print_json if json else print_changes)(changes)


@command("Control")
def restore(fact: Which, user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """Use a hidden fact again."""
    with open_memory(db, neo4j) as memory:
        hidden = [each for each in memory.get_all(user, history=True, hidden=True) if each.hidden]
        changes = memory.restore(_one(fact, hidden), user)
    (print_json if json else print_changes)(changes)


@command("Control")
def forget(
    phrase: Annotated[str, Argument(help="Words of what to erase, or the id of a fact or a message.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Erase all that has every word, without asking.")] = False,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Erase facts and messages for good. It shows the matches, and asks first."""
    checked_text(phrase, "The phrase")
    with open_memory(db, neo4j) as memory:
        found = _erasable(memory, user, phrase)
        if not found and not yes:
            found = [row.record for row in memory.search(phrase, user_id=user, limit=_NEAREST)]
            say("Nothing has all those words." + (" These are the nearest:" if found else ""), stderr=True)
        if not found:
            raise NotFoundError(f"Nothing of user {user!r} matches {phrase!r}.")
        for number, record in enumerate(found, 1):
            say(f"{number:3}. {_line(record)}", stderr=json)
        chosen = found if yes else _choose(found)
        for record in chosen:
            with suppress(NotFoundError):  # it went with one before it
                memory.forget(record.id, user)
    if json:
        print_json({"erased": [record.id for record in chosen]})
    else:
        say(f"Erased {len(chosen)}." if chosen else "Nothing was erased.")


@command("Control")
def delete_user(
    user: Annotated[str, Argument(help="Whose memory to erase.")], yes: Yes = False, db: Db = None, neo4j: Neo4j = None
) -> None:
    """Erase everything about one user, for good."""
    with open_memory(db, neo4j) as memory:
        stats = memory.stats(user)
        if not stats.users:
            raise NotFoundError(f"The store has no user {user!r}.")
        if not yes:
            typer.confirm(f"Erase {stats.facts} facts and {stats.episodes} messages of {user!r}?", abort=True, err=True)
        memory.delete_user(user)
    say("Erased.")


@command("Control")
def merge_entities(
    keep: Annotated[str, Argument(help="The name or id of the entity to keep.")],
    other: Annotated[str, Argument(help="The one that is the same as it.")],
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Make two entities one."""
    with open_memory(db, neo4j) as memory:
        changes = memory.merge_entities(keep, other, user)
    if json:
        print_json(changes)
    else:
        say(f"Merged. To take it back: kg-memory undo {changes.undo_id}")


@command("Control")
def undo(
    undo_id: Annotated[str, Argument(help="The id that merge-entities or reflect printed.")],
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Take back a merge."""
    with open_memory(db, neo4j) as memory:
        changes = memory.undo(undo_id, user)
    print_json(changes) if json else say("Undone.")


@command("Control")
def proposals(user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """List the facts that await approval."""
    with open_memory(db, neo4j) as memory:
        facts = memory.proposals(user)
    if json:
        print_json(facts)
    else:
        print_facts(facts, ids=True) if facts else say("Nothing awaits approval.")


@command("Control")
def approve(
    fact: Annotated[str | None, Argument(help="A proposed fact's id, or words that only it has.")] = None,
    everything: Annotated[bool, Option("--all", help="Every proposed fact.")] = False,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Let a proposed fact count. To reject one, forget it."""
    if (fact is None) != everything:
        raise InvalidInputError("Name one fact, or give --all.")
    with open_memory(db, neo4j) as memory:
        changes = memory.approve_all(user) if fact is None else memory.approve(_one(fact, memory.proposals(user)), user)
    (print_json if json else print_changes)(changes)


@command("Control")
def pause(user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None) -> None:
    """Store nothing new for a user, and recall nothing."""
    with open_memory(db, neo4j) as memory:
        memory.pause(user)
    say("Paused.")


@command("Control")
def resume(user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None) -> None:
    """End a pause."""
    with open_memory(db, neo4j) as memory:
        memory.resume(user)
    say("Resumed.")


def _has(record: Fact | Episode, phrase: str) -> bool:
    wanted = set(stems(phrase)) - FILLERS
    return record.id == phrase or bool(wanted and wanted <= set(stems(record.text)))


def _one(phrase: str, facts: Sequence[Fact]) -> str:
    """Words that match nothing are passed on as an id, since a fact may have several."""
    found = [fact for fact in facts if _has(fact, phrase)]
    if len(found) > 1:
        listed = "; ".join(f"{fact.id} {fact.text}" for fact in found[:_NEAREST])
        raise InvalidInputError(f"{len(found)} facts match {phrase!r}. Give more words, or an id: {listed}")
    return found[0].id if found else phrase


def _erasable(memory: Memory, user: str, phrase: str) -> list[Fact | Episode]:
    """A message is listed only if no listed fact comes from it: erasing it would take its other facts too."""
    known = {fact.id: fact for fact in memory.proposals(user) + memory.get_all(user, history=True, hidden=True)}
    facts = [fact for fact in known.values() if _has(fact, phrase)]
    sources = {id_ for fact in facts for id_ in fact.sources}
    return [
        *facts,
        *(episode for episode in memory.episodes(user) if _has(episode, phrase) and episode.id not in sources),
    ]


def _line(record: Fact | Episode) -> str:
    if isinstance(record, Fact):
        return f"fact     {record.text}" + (f" ({when(record)})" if when(record) else "")
    return f"message  {' '.join(record.text.split())[:200]} ({record.observed_at.date()}; with all its facts)"


def _choose(found: Sequence[Fact | Episode]) -> list[Fact | Episode]:
    if len(found) == 1:
        return list(found) if typer.confirm("Erase it for good?", err=True) else []
    reply = typer.prompt("Erase which, for good? Numbers, all or none", default="none", err=True).strip().lower()
    if reply in ("all", "none", "no", "n"):
        return list(found) if reply == "all" else []
    numbered = {str(number): record for number, record in enumerate(found, 1)}
    picked = dict.fromkeys(reply.replace(",", " ").split())
    if not picked.keys() <= numbered.keys():
        raise InvalidInputError(f"Answer with numbers from 1 to {len(found)}, all or none. Nothing was erased.")
    return [numbered[number] for number in picked]
