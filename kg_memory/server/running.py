"""Listening on a port: until interrupted, or for the length of a `with` block."""

from __future__ import annotations

import ipaddress
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Self

import uvicorn

from kg_memory import InvalidInputError, KGMemoryError, Memory
from kg_memory.server.app import create_app
from kg_memory.server.gate import host_name
from kg_memory.server.tokens import Tokens


class Server:
    """Takes its port at once, so that `url` is known and a caller that comes early waits. Port 0 is any free one."""

    def __init__(
        self, memory: Memory, host: str = "127.0.0.1", port: int = 0, allowed_hosts: Collection[str] = ()
    ) -> None:
        for name in allowed_hosts:
            if not host_name(name) or "*" in name:
                raise InvalidInputError(f"{name!r} is not a host name. Give one such as memory.example.com.")
        self._tokens = Tokens(memory)
        app = create_app(memory, allowed_hosts=[host, *allowed_hosts], tokens=self._tokens)
        # The web server's own access log would hold each URL, with the names and reasons in it.
        config = uvicorn.Config(
            app, access_log=False, log_config=None, server_header=False, ws="none", timeout_graceful_shutdown=30
        )
        self._server = uvicorn.Server(config)
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        self.on_loopback = ipaddress.ip_address(address).is_loopback
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    def sign_in_link(self, user_id: str) -> str:
        """A browser sends no fragment, so the token in it reaches no log. It ends with this server."""
        return f"{self.url}/#token={self._tokens.sign_in(user_id)}"

    def run(self) -> None:
        """Serve until a signal, and finish the requests under way."""
        with self._socket:
            self._server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator[Self]:
        thread = threading.Thread(target=self.run, name="kg-memory-server", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise KGMemoryError(f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port.") from error
    # Connections inherit this. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
