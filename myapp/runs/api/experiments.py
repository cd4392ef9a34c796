"""Routes that group runs into experiments."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.projects.access import require_project
from myapp.projects.models import DESCRIPTION_LENGTH
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate
from myapp.rest.fields import Text
from myapp.runs import experiments
from myapp.runs.api.submitting import ExperimentName
from myapp.runs.models import Experiment
from myapp.runs.presenting import run_summary, run_view
from myapp.runs.views import RunSummary, RunView

router = Router("Runs")
_Description = Annotated[Text, Field(max_length=DESCRIPTION_LENGTH)]


class ExperimentInput(Input):
    name: ExperimentName
    description: _Description = ""


class ExperimentChange(Input):
    """What is left out stays as it is."""

    name: ExperimentName | None = None
    description: _Description | None = None
    archived: bool | None = None


class ExperimentQuery(PageQuery):
    archived: bool | None = None
    """Without it, both kinds."""


class RunMove(Input):
    experiment: ExperimentName | None
    """It is made if need be. Null takes the run out of its experiment."""


class ExperimentView(View):
    id: int
    name: str
    description: str
    archived: bool
    """It is put out of sight, and works as before."""
    created_at: datetime
    run_count: int
    runs_by_phase: dict[str, int]
    last_run: RunSummary | None


@router.get("/projects/{project}/experiments")
def list_experiments(call: Call, project: str, query: ExperimentQuery) -> Page[ExperimentView]:
    """A project's experiments, newest first."""
    rows = select(Experiment).filter_by(project_id=require_project(call.session, call.actor, project).id)
    if query.archived is not None:
        rows = rows.filter_by(archived=query.archived)
    page = paginate(call.session, rows, query, Experiment.id, lambda row: row, newest_first=True)
    return Page[ExperimentView](items=_views(call.session, page.items), next_cursor=page.next_cursor)


@router.post("/projects/{project}/experiments", status=201)
def create_experiment(call: Call, project: str, body: ExperimentInput) -> ExperimentView:
    """Make an empty experiment. For developers."""
    made = experiments.create_experiment(call.session, call.actor, project, body.name, body.description)
    return _views(call.session, [made])[0]


@router.get("/projects/{project}/experiments/{experiment}")
def read_experiment(call: Call, project: str, experiment: str) -> ExperimentView:
    """One experiment, by its name."""
    return _views(call.session, [experiments.require_experiment(call.session, call.actor, project, experiment)])[0]


@router.put("/projects/{project}/experiments/{experiment}")
def change_experiment(call: Call, project: str, experiment: str, body: ExperimentChange) -> ExperimentView:
    """Rename, describe, archive or restore an experiment. For developers."""
    changed = experiments.change_experiment(
        call.session,
        call.actor,
        project,
        experiment,
        new_name=body.name,
        description=body.description,
        archived=body.archived,
    )
    return _views(call.session, [changed])[0]


@router.delete("/projects/{project}/experiments/{experiment}")
def delete_experiment(call: Call, project: str, experiment: str) -> None:
    """Delete an experiment. Its runs stay. For developers."""
    experiments.delete_experiment(call.session, call.actor, project, experiment)


@router.put("/runs/{run}/experiment")
def move_run(call: Call, run: str, body: RunMove) -> RunView:
    """Move a run into another experiment of its project. For developers."""
    return run_view(call.session, experiments.move_run(call.session, call.actor, run, body.experiment))


def _views(session: Session, rows: list[Experiment]) -> list[ExperimentView]:
    tallies = experiments.tally_runs(session, [row.id for row in rows])
    return [
        ExperimentView(
            id=row.id,
            name=row.name,
            description=row.description,
            archived=row.archived,
            created_at=row.created_at,
            run_count=sum(tally.by_phase.values()),
            runs_by_phase=tally.by_phase,
            last_run=run_summary(tally.last_run) if tally.last_run else None,
        )
        for row, tally in zip(rows, tallies.values(), strict=True)
    ]
