"""One request to the gateway."""

import copy
import time
from urllib.parse import unquote

from starlette.types import Receive, Scope, Send

from myapp.proxy.forwarding import RawHeaders, request_head
from myapp.serving.gateway.headers import for_caller, for_replica
from myapp.serving.gateway.lanes import Lane
from myapp.serving.gateway.paths import split_path


class Visit:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self.receive, self.send = scope, receive, send
        self.began = time.monotonic()
        self.is_socket = scope["type"] == "websocket"
        self.method: str = scope.get("method", "GET")
        self.names, self._base_path, rest = split_path(scope["raw_path"])
        self.path = unquote(rest)
        """Below the service's address."""
        self.target: bytes = rest + b"?" + scope["query_string"] if scope["query_string"] else rest
        self.named: dict[bytes, bytes] = dict(scope["headers"])
        """Its headers."""
        self.length = None if b"transfer-encoding" in self.named else int(self.named.get(b"content-length", 0))
        self.has_unread_body = not self.is_socket and self.length != 0
        self.body = bytearray()
        self.pinned: Lane | None = None
        """The revision that a ticket's holder chose."""
        self.has_begun = False
        """Its answer."""

    async def next_part(self) -> bytes | None:
        """Of the body. None if the caller has left."""
        message = await self.receive()
        if message["type"] == "http.disconnect":
            return None
        self.has_unread_body = message.get("more_body", False)
        part: bytes = message.get("body", b"")
        return part

    def with_body(self, body: bytes, header: bytes, value: bytes | None) -> "Visit":
        """A twin with another body, in which one header is replaced or removed."""
        twin, headers = copy.copy(self), [each for each in self.scope["headers"] if each[0] != header]
        twin.scope = {**self.scope, "headers": headers if value is None else [*headers, (header, value)]}
        twin.body = bytearray(body)
        return twin

    def headers_for(self, lane: Lane) -> RawHeaders:
        is_secure = self.scope.get("scheme") in ("https", "wss") or self.named.get(b"x-forwarded-proto") == b"https"
        return for_replica(self.scope["headers"], self._base_path, is_secure) + lane.added_headers

    def head_for(self, lane: Lane) -> bytes:
        headers = self.headers_for(lane)
        if self.length != 0 or b"content-length" in self.named:
            headers.append((b"content-length", b"%d" % len(self.body)))
        return request_head(self.method, self.target, headers)

    def answer_headers(self, lane: Lane, headers: RawHeaders) -> RawHeaders:
        return [*for_caller(headers, self._base_path), lane.label]
