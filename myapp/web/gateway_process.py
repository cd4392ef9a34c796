"""The gateway as a process of its own, with probes and metrics and nothing else of the platform."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from myapp.home import Installation
from myapp.web.gateway_mount import WithGateway
from myapp.web.probes import has_metrics_token, verdict
from myapp.web.running import run_server


def serve_gateway(installation: Installation, listener: socket.socket, drain_seconds: int) -> None:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        mount.load()
        yield

    async def liveness(request: Request) -> Response:
        return verdict(None if mount.load().is_alive else "Its background jobs have ended. Its log has the cause.")

    async def readiness(request: Request) -> Response:
        """It stays ready while the database is away, since it serves from memory."""
        return verdict(None if mount.load().directory.is_loaded else "It has not yet read its routes.")

    async def metrics(request: Request) -> Response:
        if not has_metrics_token(installation.settings, request):
            refusal = {"error": "Send CUBEYARD_METRICS_TOKEN as `Authorization: Bearer TOKEN`."}
            return JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})
        from myapp.serving.gateway.metrics import gateway_families
        from myapp.web.exposition import exposition

        return exposition(gateway_families(mount.load().directory))

    routes = [Route("/livez", liveness), Route("/readyz", readiness), Route("/metrics", metrics)]
    mount = WithGateway(Starlette(routes=routes, lifespan=lifespan), installation)
    run_server(mount, installation, listener, drain_seconds, closing_seconds=3)
