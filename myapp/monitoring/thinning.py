"""Merges neighbouring samples, so that a task keeps a few hundred however long it runs."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby

from myapp.monitoring.models import Sample

MOST_SAMPLES = 360


def thinned(samples: Sequence[Sample], started_at: datetime) -> list[Sample]:
    """At most half of `MOST_SAMPLES`. Widths double, so each merge takes whole stretches of the one before."""
    age = (samples[-1].at - started_at).total_seconds()
    width = 2 ** math.ceil(math.log2(age / (MOST_SAMPLES // 2)))
    stretches = groupby(samples, lambda each: math.ceil((each.at - started_at).total_seconds() / width))
    return [_merged(list(stretch)) for _, stretch in stretches]


def _merged(samples: list[Sample]) -> Sample:
    def mean(of: Callable[[Sample], float | None]) -> float | None:
        known = [(value, each.seconds) for each in samples if (value := of(each)) is not None]
        return sum(value * seconds for value, seconds in known) / sum(s for _, s in known) if known else None

    kind: Callable[..., Sample] = type(samples[0])
    return kind(
        usage_id=samples[0].usage_id,
        at=samples[-1].at,
        seconds=sum(each.seconds for each in samples),
        cpu=mean(lambda each: each.cpu),
        cpu_peak=max((each.cpu_peak for each in samples if each.cpu_peak is not None), default=None),
        memory=round(mean(lambda each: each.memory) or 0),
        memory_peak=max(each.memory_peak for each in samples),
        gpu=mean(lambda each: each.gpu),
        gpu_memory=max((each.gpu_memory for each in samples if each.gpu_memory is not None), default=None),
    )
