"""Finds the pipeline in a Python file."""

import importlib
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from cubeyard.dsl.functions import TaskFunction
from cubeyard.dsl.mistakes import PipelineError, Place, shown_path, suggest
from cubeyard.dsl.names import PYTHON_FILE
from cubeyard.dsl.pipelines import Pipeline
from cubeyard.workflow.problems import InvalidDocumentError, Problem

_neighbours: list[str] = []
"""The modules that the last file imported from its folder. The next one may have others of these names."""


def load_pipeline(path: str | os.PathLike[str]) -> Pipeline:
    """Runs the file, not as `__main__`. Raises PipelineError."""
    file, name = _parts(path)
    with blaming(path):
        found = {key: each for key, each in vars(_run(file)).items() if isinstance(each, Pipeline)}
    if name:
        if name not in found:
            Place(file, 1).refuse(
                f"The file has no pipeline {name}.", suggest(name, found, f"It has {', '.join(found) or 'none'}.")
            )
        return found[name]
    own = {key: each for key, each in found.items() if each._place.file == file} or found
    called = {word for each in own.values() for word in each.function.__code__.co_names}
    outermost = {each: key for key, each in own.items() if key not in called} or {
        each: key for key, each in own.items()
    }
    if not outermost:
        Place(file, 1).refuse("The file has no pipeline.", "Put @dsl.pipeline on a function that calls your tasks.")
    first, *others = outermost
    if others:
        fix = f"Name one, as in {shown_path(file)}:{outermost[first]}."
        others[0]._place.refuse(f"The file has several pipelines: {', '.join(outermost.values())}.", fix)
    return first


def load_task(path: str) -> TaskFunction[..., Any]:
    """The name may be left out if the file has only one. Raises PipelineError."""
    file, name = _parts(path)
    with blaming(path):
        found = {key: each for key, each in vars(_run(file)).items() if isinstance(each, TaskFunction)}
    if (name := name or (next(iter(found)) if len(found) == 1 else "")) not in found:
        fix = f"Name one, as in {shown_path(file)}:{next(iter(found))}." if found else "Put @dsl.task on a function."
        Place(file, 1).refuse(
            f"The file has {f'no task {name}' if name else f'{len(found)} tasks'}.", suggest(name, found, fix)
        )
    return found[name]


@contextmanager
def blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Lets the file import its neighbours, and turns what its code raises into a mistake at its line."""
    file = _parts(path)[0]
    folder = os.path.dirname(file)
    sys.path.insert(0, folder)
    try:
        yield
    except InvalidDocumentError:
        raise
    except SyntaxError as error:
        Place(error.filename or file, error.lineno or 1).refuse(f"This is not valid Python: {error.msg}.")
    except (Exception, SystemExit) as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
        if not frames or os.environ.get("CUBEYARD_DEBUG"):
            raise
        fix = "Set CUBEYARD_DEBUG=1 for the traceback."
        if isinstance(error, ModuleNotFoundError):
            fix = "If only a task needs it, import it inside that function and list it in packages=."
        elif isinstance(error, SystemExit):
            fix = 'Put what a script does under `if __name__ == "__main__":`.'
        Place(file, frames[-1].lineno or 1).refuse(f"{type(error).__name__}: {str(error).rstrip('.')}.", fix)
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)


def _parts(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    match = PYTHON_FILE.fullmatch(os.fspath(path))
    return (os.path.abspath(match[1]), match[2]) if match else (os.path.abspath(path), None)


def _lies_at(module: ModuleType, top: str) -> bool:
    """Whether it is that file, or in that package. Cubeyard's own checkout may be the folder."""
    file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), "") + os.sep
    return file.startswith((f"{top}.py", top + os.sep)) and os.path.basename(top) not in ("cubeyard", "myapp")


def _run(file: str) -> ModuleType:
    try:
        with open(file, "rb") as stream:
            data = stream.read()
    except OSError as error:
        raise PipelineError([Problem(f"The file cannot be read: {error.strerror}.", file=shown_path(file))]) from None
    if b"\0" in data:
        Place(file, 1).refuse("The file holds NUL characters, as one in UTF-16 does.", "Save it as UTF-8.")
    linecache.cache.pop(file, None)
    module = sys.modules["cubeyard_pipeline_file"] = ModuleType("cubeyard_pipeline_file")
    module.__file__ = file
    while _neighbours:
        sys.modules.pop(_neighbours.pop(), None)
    importlib.invalidate_caches()
    before, folder = set(sys.modules), os.path.dirname(file)
    try:
        exec(compile(data, file, "exec", dont_inherit=True), vars(module))
    finally:
        tops = {name: os.path.join(folder, name.partition(".")[0]) for name in sys.modules.keys() - before}
        _neighbours.extend(name for name, top in tops.items() if _lies_at(sys.modules[name], top))
    return module
