"""Joins a client's WebSocket to a workload's console."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.exc import SQLAlchemyError
from starlette.websockets import WebSocket

from myapp.compute.workloads import Channel
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.runs.api.conversing import converse
from myapp.workloads import reaching
from myapp.workloads.activity import is_note_due, note_activity
from myapp.workloads.targets import Target

_log = logging.getLogger(__name__)


class AttendedConsole:
    """A `Channel` whose traffic counts as the workload's activity."""

    def __init__(self, installation: Installation, target: Target, console: Channel) -> None:
        self._installation, self._target, self._console = installation, target, console
        self._noting: asyncio.Future[None] | None = None
        self.exit_code: int | None = None

    async def write(self, data: bytes) -> None:
        self._note()
        await self._console.write(data)

    async def end_input(self) -> None:
        """A console's input has no end, since another viewer may come."""

    async def resize(self, columns: int, rows: int) -> None:
        await self._console.resize(columns, rows)

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        async for piece in self._console.output():
            self._note()
            yield piece
        self.exit_code = self._console.exit_code

    def _note(self) -> None:
        """No key waits for the database."""
        if is_note_due(self._installation, self._target.id) and (self._noting is None or self._noting.done()):
            self._noting = asyncio.get_running_loop().run_in_executor(None, self._store_note)

    def _store_note(self) -> None:
        try:
            note_activity(self._installation, self._target.id)
        except (SQLAlchemyError, RefusedError) as error:
            _log.warning("The activity of the workload %s could not be noted: %s", self._target.uid, error)


@asynccontextmanager
async def open_console(installation: Installation, target: Target) -> AsyncIterator[AttendedConsole]:
    async with reaching.attach(installation, target) as console:
        yield AttendedConsole(installation, target, console)


async def attend(installation: Installation, target: Target, socket: WebSocket) -> None:
    async with open_console(installation, target) as console:
        await converse(socket, console, "main")
