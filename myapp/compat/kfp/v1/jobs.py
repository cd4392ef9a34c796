from functools import partial

from pydantic import Field

from myapp.compat.kfp import jobs
from myapp.compat.kfp.dialect import KFP, Reply, reply
from myapp.compat.kfp.jobs import JOBS, Recurrence
from myapp.compat.kfp.launching import service_account_of
from myapp.compat.kfp.relations import Relations
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.triggers import Trigger, trigger_of
from myapp.compat.kfp.v1.references import OwnedQuery, reference, references
from myapp.compat.kfp.v1.specs import LaunchInput, spec_view
from myapp.rest import Call, Router
from myapp.schedules.limits import MOST_ACTIVE_RUNS
from myapp.schedules.presenting import problem_of

router = Router("Kubeflow", KFP)
_ALL = "/apis/v1beta1/jobs"


class JobInput(LaunchInput):
    trigger: Trigger
    enabled: bool = False
    max_concurrency: int = Field(default=1, ge=0, le=MOST_ACTIVE_RUNS)
    no_catchup: bool = False


@router.get(_ALL)
def list_jobs(call: Call, query: OwnedQuery) -> Reply:
    namespace, experiment_id = query.owned_by("NAMESPACE", "EXPERIMENT")
    view = partial(_view, call, Relations(call.session))
    return jobs.listed(call, namespace, experiment_id, query).reply("jobs", view)


@router.post(_ALL)
def create_job(call: Call, body: JobInput) -> Reply:
    recurrence = Recurrence(body.trigger, body.enabled, body.max_concurrency, body.no_catchup, follows_latest=False)
    return _view(call, Relations(call.session), jobs.create(call, body.launch(), recurrence))


@router.get(_ALL + "/{id}")
def get_job(call: Call, id: str) -> Reply:
    return _view(call, Relations(call.session), JOBS.require(call.session, call.actor, id))


def _view(call: Call, related: Relations, found: Record) -> Reply:
    schedule = found.Schedule
    version, enabled = related.version(schedule), schedule.paused_at is None
    workflow = version.PipelineVersion.content["workflow"] if version else None
    owners = references(related.experiment(schedule), version if schedule.version else None)
    return reply(
        id=str(found.id),
        name=found.name,
        description=schedule.description,
        pipeline_spec=spec_view(related.pipeline(schedule), workflow, schedule.parameters),
        resource_references=[*owners, reference("NAMESPACE", found.project)],
        service_account=service_account_of(workflow),
        max_concurrency=str(schedule.max_active_runs),
        trigger=trigger_of(schedule),
        no_catchup=not jobs.catches_up(schedule),
        enabled=enabled,
        mode="ENABLED" if enabled else "DISABLED",
        status="Enabled" if enabled else "Disabled",
        error=problem_of(call.session, schedule),
        created_at=schedule.created_at,
        updated_at=schedule.updated_at,
    )
