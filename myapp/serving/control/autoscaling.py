"""How many replicas a load needs."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from myapp.serving.control.facts import LOAD_SPAN, RevisionFacts, Situation
from myapp.serving.control.stabilizing import Stabilizer
from myapp.serving.specs import DEFAULT_TARGETS, Metric
from myapp.serving.traffic.reading import WRITTEN_AFTER

_TOLERANCE = 1.1
"""A load that is only so far above the target adds no replica."""
_UTILISATIONS: dict[Metric, str] = {"cpu_percent": "CPU", "memory_percent": "memory", "gpu_percent": "GPU"}


class Count(NamedTuple):
    replicas: int
    because: str


def is_idle(situation: Situation) -> bool:
    """A service sleeps and wakes as a whole, so that its canaries are there when its requests are."""
    scaling, revisions = situation.scaling, situation.revisions
    if scaling.min_replicas or any(each.wanted and each.in_phase("Starting") for each in revisions):
        return False
    signs = [at for each in revisions for at in (each.used_at, each.demanded_at)]
    signs += [replica.ready_at for each in revisions for replica in each.in_phase("Ready")]
    since = situation.now - WRITTEN_AFTER - timedelta(seconds=scaling.idle_seconds)
    return not any(at and at > since for at in signs)


def count_for(situation: Situation, revisions: Sequence[RevisionFacts], least: int, stabilizer: Stabilizer) -> Count:
    """For revisions that share one load. The stabilizer is told."""
    scaling, before = situation.scaling, stabilizer.count
    targets = scaling.targets or DEFAULT_TARGETS
    need = max(_need(metric, target, revisions, before) for metric, target in targets.items())
    held = stabilizer.hold(need.replicas, timedelta(seconds=scaling.stabilization_seconds), situation.now)
    stabilizer.count = 0 if is_idle(situation) else min(max(held, least, 1), scaling.max_replicas)
    return Count(stabilizer.count, _explain(situation, before, stabilizer.count, least, need))


def _explain(situation: Situation, before: int, after: int, least: int, need: Count) -> str:
    scaling = situation.scaling
    if not after:
        return f"it has had no request for {scaling.idle_seconds} s"
    if before > scaling.max_replicas == after:
        return f"the maximum is {after}"
    if after < before:
        return f"no more were needed for {scaling.stabilization_seconds} s"
    if after == least:
        return f"the minimum is {scaling.min_replicas}"
    if (before, after) == (0, 1):
        return "a request came" if situation.is_demanded else "the service is not idle"
    return need.because + f", and the maximum is {after}" * (need.replicas > after)


def _need(metric: Metric, target: float, revisions: Sequence[RevisionFacts], present: int) -> Count:
    if metric in _UTILISATIONS:
        return _need_by_usage(metric, target, revisions, present)
    if metric == "concurrency":
        total, what = sum(each.load.busy_seconds for each in revisions), "requests are under way on average"
    else:
        total, what = sum(each.load.attempted for each in revisions), "requests come each second"
    mean = total / LOAD_SPAN.total_seconds()
    return Count(_whole(mean / target, present), f"{round(mean, 1):g} {what}, and a replica's target is {target:g}")


def _need_by_usage(metric: Metric, target: float, revisions: Sequence[RevisionFacts], present: int) -> Count:
    """A replica without a figure is never a reason to grow, nor to shrink."""
    known = [each.usage[metric] for revision in revisions for each in revision.replicas if metric in each.usage]
    if not known:
        return Count(present, f"no replica's use of {_UTILISATIONS[metric]} is known")
    needed, unknown = _whole(sum(known) / target, present), max(0, present - len(known))
    use = f"replicas use {sum(known) / len(known):.0f}% of their {_UTILISATIONS[metric]}"
    return Count(max(needed, min(present, needed + unknown)), f"{use}, and the target is {target:g}%")


def _whole(replicas: float, present: int) -> int:
    return present if present < replicas <= present * _TOLERANCE else math.ceil(round(replicas, 6))
