from functools import partial
from typing import Literal

from pydantic import Field

from myapp.compat.kfp import jobs
from myapp.compat.kfp.dialect import KFP, Reply, reply
from myapp.compat.kfp.jobs import JOBS, Recurrence
from myapp.compat.kfp.launching import service_account_of
from myapp.compat.kfp.relations import Relations
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.triggers import Trigger, trigger_of
from myapp.compat.kfp.v2.specs import (
    LaunchInput,
    Scope,
    ScopedQuery,
    error_status,
    pipeline_spec_of,
    runtime_config,
    version_reference,
)
from myapp.rest import Call, Router
from myapp.schedules.limits import MOST_ACTIVE_RUNS
from myapp.schedules.presenting import problem_of

router = Router("Kubeflow", KFP)
_ALL = "/apis/v2beta1/recurringruns"


class RecurringRunInput(LaunchInput):
    trigger: Trigger
    mode: Literal["MODE_UNSPECIFIED", "ENABLE", "DISABLE"] = "MODE_UNSPECIFIED"
    max_concurrency: int = Field(default=1, ge=0, le=MOST_ACTIVE_RUNS)
    no_catchup: bool = False


@router.get(_ALL)
def list_recurring_runs(call: Call, query: ScopedQuery) -> Reply:
    view = partial(_view, call, Relations(call.session))
    return jobs.listed(call, query.namespace, query.experiment_id, query).reply("recurringRuns", view)


@router.post(_ALL)
def create_recurring_run(call: Call, query: Scope, body: RecurringRunInput) -> Reply:
    launch = body.launch(query)
    follows_latest = not (launch.version_id or launch.version_name)
    recurrence = Recurrence(body.trigger, body.mode == "ENABLE", body.max_concurrency, body.no_catchup, follows_latest)
    return _view(call, Relations(call.session), jobs.create(call, launch, recurrence))


@router.get(_ALL + "/{id}")
def get_recurring_run(call: Call, id: str) -> Reply:
    return _view(call, Relations(call.session), JOBS.require(call.session, call.actor, id))


def _view(call: Call, related: Relations, found: Record) -> Reply:
    schedule, source = found.Schedule, {}
    pipeline, version, experiment = related.pipeline(schedule), related.version(schedule), related.experiment(schedule)
    if pipeline and version and pipeline.id == found.own_pipeline_id:
        source["pipeline_spec"] = pipeline_spec_of(version)
    elif pipeline:
        source["pipeline_version_reference"] = version_reference(pipeline, version if schedule.version else None)
    workflow, enabled = version.PipelineVersion.content["workflow"] if version else None, schedule.paused_at is None
    return reply(
        recurring_run_id=str(found.id),
        display_name=found.name,
        description=schedule.description,
        namespace=found.project,
        experiment_id=experiment and str(experiment.id),
        **source,
        runtime_config=runtime_config(workflow, schedule.parameters),
        service_account=service_account_of(workflow),
        max_concurrency=str(schedule.max_active_runs),
        trigger=trigger_of(schedule),
        no_catchup=not jobs.catches_up(schedule),
        mode="ENABLE" if enabled else "DISABLE",
        status="ENABLED" if enabled else "DISABLED",
        error=error_status(problem_of(call.session, schedule)),
        created_at=schedule.created_at,
        updated_at=schedule.updated_at,
    )
