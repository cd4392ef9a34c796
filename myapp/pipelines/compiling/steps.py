"""A task together with its template, and what it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cubeyard.dsl.literals import TITLE, escape
from cubeyard.dsl.names import JOB_TEMPLATE_ANNOTATION
from myapp.pipelines.graph import FileValue, GraphTask, OutputValue, TextValue, Value
from myapp.pipelines.naming import TASK_ANNOTATION, task_name
from myapp.templates.spec import TemplateSpec


@dataclass(frozen=True)
class Step:
    task: GraphTask
    spec: TemplateSpec
    stored: Mapping[str, str] = field(default_factory=dict)
    """By input, the key of the artifact that an earlier run gives it."""
    helper: bool = False
    """The compiler added it."""

    @cached_property
    def name(self) -> str:
        return task_name(self.task.id)

    @cached_property
    def texts(self) -> dict[str, Value]:
        """What travels as a parameter: the arguments with their defaults, and the inputs that are given as a path."""
        texts: dict[str, Value] = {}
        for argument in self.spec.arguments:
            if argument.name in self.task.arguments:
                texts[argument.name] = self.task.arguments[argument.name]
            elif argument.default is not None:
                texts[argument.name] = TextValue(kind="text", text=argument.default)
        for name, value in self.task.inputs.items():
            if not isinstance(value, OutputValue):
                texts[name] = TextValue(kind="text", text=value.path) if isinstance(value, FileValue) else value
        return texts

    @cached_property
    def files(self) -> dict[str, OutputValue]:
        """What travels as an artifact from another task of the run."""
        return {name: value for name, value in self.task.inputs.items() if isinstance(value, OutputValue)}

    @cached_property
    def paths(self) -> list[str]:
        """Those of `texts` that name a file or folder."""
        arguments = {argument.name for argument in self.spec.arguments if argument.type == "path"}
        return [name for name in self.texts if name in arguments or name in self.task.inputs]

    def annotations(self) -> dict[str, str]:
        ref, title = self.task.template, {TITLE: escape(self.task.name)}
        origin = {TASK_ANNOTATION: self.task.id, JOB_TEMPLATE_ANNOTATION: f"{ref.scope}/{ref.name}@{ref.version}"}
        return title if self.helper else title | origin
