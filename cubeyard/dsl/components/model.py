"""A component that has passed its checks. Every scalar is the text that was typed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

SCALAR_TYPES = {
    **dict.fromkeys(("integer", "int"), "int"),
    **dict.fromkeys(("float", "double", "number"), "float"),
    **dict.fromkeys(("boolean", "bool"), "bool"),
    **dict.fromkeys(("string", "str", "uri", "url", "gcspath", "gcrpath", "gcpprojectid", "gcpregion"), "str"),
}
"""Python's type for each that components name, in lower case."""


@dataclass(frozen=True)
class ComponentInput:
    name: str
    type: str = ""
    """The type's name, also where the file gives it as a mapping with properties."""
    description: str = ""
    default: str | None = None
    """JSON where the file gives a list or a mapping."""
    optional: bool = False
    default_is_string: bool = False
    """False for a default such as an unquoted `false`, which Kubeflow Pipelines would spell its own way."""

    @property
    def required(self) -> bool:
        return self.default is None and not self.optional


@dataclass(frozen=True)
class ComponentOutput:
    name: str
    type: str = ""
    description: str = ""


@dataclass(frozen=True)
class Reference:
    """One that names an absent input yields nothing: it drops itself, and not the flag before it."""

    form: Literal["inputValue", "inputPath", "outputPath", "isPresent"]
    name: str


@dataclass(frozen=True)
class Concat:
    parts: tuple["Word", ...]


@dataclass(frozen=True)
class If:
    condition: bool | Reference
    """An input with a default counts as present."""
    then: tuple["Word", ...]
    otherwise: tuple["Word", ...] = ()


Word: TypeAlias = str | Reference | Concat | If


@dataclass(frozen=True)
class Container:
    image: str | Reference
    command: tuple[Word, ...] = ()
    args: tuple[Word, ...] = ()
    environment: dict[str, Word] = field(default_factory=dict)
    file_outputs: dict[str, str] = field(default_factory=dict)
    """The fixed paths of outputs that the program is not told where to write."""

    def words(self) -> Iterator[Word]:
        """At every depth, the references in conditions among them."""
        return _nested((self.image, *self.command, *self.args, *self.environment.values()))

    def written_outputs(self) -> set[str]:
        """Those whose path the program is told, or that have a fixed one."""
        told = {word.name for word in self.words() if isinstance(word, Reference) and word.form == "outputPath"}
        return told | self.file_outputs.keys()


@dataclass(frozen=True)
class Component:
    name: str
    description: str
    inputs: tuple[ComponentInput, ...]
    outputs: tuple[ComponentOutput, ...]
    container: Container | None
    """None for a `graph`, which is a pipeline of other components."""


def _nested(words: Iterable[Word]) -> Iterator[Word]:
    for word in words:
        yield word
        if isinstance(word, Concat):
            yield from _nested(word.parts)
        elif isinstance(word, If):
            condition = () if isinstance(word.condition, bool) else (word.condition,)
            yield from _nested((*condition, *word.then, *word.otherwise))
