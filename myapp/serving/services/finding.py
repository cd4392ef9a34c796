"""Finds a service and its parts for a member of its project."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.projects.access import require_project
from myapp.projects.models import Project, ProjectRole
from myapp.serving.models import Replica, Revision, Service
from myapp.serving.revisions import lock_service


def services_in(project: Project) -> Select[Service]:
    return select(Service).where(Service.project_id == project.id, Service.name.is_not(None))


def find_service(session: Session, project: Project, name: str) -> Service | None:
    return session.scalar(services_in(project).where(Service.name == name))


def require_service(session: Session, actor: Actor, project: str, name: str, role: ProjectRole = "viewer") -> Service:
    service = find_service(session, require_project(session, actor, project, role), name)
    if service is None:
        raise NotFoundError(f"There is no service {excerpt(name)!r} in project {project!r}.")
    return service


def require_locked(session: Session, actor: Actor, project: str, name: str) -> Service:
    """For a developer to change. Nobody else changes it or its revisions until the transaction ends."""
    service = lock_service(session, require_service(session, actor, project, name, "developer").id)
    if service is None or service.name is None:
        raise NotFoundError(f"Service {name!r} has just been deleted.")
    return service


def require_revision(session: Session, service: Service, number: int) -> Revision:
    if not 0 < number <= service.last_number:
        raise NotFoundError(f"Service {service.name!r} has no revision {number}. Its newest is {service.last_number}.")
    numbered = select(Revision).filter_by(service_id=service.id, number=number)
    if (revision := session.scalar(numbered.execution_options(populate_existing=True))) is None:
        raise NotFoundError(f"Revision {number} of service {service.name!r} is too old, and is no longer kept.")
    return revision


def replicas_of(service: Service) -> Select[Replica]:
    return select(Replica).join(Revision).where(Revision.service_id == service.id)


def require_replica(session: Session, service: Service, replica_id: int) -> Replica:
    if (replica := session.scalar(replicas_of(service).where(Replica.id == replica_id))) is None:
        raise NotFoundError(f"Service {service.name!r} has no replica {replica_id}.")
    return replica


def with_role(live: list[Revision], *roles: str) -> list[Revision]:
    return [each for each in live if each.role in roles]


def stable_among(live: list[Revision]) -> Revision | None:
    return next(iter(with_role(live, "stable")), None)


def base_revision(session: Session, service: Service, live: list[Revision]) -> Revision | None:
    """The one that a new revision inherits from: the stable one, or else the newest."""
    newest = select(Revision).filter_by(service_id=service.id, number=service.last_number)
    return stable_among(live) or session.scalar(newest)
