"""Puts the lines of a gang's members in time order, and holds each back only until no earlier one can come.

The order is that of the nodes' timestamps. The waiting goes by our own clock, which need not agree with theirs: a line
was printed before it arrived, so no earlier one is missing from a member that has been heard since.
"""

import heapq
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from myapp.runs.kubernetes.logs.transcript import Bookmark

_BYTES_OF_AN_ENTRY = 400
_LONGEST_LINE = 64 * 1024


class Entry(NamedTuple):
    """A piece of a member's log that ends with a line, unless that is very long or its last."""

    stamp: int
    arrived: float
    data: bytes
    size: int
    """Of the member's log with it."""
    bookmark: Bookmark
    is_last: bool = False


class Budget:
    """The memory that the backlogs of one gang take together."""

    def __init__(self, most: int, members: int) -> None:
        self.most, self.share = most, most // members
        self.used = 0
        self._lock = threading.Lock()

    def change(self, weight: int) -> None:
        with self._lock:
            self.used += weight


class Backlog:
    """What was read of one member and is not merged yet. One thread adds, and another takes."""

    def __init__(self, budget: Budget) -> None:
        self.entries: deque[Entry] = deque()
        self._budget, self._begun = budget, b""
        self._added = self._taken = 0

    @property
    def is_full(self) -> bool:
        """Each may always hold its share, since the merge waits for those that hold nothing."""
        return self._budget.used >= self._budget.most and self._added - self._taken > self._budget.share

    def add(self, entry: Entry) -> None:
        data, self._begun = self._begun + entry.data, b""
        if data.endswith(b"\n") or len(data) >= _LONGEST_LINE or entry.is_last:
            self._added += (weight := len(data) + _BYTES_OF_AN_ENTRY)
            self._budget.change(weight)
            self.entries.append(entry._replace(data=data))
        else:
            self._begun = data

    def take(self) -> Entry:
        entry = self.entries.popleft()
        self._taken += (weight := len(entry.data) + _BYTES_OF_AN_ENTRY)
        self._budget.change(-weight)
        return entry


def in_time_order(backlogs: Mapping[int, Backlog], heard_until: Mapping[int, float]) -> Iterator[tuple[int, Entry]]:
    """Takes what is safe, with its rank. All that a member printed before `heard_until` must be in its backlog."""
    heads = {rank: each.entries[0].stamp for rank, each in backlogs.items() if each.entries}
    horizon = min((at for rank, at in heard_until.items() if rank not in heads), default=float("inf"))
    heap = sorted((stamp, rank) for rank, stamp in heads.items())
    while heap and (backlog := backlogs[rank := heap[0][1]]).entries[0].arrived <= horizon:
        yield rank, backlog.take()
        if backlog.entries:
            heapq.heapreplace(heap, (backlog.entries[0].stamp, rank))
        else:
            heapq.heappop(heap)
            horizon = min(horizon, heard_until[rank])
