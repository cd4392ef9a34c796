"""Compares a study's trials with their runs, and stores what has changed."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from cubeyard.tuning.spec import StudySpec
from myapp.database import utc_now
from myapp.home import Installation
from myapp.runs.models import Run
from myapp.tuning.changing import rank, stop_run_of
from myapp.tuning.metrics.collecting import Collector
from myapp.tuning.metrics.reports import Reports
from myapp.tuning.models import UNDER_WAY, Study, Trial
from myapp.tuning.optimizing.searcher import Searcher
from myapp.tuning.outcomes import PRUNED, Outcome, last_step_of, outcome_of

_RUNS = select(Run).where(Run.id.in_(bindparam("runs", expanding=True)))


class Observer:
    def __init__(self, installation: Installation, spec: StudySpec, searcher: Searcher) -> None:
        self._installation, self._spec, self._searcher = installation, spec, searcher
        self._collectors: dict[int, Collector] = {}

    def update(self, session: Session, trials: Sequence[Trial], now: datetime, *, only_ends: bool) -> list[Trial]:
        """Changes these rows in memory, and returns those that it has changed."""
        runs = {run.id: run for run in session.scalars(_RUNS, {"runs": [trial.run_id for trial in trials]})}
        changed: dict[int, Trial] = {}
        for trial in trials:
            run = runs.get(trial.run_id or 0)
            if only_ends and run and run.finished_at is None:
                continue
            for name, value in self._columns(session, trial, run, now).items():
                if _differs(getattr(trial, name), value):
                    setattr(trial, name, value)
                    changed[trial.number] = trial
        return list(changed.values())

    def _columns(self, session: Session, trial: Trial, run: Run | None, now: datetime) -> dict[str, Any]:
        if run is None:
            return {**outcome_of(self._spec, trial, None, Reports())._asdict(), "finished_at": now}
        if trial.number not in self._collectors:
            self._collectors[trial.number] = Collector(self._installation, self._spec)
        reports = self._collectors[trial.number].collect(session, run)
        outcome, curves = outcome_of(self._spec, trial, run, reports), reports.curves(self._spec)
        # Hyperband compares later trials with this one's rungs, so it also hears of one that has ended.
        step = None if trial.reason == PRUNED else self._searcher.step_to_prune_at(trial.number, curves)
        if step is not None and outcome.state in UNDER_WAY and run.shutdown is None:
            cause = f"At step {step}, it was behind other trials by the {self._spec['pruner']['name']} rule."
            outcome = Outcome("running", PRUNED, cause)
        if run.finished_at:
            del self._collectors[trial.number]
        return {
            **outcome._asdict(),
            "metrics": reports.values(self._spec),
            "curves": curves,
            "last_step": last_step_of(curves),
            "notes": self._searcher.notes(trial.number),
            "finished_at": run.finished_at,
        }


def store_changes(session: Session, study: Study, trials: Sequence[Trial]) -> None:
    for trial in trials:
        trial.revision = study.revision
    session.add_all(trials)
    for trial in trials:
        if trial.reason == PRUNED and trial.state in UNDER_WAY:
            stop_run_of(session, trial, f"The study {study.name} pruned the trial. {trial.cause}", utc_now())
    if succeeded := [trial for trial in trials if trial.state == "succeeded"]:
        rank(session, study, succeeded)


def _differs(stored: object, seen: object) -> bool:
    """NaN is unequal to itself, but its JSON is not."""
    return stored != seen and (not isinstance(seen, dict) or json.dumps(stored) != json.dumps(seen))
