"""The web application: REST, MCP and the graph browser, behind one gate."""

from __future__ import annotations

from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from kg_memory import Memory, StoreError
from kg_memory.server import browse, rest
from kg_memory.server.errors import handle_errors
from kg_memory.server.gate import Gate
from kg_memory.server.mcp_server import HttpEndpoint
from kg_memory.server.monitor import Monitor
from kg_memory.server.tokens import Tokens

_STATIC = Path(__file__).parent / "static"


def create_app(memory: Memory, *, allowed_hosts: Collection[str] = (), tokens: Tokens | None = None) -> FastAPI:
    """It answers to `localhost`, to addresses and to `allowed_hosts`. The caller closes the memory."""
    mcp = HttpEndpoint(memory)
    app = FastAPI(
        lifespan=lambda _: mcp.manager.run(),
        title="kg_memory",
        summary="A memory for AI assistants that knows when things were true.",
        version=version("temporal-kg-memory"),
        docs_url=None,  # both of FastAPI's viewers load scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},  # these hold content
    )
    app.state.memory, app.state.tokens = memory, tokens or Tokens(memory)
    registry = CollectorRegistry()
    probes = CapacityLimiter(2)  # a server whose threads all wait for a slow model is still healthy
    handle_errors(app, rest.router)
    app.add_middleware(Gate, tokens=app.state.tokens, hosts=allowed_hosts)
    app.add_middleware(Monitor, registry=registry)
    app.include_router(rest.router)
    app.include_router(browse.router, include_in_schema=False)
    app.add_route("/mcp", mcp, methods=["POST"])  # type: ignore[arg-type]
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/healthz", include_in_schema=False)
    async def health() -> dict[str, str]:
        try:
            await to_thread.run_sync(app.state.tokens.find, "", limiter=probes)  # the cheapest read of the store
        except StoreError:
            raise StoreError("The store cannot be reached.") from None
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app
