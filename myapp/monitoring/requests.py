"""Finds what tasks and their members asked for: in a local task's manifest, or in its pods."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.gangs import GangError, read_gang
from myapp.clusters.models import LOCAL
from myapp.clusters.options import options_of
from myapp.monitoring.asking import Asked, asked_by_pod, asked_by_template
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run, RunNode, TaskManifest


def asked_by_tasks(session: Session, run: Run, nodes: Sequence[RunNode]) -> dict[int, Asked]:
    if run.cluster.kind == LOCAL:
        manifests = select(TaskManifest.node_number, TaskManifest.document).filter_by(run_id=run.id)
        found = session.execute(manifests.where(TaskManifest.node_number.in_([node.number for node in nodes])))
        return {number: asked_by_template(document.get("template", {})) for number, document in found}
    numbers = {node.task_id: node.number for node in nodes}
    devices: Collection[str] = options_of(run.cluster).known_accelerators()
    pods = session.execute(select(RunPod.uid, RunPod.manifest).where(RunPod.uid.in_(numbers)))
    return {numbers[uid]: asked_by_pod(manifest, devices) for uid, manifest in pods}


def asked_by_members(
    session: Session, run: Run, node: RunNode, names: Sequence[str]
) -> list[tuple[Asked, datetime | None]]:
    """By rank, and with each one's start if that is not the gang's."""
    roles = [name.rpartition("-")[0] for name in names]
    if run.cluster.kind == LOCAL:
        by_role = _local_roles(session, run, node)
        return [(by_role.get(role, Asked()), None) for role in roles]
    pods = select(RunPod.member_rank, RunPod.uid, RunPod.account).filter_by(gang_of=node.task_id)
    found = [row for row in session.execute(pods) if row.member_rank in range(len(names))]
    starts = {
        rank: datetime.fromisoformat(at) for rank, _, account in found if (at := (account or {}).get("running_at"))
    }
    examples = {uid: role for role, uid in {roles[row.member_rank]: row.uid for row in found}.items()}
    devices = options_of(run.cluster).known_accelerators()
    manifests = session.execute(select(RunPod.uid, RunPod.manifest).where(RunPod.uid.in_(examples)))
    by_role = {examples[uid]: asked_by_pod(manifest, devices) for uid, manifest in manifests}
    return [(by_role.get(role, Asked()), starts.get(rank)) for rank, role in enumerate(roles)]


def _local_roles(session: Session, run: Run, node: RunNode) -> dict[str, Asked]:
    document = session.scalar(select(TaskManifest.document).filter_by(run_id=run.id, node_number=node.number))
    template = (document or {}).get("template", {})
    declared = (template.get("container") or template.get("script") or {}).get("resources", {})
    with suppress(GangError):
        if gang := read_gang(template.get("annotations")):
            return {role.name: Asked({"main": role.resources(declared)}) for role in gang.roles}
    return {}
