"""`cubeyard study pause`, `resume`, `extend`, `stop`, `rerun` and `delete`"""

from typing import Annotated

import typer

from myapp.cli.calling import checked, routes
from myapp.cli.durations import seconds_in
from myapp.cli.listing import tell
from myapp.cli.runs.arguments import Detach as DetachRun
from myapp.cli.runs.arguments import ListJson, Project, WorkflowJson
from myapp.cli.runs.gateway import connect
from myapp.cli.runs.starting import announce_submitted, start_and_follow
from myapp.cli.runs.text import remark
from myapp.cli.studies.common import Detach, StudyName, find_study, is_unattended
from myapp.cli.studies.following import follow
from myapp.cli.studies.starting import see_through
from myapp.errors import InvalidInputError
from myapp.tuning.api import studies, trials


def pause(study: StudyName, project: Project = "default", as_json: ListJson = False) -> None:
    """Start no more trials. Those under way go on."""
    with routes() as opened:
        paused = opened.call(studies.pause_study, find_study(opened, project, study).id)
        tell(paused, f"Study {paused.name} ({paused.id}) is paused.", as_json=as_json)


def resume(study: StudyName, project: Project = "default", detach: Detach = False, as_json: ListJson = False) -> None:
    """Let a study go on, and follow it as `run` does."""
    with routes() as opened:
        resumed = opened.call(studies.resume_study, find_study(opened, project, study).id)
        remark(f"Study {resumed.name} ({resumed.id}) goes on.")
        see_through(opened, resumed, detach=detach, as_json=as_json)


def extend(
    study: StudyName,
    project: Project = "default",
    total: Annotated[int | None, typer.Option("--trials", metavar="N", help="How many trials in all.")] = None,
    time: Annotated[str | None, typer.Option(metavar="DURATION", help="How long in all, such as 2h.")] = None,
    failures: Annotated[int | None, typer.Option(metavar="N", help="How many trials may fail in all.")] = None,
    parallelism: Annotated[int | None, typer.Option(metavar="N", help="How many run at once.")] = None,
    detach: Detach = False,
    as_json: ListJson = False,
) -> None:
    """Change a study's budget, and follow it as `run` does. One that has ended goes on."""
    with routes() as opened:
        if (total, time, failures, parallelism) == (None, None, None, None):
            raise InvalidInputError("Give --trials, --time, --failures or --parallelism.")
        seconds = None if time is None else seconds_in("--time", time)
        wanted = checked(
            studies.StudyExtension, trials=total, seconds=seconds, failures=failures, parallelism=parallelism
        )
        extended = opened.call(studies.extend_study, find_study(opened, project, study).id, wanted)
        is_paused = extended.state == "paused"
        remark(f"Study {extended.name} ({extended.id}) is extended{', and stays paused' * is_paused}.")
        see_through(opened, extended, detach=detach or is_paused, as_json=as_json)


def stop(study: StudyName, project: Project = "default", as_json: ListJson = False) -> None:
    """End a study, and stop the trials that are under way. Its results stay."""
    with routes() as opened:
        stopped = opened.call(studies.stop_study, find_study(opened, project, study).id)
        stopped = follow(opened, stopped) if is_unattended(opened) else stopped
        tell(stopped, f"Study {stopped.name} ({stopped.id}) is {stopped.state}.", as_json=as_json)


def rerun(
    study: StudyName,
    trial: Annotated[int | None, typer.Argument(metavar="[TRIAL]", min=0, help="By default the best.")] = None,
    project: Project = "default",
    detach: DetachRun = False,
    as_json: WorkflowJson = False,
) -> None:
    """Start an ordinary run with a trial's parameters. It is followed as by `cubeyard run`."""
    with routes() as opened:
        found = find_study(opened, project, study).id
        submitted = (
            opened.call(trials.rerun_best_trial, found)
            if trial is None
            else opened.call(trials.rerun_trial, found, trial)
        )
    with connect() as gateway:
        start_and_follow(gateway, lambda: announce_submitted(submitted), detach, as_json)


def delete(
    study: StudyName,
    project: Project = "default",
    with_runs: Annotated[bool, typer.Option("--runs", help="Delete its trials' runs too, unless pinned.")] = False,
) -> None:
    """Delete a study with its results, and stop its trials."""
    with routes() as opened:
        found = find_study(opened, project, study)
        if found.finished_at is None and found.task is None and is_unattended(opened):
            follow(opened, opened.call(studies.stop_study, found.id))  # nobody else would end its trials
        opened.call(studies.delete_study, found.id, studies.StudyDeletionQuery(runs="delete" if with_runs else "keep"))
        remark(f"Study {found.name} ({found.id}) is deleted.")
