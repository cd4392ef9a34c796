"""Finds runs as Argo's clients name and select Workflows."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator
from sqlalchemy import ColumnElement, Select, exists, false, func, or_, select, true
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.compat.argo import labels
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.inputs import ListQuery
from myapp.compat.argo.presenting import list_of, only_fields, shown_phase, workflow_of
from myapp.compat.argo.selectors import Term, field_terms, label_terms
from myapp.engine.diagnosis import excerpt
from myapp.engine.state import Phase
from myapp.errors import NotFoundError
from myapp.projects.access import require_project
from myapp.projects.models import Project, ProjectRole
from myapp.rest import Call
from myapp.rest.fields import Text
from myapp.runs.models import Run, RunLabel
from myapp.runs.queries import LATEST, within_projects

_NODES_IN_A_PAGE = 50_000
_FIELDS = ("metadata.name", "metadata.namespace", "metadata.uid")


def _in_utc(instant: datetime) -> datetime:
    try:
        return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("it lies outside the years 1 to 9999") from None


_Instant = Annotated[datetime, AfterValidator(_in_utc)]


class WorkflowQuery(ListQuery):
    name_filter: Literal["", "Exact", "Contains", "Prefix", "NotEquals"] = ""
    """How `metadata.name=` is meant."""
    name_prefix: Text = ""
    created_after: _Instant | Literal[""] = ""
    finished_before: _Instant | Literal[""] = ""
    fields: str = ""


def require_workflow(
    session: Session, actor: Actor, project: str, name: str, role: ProjectRole = "viewer", uid: str = ""
) -> Run:
    """Runs from the studio and the command line may share a name, which then means the newest."""
    require_project(session, actor, project, role)
    runs = select(Run).where(within_projects(session, actor, project), true() if name == LATEST else Run.name == name)
    run = session.scalar((runs.filter_by(uid=uid) if uid else runs).order_by(Run.id.desc()).limit(1))
    if run is None:
        raise NotFoundError(f"The workflow {excerpt(name)!r} was not found in project {project!r}.")
    return run


def require_by_uid(session: Session, actor: Actor, uid: str, role: ProjectRole = "viewer") -> Run:
    run = session.scalar(select(Run).filter_by(uid=uid).where(within_projects(session, actor, None)))
    if run is None:
        raise NotFoundError(f"No workflow in your projects has the uid {excerpt(uid)!r}.")
    require_project(session, actor, run.project.name, role)
    return run


def once_stored(call: Call, steered: Run) -> Json:
    """Commits, and shows the Workflow. Reading all its nodes is slow, and must not hold the write lock."""
    call.session.commit()
    with call.installation.database.read() as session:
        return workflow_of(session, require_by_uid(session, call.actor, steered.uid))


def selected_runs(session: Session, actor: Actor, project: str | None, query: WorkflowQuery) -> Select[Run]:
    """Newest first."""
    return select(Run).where(within_projects(session, actor, project), *_conditions(query)).order_by(Run.id.desc())


def workflow_list(session: Session, runs: Select[Run], query: WorkflowQuery) -> Json:
    runs = runs.where(Run.id < int(query.cursor)) if query.cursor else runs
    found = session.scalars(runs.limit(query.page_size + 1)).all()
    items, nodes = [], 0
    for run in found[: query.page_size]:
        items.append(workflow_of(session, run))
        if (nodes := nodes + run.next_node_number) >= _NODES_IN_A_PAGE:
            break
    cursor = found[len(items) - 1].id if len(found) > len(items) else None
    return only_fields(list_of("Workflow", items, cursor), query.fields)


def _conditions(query: WorkflowQuery) -> Iterator[ColumnElement[bool]]:
    yield from map(_label_condition, label_terms(query.label_selector))
    for term in field_terms(query.field_selector, _FIELDS):
        condition = _field_condition(term.key, min(term.values or ()), query.name_filter)
        yield ~condition if term.negated else condition
    if query.name_prefix:
        yield _name_starts_with(query.name_prefix)
    if query.created_after:
        yield Run.created_at >= query.created_after
    if query.finished_before:
        yield Run.finished_at <= query.finished_before


def _label_condition(term: Term) -> ColumnElement[bool]:
    if term.key == labels.PHASE:
        return Run.workflow_phase.in_([str(phase) for phase in Phase if term.admits(shown_phase(phase))])
    if term.key == labels.COMPLETED:
        cases = {"true": Run.finished_at.is_not(None), "false": Run.finished_at.is_(None)}
        return or_(false(), *(condition for value, condition in cases.items() if term.admits(value)))
    if term.key == labels.CREATOR:
        has_it, value = exists().where(User.id == Run.creator_id).correlate(Run), User.username
    else:
        has_it, value = exists().where(RunLabel.run_id == Run.id, RunLabel.name == term.key), RunLabel.value
    has_it = has_it if term.values is None else has_it.where(value.in_(term.values))
    return ~has_it if term.negated else has_it


def _field_condition(field: str, value: str, name_filter: str) -> ColumnElement[bool]:
    if field == "metadata.namespace":
        return Run.project_id.in_(select(Project.id).filter_by(name=value))
    if field == "metadata.uid":
        return Run.uid == value
    if name_filter == "Contains":
        return Run.name.contains(value, autoescape=True)
    if name_filter == "Prefix":
        return _name_starts_with(value)
    return Run.name != value if name_filter == "NotEquals" else Run.name == value


def _name_starts_with(prefix: str) -> ColumnElement[bool]:
    return func.substr(Run.name, 1, len(prefix)) == prefix
