"""`cubeyard compile`, and compiling an SDK file for the verbs that take a Workflow."""

import json
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from cubeyard.dsl import job_templates
from cubeyard.dsl.compiling import compile as compile_pipeline
from cubeyard.dsl.loading import blaming, load_pipeline
from cubeyard.workflow.writing import to_yaml
from myapp.errors import InvalidInputError, RefusedError


def compile_file(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A Python file, or FILE:NAME for one of its pipelines.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")] = None,
    project: Annotated[
        str, typer.Option(metavar="NAME", envvar="CUBEYARD_PROJECT", help="The project whose job templates it uses.")
    ] = "default",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of YAML.")] = False,
) -> None:
    """Print the Workflow of a Python file's pipeline."""
    workflow = compiled(file, project)
    data = (json.dumps(workflow, indent=2, ensure_ascii=False) + "\n" if as_json else to_yaml(workflow)).encode()
    if output is None:
        sys.stdout.buffer.write(data)
        return
    if output.suffix.lower() == ".py":
        raise InvalidInputError(f"{output} is a Python file's name. Give the Workflow one that ends in .yaml.")
    try:
        output.write_bytes(data)
    except OSError as error:
        raise InvalidInputError(f"{output} cannot be written: {error.strerror}.") from None


def compiled(file: str, project: str, parameters: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`parameters` are checked against the pipeline's types. What the file prints goes to standard error."""
    token = job_templates.finder.set(partial(_job_template, project))
    try:
        with redirect_stdout(sys.stderr), blaming(file):
            pipeline = load_pipeline(file)
            workflow = compile_pipeline(pipeline)
            if parameters is not None:
                pipeline._check_texts(parameters)
            return workflow
    finally:
        job_templates.finder.reset(token)


def _job_template(project: str, name: str, *, scope: Any, version: int | None) -> dict[str, Any]:
    from myapp.cli.calling import routes
    from myapp.templates import api

    with routes() as opened:
        try:
            if version is None:
                return opened.call(api.read_job_template, project, scope, name).model_dump(mode="json")
            return opened.call(api.read_job_template_version, project, scope, name, version).model_dump(mode="json")
        except RefusedError as error:
            raise LookupError(error) from None
