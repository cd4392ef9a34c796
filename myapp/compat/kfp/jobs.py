"""Recurring runs, which version 1 calls jobs and the platform schedules."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.compat.kfp.experiments import EXPERIMENTS, schedule_ids_of
from myapp.compat.kfp.launching import Launch, Target, resolve
from myapp.compat.kfp.models import KfpJob
from myapp.compat.kfp.namespaces import project_meant
from myapp.compat.kfp.naming import clients_name, free_name
from myapp.compat.kfp.paging import Listed, ListQuery, list_page
from myapp.compat.kfp.tables import Record, Table
from myapp.compat.kfp.triggers import Trigger
from myapp.database import utc_now
from myapp.errors import InvalidInputError
from myapp.pipelines.content import Content
from myapp.pipelines.keeping import add_pipeline, latest_version, remove_pipeline
from myapp.pipelines.models import Pipeline
from myapp.pipelines.running import with_service_account
from myapp.projects.models import Project
from myapp.rest import Call
from myapp.runs.experiments import find_or_create_experiment
from myapp.schedules.inputs import NewScheduleInput
from myapp.schedules.keeping import add_schedule, check_schedule, pause, reach_back, remove_schedule, resume
from myapp.schedules.models import Schedule

_NOT_SAVED_YET = 2**63 - 1
_NAME = clients_name(Schedule.name, KfpJob)
JOBS = Table(
    "recurring run",
    select(Schedule, Schedule.id, Project.name.label("project"), _NAME.label("name"), KfpJob.own_pipeline_id)
    .join_from(Schedule, Project)
    .outerjoin(KfpJob),
    Schedule.id,
    {
        **dict.fromkeys(("id", "recurring_run_id"), Schedule.id),
        **dict.fromkeys(("name", "display_name"), _NAME),
        **dict.fromkeys(("package_id", "pipeline_id"), func.coalesce(Schedule.pipeline_id, 0)),
        "description": Schedule.description,
        "created_at": Schedule.created_at,
        "updated_at": Schedule.updated_at,
    },
)


@dataclass(frozen=True)
class Recurrence:
    trigger: Trigger
    enabled: bool
    max_concurrency: int
    no_catchup: bool
    follows_latest: bool


def listed(call: Call, namespace: str, experiment_id: str, query: ListQuery) -> Listed:
    if experiment_id:
        experiment = EXPERIMENTS.require(call.session, call.actor, experiment_id).Experiment
        return list_page(call.session, JOBS, query, Schedule.id.in_(schedule_ids_of(call.session, experiment)))
    return list_page(call.session, JOBS, query, Schedule.project_id == project_meant(call.session, call, namespace).id)


def create(call: Call, launch: Launch, recurrence: Recurrence) -> Record:
    """A schedule runs a pipeline of its project as it is stored, so anything else is first saved as one."""
    session, storage, own_content, own_pipeline_id = call.session, call.installation.storage, None, None
    with call.installation.database.read() as reading:  # checking is slow, and must not hold the write lock
        target = resolve(reading, call, launch)
        project = target.project.name
        if target.version and not target.service_account:
            number = None if recurrence.follows_latest else target.version.PipelineVersion.number
            given = _settings(launch, recurrence, target, pipeline=target.version.Pipeline.id, version=number)
        else:
            given, own_content = _settings(launch, recurrence, target, pipeline=_NOT_SAVED_YET), _own_content(target)
        check_schedule(reading, storage, call.actor, project, given, utc_now(), "kubeflow", unsaved=own_content)
    if own_content:
        name = free_name(f"{launch.name} (recurring run)", _names(session, Pipeline, target))
        own_pipeline_id = add_pipeline(session, call.actor, project, name, launch.description, own_content).id
        given.pipeline = own_pipeline_id
    given.name, now = free_name(launch.name, _names(session, Schedule, target)), utc_now()
    find_or_create_experiment(session, call.actor, target.project.id, target.experiment)
    schedule = add_schedule(session, call.actor, project, given, now)
    schedule.macros = "kubeflow"
    if not recurrence.no_catchup:
        reach_back(schedule, now)
    session.add(KfpJob(schedule_id=schedule.id, name=launch.name, saved_as=given.name, own_pipeline_id=own_pipeline_id))
    return JOBS.get(session, schedule.id)


def enable(call: Call, job_id: str) -> None:
    schedule = _changeable(call, job_id).Schedule
    resume(call.session, call.actor, schedule, utc_now(), catch_up=catches_up(schedule))


def disable(call: Call, job_id: str) -> None:
    pause(call.session, call.actor, _changeable(call, job_id).Schedule, utc_now())


def delete(call: Call, job_id: str) -> None:
    """Its own pipeline goes too, unless someone has found another use for it."""
    session, found = call.session, _changeable(call, job_id)
    remove_schedule(session, call.actor, found.Schedule)
    if own := found.own_pipeline_id and session.get(Pipeline, found.own_pipeline_id):
        is_scheduled = session.scalar(select(Schedule.id).filter_by(pipeline_id=own.id).limit(1))
        if not is_scheduled and latest_version(session, own).number == 1:
            remove_pipeline(session, call.actor, own)


def catches_up(schedule: Schedule) -> bool:
    return schedule.policy == "run_all"


def _settings(launch: Launch, recurrence: Recurrence, target: Target, **what: Any) -> NewScheduleInput:
    try:
        return NewScheduleInput(
            name=free_name(launch.name, ()),
            description=launch.description,
            parameters=target.parameters,
            experiment=target.experiment,
            cluster=target.cluster,
            max_active_runs=recurrence.max_concurrency or 1,
            policy="keep_newest" if recurrence.no_catchup else "run_all",
            paused=not recurrence.enabled,
            **recurrence.trigger.timing(),
            **what,
        )
    except ValidationError as error:
        raise InvalidInputError(" ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors()[:5])) from None


def _own_content(target: Target) -> Content:
    content = target.content
    if target.service_account or content.graph:  # a graph names job templates, which the project may not have
        workflow = content.require_workflow()
        workflow = with_service_account(workflow, target.service_account) if target.service_account else workflow
        content = content.model_copy(update={"workflow": workflow, "graph": None, "templates": [], "problems": []})
    return content


def _names(session: Session, kind: type[Schedule | Pipeline], target: Target) -> set[str]:
    return set(session.scalars(select(kind.name).filter_by(project_id=target.project.id)))


def _changeable(call: Call, job_id: str) -> Record:
    return JOBS.require(call.session, call.actor, job_id, "developer")
