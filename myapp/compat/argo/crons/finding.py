"""Finds the schedules that are CronWorkflows, and shows them as such."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from cubeyard.workflow.models.kinds import API_VERSION
from myapp.accounts.actors import Actor
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.presenting import served, version_at
from myapp.engine.diagnosis import excerpt
from myapp.engine.values import timestamp
from myapp.errors import InvalidInputError, NotFoundError
from myapp.pipelines.content import Content, content_of
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.projects.access import require_project
from myapp.projects.models import ProjectRole
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.schedules.cron_workflows import cron_and_zone
from myapp.schedules.finding import find_schedules, version_of
from myapp.schedules.models import Schedule, Slot
from myapp.schedules.timing import parse_timing

KIND = "CronWorkflow"
_UIDS = uuid.UUID("5d0f1c9a-2b7e-4c35-8a41-c3e96b0d7f12")


class Cron(NamedTuple):
    project: str
    schedule: Schedule
    pipeline: Pipeline
    version: PipelineVersion
    content: Content

    @property
    def document(self) -> Json:
        return served(self.content.require_workflow())


def crons_after(session: Session, actor: Actor, project: str, schedule_id: int) -> Iterator[Cron]:
    return _crons(session, project, find_schedules(session, actor, project).where(Schedule.id > schedule_id))


def require_cron(session: Session, actor: Actor, project: str, name: str, role: ProjectRole = "viewer") -> Cron:
    """A developer's request locks the schedule."""
    require_project(session, actor, project, role)
    named = find_schedules(session, actor, project).filter_by(name=name)
    for cron in _crons(session, project, named if role == "viewer" else named.with_for_update(key_share=True)):
        return cron
    raise NotFoundError(f"The CronWorkflow {excerpt(name)!r} was not found in project {project!r}.")


def cron_metadata(cron: Cron) -> Json:
    schedule = cron.schedule
    # Not the schedule's revision, which every slot raises.
    changed = max(filter(None, (schedule.updated_at, schedule.paused_at, cron.version.created_at)))
    return {
        "name": schedule.name,
        "namespace": cron.project,
        "uid": str(uuid.uuid5(_UIDS, f"{schedule.id} {version_at(schedule.created_at)}")),
        "resourceVersion": version_at(changed),
        "creationTimestamp": timestamp(schedule.created_at),
    }


def cron_workflow_of(session: Session, cron: Cron) -> Json:
    """The document, with what has been changed in the studio since."""
    document, schedule = cron.document, cron.schedule
    spec = document["spec"] | {"suspend": schedule.paused_at is not None}
    if not _has_timing_of(schedule, spec):
        spec |= {"schedules": [each.strip() for each in schedule.cron.split(";")], "timezone": schedule.timezone}
    policy = "Replace" if schedule.policy == "replace" else "Forbid" if schedule.max_active_runs == 1 else "Allow"
    if policy != (spec.get("concurrencyPolicy") or "Allow"):
        spec["concurrencyPolicy"] = policy
    metadata = document.get("metadata", {}) | cron_metadata(cron)
    return document | {"metadata": metadata, "spec": spec, "status": _status(session, cron)}


def _crons(session: Session, project: str, schedules: Select[Schedule]) -> Iterator[Cron]:
    for schedule in session.scalars(schedules.where(Schedule.pipeline_id.is_not(None)).order_by(Schedule.id)).all():
        with suppress(NotFoundError):  # the version that it names was deleted
            pipeline, version = version_of(session, schedule)
            if version.source == "upload" and ((content := content_of(version)).workflow or {}).get("kind") == KIND:
                yield Cron(project, schedule, pipeline, version, content)


def _has_timing_of(schedule: Schedule, spec: Json) -> bool:
    cron, zone = cron_and_zone(spec)
    with suppress(InvalidInputError):  # of an uploaded pipeline, whose own timing nobody checked
        return (parse_timing(cron, zone, schedule.anchor).cron, zone) == (schedule.cron, schedule.timezone)
    return False


def _status(session: Session, cron: Cron) -> Json:
    own = Slot.schedule_id == cron.schedule.id
    ended = select(Slot.state, func.count()).where(own, Slot.state.in_(("succeeded", "failed"))).group_by(Slot.state)
    running = select(Run.name, Run.uid).join(Slot).where(own, Slot.state == "running", NOT_DELETED)
    last = session.scalar(select(Slot.at).where(own, Slot.run_count > 0).order_by(Slot.at.desc()).limit(1))
    problem = cron.schedule.problem
    return {
        "phase": "Active" if cron.schedule.next_at else "Stopped",
        "active": [
            {"apiVersion": API_VERSION, "kind": "Workflow", "namespace": cron.project, "name": name, "uid": uid}
            for name, uid in session.execute(running.where(Run.finished_at.is_(None)).order_by(Run.id))
        ],
        "succeeded": 0,
        "failed": 0,
        **dict(session.execute(ended).all()),
        "conditions": [{"type": "SubmissionError", "status": "True", "message": problem}] if problem else [],
        **({"lastScheduledTime": timestamp(last)} if last else {}),
    }
