"""Starts processes, restarts those that end, and stops them all."""

import os
import select
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from myapp.supervisor import lifeline

_SETTLED_SECONDS = 10  # a process that lasted this long had started well, and its earlier ends are forgotten
_CRASH_LOOP = 5
_LONGEST_DELAY_SECONDS = 2
_STOP_SECONDS = 10
_LOG_BYTES = 10 * 1024 * 1024
_ENDED_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM)


def say(message: str) -> None:
    with suppress(OSError):  # the terminal may have gone
        print(message, file=sys.stderr, flush=True)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    log: Path
    descriptors: Sequence[int] = ()
    background: bool = False
    """Whether it yields the processor to the others."""

    def __post_init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.due = self._started = 0.0
        self.crashes = self._early_ends = 0

    def start(self, lifeline_end: int) -> None:
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            self.log.replace(f"{self.log}.1")
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {lifeline.VARIABLE: str(lifeline_end), "PYTHONUNBUFFERED": "1"},
                pass_fds=(lifeline_end, *self.descriptors),
                process_group=0,  # Ctrl-C is for the supervisor, which stops the rest
            )
        self._started = time.monotonic()
        if self.background:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.process.pid, os.getpriority(os.PRIO_PROCESS, 0) + 10)

    def note_end(self, status: int) -> None:
        now = time.monotonic()
        if now - self._started > _SETTLED_SECONDS:
            self.crashes = self._early_ends = 0
        self.crashes = 0 if status in _ENDED_FROM_OUTSIDE else self.crashes + 1
        self.due = now + min(0.1 * (2 ** min(self._early_ends, 10) - 1), _LONGEST_DELAY_SECONDS)
        self._early_ends += 1
        self.process = None

    def last_lines(self) -> str:
        with self.log.open(errors="replace") as log:
            return "".join(deque(log, maxlen=15))


class Supervisor:
    """Sleeps until a signal arrives. Use it on the main thread."""

    def __init__(self, children: Sequence[Child], on_change: Callable[[], None]) -> None:
        self._children, self._on_change = children, on_change
        self._lifeline, self._never_written = os.pipe()
        self._signals, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer)
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
            signal.signal(number, lambda *_: None)

    def run(self) -> bool:
        """True if asked to stop, False if a child would not stay up."""
        try:
            while self._note_ends():
                self._start_due()
                self._on_change()
                if self._sleep(min((child.due for child in self._children if child.process is None), default=None)):
                    say("Stopping.")
                    return True
            return False
        finally:
            self._stop()

    def _note_ends(self) -> bool:
        for child in self._children:
            if child.process is None or (status := child.process.poll()) is None:
                continue
            child.note_end(status)
            how = f"exited with code {status}" if status >= 0 else f"was ended by signal {-status}"
            if child.crashes >= _CRASH_LOOP:
                say(f"{child.name} {how}. It has failed {_CRASH_LOOP} times in a row, so the server stops.")
                say(f"The end of {child.log}:\n{child.last_lines()}")
                return False
            say(f"{child.name} {how}; restarting it. Its log is {child.log}.")
        return True

    def _start_due(self) -> None:
        for child in self._children:
            if child.process is None and child.due <= time.monotonic():
                child.start(self._lifeline)

    def _sleep(self, until: float | None) -> bool:
        """Whether a signal asked the server to stop."""
        timeout = None if until is None else max(until - time.monotonic(), 0)
        readable, _, _ = select.select([self._signals], [], [], timeout)
        return bool(readable) and any(number != signal.SIGCHLD for number in os.read(self._signals, 1024))

    def _stop(self) -> None:
        """Politely, then by force once time runs out or a second signal comes."""
        processes = [child.process for child in self._children if child.process]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        while any(process.poll() is None for process in processes) and time.monotonic() < deadline:
            if self._sleep(deadline):
                break
        for process in processes:
            process.kill()
            process.wait()
