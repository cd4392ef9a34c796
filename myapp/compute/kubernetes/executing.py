"""Runs a command in a container of a running pod, over Kubernetes' WebSocket protocol."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.typing import Subprotocol

from myapp.compute.kubernetes.client import Endpoint, KubeError
from myapp.compute.kubernetes.resources import PODS
from myapp.compute.workloads import STDERR, STDOUT, Stdin

_STDIN, _STATUS, _RESIZE, _CLOSE = 0, 3, 4, 255
_WITH_CLOSE, _WITHOUT_CLOSE = Subprotocol("v5.channel.k8s.io"), Subprotocol("v4.channel.k8s.io")
_CTRL_C, _CTRL_D = b"\x03", b"\x04"
_HANG_UP_SECONDS = 1
_PING_SECONDS = 20  # load balancers end idle connections, often after 60
_INPUT_BYTES = 32 * 1024


@dataclass(frozen=True)
class Command:
    namespace: str
    pod: str
    container: str
    arguments: Sequence[str]
    tty: bool
    stdin: Stdin
    """A closable one takes a protocol which the API server translates. Its pings to the node can then cut off the end
    of an output that is read slowly, and it calls any such cut a success."""


class DirectConnect(connect):
    """Follows no redirect, which would take the credentials along."""

    def process_redirect(self, exc: Exception) -> Exception | str:
        return exc


class _LosslessConnection(ClientConnection):
    """At the end of a socket, uvloop drops what it has read ahead but not decrypted. So nothing is read ahead."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if limit_reading_ahead := getattr(transport, "set_read_buffer_limits", None):  # only with TLS
            limit_reading_ahead(high=1, low=0)


class Execution:
    """What is written after the command's end is dropped."""

    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self.exit_code: int | None = None
        """Set when `output` ends."""

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), _INPUT_BYTES):
            await self._send(_STDIN, data[start : start + _INPUT_BYTES])

    async def end_input(self) -> None:
        if self._connection.subprotocol == _WITH_CLOSE:
            await self._send(_CLOSE, bytes([_STDIN]))

    async def resize(self, columns: int, rows: int) -> None:
        await self._send(_RESIZE, json.dumps({"Width": columns, "Height": rows}).encode())

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        """STDOUT or STDERR, and bytes. Raises KubeError if the command cannot start, or its end is not heard."""
        status = b""
        with suppress(ConnectionClosed):
            while True:
                message = await receive(self._connection)
                if len(message) > 1 and message[0] in (STDOUT, STDERR):
                    yield message[0], message[1:]
                elif message[:1] == bytes([_STATUS]):
                    status += message[1:]
        self.exit_code = _exit_code(_parsed(status))

    async def _send(self, channel: int, data: bytes) -> None:
        with suppress(ConnectionClosed):
            await self._connection.send(bytes([channel]) + data)


@asynccontextmanager
async def execute(endpoint: Endpoint, command: Command) -> AsyncIterator[Execution]:
    streams = [*(() if command.stdin == "none" else ("stdin",)), "stdout", "tty" if command.tty else "stderr"]
    query = urlencode(
        {"container": command.container, "command": command.arguments, **dict.fromkeys(streams, "true")}, True
    )
    path = PODS.path(command.namespace, command.pod, "exec")
    async with await open_channels(endpoint, f"{path}?{query}", ends_input=command.stdin == "closable") as connection:
        execution = Execution(connection)
        try:
            yield execution
        finally:
            if command.tty and connection.close_code is None:
                await _hang_up(execution)


@asynccontextmanager
async def attach(endpoint: Endpoint, namespace: str, pod: str, container: str) -> AsyncIterator[Execution]:
    """To the terminal of a container's own process, which goes on afterwards."""
    query = urlencode({"container": container, **dict.fromkeys(("stdin", "stdout", "tty"), "true")})
    path = PODS.path(namespace, pod, "attach")
    async with await open_channels(endpoint, f"{path}?{query}", ends_input=False) as connection:
        yield Execution(connection)


async def open_channels(endpoint: Endpoint, path: str, *, ends_input: bool) -> ClientConnection:
    """Each message begins with the number of its channel. Raises KubeError."""
    server = "ws" + endpoint.server.rstrip("/").removeprefix("http")
    authorization = await asyncio.to_thread(endpoint.authorization)
    tls: dict[str, Any] = {"ssl": endpoint.tls} if server.startswith("wss") else {}
    if tls and endpoint.server_name:
        tls["server_hostname"] = endpoint.server_name
    try:
        return await DirectConnect(
            server + path,
            subprotocols=[_WITH_CLOSE, _WITHOUT_CLOSE] if ends_input else [_WITHOUT_CLOSE],
            additional_headers={"Authorization": authorization} if authorization else None,
            user_agent_header="cubeyard",
            proxy=endpoint.proxy,
            create_connection=_LosslessConnection,
            compression=None,
            ping_interval=None,
            close_timeout=1,
            **tls,
        )
    except InvalidStatus as error:
        status = error.response.status_code
        raise KubeError(status, _parsed(error.response.body).get("message") or f"HTTP {status}") from error
    except (OSError, WebSocketException) as error:
        raise KubeError(0, f"no answer from {endpoint.server}: {str(error) or 'it timed out'}") from error


async def receive(connection: ClientConnection) -> bytes:
    """Pings only in silence. A node that has closed its socket answers a ping by dropping what it has yet to send."""
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PING_SECONDS):
                return await connection.recv(decode=False)
        await connection.ping()


async def _hang_up(execution: Execution) -> None:
    """Kubernetes sends no SIGHUP, so each closed terminal would leave its shell in the task's memory."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_HANG_UP_SECONDS):
            for key in (_CTRL_C, _CTRL_D, _CTRL_D):  # a shell with stopped jobs asks twice
                await execution.write(key)
                await asyncio.sleep(_HANG_UP_SECONDS / 5)


def _parsed(status: bytes | bytearray) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := json.loads(status), dict):
            return found
    return {}


def _exit_code(status: dict[str, Any]) -> int:
    if status.get("status") == "Success":
        return 0
    for cause in (status.get("details") or {}).get("causes") or ():
        if cause.get("reason") == "ExitCode":
            return int(cause["message"])
    if not status:
        raise KubeError(0, "the connection to the pod was lost")
    raise KubeError(status.get("code", 500), status.get("message", ""))
