"""Routes that list, preview, make, import, change, pause and delete schedules."""

from itertools import islice

from pydantic import Field

from cubeyard.workflow.reading import read_documents
from myapp.database import utc_now
from myapp.errors import ConflictError, blaming
from myapp.names import NAME_LENGTH
from myapp.pipelines.api.fields import BriefText
from myapp.pipelines.archives import pipeline_file
from myapp.pipelines.keeping import add_pipeline, require_pipeline
from myapp.pipelines.uploading import read_upload
from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate
from myapp.runs.api.submitting import RunOptions
from myapp.schedules.arriving import coming_slots
from myapp.schedules.cron_workflows import read_cron_workflow
from myapp.schedules.finding import find_schedules, require_schedule, timing_of
from myapp.schedules.importing import check_import, import_warnings, settings_like
from myapp.schedules.inputs import NewScheduleInput, RowId, ScheduleInput, SchedulePreviewInput
from myapp.schedules.keeping import (
    add_schedule,
    change_schedule,
    check_schedule,
    pause,
    remove_schedule,
    resume,
    timing_columns,
)
from myapp.schedules.models import Schedule
from myapp.schedules.moments import read_moment
from myapp.schedules.parameters import check_parameters
from myapp.schedules.preparing import Preparer
from myapp.schedules.presenting import schedule_view
from myapp.schedules.views import ImportedSchedule, PreviewedSlot, SchedulePreview, ScheduleView

router = Router("Schedules")
SCHEDULES = "/projects/{project}/schedules"
SCHEDULE = SCHEDULES + "/{schedule}"


class ScheduleQuery(PageQuery):
    search: BriefText = ""
    """A part of the name or the description."""
    name: BriefText | None = None
    pipeline: RowId | None = None


class ScheduleImportQuery(RunOptions):
    name: BriefText = ""
    """Of both the pipeline and the schedule. By default the CronWorkflow's."""
    file: BriefText = ""
    """What problems call the file."""
    timezone: str | None = Field(default=None, max_length=64)
    """In place of the CronWorkflow's."""
    paused: bool | None = None
    """In place of its `suspend`."""


class ResumeScheduleInput(Input):
    catch_up: bool = False
    """Also run the slots that this pause skipped."""


@router.get(SCHEDULES)
def list_schedules(call: Call, project: str, query: ScheduleQuery) -> Page[ScheduleView]:
    """A project's schedules, newest first."""
    rows, now = find_schedules(call.session, call.actor, project, query.search), utc_now()
    if query.name is not None:
        rows = rows.filter_by(name=query.name)
    if query.pipeline is not None:
        rows = rows.filter_by(pipeline_id=query.pipeline)
    session = call.session
    return paginate(session, rows, query, Schedule.id, lambda row: schedule_view(session, row, now), newest_first=True)


@router.post(SCHEDULES, status=201)
def create_schedule(call: Call, project: str, body: NewScheduleInput) -> ScheduleView:
    """Make a schedule, whose runs are the caller's. For developers."""
    _check(call, project, body)
    now = utc_now()
    return schedule_view(call.session, add_schedule(call.session, call.actor, project, body, now), now)


@router.post(SCHEDULES + "/preview")
def preview_schedule(call: Call, project: str, body: SchedulePreviewInput) -> SchedulePreview:
    """Say a timing in words, and list its next slots with their parameters. It stores nothing."""
    with call.installation.database.read() as session:
        require_project(session, call.actor, project)
        earlier = None if body.schedule is None else require_schedule(session, call.actor, project, body.schedule)
        after, creator_id = utc_now(), earlier.creator_id if earlier else call.actor.id
        draft = Schedule(parameters=body.parameters, creator_id=creator_id, **timing_columns(body, earlier, after))
        check_parameters(body.parameters)
        timing, preparer = timing_of(draft), Preparer(session, call.installation.storage)
        if body.after is not None:
            with blaming("after"):
                after = read_moment(body.after, timing.zone)
        slots = [
            PreviewedSlot(at=at, parameters=preparer.parameters(call.actor, draft, at))
            for at in islice(coming_slots(timing, after, draft.start_at, draft.end_at), body.count)
        ]
    return SchedulePreview(in_words=timing.in_words(), slots=slots)


@router.post(SCHEDULES + "/import", status=201)
def import_schedule(call: Call, project: str, query: ScheduleImportQuery, body: bytes) -> ImportedSchedule:
    """Make a pipeline and a schedule of an Argo CronWorkflow. For developers."""
    with call.installation.database.read() as session:
        project_id = require_project(session, call.actor, project, "developer").id
        documents = read_documents(*pipeline_file(body, query.file))
        cron = read_cron_workflow(documents)
        upload = read_upload(session, project_id, body, query.file)
        check_import(session, call.actor, project, documents, query)
    name, now = query.name or cron.name[:NAME_LENGTH], utc_now()
    try:
        pipeline = add_pipeline(call.session, call.actor, project, name, upload.description, upload.content)
    except ConflictError as error:
        raise ConflictError(f"{error} Import under another name, or make a schedule of it.", error.problems) from None
    given = NewScheduleInput(
        name=name,
        pipeline=pipeline.id,
        timezone=query.timezone or cron.timezone,
        paused=cron.paused if query.paused is None else query.paused,
        **query.model_dump(include=set(RunOptions.model_fields)),
        **settings_like(cron),
    )
    made = add_schedule(call.session, call.actor, project, given, now)
    warnings = import_warnings(cron, has_zone=query.timezone is not None)
    return ImportedSchedule(schedule=schedule_view(call.session, made, now), warnings=warnings)


@router.get(SCHEDULE)
def get_schedule(call: Call, project: str, schedule: int) -> ScheduleView:
    """A schedule."""
    return schedule_view(call.session, require_schedule(call.session, call.actor, project, schedule), utc_now())


@router.put(SCHEDULE)
def update_schedule(call: Call, project: str, schedule: int, body: ScheduleInput) -> ScheduleView:
    """Replace a schedule's settings. The caller becomes its runner. For developers."""
    _check(call, project, body, schedule)
    found, now = require_schedule(call.session, call.actor, project, schedule, "developer"), utc_now()
    require_pipeline(call.session, call.actor, project, body.pipeline)
    change_schedule(call.session, call.actor, found, body, now)
    return schedule_view(call.session, found, now)


@router.delete(SCHEDULE)
def delete_schedule(call: Call, project: str, schedule: int) -> None:
    """Delete a schedule with its slots and backfills. Its runs stay, and go on. For developers."""
    found = require_schedule(call.session, call.actor, project, schedule, "developer")
    remove_schedule(call.session, call.actor, found)


@router.post(SCHEDULE + "/pause")
def pause_schedule(call: Call, project: str, schedule: int) -> ScheduleView:
    """Skip the slots that come from now on. Runs and backfills go on. For developers."""
    found, now = require_schedule(call.session, call.actor, project, schedule, "developer"), utc_now()
    pause(call.session, call.actor, found, now)
    return schedule_view(call.session, found, now)


@router.post(SCHEDULE + "/resume")
def resume_schedule(call: Call, project: str, schedule: int, body: ResumeScheduleInput) -> ScheduleView:
    """End a pause. For developers."""
    found, now = require_schedule(call.session, call.actor, project, schedule, "developer"), utc_now()
    resume(call.session, call.actor, found, now, catch_up=body.catch_up)
    return schedule_view(call.session, found, now)


def _check(call: Call, project: str, body: ScheduleInput, schedule: int | None = None) -> None:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        earlier = None if schedule is None else require_schedule(session, call.actor, project, schedule, "developer")
        macros = earlier.macros if earlier else None
        check_schedule(session, call.installation.storage, call.actor, project, body, utc_now(), macros)
