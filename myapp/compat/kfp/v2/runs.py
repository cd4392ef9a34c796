from collections import defaultdict
from functools import partial

from myapp.compat.kfp import runs
from myapp.compat.kfp.dialect import KFP, Reply, reply
from myapp.compat.kfp.launching import service_account_of
from myapp.compat.kfp.models import KfpRun
from myapp.compat.kfp.relations import Relations
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.v2.specs import LaunchInput, Scope, ScopedQuery, error_status, runtime_config, version_reference
from myapp.engine.state import UNSUCCESSFUL
from myapp.rest import Call, Router
from myapp.runs.documents import stored_document
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import nodes_of

router = Router("Kubeflow", KFP)
_ALL = "/apis/v2beta1/runs"
_OTHER_STATES = {"Error": "FAILED", "Omitted": "SKIPPED"}


@router.get(_ALL)
def list_runs(call: Call, query: ScopedQuery) -> Reply:
    owner = ("EXPERIMENT", query.experiment_id) if query.experiment_id else ("NAMESPACE", query.namespace)
    return runs.listed(call, *owner, query).reply("runs", partial(_view, call, Relations(call.session)))


@router.post(_ALL)
def create_run(call: Call, query: Scope, body: LaunchInput) -> Reply:
    return _view(call, Relations(call.session), runs.create(call, body.launch(query)))


@router.get(_ALL + "/{id}")
def get_run(call: Call, id: str) -> Reply:
    found = runs.require(call, id)
    details = reply(task_details=_task_details(call, found.Run))
    return _view(call, Relations(call.session), found) | {"run_details": details}


def _view(call: Call, related: Relations, found: Record) -> Reply:
    run, source = found.Run, {}
    workflow = stored_document(call.session, run).workflow
    if pipeline := related.pipeline(run):
        source["pipeline_version_reference"] = version_reference(pipeline, related.version(run))
    else:
        own = call.session.get(KfpRun, run.id)
        source["pipeline_spec"] = own.pipeline_spec if own else workflow
    experiment, job = related.experiment(run), related.job(run)
    history = ((run.created_at, "PENDING"), (run.started_at, "RUNNING"), (run.finished_at, found.state))
    return reply(
        run_id=run.uid,
        display_name=found.name,
        description=run.description,
        namespace=found.project,
        experiment_id=experiment and str(experiment.id),
        recurring_run_id=job and str(job.id),
        storage_state=found.storage_state,
        **source,
        runtime_config=runtime_config(workflow, run.parameters),
        service_account=service_account_of(workflow),
        created_at=run.created_at,
        scheduled_at=found.scheduled_at,
        finished_at=run.finished_at,
        state=found.state,
        state_history=[reply(update_time=at, state=state) for at, state in history if at],
        error=error_status(runs.why_it_failed(run)),
    )


def _task_details(call: Call, run: Run) -> list[Reply]:
    """One for each node of the Workflow, as in Kubeflow."""
    nodes = call.session.scalars(nodes_of(run).order_by(RunNode.number)).all()
    children: dict[str, list[Reply]] = defaultdict(list)
    for node in nodes:
        for parent in node.details.get("parents", ()):
            children[parent].append({"task_id": node.node_id})
    return [
        reply(
            run_id=run.uid,
            task_id=node.node_id,
            display_name=node.display_name,
            state=_OTHER_STATES.get(node.phase) or node.phase.upper(),
            error=error_status(node.cause or node.message) if node.phase in UNSUCCESSFUL else None,
            create_time=node.started_at,
            start_time=node.running_at or node.started_at,
            end_time=node.finished_at,
            parent_task_id=node.details.get("boundary_id"),
            child_tasks=children[node.node_id],
        )
        for node in nodes
    ]
