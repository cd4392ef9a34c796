"""A gang's figures, which are the sums of its members'."""

from collections.abc import Iterable, Mapping, Sequence

from myapp.engine.state import MemberState
from myapp.monitoring.models import Figures, Gap, MemberUsage, TaskUsage
from myapp.monitoring.readings import Reading
from myapp.monitoring.tally import tally_of
from myapp.runs.models import RunNode


def member_states(node: RunNode) -> Sequence[MemberState]:
    """By rank. Empty unless the task is a gang."""
    states: Sequence[MemberState] = (node.details.get("gang") or {}).get("members", ())
    return states


def joint_outcome(outcomes: Mapping[MemberUsage, Reading | Gap]) -> Reading | Gap:
    """Of the members that still run, once their readings have been added to their rows."""
    read = {member: each for member, each in outcomes.items() if isinstance(each, Reading)}
    if not read:
        return next(iter(outcomes.values()))
    readings = read.values()
    return Reading(
        counters={"": (max(at for each in readings for at, _ in each.counters.values()), 0)},
        millicores=sum(rate for member in read for *_, rate in tally_of(member).counters.values()),
        memory=sum(each.memory for each in readings),
        memory_pressure=max((each.memory_pressure for each in readings if each.memory_pressure), default=None),
        gpu_loads=[load for each in readings for load in each.gpu_loads],
        gpu_memory=_whole(_sum(each.gpu_memory for each in readings)),
        gap=next((member.gap for member in outcomes if member.gap), None),
    )


def sum_peaks(gang: TaskUsage) -> None:
    gang.cpu_high = _sum(each.cpu_high for each in gang.members)
    gang.memory_peak = _whole(_sum(each.memory_peak for each in gang.members))


def sum_means(gang: TaskUsage) -> None:
    """When all have ended. A member counts for its part of the gang's time."""
    parts = {each: _part_of_time(each, gang) for each in gang.members}
    gang.cpu_mean = _sum(None if each.cpu_mean is None else each.cpu_mean * parts[each] for each in parts)
    memories = (None if each.memory_mean is None else each.memory_mean * parts[each] for each in parts)
    gang.memory_mean = _whole(_sum(memories))


def _part_of_time(member: Figures, gang: Figures) -> float:
    before = max((gang.started_at - member.started_at).total_seconds(), 0)
    return min(max(member.seconds - before, 0) / gang.seconds, 1) if gang.seconds else 1


def _sum(figures: Iterable[float | None]) -> float | None:
    known = [each for each in figures if each is not None]
    return sum(known) if known else None


def _whole(figure: float | None) -> int | None:
    return None if figure is None else round(figure)
