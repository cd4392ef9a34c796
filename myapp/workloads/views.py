"""What the API says of a workload."""

from datetime import datetime
from typing import Any

from myapp.accounts.actors import Actor
from myapp.home import Installation
from myapp.rest import View
from myapp.runs.models import EventLevel
from myapp.workloads.idling import is_warned, stops_at
from myapp.workloads.kinds import Way, kind_of, way_of
from myapp.workloads.models import AT_REST, Phase, Workload
from myapp.workloads.targets import base_path


class WorkloadView(View):
    id: str
    kind: str
    name: str
    project: str
    owner: str | None
    is_mine: bool
    """Only then may the caller enter it, and see its options, its timeline and why it failed."""
    phase: Phase
    reason: str | None
    cause: str | None
    """Why it waits, failed or stopped."""
    next_step: str | None
    start: int
    """The number of its latest start."""
    url: str | None
    """The path of its server, for its owner, while it runs."""
    has_console: bool
    cluster: str
    group: str | None
    way: Way
    """How that cluster runs it. A process uses no image."""
    image: str | None
    resources: dict[str, str]
    options: dict[str, Any]
    idle_seconds: int | None
    stops_at: datetime | None
    """When it will be stopped if it stays idle."""
    is_warned: bool
    """That is near, and the warning has been given."""
    loss: str | None
    """What a stop would destroy."""
    created_at: datetime
    started_at: datetime | None
    ready_at: datetime | None
    stopped_at: datetime | None


class WorkloadEventView(View):
    id: int
    start: int
    at: datetime
    type: str
    level: EventLevel
    message: str
    reason: str | None
    next_step: str | None


def view_of(installation: Installation, actor: Actor, workload: Workload) -> WorkloadView:
    phase, is_mine, spec = workload.shown_phase, workload.owner_id == actor.id, workload.spec or {}
    is_current = (workload.wanted_start or workload.start) == workload.start
    has_failed = phase in ("Failed", "Stopping") and workload.reason is not None  # that cause may quote its log
    has_cause = is_current and phase == workload.phase and (is_mine or not has_failed)
    return WorkloadView(
        id=workload.uid,
        kind=workload.kind,
        name=workload.name or "",
        project=workload.project.name,
        owner=workload.owner.username if workload.owner else None,
        is_mine=is_mine,
        phase=phase,
        reason=workload.reason if has_cause else None,
        cause=workload.cause if has_cause else None,
        next_step=workload.next_step if has_cause else None,
        start=workload.wanted_start or workload.start,
        url=base_path(workload.uid) if is_mine and phase == "Running" and "port" in spec else None,
        has_console=spec.get("console", False),
        cluster=workload.cluster.name,
        group=workload.group.name if workload.group else None,
        way=way_of(installation.settings, workload.cluster),
        image=workload.image,
        resources=workload.resources,
        options=workload.options if is_mine else {},
        idle_seconds=workload.idle_seconds,
        stops_at=stops_at(workload, installation.settings) if phase == "Running" else None,
        is_warned=phase == "Running" and is_warned(workload, installation.settings),
        loss=kind_of(workload.kind).loss,
        created_at=workload.created_at,
        started_at=workload.started_at if is_current else None,
        ready_at=workload.ready_at if is_current else None,
        stopped_at=workload.stopped_at if phase in AT_REST else None,
    )
