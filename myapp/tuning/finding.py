"""Reading and locking studies, always within the caller's projects."""

from collections.abc import Sequence

from sqlalchemy import Select, bindparam, or_, select
from sqlalchemy.orm import Session, lazyload

from myapp.accounts.actors import Actor
from myapp.errors import NotFoundError
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import ProjectRole
from myapp.runs.models import Run
from myapp.tuning.models import Study, Trial

_LARGEST_NUMBER = 2**31 - 1
_LOCKED = select(Study).where(Study.id == bindparam("study")).options(lazyload("*")).with_for_update()


def require_study(session: Session, actor: Actor, study_id: int, role: ProjectRole = "viewer") -> Study:
    study = session.scalar(select(Study).where(Study.id == study_id, Study.project_id.in_(visible_project_ids(actor))))
    if study is None:
        raise _missing(study_id)
    require_project(session, actor, study.project.name, role)
    return study


def locked_study(session: Session, actor: Actor, study_id: int) -> Study:
    """For a developer who is about to change it."""
    require_study(session, actor, study_id, "developer")
    if (study := lock_study(session, study_id)) is None:
        raise _missing(study_id)
    return study


def lock_study(session: Session, study_id: int) -> Study | None:
    """Until the transaction ends. What it returns is current."""
    session.flush()
    return session.scalar(_LOCKED, {"study": study_id}, execution_options={"populate_existing": True})


def find_studies(
    session: Session, actor: Actor, project: str, search: str = "", run: str | None = None
) -> Select[Study]:
    """`run` is the id of a run: of one whose tasks have studies, or of a trial."""
    rows = select(Study).filter_by(project_id=require_project(session, actor, project).id)
    if run is not None:
        run_id = select(Run.id).filter_by(uid=run).scalar_subquery()
        rows = rows.where(or_(Study.run_id == run_id, Study.id.in_(select(Trial.study_id).filter_by(run_id=run_id))))
    return rows.where(Study.name.icontains(search, autoescape=True)) if search else rows


def require_trial(session: Session, study: Study, number: int) -> Trial:
    if number > _LARGEST_NUMBER or (trial := session.get(Trial, (study.id, number))) is None:
        raise NotFoundError(f"The study {study.name!r} has no trial {number}.")
    return trial


def studies_in_need(session: Session, only: int | None = None) -> Sequence[int]:
    ids = select(Study.id).where(Study.needs_tuner.is_(True))
    return session.scalars(ids if only is None else ids.filter_by(id=only)).all()


def _missing(study_id: int) -> NotFoundError:
    return NotFoundError(f"There is no study {study_id} in your projects.")
