"""A callback that Ray Tune loads by RAY_TUNE_CALLBACKS. It prints the `::trial::` lines from which a study is made."""

from __future__ import annotations

import inspect
import json
import numbers
import os
import sys
from pathlib import Path
from typing import Any

from ray.tune import Callback
from ray.tune.result import AUTO_RESULT_KEYS
from ray.tune.utils import flatten_dict

METRIC, MODE = "CUBEYARD_TUNE_METRIC", "CUBEYARD_TUNE_MODE"
"""From the template, for a script that tells Tune neither."""
_DIRECTIONS = {"min": "minimize", "max": "maximize"}
_LONGEST_TEXT = 500
_MOST_VALUES = 100  # so that a line stays under the 64 KB that are read of it


class TrialLines(Callback):  # type: ignore[misc]
    def __init__(self) -> None:
        given = _arguments_of_tune()
        self._scheduler = given.get("scheduler")
        self._objectives = _objectives(given)
        self._planned: int | None = None
        self._seen: set[str] = set()
        self._ended: set[str] = set()
        self._pruned: set[str] = set()

    def setup(self, total_num_samples: int | None = None, **_: Any) -> None:
        self._planned = total_num_samples if total_num_samples and total_num_samples < sys.maxsize else None

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        self._tell(trial, state="running")

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        own = flatten_dict({name: value for name, value in result.items() if name not in AUTO_RESULT_KEYS})
        own.update({each["metric"]: result[each["metric"]] for each in self._objectives if each["metric"] in result})
        metrics = {name: number for name, value in own.items() if (number := _number(value)) is not None}
        wanted = [each["metric"] for each in self._objectives]
        kept = sorted(metrics, key=lambda name: name not in wanted)[:_MOST_VALUES]
        self._tell(trial, step=result.get("training_iteration"), metrics={name: metrics[name] for name in kept})
        if result.get("done") and self._is_cut_short(trial, result):
            self._pruned.add(trial.trial_id)

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        self._end(trial, state="pruned" if trial.trial_id in self._pruned else "succeeded")

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        lines = Path(trial.error_file).read_text("utf-8", "replace").strip().splitlines() if trial.error_file else []
        self._end(trial, state="failed", cause=lines[-1][:_LONGEST_TEXT] if lines else "Ray gave no cause.")

    def on_experiment_end(self, trials: list[Any], **_: Any) -> None:
        for trial in trials:
            if trial.trial_id in self._seen - self._ended:
                self._end(trial, state="stopped")

    def _is_cut_short(self, trial: Any, result: dict[str, Any]) -> bool:
        """Tune does not say who ended a trial. A function that simply returns gives no result that is `done`."""
        if not (clock := getattr(self._scheduler, "_time_attr", None)):
            return False
        last = getattr(self._scheduler, "_max_t", None) or getattr(self._scheduler, "_max_t_attr", None)
        has_met_criterion = trial.should_stop(flatten_dict({**result, "done": False}))
        return not has_met_criterion and (last is None or result.get(clock, 0) < last)

    def _end(self, trial: Any, **fields: object) -> None:
        self._ended.add(trial.trial_id)
        self._tell(trial, **fields)

    def _tell(self, trial: Any, **fields: object) -> None:
        if not self._seen:
            study = {"name": trial.storage.experiment_dir_name, "objectives": self._objectives, "trials": self._planned}
            _print({"study": {name: value for name, value in study.items() if value}})
        if trial.trial_id not in self._seen:
            self._seen.add(trial.trial_id)
            config = flatten_dict(trial.config)  # what was searched holds placeholders for all but plain values
            chosen = list((flatten_dict(trial.evaluated_params) or config).items())[:_MOST_VALUES]
            fields["parameters"] = {str(name): _plain(config.get(name, value)) for name, value in chosen}
        _print({"id": trial.trial_id, **fields})


def _arguments_of_tune() -> dict[str, Any]:
    """Callbacks are told neither the metric nor the scheduler, but `tune.run`, which makes them, has both."""
    frame = inspect.currentframe()
    while frame and (frame.f_globals.get("__name__"), frame.f_code.co_name) != ("ray.tune.tune", "run"):
        frame = frame.f_back
    return dict(frame.f_locals) if frame else {}


def _objectives(given: dict[str, Any]) -> list[dict[str, str]]:
    choosers = (given.get("search_alg"), given.get("scheduler"))
    for metrics, modes in (
        (os.environ.get(METRIC), os.environ.get(MODE) or "min"),
        (given.get("metric"), given.get("mode")),
        *((getattr(each, "_metric", None), getattr(each, "_mode", None)) for each in choosers),
    ):
        if metrics and modes:
            pairs = zip(metrics, modes) if isinstance(metrics, list) else [(metrics, modes)]  # noqa: B905
            return [{"metric": metric, "direction": _DIRECTIONS[mode]} for metric, mode in pairs if mode in _DIRECTIONS]
    return []


def _number(value: Any) -> float | None:
    value = value.item() if getattr(value, "ndim", None) == 0 else value  # of NumPy or PyTorch
    return float(value) if isinstance(value, numbers.Real) and not isinstance(value, bool) else None


def _plain(value: Any) -> object:
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    if value is None or isinstance(value, (int, float)):
        return value
    return str(getattr(value, "__name__", value))[:_LONGEST_TEXT]


def _print(fields: dict[str, object]) -> None:
    sys.stdout.write(f"::trial:: {json.dumps(fields)}\n")
    sys.stdout.flush()
