"""What a task asked for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from cubeyard.workflow.models import Template
from myapp.compute.capacity import CPU, GPU, MEMORY
from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.pods import containers_of

_Resources = Mapping[str, Any]
_LARGEST_AMOUNT = 2**62
_MOST_GPUS = 2**31 - 1


@dataclass(frozen=True)
class Asked:
    containers: Mapping[str, _Resources] = field(default_factory=dict)
    """The `resources` of those that run side by side, by name."""
    whole: _Resources = field(default_factory=dict)
    """Those of the pod, which go before its containers'."""
    devices: Collection[str] = (GPU,)

    def request(self, resource: str) -> int | None:
        """As in Kubernetes, a limit without a request is also the request."""
        together = sum(_request(each, resource) for each in self.containers.values())
        return min(_request(self.whole, resource) or together, _LARGEST_AMOUNT) or None

    def limit(self, resource: str) -> int | None:
        own = [_amount(each, "limits", resource) for each in self.containers.values()]
        return min(_amount(self.whole, "limits", resource) or (sum(own) if all(own) else 0), _LARGEST_AMOUNT) or None

    def memory_limits(self) -> dict[str, int | None]:
        return {name: _amount(each, "limits", MEMORY) or None for name, each in self.containers.items()}

    def columns(self) -> dict[str, int | None]:
        return {
            "containers": max(1, len(self.containers)),
            "cpu_request": self.request(CPU),
            "cpu_limit": self.limit(CPU),
            "memory_request": self.request(MEMORY),
            "memory_limit": self.limit(MEMORY),
            "gpus": min(sum(self.request(device) or 0 for device in self.devices), _MOST_GPUS),
        }


def asked_by_template(template: Mapping[str, Any]) -> Asked:
    together = containers_of(cast(Template, template))[len(template.get("initContainers", [])) :]
    containers = {each.get("name", ""): each.get("resources") or {} for each in together}
    return Asked(containers, template.get("podResources") or {})


def asked_by_pod(pod: KubeObject, devices: Collection[str]) -> Asked:
    together = (each for each in pods.containers_of(pod) if each.role in ("main", "sidecar"))
    containers = {each.name: each.spec.get("resources") or {} for each in together}
    return Asked(containers, pod["spec"].get("resources") or {}, devices)


def asked_together(members: Sequence[Asked]) -> Asked:
    """A gang counts as if its members were its containers."""
    own = (each.whole or next(iter(each.containers.values()), {}) for each in members)
    return Asked({str(rank): each for rank, each in enumerate(own)}, devices={d for m in members for d in m.devices})


def _request(resources: _Resources, resource: str) -> int:
    return _amount(resources, "requests" if resource in (resources.get("requests") or {}) else "limits", resource)


def _amount(resources: _Resources, side: str, resource: str) -> int:
    quantity = (resources.get(side) or {}).get(resource)
    return 0 if quantity is None else max(0, pods.amount(resource, str(quantity)))
