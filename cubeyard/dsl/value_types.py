"""The types that values may have, as data that a task's launcher can read too."""

import collections.abc
import types
import typing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

Type: TypeAlias = str | tuple[Any, ...]
"""Those of `runtime/launcher.py`, with "file" for an InputPath and "output" for an OutputPath."""

FILES: Type = ("list", "file")

if TYPE_CHECKING:
    InputPath: TypeAlias = Path
    OutputPath: TypeAlias = Path
else:

    class InputPath:
        """Annotates an argument that is the path of a file or folder to read."""

        def __init__(self, type=None):
            """As in Kubeflow Pipelines, it may be called. The type is only a remark."""

    class OutputPath:
        """Annotates an argument that is the path at which the task must make a file or folder."""

        def __init__(self, type=None):
            """As in Kubeflow Pipelines, it may be called. The type is only a remark."""


_PLAIN: dict[object, Type] = {
    **{each: each.__name__ for each in (str, int, float, bool)},
    **dict.fromkeys((None, type(None)), "none"),
    **dict.fromkeys((Any, object), "any"),
    InputPath: "file",
    OutputPath: "output",
}
_LISTS = (list, collections.abc.Sequence)
_DICTS = (dict, collections.abc.Mapping)


class UnsupportedTypeError(TypeError):
    pass


def type_of_hint(hint: object, within: tuple[object, ...] = ()) -> Type:
    """`within` are the TypedDicts that it is a field of."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    for known, kind in _PLAIN.items():
        if hint is known or (kind in ("file", "output") and type(hint) is known):
            return kind
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        return type_of_hint(arguments[0], within)
    if isinstance(hint, typing.NewType):
        return type_of_hint(hint.__supertype__)
    if type(hint).__name__ == "TypeAliasType":
        return type_of_hint(getattr(hint, "__value__"))  # noqa: B009
    if origin in (typing.Union, types.UnionType):
        return ("union", *(type_of_hint(each, within) for each in arguments))
    if origin is typing.Literal and all(type(each) in (str, int, bool) for each in arguments):
        return ("literal", *arguments)
    if origin in _LISTS:
        return ("list", type_of_hint(arguments[0], within) if arguments else "any")
    if origin in _DICTS and (not arguments or arguments[0] in (str, Any)):
        return ("dict", type_of_hint(arguments[1], within) if arguments else "any")
    if typing.is_typeddict(hint):
        return ("dict", "any") if hint in within else ("dict", "any", _fields(hint, (*within, hint)))
    raise UnsupportedTypeError(hint.__name__ if isinstance(hint, type) else str(hint))


def _fields(hint: Any, within: tuple[object, ...]) -> tuple[tuple[str, Type, bool], ...]:
    try:
        hints = typing.get_type_hints(hint, include_extras=True)
    except NameError:  # it was defined in a function, and names that function's locals
        return ()
    optional = {name for name, each in hints.items() if typing.get_origin(each) is typing.NotRequired}
    required = hint.__required_keys__ - optional
    return tuple((name, type_of_hint(each, within), name in required) for name, each in hints.items())


def fields_of(kind: Type) -> tuple[tuple[str, Type, bool], ...]:
    """Of a TypedDict: each one's name and type, and whether it is required."""
    return tuple(kind[2]) if isinstance(kind, tuple) and kind[0] == "dict" and len(kind) > 2 else ()


def type_of_value(value: object) -> Type:
    if isinstance(value, list):
        return ("list", common_type(map(type_of_value, value)))
    if isinstance(value, dict):
        return ("dict", common_type(map(type_of_value, value.values())))
    return next(kind for each, kind in reversed(_PLAIN.items()) if each is type(value) or kind == "str")


def common_type(kinds: collections.abc.Iterable[Type]) -> Type:
    distinct = set(kinds)
    return distinct.pop() if len(distinct) == 1 else "any"


def head(kind: Type) -> str:
    """A literal counts as the type of its values."""
    if isinstance(kind, str):
        return kind
    return head(common_type(map(type_of_value, kind[1:]))) if kind[0] == "literal" else str(kind[0])


def members(kind: Type) -> tuple[Type, ...]:
    return kind[1:] if head(kind) == "union" and isinstance(kind, tuple) else (kind,)


def without_none(kind: Type) -> Type:
    others = tuple(member for member in members(kind) if member != "none")
    return kind if not others else others[0] if len(others) == 1 else ("union", *others)


def inner_type(kind: Type) -> Type:
    """Of the items of a list or the values of a dict."""
    kind = without_none(kind)
    inner: Type = kind[1] if head(kind) in ("list", "dict") else "any"
    return inner


def mentions_files(kind: Type) -> bool:
    if isinstance(kind, str):
        return kind in ("file", "output")
    inner = kind[1:] if kind[0] == "union" else (inner_type(kind), *(each for _, each, _ in fields_of(kind)))
    return any(map(mentions_files, inner))


def may_fit(given: Type, wanted: Type) -> bool:
    """False if no value can be of both types. The task checks what is left open."""
    if len(members(given)) > 1 or len(members(wanted)) > 1:
        return any(may_fit(one, other) for one in members(without_none(given)) for other in members(wanted))
    heads = head(given), head(wanted)
    if "any" in heads or heads == ("int", "float"):
        return True
    return heads[0] == heads[1] and (heads[0] not in ("list", "dict") or may_fit(given[1], wanted[1]))


def kubeflow_name(kind: Type) -> str | None:
    """As a component.yaml and a run's form know it."""
    names = {
        "str": "String",
        "int": "Integer",
        "float": "Float",
        "bool": "Boolean",
        "list": "JsonArray",
        "dict": "JsonObject",
    }
    return None if mentions_files(kind) else names.get(head(without_none(kind)))
