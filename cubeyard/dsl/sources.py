"""Where an argument's value or file comes from. Users hold these through `values.Value`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cubeyard.dsl.value_types import FILES, Type, without_none

if TYPE_CHECKING:
    from cubeyard.dsl.tree import Block, Leaf, Loop


@dataclass(frozen=True, eq=False)
class Source:
    type: Type

    def parts(self) -> "tuple[Source, ...]":
        """What it is computed from in the same place."""
        return ()

    def walk(self) -> "Iterator[Source]":
        yield self
        for part in self.parts():
            yield from part.walk()

    @property
    def is_file(self) -> bool:
        return without_none(self.type) in ("file", FILES)


@dataclass(frozen=True, eq=False)
class Constant(Source):
    value: Any


@dataclass(frozen=True, eq=False)
class Words(Constant):
    """A string as it is written at this call, and not one that was passed in."""


@dataclass(frozen=True, eq=False)
class Unknown(Source):
    """Stands in after a mistake, and fits everywhere."""


UNKNOWN = Unknown("any")


@dataclass(frozen=True, eq=False)
class Parameter(Source):
    """Of the run."""

    name: str


@dataclass(frozen=True, eq=False)
class Variable(Source):
    """One of Argo's, such as `workflow.name`."""

    name: str


@dataclass(frozen=True, eq=False)
class Status(Source):
    """How the tasks of an exit handler ended."""


@dataclass(frozen=True, eq=False)
class Output(Source):
    leaf: "Leaf"
    name: str


@dataclass(frozen=True, eq=False)
class Item(Source):
    loop: "Loop"


@dataclass(frozen=True, eq=False)
class Execution(Source):
    """Text that tells this execution of a block from all its others."""

    block: "Block"


@dataclass(frozen=True, eq=False)
class Collection(Source):
    loop: "Loop"
    each: Source


@dataclass(frozen=True, eq=False)
class Alternatives(Source):
    """That of the options whose branch was taken."""

    choice: "Block"
    options: tuple[Source, ...]


@dataclass(frozen=True, eq=False)
class Field(Source):
    whole: Source
    path: tuple[str | int, ...]

    def parts(self) -> tuple[Source, ...]:
        return (self.whole,)


@dataclass(frozen=True, eq=False)
class Composite(Source):
    members: tuple[Source, ...]

    def parts(self) -> tuple[Source, ...]:
        return self.members


@dataclass(frozen=True, eq=False)
class Joined(Composite):
    """The text of an f-string."""


@dataclass(frozen=True, eq=False)
class Listed(Composite):
    pass


@dataclass(frozen=True, eq=False)
class Keyed(Composite):
    keys: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Wrapped(Source):
    text: Source

    def parts(self) -> tuple[Source, ...]:
        return (self.text,)


@dataclass(frozen=True, eq=False)
class Located(Wrapped):
    """A file that is read in place, at the path that `text` gives."""


@dataclass(frozen=True, eq=False)
class Written(Wrapped):
    """A file that holds `text`."""


@dataclass(frozen=True, eq=False)
class Test(Composite):
    """A comparison of two members, or `and`, `or`, `not` or `is` of tests or booleans."""

    operator: str
