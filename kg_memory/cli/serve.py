"""The command that serves the graph browser, REST and MCP."""

from __future__ import annotations

import logging
import signal
import threading
import webbrowser
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated

from typer import Option

from kg_memory import Memory
from kg_memory.arguments import checked_user
from kg_memory.cli.common import DEFAULT_USER, Db, Neo4j, User, command, open_memory
from kg_memory.cli.output import say

DEFAULT_PORT = 8765

Host = Annotated[str, Option("--host", metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every interface.")]
Port = Annotated[int, Option("--port", min=0, max=65535, metavar="PORT", help="The port. 0 is any free one.")]
Open = Annotated[bool, Option("--open/--no-open", help="Open the page in a web browser.")]
AllowHost = Annotated[
    list[str] | None,
    Option("--allow-host", envvar="KG_MEMORY_ALLOW_HOST", metavar="NAME", help="A name to answer to. Repeat for more."),
]


@command("Serve")
def serve(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    allow_host: AllowHost = None,
    open_page: Open = True,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
) -> None:
    """Serve the graph browser, the REST API and MCP, and print a link that signs you in."""
    log_to_stderr(logging.INFO)
    with open_memory(db, neo4j) as memory:
        serve_memory(memory, user, host=host, port=port, allowed_hosts=allow_host or (), open_page=open_page)


def serve_memory(
    memory: Memory,
    user: str,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    allowed_hosts: Collection[str] = (),
    open_page: bool = True,
) -> None:
    """Returns on Ctrl+C or SIGTERM, so that the caller can close the memory."""
    from kg_memory.server.running import Server

    checked_user(user)
    server = Server(memory, host, port, allowed_hosts)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        say(f"Serving on {server.url} (REST at /v1, MCP at /mcp). Ctrl+C stops it.")
        if server.on_loopback:
            link = server.sign_in_link(user)
            say(f"This link signs you in as {user} until then:\n\n  {link}\n")
            if open_page:
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        else:  # a shared server's output ends up in shared logs
            say("To sign in, run `kg-memory create-token --user ID` and open /#token=TOKEN.")
        server.run()


def log_to_stderr(level: int) -> None:
    """Other libraries log only warnings: below that, some quote what they were sent."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("kg_memory.server").setLevel(level)
