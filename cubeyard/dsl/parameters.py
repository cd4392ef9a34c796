"""The texts that a run's parameters are given as."""

from pathlib import PurePath

from cubeyard.dsl.runtime.launcher import MismatchError, conform, encode_line, is_text
from cubeyard.dsl.value_types import Type, members, without_none


def travelling(kind: Type) -> Type:
    """The type of the run's parameter for an argument of this type. That of a file is its path."""
    return kind if without_none(kind) != "file" else "str" if kind == "file" else ("union", "str", "none")


def parameter_text(value: object, kind: Type, what: str) -> str:
    kind = travelling(kind)
    value = conform(str(value) if isinstance(value, PurePath) and is_text(kind) else value, kind, what)
    if value is None and kind != "any":
        return ""
    if not (isinstance(value, str) and is_text(kind)):
        return encode_line(value)
    if not value and "none" in members(kind):
        raise MismatchError(f"{what} cannot be empty, since that is how a run says None")
    return value
