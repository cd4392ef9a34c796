"""Stand-ins for values that exist only when the pipeline runs."""

from pathlib import PurePath
from typing import Any, NoReturn

from cubeyard.dsl import sources
from cubeyard.dsl.mentions import IN_A_TASK, NOT_YET, has_mention, mention, source_of_text
from cubeyard.dsl.mistakes import here, suggest
from cubeyard.dsl.runtime.launcher import MismatchError, conform, describe
from cubeyard.dsl.sources import UNKNOWN, Constant, Source, Test
from cubeyard.dsl.tree import is_tracing
from cubeyard.dsl.value_types import (
    FILES,
    Type,
    common_type,
    fields_of,
    head,
    inner_type,
    may_fit,
    type_of_value,
    without_none,
)


class Value:
    """A parameter, an output or a loop's item. Pass it to a task, index it, compare it or put it in an f-string."""

    __slots__ = ("_source",)

    def __init__(self, source: Source) -> None:
        self._source = source

    def __getitem__(self, key: str | int) -> Any:
        return Value(_field(self._source, key))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if head(without_none(self._source.type)) not in ("dict", "any") or name in ("output", "outputs"):
            here().refuse(f"This value {NOT_YET}, so it has no attribute {name!r}.", IN_A_TASK)
        return self[name]

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        here().refuse(f"This value {NOT_YET}, so its methods cannot be called.", IN_A_TASK)

    def __format__(self, specification: str) -> str:
        if specification:
            here().report(f"This value {NOT_YET}, so it cannot be formatted as {specification!r}.", IN_A_TASK)
        return mention(self._source)

    def __repr__(self) -> str:
        return format(self) if is_tracing() else f"<a value of type {describe(self._source.type)}>"

    def __add__(self, other: object) -> Any:
        return f"{self}{other}" if self._joins(other) else self._compute()

    def __radd__(self, other: object) -> Any:
        return f"{other}{self}" if self._joins(other) else self._compute()

    def _joins(self, other: object) -> bool:
        return isinstance(other, str | Value) and {head(self._source.type), head(source_of(other).type)} == {"str"}

    def _compute(self, *others: object) -> NoReturn:
        here().refuse(f"This value {NOT_YET}, so Python cannot compute with it here.", IN_A_TASK)

    __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _compute
    __mod__ = __pow__ = __rpow__ = __neg__ = __abs__ = __round__ = __int__ = __float__ = __index__ = _compute
    __len__ = __contains__ = __fspath__ = _compute

    def __bool__(self) -> NoReturn:
        fix = "Use `with dsl.Condition(...):`, and & | ~ in place of `and`, `or` and `not`."
        here().refuse(f"A Python `if` cannot test this value, which {NOT_YET}.", fix)

    def __iter__(self) -> NoReturn:
        fix = "Use `with dsl.ParallelFor(...) as item:`, or pick from it with [0]."
        here().refuse(f"A Python `for` cannot go through this value, which {NOT_YET}.", fix)

    def __eq__(self, other: object) -> Any:
        return self._compare("==", other)

    def __ne__(self, other: object) -> Any:
        return self._compare("!=", other)

    def __lt__(self, other: object) -> Any:
        return self._compare("<", other)

    def __le__(self, other: object) -> Any:
        return self._compare("<=", other)

    def __gt__(self, other: object) -> Any:
        return self._compare(">", other)

    def __ge__(self, other: object) -> Any:
        return self._compare(">=", other)

    def __and__(self, other: object) -> Any:
        return Value(Test("bool", (test_of(self), test_of(other)), "and"))

    def __or__(self, other: object) -> Any:
        return Value(Test("bool", (test_of(self), test_of(other)), "or"))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Any:
        return Value(Test("bool", (test_of(self),), "not"))

    def __hash__(self) -> NoReturn:
        here().refuse(f"This value {NOT_YET}, so it cannot be a key.", IN_A_TASK)

    def _compare(self, operator: str, other: object) -> "Value":
        sides = (text_of(self._source), text_of(source_of(other)))
        left, right = (side.type for side in sides)
        if not (may_fit(left, right) or may_fit(right, left)):
            here().report(f"This compares {describe(left)} with {describe(right)}.", "Compare values of one type.")
        elif operator not in ("==", "!=") and {head(left), head(right)} & {"list", "dict", "bool", "none"}:
            here().report(f"Only numbers and strings can be compared with {operator}.", IN_A_TASK)
        return Value(Test("bool", sides, operator))


def test_of(given: object) -> Test:
    if isinstance(given, bool):
        fix = "Compare values with == and !=, also with None, and not their strings. For a constant, use Python's `if`."
        here().report(f"This condition is {given} already, whatever the run's values are.", fix)
    source = text_of(source_of(given))
    if not may_fit(source.type, "bool"):
        here().report(f"A condition must be a bool, but this is {describe(source.type)}.", "Compare it, as in x > 0.")
    return source if isinstance(source, Test) else Test("bool", (source,), "is")


def source_of(given: object) -> Source:
    """Of whatever a user passed as an argument."""
    if isinstance(given, Source):
        return given
    if isinstance(given, Value):
        return given._source
    if isinstance(given, str):
        return source_of_text(given)
    if isinstance(given, PurePath):
        path = text_of(source_of_text(str(given)))
        if isinstance(path, Constant) and not given.is_absolute():
            fix = "Upload the file to a workspace, and name it as /workspaces/shared/NAME."
            here().report(f"The path {str(given)!r} is relative, but a task does not run in this folder.", fix)
        return sources.Located("file", path)
    if isinstance(given, list | tuple):
        return _listed(tuple(map(source_of, given)))
    if isinstance(given, dict) and all(isinstance(key, str) and not has_mention(key) for key in given):
        members = tuple(text_of(source_of(each)) for each in given.values())
        if all(isinstance(each, Constant) for each in members):
            return constant(dict(zip(given, map(_value, members), strict=True)))
        return sources.Keyed(("dict", common_type(each.type for each in members)), members, tuple(given))
    if callable(getattr(given, "after", None)):
        here().report("A task was given where a value is needed.", "Pass its .output, or .outputs[NAME].")
    else:
        try:
            return constant(conform(given, "any", "An argument"))
        except MismatchError as error:
            here().report(f"{error}.", "Make it inside a task, or pass a file.")
    return UNKNOWN


def constant(value: object) -> Constant:
    return Constant(type_of_value(value), value)


def text_of(source: Source) -> Source:
    """The form of it that is a value."""
    if isinstance(source, sources.Output) and source.leaf.declared[source.name].kept_as:
        return source.leaf.output(source.name, "value")
    if isinstance(source, sources.Joined):
        return sources.Joined("str", tuple(map(text_of, source.members)))
    if isinstance(source, sources.Wrapped):
        return text_of(source.text)
    if source.is_file:
        here().report("A file was given where a value is needed.", "Read it in a task, by an InputPath argument.")
        return UNKNOWN
    return source


def file_of(source: Source) -> Source:
    """The form of it that is a file."""
    if isinstance(source, sources.Output) and source.leaf.declared[source.name].kept_as:
        return source.leaf.output(source.name, "file")
    return source if source.is_file else sources.Written("file", text_of(source))


def as_file(value: object) -> Any:
    """For a container: the path of a file that holds this value, or this output of another container."""
    return Value(file_of(source_of(value)))


def as_value(output: object) -> Any:
    """For a container: the text of another container's output, where its path would be passed."""
    return Value(text_of(source_of(output)))


def _value(source: Source) -> Any:
    assert isinstance(source, Constant)
    return source.value


def _listed(members: tuple[Source, ...]) -> Source:
    if any(each.is_file for each in members) and not any(
        isinstance(file_of(each), sources.Written) for each in members
    ):
        return sources.Listed(FILES, tuple(map(file_of, members)))
    members = tuple(map(text_of, members))
    if all(isinstance(each, Constant) for each in members):
        return constant(list(map(_value, members)))
    return sources.Listed(("list", common_type(each.type for each in members)), members)


def _field(source: Source, key: object) -> Source:
    source = text_of(source)
    kind: Type = without_none(source.type)
    if type(key) not in (str, int) or head(kind) not in ("any", "union", "dict" if isinstance(key, str) else "list"):
        here().refuse(f"A value of type {describe(kind)} cannot be indexed like this here.", IN_A_TASK)
    assert isinstance(key, str | int)
    whole, path = (source.whole, (*source.path, key)) if isinstance(source, sources.Field) else (source, (key,))
    if isinstance(whole, sources.Item) and isinstance(whole.loop.items, Constant):
        return sources.Field(
            common_type(type_of_value(_at(each, path)) for each in whole.loop.items.value), whole, path
        )
    fields = {name: each for name, each, _ in fields_of(kind)}
    if fields and key not in fields:
        here().report(f"This dict has no key {key!r}.", suggest(key, fields, f"It has {', '.join(fields)}."))
    return sources.Field(fields.get(str(key)) or inner_type(kind), whole, path)


def _at(item: Any, path: tuple[str | int, ...]) -> object:
    for key in path:
        try:
            item = item[key]
        except (LookupError, TypeError):
            fix = suggest(key, list(item) if isinstance(item, dict) else [], "Give every item one.")
            here().refuse(f"The loop's item {item!r:.80} has no [{key!r}].", fix)
    return item


RUN_NAME: Any = Value(sources.Variable("str", "workflow.name"))
"""The name of the run."""
EXIT_STATUS: Any = Value(sources.Status("str"))
"""For the task of an ExitHandler: `Succeeded`, `Failed` or `Error`."""
