"""JSON's values to arrays, with nothing rounded, wrapped or guessed on the way."""

import math
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import InputError
from cubeyard.serving.runtimes.probing import NUMPY_NAMES

DTYPES: dict[str, np.dtype[Any]] = {datatype: np.dtype(name) for datatype, name in NUMPY_NAMES.items()}
DATATYPES = {dtype: datatype for datatype, dtype in DTYPES.items()}
MOST_DIMENSIONS = 32
_NUMBERS = frozenset({int, float})
_LARGEST = {name: float(np.finfo(dtype).max) for name, dtype in DTYPES.items() if dtype.kind == "f"}
_SPELLED = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
"""For callers whose JSON library cannot write them bare."""


def flatten(name: str, data: object) -> tuple[list[Any], list[int]]:
    """The values in row-major order, and the shape of their nesting."""
    if type(data) is not list:
        return [data], []
    values, shape = data, [len(data)]
    while values and type(values[0]) is list:
        size = len(values[0])
        if set(map(type, values)) != {list} or set(map(len, values)) != {size}:
            raise InputError(f"The lists at depth {len(shape) + 1} of the input {quoted(name)} differ in length.")
        if len(shape) == MOST_DIMENSIONS:
            raise InputError(f"The input {quoted(name)} has more than {MOST_DIMENSIONS} dimensions.")
        values = list(chain.from_iterable(values))
        shape.append(size)
    return values, shape


def to_array(name: str, values: list[Any], datatype: str) -> NDArray[Any]:
    dtype, types = DTYPES[datatype], set(map(type, values))
    if dtype.kind == "f":
        if not types <= _NUMBERS:
            values = [_SPELLED.get(value, value) if type(value) is str else value for value in values]
            _require(name, values, datatype, _NUMBERS, "numbers")
        return _floats(name, values, datatype)
    if dtype.kind in "iu":
        return _integers(name, values if types <= {int} else [*map(_whole, values)], datatype)
    if dtype.kind == "b":
        _require(name, values, datatype, frozenset({bool}), "true and false")
        return np.array(values, dtype)
    _require(name, values, datatype, frozenset({str, bytes}), "strings")
    return np.array([value.encode() if type(value) is str else value for value in values], dtype)


def as_tensor(output: object) -> NDArray[Any]:
    """What a framework gave, as one of the protocol's datatypes."""
    array = np.asarray(output)
    if array.dtype.kind in "OSU":
        texts = [each if isinstance(each, bytes) else str(each).encode() for each in array.ravel().tolist()]
        return np.array(texts, object).reshape(array.shape)
    if array.dtype not in DATATYPES:
        raise TypeError(f"it gave an output of the type {array.dtype}, which the protocol does not have")
    return array


def _require(name: str, values: list[Any], datatype: str, types: frozenset[type], wanted: str) -> None:
    if not set(map(type, values)) <= types:
        raise _unfit(name, datatype, wanted, next(value for value in values if type(value) not in types))


def _floats(name: str, values: list[Any], datatype: str) -> NDArray[Any]:
    largest = _LARGEST[datatype]
    # If the first is NaN, so are both of these.
    if values and not -largest <= min(values) <= max(values) <= largest:
        rounds_to_largest = min(largest * (1 + float(np.finfo(DTYPES[datatype]).eps) / 4), _LARGEST["FP64"])
        for value in values:
            if rounds_to_largest < abs(value) < math.inf:
                raise _unfit(name, datatype, f"numbers from {-largest:.5g} to {largest:.5g}", value)
    return np.array(values, DTYPES[datatype])


def _integers(name: str, values: list[Any], datatype: str) -> NDArray[Any]:
    limits = np.iinfo(DTYPES[datatype])
    wanted = f"whole numbers from {limits.min} to {limits.max}"
    _require(name, values, datatype, frozenset({int}), wanted)
    for extreme in (min(values, default=0), max(values, default=0)):
        if not limits.min <= extreme <= limits.max:
            raise _unfit(name, datatype, wanted, extreme)
    return np.array(values, DTYPES[datatype])


def _whole(value: object) -> object:
    """A larger float may have lost digits already."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value


def _unfit(name: str, datatype: str, wanted: str, value: object) -> InputError:
    return InputError(f"The input {quoted(name)} is {datatype} and takes {wanted}, but it holds {quoted(value)}.")
