"""How much each parameter matters to each objective, by Optuna's PED-ANOVA."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

from cubeyard.tuning.spec import StudySpec
from myapp.tuning.axes import axes_of
from myapp.tuning.ledger import Entry
from myapp.tuning.optimizing.space import distribution_of, value_of

_LEAST_GOOD_TRIALS = 5
"""It compares the best tenth with all, and a tenth of a small study is too few."""

warnings.filterwarnings("ignore", module=r"optuna\.importance|myapp\.tuning\.optimizing\.importance")


def importance_of(spec: StudySpec, succeeded: Sequence[Entry]) -> dict[str, Any]:
    """An objective in which all trials are equal is left out."""
    axes = axes_of(spec, [trial.parameters for trial in succeeded])
    distributions = {name: distribution_of(each) for name, each in axes.items()}
    points = [{name: value_of(each, trial.parameters[name]) for name, each in axes.items()} for trial in succeeded]
    evaluator = PedAnovaImportanceEvaluator(target_quantile=min(0.5, max(0.1, _LEAST_GOOD_TRIALS / len(succeeded))))
    found = {}
    for objective in spec["objectives"]:
        values = [trial.metrics[objective["metric"]] for trial in succeeded]
        if len(set(values)) < 2 or all(each.single() for each in distributions.values()):
            continue
        study = optuna.create_study(direction=objective["direction"])
        study.add_trials(
            optuna.create_trial(params=point, distributions=distributions, value=value)
            for point, value in zip(points, values, strict=True)
        )
        shares = get_param_importances(study, evaluator=evaluator)
        if all(map(math.isfinite, shares.values())):
            found[objective["metric"]] = {name: float(share) for name, share in shares.items()}
    return found
