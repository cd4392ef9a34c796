"""`@dsl.task`"""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, Unpack, overload

from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.mistakes import collecting, here, is_own_file
from cubeyard.dsl.options import Options, checked
from cubeyard.dsl.shipping import Shipment, ship
from cubeyard.dsl.signatures import Signature, bind, read_signature, typed_arguments
from cubeyard.dsl.snapshots import Included, Snapshot
from cubeyard.dsl.tree import Declared, Leaf, Work, is_tracing, trace_for

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class FunctionWork(Work):
    own_image = False
    signature: Signature
    shipment: Shipment


class TaskFunction(Generic[Arguments, Result]):
    """Inside a pipeline, calling it adds a task. Anywhere else it calls the function."""

    def __init__(
        self, function: Callable[Arguments, Result], include: Sequence[Any], options: Mapping[str, Any]
    ) -> None:
        if not inspect.isfunction(function):
            here().refuse(f"@dsl.task takes a function, not a {type(function).__name__}.", "Give options by name.")
        if hasattr(function, "__wrapped__"):
            here().refuse(f"{function.__name__} has another decorator, which its task would lack.", "Remove it.")
        functools.update_wrapper(self, function)
        self.function: Callable[Arguments, Result] = function
        """The function itself, with its own types."""
        self._options, self._names = checked(options), callers_names()
        self._snapshot, self._include = Snapshot.of(function.__code__.co_filename), _included(include)

    def __call__(self, *args: Any, **kwargs: Any) -> Task | Any:
        if not is_tracing():
            return self.function(*args, **kwargs)
        return Task(add_leaf(self._leaf(args, kwargs), self._options, "A task"))

    def to_component(self, path: str | os.PathLike[str] | None = None) -> str:
        """The task as a component.yaml of Kubeflow Pipelines v1. It is also written to `path`, if that is given."""
        from cubeyard.dsl.exporting import component_text

        with collecting():
            text = component_text(self.function, self._work(), self._options)
        if path is not None:
            with open(path, "w", encoding="utf-8", newline="\n") as file:
                file.write(text)
        return text

    def _work(self) -> FunctionWork:
        signature = read_signature(self.function, self._names)
        return FunctionWork(signature, ship(self.function, self._snapshot, self._include, signature.result_class))

    def _leaf(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Leaf:
        works, title = trace_for("A task").works, self.function.__name__
        work = works[self] = works.get(self) or self._work()
        signature = work.signature
        for name in kwargs.keys() & set(signature.files):
            here().report(f"{title} was given {name!r}, which is an OutputPath.", "Leave it out: Cubeyard chooses it.")
        given = bind(
            title, signature.inputs, args, {name: kwargs[name] for name in kwargs if name not in signature.files}
        )
        declared = {name: Declared(kind) for name, kind in signature.results.items()}
        declared |= dict.fromkeys(signature.files, Declared("file"))
        return Leaf(name=title, work=work, arguments=typed_arguments(title, signature.inputs, given), declared=declared)


def _included(listed: object) -> list[Included]:
    if not isinstance(listed, list | tuple):
        here().refuse("include= takes a list of functions and classes.")
    found = []
    for each in listed:
        if (included := Included.of(each)) is None:
            here().refuse(f"include= lists {each!r:.80}, whose source cannot be found.", "List functions and classes.")
        found.append(included)
    return found


def callers_names() -> dict[str, Any]:
    """The locals around a definition, which annotations that are strings may name."""
    frame = sys._getframe(1)
    while frame.f_back and is_own_file(frame.f_code.co_filename):
        frame = frame.f_back
    return {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)


@overload
def task(function: Callable[Arguments, Result], /) -> TaskFunction[Arguments, Result]: ...


@overload
def task(
    *, include: Sequence[Any] = (), **options: Unpack[Options]
) -> Callable[[Callable[Arguments, Result]], TaskFunction[Arguments, Result]]: ...


@overload
def task(
    function: Callable[Arguments, Result], /, *, include: Sequence[Any] = (), **options: Unpack[Options]
) -> TaskFunction[Arguments, Result]: ...


def task(function: Any = None, /, *, include: Sequence[Any] = (), **options: Unpack[Options]) -> Any:
    """Turns a typed function into a task. `include` lists the functions and classes of your own that it calls."""
    if function is None:
        return lambda function: TaskFunction(function, include, options)
    return TaskFunction(function, include, options)
