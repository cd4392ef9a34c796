"""Runs a part of a graph. What the tasks left out would have made comes from an earlier run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from cubeyard.workflow.validation.report import quote
from myapp.errors import InvalidInputError
from myapp.pipelines.compiling import compile_graph
from myapp.pipelines.content import Content
from myapp.pipelines.graph import GraphTask, OutputValue, PipelineGraph, TextValue, Value

Mode = Literal["only", "from"]


@dataclass(frozen=True)
class Need:
    task: str
    output: str
    is_file: bool


class Part:
    def __init__(self, content: Content, task_id: str, mode: Mode) -> None:
        if content.graph is None:
            raise InvalidInputError("Only a version made in the editor can be run in part.")
        content.require_workflow()
        self._graph, self._specs = content.graph, content.specs
        self.tasks = {task.id: task for task in self._graph.tasks}
        if task_id not in self.tasks:
            raise InvalidInputError(f"This version has no task {quote(task_id)}. Save the pipeline first.")
        if self.tasks[task_id].skip:
            raise InvalidInputError(f"{quote(self.tasks[task_id].name)} is skipped in this version. Let it run first.")
        ids = {task_id} if mode == "only" else _with_followers(self._graph, task_id)
        self._kept = {
            each: _asked_for(task) if each == task_id else task for each, task in self.tasks.items() if each in ids
        }
        self.needs = list(dict.fromkeys(self._needs()))

    def describe(self, need: Need) -> str:
        return f"{self.tasks[need.task].name} / {need.output}"

    def workflow(self, found: Mapping[Need, str]) -> dict[str, Any]:
        """`found` holds each value's text and each file's key."""
        stored: dict[str, dict[str, str]] = defaultdict(dict)

        def given(value: Value) -> Value:
            if isinstance(value, OutputValue) and value.task not in self._kept:
                return TextValue(kind="text", text=found[Need(value.task, value.output, is_file=False)])
            return value

        tasks = []
        for original in self._kept.values():
            task = original.model_copy(deep=True)
            task.after = [each for each in task.upstream() if each in self._kept]
            if task.skip:
                task.arguments, task.inputs, task.condition, task.loop = {}, {}, None, None
            task.arguments = {name: given(value) for name, value in task.arguments.items()}
            for name, value in list(task.inputs.items()):
                if isinstance(value, OutputValue) and value.task not in self._kept:
                    stored[task.id][name] = found[Need(value.task, value.output, is_file=True)]
                    del task.inputs[name]
            if task.condition:
                task.condition.left, task.condition.right = given(task.condition.left), given(task.condition.right)
            if task.loop:
                task.loop.items = given(task.loop.items)
            tasks.append(task)
        return compile_graph(self._graph.model_copy(update={"tasks": tasks}), self._specs, stored)

    def _needs(self) -> Iterator[Need]:
        for task in self._kept.values():
            for field, value in () if task.skip else task.values():
                if isinstance(value, OutputValue) and value.task not in self._kept:
                    yield Need(value.task, value.output, is_file=field.startswith("inputs."))


def _with_followers(graph: PipelineGraph, task_id: str) -> set[str]:
    followers: dict[str, list[str]] = defaultdict(list)
    for task in graph.tasks:
        for each in task.upstream():
            followers[each].append(task.id)
    reached, pending = {task_id}, [task_id]
    while pending:
        new = set(followers[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached


def _asked_for(task: GraphTask) -> GraphTask:
    """The chosen task really runs. A condition on its loop's item stays, since that picks the items."""
    picks_items = task.condition and "item" in (task.condition.left.kind, task.condition.right.kind)
    return task.model_copy(update={"cache": False, "condition": task.condition if picks_items else None})
