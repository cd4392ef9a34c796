"""Durations, counts, retries, locks and metrics."""

import re

from cubeyard.workflow.models import Metrics, ResourceRequirements, RetryStrategy, Synchronization
from cubeyard.workflow.validation.names import is_computed
from cubeyard.workflow.validation.references import Scope, check_expression
from cubeyard.workflow.validation.report import Place, quote

_INTEGER = re.compile(r"[-+]?[0-9]{1,19}")
_METRIC_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def as_integer(value: int | str | None) -> int | None:
    if isinstance(value, str):
        return int(value) if _INTEGER.fullmatch(value) else None
    return value


def check_integer(at: Place, value: int | str | None, *, may_be_negative: bool = False) -> None:
    if value is None or is_computed(str(value)):
        return
    number = as_integer(value)
    if number is None:
        at.error(f"{at.path[-1]} must be a whole number, but it is {quote(str(value))}.", "Give one, or a {{...}} tag.")
    elif number < 0 and not may_be_negative:
        at.error(f"{at.path[-1]} must not be negative, but it is {number}.", "Give 0 or more.")


def check_duration(at: Place, text: str | None, *, needs_unit: bool = False) -> None:
    if not text or is_computed(text):
        return
    if as_integer(text) is not None:
        if needs_unit:
            at.error(f"{at.path[-1]} {quote(text)} has no unit.", f"Did you mean '{text}s'?")
        return
    # Imported on first use: importing must be quick.
    from cubeyard.workflow.expressions import ExpressionError, parse_duration

    try:
        parse_duration(text)
    except ExpressionError:
        at.error(f"{quote(text)} is not a duration.", "Write it like 90s, 10m or 1h30m; the largest unit is h.")


def check_retry_strategy(at: Place, strategy: RetryStrategy, scope: Scope) -> None:
    backoff = strategy.get("backoff", {})
    check_integer(at / "limit", strategy.get("limit"), may_be_negative=True)
    check_integer(at / "backoff" / "factor", backoff.get("factor"), may_be_negative=True)
    check_duration(at / "backoff" / "duration", backoff.get("duration"))
    check_duration(at / "backoff" / "cap", backoff.get("cap"))
    check_duration(at / "backoff" / "maxDuration", backoff.get("maxDuration"))
    check_expression(at / "expression", strategy.get("expression", ""), scope)


def check_synchronization(at: Place, synchronization: Synchronization) -> None:
    for index, semaphore in enumerate(synchronization.get("semaphores", [])):
        if not semaphore.keys() & {"configMapKeyRef", "database"}:
            (at / "semaphores" / index).error("The semaphore has no size.", "Give it a configMapKeyRef.")


def check_pod_resources(at: Place, resources: ResourceRequirements) -> None:
    if resources.get("claims"):
        (at / "claims").error("podResources cannot have claims.", "Move them to a container's resources.")
    for side, amounts in (("limits", resources.get("limits", {})), ("requests", resources.get("requests", {}))):
        for name in amounts:
            if name not in ("cpu", "memory") and not name.startswith("hugepages-"):
                message = f"podResources can hold only cpu, memory and hugepages, not {quote(name)}."
                (at / side / name).error(message, "Move it to a container's resources.")


def check_metrics(at: Place, metrics: Metrics) -> None:
    for index, metric in enumerate(metrics.get("prometheus", [])):
        here, name = at / "prometheus" / index, quote(metric["name"])
        names = [(here / "name", metric["name"])]
        names += [(here / "labels" / n / "key", label["key"]) for n, label in enumerate(metric.get("labels", []))]
        for place, text in names:
            if not _METRIC_NAME.fullmatch(text) and not is_computed(text):
                place.error(f"{quote(text)} is not a valid name in a metric.", "Use ASCII letters, digits and '_'.")
        if not metric.get("help"):
            here.error(f"The metric {name} has no help.", "Add help: with a line that describes it.")
        if "gauge" in metric and metric["gauge"].get("realtime") and "resourcesDuration." in metric["gauge"]["value"]:
            (here / "gauge").error(f"The metric {name} cannot report resourcesDuration live.", "Set realtime: false.")
