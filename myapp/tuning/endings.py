"""When a study ends, and in which words. It reads no database."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from cubeyard.tuning.spec import Objective
from myapp.engine.values import in_words
from myapp.tuning.budgets import grid_size, most_trials, seconds_left, spec_of
from myapp.tuning.ledger import NO_METRIC, NOT_FINITE, Entry, Ledger
from myapp.tuning.models import Study, StudyState

SILENT_TRIALS = 3
"""If so many end without the metric before any reports it, none will."""
FAILED_TRIALS = 5
"""Likewise for trials that fail, in a study that sets no number of failures."""
STOPPED = "stopped"
_SUCCESSES = ("goal_reached", "trials_done", "grid_done", "time_spent")
_EXTEND = "Extend the study to search on."
_MEND = "Read that trial's log, mend the cause, and start a new study or {} this one."


class Ending(NamedTuple):
    reason: str
    cause: str
    next_step: str | None = None


def state_after(reason: str | None) -> StudyState:
    return "succeeded" if reason in _SUCCESSES else "stopped" if reason == STOPPED else "failed"


def ending_of(study: Study, ledger: Ledger, now: datetime) -> Ending | None:
    return _goal(study, ledger) or _hopeless(study, ledger) or _failures(study, ledger) or _used_up(study, ledger, now)


def _goal(study: Study, ledger: Ledger) -> Ending | None:
    if not (goals := [each for each in spec_of(study)["objectives"] if "goal" in each]):
        return None
    for trial in ledger.succeeded:
        if trial.number >= study.judged_from and all(_reaches(trial, each) for each in goals):
            values = ", ".join(f"{each['metric']}={trial.metrics[each['metric']]!r}" for each in goals)
            return Ending("goal_reached", f"Trial {trial.number} reached the goal with {values}.")
    return None


def _reaches(trial: Entry, objective: Objective) -> bool:
    value = trial.metrics[objective["metric"]]
    return value <= objective["goal"] if objective["direction"] == "minimize" else value >= objective["goal"]


def _hopeless(study: Study, ledger: Ledger) -> Ending | None:
    if ledger.succeeded or ledger.ended["pruned"] or ledger.ended[NOT_FINITE]:
        return None
    failed = [trial for trial in ledger.failed if trial.number >= study.judged_from]
    if len(silent := [trial for trial in failed if trial.reason == NO_METRIC]) >= SILENT_TRIALS:
        return _without_metric(silent)
    if len(failed) >= FAILED_TRIALS and "failures" not in spec_of(study).get("budget", {}):
        advice = _MEND.format("resume" if ledger.total < most_trials(spec_of(study)) else "extend")
        return Ending("all_failed", f"{len(failed)} trials failed and none has succeeded. {_last(failed)}", advice)
    return None


def _failures(study: Study, ledger: Ledger) -> Ending | None:
    allowed = spec_of(study).get("budget", {}).get("failures")
    if allowed is None or len(ledger.failed) <= allowed:
        return None
    cause = f"{trials_in_words(len(ledger.failed))} failed, and the budget allows {allowed}. {_last(ledger.failed)}"
    return Ending("too_many_failures", cause, "Read that trial's log. To go on, extend the study's failures.")


def _used_up(study: Study, ledger: Ledger, now: datetime) -> Ending | None:
    spec = spec_of(study)
    if ledger.total >= most_trials(spec) and not ledger.under_way:
        if ledger.total == grid_size(spec):
            ending = Ending("grid_done", f"The whole grid has been tried, in {trials_in_words(ledger.total)}.")
        else:
            ending = Ending("trials_done", f"The budget of {trials_in_words(ledger.total)} is used up.", _EXTEND)
    elif seconds_left(study, now) <= 0:
        allowed = in_words(timedelta(seconds=spec["budget"]["seconds"]))
        ending = Ending("time_spent", f"The budget of {allowed} is used up.", _EXTEND)
    else:
        return None
    return ending if ledger.succeeded else _without_result(ending, ledger)


def _without_result(ending: Ending, ledger: Ledger) -> Ending:
    cause = f"{ending.cause} No trial succeeded."
    if ledger.failed and all(trial.reason == NO_METRIC for trial in ledger.failed):
        return _without_metric(ledger.failed)
    if ledger.failed:
        return Ending("no_result", f"{cause} {_last(ledger.failed)}", _MEND.format("extend"))
    if count := ledger.ended[NOT_FINITE]:
        cause += f" In {trials_in_words(count)}, an objective was NaN or infinite."
    return Ending("no_result", cause, ending.next_step)


def _without_metric(silent: Sequence[Entry]) -> Ending:
    advice = "Name the objective as the trial reports it, or let the trial print NAME=VALUE. Then start a new study."
    return Ending(NO_METRIC, f"{trials_in_words(len(silent))} ended without the objective. {_last(silent)}", advice)


def _last(trials: Sequence[Entry]) -> str:
    return f"Trial {trials[-1].number}: {trials[-1].cause}"


def trials_in_words(count: int) -> str:
    return f"{count:,} trial{'' if count == 1 else 's'}"
