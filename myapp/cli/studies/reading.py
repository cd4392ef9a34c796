"""`cubeyard study list`, `show` and `trials`"""

from itertools import islice
from typing import Annotated

import typer

from myapp.cli.calling import routes
from myapp.cli.listing import show
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import elapsed, local_time, print_json, print_lines, shortened, table
from myapp.cli.studies.common import (
    StudyName,
    counts_text,
    find_study,
    parameters_text,
    studies_of,
    trials_of,
    values_text,
)
from myapp.tuning.views import StudySummary, TrialView

States = Annotated[list[str] | None, typer.Option("--state", metavar="STATE", help="Only these. Repeatable.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="At most so many.")]
_LONGEST_CELL = 40


def list_studies(
    project: Project = "default",
    states: States = None,
    search: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="A part of the name.")] = "",
    limit: Limit = 50,
    as_json: ListJson = False,
) -> None:
    """List studies, newest first."""

    def row(study: StudySummary) -> list[str]:
        trials = f"{study.counts.total}/{study.budget.trials}" if study.budget.trials else str(study.counts.total)
        best = values_text(study, study.best_trial) if study.best_trial else "-"
        return [str(study.id), study.name, study.state, trials, best, local_time(study.created_at)]

    with routes() as opened:
        found = list(islice(studies_of(opened, project, state=states or [], search=search), limit))
    heads = ("ID", "NAME", "STATE", "TRIALS", "BEST", "STARTED")
    show(found, as_json, heads, row, "No studies. Start one with `cubeyard study run FILE`.")


def show_study(study: StudyName, project: Project = "default", as_json: ListJson = False) -> None:
    """Show a study's state and its best trial."""
    with routes() as opened:
        found = find_study(opened, project, study)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    best = found.best_trial
    rows = {
        "Study": f"{found.name} ({found.id})",
        "State": " ".join(filter(None, (f"{found.state.capitalize()}.", found.cause, found.next_step))),
        "Task of": found.task and f"{found.task.run_name} ({found.task.run_id})",
        "Objectives": ", ".join(f"{each.direction} {each.metric}" for each in found.objectives),
        "Sampler": found.sampler,
        "Budget": ", ".join(f"{amount:,.0f} {name}" for name, amount in found.budget if amount is not None),
        "Trials": counts_text(found),
        "Pareto front": ", ".join(map(str, found.best)) if len(found.objectives) > 1 else None,
        "Best": best and f"trial {best.number}, {values_text(found, best)}",
        "Parameters": best and parameters_text(best),
        "Its run": best and best.run_id,
    }
    print_lines(table([[head, text] for head, text in rows.items() if text]))


def list_trials(
    study: StudyName,
    project: Project = "default",
    states: States = None,
    best: Annotated[bool, typer.Option("--best", help="The best first, by the first objective.")] = False,
    limit: Limit = 1_000_000,
    as_json: ListJson = False,
) -> None:
    """List a study's trials."""
    with routes() as opened:
        found = find_study(opened, project, study)
        first = found.objectives[0]
        order = {"sort": f"metrics.{first.metric}", "descending": first.direction == "maximize"} if best else {}
        wanted = states or (["succeeded"] if best else [])
        trials = list(islice(trials_of(opened, found, state=wanted, **order), limit))
    names = list(dict.fromkeys(name for trial in trials for name in trial.parameters))

    def row(trial: TrialView) -> list[str]:
        values = ["-" if value is None else str(value) for value in trial.values]
        texts = [shortened(trial.parameters.get(name, "-"), _LONGEST_CELL) for name in names]
        took = elapsed(trial.started_at, trial.finished_at)
        return [str(trial.number), trial.state, *values, *texts, took, (trial.run_id or "-")[:8]]

    heads = ("TRIAL", "STATE", *(each.metric for each in found.objectives), *names, "TOOK", "RUN")
    show(trials, as_json, heads, row, "No trials.")
