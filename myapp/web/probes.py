"""What the probes and /metrics of `web` and of `gateway` share."""

import hmac
import os

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from myapp.settings import Settings


def verdict(cause: str | None) -> Response:
    return JSONResponse({"status": "unavailable", "cause": cause}, 503) if cause else JSONResponse({"status": "ok"})


def has_metrics_token(settings: Settings, request: Request) -> bool:
    token = settings.metrics_token
    scheme, _, given = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
    expected = token and scheme.lower() == b"bearer" and os.fsencode(token.get_secret_value())
    return bool(expected and hmac.compare_digest(given.strip(), expected))
