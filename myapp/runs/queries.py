"""Reading runs, always within the caller's projects."""

import re

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, NotFoundError
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import ProjectRole
from myapp.runs.models import Run, RunEvent, RunNode
from myapp.runs.retention.models import RunDeletion

LATEST = "@latest"
NOT_DELETED = Run.id.not_in(select(RunDeletion.run_id))
"""For any query that shows runs to users. `within_projects` includes it."""
_UID_PREFIX = re.compile(r"[0-9a-f]{8}[0-9a-f-]{0,28}")


def require_run(session: Session, actor: Actor, reference: str, role: ProjectRole = "viewer") -> Run:
    """By id, by its first 8 or more characters, by `name` or `project:name`, or `@latest` of the caller."""
    newest = select(Run).where(within_projects(session, actor, None)).order_by(Run.id.desc()).limit(2)
    run = session.scalar(newest.where(Run.creator_id == actor.id if reference == LATEST else Run.uid == reference))
    run = run or _newest_named(session, actor, reference)
    if run is None and _UID_PREFIX.fullmatch(reference):
        matches = session.scalars(newest.where(Run.uid.between(reference, f"{reference}z"))).all()
        if len(matches) > 1:
            raise InvalidInputError(f"Several runs have an id that starts with {reference}. Give more of it.")
        run = matches[0] if matches else None
    if run is None:
        raise NotFoundError(f"There is no run {excerpt(reference)!r} in your projects. `cubeyard runs` lists them.")
    require_project(session, actor, run.project.name, role)
    return run


def require_not_deleted(session: Session, run: Run) -> None:
    """For whoever has just locked the run, and so may have waited for its deletion."""
    if session.scalar(select(Run.id).filter_by(id=run.id).where(NOT_DELETED)) is None:
        raise NotFoundError(f"The run {run.name} has just been deleted.")


def nodes_of(run: Run, *, include_replaced: bool = False) -> Select[RunNode]:
    query = select(RunNode).where(RunNode.run_id == run.id)
    return query if include_replaced else query.where(RunNode.replaced.is_(False))


def find_nodes(session: Session, run: Run, reference: str, attempt: int | None = None) -> list[RunNode]:
    """The nodes that have this id, name, label or display name: the present ones, or those made in one attempt."""
    query = nodes_of(run) if attempt is None else nodes_of(run, include_replaced=True).filter_by(attempt=attempt)
    for column in (RunNode.node_id, RunNode.name, RunNode.label, RunNode.display_name):
        if found := session.scalars(query.where(column == reference).order_by(RunNode.number)).all():
            return list(found)
    raise NotFoundError(f"The run {run.name} has no task {excerpt(reference)!r}.")


def events_of(run: Run, node_id: str | None = None) -> Select[RunEvent]:
    query = select(RunEvent).where(RunEvent.run_id == run.id)
    return query if node_id is None else query.where(RunEvent.node_id == node_id)


def _newest_named(session: Session, actor: Actor, reference: str) -> Run | None:
    project, qualified, name = reference.rpartition(":")  # a run's name has no colon
    named = select(func.max(Run.id)).where(
        within_projects(session, actor, project if qualified else None), Run.name == name
    )
    runs = [session.get_one(Run, newest) for newest in session.scalars(named.group_by(Run.project_id).limit(5))]
    if len(runs) > 1:
        choices = ", ".join(f"{run.project.name}:{name}" for run in runs)
        raise InvalidInputError(f"Several of your projects have a run named {name}. Use its id, or one of: {choices}.")
    return runs[0] if runs else None


def within_projects(session: Session, actor: Actor, project: str | None) -> ColumnElement[bool]:
    if project is None:
        return Run.project_id.in_(visible_project_ids(actor)) & NOT_DELETED
    return (Run.project_id == require_project(session, actor, project).id) & NOT_DELETED
