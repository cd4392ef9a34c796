"""Which project and cluster a request means."""

from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.requests import cookie_parser

from myapp.errors import InvalidInputError, NotFoundError
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import DEFAULT_PROJECT, Project, ProjectRole
from myapp.rest import Call

PROJECT_COOKIE = "cubeyard_project"
"""Several methods of the clients never send their namespace, but all send `cookies`."""
CLUSTER_COOKIE = "cubeyard_cluster"
_CLIENTS_DEFAULT = "kubeflow"


def project_meant(session: Session, call: Call, namespace: str, role: ProjectRole = "viewer") -> Project:
    """The namespace's, or else the cookie's, or else `default`, or else the caller's only one."""
    if not namespace or namespace == _CLIENTS_DEFAULT:
        own = session.scalars(select(Project.name).where(Project.id.in_(visible_project_ids(call.actor)))).all()
        if namespace not in own:
            namespace = _cookie(call, PROJECT_COOKIE) or _only(sorted(own))
    return require_project(session, call.actor, namespace, role)


def cluster_meant(call: Call) -> str | None:
    """Kubeflow has only one, so its requests have no field for it."""
    return _cookie(call, CLUSTER_COOKIE)


def _cookie(call: Call, name: str) -> str | None:
    return cookie_parser(call.headers.get("cookie", "")).get(name) or None


def _only(names: list[str]) -> str:
    if DEFAULT_PROJECT in names:
        return DEFAULT_PROJECT
    if not names:
        raise NotFoundError("You are a member of no project. Make one in the studio, or ask an owner to add you.")
    if len(names) > 1:
        raise InvalidInputError(
            f"The request names no namespace, and you have several projects: {', '.join(names[:10])}. "
            f'Give the client `cookies="{PROJECT_COOKIE}={names[0]}"`.'
        )
    return names[0]
