"""Takes a task's function out of its file, with the imports that it needs, and finds what it would lack."""

import ast
import dis
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from cubeyard.dsl.mistakes import PipelineError, Place, is_own_file, place_of, shown_path
from cubeyard.dsl.visibility import HELPERS, Global, file_lines

_POSTPONED_ANNOTATIONS = __import__("__future__").annotations.compiler_flag
_Definition = ast.FunctionDef | ast.AsyncFunctionDef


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


def ship(function: Callable[..., Any], include: Sequence[Any], result_class: Any) -> Shipment:
    code: CodeType = function.__code__
    flags = code.co_flags & _POSTPONED_ANNOTATIONS
    shipment = Shipment(code.co_name, inspect.iscoroutinefunction(function), flags, {"imports": ""})
    parts = [(each, *_whole_definition(each, place_of(code))) for each in include]
    parts.append((function, *_bare_definition(code)))
    defined = {getattr(each, "__name__", "") for each in include} | {code.co_name}
    statements: dict[str, None] = {}
    for number, (owner, place, source) in enumerate(parts):
        name = "function" if owner is function else f"included-{number + 1}"
        shipment.sources[name] = source
        shipment.origins[name] = (
            "cubeyard" if is_own_file(place.file) else os.path.basename(shown_path(place.file)),
            place.line,
        )
        compiled = compile("\n" * (place.line - 1) + source, place.file, "exec", flags, dont_inherit=True)
        shipment.reports |= any(_imports_cubeyard(each) for each in _nested(compiled))
        for wanted, line in _globals_read(compiled, defined):
            needed = Global(wanted, owner, Place(place.file, line))
            statements |= dict.fromkeys(needed.statements(result_class))
    shipment.reports |= any(HELPERS in each for each in statements)
    shipment.sources["imports"] = "\n".join(statements)
    shipment.sources = {name: source for name, source in shipment.sources.items() if source}
    return shipment


def _bare_definition(code: CodeType) -> tuple[Place, str]:
    """Without decorators, annotations and defaults, which may name what the task lacks. The body keeps its lines."""
    lines, tree = file_lines(code.co_filename)
    for node in ast.walk(tree):
        if not isinstance(node, _Definition) or node.name != code.co_name:
            continue
        if code.co_firstlineno != min(each.lineno for each in (node, *node.decorator_list)):
            continue
        names = ", ".join(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        header = f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}def {node.name}({names}):"
        first = node.body[0]
        start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        body = lines[start - 1 : node.end_lineno]
        if start == first.lineno and body[0].encode()[: first.col_offset].strip():  # it is on the header's line
            body[0] = " " + body[0].encode()[first.col_offset :].decode()
        return Place(code.co_filename, node.lineno), header + "\n" * (start - node.lineno) + "".join(body)
    message = f"The source of {code.co_name} cannot be found."
    raise PipelineError([place_of(code).problem(message, "Define it with def, in a file or a notebook.")])


def _whole_definition(included: Any, task: Place) -> tuple[Place, str]:
    try:
        if not (inspect.isfunction(included) or inspect.isclass(included)) or included.__name__ == "<lambda>":
            raise TypeError
        lines, line = inspect.getsourcelines(included)
    except (OSError, TypeError):
        task.refuse(f"include= lists {included!r:.80}, whose source cannot be found.", "List functions and classes.")
    file, is_nested = inspect.getfile(inspect.unwrap(included)), lines[0][0].isspace()
    return Place(file, line - is_nested), "if True:\n" * is_nested + "".join(lines)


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


def _globals_read(code: CodeType, defined: set[str]) -> Iterator[tuple[str, int]]:
    """Each name once, with the first line that reads it."""
    blocks = [list(dis.get_instructions(each)) for each in _nested(code)]
    seen = defined | {"__name__", "__annotations__"}
    for block in blocks:
        own = {each.argval for each in block if each.opname == "STORE_NAME"}
        for each in block:
            if each.opname == "STORE_GLOBAL":
                seen.add(each.argval)
            elif each.opname in ("LOAD_GLOBAL", "LOAD_NAME") and each.argval not in seen | own:
                seen.add(each.argval)
                yield each.argval, (each.positions and each.positions.lineno) or code.co_firstlineno
