"""Commands in a build's workload. Words reach them as arguments, and secrets by standard input."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Protocol

from myapp.compute.workloads import STDOUT, Channel
from myapp.errors import ConflictError

Sink = Callable[[bytes], object]

_MAX_ANSWER_BYTES = 16 * 2**20
_SAID_BYTES = 2000
# The image's PATH may lack the system's folders, and its umask is whatever the runtime chose.
_PREAMBLE = 'PATH="/usr/sbin:/usr/bin:/sbin:/bin:$PATH"; umask 022\n'


class Opener(Protocol):
    def __call__(self, command: Sequence[str], *, ends_input: bool) -> AbstractAsyncContextManager[Channel]: ...


class StepError(Exception):
    """The message is whole sentences."""


class Sandbox:
    def __init__(self, execute: Opener, run: Callable[[Coroutine[Any, Any, int]], int]) -> None:
        """`run` is an `asyncio.run` that may be interrupted."""
        self._execute, self._run = execute, run

    def script(
        self, script: str, *words: str, feed: Iterable[bytes], ends_input: bool = False, output: Sink, errors: Sink
    ) -> int:
        """As root. Gives the exit code. On Kubernetes, a command whose input ends may lose the end of a long output."""
        command = ["/bin/sh", "-c", _PREAMBLE + script, "sh", *words]
        return self._run(self._converse(command, feed, ends_input, output, errors))

    def ask(self, script: str, *words: str, feed: Iterable[bytes] | None = None, output: Sink | None = None) -> str:
        """Gives what it printed, unless that goes to `output`. If it fails, its complaint is raised."""
        answer, said = bytearray(), bytearray()

        def keep(data: bytes) -> None:
            answer.extend(data)
            if len(answer) > _MAX_ANSWER_BYTES:
                raise StepError(f"The image answered with more than {_MAX_ANSWER_BYTES >> 20} MiB.")

        def note(data: bytes) -> None:
            said[:] = (said + data)[-_SAID_BYTES:]

        is_fed = feed is not None
        if code := self.script(script, *words, feed=feed or (), ends_input=is_fed, output=output or keep, errors=note):
            complaint = " ".join(said.decode(errors="replace").split()).rstrip(".")
            raise StepError(f"{complaint or f'A helper in the image exited with code {code}'}.")
        return os.fsdecode(bytes(answer))

    async def _converse(
        self, command: Sequence[str], feed: Iterable[bytes], ends_input: bool, output: Sink, errors: Sink
    ) -> int:
        async with self._execute(command, ends_input=ends_input) as channel:
            tasks = feeding, reading = (
                asyncio.create_task(_feed(channel, feed, ends_input)),
                asyncio.create_task(_read(channel, output, errors)),
            )
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if feeding.done():
                    feeding.result()
                await reading
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
        if channel.exit_code is None:
            raise ConflictError("The connection to the build's workload was lost.")
        return channel.exit_code


async def _feed(channel: Channel, feed: Iterable[bytes], ends_input: bool) -> None:
    with suppress(ConnectionError):  # it has ended, and its exit code says why
        for block in feed:
            await channel.write(block)
            await asyncio.sleep(0)  # a write that never waits would shut out a cancellation
        if ends_input:
            await channel.end_input()


async def _read(channel: Channel, output: Sink, errors: Sink) -> None:
    async for stream, data in channel.output():
        (output if stream == STDOUT else errors)(data)
