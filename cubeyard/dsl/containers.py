"""Tasks that run a command in an image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from cubeyard.dsl.components.model import Concat, Container, Reference, Word
from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.mistakes import here
from cubeyard.dsl.options import Options
from cubeyard.dsl.scripts import UnsafePlaceError, script_position, spelled
from cubeyard.dsl.sources import Joined, Listed, Source, Words
from cubeyard.dsl.tree import Declared, Leaf, Work, trace_for
from cubeyard.dsl.values import source_of


@dataclass(frozen=True)
class ContainerWork(Work):
    container: Container
    secrets: frozenset[str] = frozenset()
    """The arguments that name a project's secret."""
    capitalised: frozenset[str] = frozenset()
    """The arguments whose booleans are spelled True and False."""
    annotations: Mapping[str, str] = field(default_factory=dict)
    gang: Mapping[str, Word] = field(default_factory=dict)
    """The annotations of a job template's gang."""


class ContainerOp(Task):
    """Runs `command` with `arguments`. `file_outputs` gives the path at which it writes each of its outputs."""

    def __init__(  # type: ignore[misc]
        self,
        name: str,
        image: Any,
        command: Sequence[Any] = (),
        arguments: Sequence[Any] = (),
        *,
        file_outputs: Mapping[str, str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        trace_for("dsl.ContainerOp")
        for what, given in (("command", command), ("arguments", arguments)):
            if not isinstance(given, list | tuple):
                here().refuse(
                    f"The {what} of a ContainerOp must be a list of words.", "For a script, use ['sh', '-c', SCRIPT]."
                )
        paths = dict(file_outputs or {})
        if not all(isinstance(each, str) and isinstance(path, str) and path[:1] == "/" for each, path in paths.items()):
            here().refuse("file_outputs must be a dict from names to absolute paths.", "Write {'model': '/tmp/model'}.")
        line = _CommandLine([*map(source_of, command), *map(source_of, arguments)])
        container = Container("", line.words[: len(command)], line.words[len(command) :], line.variables)
        declared = {each: Declared("any", path, kept_as="file") for each, path in paths.items()}
        leaf = Leaf(name=str(name), work=ContainerWork(container), arguments=line.arguments, declared=declared)
        super().__init__(add_leaf(leaf, {"name": name, "image": image or "", **options}, "dsl.ContainerOp"))


class _CommandLine:
    def __init__(self, given: list[Source]) -> None:
        self.arguments: dict[str, Source] = {}
        self.variables: dict[str, Word] = {}
        script = script_position([each.value if isinstance(each, Words) else "" for each in given])
        self.words = tuple(self._script(each) if at == script else self._word(each) for at, each in enumerate(given))

    def _word(self, source: Source) -> Word:
        if isinstance(source, Words):
            return str(source.value)
        if isinstance(source, Joined):
            return Concat(tuple(map(self._word, source.members)))
        if source.is_file and isinstance(source, Listed):
            here().report("One word of a command was given a list of files.", "Spread it with *.")
        name = f"argument-{len(self.arguments) + 1}"
        self.arguments[name] = source
        return Reference("inputPath" if source.is_file else "inputValue", name)

    def _script(self, source: Source) -> Word:
        """A value that was put into a shell's script becomes a variable, so that the shell never reads it as code."""
        script = ""
        for part in source.members if isinstance(source, Joined) else (source,):
            if isinstance(part, Words):
                script += part.value
            elif part is source:
                return self._word(source)  # the value is the whole script, so it is meant as code
            else:
                name = f"CUBEYARD_VALUE_{len(self.variables) + 1}"
                self.variables[name] = self._word(part)
                try:
                    script += spelled(name, script, is_integer=part.type == "int")
                except UnsafePlaceError as error:
                    here().report(f"The script has a value in {error}.", "Pass it in env=, or after the script as $0.")
        return script
