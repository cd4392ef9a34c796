"""What a user chooses for a workload of any kind, and the checks of it."""

import re
from collections.abc import Mapping

from pydantic import Field
from sqlalchemy.orm import Session

from cubeyard.workflow.quantities import parse_quantity
from myapp.clusters.models import Cluster, ResourceGroup
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, RefusedError, blaming
from myapp.projects.models import Project
from myapp.rest import Input
from myapp.runs.queueing.destinations import Destination, candidates_for

_IMAGE = re.compile(r"[A-Za-z0-9\[][-\w.:/@\[\]]*", re.ASCII)
_RESOURCE = re.compile(r"cpu|memory|ephemeral-storage|[a-z0-9][-a-z0-9.]{0,252}/[A-Za-z0-9][-\w.]{0,62}", re.ASCII)
_LEAST_MEMORY = 4 * 2**20
_LARGEST = 2**62


class Setup(Input):
    image: str | None = Field(default=None, max_length=512)
    """Without it, the kind's own. A process on the local cluster uses none."""
    resources: dict[str, str] = Field(default={}, max_length=16)
    """Quantities by Kubernetes' names, such as {"cpu": "2", "memory": "4Gi", "nvidia.com/gpu": "1"}."""
    cluster: str | None = None
    """With neither this nor a group: the local cluster if the project has it, or else its first group."""
    group: str | None = None
    idle_seconds: int | None = Field(default=None, ge=1, le=366 * 86_400)
    """It is stopped after so long without activity."""


def check_setup(setup: Setup) -> None:
    if setup.image is not None and not _IMAGE.fullmatch(setup.image):
        with blaming("image"):
            raise InvalidInputError(f"{excerpt(setup.image)!r} is not the name of an image, such as python:3.12-slim.")
    with blaming("resources"):
        _check_resources(setup.resources)


def place_for(
    session: Session, project: Project, cluster: str | None, group: str | None
) -> tuple[Cluster, ResourceGroup | None]:
    try:
        found = candidates_for(session, project, Destination(cluster, (group,) if group else ()))
    except RefusedError as error:
        error.problems = []
        with blaming("group" if group else "cluster"):
            raise
    return (found.groups[0].cluster, found.groups[0]) if found.groups else (found.clusters[0], None)


def _check_resources(resources: Mapping[str, str]) -> None:
    for name, text in resources.items():
        if not _RESOURCE.fullmatch(name):
            raise InvalidInputError(
                f"{excerpt(name)!r} is no resource. Use cpu, memory, ephemeral-storage, or a device such as "
                "nvidia.com/gpu."
            )
        try:
            amount = parse_quantity(text)
        except ValueError:
            amount = None
        if amount is None or not 0 <= amount < _LARGEST:
            raise InvalidInputError(f"The amount of {name} is {excerpt(text)!r}, not a quantity such as 500m or 2Gi.")
        if name == "memory" and 0 < amount < _LEAST_MEMORY:
            raise InvalidInputError(f"A memory of {text!r} is counted in bytes, and too small. Write it as in 2Gi.")
