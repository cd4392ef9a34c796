"""The changes that requests, tuners and outside programs have in common. Each takes a study that is locked."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import Objective
from myapp.database import notify_after_commit
from myapp.errors import NotFoundError
from myapp.runs.models import Run
from myapp.runs.retention.holds import hold, lock_run, release
from myapp.runs.timeline import Entry, record
from myapp.tuning.budgets import elapsed_seconds, spec_of
from myapp.tuning.endings import Ending, state_after
from myapp.tuning.models import UNDER_WAY, Study, Trial
from myapp.tuning.topics import CHANGED, ENDED, NEWS, TEND
from myapp.wake import DRIVERS

_NUMBERED = select(Trial).where(
    Trial.study_id == bindparam("study"), Trial.number.in_(bindparam("numbers", expanding=True))
)


def touch(session: Session, study: Study) -> int:
    """The new revision, which each changed trial must be given."""
    study.revision += 1
    notify_after_commit(session, CHANGED)
    return study.revision


def call_tuner(session: Session, study: Study) -> None:
    study.needs_tuner = True
    notify_after_commit(session, TEND, NEWS)


def explain(study: Study, ending: Ending | None) -> None:
    study.reason, study.cause, study.next_step = ending or (None, None, None)


def halt_clock(study: Study, now: datetime) -> None:
    study.spent_seconds, study.resumed_at = elapsed_seconds(study, now), None


def trials_under_way(session: Session, study: Study) -> Sequence[Trial]:
    rows = select(Trial).where(Trial.study_id == study.id, Trial.state.in_(UNDER_WAY))
    return session.scalars(rows.order_by(Trial.number)).all()


def wind_up(session: Session, study: Study, ending: Ending, now: datetime) -> None:
    """Stops the trials that are under way. The study ends once they have."""
    study.state = "stopping"
    explain(study, ending)
    halt_clock(study, now)
    for trial in (left := trials_under_way(session, study)):
        stop_run_of(session, trial, f"The study {study.name} stopped the run. {ending.cause}", now)
    if not left:
        finish(session, study, now)


def hold_up(session: Session, study: Study, why: str, now: datetime) -> None:
    """No trial can start. A task's study fails, or its run would wait for a pause that nobody knows of."""
    if study.run_id is not None:
        ending = Ending("cannot_start", f"No trial can start. {why}", "Mend that, and retry its run.")
        wind_up(session, study, ending, now)
        return
    study.state = "paused"
    halt_clock(study, now)
    advice = "Mend that, and resume it. Whoever resumes it becomes its runner."
    explain(study, Ending("cannot_start", f"It is paused, since no trial can start. {why}", advice))


def finish(session: Session, study: Study, now: datetime) -> None:
    """For the reason that it has. Trials that are still under way count as stopped."""
    study.state, study.finished_at = state_after(study.reason), now
    halt_clock(study, now)
    for trial in trials_under_way(session, study):
        trial.state, trial.finished_at, trial.revision = "stopped", now, study.revision
        trial.reason, trial.cause = "stopped", "The study ended first."
    notify_after_commit(session, ENDED)


def stop_run_of(session: Session, trial: Trial, message: str, now: datetime) -> None:
    """It needs nobody's rights, since a study must be able to end after its runner has lost them."""
    if trial.run_id is None:
        return
    lock_run(session, trial.run_id)
    run = session.get(Run, trial.run_id, populate_existing=True)
    if run and run.finished_at is None and run.shutdown is None:
        run.shutdown, run.shutdown_at = "Stop", now
        run.wanted_revision += 1
        record(session, run.id, run.attempt, [Entry("stopping", now, message)])
        notify_after_commit(session, DRIVERS)


def rank(session: Session, study: Study, succeeded: Iterable[Trial]) -> None:
    """Takes trials that have just succeeded. The runs of the best keep their artifacts."""
    objectives = spec_of(study)["objectives"]
    front = before = best_trials(session, study)
    for trial in succeeded:
        costs = costs_of(trial, objectives)
        if not any(_is_no_worse(costs_of(other, objectives), costs) for other in front):
            front = [*(other for other in front if not _is_no_worse(costs, costs_of(other, objectives))), trial]
    study.best = [trial.number for trial in sorted(front, key=lambda trial: costs_of(trial, objectives))]
    for trial in set(before) ^ set(front):
        if (run := session.get(Run, trial.run_id) if trial.run_id else None) is None:
            continue
        if trial in before:
            release(session, run, holder_of(study))
            continue
        with suppress(NotFoundError):  # a user has deleted it
            hold(session, run, holder_of(study), f"It is a best trial of the study {study.name}.")


def best_trials(session: Session, study: Study) -> list[Trial]:
    if not study.best:
        return []
    found = session.scalars(_NUMBERED, {"study": study.id, "numbers": study.best})
    by_number = {trial.number: trial for trial in found}
    return [by_number[number] for number in study.best]


def holder_of(study: Study) -> str:
    return f"study:{study.id}"


def costs_of(trial: Trial, objectives: Sequence[Objective]) -> list[float]:
    """Lower is better in each."""
    return [trial.metrics[each["metric"]] * (1 if each["direction"] == "minimize" else -1) for each in objectives]


def _is_no_worse(costs: Sequence[float], others: Sequence[float]) -> bool:
    return all(own <= other for own, other in zip(costs, others, strict=True))
