"""Where each input of a task comes from."""

import re
from dataclasses import dataclass, field
from typing import Any

from cubeyard.dsl.literals import TITLE, escape, quoted
from cubeyard.dsl.names import made_up
from cubeyard.dsl.texts import Computed, without_empty
from cubeyard.kubeflow.artifacts import NO_ARTIFACTS
from cubeyard.kubeflow.parameters import TYPE_NAMES, checked, compiled_value
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import EXECUTOR_OUTPUT, OF_THE_RUN, WORKSPACE_PATH, Placeholder, resolved
from cubeyard.kubeflow.templates import CHANNEL, Inputs, Producer, Side, Written
from cubeyard.kubeflow.translation import Translation
from cubeyard.kubeflow.values import (
    NONE,
    Constant,
    Dynamic,
    Value,
    absence,
    applied,
    field_of,
    json_value,
    or_default,
    text_of,
)
from cubeyard.workflow.validation.report import quote

_NODE_NAME = re.compile(r"(?=.{1,63}$)[A-Za-z][-A-Za-z0-9]*")
_KEY = r'\["((?:[^"\\]|\\.)*)"\]'
_SELECTOR = re.compile(rf"parseJson\(string_value\)(?:{_KEY})+")
_UNKNOWN_ERROR = 2  # a google.rpc.Code


def node_name(name: str) -> str:
    return name if _NODE_NAME.fullmatch(name) else f"task-{made_up(name)}"


def choices_of(declared: Part) -> list[str]:
    type_name = TYPE_NAMES[(declared / "parameterType").text]
    return [Constant(compiled_value(each.value, type_name)).text for each in declared / "literals"]


@dataclass
class Scope:
    """What the tasks of one DAG can read."""

    translation: Translation
    component: Part
    caller: "Call | None" = None
    passage: list[Inputs] = field(default_factory=list)
    """The templates that a value passes on its way in: a loop's, if it has one, and the DAG's own."""
    own: dict[tuple[Side, str], Value] = field(default_factory=dict)
    """The run's parameters, or a loop's item."""
    is_iteration: bool = False
    done: dict[str, tuple["Call", Written]] = field(default_factory=dict)

    def find(self, side: Side, name: str) -> Value | None:
        """Inputs are followed only when they are used, since the compiler also writes some that lead nowhere."""
        item, is_field, key = name.partition("-subvar-")
        if (side, name) in self.own:
            return self.own[side, name]
        if is_field and (side, item) in self.own:
            return field_of(self.own[side, item], key.split("-subvar-"))
        definitions = self.component / "inputDefinitions" / side
        if not definitions / name and name.startswith(CHANNEL):  # and it forgets to pass some into a group
            if definitions / name.removeprefix(CHANNEL):
                return self.find(side, name.removeprefix(CHANNEL))
            if self.caller and not self.caller.task / "inputs" / side / name:
                found = self.caller.scope.find(side, name)
                return found and self._passed_in(side, name, found)
        found = self.caller.input(side, name) if self.caller else None
        return found and self._passed_in(side, name, found)

    def iteration(self) -> Value:
        """A path with a folder for each loop around this DAG."""
        outer = self.caller.scope.iteration() if self.caller else Constant("")
        for inputs in self.passage:
            outer = inputs.take_aside("iterations", outer)
        if not self.is_iteration:
            return outer
        own = self.passage[-1].define("iteration--id", Computed("sprig.trunc(16, sprig.sha256sum(node.name))").tag())
        return Dynamic(f"({text_of(outer)} + '/' + {own.escaped})")

    def output(self, side: Side, task: Part, name: Part, *, uncertain: bool = False) -> Dynamic | None:
        if task.text not in self.done:
            task.refuse(f"There is no task {quote(task.text)} that ends before this one.")
            return None
        call, written = self.done[task.text]
        if (read := written.readers.get((side, name.text))) is None:
            name.refuse(f"The task {quote(task.text)} has no output {quote(name.text)}.")
            return None
        return read(Producer(call.name, uncertain or bool(call.condition.text)))

    def _passed_in(self, side: Side, name: str, value: Value) -> Value:
        for inputs in self.passage:
            value = inputs.take(side, name, value)
        return value


@dataclass
class Call:
    """One task of a DAG. Its values are those of that DAG's template."""

    scope: Scope
    key: str
    task: Part
    component: Part
    collections: dict[str, str]
    """For each of its output artifacts that a loop collects, the folder that they share."""
    after: dict[str, None] = field(default_factory=dict)
    ends_run: bool = False
    """It is the exit task of a block that holds the whole pipeline."""
    _resolving: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return node_name(self.key)

    @property
    def title(self) -> str:
        return (self.task / "taskInfo" / "name").text or self.key

    @property
    def condition(self) -> Part:
        return self.task / "triggerPolicy" / "condition"

    @property
    def is_loop(self) -> bool:
        return bool(self.task / "parameterIterator" or self.task / "artifactIterator")

    @property
    def ignores_failure(self) -> bool:
        return (self.task / "triggerPolicy" / "strategy").text == "ALL_UPSTREAM_TASKS_COMPLETED"

    def new_template(self, suffix: str = "", **annotations: str) -> dict[str, Any]:
        template = self.scope.translation.new_template(self.name + suffix, self.task)
        template["annotations"] = {TITLE: escape(self.title), **annotations}
        return template

    def declared(self, side: Side, name: str) -> Part:
        return self.component / "inputDefinitions" / side / name

    def given(self, side: Side, name: str) -> Value | None:
        """What the task passes, if it does."""
        if not (argument := self.task / "inputs" / side / name):
            return None
        if side == "artifacts":
            return self._artifact(argument)
        if name in self._resolving:
            argument.refuse(f"The value of {quote(name)} is made of itself.")
            return Constant("")
        self._resolving.append(name)
        value = self.argument(argument, TYPE_NAMES.get((self.declared(side, name) / "parameterType").text, ""))
        self._resolving.pop()
        self.scope.translation.spend(value)
        return value

    def input(self, side: Side, name: str, *, defaults: bool = True) -> Value | None:
        """What the component gets. None if it has no such input. A default with a placeholder always counts."""
        value, declared = self.given(side, name), self.declared(side, name)
        if not declared:
            return value
        default, optional = declared / "defaultValue", (declared / "isOptional").value
        if value in (None, NONE) and not default and not optional:
            message = f"The task {quote(self.title)} gives no value to its required input {quote(name)}."
            self.task.refuse(message, "Pass one, or give the input a default.")
        if side == "artifacts":
            return value or NO_ARTIFACTS
        value, type_name = value or NONE, TYPE_NAMES[(declared / "parameterType").text]
        if default and absence(value) and (defaults or "{{$" in str(default.value)):
            value = or_default(value, resolved(compiled_value(default.value, type_name), default, self.resolve))
            self.scope.translation.spend(value)
        if isinstance(value, Constant) and value != NONE:
            try:
                return Constant(checked(value.text, type_name, choices_of(declared)))
            except ValueError as error:
                message = f"The input {quote(name)} of {quote(self.title)} takes {error}."
                (self.task / "inputs" / side / name).refuse(message, "Pass such a value.")
        return value

    def argument(self, argument: Part, type_name: str = "") -> Value:
        value: Value | None = None
        if name := argument / "componentInputParameter":
            # kfp-kubernetes names a pipeline's parameter without its prefix, even inside a group.
            value = self.scope.find("parameters", name.text) or self.scope.find("parameters", CHANNEL + name.text)
            if value is None:
                name.refuse(f"The pipeline or group around this task has no parameter {quote(name.text)}.")
        elif output := argument / "taskOutputParameter":
            value = self._output("parameters", output / "producerTask", output / "outputParameterKey")
        elif task := argument / "taskFinalStatus" / "producerTask":
            value = self._final_status(task)
        elif (constant := argument / "runtimeValue" / "constant") or argument / "runtimeValue":
            value = resolved(compiled_value(constant.value, type_name), constant, self.resolve)
        else:
            argument.refuse(f"`{argument.place}` does not say where its value comes from.")
        if value and (selector := argument / "parameterExpressionSelector").text:
            if _SELECTOR.fullmatch(selector.text):
                return field_of(value, re.findall(_KEY, selector.text))
            selector.refuse(f"The selector {quote(selector.text)} is not supported.", "Read a field of a loop's item.")
        return value or Dynamic("''")

    def resolve(self, placeholder: Placeholder, at: Part) -> Value:
        form = placeholder.form
        if form == "inputs.parameters[]":
            [name] = placeholder.keys
            if value := self.input("parameters", name) or self.scope.find("parameters", name):
                return value
            at.refuse(f"The task {quote(self.title)} has no input {quote(name)}.")
            return Constant("")
        if form == "pipeline_task_uuid":
            return self.uuid()
        known: dict[str, Value] = {
            **OF_THE_RUN,
            "pipeline_task_name": Constant(self.title),
            "outputs.output_file": Constant(EXECUTOR_OUTPUT),
            **without_empty({"workspace_path": self.scope.translation.workspace.value and Constant(WORKSPACE_PATH)}),
        }
        return known.get(form) or placeholder.refuse(at)

    def uuid(self) -> Dynamic:
        """It is the same for each attempt, and differs for each iteration of a loop."""
        place = f"workflow.uid + {text_of(self.scope.iteration())} + {quoted(self._path())}"
        dashed = "join([#[0:8], #[8:12], #[12:16], #[16:20], #[20:32]], '-')"
        return Dynamic(applied(f"sprig.sha256sum({place})", dashed))

    def _path(self) -> str:
        return f"{self.scope.caller._path() if self.scope.caller else ''}/{self.key}"

    def _artifact(self, argument: Part) -> Value:
        if output := argument / "taskOutputArtifact":
            return self._output("artifacts", output / "producerTask", output / "outputArtifactKey") or NO_ARTIFACTS
        name = argument / "componentInputArtifact"
        if (value := self.scope.find("artifacts", name.text)) is None:
            name.refuse(f"The pipeline or group around this task has no artifact {quote(name.text)}.")
        return value or NO_ARTIFACTS

    def _output(self, side: Side, task: Part, name: Part) -> Value | None:
        if value := self.scope.output(side, task, name, uncertain=self.ignores_failure):
            self.after[task.text] = None
        return value

    def _final_status(self, task: Part) -> Value | None:
        if task.text not in self.scope.done:
            task.refuse(f"There is no task {quote(task.text)} that ends before this one.")
            return None
        self.after[task.text] = None
        call, _ = self.scope.done[task.text]
        names = {"pipelineJobResourceName": Computed("toJson(workflow.name)"), "pipelineTaskName": call.title}
        error = {"code": _UNKNOWN_ERROR, "message": f"{call.title} failed."}
        succeeded, failed = (
            text_of(json_value({**names, "state": state, "error": why}))
            for state, why in (("SUCCEEDED", {}), ("FAILED", error))
        )
        status = "workflow.status" if self.ends_run else Producer(call.name, True).status
        return Dynamic(f"({status} in ['Succeeded', 'Skipped'] ? {succeeded} : {failed})")
