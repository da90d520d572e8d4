"""The commands that look after a store: its queue, its tidiness and its soundness."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

from kg_memory import InvalidInputError, NotFoundError, Reflection, StoreError
from kg_memory.cli.common import Db, Json, Neo4j, Today, command, open_memory
from kg_memory.cli.output import print_json, say
from kg_memory.cli.render import print_changes

Only = Annotated[
    str | None, Option("--user", "-u", envvar="KG_MEMORY_USER", metavar="ID", help="One user, instead of all.")
]


@command("Maintain")
def reflect(
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be merged, and change nothing.")] = False,
    every: Annotated[float | None, Option(metavar="HOURS", help="Keep running, this often.")] = None,
    at: Today = None,
    user: Only = None,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Merge what is surely the same, and list what needs a person."""
    if every is not None and not 0 < every <= 24 * 366:
        raise InvalidInputError("--every must be a number of hours above 0, and at most a year.")
    with open_memory(db, neo4j) as memory:
        while True:
            try:
                result = memory.reflect(user, dry_run=dry_run, ref_date=at)
                print_json(result) if json else _print_reflection(result, dry_run)
            except StoreError as error:
                if every is None:
                    raise
                say(f"Error: {error} The next run will try again.", stderr=True)
            if every is None:
                return
            time.sleep(every * 3600)


@command("Maintain")
def check(user: Only = None, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """Compare the stored facts with the claims. Exits with 1 if they differ."""
    with open_memory(db, neo4j) as memory:
        faults = memory.check(user)
    if json:
        print_json(faults)
    else:
        for fault in faults:
            say(f"{fault.user_id}: {fault.text}")
        say("`kg-memory rebuild` mends these." if faults else "The stored facts match the claims.")
    raise typer.Exit(1 if faults else 0)


@command("Maintain")
def rebuild(
    extract: Annotated[bool, Option("--extract", help="First read the stored messages again.")] = False,
    user: Only = None,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Compute the facts again from the claims."""
    with open_memory(db, neo4j) as memory:
        changes = memory.rebuild(user, extract=extract)
    (print_json if json else print_changes)(changes)


@command("Maintain")
def jobs(user: Only = None, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """List the messages that await extraction, or whose extraction failed."""
    with open_memory(db, neo4j) as memory:
        found = memory.jobs(user)
    if json:
        print_json(found)
        return
    for job in found:
        say(f"{job.id}  {job.user_id}  {job.state}  {len(job.episode_ids)} messages  {job.error}".rstrip())
    if not found:
        say("No job is pending, and none has failed.")


@command("Maintain")
def retry(
    job_id: Annotated[str | None, Argument(help="One job, instead of all that are listed.")] = None,
    user: Only = None,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Extract the messages of failed and pending jobs now."""
    with open_memory(db, neo4j) as memory:
        found, done = [job for job in memory.jobs(user) if job_id in (None, job.id)], []
        if job_id is not None and not found:
            raise NotFoundError(f"No job {job_id!r} is pending or has failed.")
        for job in found:
            with suppress(NotFoundError):  # the queue got there first
                done.append(memory.retry(job.id, job.user_id))
                if not json:
                    print_changes(done[-1])
    print_json(done) if json else say(f"Jobs done: {len(found)}.")


def _print_reflection(result: Reflection, dry_run: bool) -> None:
    for finding in result.merged:
        say(f"{finding.user_id}: {'would merge' if dry_run else 'merged'}: {finding.text}")
    for finding in result.review:
        say(f"{finding.user_id}: {finding.kind.replace('_', ' ')}: {finding.text} [{' '.join(finding.ids)}]")
    if result.undo_id:
        say(f"To take a user's merges back: kg-memory undo {result.undo_id} --user ID")
    if not (result.merged or result.review):
        say("Nothing to merge, and nothing to review.")
