"""Runs a command in a worker, through its agent.

The agent sends a random challenge. The caller sends its request, signed for that challenge with the gang's token.
Then both send frames, until the agent's EXIT. A caller that hangs up ends its command.
"""

from __future__ import annotations

import contextlib
import hmac
import json
import os
import socket
import struct
import threading
from collections.abc import Callable
from typing import NamedTuple

from .place import Address

CHALLENGE, REQUEST, STDIN, STDOUT, STDERR, EXIT = range(6)
CHUNK = 2**16
_HEADER = struct.Struct("!BI")
_LARGEST_FRAME = 2**23  # more than the arguments and variables of any process


class Request(NamedTuple):
    words: list[str]
    variables: dict[str, str] = {}  # noqa: RUF012
    """In addition to the worker's own."""
    folder: str | None = None
    gpus: list[int] | None = None
    """Which of the worker's it sees, if not all."""
    note: str = ""
    """For the worker's log."""


def send(connection: socket.socket, kind: int, data: bytes) -> None:
    connection.sendall(_HEADER.pack(kind, len(data)) + data)


def receive(connection: socket.socket) -> tuple[int, bytes]:
    kind, size = _HEADER.unpack(_exactly(connection, _HEADER.size))
    if size > _LARGEST_FRAME:
        raise ConnectionError("the other side is no member of a gang")
    return kind, _exactly(connection, size)


def _exactly(connection: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (part := connection.recv(min(size - len(data), CHUNK))):
            raise ConnectionError("the connection was closed")
        data += part
    return bytes(data)


def signature(token: str, challenge: bytes, body: bytes) -> bytes:
    return hmac.digest(token.encode(), challenge + body, "sha256")


def run_in(
    worker: Address, token: str, request: Request, write: Callable[[int, bytes], object], *, with_input: bool = False
) -> int:
    """Returns its exit status, which is negative for a signal. `write` gets STDOUT or STDERR, and the bytes."""
    with socket.create_connection(worker, timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        challenge, body = receive(connection)[1], json.dumps(request._asdict()).encode()
        send(connection, REQUEST, signature(token, challenge, body) + body)
        connection.settimeout(None)
        if with_input:
            threading.Thread(target=_send_input, args=(connection,), daemon=True).start()
        else:
            send(connection, STDIN, b"")
        while (frame := receive(connection))[0] != EXIT:
            write(*frame)
        return int(frame[1])


def _send_input(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := os.read(0, CHUNK):
            send(connection, STDIN, data)
    with contextlib.suppress(OSError):
        send(connection, STDIN, b"")
