"""The pipeline of one step that materialises a view, and the ordinary schedule that runs it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.errors import blaming
from myapp.features.models import FeatureView
from myapp.names import NAME_LENGTH
from myapp.pipelines.content import Content, content_from_graph
from myapp.pipelines.exporting import named_workflow
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_pipeline, remove_pipeline
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.running import RunRequest, prepare_unsaved_run
from myapp.runs.submitting import Checked
from myapp.schedules.inputs import NewScheduleInput, ScheduleInput
from myapp.schedules.keeping import add_schedule, change_schedule, remove_schedule
from myapp.schedules.models import Schedule
from myapp.schedules.presenting import schedule_view
from myapp.schedules.timing import parse_timing
from myapp.schedules.timing.zones import require_zone

_RETRIES = 2


def check_timing(cron: str | None, zone: str) -> None:
    with blaming("timezone"):
        require_zone(zone)
    if cron is not None:
        with blaming("cron"):
            parse_timing(cron, zone, utc_now())


def prepare_materialization(session: Session, actor: Actor, view: FeatureView, *, full: bool) -> Checked:
    content = _content(session, view, full=full)
    named = content.model_copy(update={"workflow": named_workflow(_title(view), content.require_workflow())})
    return prepare_unsaved_run(session, actor, view.project.name, named, RunRequest())


def keep_schedule(session: Session, actor: Actor, view: FeatureView, cron: str | None) -> None:
    """What someone has set on the schedule itself, such as its retries or a pause, stays."""
    schedule, now = session.get(Schedule, view.schedule_id) if view.schedule_id else None, utc_now()
    if cron is None:
        if schedule:
            remove_schedule(session, actor, schedule)
        view.schedule_id = None
        _remove_pipeline(session, actor, view)
        return
    if view.pipeline_id is None:
        name, about = _free_name(session, Pipeline, view), f"Brings the online values of {view.name} up to date."
        view.pipeline_id = add_pipeline(session, actor, view.project.name, name, about, _content(session, view)).id
    timing = {"cron": parse_timing(cron, view.timezone, now).cron, "timezone": view.timezone}
    if schedule is None:
        # One late run does the work of all that were missed.
        settings = {"name": _free_name(session, Schedule, view), "policy": "keep_newest", "retries": _RETRIES}
        new = NewScheduleInput.model_validate({"pipeline": view.pipeline_id, **timing, **settings})
        view.schedule_id = add_schedule(session, actor, view.project.name, new, now).id
    elif schedule.pipeline_id is None or timing != {"cron": schedule.cron, "timezone": schedule.timezone}:
        present = schedule_view(session, schedule, now).model_dump(mode="json", include=set(ScheduleInput.model_fields))
        present["dependencies"] = [{k: v for k, v in each.items() if k != "name"} for each in present["dependencies"]]
        changed = {**present, **timing, "pipeline": schedule.pipeline_id or view.pipeline_id}
        change_schedule(session, actor, schedule, ScheduleInput.model_validate(changed), now)


def _remove_pipeline(session: Session, actor: Actor, view: FeatureView) -> None:
    """Unless someone has edited it, or runs it by another schedule."""
    if view.pipeline_id is None:
        return
    edited = select(PipelineVersion.id).where(
        PipelineVersion.pipeline_id == view.pipeline_id, PipelineVersion.number > 1
    )
    scheduled = select(Schedule.id).filter_by(pipeline_id=view.pipeline_id)
    if not session.scalar(edited.limit(1)) and not session.scalar(scheduled.limit(1)):
        remove_pipeline(session, actor, session.get_one(Pipeline, view.pipeline_id))
        view.pipeline_id = None


def _content(session: Session, view: FeatureView, *, full: bool = False) -> Content:
    arguments = {"view": view.name, "full": str(full).lower()}
    task = {
        "id": "materialize",
        "name": "Materialise",
        "template": {"scope": "builtin", "name": "materialize-features", "version": 1},
        "arguments": {name: {"kind": "text", "text": text} for name, text in arguments.items()},
    }
    return content_from_graph(session, view.project_id, PipelineGraph.model_validate({"tasks": [task]}))


def _title(view: FeatureView) -> str:
    return f"Materialise {view.name}"


def _free_name(session: Session, model: type[Pipeline | Schedule], view: FeatureView) -> str:
    name = _title(view)[:NAME_LENGTH].rstrip()
    if session.scalar(select(model.id).filter_by(project_id=view.project_id, name=name)) is None:
        return name
    return f"{name[: NAME_LENGTH - len(view.online_uid) - 1]} {view.online_uid}"
