"""Checks of what a task is given: its arguments, inputs, condition and loop."""

import json
import posixpath
from collections.abc import Iterator

from cubeyard.workflow.validation.report import quote
from myapp.pipelines.checking.context import Context, Finding, why_undeliverable
from myapp.pipelines.checking.settings import parallelism_in_range, secret_exists
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import FileValue, GraphTask, ItemValue, OutputValue, ParameterValue, TextValue, Value
from myapp.pipelines.naming import WORKSPACES
from myapp.templates.spec import Argument, ArgumentType, TemplateOutput
from myapp.templates.values import problem_with

MAX_CONDITION_LENGTH = 4096
_ORDERS = ("less", "less_or_equal", "greater", "greater_or_equal")
_ITEMS = Argument(name="items", type="list")
_ALSO_TAKES: dict[ArgumentType, tuple[ArgumentType, ...]] = {
    "json": ("list", "number", "boolean"),
    "list": ("json",),
    "choice": ("number", "boolean"),
}
_ANY_TEXT = ("text", "code", "choice")


def text_fields(step: Step) -> Iterator[tuple[str, Argument, Value]]:
    """Each field that takes text, with what the text must be."""
    task = step.task
    for argument in step.spec.arguments:
        if (value := task.arguments.get(argument.name)) is not None:
            # The built-in programs read any other text as a list of one.
            lenient = task.template.scope == "builtin" and argument.type == "list" and not isinstance(value, TextValue)
            yield f"arguments.{argument.name}", Argument(name=argument.name) if lenient else argument, value
    if task.condition:
        side = Argument(name="side", type="number" if task.condition.operator in _ORDERS else "text")
        yield "condition.left", side, task.condition.left
        yield "condition.right", side, task.condition.right
    if task.loop:
        yield "loop.items", _ITEMS, task.loop.items


def needs_are_met(context: Context, step: Step) -> Iterator[Finding]:
    task, spec = step.task, step.spec
    for argument in spec.arguments:
        if argument.required and argument.name not in step.texts:
            yield Finding(
                f"arguments.{argument.name}", f"{argument.label or argument.name} needs a value.", "Give one."
            )
    for each in spec.inputs:
        if not each.optional and each.name not in task.inputs:
            fix = "Wire another task's output to it, or choose a workspace file."
            yield Finding(f"inputs.{each.name}", f"The input {each.label or each.name} is not connected.", fix)
    for kind, given, declared in (("argument", task.arguments, spec.arguments), ("input", task.inputs, spec.inputs)):
        for name in sorted(given.keys() - {each.name for each in declared}):
            message = f"Version {task.template.version} of the template has no {kind} {quote(name)}."
            yield Finding(f"{kind}s.{name}", message, "Remove it.")


def references_resolve(context: Context, step: Step) -> Iterator[Finding]:
    for field, value in step.task.values():
        if isinstance(value, ParameterValue) and value.name not in context.parameters:
            yield Finding(field, f"The pipeline has no parameter {quote(value.name)}.", "Add it, or choose another.")
        elif isinstance(value, ItemValue) and field == "loop.items":
            yield Finding(field, "A loop cannot go over its own item.", "Give a list.")
        elif isinstance(value, ItemValue) and not step.task.loop:
            yield Finding(field, "The task has no loop, so there is no item.", "Add a loop, or give another value.")
        elif isinstance(value, OutputValue) and value.task in context.tasks:
            yield from _output_is_made(context, field, value)


def _output_is_made(context: Context, field: str, value: OutputValue) -> Iterator[Finding]:
    source = context.tasks[value.task]
    name, condition = quote(source.name), source.condition
    if source.template in context.specs and _declared(context, value) is None:
        yield Finding(field, f"{name} has no output {quote(value.output)}.", "Choose one of its outputs.")
    elif source.skip:
        yield Finding(field, f"{name} is skipped, so it makes no output.", "Skip this task too, or let that one run.")
    elif condition and "item" not in (condition.left.kind, condition.right.kind):
        message = f"When the condition of {name} is false, this task and those after it are left out."
        yield Finding(field, message, "", "warning")


def texts_fit(context: Context, step: Step) -> Iterator[Finding]:
    for field, argument, value in text_fields(step):
        if problem := _why_not_text(context, step.task, argument, value):
            yield Finding(field, problem)
        elif isinstance(value, TextValue) and argument.type == "secret":
            yield from secret_exists(context, field, value.text)
        elif isinstance(value, TextValue) and field.startswith("condition") and len(value.text) > MAX_CONDITION_LENGTH:
            yield Finding(field, f"The text has more than {MAX_CONDITION_LENGTH:,} characters.", "Shorten it.")
    if step.task.loop:
        yield from parallelism_in_range("loop.parallelism", step.task.loop.parallelism)


def _why_not_text(context: Context, task: GraphTask, argument: Argument, value: Value) -> str | None:
    match value:
        case TextValue():
            return why_undeliverable(value.text) or problem_with(argument, value.text)
        case ParameterValue():
            parameter = context.parameters.get(value.name)
            return _why_not_parameter(argument, parameter) if parameter else None
        case FileValue():
            return "A file can be given only to an input. Here, type its path."
        case _ if argument.type == "secret":
            return "A secret is chosen by name, or by a parameter of type secret."
        case OutputValue() if output := _declared(context, value):
            if output.kind == "file":
                return f"{quote(value.output)} is a file, and this takes a value. Wire it to an input."
            if context.tasks[value.task].loop and argument.type not in ("text", "code", "list", "json"):
                return f"A loop's output is a list of values, and this takes a {argument.type}."
        case ItemValue() if task.loop and isinstance(items := task.loop.items, TextValue):
            listed = [] if problem_with(_ITEMS, items.text) else json.loads(items.text)
            if problem := next(filter(None, (problem_with(argument, item) for item in listed)), None):
                return f"An item of the loop does not fit: {problem}"
    return None


def _why_not_parameter(argument: Argument, parameter: Argument) -> str | None:
    """What cannot be told from the types is checked when a run starts."""
    name, kinds = quote(parameter.name), {argument.type, parameter.type}
    loose = argument.type in ("text", "code") or parameter.type in (*_ANY_TEXT, *_ALSO_TAKES.get(argument.type, ()))
    if len(kinds) > 1 and ("secret" in kinds or not loose):
        return f"The parameter {name} is of type {parameter.type}, and this takes type {argument.type}."
    if argument.type == "secret" and parameter.default is None and not parameter.required:
        return f"The parameter {name} may be left empty. Make it required, or give it a default."
    if parameter.default is not None and (problem := problem_with(argument, parameter.default)):
        return f"The default of the parameter {name} does not fit: {problem}"
    return None


def inputs_are_files(context: Context, step: Step) -> Iterator[Finding]:
    for name, value in step.task.inputs.items():
        if problem := _why_not_file(context, value):
            yield Finding(f"inputs.{name}", *problem)


def _why_not_file(context: Context, value: Value) -> tuple[str, str] | None:
    match value:
        case TextValue():
            return "An input takes a file or folder, not text.", "Wire an output to it, or choose a workspace file."
        case FileValue() if why_undeliverable(value.path) or not _in_workspace(value.path):
            return f"{quote(value.path)} is not in a workspace.", f"Choose a file below {' or '.join(WORKSPACES)}."
        case ParameterValue() if (parameter := context.parameters.get(value.name)) and parameter.type != "path":
            return f"The parameter {quote(value.name)} is of type {parameter.type}.", "Choose one of type path."
        case OutputValue() if _declared(context, value) and (source := context.tasks[value.task]).loop:
            fix = "Let each item write to a workspace, and output that path as a value."
            return f"{quote(source.name)} is a loop, and only a loop's values are collected, not its files.", fix
    return None


def _in_workspace(path: str) -> bool:
    return (posixpath.normpath(path) + "/").startswith(tuple(f"{root}/" for root in WORKSPACES))


def _declared(context: Context, value: OutputValue) -> TemplateOutput | None:
    source = context.tasks.get(value.task)
    spec = context.specs.get(source.template) if source else None
    return next((output for output in spec.outputs if output.name == value.output), None) if spec else None
