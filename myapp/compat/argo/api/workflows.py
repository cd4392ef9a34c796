"""Routes that make, read and delete Workflows."""

from typing import Any

from pydantic import Field
from sqlalchemy.orm import Session

from cubeyard.workflow.document import Document
from cubeyard.workflow.normalizing import as_workflow
from myapp.compat.argo import labels, submitting
from myapp.compat.argo.crons.finding import require_cron
from myapp.compat.argo.dialect import ARGO, V1, Json
from myapp.compat.argo.documents import option_annotations, read_object
from myapp.compat.argo.finding import WorkflowQuery, require_workflow, selected_runs, workflow_list
from myapp.compat.argo.inputs import ArgoInput, Creation, DeleteQuery, pairs
from myapp.compat.argo.presenting import only_fields, served, with_warnings, workflow_metadata, workflow_of
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, UnsupportedError
from myapp.projects import objects
from myapp.projects.access import require_project
from myapp.rest import Call, Router
from myapp.rest.fields import Text
from myapp.runs.deleting import delete_run
from myapp.runs.preparing import Submission

router = Router("Argo", ARGO)
WORKFLOWS = V1 + "/workflows/{project}"
WORKFLOW = WORKFLOWS + "/{name}"
_KINDS = {
    spelling: kind
    for kind, short in (
        ("WorkflowTemplate", "wftmpl"),
        ("ClusterWorkflowTemplate", "cwftmpl"),
        ("CronWorkflow", "cronwf"),
    )
    for spelling in (kind, kind.lower(), f"{kind.lower()}s", short)
}


class WorkflowInput(Creation):
    workflow: Json


class GetQuery(ArgoInput):
    uid: str = ""
    fields: str = ""


class SubmitOptions(ArgoInput):
    name: str = ""
    generate_name: str = ""
    entry_point: str = ""
    service_account: str = ""
    pod_priority_class_name: str = ""
    priority: int | None = None
    parameters: list[str] | None = None
    labels: str = ""
    annotations: str = ""
    artifacts: list[str] | None = None
    owner_reference: Any = None
    dry_run: bool = False
    server_dry_run: bool = False

    def applied_to(self, workflow: Json) -> Json:
        if self.artifacts or self.owner_reference:
            raise UnsupportedError("The submit options artifacts and ownerReference are not supported.")
        metadata = workflow["metadata"] | _given(name=self.name, generateName=self.generate_name)
        for field, text in (("labels", self.labels), ("annotations", self.annotations)):
            if text:
                metadata[field] = metadata.get(field, {}) | pairs(text.split(","), field.removesuffix("s"))
        spec = _given(
            entrypoint=self.entry_point,
            serviceAccountName=self.service_account,
            podPriorityClassName=self.pod_priority_class_name,
            priority=self.priority,
        )
        return workflow | {"metadata": metadata, "spec": workflow["spec"] | spec}


class SubmitInput(ArgoInput):
    resource_kind: str
    resource_name: Text
    submit_options: SubmitOptions = Field(default_factory=SubmitOptions)


@router.post(WORKFLOWS)
def create_workflow(call: Call, project: str, body: WorkflowInput) -> Json:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        require_project(session, call.actor, project, "developer")
        submission = Submission([read_object(body.workflow, "Workflow", project)])
        checked = submitting.check_workflow(session, call.actor, project, submission)
    return submitting.create_workflow(call, checked, dry_run=body.is_dry_run)


@router.post(WORKFLOWS + "/lint")
def lint_workflow(call: Call, project: str, body: WorkflowInput) -> Json:
    with call.installation.database.read() as session:
        require_project(session, call.actor, project, "developer")
        document = read_object(body.workflow, "Workflow", project)
        warnings = submitting.lint_workflow(session, call.actor, project, document)
    return with_warnings(served(document.body), warnings)


@router.post(WORKFLOWS + "/submit")
def submit_workflow(call: Call, project: str, body: SubmitInput) -> Json:
    options = body.submit_options
    with call.installation.database.read() as session:
        require_project(session, call.actor, project, "developer")
        workflow, supplied = _workflow_from(call, session, project, body.resource_kind, body.resource_name)
        document = read_object(options.applied_to(workflow), "Workflow", None)
        submission = Submission([document], supplied, pairs(options.parameters, "parameter"))
        checked = submitting.check_workflow(session, call.actor, project, submission)
    return submitting.create_workflow(call, checked, dry_run=options.dry_run or options.server_dry_run)


@router.get(WORKFLOWS)
def list_workflows(call: Call, project: str, query: WorkflowQuery) -> Json:
    return workflow_list(call.session, selected_runs(call.session, call.actor, project, query), query)


@router.get(V1 + "/workflows/")
def list_workflows_of_all_projects(call: Call, query: WorkflowQuery) -> Json:
    return workflow_list(call.session, selected_runs(call.session, call.actor, None, query), query)


@router.get(WORKFLOW)
def get_workflow(call: Call, project: str, name: str, query: GetQuery) -> Json:
    run = require_workflow(call.session, call.actor, project, name, uid=query.uid)
    return only_fields(workflow_of(call.session, run), query.fields)


@router.delete(WORKFLOW)
def delete_workflow(call: Call, project: str, name: str, query: DeleteQuery) -> Json:
    run = require_workflow(call.session, call.actor, project, name, "developer")
    query.check(workflow_metadata(run))
    if not query.dry_run:
        delete_run(call.session, call.actor, run.uid)
    return {}


def _workflow_from(call: Call, session: Session, project: str, spelt: str, name: str) -> tuple[Json, list[Document]]:
    if (kind := _KINDS.get(spelt)) is None:
        kinds = ", ".join(dict.fromkeys(_KINDS.values()))
        raise InvalidInputError(f"A {excerpt(spelt)!r} cannot be submitted. Give one of these kinds: {kinds}.")
    if kind == "CronWorkflow":
        cron = require_cron(session, call.actor, project, name)
        return _placed_like(cron.document, dict(as_workflow(cron.document))), list(map(Document, cron.content.library))
    template = objects.read_object(session, call.actor, project, kind, name).document
    is_shared = kind == "ClusterWorkflowTemplate"
    origin = {labels.CLUSTER_WORKFLOW_TEMPLATE if is_shared else labels.WORKFLOW_TEMPLATE: name}
    spec = {"workflowTemplateRef": {"name": name, "clusterScope": is_shared}}
    return _placed_like(template, {"metadata": {"generateName": f"{name}-", "labels": origin}, "spec": spec}), []


def _placed_like(source: Json, workflow: Json) -> Json:
    annotations = workflow["metadata"].get("annotations", {}) | option_annotations(source)
    return workflow | {"metadata": workflow["metadata"] | _given(annotations=annotations or None)}


def _given(**values: object) -> Json:
    return {name: value for name, value in values.items() if value not in ("", None)}
