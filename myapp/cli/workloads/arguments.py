"""How a workload is named and set up on the command line."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from myapp.cli.calling import Routes
from myapp.cli.durations import seconds_in
from myapp.cli.runs.arguments import as_name, as_text
from myapp.compute.capacity import CPU, GPU, MEMORY
from myapp.errors import InvalidInputError, NotFoundError
from myapp.workloads import api
from myapp.workloads.views import WorkloadView

Name = Annotated[str, typer.Argument(metavar="NAME", callback=as_name, help="Its name or its id.")]
Image = Annotated[str | None, typer.Option(metavar="IMAGE", callback=as_text, help="The image to run in.")]
Cpu = Annotated[str | None, typer.Option(metavar="CORES", callback=as_text, help="CPU, such as 2 or 500m.")]
Memory = Annotated[str | None, typer.Option(metavar="SIZE", callback=as_text, help="Memory, such as 4Gi.")]
Gpus = Annotated[str | None, typer.Option(metavar="N", callback=as_text, help="NVIDIA GPUs.")]
Cluster = Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="The cluster to run on.")]
Group = Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="The resource group to run in.")]
Idle = Annotated[str | None, typer.Option(metavar="DURATION", help="Stop it when idle so long, as in 2h, or `never`.")]
NoWait = Annotated[bool, typer.Option("--detach", "-d", help="Do not wait for it.")]


def setup_from(
    image: str | None = None,
    cpu: str | None = None,
    memory: str | None = None,
    gpus: str | None = None,
    cluster: str | None = None,
    group: str | None = None,
    idle: str | None = None,
) -> dict[str, Any]:
    """The fields of a `Setup` that were given."""
    resources = {name: text for name, text in ((CPU, cpu), (MEMORY, memory), (GPU, gpus)) if text is not None}
    fields = {"image": image, "resources": resources or None, "cluster": cluster, "group": group}
    given: dict[str, Any] = {name: value for name, value in fields.items() if value is not None}
    if idle is not None:
        given["idle_seconds"] = None if idle == "never" else seconds_in("--idle", idle)
    return given


def find_workload(opened: Routes, project: str, name: str, kinds: Sequence[str] = ()) -> WorkloadView:
    """One of the caller's in the project by its name, or any that they may see by its id."""
    if named := opened.call(api.list_workloads, project, api.WorkloadsQuery(name=name)).items:
        found = named[0]
    else:
        try:
            found = opened.call(api.read_workload, name)
        except NotFoundError:
            raise NotFoundError(
                f"You have nothing named {name!r} in project {project!r}. `cubeyard workload list` shows what you have."
            ) from None
    if kinds and found.kind not in kinds:
        raise InvalidInputError(f"{found.name!r} is of the kind {found.kind}. Use `cubeyard workload` for it.")
    return found
