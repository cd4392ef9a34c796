"""Work on data that the server does in the background, such as an import or a query."""

import math
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Self

from cubeyard.client.errors import OperationFailedError, WaitTimeoutError
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.transport import Json
from cubeyard.wording import fitted, harmless

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.02, 1.0


class Operation(Record):
    id = Field[str]()
    kind = Field[str]()
    title = Field[str]()
    target = Field[str | None]()
    phase = Field[str]()
    waiting = Field[Json | None]()
    progress = Field[Json | None]()
    failure = Field[Json | None]()
    creator = Field[str | None]()
    created_at = Instant[datetime]()
    started_at = Instant[datetime | None]()
    finished_at = Instant[datetime | None]()

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def cancel(self) -> Self:
        self._view = self._connection.send("POST", f"{self._route}/cancel", repeatable=True)
        return self

    def wait(
        self, timeout: float | None = None, *, progress: "bool | Callable[[Operation], object] | None" = None
    ) -> dict[str, Any]:
        """Gives its result, or raises OperationFailedError. It goes on after a timeout or Ctrl-C.

        `progress` is called after each look. True shows it on standard error, which is the default on a terminal.
        """
        until = math.inf if timeout is None else time.monotonic() + timeout
        status = _Status() if progress is True or (progress is None and sys.stderr.isatty()) else None
        show, pause = progress if callable(progress) else status, _FIRST_PAUSE_SECONDS
        try:
            while not self.finished:
                if show:
                    show(self)
                if time.monotonic() >= until:
                    raise WaitTimeoutError(f"The operation {self.id} goes on after {timeout:g} s. {self._headline()}")
                time.sleep(max(min(pause, until - time.monotonic()), 0))
                pause = min(pause * 1.3, _LONGEST_PAUSE_SECONDS)
                self._look(self._route, until)
        finally:
            if status:
                status.close()
        if self.failure:
            raise OperationFailedError(self)
        return dict((self._view if "result" in self._view else self.refresh()._view)["result"])

    def __repr__(self) -> str:
        return f"Operation({self.id!r}, title={self.title!r}, phase={self.phase!r})"

    @property
    def _route(self) -> str:
        return self._project.path("operations", self.id)

    def _headline(self) -> str:
        told = self.phase
        if self.waiting:
            told = f"{self.waiting['cause']} {self.waiting['next_step'] or ''}".rstrip()
        elif (progress := self.progress) and progress["done"] is not None and progress["total"]:
            told = f"{progress['stage']}, {min(progress['done'] * 100 // progress['total'], 100)}%"
        elif progress:
            told = progress["stage"] + (f", {progress['done']:,} {progress['unit'] or ''}" if progress["done"] else "")
        return harmless(f"{self.title}: {told}")


class _Status:
    """One line that is rewritten on a terminal. Elsewhere, a line for each stage."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._stage: object = None

    def __call__(self, operation: Operation) -> None:
        stage = operation.waiting or (operation.progress or {}).get("stage")
        if self._is_live:
            self._write("\r\x1b[K" + fitted(operation._headline(), shutil.get_terminal_size().columns - 1))
        elif stage and stage != self._stage:
            self._write(operation._headline() + "\n")
        self._stage = stage

    def close(self) -> None:
        self._write("\r\x1b[K" if self._is_live else "")

    def _write(self, text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)


class Operations:
    def __init__(self, project: Project) -> None:
        self._project = project

    def get(self, id: str) -> Operation:
        route = self._project.path("operations", addressable("operation", id))
        return Operation(self._project, self._project.connection.get(route))

    def list(
        self, *, kind: str | None = None, target: str | None = None, unfinished: bool = False
    ) -> Sequence[Operation]:
        """Newest first."""
        route = self._project.path("operations")
        return self._project.listing(Operation, route, kind=kind, target=target, unfinished=unfinished)
