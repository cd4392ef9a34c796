"""Experiments, which are the platform's own."""

from datetime import datetime

from sqlalchemy import case, func, select, update
from sqlalchemy.orm import Session

from myapp.compat.kfp.models import KfpExperiment
from myapp.compat.kfp.namespaces import project_meant
from myapp.compat.kfp.naming import clients_name, fitting_name
from myapp.compat.kfp.paging import Listed, ListQuery, list_page
from myapp.compat.kfp.tables import Record, Table
from myapp.database import utc_now
from myapp.errors import AlreadyExistsError, ConflictError
from myapp.projects.models import Project
from myapp.rest import Call
from myapp.runs.experiments import change_experiment, create_experiment, delete_experiment
from myapp.runs.models import Experiment, Run
from myapp.runs.queries import NOT_DELETED
from myapp.schedules.finding import lock_schedules
from myapp.schedules.keeping import pause
from myapp.schedules.models import Schedule

_NAME = clients_name(Experiment.name, KfpExperiment)
_STORAGE_STATE = case((Experiment.archived, "ARCHIVED"), else_="AVAILABLE")
_NEWEST_RUN = select(func.max(Run.created_at)).where(Run.experiment_id == Experiment.id, NOT_DELETED).scalar_subquery()
EXPERIMENTS = Table(
    "experiment",
    select(Experiment, Experiment.id, Project.name.label("project"), _NAME.label("name"))
    .add_columns(_STORAGE_STATE.label("storage_state"))
    .join_from(Experiment, Project)
    .outerjoin(KfpExperiment),
    Experiment.id,
    {
        **dict.fromkeys(("id", "experiment_id"), Experiment.id),
        **dict.fromkeys(("name", "display_name"), _NAME),
        "description": Experiment.description,
        "created_at": Experiment.created_at,
        "last_run_created_at": func.coalesce(_NEWEST_RUN, Experiment.created_at),
        "namespace": Project.name,
        "storage_state": _STORAGE_STATE,
    },
)


def listed(call: Call, namespace: str, query: ListQuery) -> Listed:
    project = project_meant(call.session, call, namespace)
    return list_page(call.session, EXPERIMENTS, query, Experiment.project_id == project.id)


def create(call: Call, namespace: str, name: str, description: str) -> Record:
    project = project_meant(call.session, call, namespace, "developer")
    try:
        made = create_experiment(call.session, call.actor, project.name, fitting_name(name), description)
    except ConflictError as error:
        raise AlreadyExistsError(str(error)) from None
    call.session.add(KfpExperiment(experiment_id=made.id, name=name, saved_as=made.name))
    return EXPERIMENTS.get(call.session, made.id)


def archive(call: Call, experiment_id: str) -> None:
    """As in Kubeflow, it takes its runs along and disables its recurring runs."""
    session, found, now = call.session, _changeable(call, experiment_id), utc_now()
    change_experiment(session, call.actor, found.project, found.Experiment.name, archived=True)
    for schedule in lock_schedules(session, schedule_ids_of(session, found.Experiment)):
        pause(session, call.actor, schedule, now)
    runs = update(Run).filter_by(experiment_id=found.id, archived_at=None).values(archived_at=now)
    session.execute(runs.execution_options(synchronize_session=False))


def unarchive(call: Call, experiment_id: str) -> None:
    found = _changeable(call, experiment_id)
    change_experiment(call.session, call.actor, found.project, found.Experiment.name, archived=False)


def delete(call: Call, experiment_id: str) -> None:
    found = _changeable(call, experiment_id)
    delete_experiment(call.session, call.actor, found.project, found.Experiment.name)


def last_run_created_at(session: Session, experiment: Record) -> datetime | None:
    return session.scalar(select(_NEWEST_RUN).select_from(Experiment).where(Experiment.id == experiment.id))


def schedule_ids_of(session: Session, experiment: Experiment) -> list[int]:
    """A schedule names its experiment among its options, which SQL cannot read."""
    options = session.execute(select(Schedule.id, Schedule.run_options).filter_by(project_id=experiment.project_id))
    return [schedule_id for schedule_id, each in options if each["experiment"] == experiment.name]


def _changeable(call: Call, experiment_id: str) -> Record:
    return EXPERIMENTS.require(call.session, call.actor, experiment_id, "developer")
