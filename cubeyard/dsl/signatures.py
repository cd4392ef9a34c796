"""What a function takes and gives, and the checking of a call against that."""

import inspect
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from cubeyard.dsl.mistakes import Place, here, place_of, suggest
from cubeyard.dsl.runtime.launcher import MismatchError, conform, describe
from cubeyard.dsl.sources import UNKNOWN, Constant, Listed, Located, Source, Written
from cubeyard.dsl.value_types import (
    FILES,
    Type,
    UnsupportedTypeError,
    may_fit,
    members,
    mentions_files,
    type_of_hint,
    type_of_value,
    without_none,
)
from cubeyard.dsl.values import constant, file_of, source_of, text_of

NO_DEFAULT: Any = inspect.Parameter.empty
_TYPES = "Use str, int, float, bool, list, dict or None, or pass a file by dsl.InputPath and dsl.OutputPath."


@dataclass(frozen=True)
class Input:
    name: str
    type: Type
    default: Any = NO_DEFAULT
    keyword_only: bool = False


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Input, ...]
    files: tuple[str, ...] = ()
    """The names of its OutputPath arguments."""
    results: dict[str, Type] = field(default_factory=dict)
    result_class: Any = None
    """The NamedTuple or TypedDict that it returns."""


def read_signature(function: Callable[..., Any], names: Mapping[str, Any], *, is_pipeline: bool = False) -> Signature:
    """`names` are those that were in sight where it was defined, for annotations that are strings."""
    place, title = place_of(inspect.unwrap(function).__code__), function.__name__
    try:
        hints = typing.get_type_hints(function, localns=dict(names))
    except (NameError, AttributeError, TypeError, SyntaxError) as error:
        place.refuse(f"An annotation of {title} cannot be read: {error}.", _TYPES)
    inputs, files = [], []
    for name, parameter in inspect.signature(function).parameters.items():
        default, what = parameter.default, f"The argument {name} of {title}"
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            place.refuse(f"{title} takes any number of arguments.", "Name each one, or take a list or a dict.")
        if name in hints:
            kind = _type(hints[name], what, place)
        elif is_pipeline:
            kind = type_of_value(default) if isinstance(default, int | float | list | dict) else "str"
        else:
            place.report(f"{what} has no type.", f"Annotate it, as in `{name}: int`.")
            kind = "any"
        if default is None and not may_fit("none", kind):
            kind = ("union", *members(kind), "none")
        if without_none(kind) == "output" and not is_pipeline:
            files.append(name)
            continue
        if mentions_files(kind) and without_none(kind) not in (("file",) if is_pipeline else ("file", FILES)):
            place.refuse(f"{what} has a type that cannot be passed.", "An InputPath may stand alone, or in a list.")
        inputs.append(Input(name, kind, default, parameter.kind is parameter.KEYWORD_ONLY))
    if is_pipeline:
        with suppress(UnsupportedTypeError, KeyError):
            return Signature(tuple(inputs), results={"output": type_of_hint(hints["return"])})
        return Signature(tuple(inputs))
    results, result_class = _results(hints.get("return", type(None)), names, title, place)
    for name in results.keys() & set(files):
        place.refuse(f"{title} has a result and an OutputPath that are both called {name!r}.", "Rename the argument.")
    return Signature(tuple(inputs), tuple(files), results, result_class)


def _results(hint: Any, names: Mapping[str, Any], title: str, place: Place) -> tuple[dict[str, Type], Any]:
    if is_named := isinstance(hint, type) and hasattr(hint, "_fields"):
        annotated = typing.get_type_hints(hint, localns=dict(names))
        hints = {name: annotated.get(name, Any) for name in hint._fields}
    elif (typing.get_origin(hint) or hint) is tuple:
        place.refuse(f"The results of {title} have no names.", "Return a NamedTuple or a TypedDict.")
    else:
        hints = {} if hint is type(None) else {"output": hint}
    results = {name: _type(each, f"The result of {title}", place) for name, each in hints.items()}
    if any(map(mentions_files, results.values())):
        place.refuse(f"{title} returns a path.", "Take an argument of type dsl.OutputPath, and write to it.")
    return results, hint if is_named or typing.is_typeddict(hint) else None


def _type(hint: object, what: str, place: Place) -> Type:
    try:
        return type_of_hint(hint)
    except UnsupportedTypeError as error:
        place.report(f"{what} has the type {error}, which cannot travel between tasks.", _TYPES)
        return "any"


def bind(title: str, inputs: Sequence[Input], args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """What was given, by name."""
    positional, names = [each.name for each in inputs if not each.keyword_only], [each.name for each in inputs]
    if len(args) > len(positional):
        message = f"{title} takes {len(positional)} arguments by position, but was given {len(args)}."
        here().report(message, f"It takes: {', '.join(names) or 'nothing'}.")
    given, misspelt = dict(zip(positional, args, strict=False)), set()
    for name, value in kwargs.items():
        if name not in names:
            fix = suggest(name, names, f"It takes: {', '.join(names) or 'nothing'}.")
            misspelt |= {each for each in names if fix.endswith(f"{each!r}?")}
            here().report(f"{title} has no argument {name!r}.", fix)
        elif name in given:
            here().report(f"{title} was given {name!r} twice.", "Pass it by position or by name.")
        else:
            given[name] = value
    required = [each.name for each in inputs if each.default is NO_DEFAULT and each.name not in given]
    if missing := [name for name in required if name not in misspelt]:
        message = f"{title} is missing the argument{'s' * (len(missing) > 1)} {', '.join(map(repr, missing))}."
        here().report(message, f"Pass it, as in {missing[0]}=....")
    return {**given, **dict.fromkeys(required, UNKNOWN)}


def typed_arguments(title: str, inputs: Iterable[Input], given: Mapping[str, Any]) -> dict[str, Source]:
    """With the defaults."""
    return {each.name: typed(given.get(each.name, each.default), each, title) for each in inputs}


def typed(given: object, wanted: Input, title: str) -> Source:
    source = source_of(given)
    what, kind = f"The argument {wanted.name} of {title}", without_none(wanted.type)
    if (
        isinstance(source, Constant)
        and len(members(source.type)) == 1
        and (not mentions_files(kind) or source.value in (None, []))
    ):
        try:
            value = conform(source.value, wanted.type, what)
        except MismatchError as error:
            here().report(f"{error}.")
            return UNKNOWN
        return constant(value)
    if mentions_files(kind):
        return _file(source, kind, what)
    source = text_of(source)
    if not may_fit(source.type, wanted.type):
        message = f"{what} must be {describe(wanted.type)}, but was given {describe(source.type)}."
        here().report(message, "Convert it in a task, or change one of the two types.")
    return source


def _file(source: Source, kind: Type, what: str) -> Source:
    if source is UNKNOWN:
        return source
    if kind == FILES and isinstance(source, Listed):
        source = Listed(
            FILES, tuple(_file(each, "file", f"Each of {what[0].lower()}{what[1:]}") for each in source.members)
        )
        if any(isinstance(each, Located) for each in source.members):
            here().report(f"{what} lists paths.", "List outputs of tasks, or pass the paths' folder as one InputPath.")
    elif isinstance(found := file_of(source), Written) or (kind == FILES and found.type != FILES):
        fix = "Pass an OutputPath of another task, or a pathlib.Path in a workspace."
        here().report(f"{what} must be {describe(kind)}, but was given {describe(source.type)}.", fix)
    else:
        source = found
    return source
