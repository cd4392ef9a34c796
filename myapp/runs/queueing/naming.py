"""On Kubernetes a run's Workflow has the run's name, so two unfinished runs of a project cannot share one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.projects.models import Project
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.retention.holds import is_held


def is_name_in_use(session: Session, project_id: int, name: str, *, apart_from: int = 0) -> bool:
    """For a write. The answer holds until it commits. A new run waits for a deleted one's Workflow to make way."""
    session.execute(select(Project.id).filter_by(id=project_id).with_for_update(key_share=True))
    # With the project in the query, SQLite would read all of its runs.
    namesakes = select(Run.project_id).filter_by(name=name, finished_at=None).join(RunPlacement)
    return project_id in session.scalars(namesakes.where(Run.id != apart_from, NOT_DELETED)).all()


def is_name_pinned(session: Session, project_id: int, name: str) -> bool:
    """Whether a pin keeps a Workflow of this name in its cluster, which would otherwise make way."""
    kept = select(Run.project_id).filter_by(name=name).join(RunWorkflow)
    return project_id in session.scalars(kept.where(RunWorkflow.removed_at.is_(None), is_held("cluster"))).all()
