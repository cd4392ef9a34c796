"""A command in a task, through a server's WebSocket."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException

from myapp.cli.runs.gateway import ServerError
from myapp.compute.kubernetes.executing import DirectConnect
from myapp.errors import ConflictError, UnavailableError


class RemoteShell:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self.exit_code: int | None = None

    async def write(self, data: bytes) -> None:
        await self._send(data)

    async def end_input(self) -> None:
        await self._send(json.dumps({"type": "eof"}))

    async def resize(self, columns: int, rows: int) -> None:
        await self._send(json.dumps({"type": "resize", "columns": columns, "rows": rows}))

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        while self.exit_code is None:
            if isinstance(message := await self._receive(), bytes):
                yield message[0], message[1:]
            elif message["type"] == "exit":
                self.exit_code = message["code"]

    async def await_ready(self) -> None:
        while isinstance(message := await self._receive(), bytes) or message["type"] != "ready":
            pass

    async def _receive(self) -> bytes | dict[str, Any]:
        try:
            message = await self._connection.recv()
        except ConnectionClosed:
            raise ServerError("The connection to the server was lost. The task is not affected.") from None
        if isinstance(message, bytes):
            return message
        control: dict[str, Any] = json.loads(message)
        if control["type"] == "error":
            raise (UnavailableError if control["code"] == UnavailableError.code else ConflictError)(control["message"])
        return control

    async def _send(self, message: bytes | str) -> None:
        with suppress(ConnectionClosed):
            await self._connection.send(message)


@asynccontextmanager
async def remote_shell(url: str, headers: Mapping[str, str], *, use_proxy: bool) -> AsyncIterator[RemoteShell]:
    address = "ws" + url.removeprefix("http")
    try:
        connection = await DirectConnect(
            address, additional_headers=headers, proxy=use_proxy or None, ping_timeout=None, close_timeout=1
        )
    except (OSError, WebSocketException) as error:
        raise ServerError(
            f"The server opened no WebSocket: {str(error) or 'it timed out'}. A proxy before it must pass them on."
        ) from None
    async with connection:
        shell = RemoteShell(connection)
        await shell.await_ready()
        yield shell
