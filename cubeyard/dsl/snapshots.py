"""The text of a function as it was when it was defined. Its file may have been edited since."""

import ast
import inspect
import linecache
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from cubeyard.dsl.mistakes import Place

Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Snapshot:
    """Of a file, or of a notebook's cell."""

    lines: list[str]

    @classmethod
    def of(cls, file: str) -> "Snapshot":
        linecache.checkcache(file)
        return cls(linecache.getlines(file))

    @property
    def tree(self) -> ast.Module:
        return _parse("".join(self.lines))

    def definition(self, code: CodeType) -> Definition | None:
        for node in _definitions("".join(self.lines)).get(code.co_name, ()):
            if code.co_firstlineno == min(each.lineno for each in (node, *node.decorator_list)):
                return node
        return None


@dataclass(frozen=True)
class Included:
    """A function or class that goes into a task whole."""

    owner: Any
    place: Place
    source: str
    snapshot: Snapshot

    @classmethod
    def of(cls, owner: Any) -> "Included | None":
        """None if it is neither, or has no source."""
        if not (inspect.isfunction(inspect.unwrap(owner)) or inspect.isclass(owner)) or owner.__name__ == "<lambda>":
            return None
        try:
            snapshot = Snapshot.of(file := inspect.getfile(inspect.unwrap(owner)))
            lines, line = inspect.getsourcelines(owner)
        except (OSError, TypeError):
            return None
        is_nested = lines[0][0].isspace()
        return cls(owner, Place(file, line - is_nested), "if True:\n" * is_nested + "".join(lines), snapshot)


@lru_cache(maxsize=16)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.parse("")


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for node in ast.walk(_parse(text)):
        if isinstance(node, Definition):
            found.setdefault(node.name, []).append(node)
    return found
