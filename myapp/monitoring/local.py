"""Samples the tasks of this machine: what their supervisors have measured, and their GPUs."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from myapp.compute.local.runner.meter import last_reading
from myapp.compute.local.scratch import task_folder
from myapp.monitoring.entries import OF_NODE
from myapp.monitoring.gangs import member_states
from myapp.monitoring.models import MemberUsage, TaskUsage
from myapp.monitoring.nvml import Gpus
from myapp.monitoring.readings import Key, MemberKey, Outcomes, Reading
from myapp.runs.models import ResourceGrant, Run, RunNode


class _Part(NamedTuple):
    """A task, or a member of one."""

    key: Key
    member: str
    gpu_indexes: Sequence[int]


def read_local_tasks(session: Session, cluster_id: int, scratch: Path, gpus: Gpus) -> Outcomes:
    """Tasks of another home, which may be on another machine, have no folder here and are left out."""
    granted = and_(ResourceGrant.run_id == RunNode.run_id, ResourceGrant.task_id == RunNode.task_id)
    is_running = and_(TaskUsage.finished_at.is_(None), TaskUsage.cluster_id == cluster_id)
    running = (
        select(TaskUsage.id, Run.uid, RunNode.task_id, ResourceGrant.gpus)
        .join(RunNode, OF_NODE)
        .join(Run, Run.id == TaskUsage.run_id)
        .outerjoin(ResourceGrant, granted)
        .where(is_running)
    )
    has_members = TaskUsage.members.any()
    gangs = dict(
        session.execute(select(TaskUsage.id, RunNode).join(RunNode, OF_NODE).where(is_running, has_members)).all()
    )
    found = [
        (part, measured)
        for usage_id, run, task, indexes in session.execute(running).all()
        for part in _parts(session, usage_id, gangs.get(usage_id), indexes or [])
        if task and (measured := last_reading(task_folder(scratch, run, task), part.member))
    ]
    devices = gpus.read({index for part, _ in found for index in part.gpu_indexes})
    outcomes: Outcomes = {}
    for (key, _, indexes), measured in found:
        own = [devices[index] for index in indexes if index in devices]
        loads = [each.load for each in own if each.load is not None]
        memories = [each.memory for each in own if each.memory is not None]
        outcomes[key] = Reading(
            counters={"": (measured["at"], measured["cpu_seconds"])},
            memory=measured["memory"],
            memory_pressure=measured["memory_pressure"],
            memory_peak=measured["memory_peak"],
            gpu_loads=loads,
            gpu_memory=sum(memories) if memories else None,
            gap="GpuUnread" if len(loads) < len(indexes) else None,
        )
    return outcomes


def _parts(session: Session, usage_id: int, gang: RunNode | None, gpu_indexes: Sequence[int]) -> Iterator[_Part]:
    if gang is None:
        yield _Part(usage_id, "", gpu_indexes)
        return
    counts = session.scalars(select(MemberUsage.gpus).filter_by(gang_id=usage_id).order_by(MemberUsage.rank))
    left = iter(gpu_indexes)  # the backend deals them out by rank
    for state, count in zip(member_states(gang), counts.all(), strict=True):
        own = list(islice(left, count))
        if state["phase"] in ("Pending", "Running"):  # the last reading of one that has ended stays
            yield _Part(MemberKey(usage_id, state["rank"]), state["name"], own)
