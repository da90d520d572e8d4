"""What a route depends on: the memory, the caller's token, and the one user whom this call may reach."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from fastapi.dependencies.utils import get_flat_params
from starlette.concurrency import run_in_threadpool

from kg_memory import InvalidInputError, Memory
from kg_memory.arguments import checked_text, checked_user
from kg_memory.server.monitor import route_pattern
from kg_memory.server.tokens import Token

Named = Annotated[
    str | None,
    Query(min_length=1, description="Whose memory. A user's token needs none; every other token must give it."),
]
Reason = Annotated[
    str | None,
    Query(min_length=1, max_length=500, description="Why. An administrator must give it, for the audit trail."),
]


def user_for(token: Token, named: str | None) -> str:
    if token.user_id is not None:
        if named not in (None, token.user_id):
            raise HTTPException(403, "This token reaches its own user only.")
        return token.user_id
    if named is None:
        raise InvalidInputError("This token has no user of its own. Add ?user_id=ID to the URL.")
    return checked_user(named)


# These are coroutines because FastAPI would hand each plain function to a thread.
async def _memory(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory


async def _token(request: Request) -> Token:
    token: Token = request.state.token
    return token


async def reached_user(request: Request, user_id: Named = None, reason: Reason = None) -> str:
    """An administrator's call is recorded before it runs, so one that cannot be recorded does not run."""
    token = await _token(request)
    user = user_for(token, user_id)
    if token.role == "admin":
        if reason is None or not reason.strip():
            raise HTTPException(403, "An administrator must say why. Add &reason=... to the URL; it is recorded.")
        action = f"{request.method} {route_pattern(request.scope)}"
        await run_in_threadpool(request.app.state.tokens.audit, token, user, action, checked_text(reason, "reason"))
    return user


async def known_parameters(request: Request) -> None:
    """Ignoring a misspelt or repeated parameter could reach another user or another time than the one meant."""
    route, query = request.scope["route"], request.query_params
    known = {field.alias for field in get_flat_params(route.dependant)} - set(request.path_params) if query else set()
    for name in query:
        if name not in known:
            raise InvalidInputError(
                f"This URL takes no parameter {name!r}. It takes: {', '.join(sorted(known)) or 'none'}."
            )
        if len(query.getlist(name)) > 1:
            raise InvalidInputError(f"{name} is given more than once.")


TheMemory = Annotated[Memory, Depends(_memory)]
TheToken = Annotated[Token, Depends(_token)]
TheUser = Annotated[str, Depends(reached_user)]
