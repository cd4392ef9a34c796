"""Reads the points of metrics out of a log, which is their only store.

A log only grows and has each line once, so its points are right whatever was killed. A process remembers how far it has
read the logs that were asked for lately, and reads only what they have gained.
"""

import re
import threading
from collections import OrderedDict
from decimal import Decimal
from typing import NamedTuple

from myapp.compute.point_lines import LINE, MARK, PAIR, settled_size
from myapp.engine.diagnosis import excerpt
from myapp.runs.logs import Log
from myapp.runs.metrics.reading import MAX_METRICS
from myapp.runs.metrics.series import Series
from myapp.runs.models import METRIC_NAME_LENGTH

MAX_POINTS = 1_000_000
MAX_LOG_BYTES = 1024**3
_REMEMBERED_POINTS = 4 * MAX_POINTS  # at 16 bytes each
_POINTS_PER_ENTRY = 64  # about what a log or a series costs when it is empty
_ESCAPED = re.compile(rb"\\(.)")


class Points(NamedTuple):
    series: dict[str, Series]
    """By name. None of them is ever changed, so threads may share them."""
    problem: str | None


class PointReader:
    """Follows one log."""

    def __init__(self) -> None:
        self._series: dict[str, Series] = {}
        self._added: dict[str, Series] = {}
        self._names: dict[bytes, str] = {}
        self._faults: dict[str, str] = {}
        self._offset = self._count = 0
        self._rest, self._starts_line, self._is_done = b"", True, False
        self._lock = threading.Lock()

    @property
    def weight(self) -> int:
        return self._count + _POINTS_PER_ENTRY * (1 + len(self._names))

    def read(self, log: Log, *, complete: bool) -> Points:
        """`complete` says that the task had ended before this call."""
        with self._lock:
            if not self._is_done:
                size = log.size()
                for block in log.blocks(self._offset, min(size, MAX_LOG_BYTES)):
                    self.feed(block)
                    if self._is_done:
                        break
                if size > MAX_LOG_BYTES:
                    self._stop(f"Only the first {MAX_LOG_BYTES >> 30} GiB of the log is read for points.")
                self._is_done |= complete and self._offset >= size
            return self.points()

    def feed(self, block: bytes) -> None:
        self._offset += len(block)
        data, read = self._rest + block, 0
        end = settled_size(data, cut=True)
        for line in LINE.finditer(data, 0, end):
            if line.start() > read:
                self._note_malformed(data, read, line.start())
            self._add(int(line[1]), line[2])
            read = line.end()
        self._note_malformed(data, read, end)
        self._rest, self._starts_line = data[end:], data[end - 1 : end] == b"\n" if end else self._starts_line

    def points(self) -> Points:
        added = {name: self._series.get(name, Series()).extended(later) for name, later in self._added.items()}
        self._series, self._added = self._series | added, {}
        return Points(self._series, " ".join(self._faults.values()) or None)

    def _add(self, step: int, pairs: bytes) -> None:
        for written, number, percent in PAIR.findall(pairs):
            if self._count >= MAX_POINTS:
                self._stop(f"Only the first {MAX_POINTS:,} points are kept.")
            elif name := self._names.get(written) or self._new_name(written):
                if (series := self._added.get(name)) is None:
                    series = self._added[name] = Series()
                series.steps.append(step)
                series.values.append(float(Decimal(number.decode()).scaleb(-2) if percent else number))
                series.is_percentage = bool(percent)
                self._count += 1

    def _new_name(self, written: bytes) -> str | None:
        name = (_ESCAPED.sub(rb"\1", written[1:-1]) if written.startswith(b'"') else written).decode(errors="replace")
        if len(name) > METRIC_NAME_LENGTH:
            self._faults["long"] = f"A name of more than {METRIC_NAME_LENGTH} characters is left out."
        elif len(self._names) >= MAX_METRICS:
            self._faults["many"] = f"Only the first {MAX_METRICS} metrics are kept."
        else:
            self._names[written] = name
            return name
        return None

    def _note_malformed(self, data: bytes, start: int, end: int) -> None:
        """Only at the start of a line: elsewhere the mark is likely in a traceback, or in the trace of a shell."""
        if "malformed" in self._faults:
            return
        is_first = data.startswith(MARK, start, end) and (start > 0 or self._starts_line)
        if (before := start - 1 if is_first else data.find(b"\n" + MARK, start, end)) >= 0 or is_first:
            line = excerpt(data[before + 1 : before + 400].partition(b"\n")[0].decode(errors="replace"), 80)
            self._faults["malformed"] = (
                f"Lines such as {line!r} are left out. A whole step and NAME=NUMBER must follow `::metrics::`."
            )

    def _stop(self, why: str) -> None:
        self._faults["limit"], self._is_done = why, True


class _RecentReaders:
    def __init__(self) -> None:
        self._readers: OrderedDict[str, tuple[PointReader, int]] = OrderedDict()
        self._weight = 0
        self._lock = threading.Lock()

    def read(self, log: Log, *, complete: bool) -> Points:
        reader = self._touch(log.key)
        try:
            return reader.read(log, complete=complete)
        finally:
            self._touch(log.key)

    def _touch(self, key: str) -> PointReader:
        with self._lock:
            reader, weight = self._readers.pop(key) if key in self._readers else (PointReader(), 0)
            self._readers[key] = entry = reader, reader.weight
            self._weight += entry[1] - weight
            while self._weight > _REMEMBERED_POINTS:
                self._weight -= self._readers.popitem(last=False)[1][1]
            return reader


points_in = _RecentReaders().read
