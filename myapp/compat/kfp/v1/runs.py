import base64
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Literal

from pydantic import Field

from myapp.compat.kfp import metrics, runs
from myapp.compat.kfp.dialect import KFP, Reply, reply
from myapp.compat.kfp.launching import service_account_of
from myapp.compat.kfp.metrics import MOST_METRICS, Metric
from myapp.compat.kfp.relations import Relations
from myapp.compat.kfp.tables import Record
from myapp.compat.kfp.v1.references import OwnedQuery, reference, references
from myapp.compat.kfp.v1.specs import LaunchInput, spec_view
from myapp.errors import TooLargeError
from myapp.rest import Call, LenientInput, Router
from myapp.rest.fields import Text
from myapp.runs.artifacts import open_artifact
from myapp.runs.documents import stored_document, workflow_with_status
from myapp.runs.queries import require_run
from myapp.runs.selecting import require_node

router = Router("Kubeflow", KFP)
_ALL = "/apis/v1beta1/runs"
MAX_ARTIFACT_BYTES = 32 * 2**20


class _MetricInput(LenientInput):
    name: Text = ""
    node_id: Text = ""
    number_value: float | None = None
    format: Literal["UNSPECIFIED", "RAW", "PERCENTAGE"] = "RAW"

    def metric(self) -> Metric:
        style: Literal["RAW", "PERCENTAGE"] = "PERCENTAGE" if self.format == "PERCENTAGE" else "RAW"
        return Metric(self.name, self.node_id, self.number_value, style)


class MetricsInput(LenientInput):
    metrics: list[_MetricInput] = Field(default=[], max_length=MOST_METRICS)


@router.get(_ALL)
def list_runs(call: Call, query: OwnedQuery) -> Reply:
    page = runs.listed(call, query.owner, query.owner_id, query)
    return page.reply("runs", _viewer(call, page.records))


@router.post(_ALL)
def create_run(call: Call, body: LaunchInput) -> Reply:
    return _detail(call, runs.create(call, body.launch()))


@router.get(_ALL + "/{id}")
def get_run(call: Call, id: str) -> Reply:
    return _detail(call, runs.require(call, id))


@router.post(_ALL + "/{id}:reportMetrics")
def report_metrics(call: Call, id: str, body: MetricsInput) -> Reply:
    given = [each.metric() for each in body.metrics]
    outcomes = zip(given, metrics.report(call, id, given), strict=True)
    return reply(results=[reply(metric_name=m.name, metric_node_id=m.node_id, **o._asdict()) for m, o in outcomes])


@router.get(_ALL + "/{id}/nodes/{node}/artifacts/{name}:read")
def read_artifact(call: Call, id: str, node: str, name: str) -> Reply:
    """As it is stored, which for what kfp 1.8 compiles is a tar.gz."""
    run, data = require_run(call.session, call.actor, id), bytearray()
    outputs = require_node(call.session, run, node, None).details.get("outputs")
    with closing(open_artifact(call.installation.storage, run.project_id, outputs, name).blocks) as blocks:
        for block in blocks:
            data += block
            if len(data) > MAX_ARTIFACT_BYTES:
                limit = f"{MAX_ARTIFACT_BYTES >> 20} MiB"
                raise TooLargeError(f"The artifact {name} is larger than {limit}. `cubeyard download` has no limit.")
    return {"data": base64.b64encode(data).decode()}


def _detail(call: Call, found: Record) -> Reply:
    manifest = json.dumps(workflow_with_status(call.session, found.Run))
    return {"run": _viewer(call, [found])(found), "pipeline_runtime": {"workflow_manifest": manifest}}


def _viewer(call: Call, records: Sequence[Record]) -> Callable[[Record], Reply]:
    related, measured = Relations(call.session), metrics.metrics_of(call, [each.id for each in records])

    def view(found: Record) -> Reply:
        run = found.Run
        workflow = stored_document(call.session, run).workflow
        owners = references(related.experiment(run), related.version(run), related.job(run))
        return reply(
            id=run.uid,
            name=found.name,
            description=run.description,
            storage_state=f"STORAGESTATE_{found.storage_state}",
            pipeline_spec=spec_view(related.pipeline(run), workflow, run.parameters),
            resource_references=[*owners, reference("NAMESPACE", found.project)],
            service_account=service_account_of(workflow),
            created_at=run.created_at,
            scheduled_at=found.scheduled_at,
            finished_at=run.finished_at,
            status=found.status,
            error=runs.why_it_failed(run),
            metrics=[
                reply(name=each.name, node_id=each.node_id, number_value=each.value, format=each.format)
                for each in measured[found.id]
            ],
        )

    return view
