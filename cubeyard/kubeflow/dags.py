"""Pipelines and the groups inside them, as DAG templates."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from cubeyard.dsl.names import JSON_OUTPUTS, value_name
from cubeyard.dsl.texts import Computed, without_empty
from cubeyard.kubeflow import artifacts, exits
from cubeyard.kubeflow.claims import CLAIM_WRITERS
from cubeyard.kubeflow.conditions import condition
from cubeyard.kubeflow.containers import write_container
from cubeyard.kubeflow.importers import write_importer
from cubeyard.kubeflow.loops import Loop
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.policies import retry_strategy
from cubeyard.kubeflow.scopes import Call, Scope, node_name
from cubeyard.kubeflow.templates import CHANNEL, SIDES, Inputs, Side, Written, carrier, json_reader
from cubeyard.kubeflow.values import NONE, Value
from cubeyard.workflow.validation.report import quote

MAX_TEMPLATES = 5000
MAX_NESTING = 40
_FAILURES = ("Failed", "Errored")


def write_dag(scope: Scope, template: dict[str, Any], collections: Mapping[str, str]) -> Written:
    """`collections` is as for a `Call`."""
    tasks = (scope.component / "dag" / "tasks").members()
    if not tasks:
        scope.component.refuse("This pipeline or group has no tasks.", "Give it one, or remove it.")
    selectors, listed = _selectors(scope.component / "dag" / "outputs"), list[dict[str, Any]]()
    collected: dict[str, dict[str, str]] = {}
    for name, folder in collections.items():
        for task, output in selectors.get(("artifacts", name), []):
            collected.setdefault(task.text, {})[output.text] = folder
    read = {name for each in tasks.values() for name in _upstream(each)}
    read |= {task.text for sources in selectors.values() for task, _ in sources}
    for key in _in_order(tasks):
        reference = tasks[key] / "componentRef" / "name"
        component = scope.translation.source.pipeline / "components" / reference.text
        call = Call(scope, key, tasks[key], component, collected.get(key, {}), dict.fromkeys(_upstream(tasks[key])))
        if not _can_be_written(call, reference):
            continue
        call.ends_run = not scope.caller and len(tasks) == 2 and key not in read and bool(exits.guarded_group(call))
        entry = _write_task(call)
        if key in read or not exits.attach(call, entry, listed, template):  # nothing can wait for a handler
            listed.append(entry)
    template["dag"] = without_empty({"target": _target(scope), "tasks": listed})
    written = Written(template)
    _write_outputs(scope, selectors, written)
    return written


def _upstream(task: Part) -> dict[str, Part]:
    arguments = (each for side in SIDES for each in (task / "inputs" / side).members().values())
    producers = (source / "producerTask" for argument in arguments for source in argument.members().values())
    return {each.text: each for each in (*task / "dependentTasks", *producers) if each}


def _in_order(tasks: Mapping[str, Part]) -> list[str]:
    upstream = {key: _upstream(task) for key, task in tasks.items()}
    for name, at in (pair for each in upstream.values() for pair in each.items() if pair[0] not in tasks):
        at.refuse(f"There is no task {quote(name)} beside this one.")
    try:
        return [key for key in TopologicalSorter(upstream).static_order() if key in tasks]
    except CycleError as error:
        cycle = error.args[1]
        tasks[cycle[0]].refuse(f"Tasks wait for each other in a cycle: {' -> '.join(cycle)}.")
        return []


def _can_be_written(call: Call, reference: Part) -> bool:
    around, scope = [], call.scope
    while scope.caller:
        around.append(scope.component.place.path)
        scope = scope.caller.scope
    if not call.component:
        reference.refuse(f"There is no component {quote(reference.text)}.")
    elif call.component.place.path in around:
        reference.refuse(f"The component {quote(reference.text)} calls itself.", "Use dsl.ParallelFor.")
    elif len(around) >= MAX_NESTING:
        reference.refuse(f"Pipelines and groups are nested more than {MAX_NESTING} deep.", "Flatten them.")
    elif len(scope.translation.templates) >= MAX_TEMPLATES:
        scope.component.refuse(f"The pipeline has more than {MAX_TEMPLATES:,} tasks.", "Use dsl.ParallelFor.")
    else:
        return True
    return False


def _write_task(call: Call) -> dict[str, Any]:
    inputs, loop = Inputs(), None
    if call.is_loop:
        loop = Loop(call, inputs)
    if call.component / "dag":
        scope = loop.body if loop else Scope(call.scope.translation, call.component, call, [inputs])
        template = call.new_template(**JSON_OUTPUTS)
        written = write_dag(scope, template, loop.collections(template) if loop else call.collections)
    else:
        if loop:
            call.task.refuse(f"The loop {quote(call.title)} has no group of tasks as its body.")
        written = _write_work(call, inputs)
    declared = without_empty({"parameters": inputs.declared(), **written.template.get("inputs", {})})
    written.template |= without_empty({"inputs": declared, "retryStrategy": retry_strategy(call.task / "retryPolicy")})
    task = without_empty({"template": written.template["name"], "arguments": inputs.arguments()})
    if loop:
        task, written = loop.around(task, written)
    when = call.condition.text and Computed(condition(call.condition, lambda name: _operand(call, name))).tag()
    head = without_empty({"name": call.name, "depends": _depends(call), "when": when})
    call.scope.done[call.key] = call, written
    call.scope.translation.spend([head, task, written.template])
    return head | task


def _write_work(call: Call, inputs: Inputs) -> Written:
    label = call.component / "executorLabel"
    executor = call.scope.translation.source.pipeline / "deploymentSpec" / "executors" / label.text
    if importer := executor / "importer":
        return write_importer(call, inputs, importer)
    if not (container := executor / "container"):
        label.refuse(f"There is no container or importer {quote(label.text)} for the task {quote(call.title)}.")
        return Written(call.new_template())
    if write_claim := CLAIM_WRITERS.get((container / "image").text):
        return write_claim(call, inputs)
    return write_container(call, inputs, container)


def _operand(call: Call, name: str) -> tuple[Value, str]:
    if (value := call.given("parameters", name) or call.scope.find("parameters", name)) is None:
        call.condition.refuse(f"The condition reads {quote(name)}, which the task is not given.")
    return value or NONE, (call.declared("parameters", name) / "parameterType").text


def _depends(call: Call) -> str:
    terms = []
    for key in call.after:
        name = node_name(key)
        # As with Python's `with`, an exit task does not run if its block was never entered.
        unreached = () if key.startswith(exits.GROUP) else ("Omitted",)
        results = (f"{name}.{result}" for result in (*_FAILURES, *unreached))
        terms.append(f"({' || '.join((name, *results))})" if call.ignores_failure else name)
    return " && ".join(terms)


def _target(scope: Scope) -> str:
    """Argo judges a DAG by its last tasks. A failure must count even if a task ran after it."""
    calls = [call for call, _ in scope.done.values()]
    excused = {key for call in calls if call.ignores_failure for key in call.after}
    followed = {key for call in calls for key in call.after} - excused
    return " ".join(call.name for call in calls if call.key not in followed) if excused else ""


def _selectors(outputs: Part) -> dict[tuple[Side, str], list[tuple[Part, Part]]]:
    """For each output, the tasks and outputs that may give it. Only `dsl.OneOf` has several."""
    found: dict[tuple[Side, str], list[tuple[Part, Part]]] = {}
    for name, output in (outputs / "parameters").members().items():
        listed = filter(None, (output / "valueFromParameter", *output / "valueFromOneof" / "parameterSelectors"))
        found["parameters", name] = [(each / "producerSubtask", each / "outputParameterKey") for each in listed]
    for name, output in (outputs / "artifacts").members().items():
        chosen = output / "artifactSelectors"
        found["artifacts", name] = [(each / "producerSubtask", each / "outputArtifactKey") for each in chosen]
    return found


def _write_outputs(scope: Scope, selectors: dict[tuple[Side, str], list[tuple[Part, Part]]], written: Written) -> None:
    parameters, files = [], []
    for (side, name), sources in selectors.items():
        values = [value for task, output in sources if (value := scope.output(side, task, output))]
        texts = [value.as_json if side == "parameters" else value.expression for value in values]
        nothing = "'null'" if side == "parameters" else "'[]'"
        chosen = texts[0] if len(texts) == 1 else f"find([{', '.join(texts)}], # != {nothing}) ?? {nothing}"
        parameters.append({"name": carrier(side, name), "valueFrom": {"expression": chosen}})
        written.readers[side, name] = json_reader(name) if side == "parameters" else artifacts.reader(name)
        if side == "artifacts" and len(values) == len(sources) == 1 and not name.startswith(CHANNEL):
            [(task, output)] = sources  # a pipeline's own output, which users will want to download
            call, inner = scope.done[task.text]
            if output.text in inner.files and not call.condition:
                source = f"{{{{tasks.{call.name}.outputs.artifacts.{value_name(output.text)}}}}}"
                files.append({"name": value_name(name), "from": source, "optional": True})
                written.files.add(name)
    written.template |= without_empty({"outputs": without_empty({"parameters": parameters, "artifacts": files})})
