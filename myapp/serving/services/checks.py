"""The rules that a service's scaling and the shares of its revisions must keep."""

from collections.abc import Iterable, Mapping
from typing import NoReturn

from cubeyard.workflow.problems import Problem
from cubeyard.workflow.quantities import parse_quantity
from myapp.errors import ConflictError, InvalidInputError, RefusedError
from myapp.serving.models import Revision
from myapp.serving.services.finding import stable_among, with_role
from myapp.serving.specs import Limits, Metric, Rollout, Scaling

MOST_CANARIES = 4
MOST_SHADOWS = 2
CANARY_PERCENT = 10
_MEASURED_AGAINST: dict[Metric, tuple[str, str]] = {
    "cpu_percent": ("cpu", '{"cpu": "1"}'),
    "memory_percent": ("memory", '{"memory": "2Gi"}'),
    "gpu_percent": ("GPU", '{"nvidia.com/gpu": "1"}'),
}


def check_scaling(scaling: Scaling) -> None:
    if scaling.min_replicas > scaling.max_replicas:
        _refuse(
            f"The minimum of {scaling.min_replicas} replicas is above the maximum of {scaling.max_replicas}. "
            "Lower the one or raise the other.",
            "scaling.min_replicas",
        )


def check_limits(limits: Limits) -> None:
    if limits.burst is not None and limits.requests_per_second is None:
        _refuse("A burst needs a rate to exceed. Give `requests_per_second` too, or no burst.", "limits.burst")


def check_targets(targets: Iterable[Metric], resources: Mapping[str, str], whose: str) -> None:
    """A utilisation is a part of what was asked for."""
    asked = {"GPU" if _is_gpu(name) else name for name, amount in resources.items() if parse_quantity(amount) > 0}
    for metric in targets:
        if metric in _MEASURED_AGAINST and (needed := _MEASURED_AGAINST[metric])[0] not in asked:
            _refuse(
                f"The target {metric} is a part of what a replica asks for, and {whose} asks for no {needed[0]}. "
                f"Deploy with resources such as {needed[1]}, or scale on another metric.",
                "scaling.targets",
            )


def settled_rollout(rollout: Rollout) -> Rollout:
    if rollout.percent is not None or rollout.mode == "replace":
        return rollout
    percent = 100 if rollout.mode == "shadow" else 0 if rollout.header else CANARY_PERCENT
    return rollout.model_copy(update={"percent": float(percent)})


def check_room(rollout: Rollout, live: list[Revision]) -> None:
    """For one more revision of this mode."""
    if rollout.mode == "replace":
        return
    if stable_among(live) is None:
        _refuse(
            f"A {rollout.mode} runs beside a stable revision, and this service has none yet. "
            "Deploy one as a replacement first, and wait until it serves.",
            "rollout.mode",
            ConflictError,
        )
    most, plural = (MOST_CANARIES, "canaries") if rollout.mode == "canary" else (MOST_SHADOWS, "shadows")
    if len(with_role(live, rollout.mode)) >= most:
        message = f"A service may have {most} {plural}, and this one has. Promote or withdraw one first."
        _refuse(message, "rollout.mode", ConflictError)


def check_rollout(rollout: Rollout, others: list[Revision], within: str = "") -> None:
    """`within` is the way to its fields in the request's body."""
    if rollout.mode == "replace" and rollout.percent is not None:
        _refuse("A replacement takes all traffic. For a part of it, use the mode canary.", f"{within}percent")
    if rollout.mode != "canary":
        if rollout.header:
            _refuse("Only a canary is chosen by a header. Use the mode canary, or no header.", f"{within}header")
        return
    canaries = {each.number: Rollout.model_validate(each.rollout) for each in with_role(others, "canary")}
    taken = sum(each.percent or 0 for each in canaries.values())
    if round(taken + (rollout.percent or 0), 6) > 100:
        _refuse(
            f"Other canaries already get {taken:g}% of the requests, which leaves at most {100 - taken:g}%. "
            "Ask for less, or lower theirs.",
            f"{within}percent",
            ConflictError,
        )
    if (rule := rollout.header) is None:
        return
    if rule.name.lower() in ("authorization", "cookie"):
        _refuse(f"The header {rule.name} holds credentials. Route by another, such as x-variant.", f"{within}header")
    for number, other in canaries.items():
        if other.header and (other.header.name.lower(), other.header.value) == (rule.name.lower(), rule.value):
            message = f"Requests with this header already go to revision {number}. Choose another value."
            _refuse(message, f"{within}header", ConflictError)


def _is_gpu(resource: str) -> bool:
    return "/" in resource and not resource.startswith("cubeyard/")


def _refuse(message: str, field: str, error: type[RefusedError] = InvalidInputError) -> NoReturn:
    raise error(message, [Problem(message, path=("body", *field.split(".")))])
