"""WorkflowTemplates are a project's objects, and ClusterWorkflowTemplates (with the project None) everyone's."""

import uuid

from sqlalchemy.orm import Session

from cubeyard.workflow.library import Library
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.validation import validate
from myapp.accounts.actors import Actor
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.documents import check_update, named, read_object
from myapp.compat.argo.inputs import DeleteQuery, ListQuery
from myapp.compat.argo.paging import Found
from myapp.compat.argo.presenting import served, version_at
from myapp.engine.values import timestamp
from myapp.projects import objects
from myapp.projects.models import ProjectObject
from myapp.rest import Call

_UIDS = uuid.UUID("0b6c5f0e-6a0d-4f6b-9d0c-7d1f3a52c8e4")


def kind_in(project: str | None) -> str:
    return "ClusterWorkflowTemplate" if project is None else "WorkflowTemplate"


def lint(session: Session, actor: Actor, project: str | None, given: Json) -> Json:
    """The template as it would be stored."""
    stored = objects.stored_templates(session, objects.require_reader(session, actor, project))
    document = read_object(named(given), kind_in(project), project)
    if errors := [each for each in validate(document, Library([*stored, document])) if each.severity == "error"]:
        raise InvalidDocumentError(errors)
    return served(document.body)


def create(call: Call, project: str | None, given: Json, *, dry_run: bool) -> Json:
    template = _checked(call, project, given)
    if dry_run:
        return template
    stored = objects.save_object(call.session, call.installation.cipher, call.actor, project, template, replace=False)
    return _shown(stored, project)


def read(call: Call, project: str | None, name: str) -> Json:
    return _shown(objects.read_object(call.session, call.actor, project, kind_in(project), name), project)


def matching(call: Call, project: str | None, query: ListQuery, name_part: str = "") -> Found:
    rows = objects.list_objects(call.session, call.actor, project, kind_in(project))
    rows = rows.where(ProjectObject.id > int(query.cursor or 0)).order_by(ProjectObject.id)
    return ((each.id, _shown(each, project)) for each in call.session.scalars(rows).all() if name_part in each.name)


def update(call: Call, project: str | None, name: str, given: Json) -> Json:
    template = _checked(call, project, given)
    check_update(given, _locked(call, project, name))
    return _shown(objects.save_object(call.session, call.installation.cipher, call.actor, project, template), project)


def delete(call: Call, project: str | None, name: str, query: DeleteQuery) -> Json:
    objects.require_writer(call.session, call.actor, project, kind_in(project))
    query.check(_locked(call, project, name)["metadata"])
    if not query.dry_run:
        objects.delete_object(call.session, call.actor, project, kind_in(project), name)
    return {}


def _checked(call: Call, project: str | None, given: Json) -> Json:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        objects.require_writer(session, call.actor, project, kind_in(project))
        return lint(session, call.actor, project, given)


def _locked(call: Call, project: str | None, name: str) -> Json:
    stored = objects.read_object(call.session, call.actor, project, kind_in(project), name, lock=True)
    return _shown(stored, project)


def _shown(stored: ProjectObject, project: str | None) -> Json:
    metadata = {key: value for key, value in stored.document["metadata"].items() if key != "namespace"} | {
        **({} if project is None else {"namespace": project}),
        "uid": str(uuid.uuid5(_UIDS, f"{stored.id} {version_at(stored.created_at)}")),
        "resourceVersion": version_at(stored.updated_at),
        "creationTimestamp": timestamp(stored.created_at),
    }
    return served(stored.document | {"metadata": metadata})
