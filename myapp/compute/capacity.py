"""What a task asks for, and what this machine has."""

import math
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, cast

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.workflow.gangs import Gang, Role
from cubeyard.workflow.models import Template
from cubeyard.workflow.quantities import parse_quantity
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.gangs import gang_of
from myapp.engine.pods import containers_of

CPU, MEMORY, GPU = "cpu", "memory", "nvidia.com/gpu"
GPU_SHARE, WHOLE_GPU = "gpu-thousandths", 1000
_SCALES = {CPU: 1000, MEMORY: 1, GPU: 1}
_NOT_COUNTED = ("ephemeral-storage", "hugepages-", ACCELERATOR_MEMORY)
_GPU_QUERY_SECONDS = 10

Amounts = dict[str, int]
"""Millicores, bytes and whole GPUs, by Kubernetes' names. What is not asked for is left out."""


@dataclass
class Machine:
    """What is left as None is detected when it is first needed."""

    cpus: float | None = None
    memory: str | None = None
    gpus: int | None = None

    def capacity(self, resource: str) -> int:
        if resource == CPU:
            return round((self.cpus or _usable_cores()) * 1000)
        if resource == MEMORY:
            detected = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
            return int(parse_quantity(self.memory)) if self.memory else detected
        return self._gpu_count if resource == GPU else 0

    @cached_property
    def _gpu_count(self) -> int:
        if self.gpus is not None or not shutil.which("nvidia-smi"):
            return self.gpus or 0
        try:
            listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=_GPU_QUERY_SECONDS).stdout
        except (OSError, subprocess.TimeoutExpired):
            return 0
        return sum(line.startswith(b"GPU ") for line in listing.splitlines())


def amounts_for(template: Template, machine: Machine) -> Amounts:
    """What the task holds while it runs. Raises SetupError if this machine could never give it.

    As in Kubernetes, a limit without a request is also the request. But a CPU or memory limit only says what a task
    may use, so one beyond the machine takes the whole machine.
    """
    gang, amounts = gang_of(template), {}
    for resource, (wanted, needed) in (_asked_by_gang(template, gang) if gang else _asked_by_pod(template)).items():
        capacity = machine.capacity(resource)
        if needed > capacity:
            has = describe({resource: capacity}) if capacity else "none"
            asks, fix = "it asks", "Lower the request"
            if gang and len(gang.members) > 1:
                asks, fix = f"its {len(gang.members)} members together ask", "Use fewer replicas, lower their requests"
            cause = f"{asks} for {describe({resource: needed})} and this machine has {has}"
            raise SetupError("NeverFits", cause, f"{fix}, or run it on a larger machine.")
        if wanted:
            amounts[resource] = min(wanted, capacity)
    return amounts


def gpu_share_of(template: Template) -> int | None:
    """In thousandths, if its one container asks for less than a whole GPU."""
    asked = containers_of(template)[0].get("resources", {}).get("limits", {}).get(GPU, 0)
    share = math.ceil(_quantity(GPU, asked) * WHOLE_GPU)
    return share if 0 < share < WHOLE_GPU else None


def member_template(template: Template, role: Role) -> Template:
    """A gang's template with the resources of one member."""
    kind = "container" if "container" in template else "script"
    own = cast(dict[str, Any], template)[kind]
    return cast(Template, {**template, kind: {**own, "resources": role.resources(own.get("resources", {}))}})


def describe(amounts: Mapping[str, int]) -> str:
    words = []
    for resource, amount in amounts.items():
        if resource == CPU:
            words.append(f"{amount / 1000:g} CPU{'' if amount == 1000 else 's'}")
        elif resource == MEMORY:
            unit, size = ("GiB", 2**30) if amount >= 2**30 else ("MiB", 2**20)
            words.append(f"{round(amount / size, 1):g} {unit} of memory")
        elif resource == GPU:
            count = amounts[GPU_SHARE] / WHOLE_GPU if GPU_SHARE in amounts else amount
            words.append(f"{count} GPU{'' if count == 1 else 's'}")
        elif resource != GPU_SHARE:
            words.append(f"{amount} {resource}")
    return " and ".join(words)


def _asked_by_pod(template: Template) -> dict[str, tuple[int, int]]:
    containers, first = containers_of(template), len(template.get("initContainers", []))
    asked = [_asked(container.get("resources", {})) for container in containers]
    pod = _asked(template.get("podResources", {}))
    resources = sorted({name for each in (*asked, pod) for name in each})
    return {name: pod.get(name) or _total(name, asked[:first], asked[first:]) for name in resources}


def _asked_by_gang(template: Template, gang: Gang) -> dict[str, tuple[int, int]]:
    asked = [each for role in gang.roles for each in [_asked_by_pod(member_template(template, role))] * role.replicas]
    return {name: _total(name, (), asked) for name in sorted({name for each in asked for name in each})}


def _asked(resources: Mapping[str, Any]) -> dict[str, tuple[int, int]]:
    """For each resource: how much the container would take, and how much it cannot do without."""
    requests, asked = resources.get("requests", {}), {}
    for resource, text in {**resources.get("limits", {}), **requests}.items():
        if not resource.startswith(_NOT_COUNTED):
            amount = math.ceil(_quantity(resource, text) * _SCALES.get(resource, 1))
            asked[resource] = (amount, amount if resource in requests or resource not in (CPU, MEMORY) else 0)
    return asked


def _total(
    resource: str, in_turn: Iterable[Mapping[str, tuple[int, int]]], together: list[dict[str, tuple[int, int]]]
) -> tuple[int, int]:
    pairs = [each.get(resource, (0, 0)) for each in together]
    stages = [(sum(a for a, _ in pairs), sum(b for _, b in pairs)), *(each.get(resource, (0, 0)) for each in in_turn)]
    return max(a for a, _ in stages), max(b for _, b in stages)


def _quantity(resource: str, text: str | int | float) -> Decimal:
    try:
        return max(parse_quantity(text), Decimal(0))
    except ValueError:
        cause = f"its amount of {resource} is `{excerpt(str(text))}`, which is no quantity such as `500m` or `2Gi`"
        raise SetupError("BadValue", cause, "Correct the field or the parameter that it comes from.") from None


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
