"""`dsl.ParallelFor`, and what `dsl.Collected` takes from it."""

import json
from typing import Any

from cubeyard.dsl.literals import escape_json, escaping_json, quoted
from cubeyard.dsl.names import LOOP_ANNOTATION, LOOP_SUFFIX, made_up
from cubeyard.dsl.texts import Computed, without_empty
from cubeyard.kubeflow.artifacts import NO_ARTIFACTS
from cubeyard.kubeflow.parameters import parsed
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.scopes import Call, Scope
from cubeyard.kubeflow.templates import Inputs, Producer, Reader, Side, Written, carrier, input_value
from cubeyard.kubeflow.values import NONE, Constant, Dynamic, Value, text_of, unless_absent
from cubeyard.workflow.validation.report import quote

_EACH = "each"  # the run page folds a task of this name into the DAG around it
_ROWS = "collected--rows"
_ITEM = "loop--item"


class Loop:
    """Only a DAG around a loop can limit it, or collect its values as exact text."""

    def __init__(self, call: Call, inputs: Inputs) -> None:
        self._call, self._around = call, Inputs()
        self._limit = max((call.task / "iteratorPolicy" / "parallelismLimit").number, 0)
        self._is_wrapped = bool(self._limit or call.condition or (call.component / "dag" / "outputs").value)
        passage = [self._around, inputs] if self._is_wrapped else [inputs]
        self.body = Scope(call.scope.translation, call.component, call, passage, is_iteration=True)
        self._item = "{{item}}"
        item = inputs.define(_ITEM, "")
        if iterator := call.task / "artifactIterator":
            self._items = self._artifacts(iterator, item, inputs)
        else:
            iterator = call.task / "parameterIterator"
            self._items = self._parameters(iterator / "items")
            self.body.own["parameters", (iterator / "itemInput").text] = input_value(_ITEM)

    def collections(self, template: dict[str, Any]) -> dict[str, str]:
        """The outermost loop that collects an artifact names its folder."""
        collected = (self._call.component / "dag" / "outputs" / "artifacts").members()
        return {name: made_up(f"{template['name']} {name}") for name in collected} | self._call.collections

    def around(self, task: dict[str, Any], body: Written) -> tuple[dict[str, Any], Written]:
        """From the task that calls the body once to the one that runs the loop."""
        arguments = [{"name": _ITEM, "value": self._item}, *task.get("arguments", {}).get("parameters", [])]
        looped = {**task, "arguments": {"parameters": arguments}, "withParam": self._items}
        if not self._is_wrapped:
            return looped, Written(body.template)
        rows = {"parameter": f"{{{{tasks.{_EACH}.outputs.parameters}}}}", "default": "[]"}
        template = self._call.new_template(LOOP_SUFFIX, **{LOOP_ANNOTATION: "true"})
        template |= without_empty(
            {
                "inputs": without_empty({"parameters": self._around.declared()}),
                "outputs": body.readers and {"parameters": [{"name": _ROWS, "valueFrom": rows}]},
                "parallelism": self._limit,
                "dag": {"tasks": [{"name": _EACH, **looped}]},
            }
        )
        readers = {(side, name): _collector(side, name) for side, name in body.readers}
        return without_empty({"template": template["name"], "arguments": self._around.arguments()}), Written(
            template, readers
        )

    def _parameters(self, items: Part) -> str:
        value = Constant((items / "raw").text) if items / "raw" else self._list("parameters", items / "inputParameter")
        if isinstance(value, Dynamic):
            return Computed(escaping_json(unless_absent(value, value.expression, "'[]'"))).tag()
        try:
            listed = [] if value == NONE else parsed(value.text, "JsonArray")
        except ValueError as error:
            items.refuse(f"The loop {quote(self._call.title)} takes {error}.")
            listed = []
        if all(isinstance(each, str) for each in listed):
            self._item = "{{=item}}"  # Argo cannot put control characters in through a simple tag
        return escape_json(json.dumps(listed, ensure_ascii=False))

    def _artifacts(self, iterator: Part, index: Dynamic, inputs: Inputs) -> str:
        """By number, since an iteration is named after its item."""
        name = iterator / "items" / "inputArtifact"
        listed = self._list("artifacts", name)
        inside = text_of(inputs.take("artifacts", name.text, listed))
        item = Dynamic(f"toJson([fromJSON({inside})[int({index.escaped})]])")
        self.body.own["artifacts", (iterator / "itemInput").text] = item
        return Computed(f"toJson(map(fromJSON({text_of(listed)}), #index))").tag()

    def _list(self, side: Side, name: Part) -> Value:
        if (value := self._call.given(side, name.text) or self._call.scope.find(side, name.text)) is None:
            name.refuse(f"The loop {quote(self._call.title)} is not given its items, {quote(name.text)}.")
            return NO_ARTIFACTS
        return self._around.take(side, name.text, value) if self._is_wrapped else value


def _collector(side: Side, name: str) -> Reader:
    """An iteration that made no such output adds nothing. Nested loops give nested lists, but one of artifacts."""

    def read(producer: Producer) -> Dynamic:
        own = f"#[{quoted(carrier(side, name))}]"
        entry, nothing = (own, "'null'") if side == "parameters" else (f"trim({own}, '[]')", "''")
        entries = f"filter(map(fromJSON({producer.output(_ROWS, '[]')}), {entry}), # != {nothing})"
        listed = f"('[' + join({entries}, ', ') + ']')"
        return Dynamic(listed, as_json=listed)

    return read
