"""Checks the values that a run gives a version's parameters."""

from collections.abc import Iterator, Mapping, Sequence

from cubeyard.workflow.problems import Problem
from cubeyard.workflow.validation.report import quote
from myapp.errors import InvalidInputError
from myapp.pipelines.checking.context import why_undeliverable
from myapp.pipelines.checking.wiring import text_fields
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.content import Content
from myapp.pipelines.graph import ParameterValue
from myapp.templates.spec import Argument
from myapp.templates.values import problem_with


def form_refusal(problems: Sequence[Problem]) -> InvalidInputError:
    return InvalidInputError(" ".join(f"{each.path[-1]}: {each.message}" for each in problems[:5]), problems)


def still_valid(content: Content, values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for parameter in content.parameters:
        if parameter.name in values and not _problem_with(parameter, values[parameter.name]):
            yield parameter.name, values[parameter.name]


def _problem_with(parameter: Argument, text: str) -> str | None:
    if not text and parameter.default is None and not parameter.required:
        return None
    return why_undeliverable(text) or problem_with(parameter, text)


def parameter_problems(content: Content, values: Mapping[str, str]) -> list[Problem]:
    declared = {parameter.name: parameter for parameter in content.parameters}
    faults = {name: f"The pipeline has no parameter {quote(name)}." for name in values if name not in declared}
    for name, parameter in declared.items():
        if name in values or parameter.default is None:
            faults[name] = _problem_with(parameter, values.get(name, "")) or ""
    specs = content.specs
    for task in content.graph.tasks if content.graph else ():
        for at, argument, value in () if task.skip else text_fields(Step(task, specs[task.template])):
            if not isinstance(value, ParameterValue) or faults.get(value.name):
                continue
            text = values.get(value.name, declared[value.name].default)
            absent = not text and declared[value.name].default is None
            if absent and at.startswith("arguments.") and not argument.required:
                continue
            if problem := problem_with(argument, text or ""):
                faults[value.name] = f"{problem} It goes to {task.name}."
    return [Problem(message, path=("body", "parameters", name)) for name, message in faults.items() if message]
