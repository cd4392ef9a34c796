"""Adds readings up. A task's figures come from here, so they do not change when its samples are thinned."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from myapp.monitoring.models import Figures, Sample, sample_class
from myapp.monitoring.readings import Reading
from myapp.monitoring.strain import IDLE_GPU_LOAD

SHORTEST_STRETCH_SECONDS = 2
"""Two workers may bring the same news."""
LONGEST_STRETCH_SECONDS = 180
"""After a longer silence, a sample does not pretend to speak for all of it."""
_HIGH_SHARE = 0.95
_BIN_GROWTH = 1.05


@dataclass
class Tally:
    """The fields are stored data."""

    format: int = 1
    memory_limits: dict[str, int | None] = field(default_factory=dict)
    """By the name of each container that counts."""
    counters: dict[str, list[float]] = field(default_factory=dict)
    """By part: its last time and CPU seconds, and its millicores before then."""
    seconds: float = 0
    cpu_area: float = 0
    cpu_bins: dict[str, list[float]] = field(default_factory=dict)
    """For each range of millicores: the seconds spent in it, and the most that was seen."""
    memory_area: float = 0
    gpu_seconds: float = 0
    gpu_area: float = 0
    stored_samples: int = 0

    def stored(self) -> dict[str, Any]:
        return dict(vars(self))

    def add_cpu(self, millicores: float, seconds: float) -> None:
        key = str(math.ceil(math.log(max(millicores, 1), _BIN_GROWTH)))
        spent, most = self.cpu_bins.get(key, (0, 0))
        self.cpu_bins[key] = [round(spent + seconds, 3), round(max(most, millicores), 3)]
        self.cpu_area += millicores * seconds
        self.seconds += seconds

    def cpu_high(self) -> float:
        bins = sorted(self.cpu_bins.values(), key=lambda each: each[1])
        left = _HIGH_SHARE * sum(spent for spent, _ in bins)
        return next(most for spent, most in bins if (left := left - spent) <= 0)


def tally_of(usage: Figures) -> Tally:
    """A copy, since a change in place would not be stored."""
    tally = Tally(**usage.tally or {})
    return replace(tally, counters=dict(tally.counters), cpu_bins=dict(tally.cpu_bins))


def add_reading(usage: Figures, reading: Reading, now: datetime) -> Sample | None:
    """Changes `usage`. None if the reading is no news."""
    at = min(datetime.fromtimestamp(max(at for at, _ in reading.counters.values()), UTC), now)
    seconds = (at - (usage.sampled_at or usage.started_at)).total_seconds()
    tally = tally_of(usage)
    cpu = _advance(tally, reading, usage.started_at) if reading.millicores is None else reading.millicores
    if seconds < SHORTEST_STRETCH_SECONDS or cpu is None:
        return None
    # A peak that has risen since the last sample lies in this stretch.
    peak = max(reading.memory, reading.memory_peak if reading.memory_peak > (usage.memory_peak or 0) else 0)
    tally.add_cpu(cpu, seconds)
    tally.memory_area += reading.memory * seconds
    tally.stored_samples += 1
    usage.cpu_mean, usage.cpu_high = tally.cpu_area / tally.seconds, tally.cpu_high()
    usage.memory_mean, usage.memory_peak = round(tally.memory_area / tally.seconds), max(usage.memory_peak or 0, peak)
    gpu = _add_gpus(usage, tally, reading, at, seconds)
    usage.sampled_at, usage.memory_pressure, usage.gap = at, reading.memory_pressure, reading.gap
    usage.sample_count += 1
    usage.tally = tally.stored()
    return sample_class(usage)(
        usage_id=usage.id,
        at=at,
        seconds=min(seconds, LONGEST_STRETCH_SECONDS),
        cpu=cpu,
        cpu_peak=cpu,
        memory=reading.memory,
        memory_peak=peak,
        gpu=gpu,
        gpu_memory=reading.gpu_memory,
    )


def _advance(tally: Tally, reading: Reading, started_at: datetime) -> float | None:
    """The millicores of all parts. Each is read at its own times, and one without news keeps its last rate."""
    millicores, has_news = 0.0, False
    for part, (at, used) in reading.counters.items():
        before, used_before, rate = tally.counters.get(part) or (started_at.timestamp(), 0, 0)
        if at - before >= SHORTEST_STRETCH_SECONDS:
            # A container that was restarted counts from zero.
            rate, has_news = 1000 * (used - used_before if used >= used_before else used) / (at - before), True
            tally.counters[part] = [at, used, rate]
        millicores += rate
    return millicores if has_news else None


def _add_gpus(usage: Figures, tally: Tally, reading: Reading, at: datetime, seconds: float) -> float | None:
    if reading.gpu_memory is not None:
        usage.gpu_memory_peak = max(usage.gpu_memory_peak or 0, reading.gpu_memory)
    if not reading.gpu_loads:
        usage.gpu_idle_since = None
        return None
    load = sum(reading.gpu_loads) / len(reading.gpu_loads)
    tally.gpu_seconds += seconds
    tally.gpu_area += load * seconds
    usage.gpu_mean = tally.gpu_area / tally.gpu_seconds
    if max(reading.gpu_loads) >= IDLE_GPU_LOAD:
        usage.gpu_idle_since = None
    elif usage.gpu_idle_since is None or seconds > LONGEST_STRETCH_SECONDS:
        usage.gpu_idle_since = at
    return load
