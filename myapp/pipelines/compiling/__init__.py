"""From a graph without errors to an Argo Workflow."""

from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.literals import MARK, escape
from cubeyard.dsl.texts import without_empty
from cubeyard.workflow.models import API_VERSION
from myapp.pipelines.compiling.caching import prepared_for_cache
from myapp.pipelines.compiling.calls import Caller
from myapp.pipelines.compiling.leaves import leaf_template
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.naming import ENTRYPOINT
from myapp.templates.spec import Argument, TemplateRef, TemplateSpec


def compile_graph(
    graph: PipelineGraph,
    specs: Mapping[TemplateRef, TemplateSpec],
    stored: Mapping[str, Mapping[str, str]] | None = None,
) -> dict[str, Any]:
    """`stored` holds, by task and input, the keys of artifacts that an earlier run gives."""
    steps: dict[str, Step] = {}
    for task in graph.tasks:
        spec = specs.get(task.template, TemplateSpec(name="")) if task.skip else specs[task.template]
        prepared = prepared_for_cache(Step(task, spec, (stored or {}).get(task.id, {})), graph)
        steps |= {step.task.id: step for step in prepared}
    running = [step for step in steps.values() if not step.task.skip]
    read = {value.task for step in running for value in step.task.outputs_read()}
    identified = {value.task for step in running if step.task.cache for value in step.files.values()}
    filed = {(value.task, value.output) for step in running for value in step.files.values()}
    parameters = {parameter.name: parameter for parameter in graph.parameters}
    tasks, templates = [], []
    for step in steps.values():
        task, caller = step.task, Caller(step, steps, parameters)
        if task.loop and not task.skip and (task.loop.parallelism or task.id in read):
            call, loop = caller.wrapped()
            templates.append(loop)
        else:
            call = caller.direct()
        tasks.append(call)
        templates.append(leaf_template(step, graph, filed, names_origin=task.id in identified))
    spec_fields = {
        "entrypoint": ENTRYPOINT,
        "arguments": without_empty({"parameters": list(map(_parameter, graph.parameters))}),
        "parallelism": graph.parallelism,
        "templates": [{"name": ENTRYPOINT, "dag": {"tasks": tasks}}, *templates],
    }
    metadata = {"generateName": f"{ENTRYPOINT}-", "annotations": dict(MARK)}
    return {"apiVersion": API_VERSION, "kind": "Workflow", "metadata": metadata, "spec": without_empty(spec_fields)}


def _parameter(parameter: Argument) -> dict[str, Any]:
    needed = parameter.required and parameter.default is None
    closed = parameter.type == "choice" and (needed or parameter.default is not None)
    described = {"enum": closed and list(map(escape, parameter.choices)), "description": escape(parameter.help)}
    value = {} if needed else {"value": escape(parameter.default or "")}
    return {"name": parameter.name, **value, **without_empty(described)}
