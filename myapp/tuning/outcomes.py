"""What becomes of a trial, by its run and its reports. It reads no database."""

import math
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from cubeyard.tuning.spec import StudySpec
from myapp.engine.diagnosis import excerpt
from myapp.engine.state import Phase
from myapp.runs.models import Run
from myapp.tuning.ledger import NO_METRIC, NOT_FINITE
from myapp.tuning.metrics.reports import Reports
from myapp.tuning.models import Trial, TrialState

PRUNED = "pruned"
_NAMES_SHOWN = 10
_CAUSE_LENGTH = 1000


class Outcome(NamedTuple):
    state: TrialState
    reason: str | None = None
    cause: str | None = None


def outcome_of(spec: StudySpec, trial: Trial, run: Run | None, reports: Reports) -> Outcome:
    """A trial that is pruned stays under way, with that reason, until its run has ended."""
    if run is None:
        return Outcome("stopped", "run_deleted", "Its run was deleted.")
    if run.workflow_phase == Phase.SUCCEEDED:
        return outcome_of_success(spec, reports)
    if trial.reason == PRUNED:
        return Outcome("pruned" if run.finished_at else "running", PRUNED, trial.cause)
    cause = excerpt(run.cause, _CAUSE_LENGTH) if run.cause else None
    if run.finished_at is None:
        return Outcome("pending", run.reason, cause) if run.phase == Phase.PENDING else Outcome("running")
    if run.shutdown:
        return Outcome("stopped", "stopped", "Its run was stopped.")
    return Outcome("failed", run.reason, _without_task(cause) if cause else "Its run failed.")


def _without_task(cause: str) -> str:
    """The one task of a command or a Katib job is called `trial`, which says nothing here."""
    rest = cause.removeprefix("trial failed: ")
    return cause if rest == cause else rest[:1].upper() + rest[1:]


def outcome_of_success(spec: StudySpec, reports: Reports) -> Outcome:
    values, names = reports.values(spec), [each["metric"] for each in spec["objectives"]]
    if missing := [name for name in names if name not in values]:
        return Outcome("failed", NO_METRIC, _why_missing(missing[0], reports))
    if odd := [name for name in names if not math.isfinite(values[name])]:
        return Outcome("failed", NOT_FINITE, f"{odd[0]} is {values[odd[0]]}, so it cannot be compared.")
    return Outcome("succeeded")


def last_step_of(curves: Mapping[str, list[list[Any]]]) -> int | None:
    return max((steps[-1] for steps, _ in curves.values()), default=None)


def _why_missing(metric: str, reports: Reports) -> str:
    lowered = {name.lower(): name for name in reports.names}
    alike = [lowered[name] for name in get_close_matches(metric.lower(), lowered, 1)]
    names = list(dict.fromkeys([*alike, *reports.names]))
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    seen = f"It reported {', '.join(names[:_NAMES_SHOWN])}{more}." if names else "It reported no metric at all."
    parts = [f"The metric {metric!r} never appeared.", reports.problem, seen, *(f"Did you mean {x!r}?" for x in alike)]
    return " ".join(filter(None, parts))
