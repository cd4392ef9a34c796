"""Turns what a gang's log has gained into trials. The place in the log is stored with them, so each counts once."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import KIND, MAX_TRIALS, Objective, StudySpec
from myapp.clusters.models import LOCAL
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.engine.state import Phase
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.runs.attending import TaskKey, owner_of
from myapp.runs.logs import Log, RunLogs
from myapp.runs.metrics.series import Series
from myapp.runs.models import Run, RunNode
from myapp.runs.timeline import Entry, record
from myapp.tuning.budgets import spec_of
from myapp.tuning.endings import STOPPED, Ending
from myapp.tuning.finding import lock_study
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.in_pipelines.names import study_name
from myapp.tuning.keeping import create_study
from myapp.tuning.metrics.reports import Reports, wanted_metrics
from myapp.tuning.models import Study, Trial
from myapp.tuning.outcomes import Outcome
from myapp.tuning.outside.lines import LONGEST_LINE, Heading, News, read_lines
from myapp.tuning.reporting import end_study, report_trial

MOST_METRICS = 32
_BYTES_AT_ONCE = 4 * 1024 * 1024
_LAST_LINES_ARRIVE = timedelta(seconds=15)
"""A pod's log is fetched beside its status, and may be complete a little later."""


def follow_log(installation: Installation, key: TaskKey, *, is_last: bool = False) -> bool:
    """Whether there may be more to come."""
    while True:
        with installation.database.read() as session:
            task, node, run = session.get(AttendedTask, key), session.get(RunNode, key), session.get(Run, key[0])
            if task is None or node is None or run is None:
                return False
            patience = timedelta() if is_last or run.cluster.kind == LOCAL else _LAST_LINES_ARRIVE
            has_ended = node.replaced or (node.finished_at is not None and node.finished_at + patience <= utc_now())
            start, has_study = task.log_offset, task.study_id is not None
            log = RunLogs(installation, run).of(node) if node.task_id and node.details.get("logs") else None
        data, is_all = _next_lines(log, start, has_ended=has_ended) if log else (b"", True)
        lines, is_done = list(read_lines(data)), has_ended and is_all
        if not is_done and (not data or (lines and is_all and not has_study and not _objectives(lines))):
            return True  # a study cannot be made before its objective is known
        with installation.database.write() as session:
            task = session.get(AttendedTask, key, with_for_update=True)
            if task and task.log_offset == start:
                task.log_offset += len(data)
                _store(session, task, lines, is_done=is_done)
        if is_all:
            return not is_done


def _next_lines(log: Log, start: int, *, has_ended: bool) -> tuple[bytes, bool]:
    """And whether they reach the log's present end."""
    size = log.size()
    data = b"".join(log.blocks(start, min(size, start + _BYTES_AT_ONCE)))
    is_all = size <= start + _BYTES_AT_ONCE
    whole = data.rfind(b"\n") + 1
    is_kept = (has_ended and is_all) or len(data) - whole > 2 * LONGEST_LINE
    return data if is_kept else data[:whole], is_all


def _objectives(lines: Sequence[Heading | News]) -> list[Objective]:
    """Those that are declared, or else the first metric that is reported."""
    declared = next((each.objectives for each in lines if isinstance(each, Heading) and each.objectives), None)
    first = next((name for each in lines if isinstance(each, News) for name in each.metrics), None)
    return declared or ([{"metric": first, "direction": "minimize"}] if first else [])


def _store(session: Session, task: AttendedTask, lines: Sequence[Heading | News], *, is_done: bool) -> None:
    run, node = session.get_one(Run, task.run_id), session.get_one(RunNode, (task.run_id, task.node_number))
    if task.study_id is None and lines:
        task.study_id = _study_for(session, run, node, lines)
    if task.study_id and (study := lock_study(session, task.study_id)) and study.finished_at is None:
        _store_trials(session, study, [each for each in lines if isinstance(each, News)])
        if is_done:
            end_study(session, study, _ending(run, node), utc_now())
    if is_done:
        session.delete(task)


def _study_for(session: Session, run: Run, node: RunNode, lines: Sequence[Heading | News]) -> int:
    """0 if none can be made. A node that changed after its end is read again, and has one already."""
    if made := session.scalar(select(Study.id).filter_by(run_id=run.id, node_number=node.number)):
        return made
    heading = next((each for each in lines if isinstance(each, Heading)), Heading("", [], None))
    spec: StudySpec = {
        "kind": KIND,
        "name": study_name(heading.name or f"{run.display_name or run.name} {node.display_name}"),
        "parameters": {},
        "objectives": _objectives(lines) or [{"metric": "result", "direction": "minimize"}],
        "budget": {"trials": heading.trials} if heading.trials else {},
        "trial": {},
    }
    try:
        made = create_study(session, owner_of(session, run), run.project.name, spec, node=node, outside=True).id
        entry = Entry("reported", utc_now(), f"{node.label} reports to the study {spec['name']}.", node_id=node.node_id)
    except RefusedError as error:
        entry = Entry(
            "warning", utc_now(), f"The trials of {node.label} are not kept. {error}", "warning", node.node_id
        )
    record(session, run.id, run.attempt, [entry])
    return made or 0


def _store_trials(session: Session, study: Study, lines: Sequence[News]) -> None:
    spec, by_key = spec_of(study), defaultdict[str, list[News]](list)
    known = wanted_metrics(spec)
    names = list(dict.fromkeys([*known, *(name for each in lines for name in each.metrics)]))[:MOST_METRICS]
    if names != known:
        study.spec = {**spec, "metrics": {"additional": names[len(spec["objectives"]) :]}}
    for each in lines:
        by_key[each.key].append(each)
    room = MAX_TRIALS - (session.scalar(select(func.count()).where(Trial.study_id == study.id)) or 0)
    for key, news in by_key.items():
        trial = session.scalar(select(Trial).filter_by(study_id=study.id, outside_key=key))
        room -= trial is None
        if trial or room >= 0:
            report_trial(session, study, key, *_brought_up_to_date(trial, news), utc_now())


def _brought_up_to_date(trial: Trial | None, news: Sequence[News]) -> tuple[dict[str, str], Outcome, Reports]:
    parameters = dict(trial.parameters) if trial else {}
    outcome = Outcome(trial.state if trial else "running")
    points = {name: dict(zip(*curve, strict=True)) for name, curve in (trial.curves if trial else {}).items()}
    step = (trial.last_step if trial else None) or 0
    for each in news:
        parameters = each.parameters or parameters
        step = each.step if each.step is not None else step + bool(each.metrics)
        for name, value in each.metrics.items():
            points.setdefault(name, {})[step] = value
        if each.state and each.state not in ("pending", "running"):
            outcome = Outcome(each.state, None if each.state == "succeeded" else each.state, each.cause)
            break
        outcome = Outcome(each.state or ("running" if each.metrics else outcome.state))
    reports = Reports()
    for name, values in points.items():
        steps = sorted(values)
        reports.take({name: Series(array("q", steps), array("d", map(values.__getitem__, steps)))})
    return parameters, outcome, reports


def _ending(run: Run, node: RunNode) -> Ending:
    if node.phase == Phase.SUCCEEDED:
        return Ending("trials_done", f"Its task, {node.label}, has finished.")
    if run.shutdown or node.finished_at is None:
        return Ending(STOPPED, f"Its task, {node.label}, was stopped.")
    cause = excerpt(node.cause or node.message, 1000)
    return Ending("task_failed", f"Its task, {node.label}, failed: {cause}", "Read that task's log.")
