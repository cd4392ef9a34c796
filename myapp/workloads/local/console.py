"""Reaches the console that a local workload's supervisor holds."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from datetime import UTC, datetime

from myapp.compute.local.runner import console_wire as wire
from myapp.compute.workloads import STDOUT
from myapp.errors import UnavailableError
from myapp.home import Installation
from myapp.workloads.local.reaching import folder_of
from myapp.workloads.targets import Target

_LONGEST_SOCKET_PATH = 100


class Attachment:
    """What is written after the shell's end is dropped."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.exit_code: int | None = None

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), wire.MOST_INPUT_BYTES):
            await self.send(wire.INPUT, data[start : start + wire.MOST_INPUT_BYTES])

    async def end_input(self) -> None:
        """A console's input has no end, since another viewer may come."""

    async def resize(self, columns: int, rows: int) -> None:
        await self.send(wire.RESIZE, wire.SIZE.pack(columns, rows))

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        while self.exit_code is None:
            kind, body = await self.receive()
            if kind == wire.EXIT:
                (self.exit_code,) = wire.CODE.unpack(body)
            elif kind == wire.OUTPUT and body:
                yield STDOUT, body

    async def send(self, kind: bytes, body: bytes) -> None:
        if not self._writer.is_closing():
            with suppress(ConnectionError):
                self._writer.write(wire.frame(kind, body))
                await self._writer.drain()

    async def receive(self) -> tuple[bytes, bytes]:
        try:
            kind, length = wire.HEAD.unpack(await self._reader.readexactly(wire.HEAD.size))
            return kind, await self._reader.readexactly(length)
        except (asyncio.IncompleteReadError, ConnectionError):
            raise UnavailableError("The connection to the shell was lost.") from None

    def close(self) -> None:
        self._writer.close()


@asynccontextmanager
async def attach(installation: Installation, target: Target) -> AsyncIterator[Attachment]:
    with closing(await _connect(installation, target, wire.ATTACH)) as attachment:
        yield attachment


async def active_at(installation: Installation, target: Target, now: datetime) -> datetime:
    """When it last had input, output or a job in its foreground. It cannot see the jobs inside a container."""
    with closing(await _connect(installation, target, wire.ASK_ACTIVITY)) as attachment:
        _, body = await attachment.receive()
    has_job, moment = wire.WORK.unpack(body)
    return now if has_job else datetime.fromtimestamp(moment, UTC)


async def _connect(installation: Installation, target: Target, purpose: bytes) -> Attachment:
    try:
        with _short_name(f"{folder_of(installation, target)}/{wire.SOCKET_NAME}") as path:
            attachment = Attachment(*await asyncio.open_unix_connection(path))
    except OSError as error:
        raise UnavailableError(f"The shell cannot be reached ({error.strerror}). It may have just ended.") from None
    await attachment.send(purpose, target.token.encode())
    return attachment


@contextmanager
def _short_name(path: str) -> Iterator[str]:
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="cubeyard-", dir="/tmp") as place:
        os.symlink(path, f"{place}/link")
        yield f"{place}/link"
