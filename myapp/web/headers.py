"""Headers that every response carries unless it sets its own."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NONCE = "cubeyard.nonce"
# Flask-AppBuilder's pages have style attributes, which no nonce can allow.
_POLICY = (
    "default-src 'self'; script-src 'self' 'nonce-{nonce}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_RAW_HEADERS = Headers(_HEADERS).raw


def with_security_headers(application: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        nonce = scope[NONCE] = secrets.token_urlsafe(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                given = {name for name, _ in own}
                policy = (b"content-security-policy", _POLICY.format(nonce=nonce).encode())
                message["headers"] = own + [each for each in (*_RAW_HEADERS, policy) if each[0] not in given]
            await send(message)

        await application(scope, receive, send_with_headers)

    return serve


def announcing_closes(application: ASGIApp) -> ASGIApp:
    """gunicorn drops a connection whose request was answered before it was read. A client must not reuse it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        request = Headers(raw=scope.get("headers", []))
        unread = "transfer-encoding" in request or request.get("content-length", "0") != "0"

        async def receive_and_note() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def send_and_announce(message: Message) -> None:
            if unread and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            await send(message)

        await application(scope, receive_and_note, send_and_announce)

    return serve
