"""Checks of the pipeline's own settings."""

import re
from collections.abc import Iterator

from cubeyard.dsl.literals import EMPTY_VARIABLE
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation.report import quote
from myapp.pipelines.checking.context import Context, Finding, why_undeliverable
from myapp.templates.spec import Argument
from myapp.templates.values import parse_number, problem_with

MAX_PARALLELISM = 10_000
_PARAMETER_NAME = re.compile(r"[A-Za-z_][-A-Za-z0-9_]{0,63}")
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")


def has_tasks(context: Context) -> Iterator[Finding]:
    if not context.graph.tasks:
        yield Finding("tasks", "The pipeline has no tasks.", "Drag a template onto the canvas.")


def parameters_are_sound(context: Context) -> Iterator[Finding]:
    seen: set[str] = set()
    for index, parameter in enumerate(context.graph.parameters):
        at = f"parameters.{index}"
        if not _PARAMETER_NAME.fullmatch(parameter.name):
            fix = "Use up to 64 ASCII letters, digits, _ and -, starting with a letter. The label may be any text."
            yield Finding(f"{at}.name", f"{quote(parameter.name)} cannot be the name of a parameter.", fix)
        elif parameter.name in seen:
            yield Finding(f"{at}.name", f"Two parameters are named {quote(parameter.name)}.", "Rename one.")
        seen.add(parameter.name)
        yield from (each._replace(field=f"{at}.{each.field}") for each in _declaration(context, parameter))


def _declaration(context: Context, parameter: Argument) -> Iterator[Finding]:
    if parameter.type == "choice" and not parameter.choices:
        yield Finding("choices", "There is nothing to choose from.", "Add a choice.")
    for field, text in (("choices", "".join(parameter.choices)), ("help", parameter.help)):
        if character := unusable_character(text):
            yield Finding(field, f"The text holds {character}.", "Remove it.")
    for field, bound in (("minimum", parameter.minimum), ("maximum", parameter.maximum)):
        if bound and parse_number(bound) is None:
            yield Finding(field, f"{quote(bound)} is not a number.", "Write one such as 0 or 0.5.")
    least, most = parse_number(parameter.minimum or ""), parse_number(parameter.maximum or "")
    if least is not None and most is not None and least > most:
        yield Finding("maximum", "The maximum is below the minimum.", "Swap them.")
    if parameter.default is not None:
        if problem := why_undeliverable(parameter.default) or problem_with(parameter, parameter.default):
            yield Finding("default", problem)
        elif parameter.type == "secret":
            yield from secret_exists(context, "default", parameter.default)


def secret_exists(context: Context, field: str, name: str) -> Iterator[Finding]:
    if name not in context.secrets:
        yield Finding(field, f"The project has no secret {quote(name)}.", "Add it before you run.", "warning")


def variables_are_sound(context: Context) -> Iterator[Finding]:
    seen: set[str] = set()
    for index, variable in enumerate(context.graph.environment):
        at, name = f"environment.{index}", variable.name
        if not _VARIABLE_NAME.fullmatch(name):
            fix = "Use ASCII letters, digits and _, not starting with a digit."
            yield Finding(f"{at}.name", f"{quote(name)} cannot be the name of a variable.", fix)
        elif name == EMPTY_VARIABLE or name.startswith("CUBEYARD_SECRET_"):
            yield Finding(f"{at}.name", f"The platform sets {name} itself.", "Choose another name.")
        elif name in seen:
            yield Finding(f"{at}.name", f"Two variables are named {name}.", "Remove one.")
        seen.add(name)
        if problem := why_undeliverable(variable.value):
            yield Finding(f"{at}.value", problem)


def parallelism_is_sound(context: Context) -> Iterator[Finding]:
    return parallelism_in_range("parallelism", context.graph.parallelism)


def parallelism_in_range(field: str, parallelism: int | None) -> Iterator[Finding]:
    if parallelism is not None and not 1 <= parallelism <= MAX_PARALLELISM:
        yield Finding(field, f"Parallelism must be from 1 to {MAX_PARALLELISM:,}.", "Leave it empty for no limit.")
