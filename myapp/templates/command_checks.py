"""Checks a template's image, command and environment against what it declares."""

import difflib
import re
from collections.abc import Collection, Iterator

from cubeyard.workflow.duties import DUTIES
from cubeyard.workflow.problems import FieldPath, Problem
from cubeyard.workflow.validation.report import quote, shortened
from myapp.templates import limits
from myapp.templates.spec import (
    IfPart,
    InputPathPart,
    InputValuePart,
    IsPresent,
    OutputPathPart,
    Part,
    TemplateSpec,
    walk_parts,
)

_VARIABLE_NAME = re.compile(r"[A-Za-z_.-][A-Za-z0-9_.-]*")  # as in Kubernetes


def command_problems(spec: TemplateSpec) -> Iterator[Problem]:
    if spec.kind != "container":
        yield from _waiting_problems(spec)
        return
    parts = [
        *walk_parts(spec.image, ("image",)),
        *(found for index, part in enumerate(spec.command) for found in walk_parts(part, ("command", index))),
        *(found for name, part in spec.environment.items() for found in walk_parts(part, ("environment", name))),
        *((part, path) for _, part, path in (spec.gang.annotations() if spec.gang else ())),
    ]
    if len(parts) > limits.MAX_PARTS:
        message = f"The command and the environment have {len(parts):,} parts, and the limit is {limits.MAX_PARTS:,}."
        yield Problem(message, "Move the logic into a script.", path=("command",))
        return
    yield from _container_problems(spec)
    references = _References(spec)
    for part, path in parts:
        yield from references.check(part, path)
    yield from references.unused()


def _waiting_problems(spec: TemplateSpec) -> Iterator[Problem]:
    subject, duty = spec.noun().capitalize(), DUTIES.get(spec.kind)
    files = duty.files if duty else ()
    for field in ("image", "command", "environment", *(() if files else ("inputs",))):
        if getattr(spec, field):
            yield Problem(f"{subject} runs no program, so it takes no {field}.", "Remove it.", path=(field,))
    if files and tuple(each.name for each in spec.inputs) != files:
        yield Problem(f"{subject} takes one input, named {files[0]}.", "Declare that one alone.", path=("inputs",))
    for index, output in enumerate(spec.outputs):
        if duty and output.name in duty.staged:
            if output.kind != "file":
                yield Problem(f"{subject} gives this as a file.", "Make it a file.", path=("outputs", index, "kind"))
        elif output.kind != "value":
            yield Problem(f"{subject} writes no file.", "Make it a value.", path=("outputs", index, "kind"))
        elif duty and output.name not in duty.outputs:
            fix = f"It has {', '.join(duty.outputs)}."
            yield Problem(f"{subject} has no such output.", fix, path=("outputs", index, "name"))
    for index, argument in enumerate(spec.arguments):
        if argument.type == "secret":
            yield Problem(f"{subject} cannot use a secret.", "Remove it.", path=("arguments", index, "type"))


def _container_problems(spec: TemplateSpec) -> Iterator[Problem]:
    if isinstance(spec.image, str) and not re.fullmatch(r"\S+", spec.image):
        message = "The name of an image cannot hold a space." if spec.image else "The template has no image."
        yield Problem(message, "Name one, such as python:3.11.", path=("image",))
    if spec.use_entrypoint:
        message = "The image's own entry point is used, so this runs only on Kubernetes."
        yield Problem(
            message, "To run it on the local cluster too, give the whole command.", "warning", path=("command",)
        )
    elif not spec.command or spec.command[0] == "":
        yield Problem("The command names no program.", "Start it with one, such as python.", path=("command",))
    elif isinstance(program := spec.command[0], str) and len(program.split()) > 1:
        message = f"This looks for a program named {quote(program)}, spaces included."
        yield Problem(message, "Give each word a part of its own.", "warning", path=("command", 0))
    for name in spec.environment:
        if not _VARIABLE_NAME.fullmatch(name):
            fix = "Use A-Z, a-z, 0-9 and _, and no digit first."
            yield Problem(f"{quote(name)} cannot name an environment variable.", fix, path=("environment", name))


class _References:
    def __init__(self, spec: TemplateSpec) -> None:
        self._spec = spec
        self._arguments = {argument.name: argument for argument in spec.arguments}
        self._inputs = {one.name for one in spec.inputs}
        self._outputs = {output.name for output in spec.outputs}
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._suggestions_left = 20  # each compares with every name

    def check(self, part: Part, path: FieldPath) -> Iterator[Problem]:
        if path.count("concat") + path.count("if") > limits.MAX_PART_DEPTH:
            yield Problem(f"Parts are nested more than {limits.MAX_PART_DEPTH} deep.", "Use a script.", path=path)
        elif isinstance(part, InputValuePart):
            yield from self._value(part.input_value, path)
        elif isinstance(part, InputPathPart):
            yield from self._readable(part.input_path, path)
            yield from self._secret(part.input_path, path)
        elif isinstance(part, OutputPathPart):
            self._written.add(part.output_path)
            yield from self._declared(part.output_path, self._outputs, "an output", path)
        elif isinstance(part, IfPart):
            yield from self._condition(part, (*path, "if", "cond"))

    def unused(self) -> Iterator[Problem]:
        arguments, inputs = [one.name for one in self._spec.arguments], [one.name for one in self._spec.inputs]
        for key, names in (("arguments", arguments), ("inputs", inputs)):
            for index, name in enumerate(names):
                if name and name not in self._read:
                    message = f"{quote(name)} never reaches the program."
                    fix = "Use it in the command or in an environment variable."
                    yield Problem(message, fix, "warning", path=(key, index))
        for index, output in enumerate(self._spec.outputs):
            if output.name and output.name not in self._written and output.path is None:
                message = f"The program is never told where to write {quote(output.name)}."
                fix = "Use its path in the command or in an environment variable, or give it a fixed path."
                yield Problem(message, fix, path=("outputs", index))

    def _value(self, name: str, path: FieldPath) -> Iterator[Problem]:
        self._read.add(name)
        if name in self._inputs and name not in self._arguments:
            yield Problem(f"{quote(name)} is a file and has no value.", "Pass its path, with inputPath.", path=path)
            return
        yield from self._declared(name, self._arguments, "an argument", path)
        if path[0] != "environment" or len(path) > 2:
            yield from self._secret(name, path)
        argument = self._arguments.get(name)
        if path == ("image",) and argument and not argument.required and not argument.default:
            message = f"The image comes from {quote(name)}, which may be left empty."
            yield Problem(message, "Make that argument required, or give it a default.", path=path)

    def _readable(self, name: str, path: FieldPath) -> Iterator[Problem]:
        self._read.add(name)
        return self._declared(name, self._arguments.keys() | self._inputs, "an argument or input", path)

    def _condition(self, part: IfPart, path: FieldPath) -> Iterator[Problem]:
        condition = part.branches.cond
        if isinstance(condition, IsPresent):
            yield from self._readable(condition.is_present, path)
        elif isinstance(condition, InputValuePart):
            self._read.add(condition.input_value)
            switches = [name for name, argument in self._arguments.items() if argument.type == "boolean"]
            yield from self._declared(condition.input_value, switches, "a boolean argument", path)

    def _secret(self, name: str, path: FieldPath) -> Iterator[Problem]:
        if name in self._arguments and self._arguments[name].type == "secret":
            message = f"{quote(name)} is a secret, and here anyone who can see the run could read it."
            yield Problem(message, "Make it the whole value of an environment variable.", path=path)

    def _declared(self, name: str, names: Collection[str], what: str, path: FieldPath) -> Iterator[Problem]:
        if name not in names:
            self._suggestions_left -= 1
            near = difflib.get_close_matches(shortened(name), names, n=1) if self._suggestions_left >= 0 else []
            message = f"{quote(name)} is not {what} of this template." if name else f"This must name {what}."
            yield Problem(
                message, f"Did you mean {quote(near[0])}?" if near else "Declare one, and name it.", path=path
            )
