"""The gateway's own answers."""

import asyncio
import json
import re
from contextlib import suppress

from myapp.errors import RefusedError, ThrottledError, UnauthenticatedError, UnavailableError
from myapp.serving.gateway.headers import GUARDS
from myapp.serving.gateway.visits import Visit

_OF_OPENAI = re.compile(r"/v1/(chat/|completions|embeddings|responses|audio/|models/?$)")
_SMALL_BODY_BYTES = 256 * 1024
_DISCARD_SECONDS = 5


class OverloadedError(UnavailableError):
    code = "overloaded"


class SlowCallerError(RefusedError):
    code, status = "request_timeout", 408


def _describe(error: RefusedError, path: str) -> dict[str, object]:
    """The Open Inference Protocol and TensorFlow Serving have a text for an error, and OpenAI has an object."""
    if not _OF_OPENAI.match(path):
        return {"error": str(error), "code": error.code}
    kind = "server_error" if error.status >= 500 else "invalid_request_error"
    return {"error": {"message": str(error), "type": kind, "param": None, "code": error.code}}


async def refuse(visit: Visit, error: RefusedError) -> None:
    body = json.dumps(_describe(error, visit.path)).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)), *GUARDS]
    headers.append((b"cache-control", b"no-store"))
    if isinstance(error, UnauthenticatedError):
        headers.append((b"www-authenticate", b"Bearer"))
    elif isinstance(error, ThrottledError | OverloadedError):
        headers.append((b"retry-after", b"%d" % getattr(error, "retry_after_seconds", 1)))
    # A server closes a connection whose request it has not read, and a caller who is still sending sees only that.
    if (visit.length or 0) <= _SMALL_BODY_BYTES and visit.length is not None and b"expect" not in visit.named:
        await _discard_body(visit)
    if visit.has_unread_body:
        headers.append((b"connection", b"close"))
    kind = "websocket.http.response" if visit.is_socket else "http.response"
    await visit.send({"type": f"{kind}.start", "status": error.status, "headers": headers})
    await visit.send({"type": f"{kind}.body", "body": body, "more_body": visit.has_unread_body})
    if visit.has_unread_body:
        await _discard_body(visit)
        await visit.send({"type": f"{kind}.body", "body": b"", "more_body": False})


async def _discard_body(visit: Visit) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARD_SECONDS):
            while visit.has_unread_body and await visit.next_part() is not None:
                pass
