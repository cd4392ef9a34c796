"""The DAG task that calls a step's template: its order, arguments, condition and loop."""

import json
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.literals import escape, escape_json, escaping, escaping_json, quoted, unescaping
from cubeyard.dsl.names import LOOP_ANNOTATION, LOOP_SUFFIX, value_name
from cubeyard.dsl.texts import Computed, member, reference, without_empty
from cubeyard.workflow.duties import staged_location, staged_outputs
from myapp.pipelines.compiling.caching import ORIGIN, origin_input
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import ItemValue, OutputValue, ParameterValue, TextValue, Value
from myapp.pipelines.naming import LOOP_TASK, task_name
from myapp.templates.spec import Argument
from myapp.templates.values import problem_with

_COLLECTED = "collected"
_LIST = Argument(name="items", type="list")
_COMPARISONS = {
    "equals": "{} == {}",
    "not_equals": "{} != {}",
    "contains": "{} contains {}",
    "not_contains": "!({} contains {})",
    "less": "float(trim({})) < float(trim({}))",
    "less_or_equal": "float(trim({})) <= float(trim({}))",
    "greater": "float(trim({})) > float(trim({}))",
    "greater_or_equal": "float(trim({})) >= float(trim({}))",
}


class Caller:
    def __init__(self, step: Step, steps: Mapping[str, Step], parameters: Mapping[str, Argument]) -> None:
        self._step, self._steps, self._parameters = step, steps, parameters
        self._handed_in: dict[str, str] | None = None
        """The inputs of the loop's own DAG, while the task inside it is being written."""

    def direct(self) -> dict[str, Any]:
        step = self._step
        head = {"name": step.name, "template": step.name, "depends": self._depends()}
        return without_empty({**head, "when": "false"} if step.task.skip else {**head, **self._body(self._when())})

    def wrapped(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The task, and a DAG for its loop. Only a DAG can limit a loop, or collect its values as exact text."""
        step, name = self._step, f"{self._step.name}{LOOP_SUFFIX}"
        assert step.task.loop
        condition = step.task.condition
        for_each_item = condition is not None and "item" in (condition.left.kind, condition.right.kind)
        outer_when, artifacts = "" if for_each_item else self._when(), self._artifacts()
        handed_in: dict[str, str] = {}
        self._handed_in = handed_in
        inner = {"name": LOOP_TASK, "template": step.name, **self._body(self._when() if for_each_item else "")}
        self._handed_in = None
        arguments = {"parameters": [{"name": key, "value": value} for key, value in handed_in.items()]}
        arguments = without_empty({**arguments, "artifacts": artifacts})
        task = {"name": step.name, "template": name, "depends": self._depends(), "when": outer_when}
        rows = {"parameter": f"{{{{tasks.{LOOP_TASK}.outputs.parameters}}}}", "default": "[]"}
        has_values = any(output.kind == "value" for output in step.spec.outputs)
        template = {
            "name": name,
            "annotations": {**step.annotations(), LOOP_ANNOTATION: "true"},
            "inputs": {kind: [{"name": each["name"]} for each in given] for kind, given in arguments.items()},
            "outputs": has_values and {"parameters": [{"name": _COLLECTED, "valueFrom": rows}]},
            "parallelism": step.task.loop.parallelism,
            "dag": {"tasks": [without_empty(inner)]},
        }
        return without_empty({**task, "arguments": arguments}), without_empty(template)

    def _depends(self) -> str:
        """A skipped task lets those after it run, but not those that read it."""
        task = self._step.task
        read = set() if task.skip else {value.task for value in task.outputs_read()}
        terms = (
            f"{task_name(each)}.Succeeded" if each in read and self._steps[each].task.condition else task_name(each)
            for each in task.upstream()
        )
        return " && ".join(terms)

    def _body(self, when: str) -> dict[str, Any]:
        step = self._step
        parameters = {value_name(name): self._argument(name, value) for name, value in step.texts.items()}
        for name, source in step.files.items() if step.task.cache else ():
            origin = f"{{{{tasks.{task_name(source.task)}.outputs.parameters.{ORIGIN}}}}}/{value_name(source.output)}"
            parameters[origin_input(name)] = self._hand_in(origin_input(name), origin)
        listed = [{"name": name, "value": value} for name, value in parameters.items()]
        arguments = without_empty({"parameters": listed, "artifacts": self._artifacts()})
        return {"when": when, **self._loop(), "arguments": arguments}

    def _artifacts(self) -> list[dict[str, Any]]:
        artifacts = []
        for name, source in self._step.files.items():
            outside = f"tasks.{task_name(source.task)}.outputs.artifacts.{value_name(source.output)}"
            place = outside if self._handed_in is None else f"inputs.artifacts.{value_name(name)}"
            location: dict[str, Any] = {"from": f"{{{{{place}}}}}"}
            if self._handed_in is None and source.output in staged_outputs(self._steps[source.task].spec.kind):
                location = staged_location(f"{{{{tasks.{task_name(source.task)}.outputs.parameters.{source.output}}}}}")
            artifacts.append({"name": value_name(name), **location})
        return artifacts

    def _argument(self, name: str, value: Value) -> str:
        match value:
            case TextValue():
                return escape(value.text)
            case ParameterValue():
                plain = self._parameters[value.name].type in ("number", "boolean", "secret")
                return reference("workflow.parameters", value.name, plain=plain).tag()
            case OutputValue():
                return self._hand_in(value_name(name), Computed(escaping(self._output(value))).tag())
        # To an expression, an item that is an object is its fields and not its text.
        return Computed("item", plain=not self._items_are_text()).tag()

    def _hand_in(self, name: str, field: str) -> str:
        """Other tasks are out of sight inside the loop's DAG, so what they made is passed to it."""
        if self._handed_in is None:
            return field
        self._handed_in[name] = field
        return reference("inputs.parameters", name).tag()

    def _output(self, value: OutputValue) -> str:
        outputs, name = member("tasks", task_name(value.task)) + ".outputs.parameters", value_name(value.output)
        if self._steps[value.task].task.loop:
            return f"toJson(map(fromJSON({outputs}.{_COLLECTED}), #[{quoted(name)}]))"
        return member(outputs, name)

    def _when(self) -> str:
        if (condition := self._step.task.condition) is None:
            return ""
        sides = self._operand("when--left", condition.left), self._operand("when--right", condition.right)
        return Computed(_COMPARISONS[condition.operator].format(*sides)).tag()

    def _operand(self, name: str, value: Value) -> str:
        """An expression for the text itself, not escaped."""
        match value:
            case TextValue():
                return quoted(value.text)
            case ParameterValue():
                return unescaping(member("workflow.parameters", value.name))
            case OutputValue() if self._handed_in is None:
                return self._output(value)
            case OutputValue():
                self._hand_in(name, Computed(escaping(self._output(value))).tag())
                return unescaping(member("inputs.parameters", name))
        assert isinstance(value, ItemValue)
        return unescaping("item")

    def _loop(self) -> dict[str, Any]:
        """The items are escaped before Argo sees them, because it also writes them into the names of nodes."""
        if (loop := self._step.task.loop) is None:
            return {}
        if isinstance(loop.items, OutputValue):
            return {"withParam": self._hand_in("loop--items", Computed(escaping_json(self._output(loop.items))).tag())}
        if not isinstance(loop.items, TextValue):
            return {"withParam": Computed(escaping_json(self._operand("", loop.items))).tag()}
        if self._items_are_text() and (items := json.loads(loop.items.text)):
            return {"withItems": [escape(item) for item in items]}
        return {"withParam": escape_json(loop.items.text) or " "}  # an empty one would be no loop

    def _items_are_text(self) -> bool:
        assert self._step.task.loop
        match items := self._step.task.loop.items:
            case TextValue():
                return problem_with(_LIST, items.text) is None
            case ParameterValue():
                return self._parameters[items.name].type == "list"
        return isinstance(items, OutputValue) and self._steps[items.task].task.loop is not None
