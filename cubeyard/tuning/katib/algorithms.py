"""An Experiment's algorithm and early stopping, as a sampler and a pruner."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.validation.report import Place, quote

_SAMPLERS = {
    "random": "random",
    "grid": "grid",
    "tpe": "tpe",
    "multivariate-tpe": "tpe",
    "bayesianoptimization": "gp",
    "cmaes": "cmaes",
    "sobol": "sobol",
    "hyperband": "random",
}
_SAMPLER_SETTINGS = {"random_state": "seed", "n_startup_trials": "startupTrials", "n_initial_points": "startupTrials"}
_HYPERBAND_SETTINGS = {"eta": "reductionFactor", "r_l": "maxSteps", "resource_name": ""}
_MEDIAN_SETTINGS = {"min_trials_required": "startupTrials", "start_step": "warmupSteps"}
_MEDIAN_DEFAULTS = {"startupTrials": 3, "warmupSteps": 4}


def search_fields(
    at: Place, spec: Mapping[str, Any], parameters: dict[str, dict[str, Any]], names: Mapping[str, str]
) -> dict[str, Any]:
    """Hyperband also fixes the parameter that is its resource."""
    algorithm, place, fields = spec["algorithm"], at / "algorithm", {}
    if (name := algorithm.get("algorithmName", "")) not in _SAMPLERS:
        fix = place.suggest(name, _SAMPLERS, f"Use one of {', '.join(_SAMPLERS)}.")
        (place / "algorithmName").error(f"The algorithm {quote(name)} is not supported.", fix)
    elif name == "hyperband":
        fields = {"sampler": {"name": "random"}, "pruner": _hyperband(place, algorithm, parameters, names)}
    else:
        fields = {"sampler": {"name": _SAMPLERS[name], **_settings(place, algorithm, _SAMPLER_SETTINGS)}}
    if stopping := spec.get("earlyStopping"):
        place = at / "earlyStopping"
        if (rule := stopping.get("algorithmName", "")) != "medianstop":
            (place / "algorithmName").error(f"The early stopping {quote(rule)} is not supported.", "Use medianstop.")
        elif name == "hyperband":
            place.warning("Hyperband stops trials itself, so medianstop is left out.", "Remove earlyStopping.")
        else:
            fields["pruner"] = {"name": "median", **_MEDIAN_DEFAULTS, **_settings(place, stopping, _MEDIAN_SETTINGS)}
    return fields


def _settings(at: Place, algorithm: Mapping[str, Any], known: Mapping[str, str]) -> dict[str, int]:
    """Those that are whole numbers, by the study's names for them."""
    fields = {}
    for index, setting in enumerate(algorithm.get("algorithmSettings", ())):
        place, name, text = at / "algorithmSettings" / index, setting.get("name", ""), setting.get("value", "")
        if name not in known:
            fix = f"Remove it. These are honoured: {', '.join(known)}."
            (place / "name").warning(f"The setting {quote(name)} has no effect here.", fix)
        elif known[name] and (digits := text.strip().removesuffix(".0")).isdecimal() and len(digits) < 20:
            fields[known[name]] = int(digits)
        elif known[name]:
            (place / "value").error(f"The setting {name} is {quote(text)}.", "Give a whole number, 0 or more.")
    return fields


def _hyperband(
    at: Place, algorithm: Mapping[str, Any], parameters: dict[str, dict[str, Any]], names: Mapping[str, str]
) -> dict[str, Any]:
    settings = _settings(at, algorithm, _HYPERBAND_SETTINGS)
    given = {each.get("name"): each.get("value", "") for each in algorithm.get("algorithmSettings", ())}
    if (resource := given.get("resource_name", "")) not in names or "r_l" not in given:
        at.error("Hyperband needs the settings r_l and resource_name.", "Name a parameter as the resource.")
    elif most := settings.get("maxSteps"):
        parameters[names[resource]] = {"type": "choice", "values": [most]}
        message = f"Hyperband starts each trial with {resource} at {most} here, and stops the poor ones early."
        at.warning(message, "Have the trial report its objective after each unit of it.")
    return {"name": "hyperband", **settings}
