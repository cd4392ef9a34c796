"""Argo's archive, which here is the runs that have ended. They are found by uid."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.compat.argo import labels
from myapp.compat.argo.api.steering import ResubmitInput, RetryInput
from myapp.compat.argo.dialect import ARGO, V1, Json
from myapp.compat.argo.finding import WorkflowQuery, once_stored, require_by_uid, selected_runs, workflow_list
from myapp.compat.argo.inputs import MOST_ITEMS, ListQuery
from myapp.compat.argo.presenting import workflow_of
from myapp.compat.argo.selectors import label_terms
from myapp.compat.argo.submitting import check_repetition, create_workflow
from myapp.errors import InvalidInputError, NotFoundError
from myapp.projects.models import ProjectRole
from myapp.rest import Call, Router
from myapp.runs.deleting import delete_run
from myapp.runs.models import Run, RunLabel
from myapp.runs.queries import within_projects
from myapp.runs.steering import retry_run

router = Router("Argo", ARGO)
ARCHIVE = V1 + "/archived-workflows"


class ArchiveQuery(WorkflowQuery):
    namespace: str = ""


class LabelsQuery(ListQuery):
    namespace: str = ""


@router.get(ARCHIVE)
def list_archived_workflows(call: Call, query: ArchiveQuery) -> Json:
    runs = selected_runs(call.session, call.actor, query.namespace or None, query)
    return workflow_list(call.session, runs.where(Run.finished_at.is_not(None)), query)


@router.get(ARCHIVE + "-label-keys")
def list_archived_label_keys(call: Call, query: LabelsQuery) -> Json:
    return _distinct(call, select(RunLabel.name).order_by(RunLabel.name), query.namespace)


@router.get(ARCHIVE + "-label-values")
def list_archived_label_values(call: Call, query: LabelsQuery) -> Json:
    terms = label_terms(query.label_selector)
    if len(terms) != 1 or terms[0].values is not None or terms[0].negated:
        raise InvalidInputError("Give the key of one label as listOptions.labelSelector.")
    return _distinct(
        call, select(RunLabel.value).filter_by(name=terms[0].key).order_by(RunLabel.value), query.namespace
    )


@router.get(ARCHIVE + "/{uid}")
def get_archived_workflow(call: Call, uid: str) -> Json:
    return workflow_of(call.session, _archived(call, call.session, uid, "viewer"))


@router.delete(ARCHIVE + "/{uid}")
def delete_archived_workflow(call: Call, uid: str) -> Json:
    delete_run(call.session, call.actor, _archived(call, call.session, uid, "developer").uid)
    return {}


@router.put(ARCHIVE + "/{uid}/retry")
def retry_archived_workflow(call: Call, uid: str, body: RetryInput) -> Json:
    run = _archived(call, call.session, uid, "developer")
    body.refuse_what_is_unsupported()
    return once_stored(call, retry_run(call.session, call.actor, run.uid))


@router.put(ARCHIVE + "/{uid}/resubmit")
def resubmit_archived_workflow(call: Call, uid: str, body: ResubmitInput) -> Json:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        checked = check_repetition(call, session, _archived(call, session, uid, "developer"), body.values())
    return create_workflow(call, checked)


def _archived(call: Call, session: Session, uid: str, role: ProjectRole) -> Run:
    run = require_by_uid(session, call.actor, uid, role)
    if run.finished_at is None:
        raise NotFoundError(f"The workflow {run.name} is not archived, since it has not ended.")
    return run


def _distinct(call: Call, texts: Select[str], project: str) -> Json:
    archived = texts.join(Run).where(within_projects(call.session, call.actor, project or None))
    archived = archived.where(Run.finished_at.is_not(None), RunLabel.name.not_in(labels.DERIVED))
    return {"items": call.session.scalars(archived.distinct().limit(MOST_ITEMS)).all()}
