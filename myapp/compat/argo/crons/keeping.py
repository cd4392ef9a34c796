"""Makes, replaces and deletes a CronWorkflow's schedule, together with its pipeline."""

import json
import secrets
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.compat.argo.crons.finding import KIND, Cron, require_cron
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.documents import read_object, run_options
from myapp.database import utc_now
from myapp.errors import AlreadyExistsError, ConflictError
from myapp.names import NAME_LENGTH
from myapp.pipelines.content import Content
from myapp.pipelines.keeping import add_pipeline, add_version, find_pipelines, remove_pipeline, versions_of
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.uploading import Upload, read_upload
from myapp.projects.access import require_project
from myapp.runs.api.submitting import RunOptions
from myapp.schedules.cron_workflows import CronDescription, read_cron_workflow
from myapp.schedules.finding import find_schedules, lock_schedules
from myapp.schedules.importing import check_import, import_warnings, settings_like
from myapp.schedules.inputs import NewScheduleInput, ScheduleInput
from myapp.schedules.keeping import add_schedule, change_schedule, pause, remove_schedule, resume
from myapp.schedules.models import Schedule
from myapp.schedules.presenting import schedule_view

_NOTE = "Sent by an Argo client."
"""Stored. It marks the versions that may go with their CronWorkflow."""


@dataclass(frozen=True)
class CheckedCron:
    description: CronDescription
    upload: Upload
    options: RunOptions

    @property
    def warnings(self) -> list[str]:
        return import_warnings(self.description, has_zone=False)

    def settings(self, pipeline: Pipeline) -> Json:
        own = {"name": self.description.name, "pipeline": pipeline.id, "timezone": self.description.timezone}
        return own | self.options.model_dump(exclude_unset=True) | settings_like(self.description)


def check_cron(session: Session, actor: Actor, project: str, given: Json) -> CheckedCron:
    """The slow half of saving, which only reads."""
    project_id = require_project(session, actor, project, "developer").id
    document = read_object(given, KIND, project)
    description, options = read_cron_workflow([document]), run_options(document.body)
    check_import(session, actor, project, [document], options)
    return CheckedCron(description, read_upload(session, project_id, json.dumps(document.body).encode(), ""), options)


def add_cron(session: Session, actor: Actor, project: str, checked: CheckedCron) -> None:
    name = checked.description.name
    taken = AlreadyExistsError(f"A CronWorkflow or schedule named {name!r} already exists in project {project!r}.")
    if session.scalar(find_schedules(session, actor, project).filter_by(name=name)):
        raise taken
    try:
        pipeline = _add_pipeline(session, actor, project, checked)
        given = NewScheduleInput(**checked.settings(pipeline), paused=checked.description.paused)
        add_schedule(session, actor, project, given, utc_now())
    except ConflictError:  # somebody else has just made it
        raise taken from None


def cron_to_change(session: Session, actor: Actor, project: str, name: str) -> Cron:
    """A change goes on to lock the schedules that this one depends on, so all are locked first, in their order."""
    lock_schedules(session, session.scalars(find_schedules(session, actor, project).with_only_columns(Schedule.id)))
    return require_cron(session, actor, project, name, "developer")


def change_cron(session: Session, actor: Actor, cron: Cron, checked: CheckedCron) -> None:
    """What only the studio can set stays, such as retries and dependencies."""
    schedule, pipeline, now = cron.schedule, cron.pipeline, utc_now()
    if _is_shared(session, cron):
        pipeline = _add_pipeline(session, actor, cron.project, checked)
    else:
        add_version(session, actor, pipeline, checked.upload.content, None, _NOTE)
    view = schedule_view(session, schedule, now).model_dump(mode="json")
    kept = {name: view[name] for name in ScheduleInput.model_fields if name in view and name != "version"}
    kept["dependencies"] = [{k: v for k, v in each.items() if k != "name"} for each in view["dependencies"]]
    kept["parameters"] = _still_overridden(schedule, cron.content, checked.upload.content)
    for name in run_options(cron.document).model_fields_set:  # what an annotation chose goes with the annotation
        del kept[name]
    if cron.document["spec"].get("startingDeadlineSeconds"):
        del kept["grace_seconds"]
    change_schedule(session, actor, schedule, ScheduleInput(**kept | checked.settings(pipeline)), now)
    set_suspended(session, actor, schedule, checked.description.paused)


def set_suspended(session: Session, actor: Actor, schedule: Schedule, suspended: bool) -> None:
    session.flush()  # locking reads the row anew
    if suspended:
        pause(session, actor, schedule, utc_now())
    else:
        resume(session, actor, schedule, utc_now(), catch_up=False)


def remove_cron(session: Session, actor: Actor, cron: Cron) -> None:
    """The pipeline stays if anyone has worked on it, or has another schedule of it. Runs always stay."""
    foreign = versions_of(cron.pipeline).where(PipelineVersion.note != _NOTE)
    is_own = not _is_shared(session, cron) and session.scalar(foreign.limit(1)) is None
    remove_schedule(session, actor, cron.schedule)
    if is_own:
        remove_pipeline(session, actor, cron.pipeline)


def _add_pipeline(session: Session, actor: Actor, project: str, checked: CheckedCron) -> Pipeline:
    name = checked.description.name
    if session.scalar(find_pipelines(session, actor, project).filter_by(name=name)):
        name = f"{name[: NAME_LENGTH - 7]}-{secrets.token_hex(3)}"
    return add_pipeline(session, actor, project, name, checked.upload.description, checked.upload.content, _NOTE)


def _is_shared(session: Session, cron: Cron) -> bool:
    others = select(Schedule.id).filter_by(pipeline_id=cron.pipeline.id).where(Schedule.id != cron.schedule.id)
    return session.scalar(others.limit(1)) is not None


def _still_overridden(schedule: Schedule, before: Content, after: Content) -> dict[str, str]:
    """A value that the studio gave a parameter yields to a new one in the document."""
    old, new = ({each.name: each.default for each in content.parameters} for content in (before, after))
    return {name: value for name, value in schedule.parameters.items() if name in new and new[name] == old.get(name)}
