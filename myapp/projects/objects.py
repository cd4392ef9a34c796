"""Kubernetes-style objects that a project keeps for its runs to refer to.

In place of a project's name, None stands for the installation, which keeps only ClusterWorkflowTemplates.
"""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, get_args

from sqlalchemy import BindParameter, Select, bindparam, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.database import notify_after_commit, utc_now
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, NotFoundError
from myapp.projects.access import require_project
from myapp.projects.models import OBJECT_NAME_LENGTH, ProjectObject
from myapp.wake import DRIVERS

ObjectKind = Literal["WorkflowTemplate", "ClusterWorkflowTemplate", "ConfigMap", "Secret", "PersistentVolumeClaim"]
OBJECT_KINDS: tuple[str, ...] = get_args(ObjectKind)
_INSTALLATION = 0


def save_object(
    session: Session,
    cipher: Cipher,
    actor: Actor,
    project_name: str | None,
    document: Mapping[str, Any],
    *,
    replace: bool = True,
) -> ProjectObject:
    """Create or replace. The caller has validated the document, as `applying.checked_objects` does."""
    kind, name = document.get("kind", ""), document.get("metadata", {}).get("name", "")
    if kind not in OBJECT_KINDS:
        raise InvalidInputError(f"A project cannot keep a {kind}. It keeps these kinds: {', '.join(OBJECT_KINDS)}.")
    if not 0 < len(name) <= OBJECT_NAME_LENGTH or "/" in name:
        raise InvalidInputError(f"A {kind} needs a metadata.name of 1 to {OBJECT_NAME_LENGTH} characters and no slash.")
    project_id = require_writer(session, actor, project_name, kind)
    stored = _find_row(session, project_id, kind, name)
    if stored and not replace:
        raise AlreadyExistsError(f"The {kind} {name!r} already exists. Update it, or choose another name.")
    if stored is None:
        scope = _scope(project_id, kind)
        stored = ProjectObject(project_id=scope or None, scope=scope, kind=kind, name=name)
        session.add(stored)
    stored.document = _without_values(document) if kind == "Secret" else dict(document)
    stored.encrypted_document = cipher.encrypt(json.dumps(document).encode()) if kind == "Secret" else None
    stored.updated_at = utc_now()
    try:
        session.flush()
    except IntegrityError:
        raise ConflictError(f"Someone else has just created the {kind} {name!r}. Save again to replace it.") from None
    record_change(session, actor, "object.save", f"{kind}/{name}", project_id or None)
    notify_after_commit(session, DRIVERS)
    return stored


def list_objects(
    session: Session, actor: Actor, project_name: str | None, kind: str | None = None
) -> Select[ProjectObject]:
    """A query for the project's own objects and the installation's."""
    query = _reachable(require_reader(session, actor, project_name))
    return query if kind is None else query.where(ProjectObject.kind == kind)


def read_object(
    session: Session, actor: Actor, project_name: str | None, kind: str, name: str, *, lock: bool = False
) -> ProjectObject:
    return _require_row(session, require_reader(session, actor, project_name), project_name, kind, name, lock)


def delete_object(session: Session, actor: Actor, project_name: str | None, kind: str, name: str) -> ProjectObject:
    project_id = require_writer(session, actor, project_name, kind)
    session.delete(stored := _require_row(session, project_id, project_name, kind, name))
    record_change(session, actor, "object.delete", f"{kind}/{name}", project_id or None)
    notify_after_commit(session, DRIVERS)
    return stored


def require_reader(session: Session, actor: Actor, project_name: str | None) -> int:
    """The project's id, or that which stands for the installation."""
    return _INSTALLATION if project_name is None else require_project(session, actor, project_name).id


def require_writer(session: Session, actor: Actor, project_name: str | None, kind: str) -> int:
    project_id = (
        _INSTALLATION if project_name is None else require_project(session, actor, project_name, "developer").id
    )
    if _scope(project_id, kind) == _INSTALLATION:
        require_admin(actor, f"change a {kind}, since every project sees it")
    return project_id


def find_object(session: Session, cipher: Cipher, project_id: int, kind: str, name: str) -> dict[str, Any] | None:
    """The whole document, a Secret's values included. For whoever drives a run, never for a response."""
    stored = _find_row(session, project_id, kind, name)
    if stored is None:
        return None
    if stored.encrypted_document is None:
        return stored.document
    secret: dict[str, Any] = json.loads(cipher.decrypt(stored.encrypted_document))
    return secret


def stored_templates(session: Session, project_id: int) -> list[dict[str, Any]]:
    """Every WorkflowTemplate and ClusterWorkflowTemplate that the project's workflows may refer to."""
    return [stored.document for stored in session.scalars(_templates(), {"project": project_id})]


@cache
def _templates() -> Select[ProjectObject]:
    kinds = (ProjectObject.kind == kind for kind in ("WorkflowTemplate", "ClusterWorkflowTemplate"))
    return _reachable(bindparam("project")).where(or_(*kinds))


def _scope(project_id: int, kind: str) -> int:
    return _INSTALLATION if kind == "ClusterWorkflowTemplate" else project_id


def _reachable(project_id: int | BindParameter[int]) -> Select[ProjectObject]:
    return select(ProjectObject).where(ProjectObject.scope.in_([project_id, _INSTALLATION]))


def _find_row(session: Session, project_id: int, kind: str, name: str, lock: bool = False) -> ProjectObject | None:
    row = select(ProjectObject).filter_by(scope=_scope(project_id, kind), kind=kind, name=name)
    return session.scalar(row.with_for_update() if lock else row)


def _require_row(
    session: Session, project_id: int, project_name: str | None, kind: str, name: str, lock: bool = False
) -> ProjectObject:
    stored = _find_row(session, project_id, kind, name, lock)
    if stored is None:
        holder = "The installation" if project_name is None else f"Project {project_name!r}"
        raise NotFoundError(f"{holder} has no {kind} {name!r}.")
    return stored


def _without_values(secret: Mapping[str, Any]) -> dict[str, Any]:
    """Annotations are left out too: kubectl copies a Secret's values into one."""
    return {
        **{field: secret[field] for field in ("apiVersion", "kind", "type") if field in secret},
        "metadata": {field: secret["metadata"][field] for field in ("name", "labels") if field in secret["metadata"]},
        "data": dict.fromkeys([*secret.get("data", ()), *secret.get("stringData", ())]),
    }
