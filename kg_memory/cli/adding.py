"""The commands that tell the memory something."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from kg_memory.arguments import checked_text
from kg_memory.cli.common import DEFAULT_USER, At, Db, Json, Neo4j, Speaker, User, command, open_memory, time_option
from kg_memory.cli.output import print_json
from kg_memory.cli.render import print_changes

From = Annotated[str | None, time_option("--from", "When it began: 2019, 2019-03 or a day.")]
To = Annotated[str | None, time_option("--to", "When it ended.")]


@command("Write")
def add(
    message: Annotated[str, Argument(help="What was said.")],
    at: At = None,
    role: Annotated[str, Option("--role", metavar="ROLE", help="Who said it: user or assistant.")] = "user",
    speaker: Speaker = None,
    session: Annotated[str | None, Option(metavar="ID", help="The conversation that it belongs to.")] = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Store a message, and show the facts that it changed."""
    said = {"role": role, "content": checked_text(message, "The message"), "name": speaker}
    with open_memory(db, neo4j) as memory:
        changes = memory.add(said, user_id=user, observed_at=at, session_id=session)
    (print_json if json else print_changes)(changes)


@command("Write")
def add_fact(
    subject: Annotated[str, Argument(help='Who or what it is about. "me" is the user.')],
    relation: Annotated[str, Argument(help="Such as lives_in, or any words of your own.")],
    object: Annotated[str, Argument(help="The value.")],
    valid_from: From = None,
    valid_to: To = None,
    at: At = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Store one fact exactly as given."""
    with open_memory(db, neo4j) as memory:
        changes = memory.add_fact(
            subject, relation, object, user_id=user, valid_from=valid_from, valid_to=valid_to, observed_at=at
        )
    (print_json if json else print_changes)(changes)
