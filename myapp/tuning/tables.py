"""A study's trials as a table: filtered, sorted, and for a spreadsheet."""

import math
from collections.abc import Callable, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.rest.spreadsheets import Cell
from myapp.tuning.budgets import spec_of
from myapp.tuning.metrics.lines import number_in
from myapp.tuning.metrics.reports import wanted_metrics
from myapp.tuning.models import Study, Trial, TrialState
from myapp.tuning.presenting import trial_views

_Key = Callable[[Trial], tuple[float, str] | None]


def trials_of(study: Study, states: Sequence[TrialState] = (), since: int | None = None) -> Select[Trial]:
    rows = select(Trial).filter_by(study_id=study.id)
    rows = rows.where(Trial.state.in_(states)) if states else rows
    return rows if since is None else rows.where(Trial.revision > since)


def sorted_trials(session: Session, study: Study, rows: Select[Trial], column: str, *, descending: bool) -> list[Trial]:
    """Numbers go by their value. Trials without one come last, whichever the direction."""
    key = _key_of(study, column)
    keyed = [(key(trial), trial) for trial in session.scalars(rows.order_by(Trial.number))]
    known = sorted(((at, trial) for at, trial in keyed if at), key=lambda pair: pair[0], reverse=descending)
    return [trial for _, trial in known] + [trial for at, trial in keyed if at is None]


def sheet_of(session: Session, study: Study) -> tuple[list[str], list[list[Cell]]]:
    """Its header and rows."""
    trials = trial_views(session, study, session.scalars(trials_of(study).order_by(Trial.number)).all())
    spec = spec_of(study)
    metrics = wanted_metrics(spec)
    parameters = list(
        dict.fromkeys([*spec.get("parameters", ()), *(name for one in trials for name in one.parameters)])
    )
    header = ["number", "state", *(f"metrics.{x}" for x in metrics), *(f"parameters.{x}" for x in parameters)]
    rows: list[list[Cell]] = [
        [
            *(trial.number, trial.state),
            *map(trial.metrics.get, metrics),
            *map(trial.parameters.get, parameters),
            *(trial.last_step, trial.started_at, trial.finished_at, trial.run_id, trial.cause),
        ]
        for trial in trials
    ]
    return [*header, "last_step", "started_at", "finished_at", "run_id", "cause"], rows


def _key_of(study: Study, column: str) -> _Key:
    kind, _, name = column.partition(".")
    spec = spec_of(study)
    if column == "duration":
        return lambda trial: ((trial.finished_at - trial.started_at).total_seconds(), "") if trial.finished_at else None
    if kind == "metrics" and name in wanted_metrics(spec):
        return lambda trial: (value, "") if math.isfinite(value := trial.metrics.get(name, math.nan)) else None
    if kind == "parameters" and (study.outside or name in spec["parameters"]):
        return lambda trial: _text_key(trial.parameters[name]) if name in trial.parameters else None
    raise InvalidInputError(
        f"Trials cannot be sorted by {excerpt(column)!r}. "
        "Give number, duration, or metrics.NAME or parameters.NAME with one of the study's names."
    )


def _text_key(text: str) -> tuple[float, str]:
    value = number_in(text)
    return (value, "") if value is not None and math.isfinite(value) else (math.inf, text)
