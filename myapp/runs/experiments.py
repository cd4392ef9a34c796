"""Experiments: named groups of a project's runs. A run is in one at most."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, NotFoundError
from myapp.names import check_name
from myapp.projects.access import require_project
from myapp.projects.models import ProjectRole
from myapp.runs.models import Experiment, Run
from myapp.runs.queries import NOT_DELETED, require_run


@dataclass
class Tally:
    by_phase: dict[str, int] = field(default_factory=dict)
    last_run: Run | None = None


def require_experiment(
    session: Session, actor: Actor, project_name: str, name: str, role: ProjectRole = "viewer"
) -> Experiment:
    project = require_project(session, actor, project_name, role)
    if found := _find(session, project.id, name):
        return found
    raise NotFoundError(f"The project {project_name} has no experiment {excerpt(name)!r}.")


def create_experiment(
    session: Session, actor: Actor, project_name: str, name: str, description: str = ""
) -> Experiment:
    project = require_project(session, actor, project_name, "developer")
    if made := _insert(session, actor, project.id, name, description):
        return made
    raise _taken(name)


def find_or_create_experiment(session: Session, actor: Actor, project_id: int, name: str) -> Experiment:
    """For callers that have checked the actor's role."""
    check_name("experiment", name)
    found = _find(session, project_id, name) or _insert(session, actor, project_id, name, "")
    return found or session.scalars(select(Experiment).filter_by(project_id=project_id, name=name)).one()


def change_experiment(
    session: Session,
    actor: Actor,
    project_name: str,
    name: str,
    *,
    new_name: str | None = None,
    description: str | None = None,
    archived: bool | None = None,
) -> Experiment:
    """None leaves a field as it is."""
    experiment = require_experiment(session, actor, project_name, name, "developer")
    if new_name is not None and new_name != name:
        check_name("experiment", new_name)
        try:
            with session.begin_nested():
                experiment.name = new_name
        except IntegrityError:
            raise _taken(new_name) from None
        change = {"from": name, "to": new_name}
        record_change(session, actor, "experiment.rename", new_name, experiment.project_id, name=change)
    if description is not None and description != experiment.description:
        experiment.description = description
        record_change(session, actor, "experiment.describe", experiment.name, experiment.project_id)
    if archived is not None and archived != experiment.archived:
        experiment.archived = archived
        action = "experiment.archive" if archived else "experiment.restore"
        record_change(session, actor, action, experiment.name, experiment.project_id)
    return experiment


def delete_experiment(session: Session, actor: Actor, project_name: str, name: str) -> None:
    """Its runs stay, in no experiment."""
    experiment = require_experiment(session, actor, project_name, name, "developer")
    release = update(Run).filter_by(experiment_id=experiment.id).values(experiment_id=None)
    session.execute(release.execution_options(synchronize_session=False))
    session.delete(experiment)
    record_change(session, actor, "experiment.delete", name, experiment.project_id)


def move_run(session: Session, actor: Actor, reference: str, name: str | None) -> Run:
    """Into this experiment, which is made if need be, or with None out of any."""
    run = require_run(session, actor, reference, "developer")
    target = None if name is None else find_or_create_experiment(session, actor, run.project_id, name)
    if target is not run.experiment:
        run.experiment = target
        record_change(session, actor, "run.move", run.name, run.project_id, run=run.uid, experiment=name)
    return run


def tally_runs(session: Session, experiment_ids: Collection[int]) -> dict[int, Tally]:
    tallies = {each: Tally() for each in experiment_ids}
    counted = select(Run.experiment_id, Run.phase, func.count(), func.max(Run.id))
    groups = counted.where(Run.experiment_id.in_(experiment_ids), NOT_DELETED).group_by(Run.experiment_id, Run.phase)
    newest: dict[int | None, int] = {}
    for experiment_id, phase, count, last in session.execute(groups):
        tallies[experiment_id or 0].by_phase[phase] = count
        newest[experiment_id] = max(last, newest.get(experiment_id, 0))
    last_runs = {run.id: run for run in session.scalars(select(Run).where(Run.id.in_(newest.values())))}
    for experiment_id, tally in tallies.items():
        tally.last_run = last_runs.get(newest.get(experiment_id, 0))
    return tallies


def _find(session: Session, project_id: int, name: str) -> Experiment | None:
    return session.scalar(select(Experiment).filter_by(project_id=project_id, name=name))


def _insert(session: Session, actor: Actor, project_id: int, name: str, description: str) -> Experiment | None:
    """None if the name is taken."""
    check_name("experiment", name)
    experiment = Experiment(project_id=project_id, name=name, description=description)
    try:
        with session.begin_nested():
            session.add(experiment)
    except IntegrityError:
        return None
    record_change(session, actor, "experiment.create", name, project_id)
    return experiment


def _taken(name: str) -> ConflictError:
    message = f"The project already has an experiment named {name}. Choose another name."
    return ConflictError(message, [Problem(message, path=("body", "name"))])
