"""Runs a command in a workload for a thread that reads its output at its own pace."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Self

from myapp.compute.workloads import STDOUT, Channel
from myapp.errors import UnavailableError
from myapp.home import Installation
from myapp.workloads import reaching
from myapp.workloads.targets import Target

SILENT_SECONDS = 300
_CHECK_SECONDS = 0.5
_PIECE_BYTES = 64 * 1024
_ERROR_BYTES = 4096


def within(*, seconds: int) -> Callable[[], None]:
    """A check for work that nobody can cancel."""
    deadline = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > deadline:
            raise UnavailableError(f"The container did not finish its answer within {seconds} s. Try again.")

    return check


class WorkloadShell:
    """One command at a time. Starting another, or leaving, ends one that was not read to its end."""

    def __init__(self, installation: Installation, target: Target, check: Callable[[], None]) -> None:
        self._installation, self._target, self._check = installation, target, check
        self._running = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def __call__(self, command: Sequence[str], given: bytes = b"") -> "_Command":
        self._running.close()
        runner = self._running.enter_context(asyncio.Runner())
        started = _Command(self._installation, self._target, command, given, runner, self._check)
        self._running.callback(started.close)
        return started


class _Command:
    """Its event loop runs only while its reader waits, so a slow reader slows the container and fills no memory."""

    def __init__(
        self,
        installation: Installation,
        target: Target,
        command: Sequence[str],
        given: bytes,
        runner: asyncio.Runner,
        check: Callable[[], None],
    ) -> None:
        self.exit_code: int | None = None
        self._errors = b""
        self._loop, self._check = runner.get_loop(), check
        self._blocks: asyncio.Queue[bytes] = asyncio.Queue(16)
        self._task = self._loop.create_task(self._converse(installation, target, command, given))

    @property
    def errors(self) -> str:
        return self._errors.decode(errors="replace")

    def output(self) -> Iterator[bytes]:
        while blocks := self._loop.run_until_complete(self._next_blocks()):
            yield b"".join(blocks)

    def close(self) -> None:
        self._task.cancel()
        self._loop.run_until_complete(asyncio.gather(self._task, return_exceptions=True))

    async def _next_blocks(self) -> list[bytes]:
        getting = asyncio.ensure_future(self._blocks.get())
        try:
            for _ in range(int(SILENT_SECONDS / _CHECK_SECONDS)):
                self._check()
                await asyncio.wait([getting, self._task], timeout=_CHECK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                if getting.done():
                    return [getting.result(), *(self._blocks.get_nowait() for _ in range(self._blocks.qsize()))]
                if self._task.done() and self._blocks.empty():
                    self._task.result()
                    return []
        finally:
            getting.cancel()
        raise UnavailableError(f"The container gave nothing for {SILENT_SECONDS // 60} minutes. Try again.")

    async def _converse(self, installation: Installation, target: Target, command: Sequence[str], given: bytes) -> None:
        async with reaching.execute(installation, target, command, ends_input=False) as channel:
            feeding = asyncio.ensure_future(_feed(channel, given))
            try:
                async for stream, data in channel.output():
                    if stream == STDOUT:
                        await self._blocks.put(data)
                    else:
                        self._errors = (self._errors + data)[-_ERROR_BYTES:]
            finally:
                feeding.cancel()
                await asyncio.gather(feeding, return_exceptions=True)  # the command's own end says more
            self.exit_code = channel.exit_code


async def _feed(channel: Channel, given: bytes) -> None:
    for start in range(0, len(given), _PIECE_BYTES):
        await channel.write(given[start : start + _PIECE_BYTES])
