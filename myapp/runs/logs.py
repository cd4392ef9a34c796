"""Reads a container's log by byte offset, whether its task runs or has ended."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.runs.models import Run, RunNode
from myapp.runs.views import LogText
from myapp.storage import MissingObjectError
from myapp.storage.keys import log_key

BLOCK_BYTES = 256 * 1024


class RunLogs:
    def __init__(self, installation: Installation, run: Run) -> None:
        self.storage, self.scratch = installation.storage, installation.home.scratch
        self.project_id, self.run_uid = run.project_id, run.uid

    def of(self, node: RunNode, container: str | None = None) -> "Log":
        """Without a container: `main`, or else the task's first."""
        containers = list(node.details.get("logs", ()))
        if not node.task_id or not containers:
            raise NotFoundError(f"{node.label} has no log: it is a {node.type} node that has started no process.")
        if container is None:
            container = "main" if "main" in containers else containers[0]
        if container not in containers:
            raise NotFoundError(
                f"{node.label} has no container {excerpt(container)!r}. It has: {', '.join(containers)}."
            )
        return Log(self, node.task_id, container)


class Log:
    """The live file may go at any moment, but only after it was archived. So each read tries it first."""

    def __init__(self, logs: RunLogs, task_id: str, container: str) -> None:
        from myapp.compute.local import live_log_path  # commands that read no log never load the backend

        self.container = container
        self._storage = logs.storage
        self._live = live_log_path(logs.scratch, logs.run_uid, task_id, container)
        self._key = log_key(logs.project_id, logs.run_uid, task_id, container)

    def size(self) -> int:
        with suppress(FileNotFoundError):
            return self._live.stat().st_size
        archived = self._storage.stat(self._key)
        return archived.size if archived else 0

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        while start < end and (block := self._read(start, min(end - start, BLOCK_BYTES))):
            start += len(block)
            yield block

    def text(self, offset: int, *, complete: bool) -> LogText | None:
        """The next block, if there is one. Half a character is left for later, unless the log ends in it for good."""
        data = self._read(offset, BLOCK_BYTES)
        text, used = codecs.utf_8_decode(data, "replace", complete and len(data) < BLOCK_BYTES)
        return LogText(offset=offset, next_offset=offset + used, text=text) if used else None

    def start_of_last(self, lines: int) -> int:
        end = self.size()
        if lines == 0:
            return end
        end -= 1  # a line break at the very end starts no line
        while end > 0:
            start = max(0, end - BLOCK_BYTES)
            block = self._read(start, end - start)
            if (breaks := block.count(b"\n")) >= lines:
                return start + len(block.rsplit(b"\n", lines)[0]) + 1
            lines, end = lines - breaks, start
        return 0

    def _read(self, offset: int, size: int) -> bytes:
        try:
            with self._open(offset) as stream:
                return stream.read(size)
        except MissingObjectError:
            return b""

    def _open(self, offset: int) -> BinaryIO:
        try:
            stream = self._live.open("rb")
        except FileNotFoundError:
            return self._storage.open(self._key, offset)
        stream.seek(offset)
        return stream
