"""Stands before code-server, whose own password leaves its sign-in page, its files and its health open to all.

A connection's first request must have the token. From then on it is the proxy's, and its bytes are only passed on.
"""

from __future__ import annotations

import socket
import socketserver
import threading
from contextlib import suppress
from http import HTTPStatus

from .activity import ROUTES, Activity
from .contract import READY
from .gate import REFUSAL, Gate

_BLOCK_BYTES = 256 * 1024
_LONGEST_HEAD = 128 * 1024
_HEAD_SECONDS = 30


class Front(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], inner: str, gate: Gate, activity: Activity) -> None:
        super().__init__(address, _Connection)
        self.inner, self.gate, self.activity = inner, gate, activity


class _Connection(socketserver.BaseRequestHandler):
    server: Front
    request: socket.socket

    def handle(self) -> None:
        with suppress(OSError, ValueError):
            self._handle()

    def _handle(self) -> None:
        self.request.settimeout(_HEAD_SECONDS)
        data = b""
        while b"\r\n\r\n" not in data:
            if len(data) > _LONGEST_HEAD or not (block := self.request.recv(_BLOCK_BYTES)):
                return None
            data += block
        head, _, body = data.partition(b"\r\n\r\n")
        first, *lines = head.decode("latin-1").split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        _, path, _ = first.split(" ")
        route = path.removeprefix("/")
        if route != READY and not self.server.gate.admits(headers.get("authorization")):
            return self._answer(HTTPStatus.FORBIDDEN, REFUSAL)
        if route in ROUTES:
            while len(body) < int(headers.get("content-length", 0)) and (block := self.request.recv(_BLOCK_BYTES)):
                body += block
            return self._answer(HTTPStatus.OK, self.server.activity.answer(route, body))
        with socket.socket(socket.AF_UNIX) as inner:
            if inner.connect_ex(self.server.inner):
                return self._answer(HTTPStatus.SERVICE_UNAVAILABLE, b"")
            return self._answer(HTTPStatus.OK, b"") if route == READY else self._join(inner, data)

    def _answer(self, status: HTTPStatus, body: bytes) -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        self.request.sendall(head.encode() + body)

    def _join(self, inner: socket.socket, begun: bytes) -> None:
        self.request.settimeout(None)
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        answers = threading.Thread(target=self._pass_answers, args=(inner,), daemon=True)
        answers.start()
        with suppress(OSError):
            inner.sendall(begun)
            while block := self.request.recv(_BLOCK_BYTES):
                inner.sendall(block)
        with suppress(OSError):
            inner.shutdown(socket.SHUT_RDWR)
        answers.join()

    def _pass_answers(self, inner: socket.socket) -> None:
        with suppress(OSError):
            while block := inner.recv(_BLOCK_BYTES):
                self.request.sendall(block)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)
