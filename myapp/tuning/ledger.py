"""What a tuner remembers of a study's trials, so that a turn reads only the rows that have changed."""

from collections import Counter
from typing import NamedTuple

from myapp.tuning.models import UNDER_WAY, Trial

NOT_FINITE, NO_METRIC = "not_finite", "no_metric"


class Entry(NamedTuple):
    number: int
    parameters: dict[str, str]
    metrics: dict[str, float]
    reason: str | None
    cause: str | None


class Ledger:
    def __init__(self) -> None:
        self.total = 0
        self.under_way: dict[int, Trial] = {}
        self.succeeded: list[Entry] = []
        self.failed: list[Entry] = []
        """Without those whose objective was not finite, which worked as they should."""
        self.ended: Counter[str] = Counter()
        """By state, and those also under `NOT_FINITE`."""

    def enter(self, trial: Trial) -> None:
        """Takes new trials in the order of their numbers, and any trial again."""
        if trial.number < self.total and trial.number not in self.under_way:
            return
        self.total = max(self.total, trial.number + 1)
        if trial.state in UNDER_WAY:
            self.under_way[trial.number] = trial
            return
        self.under_way.pop(trial.number, None)
        self.ended[trial.state] += 1
        entry = Entry(trial.number, trial.parameters, trial.metrics, trial.reason, trial.cause)
        if trial.state == "succeeded":
            self.succeeded.append(entry)
        elif trial.reason == NOT_FINITE:
            self.ended[NOT_FINITE] += 1
        elif trial.state == "failed":
            self.failed.append(entry)
