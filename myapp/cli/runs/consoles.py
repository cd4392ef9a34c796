"""Puts the user's terminal on a workload's console."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from myapp.cli.calling import AtHome, Routes, routes
from myapp.cli.runs.executing import attend
from myapp.cli.runs.gateway import ServerError, Shell
from myapp.cli.runs.text import remark
from myapp.cli.workloads.awaiting import wait_until_running
from myapp.compute.workloads import STDOUT
from myapp.errors import InvalidInputError, UnavailableError
from myapp.terminals.api import console_of
from myapp.terminals.attaching import open_console
from myapp.workloads.api import read_workload

_LEAVE = b"\x1d"  # Ctrl-]
_PAUSES = (0.2, 0.5, 1, *[2] * 60)
_LOST = b"\r\n[The connection was lost. Reconnecting; Ctrl-] gives up.]\r\n"
_CLEAR = b"\x1b[H\x1b[2J"
_Opener = Callable[[], AbstractAsyncContextManager[Shell]]


class LastingShell:
    """A console, through as many connections as it takes. Keys that are typed between two of them are dropped."""

    def __init__(self, opener: _Opener) -> None:
        self._open = opener
        self._shell: Shell | None = None
        self._size: tuple[int, int] | None = None
        self._shown: asyncio.Queue[bytes | None] = asyncio.Queue(1)
        self._has_connected = asyncio.Event()
        self.exit_code: int | None = None

    async def write(self, data: bytes) -> None:
        typed, leaves, _ = data.partition(_LEAVE)
        if typed:
            await self._has_connected.wait()
        if typed and self._shell:
            await self._shell.write(typed)
        if leaves:
            await self.end_input()

    async def end_input(self) -> None:
        await self._shown.put(None)

    async def resize(self, columns: int, rows: int) -> None:
        self._size = (columns, rows)
        if self._shell:
            await self._shell.resize(columns, rows)

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        following = asyncio.create_task(self._follow())
        try:
            while (data := await self._shown.get()) is not None:
                yield STDOUT, data
        finally:
            following.cancel()
            with suppress(asyncio.CancelledError):
                await following

    async def _follow(self) -> None:
        try:
            await self._connect_until_it_ends()
        except Exception:  # `output` raises it
            await self._shown.put(None)
            raise
        await self._shown.put(None)

    async def _connect_until_it_ends(self) -> None:
        failures = 0
        while self.exit_code is None:
            try:
                async with self._open() as shell:
                    failures = 0
                    await self._pass_output(shell)
            except (ServerError, UnavailableError):
                if failures == len(_PAUSES) or not self._has_connected.is_set():
                    raise
                await self._shown.put(b"" if failures else _LOST)
                await asyncio.sleep(_PAUSES[failures])
                failures += 1

    async def _pass_output(self, shell: Shell) -> None:
        if self._has_connected.is_set():
            await self._shown.put(_CLEAR)  # its recent screen comes again
        self._shell = shell
        try:
            if self._size:
                await shell.resize(*self._size)
            self._has_connected.set()
            async for _, data in shell.output():
                await self._shown.put(data)
        finally:
            self._shell = None
        self.exit_code = shell.exit_code


def require_terminal() -> None:
    if not (os.isatty(0) and os.isatty(1)):
        raise InvalidInputError("A shell needs a terminal as its standard input and output. Run this in one.")


def attend_console(workload_id: str) -> int:
    """Waits until it runs. Returns the shell's exit code, or 0 if the user left it running."""
    with routes() as opened:
        require_terminal()
        if (view := opened.call(read_workload, workload_id)).phase in ("Pending", "Starting"):
            wait_until_running(opened, view)
        code = asyncio.run(attend(nullcontext(LastingShell(lambda: _open(opened, workload_id))), is_terminal=True))
    if code is None:
        remark("", f"The shell goes on. Return to it with: cubeyard attach {workload_id}")
    return code or 0


def _open(opened: Routes, workload_id: str) -> AbstractAsyncContextManager[Shell]:
    if not isinstance(opened, AtHome):
        return opened.console(workload_id)
    with opened.installation.database.read() as session:
        target = console_of(session, opened.installation, opened.actor, workload_id)
    return open_console(opened.installation, target)
