"""Judges a spec: every problem at once, each with the path of its field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cubeyard.workflow.limits import MAX_PROBLEMS
from cubeyard.workflow.problems import FieldPath, Problem
from cubeyard.workflow.quantities import parse_quantity
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation.report import quote
from myapp.errors import InvalidInputError
from myapp.names import NAME_LENGTH, check_name
from myapp.templates import limits
from myapp.templates.command_checks import command_problems
from myapp.templates.gang_checks import gang_problems
from myapp.templates.spec import Argument, TemplateInput, TemplateOutput, TemplateSpec
from myapp.templates.values import parse_number, problem_with

FIELD_NAME = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{NAME_LENGTH - 1}}}")
"""Of an argument, input or output. It becomes the name of an Argo parameter or artifact."""

_ONLY_FOR = {"minimum": "number", "maximum": "number", "integer": "number", "choices": "choice", "language": "code"}
_LABELS = ("title", "category", "icon", "label", "group", "language")


def spec_problems(spec: TemplateSpec) -> list[Problem]:
    """A spec with warnings alone can be saved."""
    if oversized := list(_size_problems(spec)):
        return oversized
    problems = [
        *_text_problems(spec.model_dump(), ()),
        *_name_problems(spec),
        *(
            replace(problem, path=("arguments", index, *problem.path))
            for index, argument in enumerate(spec.arguments)
            for problem in argument_problems(argument)
        ),
        *_output_problems(spec),
        *_resource_problems(spec),
        *command_problems(spec),
        *gang_problems(spec),
    ]
    return sorted(problems, key=lambda problem: problem.severity != "error")[:MAX_PROBLEMS]


def argument_problems(argument: Argument) -> Iterator[Problem]:
    """In its range, choices and default. The paths start at the argument."""
    for field, wanted in _ONLY_FOR.items():
        if argument.type != wanted and getattr(argument, field):
            message = f"{field} applies to the type {wanted}, and this argument is of the type {argument.type}."
            yield Problem(message, "Remove it, or change the type.", path=(field,))
    unsound = list(_range_problems(argument) if argument.type == "number" else _choice_problems(argument))
    yield from unsound
    if argument.default is not None and not unsound and (problem := problem_with(argument, argument.default)):
        fix = "Change the default, or remove it."
        yield Problem(f"The default does not fit. {problem}", fix, path=("default",))


def _range_problems(argument: Argument) -> Iterator[Problem]:
    for field, text in (("minimum", argument.minimum), ("maximum", argument.maximum)):
        if text is not None and parse_number(text) is None:
            yield Problem(f"The {field} {quote(text)} is not a number.", "Write one such as 0.5.", path=(field,))
    minimum, maximum = parse_number(argument.minimum or ""), parse_number(argument.maximum or "")
    if minimum is not None and maximum is not None and minimum > maximum:
        yield Problem("The maximum is below the minimum.", "Swap them.", path=("maximum",))


def _choice_problems(argument: Argument) -> Iterator[Problem]:
    if argument.type == "choice" and not argument.choices:
        yield Problem("There is nothing to choose from.", "Add a choice.", path=("choices",))
    seen: set[str] = set()
    for index, choice in enumerate(argument.choices):
        if not choice or choice in seen:
            message = f"The choice {quote(choice)} is repeated." if choice else "A choice cannot be empty."
            yield Problem(message, "Remove it.", path=("choices", index))
        seen.add(choice)


def _size_problems(spec: TemplateSpec) -> Iterator[Problem]:
    for field in ("arguments", "inputs", "outputs", "environment"):
        if (count := len(getattr(spec, field))) > limits.MAX_FIELDS:
            message = f"{field} has {count} entries, and the limit is {limits.MAX_FIELDS}."
            yield Problem(message, "Gather some of them in one JSON argument or one folder.", path=(field,))
    if len(repr(spec.model_dump(exclude_defaults=True))) > limits.MAX_SPEC_CHARACTERS:
        message = f"The template is past the limit of {limits.MAX_SPEC_CHARACTERS:,} characters."
        yield Problem(message, "Move long programs and data into the image or a workspace.")


def _text_problems(value: object, path: FieldPath) -> Iterator[Problem]:
    if isinstance(value, str):
        if character := unusable_character(value):
            yield Problem(f"This holds {character}.", "Remove it.", path=path)
        elif path[-1] in _LABELS and path[0] != "environment" and len(value) > limits.MAX_LABEL_CHARACTERS:
            message = f"The {path[-1]} has {len(value)} characters, and the limit is {limits.MAX_LABEL_CHARACTERS}."
            yield Problem(message, "Shorten it.", path=path)
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _text_problems(child, (*path, key))


def _name_problems(spec: TemplateSpec) -> Iterator[Problem]:
    try:
        check_name("template", spec.name)
    except InvalidInputError as error:
        yield Problem(str(error), path=("name",))
    # `inputPath` and `isPresent` name either an argument or an input, so those two share their names.
    yield from _field_name_problems({"arguments": spec.arguments, "inputs": spec.inputs})
    yield from _field_name_problems({"outputs": spec.outputs})


def _field_name_problems(lists: dict[str, Sequence[Argument | TemplateInput | TemplateOutput]]) -> Iterator[Problem]:
    taken: dict[str, str] = {}
    for key, fields in lists.items():
        what = key.removesuffix("s")
        for index, field in enumerate(fields):
            path = (key, index, "name")
            if not FIELD_NAME.fullmatch(field.name):
                message = f"{quote(field.name)} cannot name an {what}." if field.name else f"The {what} has no name."
                fix = f"Use up to {NAME_LENGTH} of A-Z, a-z, 0-9, _ and -, and no digit first. A label can be any text."
                yield Problem(message, fix, path=path)
            elif field.name in taken:
                yield Problem(f"An {taken[field.name]} is named {quote(field.name)} already.", "Rename one.", path=path)
            taken.setdefault(field.name, what)


def _output_problems(spec: TemplateSpec) -> Iterator[Problem]:
    for index, output in enumerate(spec.outputs):
        if output.path is not None and not output.path.strip("/. "):
            message = f"{quote(output.path)} is not the path of an output."
            yield Problem(message, "Write one such as /tmp/model.bin, or remove it.", path=("outputs", index, "path"))


def _resource_problems(spec: TemplateSpec) -> Iterator[Problem]:
    for name, text in spec.resources.model_dump(exclude_none=True).items():
        path = ("resources", name)
        try:
            amount = parse_quantity(text)
        except ValueError:
            example = {"cpu": "2 or 500m", "memory": "512Mi or 4Gi", "gpu": "1"}[name]
            yield Problem(f"{quote(text)} is not an amount.", f"Write one such as {example}.", path=path)
            continue
        if amount < 0:
            yield Problem("A request cannot be negative.", "Remove the minus sign.", path=path)
        elif name == "gpu" and amount != amount.to_integral_value():
            yield Problem("GPUs are requested whole.", "Write a whole number, such as 1.", path=path)
