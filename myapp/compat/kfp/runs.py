"""Runs, which are the platform's own."""

from sqlalchemy import ColumnElement, case, func, literal, select

from myapp.audit.recording import record_change
from myapp.compat.kfp.experiments import EXPERIMENTS
from myapp.compat.kfp.jobs import JOBS
from myapp.compat.kfp.launching import Launch, resolve
from myapp.compat.kfp.metrics import KeysWithMetrics
from myapp.compat.kfp.models import KfpRun
from myapp.compat.kfp.namespaces import project_meant
from myapp.compat.kfp.paging import Listed, ListQuery, list_page
from myapp.compat.kfp.pipelines import PIPELINES
from myapp.compat.kfp.tables import Record, Table
from myapp.compat.kfp.versions import VERSIONS
from myapp.database import UtcDateTime, utc_now
from myapp.engine.state import UNSUCCESSFUL
from myapp.errors import ConflictError
from myapp.pipelines.macros import Macros
from myapp.pipelines.naming import PIPELINE_LABEL, SCHEDULE_LABEL, VERSION_LABEL
from myapp.pipelines.running import RunRequest, prepare_run, prepare_unsaved_run
from myapp.projects.models import Project
from myapp.rest import Call
from myapp.runs.models import Run, RunLabel
from myapp.runs.queries import NOT_DELETED, require_run
from myapp.runs.queueing.destinations import Destination
from myapp.runs.submitting import DESCRIPTION_ANNOTATION, RUN_NAME_ANNOTATION, submit_run
from myapp.schedules.models import Slot, SlotRun
from myapp.schedules.moments import EPOCH


def _label(name: str) -> ColumnElement[str]:
    value = select(RunLabel.value).where(RunLabel.run_id == Run.id, RunLabel.name == name)
    return func.coalesce(value.scalar_subquery(), "")


_NAME = func.coalesce(Run.display_name, Run.name)
_STORAGE_STATE = case((Run.archived_at.is_(None), "AVAILABLE"), else_="ARCHIVED")
_IS_ENDING = Run.finished_at.is_(None) & Run.shutdown.is_not(None)
_STATUS = case((_IS_ENDING, "Terminating"), else_=Run.phase)
# A terminated run is FAILED and not CANCELED, or `wait_for_run_completion` would never return.
_STATE = case(
    (_IS_ENDING, "CANCELING"),
    (Run.finished_at.is_(None) & Run.suspended, "PAUSED"),
    (Run.phase == "Error", "FAILED"),
    else_=func.upper(Run.phase),
)
_SLOT_TIME = select(Slot.at).join(SlotRun, SlotRun.slot_id == Slot.id).where(SlotRun.run_id == Run.id)
_SCHEDULED_AT = func.coalesce(_SLOT_TIME.scalar_subquery(), Run.created_at)
RUNS = Table(
    "run",
    select(Run, Run.id, Project.name.label("project"), _NAME.label("name"), _STORAGE_STATE.label("storage_state"))
    .add_columns(_STATUS.label("status"), _STATE.label("state"), _SCHEDULED_AT.label("scheduled_at"))
    .join_from(Run, Project),
    Run.id,
    KeysWithMetrics(
        {
            **dict.fromkeys(("id", "run_id"), Run.uid),
            **dict.fromkeys(("name", "display_name"), _NAME),
            "description": func.coalesce(Run.description, ""),
            "created_at": Run.created_at,
            "scheduled_at": _SCHEDULED_AT,
            "finished_at": func.coalesce(Run.finished_at, literal(EPOCH, UtcDateTime)),
            "status": _STATUS,
            "state": _STATE,
            "storage_state": _STORAGE_STATE,
            "namespace": Project.name,
            "experiment_id": func.coalesce(Run.experiment_id, 0),
            "pipeline_id": _label(PIPELINE_LABEL),
            "recurring_run_id": _label(SCHEDULE_LABEL),
        }
    ),
)


def require(call: Call, run_id: str) -> Record:
    return RUNS.get(call.session, require_run(call.session, call.actor, run_id).id)


def listed(call: Call, owner: str, owner_id: str, query: ListQuery) -> Listed:
    """`owner` is one of version 1's types of resource."""
    return list_page(call.session, RUNS, query, *_scope(call, owner, owner_id), NOT_DELETED)


def create(call: Call, launch: Launch) -> Record:
    installation, actor = call.installation, call.actor
    described = {DESCRIPTION_ANNOTATION: launch.description} if launch.description else {}
    with installation.database.read() as reading:  # checking is slow, and must not hold the write lock
        target = resolve(reading, call, launch)
        request = RunRequest(
            target.parameters,
            destination=Destination(target.cluster),
            experiment=target.experiment,
            annotations={RUN_NAME_ANNOTATION: launch.name, **described},
            service_account=target.service_account,
            macros=Macros(utc_now()),
        )
        if saved := target.version:
            chosen = (target.project.name, saved.Pipeline, saved.PipelineVersion)
            checked = prepare_run(reading, installation.storage, actor, *chosen, request)
        else:
            checked = prepare_unsaved_run(reading, actor, target.project.name, target.content, request)
    run = submit_run(call.session, installation.cipher, actor, checked).run
    if target.content.pipeline_spec and not target.version:
        call.session.add(KfpRun(run_id=run.id, pipeline_spec=target.content.pipeline_spec))
    call.session.flush()
    return RUNS.get(call.session, run.id)


def set_archived(call: Call, run_id: str, *, archived: bool) -> None:
    run = require_run(call.session, call.actor, run_id, "developer")
    if archived == (run.archived_at is not None):
        return
    if not archived and run.experiment and run.experiment.archived:
        raise ConflictError(f"The run's experiment, {run.experiment.name!r}, is archived. Unarchive that first.")
    run.archived_at = utc_now() if archived else None
    action = "run.archive" if archived else "run.restore"
    record_change(call.session, call.actor, action, run.name, run.project_id, run=run.uid)


def why_it_failed(run: Run) -> str | None:
    return " ".join(filter(None, (run.cause or run.message, run.next_step))) if run.phase in UNSUCCESSFUL else None


def _scope(call: Call, owner: str, owner_id: str) -> list[ColumnElement[bool]]:
    session, actor = call.session, call.actor
    if owner == "EXPERIMENT":
        return [Run.experiment_id == EXPERIMENTS.require(session, actor, owner_id).id]
    labels: dict[str, int]
    if owner == "JOB":
        found = JOBS.require(session, actor, owner_id)
        labels = {SCHEDULE_LABEL: found.id}
    elif owner == "PIPELINE":
        found = PIPELINES.require(session, actor, owner_id)
        labels = {PIPELINE_LABEL: found.id}
    elif owner == "PIPELINE_VERSION":
        found = VERSIONS.require(session, actor, owner_id)
        labels = {PIPELINE_LABEL: found.Pipeline.id, VERSION_LABEL: found.PipelineVersion.number}
    else:
        return [Run.project_id == project_meant(session, call, owner_id).id]
    labelled = (select(RunLabel.run_id).filter_by(name=name, value=str(value)) for name, value in labels.items())
    return [Project.name == found.project, *map(Run.id.in_, labelled)]
