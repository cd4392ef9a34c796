"""From a pipeline's function to an Argo Workflow."""

import json
import os
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.compiling.dags import Dags
from cubeyard.dsl.compiling.settings import seconds
from cubeyard.dsl.compiling.tidying import tidy
from cubeyard.dsl.launching import shared_code
from cubeyard.dsl.literals import MARK, escape
from cubeyard.dsl.mistakes import Place, collecting, here
from cubeyard.dsl.names import slug, value_name
from cubeyard.dsl.parameters import parameter_text, travelling
from cubeyard.dsl.pipelines import Pipeline
from cubeyard.dsl.runtime.launcher import MismatchError
from cubeyard.dsl.signatures import NO_DEFAULT, Input
from cubeyard.dsl.sources import Located, Parameter, Source
from cubeyard.dsl.texts import without_empty
from cubeyard.dsl.tree import Block, Trace, tracing
from cubeyard.dsl.value_types import kubeflow_name, members, without_none
from cubeyard.workflow.document import Document
from cubeyard.workflow.models import API_VERSION
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation import validate
from cubeyard.workflow.writing import to_yaml

_KUBEFLOW_SPEC = "pipelines.kubeflow.org/pipeline_spec"


def compile(pipeline: Pipeline, path: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """The Workflow, which is also written to `path` as YAML if that is given. Raises PipelineError."""
    if not isinstance(pipeline, Pipeline):
        here().refuse(f"Only a pipeline can be compiled, not a {type(pipeline).__name__}.", "Put @dsl.pipeline on it.")
    root = pipeline._block(pipeline._place)
    trace = Trace(root)
    with collecting(), tracing(trace):
        inputs = pipeline._inputs()
        parameters = [_parameter(each, pipeline._place) for each in inputs]
        results = pipeline._trace(root, {each.name: _source(each) for each in inputs})
        for place, what in trace.unopened.values():
            place.report(f"This {what} has no effect.", f"Write `with {what}(...):`, and indent its tasks.")
        for name in (each for each in results if value_name(each) != each):
            fix = "Use ASCII letters, digits, _ and single dashes."
            pipeline._place.report(f"The output {name!r} has a name that Argo does not take.", fix)
    with collecting(), tracing(trace):
        secrets = [name for each in (root, *root.walk()) if isinstance(each, Block) for name in each.pull_secrets]
        entry, on_exit = tidy(root)
        dags = Dags(entry, on_exit, results)
    spec = {
        "entrypoint": dags.entrypoint,
        "onExit": dags.on_exit,
        "arguments": without_empty({"parameters": parameters}),
        "parallelism": pipeline._options.get("parallelism"),
        "activeDeadlineSeconds": seconds(pipeline._options.get("timeout")),
        "imagePullSecrets": [{"name": name} for name in dict.fromkeys(secrets)],
        "templates": dags.templates,
    }
    commands = (template.get("container", {}).get("command", ()) for template in dags.templates)
    metadata = {
        "generateName": f"{slug(pipeline.name) or 'pipeline'}-",
        "labels": dict(pipeline._options.get("labels") or {}),
        "annotations": {**MARK, _KUBEFLOW_SPEC: _described(pipeline, inputs), **shared_code(commands)},
    }
    workflow = {
        "apiVersion": API_VERSION,
        "kind": "Workflow",
        "metadata": without_empty(metadata),
        "spec": without_empty(spec),
    }
    with collecting():
        _check(workflow, dags.places, pipeline._place)
    if path is not None:
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            file.write(to_yaml(workflow))
    return workflow


def _source(given: Input) -> Source:
    parameter = Parameter(travelling(given.type), given.name)
    return Located(given.type, parameter) if without_none(given.type) == "file" else parameter


def _parameter(given: Input, place: Place) -> dict[str, Any]:
    if not given.name.isascii():
        place.report(f"The parameter {given.name} has a name that Argo does not take.", "Use ASCII letters and digits.")
    fields: dict[str, Any] = {"name": given.name}
    try:
        if given.default is not NO_DEFAULT:
            fields["value"] = escape(parameter_text(given.default, given.type, f"The default of {given.name}"))
        if isinstance(given.type, tuple) and given.type[0] == "literal":
            fields["enum"] = [escape(parameter_text(each, given.type, given.name)) for each in given.type[1:]]
    except MismatchError as error:
        place.report(f"{error}.")
    if character := unusable_character(fields.get("value", "")):
        place.report(f"The default of {given.name} holds {character}, which a run's parameter cannot.")
    return fields


def _described(pipeline: Pipeline, inputs: tuple[Input, ...]) -> str:
    """Where the run's form and Kubeflow's clients look for the names and types."""
    listed = [
        without_empty(
            {"name": each.name, "type": kubeflow_name(travelling(each.type)), "optional": "none" in members(each.type)}
        )
        for each in inputs
    ]
    described = without_empty({"name": pipeline.name, "description": pipeline.description, "inputs": listed})
    return json.dumps(described).replace("{{", "{\\u007b")


def _check(workflow: dict[str, Any], places: Mapping[str, Place], otherwise: Place) -> None:
    """What is passed on in Kubernetes' own terms is judged here, and blamed on the task that has it."""
    for problem in validate(Document(workflow)):
        if problem.severity == "error":
            path, place, message = problem.path, otherwise, problem.message
            if path[:2] == ("spec", "templates") and len(path) > 2 and isinstance(path[2], int):
                place = places[workflow["spec"]["templates"][path[2]]["name"]]
                message = message.replace(f"spec.templates[{path[2]}].", "")
            place.report(message, problem.fix)
