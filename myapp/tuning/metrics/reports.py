"""What a trial has reported, and what of it counts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cubeyard.tuning.spec import StudySpec
from myapp.runs.metrics.series import Series

MAX_CURVE_POINTS = 1000


def wanted_metrics(spec: StudySpec) -> list[str]:
    named = [*(each["metric"] for each in spec["objectives"]), *spec.get("metrics", {}).get("additional", [])]
    return list(dict.fromkeys(named))


@dataclass
class Reports:
    series: dict[str, Series] = field(default_factory=dict)
    finals: dict[str, float] = field(default_factory=dict)
    """Values without a step. They come after the series."""
    names: dict[str, None] = field(default_factory=dict)
    """Of all metrics that appeared, wanted or not."""
    problem: str | None = None

    def take(self, series: Mapping[str, Series], names: Iterable[str] = ()) -> None:
        """What is taken later replaces what has the same name."""
        self.series |= series
        self.names |= dict.fromkeys([*series, *names])
        self.finals = {name: value for name, value in self.finals.items() if name not in series}

    def values(self, spec: StudySpec) -> dict[str, float]:
        strategies = {each["metric"]: each.get("strategy", "latest") for each in spec["objectives"]}
        found = {name: self._value(name, strategies.get(name, "latest")) for name in wanted_metrics(spec)}
        return {name: value for name, value in found.items() if value is not None}

    def curves(self, spec: StudySpec) -> dict[str, list[list[Any]]]:
        return {name: thinned(self.series[name]) for name in wanted_metrics(spec) if self.series.get(name)}

    def _value(self, name: str, strategy: str) -> float | None:
        reported = self.series[name].values.tolist() if name in self.series else []
        reported += [self.finals[name]] if name in self.finals else []
        if not reported:
            return None
        if strategy == "latest":
            return reported[-1]
        return (min if strategy == "min" else max)(filter(math.isfinite, reported), default=reported[-1])


def thinned(series: Series) -> list[list[Any]]:
    """Every second, fourth... point and the last, so that trials keep the same steps for a pruner to compare."""
    stride = 1 << ((len(series) - 1) // MAX_CURVE_POINTS).bit_length()
    places = dict.fromkeys([*range(0, len(series), stride), len(series) - 1])
    return [[series.steps[place] for place in places], [series.values[place] for place in places]]
