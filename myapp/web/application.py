"""The ASGI application: the API, probes, metrics and the studio's files in Starlette; all else in Flask-AppBuilder."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from a2wsgi import WSGIMiddleware
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.accounts.actors import Actor, require_admin
from myapp.accounts.providers import load_sign_in_settings
from myapp.accounts.sessions import actor_for_session
from myapp.accounts.tokens import actor_for_token
from myapp.errors import RefusedError, UnauthenticatedError
from myapp.home import Installation
from myapp.leases.status import watch_is_running
from myapp.proxy.addresses import SESSION_COOKIE
from myapp.rest.dialects import NATIVE, Dialect
from myapp.rest.routes import Endpoint
from myapp.rest.sockets import Socket
from myapp.schema import database_problem
from myapp.serving.kubernetes.model_files import model_files_route
from myapp.subjects import subject_modules
from myapp.web.dispatch import route_for
from myapp.web.failures import answer_exception
from myapp.web.gateway_mount import WithGateway
from myapp.web.headers import announcing_closes, with_security_headers
from myapp.web.openapi import openapi_document
from myapp.web.probes import has_metrics_token, verdict
from myapp.web.proxying import WithProxy
from myapp.web.sockets import socket_route_for
from myapp.web.studio import assets_route
from myapp.web.traffic import Traffic

if TYPE_CHECKING:
    from myapp.web.console import Console


def declared_endpoints() -> list[Endpoint]:
    return [endpoint for module in subject_modules("api") for endpoint in module.router.endpoints]


class Web:
    def __init__(self, installation: Installation, endpoints: list[Endpoint]) -> None:
        self._installation = installation
        self._sign_in = load_sign_in_settings()
        self._console: Console | None = None
        self._traffic = Traffic()
        self._console_lock = threading.Lock()
        self._pages: Any = WSGIMiddleware(self._serve_page)
        self._dialects = {NATIVE, *(endpoint.dialect for endpoint in endpoints)}
        document = cache(lambda: openapi_document(endpoints))
        by_path: dict[str, list[Endpoint]] = {}
        for endpoint in sorted(endpoints, key=lambda each: not each.is_busy):
            by_path.setdefault(endpoint.path, []).append(endpoint)
        self.starlette = Starlette(
            routes=[
                Route("/healthz", self._health),
                Route("/livez", _liveness),
                Route("/readyz", self._readiness),
                Route("/metrics", self._metrics),
                assets_route(),
                model_files_route(installation),
                Route("/api/v1/openapi.json", lambda request: JSONResponse(document())),
                *(route_for(path, each, installation, self._authenticate) for path, each in by_path.items()),
                *(
                    socket_route_for(each, installation, self._authenticate)
                    for each in endpoints
                    if each.returns is Socket
                ),
            ],
            exception_handlers=dict.fromkeys(
                (RefusedError, InvalidDocumentError, HTTPException, ClientDisconnect, Exception), self._answer_exception
            ),
        )
        self.starlette.router.default = self._fall_through
        self._mount = WithGateway(with_security_headers(self.starlette), installation)
        everything = WithProxy(self._mount, installation, self._read_session_cookie)
        self.asgi: ASGIApp = self._traffic.measuring(announcing_closes(everything))

    @property
    def console(self) -> "Console":
        """Loaded for the first browser, so that the API is ready sooner and scripts never pay for it."""
        with self._console_lock:
            if self._console is None:
                from myapp.web.console import Console

                self._console = Console(self._installation, self._sign_in)
            return self._console

    def _dialect_at(self, path: str) -> Dialect | None:
        return next((dialect for dialect in self._dialects if dialect.covers(path)), None)

    async def _answer_exception(self, request: Request, error: Exception) -> Response:
        return answer_exception(self._dialect_at(request.scope["path"]) or NATIVE, request, error)

    async def _fall_through(self, scope: Scope, receive: Receive, send: Send) -> None:
        # This also hides Flask-AppBuilder's own /api routes, whose JWTs would be a second way in.
        if scope["type"] == "http" and self._dialect_at(scope["path"]):
            raise HTTPException(404)
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        await self._pages(scope, receive, send)

    def _serve_page(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        environ["wsgi.input_terminated"] = True  # or a chunked body would arrive empty
        return self.console.wsgi(environ, start_response)

    def _read_session_cookie(self, cookie: str) -> str | None:
        return self.console.session_key("GET", Headers({"cookie": f"{SESSION_COOKIE}={cookie}"}))

    def _authenticate(self, request: Request) -> Actor:
        if "authorization" in request.headers:
            scheme, _, secret = request.headers["authorization"].partition(" ")
            if not secret and (self._dialect_at(request.scope["path"]) or NATIVE).takes_bare_tokens:
                scheme, secret = "bearer", scheme
            with self._installation.database.read() as session:
                actor = actor_for_token(session, secret.strip()) if scheme.lower() == "bearer" else None
            if actor is None:
                raise UnauthenticatedError(
                    "The token is unknown, expired or revoked. `cubeyard token` makes a new one."
                )
            return actor
        if request.cookies and (key := self.console.session_key(request.method, request.headers)):
            with self._installation.database.read() as session:
                if actor := actor_for_session(session, key):
                    return actor
        raise UnauthenticatedError("Sign in, or send `Authorization: Bearer TOKEN`. `cubeyard token` makes a token.")

    def _health(self, request: Request) -> Response:
        cause = database_problem(self._installation.database, exact=True)
        if not cause and not watch_is_running(self._installation):
            cause = "`watch` is not running, so no run would start. Start it with `cubeyard up` or `cubeyard watch`."
        return verdict(cause)

    def _readiness(self, request: Request) -> Response:
        return verdict(database_problem(self._installation.database))

    def _metrics(self, request: Request) -> Response:
        if not has_metrics_token(self._installation.settings, request):
            require_admin(self._authenticate(request), "read the metrics")
        from myapp.web.metrics import metrics_response

        return metrics_response(self._installation, self._traffic, self._mount)


async def _liveness(request: Request) -> Response:
    return verdict(None)
