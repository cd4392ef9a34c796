"""What `Run.wait` shows meanwhile: in a notebook, on a terminal, or in a pipe."""

import os
import shutil
import sys
from typing import TYPE_CHECKING

from cubeyard.client import notebook
from cubeyard.client.graph import Graph
from cubeyard.client.logs import Chunk
from cubeyard.client.results import Event
from cubeyard.client.transport import Json
from cubeyard.narration import Lines, narrate
from cubeyard.wording import fitted, harmless

if TYPE_CHECKING:
    from cubeyard.client.run import Run

_CLEAR_LINE = "\r\x1b[K"


def progress_of(run: "Run", *, status: bool, logs: bool) -> "Progress":
    if notebook.kernel():
        return _InNotebook(run, status=status, logs=logs)
    is_live = status and sys.stderr.isatty() and os.environ.get("TERM", "dumb") not in ("dumb", "unknown")
    return (_OnTerminal if is_live else Progress)(run, status=status, logs=logs)


class Progress:
    """Plain lines on standard error, as `cubeyard run` writes them."""

    is_live = False
    """Something else shows which tasks run."""

    def __init__(self, run: "Run", *, status: bool, logs: bool) -> None:
        self._run, self._status = run, status
        self._lines = Lines(terminal=sys.stderr.isatty())
        self.parts = ["events", *(["logs"] if logs else [])]
        """What it needs of the run's stream."""

    def open(self) -> None:
        if self._status:
            self._write(f"Run {self._run.name}: {self._run.url}\n")

    def show(self, update: Json) -> None:
        events = list(map(Event._of, update["events"])) if self._status else []
        text = "".join(narrate(self._lines, events, map(Chunk.of, update["logs"]), live=self.is_live))
        self._write(text + (self._lines.end_line() if self.is_live else ""))

    def close(self) -> None:
        ending = f"{self._headline()}\n" if self._status else ""
        self._write(self._lines.end() + ending)

    def _headline(self) -> str:
        return "  ".join([self._run.name, self._run.phase, *notebook.headway(self._run)])

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()


class _OnTerminal(Progress):
    """One line that is rewritten. Above it go the logs, failures, and each new kind of wait."""

    is_live = True
    _told_reason: str | None = None

    def show(self, update: Json) -> None:
        super().show(update)
        run = self._run
        if run.cause and not run.finished and run.reason != self._told_reason:
            self._told_reason = run.reason
            self._write(harmless(f"{run.cause} {run.next_step or ''}".rstrip()) + "\n")
        self._write(fitted(f"{self._headline()}  {run.cause or ''}".rstrip(), shutil.get_terminal_size().columns - 1))

    def _write(self, text: str) -> None:
        super()._write(_CLEAR_LINE + text)


class _InNotebook(Progress):
    is_live = True
    _graph: Graph | None = None

    def open(self) -> None:
        if self._status:
            self.parts.append("nodes")
            self._display = notebook.Display(self._run)

    def show(self, update: Json) -> None:
        super().show(update)
        if self._status:
            run = self._run
            self._graph = self._graph or Graph(run.name, run._connection.get(run._route("outline")))
            self._graph.add(update["nodes"])
            self._display.show(run, self._graph)

    def close(self) -> None:
        self._write(self._lines.end())
        if self._status:
            self._display.show(self._run, self._graph)

    def _write(self, text: str) -> None:
        if text:
            print(text, end="", flush=True)  # a notebook paints standard error red
