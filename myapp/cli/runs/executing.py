"""`cubeyard exec`"""

import asyncio
import os
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext, suppress
from typing import Annotated

import typer

from myapp.cli.runs.arguments import RunArgument, as_text, one_node
from myapp.cli.runs.gateway import Shell, connect
from myapp.compute.workloads import STDERR, Stdin

_BLOCK_BYTES = 32 * 1024


def execute(
    run: RunArgument,
    task: Annotated[str, typer.Argument(metavar="TASK", callback=as_text, help="A task's name or id.")],
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="Without it: bash, or else sh.")
    ] = None,
    container: Annotated[
        str | None, typer.Option("--container", "-c", metavar="NAME", callback=as_text, help="In this container.")
    ] = None,
) -> None:
    """Run a command, or a shell, in a task that is running on Kubernetes. Exits with the command's code.

    The command gets a terminal if standard input and output are one, and pipes otherwise.
    """
    arguments = [as_text(each) or "" for each in command or ()]
    is_terminal, stdin = os.isatty(0) and os.isatty(1), _stdin()
    with connect() as gateway:
        run_id = gateway.run(run).id
        node = one_node(gateway, run_id, task)
        shell = gateway.shell(run_id, node, container, arguments, tty=is_terminal, stdin=stdin)
        code = asyncio.run(attend(shell, is_terminal))
    raise SystemExit(code)


def _stdin() -> Stdin:
    """Closable only where something is piped in, since that puts the end of a large output at risk."""
    if os.isatty(0):
        return "open"
    with suppress(OSError):
        if not os.path.samestat(os.fstat(0), os.stat(os.devnull)):
            return "closable"
    return "none"


async def attend(opening: AbstractAsyncContextManager[Shell], is_terminal: bool) -> int | None:
    loop = asyncio.get_running_loop()
    async with opening as shell:

        def resize() -> None:
            if all(size := os.get_terminal_size(1)):
                asyncio.run_coroutine_threadsafe(shell.resize(*size), loop)

        with _raw_input() if is_terminal else nullcontext():
            if is_terminal:
                loop.add_signal_handler(signal.SIGWINCH, resize)
                resize()
            # A thread, since the event loop cannot wait for a file.
            threading.Thread(target=_pass_input, args=(shell, loop), daemon=True).start()
            async for channel, data in shell.output():
                stream = sys.stderr.buffer if channel == STDERR else sys.stdout.buffer
                stream.write(data)
                stream.flush()
        return shell.exit_code


def _pass_input(shell: Shell, loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError, CancelledError):  # the command has ended first
        with suppress(OSError):
            while (data := os.read(0, _BLOCK_BYTES)) and loop.is_running():
                asyncio.run_coroutine_threadsafe(shell.write(data), loop).result()
        if loop.is_running():
            asyncio.run_coroutine_threadsafe(shell.end_input(), loop).result()


@contextmanager
def _raw_input() -> Iterator[None]:
    before = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)  # the default would drop what was typed ahead
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)
