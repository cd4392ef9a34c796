"""`cubeyard apply`"""

from dataclasses import replace
from typing import Annotated

import typer

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.cli.runs.arguments import Project, read_input
from myapp.cli.runs.gateway import connect
from myapp.cli.runs.text import remark


def apply(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="YAML or JSON, or - for standard input.")],
    project: Project = "default",
) -> None:
    """Store WorkflowTemplates, ClusterWorkflowTemplates, ConfigMaps, Secrets and claims for runs to refer to.

    The files are taken in order. Of each, all objects are stored or none.
    """
    with connect() as gateway:
        for file in [read_input(path) for path in files]:
            try:
                stored, warnings = gateway.apply(project, file.data)
            except InvalidDocumentError as error:
                raise InvalidDocumentError(replace(each, file=file.name) for each in error.problems) from None
            remark(*(f"{file.name}:{warning}" for warning in warnings))
            remark(*(f"{each} is stored in project {project}." for each in stored))
