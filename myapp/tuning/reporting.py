"""Stores the trials of an outside study, as another program reports them. Each call is safe to repeat."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.tuning.budgets import spec_of
from myapp.tuning.changing import call_tuner, explain, finish, rank, touch
from myapp.tuning.endings import Ending
from myapp.tuning.metrics.reports import Reports
from myapp.tuning.models import UNDER_WAY, Study, Trial
from myapp.tuning.outcomes import Outcome, last_step_of, outcome_of_success


def report_trial(
    session: Session,
    study: Study,
    key: str,
    parameters: Mapping[str, str],
    outcome: Outcome,
    reports: Reports,
    at: datetime,
) -> Trial:
    """Takes a study that is locked, and all that the trial has reported so far. A trial that has ended stays as it is.

    One that succeeded without a finite objective has failed.
    """
    trial = session.scalar(select(Trial).filter_by(study_id=study.id, outside_key=key))
    if trial is None:
        number = session.scalar(select(func.count()).where(Trial.study_id == study.id))
        trial = Trial(study_id=study.id, number=number, outside_key=key, started_at=at)
    elif trial.state not in UNDER_WAY:
        return trial
    spec = spec_of(study)
    outcome = outcome_of_success(spec, reports) if outcome.state == "succeeded" else outcome
    trial.state, trial.reason, trial.cause = outcome
    trial.parameters, trial.metrics, trial.curves = dict(parameters), reports.values(spec), reports.curves(spec)
    trial.last_step, trial.revision = last_step_of(trial.curves), touch(session, study)
    trial.finished_at = None if trial.state in UNDER_WAY else at
    session.add(trial)
    if trial.state == "succeeded":
        rank(session, study, [trial])
        call_tuner(session, study)  # for the parameters' importance
    return trial


def end_study(session: Session, study: Study, ending: Ending, now: datetime) -> None:
    """The reason `trials_done` lets it succeed, `stopped` is a stop, and any other a failure."""
    if study.finished_at is None:
        touch(session, study)
        explain(study, ending)
        finish(session, study, now)
