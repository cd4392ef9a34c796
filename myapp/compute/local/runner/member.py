"""One container of a group, and the process that stands for it."""

import signal
from contextlib import nullcontext
from typing import TYPE_CHECKING

from . import processes
from .faults import Fault
from .plan import MARK_VARIABLE, Container
from .root import Root
from .spawning import spawn

if TYPE_CHECKING:
    from .console import Console


class Member:
    """One container. It waits while it has neither `pid` nor `code`."""

    def __init__(self, container: Container, root: Root | None, mark: str) -> None:
        self.container = container
        self.root = root
        self.env = (root.environment(container) if root else container["fixed_env"]) | {MARK_VARIABLE: mark}
        self.pid: int | None = None
        self.code: int | None = None
        self.attempts = 0
        self.start_at = 0.0
        self.kill_at: float | None = None
        self.stopped = False
        self.exceeded_memory: int | None = None
        self.keeper: int | None = None
        self.is_up = False
        """Whether its latest attempt got as far as running."""
        self.is_starting = False
        """Whether its postStart hook or its startup probe has yet to pass."""
        self.pre_stop: int | None = None
        self.fault: Fault | None = None
        self.console: Console | None = None

    @property
    def has_started(self) -> bool:
        has_ended = bool(self.attempts) and self.code is not None
        return (self.is_up or has_ended) and not self.is_starting

    def open_console(self, folder: str) -> None:
        from .console import Console

        self.console = self.console or Console(folder, self.container)

    def spawn(self, stdout: int, stderr: int) -> int:
        container, root, console = self.container, self.root, self.console
        argv = root.command(container) if root else container["argv"]
        with root.entered(container["working_dir"]) if root else nullcontext():
            if console:  # an engine's own complaints go to the log, where a failed start is diagnosed
                self.pid = console.pid = spawn(
                    argv, self.env, console.terminal, stderr if root and root.has_client else None
                )
            else:
                self.pid = spawn(argv, self.env, stdout, stderr)
        return self.pid

    def send(self, number: int) -> None:
        if self.pid and self.root:
            self.root.send(self.pid, number)
        elif self.pid:
            processes.send(-self.pid, number)

    def ask_to_end(self) -> None:
        self.send(signal.SIGHUP if self.console else signal.SIGTERM)  # an interactive shell ignores SIGTERM
