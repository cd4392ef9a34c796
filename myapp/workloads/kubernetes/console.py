"""The terminal of a pod's main process. Kubernetes gives a newcomer only what is shown from then on."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from myapp.compute.kubernetes.executing import Execution
from myapp.compute.local.runner.console_screen import replayable
from myapp.compute.workloads import STDOUT

_NOTICE_SECONDS = 0.1


class Console:
    def __init__(self, attached: Execution, shown: bytes, read_exit_code: Callable[[], Awaitable[int]]) -> None:
        self.exit_code: int | None = None
        self._attached, self._shown, self._read_exit_code = attached, shown, read_exit_code
        self._has_size = False

    async def write(self, data: bytes) -> None:
        await self._attached.write(data)

    async def end_input(self) -> None:
        """A terminal's input has no end."""

    async def resize(self, columns: int, rows: int) -> None:
        if not self._has_size:
            # The log lacks the unfinished line, which is the prompt. A shell draws that anew when its width changes.
            self._has_size = True
            await self._attached.resize(columns + 1, rows)
            await asyncio.sleep(_NOTICE_SECONDS)
        await self._attached.resize(columns, rows)

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        if shown := replayable(self._shown):
            yield STDOUT, shown.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")  # some runtimes log no returns
        async for piece in self._attached.output():
            yield piece
        self.exit_code = await self._read_exit_code()
