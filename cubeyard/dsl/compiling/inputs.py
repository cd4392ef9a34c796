"""What a task is handed by the DAG that calls it."""

from typing import Any

from cubeyard.dsl.compiling.conversions import plain_text
from cubeyard.dsl.compiling.scopes import Scope, made_name
from cubeyard.dsl.literals import escape
from cubeyard.dsl.names import INPUTS_FOLDER
from cubeyard.dsl.runtime.launcher import encode
from cubeyard.dsl.sources import Constant, Located, Output, Source, Written
from cubeyard.dsl.texts import Computed, is_printable, reference
from cubeyard.dsl.tree import Leaf
from cubeyard.dsl.values import file_of, source_of, text_of
from cubeyard.workflow.duties import staged_location
from cubeyard.workflow.scalars import unusable_character


class Inputs:
    def __init__(self, leaf: Leaf, scope: Scope) -> None:
        self.leaf, self._scope = leaf, scope
        self.converter = scope.converter(leaf)
        self.arguments: dict[str, str] = {}
        self.artifacts: dict[str, dict[str, Any]] = {}
        self.files: dict[str, dict[str, object]] = {}
        """The template's input artifacts."""

    def parameter(self, name: str, field: str, *, is_tame: bool) -> Computed:
        """Gives what the template calls it."""
        self.arguments[made_name(name)] = field
        return reference("inputs.parameters", made_name(name), plain=is_tame)

    def json(self, name: str, source: Source, *, structured: bool = False) -> Computed:
        if isinstance(source, Constant):
            return self.parameter(name, encode(source.value), is_tame=True)
        text = self.converter.json(source, structured=structured)
        return self.parameter(name, text.field(), is_tame=text.is_tame)

    def escaped(self, name: str, source: Source) -> Computed:
        is_tame = isinstance(source, Constant) and is_printable(self.checked(plain_text(source.value)))
        return self.parameter(name, self.converter.escaped(source), is_tame=is_tame)

    def option(self, name: str, given: object) -> str:
        source = text_of(source_of(given))
        return escape(self.checked(source.value)) if isinstance(source, Constant) else self.escaped(name, source).tag()

    def artifact(self, name: str, source: Source) -> str:
        """Gives its path."""
        if isinstance(source, Output) and source.leaf.declared[source.name].is_staged:
            location = staged_location(self.converter.escaped(source.leaf.output(source.name, "value")))
        else:
            location = {"from": f"{{{{{self._scope.artifact(source, self.leaf)}}}}}"}
        self.artifacts[made_name(name)] = location
        return self.file(name)

    def unplaced_file(self, name: str, source: Source) -> None:
        """For a step with no process: another task's artifact, or else the path in a workspace as a parameter."""
        file = file_of(source)
        if isinstance(file, Located | Written):
            self.escaped(name, file.text)
        else:
            self.artifact(name, file)
            del self.files[made_name(name)]["path"]

    def file(self, name: str, **fields: object) -> str:
        path = f"{INPUTS_FOLDER}/{made_name(name)}"
        self.files[made_name(name)] = {"name": made_name(name), "path": path, **fields}
        return path

    def checked(self, text: str) -> str:
        if character := unusable_character(text):
            self.leaf.place.report(f"{self.leaf.name} was given {character}, which no command or variable can hold.")
        return text
