"""A component or a job template, as a function that adds a task."""

import inspect
import keyword
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cubeyard.dsl.handles import Task, python_name
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.signatures import NO_DEFAULT, Input, bind, typed
from cubeyard.dsl.sources import Constant, Listed, Source
from cubeyard.dsl.tree import trace_for
from cubeyard.dsl.value_types import Type
from cubeyard.dsl.values import constant, source_of


@dataclass(frozen=True)
class Socket:
    """An input. A default is text, as it was typed."""

    name: str
    type: Type
    required: bool
    default: str | None = None
    description: str = ""
    takes_text: bool = False
    """A string may stand for a value of its type."""
    by_value: bool = True
    """The program is given its text, and not only its path."""


class Component:
    """Call it inside a pipeline to add a task. An input called `Learning rate` is the argument `learning_rate`."""

    def __init__(
        self,
        name: str,
        description: str,
        sockets: Sequence[Socket],
        add: Callable[[dict[str, Source]], Task],
        digest: str | None = None,
    ) -> None:
        self.name, self.description, self._add = name, description, add
        self.digest = digest
        """The SHA-256 of its component.yaml, as Kubeflow Pipelines computes it."""
        self._sockets: dict[str, Socket] = {}
        for socket in sorted(sockets, key=lambda each: not each.required):
            spelled = socket.name if socket.name.isidentifier() and socket.name.islower() else python_name(socket.name)
            while spelled in self._sockets or keyword.iskeyword(spelled):
                spelled += "_"
            self._sockets[spelled] = socket
        self.__doc__ = "\n".join(
            [description, "", *(f"{name}: {each.description}" for name, each in self._sockets.items())]
        )

    @property
    def __signature__(self) -> inspect.Signature:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature([inspect.Parameter(each.name, kind, default=each.default) for each in self._inputs()])

    def __call__(self, /, *args: Any, **kwargs: Any) -> Task:
        trace_for(self.name)
        spelled = {socket.name: name for name, socket in self._sockets.items() if socket.name not in self._sockets}
        given = bind(self.name, self._inputs(), args, {spelled.get(name, name): each for name, each in kwargs.items()})
        return self._with({self._sockets[name].name: each for name, each in given.items()})

    def __repr__(self) -> str:
        return f"<component {self.name}{self.__signature__}>"

    def _with(self, given: Mapping[str, Any]) -> Task:
        """By the inputs' own names."""
        arguments = {}
        for name, socket in self._sockets.items():
            if given.get(socket.name) is not None:
                arguments[socket.name] = self._argument(name, socket, given[socket.name])
            elif socket.default is not None:
                arguments[socket.name] = constant(socket.default)
            elif socket.required:
                here().report(f"{self.name} needs a value for {name!r}.")
        return self._add(arguments)

    def _inputs(self) -> list[Input]:
        sockets = self._sockets.items()
        return [Input(name, each.type, NO_DEFAULT if each.required else each.default) for name, each in sockets]

    def _argument(self, name: str, socket: Socket, given: object) -> Source:
        source = source_of(given)
        if source.is_file and isinstance(source, Listed):
            here().report(f"The argument {name} of {self.name} cannot be a list of files.")
        if (source.is_file and not socket.by_value and socket.type != "file") or (
            socket.takes_text and isinstance(source, Constant) and isinstance(source.value, str)
        ):
            return source
        return typed(source, Input(name, socket.type), self.name)
