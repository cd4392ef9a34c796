"""What the verbs on studies share."""

from collections.abc import Iterator
from typing import Annotated

import typer

from myapp.cli.calling import PAGE, AtHome, Routes, checked, items_of
from myapp.cli.runs.arguments import as_text
from myapp.cli.runs.text import remark
from myapp.errors import NotFoundError
from myapp.tuning.api import studies, trials
from myapp.tuning.topics import TEND
from myapp.tuning.views import StudySummary, StudyView, TrialView

StudyName = Annotated[
    str,
    typer.Argument(metavar="STUDY", callback=as_text, help="A study's id, or its name for the newest of that name."),
]
Detach = Annotated[bool, typer.Option("--detach", "-d", help="Do not wait for the study's end.")]


def find_study(opened: Routes, project: str, name: str) -> StudyView:
    if name.isascii() and name.isdecimal() and len(name) < 10:
        return opened.call(studies.get_study, int(name))
    for each in studies_of(opened, project, search=name):
        if each.name == name:
            return opened.call(studies.get_study, each.id)
    raise NotFoundError(f"Project {project!r} has no study {name!r}. `cubeyard study list` names them.")


def studies_of(opened: Routes, project: str, **filters: object) -> Iterator[StudySummary]:
    query = checked(studies.StudyQuery, **filters)
    return items_of(lambda at: opened.call(studies.list_studies, project, query.model_copy(update={"cursor": at})))


def trials_of(opened: Routes, study: StudySummary, **filters: object) -> Iterator[TrialView]:
    query = checked(trials.TrialQuery, limit=PAGE, **filters)
    return items_of(lambda at: opened.call(trials.list_trials, study.id, query.model_copy(update={"cursor": at})))


def values_text(study: StudySummary, trial: TrialView) -> str:
    pairs = zip(study.objectives, trial.values, strict=True)
    return " ".join(f"{objective.metric}={value}" for objective, value in pairs if value is not None)


def parameters_text(trial: TrialView) -> str:
    return " ".join(f"{name}={text}" for name, text in trial.parameters.items())


def counts_text(study: StudySummary) -> str:
    return ", ".join(f"{number:,} {state}" for state, number in study.counts if number and state != "total") or "none"


def is_unattended(opened: Routes) -> bool:
    return isinstance(opened, AtHome) and not opened.installation.wake.has_listeners(TEND)


def remark_if_unattended(opened: Routes, study: StudySummary) -> None:
    if study.finished_at is None and is_unattended(opened):
        remark(f"No server runs on this home, so the study needs `cubeyard up` or `cubeyard study wait {study.id}`.")
