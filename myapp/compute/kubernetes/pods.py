"""Reads facts off a pod."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal

from cubeyard.workflow.quantities import parse_quantity
from myapp.compute.kubernetes.gangs.marks import main_container
from myapp.compute.kubernetes.labels import NODE_ID, annotation, label
from myapp.compute.kubernetes.resources import KubeObject

Role = Literal["main", "init", "sidecar", "argo"]

_LARGEST_AMOUNT = 2**63 - 1
_COMPONENT = "workflows.argoproj.io/component"
_ARGOS_OWN = ("init", "wait", "supervisor")
_ARGOS_PREFIXES = ("artifact-plugin-", "init-artifact-")


@dataclass(frozen=True, slots=True)
class Container:
    spec: Mapping[str, Any]
    status: Mapping[str, Any]
    role: Role
    is_main: bool
    """It is the one that runs the task's command, which those of a container set are not."""

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    def state(self, name: str, when: str = "state") -> Mapping[str, Any]:
        """Empty unless it is, or with `lastState` was, `waiting`, `running` or `terminated`."""
        details: Mapping[str, Any] = (self.status.get(when) or {}).get(name) or {}
        return details

    @property
    def started_at(self) -> datetime | None:
        states = (self.state("running"), self.state("terminated"), self.state("terminated", "lastState"))
        return min(filter(None, (moment(state.get("startedAt")) for state in states)), default=None)


def is_added_by_argo(pod: KubeObject, container: str) -> bool:
    return annotation(pod, NODE_ID) is not None and (container in _ARGOS_OWN or container.startswith(_ARGOS_PREFIXES))


def containers_of(pod: KubeObject) -> list[Container]:
    """In the order in which they start."""
    spec, status = pod["spec"], status_of(pod)
    reports = (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
    statuses = {each["name"]: each for each in reports}
    main = main_container(pod)
    has_main = any(each["name"] == main for each in spec["containers"])

    def role(container: Mapping[str, Any], is_init: bool) -> Role:
        name = container["name"]
        if is_added_by_argo(pod, name):
            return "argo"
        if is_init:
            return "sidecar" if container.get("restartPolicy") == "Always" else "init"
        return "sidecar" if has_main and name != main else "main"

    return [
        Container(each, statuses.get(each["name"], {}), role(each, field == "initContainers"), each["name"] == main)
        for field in ("initContainers", "containers")
        for each in spec.get(field, ())
    ]


def status_of(item: KubeObject) -> Mapping[str, Any]:
    return item.get("status") or {}


def phase_of(pod: KubeObject) -> str:
    return str(status_of(pod).get("phase", "Pending"))


def has_ended(pod: KubeObject) -> bool:
    return phase_of(pod) in ("Succeeded", "Failed")


def is_agent(pod: KubeObject) -> bool:
    """Argo's pod for all the HTTP and plug-in tasks of a Workflow."""
    return label(pod, _COMPONENT) == "agent"


def condition(pod: KubeObject, kind: str) -> Mapping[str, Any]:
    return next((each for each in status_of(pod).get("conditions", ()) if each["type"] == kind), {})


def became_true(pod: KubeObject, kind: str) -> datetime | None:
    met = condition(pod, kind)
    return moment(met.get("lastTransitionTime")) if met.get("status") == "True" else None


def running_at(pod: KubeObject) -> datetime | None:
    return min(filter(None, (each.started_at for each in containers_of(pod) if each.role == "main")), default=None)


def finished_at(pod: KubeObject) -> datetime | None:
    """When its last container ended, if any says so."""
    ends = (moment(each.state("terminated").get("finishedAt")) for each in containers_of(pod))
    return max(filter(None, ends), default=None)


def moment(text: str | None) -> datetime | None:
    """Container runtimes write the year 1970 for "never"."""
    if not text or text < "1971":
        return None
    return datetime.fromisoformat(text).astimezone(UTC)


def requests_of(pod: KubeObject) -> dict[str, int]:
    """As the scheduler adds them up: init containers take turns, beside the restartable ones before them."""
    spec = pod["spec"]
    beside: dict[str, int] = {}
    peak: dict[str, int] = {}
    for container in spec.get("initContainers", ()):
        together = _add(dict(beside), _requested(container))
        if container.get("restartPolicy") == "Always":
            beside = together
        else:
            _raise_to(peak, together)
    for container in spec["containers"]:
        _add(beside, _requested(container))
    _raise_to(peak, beside)
    total = _add(peak | _add({}, _requested(spec)), spec.get("overhead") or {})
    return {resource: number for resource, number in total.items() if number}


@lru_cache(maxsize=1024)
def amount(resource: str, quantity: str) -> int:
    """Millicores, bytes or a count."""
    try:
        return min(math.ceil(parse_quantity(quantity) * (1000 if resource == "cpu" else 1)), _LARGEST_AMOUNT)
    except ValueError:  # the API server has checked its form, so it has more digits than any machine has of anything
        return _LARGEST_AMOUNT


def _requested(holder: Mapping[str, Any]) -> Mapping[str, str]:
    return (holder.get("resources") or {}).get("requests") or {}


def _add(total: dict[str, int], quantities: Mapping[str, str]) -> dict[str, int]:
    for resource, quantity in quantities.items():
        total[resource] = total.get(resource, 0) + amount(resource, quantity)
    return total


def _raise_to(peak: dict[str, int], amounts: Mapping[str, int]) -> None:
    for resource, number in amounts.items():
        peak[resource] = max(peak.get(resource, 0), number)
