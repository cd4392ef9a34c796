"""Tries a model on made-up inputs: to warm it up, and to learn what its file does not say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.signatures import ANY_SIZE, Datatype, TensorSpec

NUMPY_NAMES: dict[Datatype, str] = {
    "BOOL": "bool",
    "UINT8": "uint8",
    "UINT16": "uint16",
    "UINT32": "uint32",
    "UINT64": "uint64",
    "INT8": "int8",
    "INT16": "int16",
    "INT32": "int32",
    "INT64": "int64",
    "FP16": "float16",
    "FP32": "float32",
    "FP64": "float64",
    "BYTES": "object",
}
DATATYPES = {name: datatype for datatype, name in NUMPY_NAMES.items()}
ROWS = 5
PARTS = (slice(0, 2), slice(2, 5))
# For dimensions of any size. A network that halves an image several times needs the larger.
SIDES = (8, 64)
MOST_VALUES = 2**25
# As a share of the largest value. Kernels differ with the number of rows, and a GPU multiplies with 10 bits.
ROUNDING = 5e-3

Compute = Callable[[Tensors], Tensors]


@dataclass(frozen=True)
class Trial:
    inputs: Tensors
    outputs: Tensors


def try_out(compute: Compute, specs: Sequence[TensorSpec], sides: Sequence[int] = SIDES) -> Trial | None:
    """None if the model takes none of the made-up inputs, which is no fault of the model."""
    if any("shape" not in spec for spec in specs):
        return None
    for side in sides:
        shapes = [_shape(spec["shape"], side) for spec in specs]
        if sum(np.prod(shape, dtype=float) for shape in shapes) > MOST_VALUES:
            continue
        random = np.random.default_rng(0)
        inputs = {s["name"]: _made_up(s["datatype"], shape, random) for s, shape in zip(specs, shapes, strict=True)}
        try:
            return Trial(inputs, compute(inputs))
        except Exception:  # each framework has its own
            continue
    return None


def keeps_rows_apart(compute: Compute, specs: Sequence[TensorSpec], trial: Trial | None) -> bool:
    """A free first dimension is no proof: it may be time, or the model may take a mean over it."""
    if trial is None or not specs or any(spec.get("shape", [])[:1] != [ANY_SIZE] for spec in specs):
        return False
    if any(output.shape[:1] != (ROWS,) for output in trial.outputs.values()):
        return False
    for part in PARTS:
        try:
            alone = compute({name: values[part] for name, values in trial.inputs.items()})
        except Exception:
            return False
        if not all(are_alike(alone[name], joined[part]) for name, joined in trial.outputs.items()):
            return False
    return True


def leaves_shapes_open(specs: Sequence[TensorSpec]) -> bool:
    """If so, inputs may fit the signature and not the model, and a failure is taken for the request's fault."""
    return any("shape" not in spec or ANY_SIZE in spec["shape"][1:] for spec in specs)


def in_slices(compute: Compute, inputs: Tensors, most_rows: int | None) -> Tensors:
    """For a model that keeps rows apart, and takes only so many at once."""
    if most_rows is None or (rows := max(map(len, inputs.values()))) <= most_rows:
        return compute(inputs)
    if any(len(values) != rows for values in inputs.values()):
        raise InputError(f"The inputs differ in their first dimension. The model expects {rows} rows in each.")
    starts = range(0, rows, most_rows)
    parts = [compute({name: values[at : at + most_rows] for name, values in inputs.items()}) for at in starts]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def are_alike(one: NDArray[Any], other: NDArray[Any]) -> bool:
    if one.shape != other.shape:
        return False
    if one.dtype.kind != "f":
        return bool(np.array_equal(one, other))
    largest = float(np.abs(other[np.isfinite(other)]).max(initial=0))
    return bool(np.allclose(one, other, rtol=0, atol=ROUNDING * largest, equal_nan=True))


def _shape(declared: Sequence[int], side: int) -> list[int]:
    return [size if size != ANY_SIZE else side if axis else ROWS for axis, size in enumerate(declared)]


def _made_up(datatype: Datatype, shape: Sequence[int], random: np.random.Generator) -> NDArray[Any]:
    if datatype == "BYTES":
        # Texts of unequal length show a model that pads to the longest.
        count = int(np.prod(shape))
        texts = [b" ".join([b"%d" % index] * (1 + index * ROWS // count)) for index in range(count)]
        return np.array(texts, dtype=object).reshape(shape)
    if datatype.startswith("FP"):
        values = np.asarray(random.uniform(0.1, 1, shape))
        if shape:
            values[PARTS[1]] *= 4  # so that the parts differ in their mean and their largest value
        return values.astype(NUMPY_NAMES[datatype])
    # Whole numbers are mostly indices and masks, and any table has these two entries.
    return np.asarray(random.integers(0, 2, shape)).astype(NUMPY_NAMES[datatype])
