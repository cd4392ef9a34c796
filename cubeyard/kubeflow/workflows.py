"""The Workflow around the templates: its parameters, settings and annotations."""

import json
from typing import Any

from cubeyard.dsl.literals import MARK, NOTHING, escape
from cubeyard.dsl.names import JSON_OUTPUTS, slug
from cubeyard.dsl.texts import Computed, Piece, as_field, without_empty
from cubeyard.kubeflow import launching
from cubeyard.kubeflow.artifacts import NO_ARTIFACTS
from cubeyard.kubeflow.dags import write_dag
from cubeyard.kubeflow.parameters import DESCRIPTION, ORIGIN, TYPE_NAMES, checked, compiled_value
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import RUN_VARIABLES, split
from cubeyard.kubeflow.pods import WORKSPACE_VOLUME
from cubeyard.kubeflow.scopes import Scope, choices_of
from cubeyard.kubeflow.templates import input_value
from cubeyard.kubeflow.translation import Translation
from cubeyard.kubeflow.values import Constant, Dynamic
from cubeyard.workflow.models import API_VERSION
from cubeyard.workflow.validation.names import VALUE_NAME
from cubeyard.workflow.validation.report import quote

_LIFETIMES = ("Completion", "Success", "Failure")


def write_workflow(translation: Translation) -> dict[str, Any]:
    pipeline = translation.source.pipeline
    root, info = pipeline / "root", pipeline / "pipelineInfo"
    if (folder := pipeline / "defaultPipelineRoot").text:
        folder.place.warning("`pipeline_root` is ignored: artifacts go to the project's storage.", "")
    _check_executors(translation)
    scope, template = Scope(translation, root), translation.new_template("pipeline", root)
    declared = (root / "inputDefinitions" / "parameters").members()
    parameters = [_parameter(scope, name, each) for name, each in declared.items()]
    for name, each in (root / "inputDefinitions" / "artifacts").members().items():
        scope.own["artifacts", name] = NO_ARTIFACTS
        if not (each / "isOptional").value:
            each.refuse(f"A run cannot be given the artifact {quote(name)}.", "Take its address, and use dsl.importer.")
    inputs = without_empty({"parameters": [{"name": name} for name in declared]})
    template |= without_empty({"annotations": dict(JSON_OUTPUTS), "inputs": inputs})
    write_dag(scope, template, {})

    described = {
        "name": (info / "name").text,
        "description": (info / "description").text,
        "inputs": [_described(name, each) for name, each in declared.items()],
    }
    programs = {launching.annotation(name): launching.source_of(name) for name in sorted(translation.programs)}
    # In JSON, so that Argo finds no tag in it.
    description = json.dumps(described, ensure_ascii=False).replace("{{", "{\\u007b").replace("{{", "{\\u007b")
    annotations = {**MARK, **ORIGIN, DESCRIPTION: description, **programs}
    spec = {
        "entrypoint": template["name"],
        "onExit": translation.exit_handler,
        "arguments": without_empty({"parameters": parameters}),
        "imagePullSecrets": [{"name": name} for name in translation.pull_secrets],
        **_settings(translation),
        "templates": [each for each, _ in translation.templates.values()],
    }
    metadata = {"generateName": f"{slug((info / 'name').text) or 'pipeline'}-", "annotations": annotations}
    return {"apiVersion": API_VERSION, "kind": "Workflow", "metadata": metadata, "spec": without_empty(spec)}


def _check_executors(translation: Translation) -> None:
    executors = translation.source.pipeline / "deploymentSpec" / "executors"
    for label, settings in (translation.source.kubernetes / "deploymentSpec" / "executors").members().items():
        image = (executors / label / "container" / "image").text
        if settings.value and (not image or image.startswith("argostub/")):
            settings.refuse(f"The settings for {quote(label)} belong to no component's container.", "Remove them.")


def _may_be_none(declared: Part) -> bool:
    return bool((declared / "isOptional").value) and not declared / "defaultValue"


def _described(name: str, declared: Part) -> dict[str, Any]:
    type_name, description = TYPE_NAMES[(declared / "parameterType").text], (declared / "description").text
    more = {"description": description, "optional": _may_be_none(declared), "choices": choices_of(declared)}
    return {"name": name, "type": type_name, **without_empty(more)}


def _parameter(scope: Scope, name: str, declared: Part) -> dict[str, Any]:
    """None is the empty text, except for a string."""
    if not VALUE_NAME.pattern.fullmatch(name):
        declared.refuse(f"Argo does not allow {quote(name)} as the name of a pipeline's parameter.", VALUE_NAME.fix)
    type_name, optional = TYPE_NAMES[(declared / "parameterType").text], _may_be_none(declared)
    value = input_value(name, optional=optional and type_name == "String")
    if optional and type_name != "String":
        value = Dynamic(value.expression, f"{value.escaped} == ''")
    scope.own["parameters", name] = value
    if optional:
        return {"name": name, "value": NOTHING if type_name == "String" else ""}
    if not (default := declared / "defaultValue"):
        return {"name": name}
    try:
        text = Constant(checked(Constant(compiled_value(default.value, type_name)).text, type_name, [])).text
    except ValueError as error:
        default.refuse(f"The default of {quote(name)} must be {error}.")
        return {"name": name}
    pieces: list[Piece] = []
    for each in split(text):
        if isinstance(each, str):
            pieces.append(escape(each))
        elif each.form in RUN_VARIABLES:
            pieces.append(Computed(RUN_VARIABLES[each.form], plain=True))
        else:
            each.refuse(default)
    return {"name": name, "value": as_field(pieces)}


def _settings(translation: Translation) -> dict[str, Any]:
    config, workspace = translation.source.kubernetes / "pipelineConfig", translation.workspace
    claim = {
        "accessModes": ["ReadWriteOnce"],
        **((workspace / "kubernetes" / "pvcSpecPatch").value or {}),
        "resources": {"requests": {"storage": (workspace / "size").text}},
    }
    return {
        "activeDeadlineSeconds": max((config / "activeDeadlineSeconds").number, 0),
        "ttlStrategy": without_empty(
            {f"secondsAfter{end}": (config / f"resourceTtlOn{end}").number for end in _LIFETIMES}
        ),
        "volumeClaimTemplates": workspace.value and [{"metadata": {"name": WORKSPACE_VOLUME}, "spec": claim}],
    }
