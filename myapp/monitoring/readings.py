"""What a backend says of a running task, in one form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from myapp.monitoring.models import Gap


@dataclass(frozen=True)
class Reading:
    counters: Mapping[str, tuple[float, float]]
    """For each part that is counted by itself: a Unix time, and the CPU seconds that it had used by then."""
    memory: int
    millicores: float | None = None
    """In place of what `counters` would give, where it is known already."""
    memory_pressure: float | None = None
    memory_peak: int = 0
    """Since the task began, if the backend knows."""
    gpu_loads: Sequence[float] = ()
    gpu_memory: int | None = None
    gap: Gap | None = None
    """Why it has nothing on the task's GPUs."""


class MemberKey(NamedTuple):
    gang_id: int
    rank: int


Key = int | MemberKey
"""The id of a `TaskUsage`, or a member of one."""
Outcomes = dict[Key, Reading | Gap]
