"""The process of one attempt, as the dispatcher sees it and from within."""

import logging
import os
import select
import signal
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from myapp.data.operations.leasing import Attempt
from myapp.data.operations.performing import carry_out
from myapp.home import open_home
from myapp.settings import Settings

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
"""For a hook to reach the server whose query it cancels."""


class Child:
    """A pair of sockets tells each side of the other's end, however that comes."""

    def __init__(self, settings: Settings, attempt: Attempt, strange_descriptors: Iterable[int]) -> None:
        self._line, theirs = socket.socketpair()
        self._exit_code: int | None = None
        self._kill_at: float | None = None
        self._pid = os.fork()
        if self._pid == 0:
            _live(settings, attempt, theirs, [self._line.fileno(), *strange_descriptors])
        theirs.close()

    def fileno(self) -> int:
        return self._line.fileno()

    @property
    def has_ended(self) -> bool:
        return self._exit_code is not None

    @property
    def is_dismissed(self) -> bool:
        return self._kill_at is not None

    def poll(self) -> bool:
        """Whether it has ended."""
        if not self.has_ended and select.select([self._line], [], [], 0)[0]:
            self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self._line.close()
        return self.has_ended

    def dismiss(self) -> None:
        """Call it again and again: it kills one that does not leave by itself."""
        self._kill_at = self._kill_at or time.monotonic() + _GRACE_SECONDS
        if not self.has_ended and time.monotonic() > self._kill_at:
            os.kill(self._pid, signal.SIGKILL)

    def cause_of_death(self) -> tuple[str, str]:
        """And the next step."""
        if self._exit_code == -signal.SIGKILL:
            return "was killed, most likely for lack of memory", "Give the worker more memory, or use less data."
        code = self._exit_code or 0
        how = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"left with the exit code {code}"
        return how, "The log of `worker` has the details."


def _live(settings: Settings, attempt: Attempt, line: socket.socket, strange_descriptors: Iterable[int]) -> NoReturn:
    try:
        for descriptor in strange_descriptors:
            os.close(descriptor)
        threading.Thread(target=_die_with_parent, args=(line,), name="lifeline", daemon=True).start()
        with suppress(OSError):  # when memory runs out, Linux is to take this process and spare the server
            Path("/proc/self/oom_score_adj").write_text("1000")
        with closing(open_home(settings)) as installation:
            carry_out(installation, attempt)
    except BaseException:
        log.exception("The process of an operation failed")
        os._exit(1)
    os._exit(0)


def _die_with_parent(line: socket.socket) -> None:
    with suppress(OSError):
        line.recv(1)
    os.kill(os.getpid(), signal.SIGKILL)
