"""The commands that make and revoke the server's tokens, and show what administrators did with theirs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from kg_memory import InvalidInputError
from kg_memory.cli.common import Db, Json, Neo4j, command, open_memory
from kg_memory.cli.output import console, print_json, say, table, text
from kg_memory.server.tokens import Role, Tokens


@command("Serve")
def create_token(
    # No default user, and none from the environment: whom a token reaches is always said.
    user: Annotated[str | None, Option("--user", "-u", metavar="ID", help="Reach this user only.")] = None,
    application: Annotated[bool, Option("--application", help="Reach whichever user a call names.")] = False,
    admin: Annotated[bool, Option("--admin", help="The same, with a reason and an audit record.")] = False,
    name: Annotated[str, Option("--name", metavar="NAME", help="Who or what will hold it.")] = "",
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Make a token for the server. It is printed once, and only its hash is kept."""
    if [user is not None, application, admin].count(True) != 1:
        raise InvalidInputError("Give one of --user ID, --application and --admin.")
    role: Role = "admin" if admin else "application" if application else "user"
    with open_memory(db, neo4j) as memory:
        secret, token = Tokens(memory).create(role, user, name)
    if json:
        print_json({"token": secret, **dict(token)})
    else:
        say(secret)
        say(f"Keep it now: it cannot be shown again. To end it: kg-memory revoke-token {token.id}", "dim", stderr=True)


@command("Serve")
def tokens(db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """List the server's tokens."""
    with open_memory(db, neo4j) as memory:
        found = Tokens(memory).all()
    if json:
        print_json(found)
        return
    rows = [(t.id, t.role, t.user_id or "", t.name, f"{t.created_at:%Y-%m-%d}") for t in found]
    _print_table(("id", "role", "user", "name", "made"), rows, "No tokens. `kg-memory create-token` makes one.")


@command("Serve")
def revoke_token(
    token: Annotated[str, Argument(help="Its id, or the token itself.")],
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """End a token at once, on every server of this store."""
    with open_memory(db, neo4j) as memory:
        revoked = Tokens(memory).revoke(token)
    if json:
        print_json(revoked)
    else:
        say(f"Revoked {revoked.id}.")


@command("Serve")
def audit(
    user: Annotated[str | None, Option("--user", "-u", metavar="ID", help="Only this user's memory.")] = None,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Show which administrator reached whose memory, and why."""
    with open_memory(db, neo4j) as memory:
        found = Tokens(memory).audit_trail(user)
    if json:
        print_json(found)
        return
    rows = [
        (f"{r.at:%Y-%m-%d %H:%M:%S}", f"{r.token_name} ({r.token_id})", r.user_id, r.action, r.reason) for r in found
    ]
    _print_table(("when (UTC)", "who", "whose", "what", "why"), rows, "No administrator's call is on record.")


def _print_table(headers: tuple[str, ...], rows: Sequence[tuple[str, ...]], if_empty: str) -> None:
    if not rows:
        say(if_empty)
        return
    grid = table(*headers)
    for row in rows:
        grid.add_row(*map(text, row))
    console().print(grid)
