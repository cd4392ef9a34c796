"""What an image must hold so that a task's function starts in it with nothing to install."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cubeyard.dsl.functions import TaskFunction
from cubeyard.dsl.launching import DEFAULT_IMAGE
from cubeyard.dsl.mistakes import collecting, place_of
from cubeyard.dsl.visibility import is_installed_file


@dataclass(frozen=True)
class Needs:
    name: str
    base: str
    packages: list[str]
    modules: list[Path]
    """The files and folders of the user's own modules that it imports, and that those import."""


def needs_of(task: TaskFunction[..., Any], base: str | None) -> Needs:
    code = task.function.__code__
    with collecting():
        sources = task._work().shipment.sources.values()
        if not isinstance(base := base or task._options.get("image") or DEFAULT_IMAGE, str):
            place_of(code).refuse(f"The image of {code.co_name} is not known yet.", "Give the build a base.")
    modules = own_modules((name for source in sources for name in _imports(source)), Path(code.co_filename).parent)
    return Needs(code.co_name, base, list(task._options.get("packages") or ()), modules)


def own_modules(names: Iterable[str], beside: Path) -> list[Path]:
    """None is imported, since it may need packages that only the image has."""
    found: dict[str, Path | None] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in found:
            path = found[name] = _own_path(name, beside)
            for file in () if path is None else path.rglob("*.py") if path.is_dir() else [path]:
                pending += _imports(file.read_bytes())
    return sorted(filter(None, found.values()))


def _imports(source: str | bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level and node.module:
                yield node.module.partition(".")[0]


def _own_path(name: str, beside: Path) -> Path | None:
    if name in sys.stdlib_module_names or name in ("cubeyard", "__main__"):
        return None
    spec = None
    with suppress(ImportError, ValueError):
        spec = find_spec(name)
    if (spec := spec or PathFinder.find_spec(name, [str(beside)])) is None:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    if place is None or is_installed_file(place) or not (path := Path(place).absolute()).exists():
        return None
    # Any folder passes for a namespace package, also one of data that is named like a library.
    return path if path.is_file() or any(path.glob("*.py")) else None
