"""One HTTP request to a server that is reached by a connection, and not by an address."""

import asyncio
import socket
from collections.abc import Awaitable, Mapping
from contextlib import closing
from http.client import HTTPConnection


async def exchange(
    dialling: Awaitable[socket.socket],
    path: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    seconds: float,
    most_bytes: int,
) -> tuple[int, bytes]:
    """A POST if there is a body. The loop runs meanwhile, as it may be what carries the connection."""

    def ask() -> tuple[int, bytes]:
        connection.request("GET" if body is None else "POST", path, body, dict(headers))
        with connection.getresponse() as answer:
            return answer.status, answer.read(most_bytes)

    with closing(HTTPConnection("localhost")) as connection:
        connection.sock = await asyncio.wait_for(dialling, seconds)
        connection.sock.settimeout(seconds)
        return await asyncio.to_thread(ask)
