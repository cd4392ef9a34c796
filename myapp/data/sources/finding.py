from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.data.sources.models import Source
from myapp.errors import NotFoundError


def require_source(session: Session, project_id: int, name: str) -> Source:
    """Whoever calls has checked access to the project."""
    found = session.scalar(select(Source).filter_by(project_id=project_id, name=name))
    if found is None:
        raise NotFoundError(f"The project has no source {name!r}. `cubeyard source list` shows those it has.")
    return found
