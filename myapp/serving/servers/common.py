"""What the checks and plans of all servers are made of."""

import posixpath
import re
from decimal import Decimal
from typing import NoReturn

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.serving.signatures import ANY_SIZE, Framework, TensorSpec
from cubeyard.workflow.quantities import parse_quantity
from myapp.errors import InvalidInputError, blaming
from myapp.serving.registry.models import ModelVersion
from myapp.serving.specs import ReplicaSpec

RUNTIME_IMAGE = "cubeyard/runtime:0.1"
_SIMPLE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")


def refuse(field: str, message: str) -> NoReturn:
    with blaming(field):
        raise InvalidInputError(message)


def require_framework(server: str, version: ModelVersion, takes: tuple[Framework, ...]) -> None:
    if version.framework not in takes:
        step = "Use the server `cubeyard`." if version.framework != "other" else " ".join(version.remarks)
        said = f"{server} is set up for {' and '.join(takes)} models, and {version.reference} is {version.framework}."
        refuse("server", f"{said} {step}".strip())


def require_simple_name(server: str, name: str) -> None:
    if not _SIMPLE_NAME.fullmatch(name):
        refuse(
            "name",
            f"{server} cannot serve a model as {name!r}. Name the service with ASCII letters, digits, dots, dashes and "
            "underscores, beginning with a letter or a digit.",
        )


def amount_of(spec: ReplicaSpec, resource: str) -> Decimal:
    try:
        return parse_quantity(spec.resources.get(resource, "0"))
    except ValueError:
        refuse("resources", f"The {resource} of a replica is no quantity. Write it as in 2, 0.5 or 4Gi.")


def gpus_of(spec: ReplicaSpec) -> Decimal:
    """How many it computes on. Asking only for their memory gives a part of one."""
    if spec.device == "cpu":
        return Decimal(0)
    count = sum(amount_of(spec, name) for name in spec.resources if "/" in name and name != ACCELERATOR_MEMORY)
    return Decimal(count or bool(amount_of(spec, ACCELERATOR_MEMORY)))


def has_rows(version: ModelVersion) -> bool:
    """Whether requests can be joined: each tensor is known to begin with a dimension of any size."""
    tensors = tensors_of(version)
    return bool(tensors) and all(each.get("shape", [])[:1] == [ANY_SIZE] for each in tensors)


def tensors_of(version: ModelVersion) -> list[TensorSpec]:
    return [*version.signature["inputs"], *version.signature["outputs"]] if version.signature else []


def entry_path(folder: str, version: ModelVersion) -> str:
    return folder if version.entry == "." else f"{folder}/{version.entry}"


def layout_of(version: ModelVersion, *, source: str = "", target: str = "") -> dict[str, str]:
    """Its files below `source`, moved below `target`."""
    start = "" if source in ("", ".") else f"{source}/"
    paths = (file["path"] for file in version.files)
    return {posixpath.join(target, path.removeprefix(start)): path for path in paths if path.startswith(start)}
