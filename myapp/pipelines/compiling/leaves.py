"""The Argo template that does one task's work."""

import re
from collections.abc import Container
from typing import Any

from cubeyard.dsl.literals import EMPTY_VARIABLE, escape
from cubeyard.dsl.names import (
    ACCELERATOR_MEMORY,
    ACCELERATOR_MODEL,
    OUTPUTS_FOLDER,
    RENDERED_OUTPUTS,
    input_path,
    value_name,
)
from cubeyard.dsl.texts import without_empty
from cubeyard.workflow.duties import DUTIES
from myapp.compute.capacity import GPU
from myapp.engine.execution import DISPLAY_NAME
from myapp.pipelines.compiling import caching
from myapp.pipelines.compiling.commands import Command, output_path
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import PipelineGraph

_ARGO_DISPLAY_NAME = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9.]{0,61}[a-zA-Z0-9]")
_Outputs = Container[tuple[str, str]]


def unset_parameters(graph: PipelineGraph) -> set[str]:
    return {each.name for each in graph.parameters if each.default is None and not each.required}


def leaf_template(step: Step, graph: PipelineGraph, filed: _Outputs, *, names_origin: bool) -> dict[str, Any]:
    """`filed` are the outputs that some task reads as a file."""
    task, annotations = step.task, step.annotations()
    if _ARGO_DISPLAY_NAME.fullmatch(task.name) and not task.loop:
        annotations[DISPLAY_NAME] = task.name
    head = {"name": step.name, "annotations": annotations}
    if task.skip:  # it may be unfinished, so nothing of it is compiled
        return {**head, "suspend": {"duration": "0"}}
    origins = [caching.origin_input(name) for name in step.files if task.cache]
    parameters = [{"name": name} for name in (*map(value_name, step.texts), *origins)]
    if step.spec.kind == "approval":
        return {**head, **without_empty({"inputs": without_empty({"parameters": parameters})}), "suspend": {}}
    if duty := DUTIES.get(step.spec.kind):
        files = [
            *({"name": value_name(name)} for name in step.files),
            *({"name": value_name(name), "s3": {"key": key}} for name, key in step.stored.items()),
        ]
        inputs = {"parameters": [*parameters, {"name": duty.marker, "value": "{}"}], "artifacts": files}
        names = [*(each.name for each in step.spec.outputs), *([caching.ORIGIN] if names_origin else [])]
        supplied = [{"name": name, "valueFrom": {"supplied": {}}} for name in names]
        return {**head, "inputs": without_empty(inputs), "outputs": {"parameters": supplied}, "suspend": {}}
    if _has_accelerator(step) and (model := _resource(step, "accelerator_model")):
        annotations[ACCELERATOR_MODEL] = model
    command = Command(step, unset_parameters(graph))
    annotations |= command.gang_annotations()
    volumes, mounts = _volumes(step)
    container = {
        "image": command.image(),
        # Not in `args`: Argo moves long ones into a file, where Kubernetes would not unescape them.
        "args" if step.spec.use_entrypoint else "command": command.words(),
        "env": _variables(command, graph),
        "resources": _resources(step),
        "volumeMounts": mounts,
        "terminationMessagePolicy": "FallbackToLogsOnError",  # a failure's cause then quotes the log
    }
    artifacts = [
        *({"name": value_name(name), "path": input_path(name)} for name in step.files),
        *(
            {"name": value_name(name), "path": input_path(name), "s3": {"key": key}}
            for name, key in step.stored.items()
        ),
        *command.files(),
    ]
    template = without_empty(
        {
            **head,
            "inputs": without_empty({"parameters": parameters, "artifacts": artifacts}),
            "outputs": _outputs(step, filed, names_origin=names_origin),
            "container": without_empty(container),
            "volumes": volumes,
            "retryStrategy": task.retries and {"limit": task.retries, "retryPolicy": "Always"},
            "activeDeadlineSeconds": task.timeout_seconds,  # unlike `timeout`, it does not count waiting
        }
    )
    return {**template, "memoize": caching.memoize(step, template)} if task.cache else template


def _variables(command: Command, graph: PipelineGraph) -> list[dict[str, Any]]:
    own = command.variables()
    taken = {variable["name"] for variable in own}
    shared = ({"name": each.name, "value": escape(each.value)} for each in graph.environment if each.name not in taken)
    return [{"name": EMPTY_VARIABLE, "value": ""}, *shared, *own]


def _outputs(step: Step, filed: _Outputs, *, names_origin: bool) -> dict[str, Any]:
    parameters: list[dict[str, Any]] = []
    artifacts: list[dict[str, Any]] = []
    for output in step.spec.outputs:
        name, path = value_name(output.name), output_path(step, output.name)
        if output.name in RENDERED_OUTPUTS:
            artifacts.append({"name": name, "path": path, "optional": True})
        elif output.kind == "file" or (step.task.id, output.name) in filed:
            artifacts.append({"name": name, "path": path})
        if output.kind == "value":
            parameters.append({"name": name, "valueFrom": {"path": path}})
    if names_origin:
        parameters.append(caching.origin_output())
    return without_empty({"parameters": parameters, "artifacts": artifacts})


def _resources(step: Step) -> dict[str, Any]:
    cpu, memory = _resource(step, "cpu"), _resource(step, "memory")
    requests, limits = {"cpu": cpu, "memory": memory}, {"memory": memory}
    if _has_accelerator(step):
        limits[_resource(step, "accelerator") or GPU] = _resource(step, "gpu")
        limits[ACCELERATOR_MEMORY] = _resource(step, "accelerator_memory")
    return without_empty({"requests": without_empty(requests), "limits": without_empty(limits)})


def _resource(step: Step, name: str) -> str:
    return str(getattr(step.task.resources, name) or getattr(step.spec.resources, name, None) or "").strip()


def _has_accelerator(step: Step) -> bool:
    return _resource(step, "gpu") not in ("", "0")


def _volumes(step: Step) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    claims = {claim: f"claim-{n}" for n, claim in enumerate(dict.fromkeys(each.claim for each in step.task.mounts))}
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for claim, name in claims.items()]
    mounts = [
        without_empty(
            {"name": claims[each.claim], "mountPath": each.path, "subPath": each.sub_path, "readOnly": each.read_only}
        )
        for each in step.task.mounts
    ]
    if any(not output.path for output in step.spec.outputs):  # so that the folder exists in every image
        volumes.append({"name": "outputs", "emptyDir": {}})
        mounts.append({"name": "outputs", "mountPath": OUTPUTS_FOLDER})
    return volumes, mounts
