"""Reads a container's log by byte offset, whether its task runs or has ended."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from myapp.clusters.models import LOCAL
from myapp.compute.point_lines import LINE, LONGEST_LINE, settled_size, without_points
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.home import Installation
from myapp.runs.kubernetes.logs.pieces import LogAddress, Pieces, RowKey
from myapp.runs.models import Run, RunNode
from myapp.runs.views import LogText
from myapp.storage import MissingObjectError, Storage

BLOCK_BYTES = 256 * 1024
_BLANK = b"\0"


def distinct_logs(node: RunNode) -> list[str]:
    """The containers whose logs together have each line once. A gang's `main` repeats its members'."""
    names = list(node.details.get("logs", ()))
    return names[:1] if "gang" in node.details else names


class RunLogs:
    def __init__(self, installation: Installation, run: Run) -> None:
        self._installation, self._storage = installation, installation.storage
        self._project_id, self._run_id, self._run_uid = run.project_id, run.id, run.uid
        self._is_local = run.cluster.kind == LOCAL

    def of(self, node: RunNode, container: str | None = None) -> "Log":
        """Without a container: `main`, or else the task's first."""
        containers = list(node.details.get("logs", ()))
        if not node.task_id or not containers:
            raise NotFoundError(f"{node.label} has no log: it is a {node.type} node that has started no process.")
        if container is None:
            container = "main" if "main" in containers else containers[0]
        if container not in containers:
            what = "member" if "gang" in node.details else "container"
            raise NotFoundError(f"{node.label} has no {what} {excerpt(container)!r}. It has: {', '.join(containers)}.")
        address = LogAddress(self._project_id, self._run_uid, RowKey(self._run_id, node.task_id, container))
        if not self._is_local:
            return Log(self._storage, address, Pieces(self._installation.database, self._storage, address))
        from myapp.compute.local import live_log_path  # commands that read no log never load the backend

        path = live_log_path(self._installation.home.scratch, self._run_uid, node.task_id, container)
        return Log(self._storage, address, _LiveFile(path))


class _LiveFile:
    """Both methods give None once the file has gone."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def size(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._path.stat().st_size
        return None

    def read(self, offset: int, size: int) -> bytes | None:
        with suppress(FileNotFoundError), self._path.open("rb") as stream:
            stream.seek(offset)
            return stream.read(size)
        return None


class Log:
    """The live log may go at any moment, but only after it was archived. So each read tries it first."""

    def __init__(self, storage: Storage, address: LogAddress, live: _LiveFile | Pieces) -> None:
        self.container, self.key = address.row.container, address.key
        self._storage, self._live = storage, live

    def size(self) -> int:
        if (size := self._live.size()) is not None:
            return size
        archived = self._storage.stat(self.key)
        return archived.size if archived else 0

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        while start < end and (block := self._read(start, min(end - start, BLOCK_BYTES))):
            start += len(block)
            yield block

    def text(self, offset: int, *, complete: bool) -> LogText | None:
        """The next block, if there is one, without the points of metrics.

        Half a character or half a line of points is left for later, unless the log ends in it for good.
        """
        data = self._read(offset, BLOCK_BYTES)
        if not (is_last := complete and len(data) < BLOCK_BYTES):
            data = data[: settled_size(data, cut=len(data) == BLOCK_BYTES)]
        shown = without_points(data)
        text, decoded = codecs.utf_8_decode(shown, "replace", is_last)
        used = len(data) - (len(shown) - decoded if data.endswith(shown[decoded:]) else 0)
        return LogText(offset=offset, next_offset=offset + used, text=text) if used else None

    def start_of_last(self, lines: int) -> int:
        """Lines of points do not count."""
        end, is_at_end = self.size(), True
        if lines == 0:
            return end
        while end > 0:
            start = max(0, end - BLOCK_BYTES)
            block = self._with_blank_points(start, end)
            if is_at_end and (block := block.rstrip(_BLANK)):
                block, is_at_end = block[:-1], False  # a line break at the very end starts no line
            if (breaks := block.count(b"\n")) >= lines:
                return start + len(block.rsplit(b"\n", lines)[0]) + 1
            lines, end = lines - breaks, start
        return 0

    def _with_blank_points(self, start: int, end: int) -> bytes:
        margin = min(start, LONGEST_LINE)
        around = self._read(start - margin, margin + end - start + LONGEST_LINE)
        return LINE.sub(lambda line: _BLANK * len(line[0]), around)[margin : margin + end - start]

    def _read(self, offset: int, size: int) -> bytes:
        if (data := self._live.read(offset, size)) is not None:
            return data
        with suppress(MissingObjectError), self._storage.open(self.key, offset) as stream:
            return stream.read(size)
        return b""
