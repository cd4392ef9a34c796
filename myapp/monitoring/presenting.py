"""The use of a run's tasks. What the worker has not entered yet is worked out here, and not stored."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.monitoring.entries import conclude, new_entries
from myapp.monitoring.gangs import member_states
from myapp.monitoring.models import Figures, Gap, Sample, TaskUsage
from myapp.monitoring.recording import samples_of
from myapp.monitoring.views import (
    CpuUsage,
    GpuUsage,
    MemberUsageView,
    MemoryUsage,
    SampleView,
    TaskUsageDetails,
    TaskUsageView,
    UsageFigures,
    UsageNote,
)
from myapp.runs.models import Run, RunNode

_PATIENCE = timedelta(minutes=2)
_SEE_CHECK = "An admin can see why with `cubeyard cluster check`."
NOTES: dict[Gap, str] = {
    "NotSampled": "No worker took samples. They need a running server, and for a local task a worker on its machine.",
    "NoRight": "Cubeyard may not ask the cluster's kubelets. An admin can grant `nodes/proxy`, or name a Prometheus.",
    "NoAnswer": f"The cluster, or the task's node, did not answer. {_SEE_CHECK}",
    "NoPrometheus": f"The cluster's Prometheus could not be asked. {_SEE_CHECK}",
    "NotReported": f"The cluster reported no figures for the task's pod. {_SEE_CHECK}",
    "GpuUnread": "Its GPUs' load could not be read. That needs NVIDIA's driver, and on a cluster DCGM's exporter.",
    "GpuNeedsPrometheus": "A kubelet does not tell the load of GPUs. An admin can name a Prometheus for the cluster.",
}


def task_views(session: Session, run: Run, nodes: Sequence[RunNode], now: datetime) -> list[TaskUsageView]:
    entries = _entries(session, run, nodes)
    return [_view(entries[node.number], node, now) for node in nodes]


def task_details(session: Session, run: Run, node: RunNode, member: str | None, now: datetime) -> TaskUsageDetails:
    if not (node.type == "Pod" and node.running_at and node.task_id):
        raise NotFoundError(f"{node.label} has used nothing: it is no task with containers, or it has not run.")
    usage = _entries(session, run, [node])[node.number]
    view = _view(usage, node, now)
    chosen: Figures = usage
    fields = dict(view)
    if member is not None:
        rank = _rank_of(member, view)
        chosen = usage.members[rank]
        fields |= {name: getattr(view.members[rank], name) for name in UsageFigures.model_fields}
    samples = samples_of(session, chosen) if chosen.sample_count else []
    return TaskUsageDetails(**fields, member=member, samples=[_sample_view(each) for each in samples])


def _rank_of(name: str, task: TaskUsageView) -> int:
    if found := next((each for each in task.members if each.name == name), None):
        return found.rank
    known = f"It has {excerpt(', '.join(each.name for each in task.members))}." if task.members else "It is no gang."
    raise NotFoundError(f"{task.label} has no member {excerpt(name)!r}. {known}")


def _entries(session: Session, run: Run, nodes: Sequence[RunNode]) -> dict[int, TaskUsage]:
    stored = select(TaskUsage).filter_by(run_id=run.id).where(TaskUsage.node_number.in_([n.number for n in nodes]))
    if any(map(member_states, nodes)):
        stored = stored.options(selectinload(TaskUsage.members))
    entries = {each.node_number: each for each in session.scalars(stored)}
    for each in entries.values():
        session.expunge(each)
    entries |= new_entries(session, run, [node for node in nodes if node.number not in entries])
    for node in nodes:
        if node.finished_at and not entries[node.number].finished_at:
            conclude(entries[node.number], node)
    return entries


def _view(usage: TaskUsage, node: RunNode, now: datetime) -> TaskUsageView:
    states = member_states(node)
    members = [
        MemberUsageView(rank=each.rank, name=each.name, **dict(_figures(each, states[each.rank]["phase"], now)))
        for each in (usage.members if states else ())
    ]
    return TaskUsageView(
        node_id=node.node_id,
        node_number=node.number,
        attempt=node.attempt,
        label=node.label,
        members=members,
        **dict(_figures(usage, node.phase, now)),
    )


def _figures(usage: Figures, phase: str, now: datetime) -> UsageFigures:
    # A member that has ended before its gang is silent for a good reason.
    gap = _gap(usage, now) if usage.finished_at or phase not in ("Succeeded", "Failed", "Stopped") else usage.gap
    has_gpus = usage.gpus or usage.gpu_mean is not None
    return UsageFigures(
        phase=phase,
        started_at=usage.started_at,
        finished_at=usage.finished_at,
        out_of_memory=usage.out_of_memory,
        cpu=CpuUsage(
            request=_cores(usage.cpu_request),
            limit=_cores(usage.cpu_limit),
            mean=_cores(usage.cpu_mean),
            p95=_cores(usage.cpu_high),
        ),
        memory=MemoryUsage(
            request=usage.memory_request, limit=usage.memory_limit, mean=usage.memory_mean, peak=usage.memory_peak
        ),
        gpu=GpuUsage(request=usage.gpus, mean=usage.gpu_mean, memory_peak=usage.gpu_memory_peak) if has_gpus else None,
        note=UsageNote(reason=gap, message=NOTES[gap]) if gap else None,
    )


def _gap(usage: Figures, now: datetime) -> Gap | None:
    if usage.finished_at:
        is_silent = not usage.sample_count and usage.finished_at - usage.started_at > _PATIENCE
    else:
        is_silent = now - (usage.sampled_at or usage.started_at) > _PATIENCE
    return usage.gap or ("NotSampled" if is_silent else None)


def _sample_view(sample: Sample) -> SampleView:
    view = SampleView.model_validate(sample)
    view.cpu, view.cpu_peak = _cores(sample.cpu), _cores(sample.cpu_peak)
    return view


def _cores(millicores: float | None) -> float | None:
    return None if millicores is None else round(millicores / 1000, 4)
