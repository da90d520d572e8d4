"""The outermost layer: safety headers, a log line and metrics for each request. None holds anything that was sent."""

from __future__ import annotations

import logging
import time
import traceback
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg_memory.server.errors import error_response

log = logging.getLogger("kg_memory.server")

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Monitor:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "kg_memory_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "kg_memory_request_seconds", "Time to answer.", ["method", "route"], buckets=_SECONDS, registry=registry
        )
        self._active = Gauge("kg_memory_active_requests", "Requests being answered.", registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            with self._active.track_inprogress():
                await self._app(scope, receive, sending)
        except Exception as error:  # noqa: BLE001 - becomes a 500; left to the web server, its text would be logged
            log_fault(error)
            if not status:
                await error_response(error)(scope, receive, sending)
        finally:
            self._record(scope, status, time.perf_counter() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        route, token = route_pattern(scope), scope.get("state", {}).get("token")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        log.info("%s %s %d %.1fms token=%s", method, route, status, seconds * 1000, token.id if token else "-")


def route_pattern(scope: Scope) -> str:
    """Such as `/v1/facts/{fact_id}`. The path itself may hold anything."""
    return getattr(scope.get("route"), "path", "-")


def log_fault(error: BaseException) -> None:
    """Its type and where it arose. Its message may quote a user's words."""
    log.error("%s\n%s", type(error).__qualname__, "".join(traceback.format_tb(error.__traceback__, -15)).rstrip())
