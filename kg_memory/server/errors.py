"""One shape for every error: `{"error": {"code": ..., "message": ...}}`."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from kg_memory import InvalidInputError, KGMemoryError, NotFoundError, StoreError
from kg_memory.arguments import storable
from kg_memory.server.schemas import PATTERNS_IN_WORDS

_KINDS = {
    400: ("bad_request", "The request cannot be read, or its Host is not one of this server's names."),
    401: ("unauthorized", "The token is missing, unknown or revoked."),
    403: ("forbidden", "The token may not do this."),
    404: ("not_found", "This user has nothing with that id or name."),
    405: ("method_not_allowed", "The route does not take this method."),
    413: ("too_large", "The body is over the limit."),
    422: ("invalid_input", "A value cannot be used. Nothing was written."),
    500: ("internal_error", "The server failed. Its log says where."),
    502: ("model_failed", "A model could not be loaded or reached, or failed on this input."),
    503: ("store_unavailable", "The store cannot be reached or written."),
}
_STATUSES = {InvalidInputError: 422, NotFoundError: 404, StoreError: 503}
_LONGEST_MESSAGE = 1000  # a message may quote what was sent


class Error(BaseModel):
    code: str = Field(description="For programs. One for each status.", examples=["not_found"])
    message: str = Field(description="For people. Its wording may change.")


class ErrorBody(BaseModel):
    error: Error


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorBody, "description": meaning}
    for status, (_, meaning) in _KINDS.items()
    if status not in (405, 500)
}


def error_response(error: Exception) -> JSONResponse:
    """What an unforeseen error says stays on the server."""
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        status, message = 422, " ".join(map(_fault, error.errors()[:5]))
    elif isinstance(error, KGMemoryError):
        status, message = next((n for kind, n in _STATUSES.items() if isinstance(error, kind)), 502), str(error)
    else:
        status, message = 500, _KINDS[500][1]
    body = ErrorBody(error=Error(code=_KINDS.get(status, _KINDS[400])[0], message=storable(message[:_LONGEST_MESSAGE])))
    return JSONResponse(body.model_dump(), status, headers)


def handle_errors(app: FastAPI, api: APIRouter) -> None:
    async def handler(request: Request, error: Exception) -> JSONResponse:
        response = error_response(error)
        if response.status_code == 405:  # the router names the methods of only the first route with this path
            routes = [route for route in api.routes if isinstance(route, APIRoute)]
            if methods := {m for r in routes if r.path_regex.match(request.scope["path"]) for m in r.methods or ()}:
                response.headers["allow"] = ", ".join(sorted(methods))
        return response

    for kind in (HTTPException, RequestValidationError, KGMemoryError):
        app.add_exception_handler(kind, handler)


def _fault(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}."
    if isinstance(fault.get("input"), bytes):
        return "Send the body with Content-Type: application/json."
    reason = PATTERNS_IN_WORDS.get(fault.get("ctx", {}).get("pattern"), fault["msg"])
    return f"{'.'.join(map(str, fault['loc']))}: {reason}."
