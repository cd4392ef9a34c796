"""Turns Ctrl-C and SIGTERM into stopping the run that a command started."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from myapp.cli.runs.gateway import Action, Gateway, ServerError
from myapp.cli.runs.text import remark
from myapp.errors import ConflictError, RefusedError


@contextmanager
def stopping_on_signals(gateway: Gateway) -> Iterator[Callable[[str], None]]:
    """The first signal stops the run, the second terminates it, and the third only ends the command.

    Gives a function that takes the run's id. A signal that comes while the run is being stored waits for it.
    """
    actions: list[Action] = ["stop", "terminate"]
    asked: SimpleQueue[Action | None] = SimpleQueue()  # its `put` is safe in a signal handler, as a query is not

    def handle(_number: int, _frame: object) -> None:
        if not actions:
            raise KeyboardInterrupt
        asked.put(actions.pop(0))

    def steer(run: str) -> None:
        while action := asked.get():
            try:
                with suppress(ConflictError):  # it has just ended
                    gateway.steer(run, action)
                    if action == "stop":
                        remark("Stopping. Exit handlers still run; press Ctrl-C again to end those too.")
            except (RefusedError, ServerError) as error:
                remark(f"Could not {action} the run: {error}")

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda run: threading.Thread(target=steer, args=(run,), daemon=True).start()
    finally:
        asked.put(None)
        for number, handler in before.items():
            signal.signal(number, handler)
