"""What a study looks for, how it searches, and when it ends."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from cubeyard.tuning.checking.parameters import LARGEST_FLOAT, is_plain_name
from cubeyard.tuning.spec import MAX_NAME_LENGTH, MAX_OBJECTIVES, MAX_PARALLELISM, MAX_SEED, MAX_TRIALS
from cubeyard.workflow.expressions.errors import ExpressionError
from cubeyard.workflow.expressions.limits import bounded
from cubeyard.workflow.expressions.patterns import Pattern
from cubeyard.workflow.validation.report import Place, quote

STUDY_NAME_LENGTH = 64
_MOST_FILTERS, _MOST_ADDITIONAL = 16, 32
_TEN_YEARS = 10 * 365 * 86400
_LARGEST_STEP = 2**31 - 1
_BOUNDS: dict[tuple[str, ...], tuple[float, float]] = {
    ("parallelism",): (1, MAX_PARALLELISM),
    ("priority",): (-(2**31), 2**31 - 1),
    ("budget", "trials"): (1, MAX_TRIALS),
    ("budget", "seconds"): (1, _TEN_YEARS),
    ("budget", "failures"): (0, MAX_TRIALS),
    ("sampler", "seed"): (0, MAX_SEED),
    ("sampler", "startupTrials"): (0, MAX_TRIALS),
    ("pruner", "startupTrials"): (0, MAX_TRIALS),
    ("pruner", "warmupSteps"): (0, _LARGEST_STEP),
    ("pruner", "minSteps"): (1, _LARGEST_STEP),
    ("pruner", "maxSteps"): (1, _LARGEST_STEP),
    ("pruner", "reductionFactor"): (2, 100),
    ("trial", "version"): (1, 2**31 - 1),
}
_PRUNER_FIELDS = {"median": ("startupTrials", "warmupSteps"), "hyperband": ("minSteps", "maxSteps", "reductionFactor")}


def check_name(at: Place, name: str) -> None:
    if not is_plain_name(name, STUDY_NAME_LENGTH) or "/" in name or name in (".", ".."):
        fix = f"Use 1 to {STUDY_NAME_LENGTH} characters on one line, with no slash, and no space at either end."
        at.error(f"{quote(name)} cannot be a study's name.", fix)


def check_objectives(at: Place, objectives: Sequence[Mapping[str, Any]]) -> None:
    if not objectives:
        at.error("The study has no objective.", "Add one, such as {metric: loss, direction: minimize}.")
    if len(objectives) > MAX_OBJECTIVES:
        fix = "Move some to metrics.additional."
        at.error(f"The study has {len(objectives)} objectives, and the limit is {MAX_OBJECTIVES}.", fix)
    seen = set()
    for index, objective in enumerate(objectives):
        metric = objective.get("metric", "")
        _check_metric_name(at / index / "metric", metric)
        if metric in seen:
            (at / index / "metric").error(f"{quote(metric)} is an objective twice.", "Remove one of the two.")
        seen.add(metric)
        if abs(objective.get("goal", 0)) > LARGEST_FLOAT:
            (at / index / "goal").error(f"The goal is beyond ±{LARGEST_FLOAT}.", "Remove it.")


def check_metrics(at: Place, metrics: Mapping[str, Any], trial: Mapping[str, Any]) -> None:
    source = metrics.get("source", "log")
    for field, its_source in (("path", "file"), ("output", "output")):
        if source == its_source and not metrics.get(field):
            (at / field).error(f"The metrics' source is {source}, but no {field} is given.", f"Add {field}: to it.")
        elif source != its_source and field in metrics:
            (at / field).error(f"The metrics' source is {source}, which has no {field}.", f"Set source: {its_source}.")
    if source == "output" and "command" in trial:
        (at / "source").error("A command has no outputs to read metrics from.", "Use the source log or file.")
    if source == "file" and "pipeline" in trial:
        (at / "source").error("A pipeline has no one file to read metrics from.", "Use the source log or output.")
    if metrics.get("filters") and metrics.get("format") == "json":
        (at / "filters").error("Filters are for text, but the format is JSON.", "Remove one of the two.")
    for field, most in (("filters", _MOST_FILTERS), ("additional", _MOST_ADDITIONAL)):
        if len(metrics.get(field, ())) > most:
            (at / field).error(f"{at / field} has more than {most} entries.", "List fewer.")
    for index, name in enumerate(metrics.get("additional", ())):
        _check_metric_name(at / "additional" / index, name)
    for index, pattern in enumerate(metrics.get("filters", ())[:_MOST_FILTERS]):
        _check_filter(at / "filters" / index, pattern)


def check_search(at: Place, body: Mapping[str, Any], counts: Mapping[str, int | None]) -> None:
    for path, (least, most) in _BOUNDS.items():
        value = (body.get(path[0], {}) if path[1:] else body).get(path[-1])
        if value is not None and not least <= value <= most:
            place = Place(at.origin, path)
            place.error(f"{place} must be from {least:,} to {most:,}.", f"It is {str(value)[:30]}.")
    sampler, budget = body.get("sampler", {}).get("name", "tpe"), body.get("budget", {})
    if sampler == "grid":
        _check_grid(at, counts, budget)
    elif "trials" not in budget and "seconds" not in budget:
        (at / "budget").error("The study has no budget, so it would never end.", "Add budget: {trials: 20}.")
    if sampler == "cmaes":
        if len(body["objectives"]) > 1:
            (at / "sampler" / "name").error("CMA-ES cannot follow several objectives.", "Use tpe, or keep one.")
        for name in (each for each in counts if body["parameters"][each]["type"] == "choice" and counts[each] != 1):
            message = f"CMA-ES does not learn from choices, so {quote(name)} is drawn at random."
            (at / "parameters" / name).warning(message, "Use tpe if it matters.")
    if pruner := body.get("pruner"):
        _check_pruner(at / "pruner", pruner, len(body["objectives"]))


def _check_grid(at: Place, counts: Mapping[str, int | None], budget: Mapping[str, Any]) -> None:
    for name in (each for each, count in counts.items() if count is None):
        message = f"A grid cannot cover {quote(name)}, which is a continuous range."
        (at / "parameters" / name).error(message, "Give it a step, or use another sampler.")
    size = math.prod(count or 1 for count in counts.values())
    if size > MAX_TRIALS:
        fix = "Use wider steps, or another sampler."
        (at / "sampler" / "name").error(f"The grid has more than the limit of {MAX_TRIALS:,} points.", fix)
    elif 0 < budget.get("trials", size) < size:
        message = f"The grid has {size:,} points, and the budget covers {budget['trials']:,} of them."
        (at / "budget" / "trials").warning(message, "Raise the budget to try them all.")


def _check_pruner(at: Place, pruner: Mapping[str, Any], objectives: int) -> None:
    if (name := pruner.get("name")) is None:
        return
    if objectives > 1:
        (at / "name").error("Trials cannot be stopped early by several objectives.", "Remove the pruner, or keep one.")
    for field in (each for each in pruner if each not in ("name", *_PRUNER_FIELDS[name])):
        (at / field).error(f"The pruner {name} has no {field}.", f"It has {', '.join(_PRUNER_FIELDS[name])}.")
    if pruner.get("minSteps", 1) > pruner.get("maxSteps", math.inf) >= 1:
        (at / "minSteps").error("The pruner's minSteps is above its maxSteps.", "Swap them.")


def _check_metric_name(at: Place, name: str) -> None:
    if not is_plain_name(name):
        fix = f"Use 1 to {MAX_NAME_LENGTH} characters on one line, with no space at either end."
        at.error(f"{quote(name)} cannot be a metric's name.", fix)


def _check_filter(at: Place, pattern: str) -> None:
    try:
        with bounded(pattern):
            groups = Pattern(pattern).group_count
    except ExpressionError as error:
        at.error(
            f"The filter cannot be used: {error}.",
            "Use the syntax of RE2, which has no look-around or back-references.",
        )
        return
    if groups < 2:
        fix = r"Put the name and the value in parentheses, as in (\w+): (\S+)."
        at.error(f"The filter {quote(pattern)} needs two groups, and has {groups}.", fix)
