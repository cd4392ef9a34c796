"""Turns a component.yaml into a spec that can be saved, with each problem at its line of the file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cubeyard.dsl.components.model import Container
from cubeyard.dsl.components.reading import ComponentFile, read_component
from cubeyard.workflow.problems import FieldPath, InvalidDocumentError, Problem
from myapp.errors import TooLargeError
from myapp.templates import saving
from myapp.templates.checking import spec_problems
from myapp.templates.converting import spec_from, template_name
from myapp.templates.limits import MAX_COMPONENT_BYTES, MAX_FIELDS
from myapp.templates.spec import TemplateSpec

_CONTAINER = ("implementation", "container")
_ARGO_TAG = re.compile(r"\{\{\s*(?:workflow|pod|inputs|outputs|retries)\b[\w.\s-]{0,100}\}\}")


@dataclass(frozen=True)
class Converted:
    spec: TemplateSpec
    source: saving.ComponentSource
    warnings: list[Problem]


def convert_component(data: bytes, name: str | None = None) -> Converted:
    """Raises InvalidDocumentError, whose problems have the file's lines."""
    if len(data) > MAX_COMPONENT_BYTES:
        raise TooLargeError(f"The component is larger than the limit of {MAX_COMPONENT_BYTES >> 20} MiB.")
    file = read_component(data)
    container = _importable(file)
    spec = spec_from(file.component, container, name or template_name(file.component))
    found = [*_tag_warnings(spec), *spec_problems(spec)]
    problems = [*file.warnings, *(_located(problem, spec, file) for problem in found)]
    problems.sort(key=lambda problem: (problem.severity != "error", problem.line or 0))
    if any(problem.severity == "error" for problem in problems):
        raise InvalidDocumentError(problems)
    return Converted(spec, saving.ComponentSource(data.decode(json.detect_encoding(data)), file.digest), problems)


def _importable(file: ComponentFile) -> Container:
    component = file.component
    if component.container is None:
        message = "This component is a graph of other components, and a template is a single task."
        fix = "Import each of its components, and join them in the editor."
        problem = Problem(message, fix, path=("implementation", "graph"))
    elif len(component.inputs) > 2 * MAX_FIELDS or len(component.outputs) > MAX_FIELDS:
        message = f"A template has at most {MAX_FIELDS} arguments, and as many inputs and outputs."
        problem = Problem(message, "Gather some of them in one JSON argument or one folder.", path=("inputs",))
    else:
        return component.container
    raise InvalidDocumentError([replace(problem, line=file.document.line_of(problem.path))])


def _tag_warnings(spec: TemplateSpec) -> Iterator[Problem]:
    texts: list[tuple[object, FieldPath]] = [
        *((part, ("command", index)) for index, part in enumerate(spec.command)),
        *((part, ("environment", name)) for name, part in spec.environment.items()),
        *((argument.default, ("arguments", index)) for index, argument in enumerate(spec.arguments)),
    ]
    for text, path in texts:
        if tag := _ARGO_TAG.search(str(text)):
            message = f"{tag[0]} reaches the program as that very text: a template does not expand Argo's tags."
            yield Problem(message, "Pass the value as an argument.", "warning", path=path)


def _located(problem: Problem, spec: TemplateSpec, file: ComponentFile) -> Problem:
    """A problem of the spec, at the place in the file that gave rise to it."""
    component = file.component
    path: FieldPath = ()
    match problem.path:
        case ("name",) if spec.name:  # chosen for the import, and not in the file
            return problem
        case ("name",):
            problem = Problem("The component has no name.", "Add one, or choose a name for the import.")
            path = ("name",)
        case ("arguments" | "inputs" | "outputs" as key, int(index), *_):
            listed = "outputs" if key == "outputs" else "inputs"
            label = getattr(spec, key)[index].label
            names = [one.name.strip()[: len(label) + 1] for one in getattr(component, listed)]
            path = (listed, names.index(label)) if label in names else (listed,)
        case ("command", int(index), *_):
            leading = len(component.container.command) if component.container else 0
            path = (*_CONTAINER, "command", index) if index < leading else (*_CONTAINER, "args", index - leading)
        case ("environment", name, *_):
            path = (*_CONTAINER, "env", name)
        case ("image" | "command" as key,):
            path = (*_CONTAINER, key)
    return replace(problem, path=path, line=file.document.line_of(path))
