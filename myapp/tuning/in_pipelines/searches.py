"""Starts the study of a search step, gives the step its result, and stops the study if the step ends first."""

import json
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.dsl.runtime.launcher import encode_line
from cubeyard.tuning.forms import read_step
from cubeyard.tuning.spec import StudySpec
from cubeyard.tuning.values import typed_values
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.database import utc_now
from myapp.errors import InvalidInputError, RefusedError
from myapp.home import Installation
from myapp.runs.attending import TaskKey, awaits_answer, fail_step, finish_step, owner_of, parameters_of, report
from myapp.runs.models import Run, RunNode
from myapp.runs.queueing.entering import destination_of
from myapp.runs.retention.holds import lock_run
from myapp.tuning.budgets import spec_of
from myapp.tuning.changing import best_trials, call_tuner, touch, wind_up
from myapp.tuning.checking import check_study
from myapp.tuning.endings import STOPPED, Ending
from myapp.tuning.finding import lock_study
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.in_pipelines.names import study_name
from myapp.tuning.keeping import create_study
from myapp.tuning.models import Study, Trial

DEEPEST = 2
"""A trial may hold a search, but the trials of that one may not: a pipeline that searches itself would never end."""


def attend_search(installation: Installation, key: TaskKey) -> None:
    planned: StudySpec | str | None = None
    with installation.database.read() as session:
        task, node = session.get(AttendedTask, key), session.get(RunNode, key)
        if task is None or node is None:
            return
        if awaits_answer(node) and task.study_id is None:
            planned = _planned(installation, session, node)
        elif awaits_answer(node) and (study := session.get(Study, task.study_id)) and study.finished_at is None:
            return
    with installation.database.write() as session:
        lock_run(session, key[0])
        task, node = session.get(AttendedTask, key), session.get(RunNode, key)
        if task is None or node is None:
            return
        if not awaits_answer(node):
            _stop_study(session, task, node)
            session.delete(task)
        elif task.study_id is not None:
            _conclude(session, node, session.get(Study, task.study_id))
        elif isinstance(planned, str):
            fail_step(session, node, planned)
        elif planned:
            task.study_id = _start(session, node, planned).id


def _planned(installation: Installation, session: Session, node: RunNode) -> StudySpec | str:
    """The study, or why it cannot start. Its trials go where the run went, unless it says otherwise."""
    run = session.get_one(Run, node.run_id)
    inputs = parameters_of(run, node)
    try:
        if _depth(session, run) >= DEEPEST:
            raise InvalidInputError(f"Searches are nested past the limit of {DEEPEST} levels.")
        spec = read_step(inputs, study_name(f"{run.display_name or run.name} {node.display_name}")).required()
        where = destination_of(session, run)
        if "cluster" not in spec and "groups" not in spec:
            spec.update({"groups": list(where.groups)} if where.groups else {"cluster": run.cluster.name})
        if run.priority:
            spec.setdefault("priority", run.priority)
        check_study(session, installation.storage, owner_of(session, run), run.project.name, spec)
    except InvalidDocumentError as error:
        errors = (each for each in error.problems if each.severity == "error")
        return "its study cannot start. " + " ".join(f"{each.message} {each.fix}".strip() for each in errors)
    except RefusedError as error:
        return f"its study cannot start. {error}"
    return spec


def _depth(session: Session, run: Run) -> int:
    run_id: int | None = run.id
    for depth in range(DEEPEST):
        if (run_id := session.scalar(select(Study.run_id).join(Trial).where(Trial.run_id == run_id))) is None:
            return depth
    return DEEPEST


def _start(session: Session, node: RunNode, spec: StudySpec) -> Study:
    run = session.get_one(Run, node.run_id)
    study = create_study(session, owner_of(session, run), run.project.name, spec, node=node)
    message, advice = f"{node.label} started the study {study.name}.", f"To see it: cubeyard study show {study.id}"
    report(session, run, node, message, advice)
    return study


def _conclude(session: Session, node: RunNode, study: Study | None) -> None:
    """A study that a user stopped gives the best that it had found."""
    if study is None:
        fail_step(session, node, "its study was deleted")
    elif study.finished_at is None:
        return
    elif study.state == "failed" or not study.best:
        fail_step(session, node, f"its study {study.name} ended without a result. {study.cause or ''}")
    else:
        best = best_trials(session, study)[0]
        metric = spec_of(study)["objectives"][0]["metric"]
        message = f"{node.label} found its best in trial {best.number}, with {metric}={best.metrics[metric]!r}."
        finish_step(session, node, _outputs(session, study, best, best.metrics[metric]), message)


def _outputs(session: Session, study: Study, best: Trial, value: float) -> Mapping[str, str]:
    parameters = encode_line(typed_values(spec_of(study), best.parameters))
    known = {
        "best": parameters,
        "output": parameters,
        "flags": encode_line([word for name, text in best.parameters.items() for word in (f"--{name}", text)]),
        "value": json.dumps(value),
        "trial": str(best.number),
        "run": session.scalar(select(Run.uid).filter_by(id=best.run_id)) or "",
        "study": str(study.id),
    }
    return {**best.parameters, **known}


def _stop_study(session: Session, task: AttendedTask, node: RunNode) -> None:
    study = lock_study(session, task.study_id) if task.study_id else None
    if study and study.state in ("running", "paused"):
        touch(session, study)
        call_tuner(session, study)
        wind_up(session, study, Ending(STOPPED, f"Its task, {node.label}, has ended."), utc_now())
