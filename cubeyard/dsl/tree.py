"""What calling a pipeline's function builds: tasks inside blocks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

from cubeyard.dsl.mistakes import Place, here
from cubeyard.dsl.sources import Alternatives, Collection, Item, Output, Source, Test
from cubeyard.dsl.value_types import Type

Form = Literal["value", "file"]
StepT = TypeVar("StepT", bound="Step")


@dataclass(eq=False, kw_only=True)
class Step:
    name: str
    place: Place = field(default_factory=here)
    title: str = ""
    """Shown instead of the name that it gets in the Workflow."""
    parent: "Block | None" = None
    after: "list[Step]" = field(default_factory=list)
    when: Test | None = None

    def around(self) -> "Iterator[Block]":
        """From the innermost block out."""
        block = self.parent
        while block:
            yield block
            block = block.parent

    def is_within(self, block: "Step") -> bool:
        return any(each is block for each in (self, *self.around()))


@dataclass(frozen=True)
class Declared:
    """An output of a task."""

    type: Type
    path: str = ""
    """Where a container writes it, if that is fixed."""
    kept_as: Form | None = None
    """Of a container's output, which can be read in both forms: the one that is saved even if nothing reads it."""
    is_staged: bool = False
    """A file that the platform makes. Its key travels as a value."""


class Work:
    """What a task runs."""

    own_image: ClassVar[bool] = True
    """A pipeline's default image is not for it."""


@dataclass(eq=False, kw_only=True)
class Leaf(Step):
    work: Work
    arguments: dict[str, Source] = field(default_factory=dict)
    declared: dict[str, Declared] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    is_helper: bool = False
    """The SDK added it."""
    outputs: dict[tuple[str, Form], Output] = field(default_factory=dict)
    """Those that were asked for."""
    digests: dict[str, Output] = field(default_factory=dict)
    """Of the files that it reads, if it is cached."""

    def output(self, name: str, form: Form | None = None) -> Output:
        kind = self.declared[name].type
        natural: Form = "file" if Source(kind).is_file else "value"
        if form and form != natural:
            kind = "file" if form == "file" else "any"
        return self.outputs.setdefault((name, form or natural), Output(kind, self, name))


@dataclass(eq=False, kw_only=True)
class Block(Step):
    children: list[Step] = field(default_factory=list)
    parallelism: int | None = None
    defaults: dict[str, Any] = field(default_factory=dict)
    transformer: Callable[[Any], object] | None = None
    pull_secrets: tuple[str, ...] = ()
    is_choice: bool = False
    """It holds only the branches of one condition."""

    def add(self, step: StepT, before: Step | None = None) -> StepT:
        if step.parent:
            step.parent.children.remove(step)
        step.parent = self
        self.children.insert(self.children.index(before) if before else len(self.children), step)
        return step

    def walk(self) -> Iterator[Step]:
        for child in list(self.children):
            yield child
            if isinstance(child, Block):
                yield from child.walk()

    def child_toward(self, step: Step) -> Step:
        return next(each for each in (step, *step.around()) if each.parent is self)


@dataclass(eq=False, kw_only=True)
class Branch(Block):
    chain: "list[Branch]"
    """Its Condition, with every Elif and Else that follows."""
    test: Test | None
    """Its own. An Else has none."""


@dataclass(eq=False, kw_only=True)
class Loop(Block):
    """Its one child runs for each item."""

    items: Source
    collections: int = 0
    """How many of its files are collected."""


@dataclass(eq=False, kw_only=True)
class Guard(Block):
    """Its second child runs when the first has ended, however that was."""


def origin(source: Source) -> Step | None:
    """The step that must have ended before it can be read."""
    match source:
        case Output():
            return source.leaf
        case Collection():
            return source.loop
        case Alternatives():
            return source.choice
    return None


def check_reachable(source: Source, reader: Block, place: Place) -> None:
    for part in source.walk():
        if isinstance(part, Item) and not reader.is_within(part.loop):
            place.report("A loop's item is used outside its loop.", "Indent this into the `with` block.")
        if (step := origin(part)) is None:
            continue
        if [step, *step.around()][-1] is not [reader, *reader.around()][-1]:
            place.refuse(f"This output of {step.name} is from another pipeline.", "Pass it as an argument.")
        for block in (each for each in step.around() if not reader.is_within(each)):
            if isinstance(block, Loop):
                message = f"{step.name} runs once for each item, so outside its loop it has no single output."
                place.report(message, "Use dsl.Collected(...) for the list of all of them.")
            elif isinstance(block, Branch):
                message = f"{step.name} may not run, so its output cannot be read outside its condition."
                place.report(message, "Move this into the block, or use dsl.OneOf(...) with an Else.")


@dataclass
class Trace:
    block: Block
    """The one that new tasks go into."""
    mentions: list[Source] = field(default_factory=list)
    """The values that were put into strings."""
    pipelines: list[object] = field(default_factory=list)
    """Those whose functions are running."""
    unopened: dict[object, tuple[Place, str]] = field(default_factory=dict)
    """The blocks that were made, but not entered with `with`."""
    works: dict[object, Any] = field(default_factory=dict)
    """By task function. Each is read once for a pipeline, since the globals that it names can change between two."""


_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def is_tracing() -> bool:
    return _current.get() is not None


def trace_for(what: str) -> Trace:
    if (trace := _current.get()) is None:
        here().refuse(f"{what} can only be used inside a pipeline.", "Move it into a function with @dsl.pipeline.")
    return trace


@contextmanager
def tracing(trace: Trace | None) -> Iterator[None]:
    token = _current.set(trace)
    try:
        yield
    finally:
        _current.reset(token)
