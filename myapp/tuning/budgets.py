"""How much a study may still do."""

import math
from datetime import datetime
from typing import cast

from cubeyard.tuning.spec import MAX_TRIALS, StudySpec
from cubeyard.tuning.values import count_of
from myapp.tuning.models import Study


def spec_of(study: Study) -> StudySpec:
    return cast(StudySpec, study.spec)


def size_of_space(spec: StudySpec) -> float:
    """How many different trials there can be."""
    counts = [1 if each.get("min", 0) == each.get("max") else count_of(each) for each in spec["parameters"].values()]
    return math.prod(filter(None, counts)) if all(counts) else math.inf


def grid_size(spec: StudySpec) -> int | None:
    return int(size_of_space(spec)) if spec.get("sampler", {}).get("name") == "grid" else None


def most_trials(spec: StudySpec) -> int:
    return min(spec.get("budget", {}).get("trials", MAX_TRIALS), grid_size(spec) or MAX_TRIALS)


def elapsed_seconds(study: Study, now: datetime) -> float:
    return study.spent_seconds + (max(0, (now - study.resumed_at).total_seconds()) if study.resumed_at else 0)


def seconds_left(study: Study, now: datetime) -> float:
    return spec_of(study).get("budget", {}).get("seconds", math.inf) - elapsed_seconds(study, now)
