"""Takes a task's function out of its file, with the imports that it needs, and finds what it would lack."""

import ast
import dis
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType
from typing import Any

from cubeyard.dsl.mistakes import PipelineError, Place, is_own_file, place_of, shown_path
from cubeyard.dsl.snapshots import Included, Snapshot
from cubeyard.dsl.visibility import HELPERS, Global

_POSTPONED_ANNOTATIONS = __import__("__future__").annotations.compiler_flag


@dataclass
class Shipment:
    function: str
    is_async: bool
    flags: int
    sources: dict[str, str] = field(default_factory=dict)
    """In the order in which they are run."""
    origins: dict[str, tuple[str, int]] = field(default_factory=dict)
    reports: bool = False
    """It uses the helpers that log metrics and visualisations."""


def ship(function: Callable[..., Any], snapshot: Snapshot, include: Sequence[Included], result_class: Any) -> Shipment:
    code: CodeType = function.__code__
    flags = code.co_flags & _POSTPONED_ANNOTATIONS
    shipment = Shipment(code.co_name, inspect.iscoroutinefunction(function), flags, {"imports": ""})
    parts = [*include, Included(function, *_bare_definition(code, snapshot), snapshot)]
    meanings = _Meanings()
    for part in parts:
        meanings.is_new(part.owner.__name__, part.owner, part.place)
    statements: dict[str, None] = {}
    for number, part in enumerate(parts, 1):
        name, (file, line) = "function" if part.owner is function else f"included-{number}", part.place
        shipment.sources[name] = part.source
        shipment.origins[name] = ("cubeyard" if is_own_file(file) else os.path.basename(shown_path(file)), line)
        compiled = compile("\n" * (line - 1) + part.source, file, "exec", flags, dont_inherit=True)
        shipment.reports |= any(_imports_cubeyard(each) for each in _nested(compiled))
        for (wanted, attribute), line in _globals_read(compiled).items():
            needed = Global(wanted, part, Place(file, line))
            needed.check_attribute(attribute)
            if meanings.is_new(wanted, needed.value, needed.place):
                statements |= dict.fromkeys(needed.statements(result_class))
    shipment.reports |= any(HELPERS in each for each in statements)
    shipment.sources["imports"] = "\n".join(statements)
    shipment.sources = {name: source for name, source in shipment.sources.items() if source}
    return shipment


class _Meanings:
    """All that goes into a task shares one module, whichever files it comes from."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Place]] = {}

    def is_new(self, name: str, value: object, place: Place) -> bool:
        if name not in self._known:
            self._known[name] = (value, place)
            return True
        known, (file, line) = self._known[name]
        if known is not value and known is not getattr(value, "__wrapped__", value):
            message = f"In one task, {name!r} means one thing here and another at {shown_path(file)}:{line}."
            place.report(message, "Rename one of them, or import it inside its function.")
        return False


def _bare_definition(code: CodeType, snapshot: Snapshot) -> tuple[Place, str]:
    """Without decorators, annotations and defaults, which may name what the task lacks. The body keeps its lines."""
    if node := snapshot.definition(code):
        names = ", ".join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        header = f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}def {node.name}({names}):"
        first = node.body[0]
        start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        body = snapshot.lines[start - 1 : node.end_lineno]
        if start == first.lineno and body[0].encode()[: first.col_offset].strip():  # it is on the header's line
            body[0] = " " + body[0].encode()[first.col_offset :].decode()
        return Place(code.co_filename, node.lineno), header + "\n" * (start - node.lineno) + "".join(body)
    message = f"The source of {code.co_name} cannot be found."
    raise PipelineError([place_of(code).problem(message, "Define it with def, in a file or a notebook.")])


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imports_cubeyard(code: CodeType) -> bool:
    instructions = list(dis.get_instructions(code))
    for index, each in enumerate(instructions):
        if each.opname == "IMPORT_NAME" and each.argval in ("cubeyard", "cubeyard.dsl"):
            taken = instructions[index - 1].argval
            if each.argval == "cubeyard.dsl" or not isinstance(taken, tuple) or "dsl" in taken:
                return True
    return False


def _globals_read(code: CodeType) -> dict[tuple[str, str], int]:
    """The first line of each name, and of each attribute that is taken from it."""
    blocks = [list(dis.get_instructions(each)) for each in _nested(code)]
    assigned = {each.argval for block in blocks for each in block if each.opname == "STORE_GLOBAL"}
    found: dict[tuple[str, str], int] = {}
    for block in blocks:
        own = {"__name__", "__annotations__", *(each.argval for each in block if each.opname == "STORE_NAME")}
        for each, following in pairwise(block):
            if each.opname in ("LOAD_GLOBAL", "LOAD_NAME") and each.argval not in assigned | own:
                attribute = following.argval if following.opname in ("LOAD_ATTR", "LOAD_METHOD") else ""
                found.setdefault(
                    (each.argval, attribute), (each.positions and each.positions.lineno) or code.co_firstlineno
                )
    return found
