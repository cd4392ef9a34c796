"""Turns an exception into an answer, and declares the one shape that it has in the platform's own API."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Literal

from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.errors import ConflictError, RangeError, RefusedError, ThrottledError, UnauthenticatedError
from myapp.rest import Dialect, Fault, View
from myapp.storage import StorageUnavailableError

_log = logging.getLogger(__name__)


class ProblemView(View):
    message: str
    fix: str
    severity: Literal["error", "warning"]
    file: str
    line: int | None
    path: list[str | int]
    """The way to the field, from the root of the document or the request."""


class ErrorView(View):
    code: str
    """Stable, such as `not_found`."""
    message: str
    problems: list[ProblemView]


class Failure(View):
    error: ErrorView


def answer_exception(dialect: Dialect, request: Request, error: Exception) -> Response:
    fault, headers = _diagnose(dialect, request, error)
    # json.dumps, since a message may quote broken text that pydantic would refuse to write.
    return Response(json.dumps(dialect.describe(fault)), fault.status, headers, "application/json")


def _diagnose(dialect: Dialect, request: Request, error: Exception) -> tuple[Fault, Mapping[str, str] | None]:
    if isinstance(error, RefusedError):
        headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, UnauthenticatedError) else None
        headers = {"Content-Range": f"bytes */{error.size}"} if isinstance(error, RangeError) else headers
        if isinstance(error, ThrottledError):
            headers = {"Retry-After": str(error.retry_after_seconds)}
        status = dialect.conflict_status if type(error) is ConflictError else error.status
        return Fault(status, error.code, str(error), error.problems), headers
    if isinstance(error, InvalidDocumentError):
        return Fault(400, "invalid_document", str(error), error.problems), None
    if isinstance(error, HTTPException):
        known = HTTPStatus(error.status_code)
        message = f"{known.phrase}: {request.method} {request.scope['path']}. {dialect.directions}"
        return Fault(known, known.name.lower(), message), error.headers
    if server := _absent_server(error):
        _log.error("%s %r failed: %s", request.method, request.scope["path"], getattr(error, "orig", error))
        message = f"The {server} does not answer. Try again shortly; `cubeyard doctor` on the server says more."
        return Fault(503, "unavailable", message), {"Connection": "close", "Retry-After": "5"}
    if not isinstance(error, ClientDisconnect):
        _log.error("%s %r failed", request.method, request.scope["path"], exc_info=error)
    message = "The server failed to handle this request. The cause is in the web process's log."
    # After an exception gunicorn closes the connection, and neither logs it nor tells the client.
    return Fault(500, "internal", message), {"Connection": "close"}


def _absent_server(error: Exception) -> str | None:
    if isinstance(error, DBAPIError) and (error.connection_invalidated or error.statement is None):
        return "database"
    return "storage" if isinstance(error, StorageUnavailableError) else None
