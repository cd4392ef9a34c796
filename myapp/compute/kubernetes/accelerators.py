"""Accelerators by vendor and model, and the names under which a cluster shares them out."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.workflow.quantities import parse_quantity
from myapp.compute.capacity import CPU, Amounts

RESOURCE_NAME = r"^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
_LABEL_NAME = r"^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
_Resource = Annotated[str, StringConstraints(pattern=RESOURCE_NAME)]
_ASCEND_CHIPS = ("910", "910A", "910B2", "910B3", "910B4", "910B4-1", "910C", "310P")


class Accelerator(BaseModel):
    """The fields are stored data."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True, protected_namespaces=()
    )

    resource: _Resource
    """What nodes offer and tasks ask for, such as `nvidia.com/gpu`."""
    vendor: Annotated[str, StringConstraints(min_length=1, max_length=64)]
    kind: Literal["GPU", "NPU"] = "GPU"
    model_label: Annotated[str, StringConstraints(pattern=_LABEL_NAME)] | None = None
    """The node label that holds the model."""
    memory_resource: _Resource | None = None
    """The sharing plug-in's name for MiB of a device's memory."""
    memory_percent_resource: _Resource | None = None
    cores_percent_resource: _Resource | None = None

    def sharing_resources(self) -> set[str]:
        return {
            name for name in (self.memory_resource, self.memory_percent_resource, self.cores_percent_resource) if name
        }

    def shares(self, *, with_memory: bool) -> bool:
        """A part of a device whose memory is not limited would still take all of it."""
        return bool(self.memory_percent_resource or (with_memory and self.memory_resource))


Accelerators = Mapping[str, Accelerator]
"""By resource."""


def accelerators_of(own: Iterable[Accelerator] = (), *, sharing: bool = True) -> Accelerators:
    """The built-in ones with HAMi's names, and in place of or beside them, a cluster's own."""
    table = {each.resource: each for each in (*_built_in(), *own)}
    unshared = dict.fromkeys(("memory_resource", "memory_percent_resource", "cores_percent_resource"))
    return table if sharing else {name: each.model_copy(update=unshared) for name, each in table.items()}


def _built_in() -> Iterable[Accelerator]:
    yield Accelerator(
        resource="nvidia.com/gpu",
        vendor="NVIDIA",
        model_label="nvidia.com/gpu.product",
        memory_resource="nvidia.com/gpumem",
        memory_percent_resource="nvidia.com/gpumem-percentage",
        cores_percent_resource="nvidia.com/gpucores",
    )
    yield Accelerator(
        resource="amd.com/gpu",
        vendor="AMD",
        model_label="amd.com/gpu.product-name",
        memory_resource="amd.com/gpumem",
        cores_percent_resource="amd.com/gpucores",
    )
    for chip in _ASCEND_CHIPS:
        name = f"huawei.com/Ascend{chip}"
        yield Accelerator(
            resource=name,
            vendor="Ascend",
            kind="NPU",
            model_label="node.kubernetes.io/npu.chip.name",
            memory_resource=None if chip == "910" else f"{name}-memory",  # plain 910 is Huawei's own plug-in's name
        )


def parse_amounts(quantities: Mapping[str, str | int | float]) -> Amounts:
    """Millicores, bytes and counts. Raises ValueError for what is no quantity."""
    return {name: math.ceil(parse_quantity(text) * (1000 if name == CPU else 1)) for name, text in quantities.items()}


def is_device(resource: str) -> bool:
    return "/" in resource and resource != ACCELERATOR_MEMORY


def device_resources(resources: Mapping[str, Any], accelerators: Accelerators) -> dict[str, Any]:
    """A container's `resources` as Kubernetes takes them: whole devices, and their parts by the plug-in's names."""
    asked = {**resources.get("limits", {}), **resources.get("requests", {})}
    memory = asked.get(ACCELERATOR_MEMORY)
    mebibytes = math.ceil(parse_quantity(memory) / 2**20) if memory else 0
    devices: dict[str, str] = {}
    for name, text in asked.items():
        if is_device(name):
            amount = parse_quantity(text)
            devices[name] = str(math.ceil(amount))
            if amount > 0 and name in accelerators:
                devices = _part(accelerators[name], amount, mebibytes) | devices
    if not devices and memory is None:
        return dict(resources)
    requests, limits = (
        {name: text for name, text in resources.get(side, {}).items() if "/" not in name}
        for side in ("requests", "limits")
    )
    return {
        name: value for name, value in {**resources, "requests": requests, "limits": limits | devices}.items() if value
    }


def _part(accelerator: Accelerator, amount: Decimal, mebibytes: int) -> dict[str, str]:
    wanted = {accelerator.memory_resource: mebibytes}
    if amount < 1 and accelerator.shares(with_memory=bool(mebibytes)):
        percent = math.ceil(amount * 100)
        wanted[accelerator.cores_percent_resource] = percent
        if not (mebibytes and accelerator.memory_resource):
            wanted[accelerator.memory_percent_resource] = percent
    return {name: str(value) for name, value in wanted.items() if name and value}


def matching_models(model: str, offered: Iterable[str]) -> list[str]:
    """The labels that hold the model's words in a row: `a100` names `NVIDIA-A100-SXM4-80GB`, and `A10` does not."""
    words = _words(model)
    return sorted({each for each in offered if words in _words(each)})


def _words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "
