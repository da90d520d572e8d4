"""What every request passes before it is routed or its body is read: the host, then the token, then the size."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg_memory import StoreError
from kg_memory.server.errors import error_response
from kg_memory.server.tokens import Token, Tokens

MAX_BODY_BYTES = 2**20

# Whatever is not listed here needs a token, so that a new route cannot be left open by mistake.
_OPEN_PATHS = ("/", "/favicon.ico", "/healthz", "/metrics", "/openapi.json")
_OPEN_FOLDER = "/static/"


class Gate:
    """Leaves the caller's `Token` in the request's state."""

    def __init__(self, app: ASGIApp, tokens: Tokens, hosts: Collection[str]) -> None:
        self._app, self._tokens = app, tokens
        self._hosts = {host_name(host) for host in hosts} - {""}
        self._threads = CapacityLimiter(16)  # its own, so that callers with no token hold up no one's work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_host(headers)
            if scope["path"] not in _OPEN_PATHS and not scope["path"].startswith(_OPEN_FOLDER):
                scope.setdefault("state", {})["token"] = await self._token(headers)
                self._check_origin(headers)
            _check_size(int(headers.get("content-length", 0)))
        except (HTTPException, StoreError) as error:
            # The caller may be anyone, so the store's own message, which says where it is, is not for them.
            shown = error if isinstance(error, HTTPException) else StoreError("The store cannot be reached.")
            return await error_response(shown)(scope, receive, send)
        return await self._app(scope, _counted(receive), send)

    def _check_host(self, headers: Headers) -> None:
        """A page on another site can point its own name at this server. It cannot do that with an address."""
        host = host_name(headers.get("host", ""))
        if host != "localhost" and host not in self._hosts and not _is_address(host):
            raise HTTPException(400, "This server does not answer to that Host. Name it with --allow-host.")

    def _check_origin(self, headers: Headers) -> None:
        if (origin := headers.get("origin")) is None:
            return
        site = origin.partition("://")[2]
        if site != headers["host"] and host_name(site) not in self._hosts:
            raise HTTPException(403, "Pages of other sites may not call this server.")

    async def _token(self, headers: Headers) -> Token:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            message = "Send a token as `Authorization: Bearer TOKEN`. `kg-memory create-token` makes one."
        elif token := await to_thread.run_sync(self._tokens.find, secret.strip(), limiter=self._threads):
            return token
        else:
            message = "This token is unknown, or has been revoked."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def host_name(authority: str) -> str:
    """Without its port, in lower case. Empty for anything that is not a host with an optional port."""
    try:
        parts = urlsplit("//" + authority)
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == authority and "@" not in authority else ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"A body may have at most {MAX_BODY_BYTES:,} bytes. Send it in several requests.")


def _counted(receive: Receive) -> Receive:
    """A chunked body declares no length, so it is cut off as it passes the limit."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size)
        return message

    return counted
