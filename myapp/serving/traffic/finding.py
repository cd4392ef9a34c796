from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.errors import NotFoundError
from myapp.projects.models import Project
from myapp.serving.models import Service


def require_service(session: Session, project: Project, name: str) -> Service:
    if service := session.scalar(select(Service).filter_by(project_id=project.id, name=name)):
        return service
    raise NotFoundError(f"Project {project.name!r} has no service {name!r}.")
