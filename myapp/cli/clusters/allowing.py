"""`cubeyard cluster allow` and `disallow`: one allowance of one project, leaving all others as they are."""

from typing import Annotated

import typer

from myapp.cli.calling import routes
from myapp.cli.clusters import arguments as given
from myapp.cli.runs.arguments import as_name
from myapp.cli.runs.text import remark
from myapp.clusters.api import clusters as api
from myapp.compute.kubernetes.policy.allowances import ALLOWANCES
from myapp.errors import ConflictError, InvalidInputError

_Allowance = Annotated[str, typer.Argument(metavar="ALLOWANCE", callback=as_name, help="Such as resource-templates.")]


def allow(name: given.ClusterName, project: given.ProjectName, allowance: _Allowance) -> None:
    """Give a project an allowance on a cluster."""
    _change(name, project, allowance, allowed=True)
    remark(f"Project {project} has the allowance {allowance} on cluster {name}.")


def disallow(name: given.ClusterName, project: given.ProjectName, allowance: _Allowance) -> None:
    """Withdraw a project's allowance on a cluster."""
    _change(name, project, allowance, allowed=False)
    remark(f"Project {project} does not have the allowance {allowance} on cluster {name}.")


def _change(name: str, project: str, allowance: str, *, allowed: bool) -> None:
    if allowance not in ALLOWANCES:
        raise InvalidInputError(f"There is no allowance {allowance!r}. There are: {', '.join(ALLOWANCES)}.")
    with routes() as opened:
        options = opened.call(api.read_cluster, name).options
        if not allowed and allowance in options["allowances"]:
            raise ConflictError(f"Every project has {allowance} by the option `allowances`. Change that instead.")
        by_project = options["project_allowances"]
        own = {*by_project.pop(project, ())} - {allowance} | ({allowance} if allowed else set())
        by_project |= {project: sorted(own)} if own else {}
        opened.call(api.set_options, name, api.OptionsChange(options={"project_allowances": by_project}))
