"""The command that an MCP client launches."""

from __future__ import annotations

import logging
from contextlib import suppress

from kg_memory.cli.common import DEFAULT_USER, Db, Neo4j, User, command, open_memory
from kg_memory.cli.serve import log_to_stderr


@command("Serve")
def mcp(user: User = DEFAULT_USER, db: Db = None, neo4j: Neo4j = None) -> None:
    """Serve one user's memory to an MCP client, on standard input and output."""
    from kg_memory.server.mcp_server import for_one_user

    log_to_stderr(logging.WARNING)
    with open_memory(db, neo4j) as memory, suppress(KeyboardInterrupt):
        for_one_user(memory, user).run("stdio")
