"""Checks the wiring of a `graph` implementation. The components that its tasks name are not fetched."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from cubeyard.dsl.components.fields import Node
from cubeyard.workflow.validation.report import quote, shortened

_TASK_FIELDS = ("componentRef", "arguments", "isEnabled", "executionOptions", "annotations")


def check_graph(graph: Node, inputs: Collection[str], outputs: Collection[str]) -> None:
    if not graph.has_fields(("tasks", "outputValues")):
        return
    tasks = dict((graph / "tasks").items())
    if not tasks:
        (graph.place.error if (graph / "tasks").missing else graph.cannot_run)(
            "The graph has no tasks.", "Add them under tasks, each below its id."
        )
    sources: dict[str, list[str | None]] = {}
    for name, task in tasks.items():
        if (task.has_fields(_TASK_FIELDS) or task.missing) and (task / "componentRef").missing:
            task.place.error(f"The task {quote(name)} has no componentRef.", "Give the url or spec of a component.")
        sources[name] = [_source_of(value, inputs, tasks) for _, value in (task / "arguments").items()]
    for name, value in (graph / "outputValues").items():
        if name not in outputs:
            fix = value.place.suggest(name, outputs, "Declare it under outputs.")
            value.place.error(f"{quote(name)} is not an output of this component.", fix)
        _source_of(value, inputs, tasks, is_output=True)
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        cycle = error.args[1]
        message = f"These tasks wait for each other: {shortened(' → '.join(cycle))}."
        tasks[cycle[0]].place.error(message, "Remove one of the arguments that join them.")


def _source_of(value: Node, inputs: Collection[str], tasks: Collection[str], *, is_output: bool = False) -> str | None:
    """The task whose output this argument is, if it is one. Kubeflow Pipelines checks no name in a graph's outputs."""

    def checked(node: Node, names: Collection[str], what: str) -> str:
        name = node.required_text(f"Name {what}.")
        if name.strip() and name not in names:
            report = node.cannot_run if is_output else node.place.error
            report(f"{quote(name)} is not {what}.", node.place.suggest(name, names, "Declare it."))
        return name

    if not isinstance(value.value, dict) or not value.has_fields(("graphInput", "taskOutput")):
        return None
    if (value / "graphInput").has_fields(("inputName", "type")):
        checked(value / "graphInput" / "inputName", inputs, "an input of this component")
    if (output := value / "taskOutput").has_fields(("taskId", "task", "outputName", "type")):
        (output / "outputName").required_text("Name an output of that task.")
        if is_output and (output / "taskId").missing and not (output / "task").missing:
            return None
        return checked(output / "taskId", tasks, "a task of this graph")
    return None
