"""A function's signature, the checks of a call against it, and finding a function by name."""

from collections.abc import Callable, Mapping
from datetime import datetime
from random import Random
from typing import NamedTuple

from .errors import ExpressionError, excerpt, suggestion
from .gonumbers import Int64
from .limits import CHARACTERS_PER_STEP, spend
from .values import OwnMap, Value, describe, is_number, kind

_ZERO_VALUES: dict[str, Callable[[], Value]] = {"string": str, "int": int, "bool": bool, "map": OwnMap}


class World(NamedTuple):
    """All that a function may know beyond its arguments."""

    now: datetime
    random: Random


class Function:
    """`signature` lists the kinds of the parameters: `string int?` (one is optional), `map string...` (any number).

    Besides the kinds of values there are `any`, `number`, `closure`, and `index` (an int, or a float cut to one).
    """

    def __init__(
        self, signature: str, body: Callable[..., Value], *, worldly: bool = False, constant_time: bool = False
    ) -> None:
        words = signature.split()
        self.kinds = [word.rstrip("?.") for word in words]
        self.least = sum(word.isalpha() for word in words)
        self.most = None if signature.endswith("...") else len(words)
        self._body = body
        self._worldly = worldly
        self._constant_time = constant_time

    def kind_at(self, index: int) -> str:
        return self.kinds[min(index, len(self.kinds) - 1)] if self.kinds else "any"

    def check_count(self, name: str, count: int, position: int | None = None) -> None:
        if count < self.least or (self.most is not None and count > self.most):
            wanted = f"at least {self.least}" if self.most is None else f"{self.least} to {self.most}"
            wanted = str(self.least) if self.least == self.most else wanted
            plural = "" if (self.most or self.least) == 1 else "s"
            raise ExpressionError(f"`{name}` takes {wanted} argument{plural}, not {count}", position)

    def call(self, name: str, arguments: list[Value], world: World, receiver: Value = None) -> Value:
        checked = [self._checked(name, index, value) for index, value in enumerate(arguments)]
        spend(2 if self._constant_time else 2 + sum(map(_weight, checked)))
        leading = [world] if self._worldly else [] if receiver is None else [receiver]
        try:
            result = self._body(*leading, *checked)
        except ExpressionError as error:
            if error.position is None:  # one with a position comes from inside a closure
                raise ExpressionError(f"{name}: {error}") from None
            raise
        spend(0 if self._constant_time else _weight(result))
        return result

    def _checked(self, name: str, index: int, value: Value) -> Value:
        wanted = self.kind_at(index)
        if name.startswith("sprig."):  # these are called by reflection, which is looser with nil and stricter with ints
            if value is None and wanted in _ZERO_VALUES:
                return _ZERO_VALUES[wanted]()
            if wanted == "int" and isinstance(value, Int64):
                raise ExpressionError(f"argument {index + 1} of `{name}` is an int64; convert it with `int()`")
        if wanted in ("any", "closure") or wanted == kind(value) or (wanted == "number" and is_number(value)):
            return value
        if wanted == "index" and is_number(value) and abs(value) < 2**63:
            return int(value)
        wanted = "int" if wanted == "index" else wanted
        advice = f"; convert it with `{'int' if wanted == 'int' else 'float'}()`"
        raise ExpressionError(
            f"argument {index + 1} of `{name}` must be {'an' if wanted[0] in 'ai' else 'a'} {wanted}, "
            f"not {describe(value)}{advice if wanted in ('int', 'number') and isinstance(value, str | float) else ''}"
        )


def _weight(value: Value) -> int:
    if isinstance(value, str | bytes):
        return len(value) // CHARACTERS_PER_STEP
    return len(value) // 4 if isinstance(value, list | dict) else 0


def find_function(name: str, position: int) -> Function:
    """The tables load on first use, and Sprig's only for an expression that names it."""
    from .builtins import BUILTINS

    if name in BUILTINS:
        return BUILTINS[name]
    from .sprig import REFUSED, SPRIG

    short = name.removeprefix("sprig.")
    if short != name and short in SPRIG:
        return SPRIG[short]
    if short != name and short in REFUSED:
        raise ExpressionError(f"`{name}` is not supported: {REFUSED[short]}", position)
    if short in SPRIG or short in BUILTINS:
        hint = f"; did you mean `{'sprig.' * (short in SPRIG)}{short}`?"
    elif short == name:
        hint = suggestion(name, BUILTINS)
    else:
        hint = suggestion(short, SPRIG).replace("`", "`sprig.", 1)
    raise ExpressionError(f"unknown function {excerpt(name)}{hint}", position)


def check_method(name: str, position: int) -> None:
    from .methods import METHODS

    known = {method for table in METHODS.values() for method in table}
    if name not in known:
        raise ExpressionError(f"unknown method {excerpt(name)}{suggestion(name, sorted(known))}", position)


def find_method(receiver: Value, name: str) -> Function:
    from .methods import METHODS

    table: Mapping[str, Function] = METHODS.get(kind(receiver), {})
    if name not in table:
        advice = "; read it with `date()` first" if isinstance(receiver, str) and name in METHODS["time"] else ""
        raise ExpressionError(f"{describe(receiver)} has no method `{name}`{advice}")
    return table[name]
