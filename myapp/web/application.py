"""The ASGI application: the API, /healthz and the studio's files in Starlette, and all else in Flask-AppBuilder."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from a2wsgi import WSGIMiddleware
from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.accounts.actors import Actor
from myapp.accounts.providers import load_sign_in_settings
from myapp.accounts.sessions import actor_for_session
from myapp.accounts.tokens import actor_for_token
from myapp.errors import RefusedError, UnauthenticatedError
from myapp.home import Installation
from myapp.rest.routes import Endpoint
from myapp.schema import known_revisions, stored_revision
from myapp.subjects import subject_modules
from myapp.wake import WATCH
from myapp.web.dispatch import route_for
from myapp.web.failures import answer_exception
from myapp.web.headers import announcing_closes, with_security_headers
from myapp.web.openapi import openapi_document
from myapp.web.studio import assets_route

if TYPE_CHECKING:
    from myapp.web.console import Console


def declared_endpoints() -> list[Endpoint]:
    return [endpoint for module in subject_modules("api") for endpoint in module.router.endpoints]


class Web:
    def __init__(self, installation: Installation, endpoints: list[Endpoint]) -> None:
        self._installation = installation
        self._sign_in = load_sign_in_settings()
        self._console: Console | None = None
        self._console_lock = threading.Lock()
        self._pages: Any = WSGIMiddleware(self._serve_page)
        document = cache(lambda: openapi_document(endpoints))
        by_path: dict[str, list[Endpoint]] = {}
        for endpoint in endpoints:
            by_path.setdefault(endpoint.path, []).append(endpoint)
        self.starlette = Starlette(
            routes=[
                Route("/healthz", self._health),
                assets_route(),
                Route("/api/v1/openapi.json", lambda request: JSONResponse(document())),
                *(route_for(path, each, installation, self._authenticate) for path, each in by_path.items()),
            ],
            exception_handlers=dict.fromkeys(
                (RefusedError, InvalidDocumentError, HTTPException, ClientDisconnect, Exception), answer_exception
            ),
        )
        self.starlette.router.default = self._fall_through
        self.asgi: ASGIApp = announcing_closes(with_security_headers(self.starlette))

    @property
    def console(self) -> "Console":
        """Loaded for the first browser, so that the API is ready sooner and scripts never pay for it."""
        with self._console_lock:
            if self._console is None:
                from myapp.web.console import Console

                self._console = Console(self._installation, self._sign_in)
            return self._console

    async def _fall_through(self, scope: Scope, receive: Receive, send: Send) -> None:
        # This also hides Flask-AppBuilder's own /api routes, whose JWTs would be a second way in.
        if scope["type"] == "http" and scope["path"].lstrip("/").startswith("api/"):
            raise HTTPException(404)
        await self._pages(scope, receive, send)

    def _serve_page(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        environ["wsgi.input_terminated"] = True  # or a chunked body would arrive empty
        return self.console.wsgi(environ, start_response)

    def _authenticate(self, request: Request) -> Actor:
        if "authorization" in request.headers:
            scheme, _, secret = request.headers["authorization"].partition(" ")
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
        if cause := self._obstacle():
            return JSONResponse({"status": "unavailable", "cause": cause}, 503)
        return JSONResponse({"status": "ok"})

    def _obstacle(self) -> str | None:
        try:
            with self._installation.database.engine.connect() as connection:
                revision = stored_revision(connection)
        except SQLAlchemyError:
            return "The database does not answer. Run `cubeyard doctor` on the server."
        if revision != known_revisions()[-1]:
            return "The database's schema is not this release's. Restart the server with the newest release."
        if not self._installation.wake.has_listeners(WATCH):
            return "`watch` is not running, so no run would start. Start it with `cubeyard up` or `cubeyard watch`."
        return None
