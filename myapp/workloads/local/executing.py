"""Runs commands in the container of a workload on this machine."""

import asyncio
import fcntl
import os
import signal
import struct
import termios
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from myapp.compute.local.engines import engine_at
from myapp.compute.local.runner import journal
from myapp.compute.local.runner.contained.client import Client
from myapp.compute.workloads import STDERR, STDOUT
from myapp.errors import ConflictError, UnavailableError
from myapp.home import Installation
from myapp.workloads.local.reaching import folder_of
from myapp.workloads.targets import Target

_CHUNK = 64 * 1024
_END_OF_FILE = b"\x04"


class Command:
    """Neither direction is buffered beyond a few chunks. What is written after the command's end is dropped."""

    def __init__(self, process: asyncio.subprocess.Process, ends: dict[int, int], typing: int, *, tty: bool) -> None:
        self.exit_code: int | None = None
        self._process = process
        self._ends = ends
        """The stream that each descriptor gives."""
        self._typing: int | None = typing
        self._tty = tty
        self._waits: dict[int, asyncio.Event] = {}

    async def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest and self._typing is not None:
            try:
                rest = rest[os.write(self._typing, rest) :]
            except BlockingIOError:
                await self._until_ready([self._typing], writing=True)
            except OSError:
                return

    async def end_input(self) -> None:
        if self._tty:
            await self.write(_END_OF_FILE)
        else:
            self._close_input()

    async def resize(self, columns: int, rows: int) -> None:
        if self._tty and self._typing is not None:
            fcntl.ioctl(self._typing, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
            self._signal(signal.SIGWINCH)

    async def output(self) -> AsyncIterator[tuple[int, bytes]]:
        while self._ends:
            await self._until_ready(list(self._ends), writing=False)
            for descriptor, stream in list(self._ends.items()):
                if descriptor not in self._ends:  # it was closed while the caller had the last chunk
                    continue
                try:
                    chunk = os.read(descriptor, _CHUNK)
                except BlockingIOError:
                    continue
                except OSError:  # how a terminal ends
                    chunk = b""
                if chunk:
                    yield stream, chunk
                else:
                    del self._ends[descriptor]
                    os.close(descriptor)
        code = await self._process.wait()
        self.exit_code = code if code >= 0 else 128 - code

    async def close(self) -> None:
        """The engines cannot end a command from outside. It learns by its input's end and its broken output."""
        self._close_input()
        while self._ends:
            self._close(self._ends.popitem()[0])
        self._signal(signal.SIGKILL)
        await self._process.wait()

    def _signal(self, number: int) -> None:
        """To the group, since rootless Podman does its work in a child."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def _close_input(self) -> None:
        if self._typing is not None:
            self._close(self._typing)
            self._typing = None

    def _close(self, descriptor: int) -> None:
        if ready := self._forget(descriptor):
            ready.set()
        os.close(descriptor)

    def _forget(self, descriptor: int) -> asyncio.Event | None:
        if ready := self._waits.pop(descriptor, None):
            loop = asyncio.get_running_loop()
            loop.remove_reader(descriptor)
            loop.remove_writer(descriptor)
        return ready

    async def _until_ready(self, descriptors: list[int], *, writing: bool) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        for descriptor in descriptors:
            self._waits[descriptor] = ready
            (loop.add_writer if writing else loop.add_reader)(descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            for descriptor in descriptors:
                self._forget(descriptor)


@asynccontextmanager
async def execute(
    installation: Installation, target: Target, command: Sequence[str], *, tty: bool = False
) -> AsyncIterator[Command]:
    client, container = engine_of(installation, target)
    options = ["--interactive", f"--detach-keys={client.no_detach_keys}", *(["--tty"] if tty else [])]
    if tty:
        master, terminal = os.openpty()
        ends, typing, theirs = {master: STDOUT}, os.dup(master), (terminal,) * 3
    else:
        (stdin, typing), (output, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        ends, theirs = {output: STDOUT, errors: STDERR}, (stdin, stdout, stderr)
    ours = [typing, *ends]
    try:
        for descriptor in ours:
            os.set_blocking(descriptor, False)
        process = await asyncio.create_subprocess_exec(
            *(client.engine["program"], "exec", *options, container, *command),
            stdin=theirs[0],
            stdout=theirs[1],
            stderr=theirs[2],
            env=client.engine["environment"],
            cwd=folder_of(installation, target),
            start_new_session=True,
        )
        ours = []
    except OSError as error:
        raise UnavailableError(f"{client.engine['program']} cannot be run: {error.strerror}.") from None
    finally:
        for descriptor in {*theirs, *ours}:
            os.close(descriptor)
    running = Command(process, ends, typing, tty=tty)
    try:
        yield running
    finally:
        await running.close()


def engine_of(installation: Installation, target: Target) -> tuple[Client, str]:
    """The engine that runs it, whatever the settings say now, and that one's name for its container."""
    created = _created(installation, target)
    return Client(engine_at(created["engine"], created["program"])), created["name"]


def _created(installation: Installation, target: Target) -> journal.Created:
    records, _ = journal.read(folder_of(installation, target))
    if not records or records[-1]["kind"] == "finished":
        raise ConflictError("It is not running. Start it again.")
    for record in records:
        if record["kind"] == "created" and record["container"] == "main":
            return record
    raise ConflictError("It runs as a process of this machine, not in its image. Choose an image that can be pulled.")
