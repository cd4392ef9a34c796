"""Optuna's samplers and pruners, by a study's settings."""

import hashlib
import warnings
from typing import Any

import optuna
from optuna import pruners, samplers

from cubeyard.tuning.spec import StudySpec
from cubeyard.tuning.values import grid_texts
from myapp.tuning.optimizing.space import value_of

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)

_PRUNER_OPTIONS = {
    "median": {"startupTrials": "n_startup_trials", "warmupSteps": "n_warmup_steps"},
    "hyperband": {"minSteps": "min_resource", "maxSteps": "max_resource", "reductionFactor": "reduction_factor"},
}


def seed_for(spec: StudySpec, number: int, attempt: int) -> int:
    """Each draw has its own, so a restart changes no value."""
    digest = hashlib.sha256(f"{spec['sampler']['seed']} {number} {attempt}".encode()).digest()
    return int.from_bytes(digest[:4])


def new_sampler(spec: StudySpec, seed: int) -> samplers.BaseSampler:
    """A grid's order and Sobol's sequence are the whole study's, and so take the study's seed."""
    wanted = spec["sampler"]
    options: dict[str, Any] = {"n_startup_trials": wanted["startupTrials"]} if "startupTrials" in wanted else {}
    match wanted["name"]:
        case "tpe":
            return samplers.TPESampler(seed=seed, **options)
        case "cmaes":
            return samplers.CmaEsSampler(seed=seed, **options)
        case "gp":
            return samplers.GPSampler(seed=seed, **options)
        case "sobol":
            others = samplers.RandomSampler(seed)
            return samplers.QMCSampler(scramble=True, seed=wanted["seed"], independent_sampler=others)
        case "grid":
            parameters = spec["parameters"].items()
            grid = {name: [value_of(each, text) for text in grid_texts(each)] for name, each in parameters}
            return samplers.GridSampler(grid, wanted["seed"])
        case "random":
            return samplers.RandomSampler(seed)


def new_pruner(spec: StudySpec) -> pruners.BasePruner:
    if not (wanted := spec.get("pruner")):
        return pruners.NopPruner()
    known = _PRUNER_OPTIONS[wanted["name"]]
    options: dict[str, Any] = {known[name]: value for name, value in wanted.items() if name in known}
    return pruners.MedianPruner(**options) if wanted["name"] == "median" else pruners.HyperbandPruner(**options)
