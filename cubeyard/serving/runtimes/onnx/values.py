"""ONNX's types as the protocol's tensors. Sequences and maps, which the protocol lacks, become tensors too."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import InputError
from cubeyard.serving.runtimes.probing import DATATYPES, NUMPY_NAMES
from cubeyard.serving.signatures import ANY_SIZE, Datatype, TensorSpec

ELEMENTS: dict[str, Datatype] = DATATYPES | {"float": "FP32", "double": "FP64", "string": "BYTES"}
TENSOR = re.compile(r"(?:optional\()?tensor\((\w+)\)+")
SCORES_BY_CLASS = re.compile(r"seq\(map\(\w+,tensor\((\w+)\)+")
SEQUENCE = re.compile(r"seq\(tensor\((\w+)\)+")


def describe_input(argument: Any) -> TensorSpec:
    if not (spec := _tensor(argument)):
        raise _unfit("input", argument)
    return spec


def describe_output(argument: Any) -> TensorSpec:
    if spec := _tensor(argument):
        return spec
    if datatype := _element(SCORES_BY_CLASS, argument):
        return {"name": argument.name, "datatype": datatype, "shape": [ANY_SIZE, ANY_SIZE]}
    if datatype := _element(SEQUENCE, argument):
        return {"name": argument.name, "datatype": datatype}
    raise _unfit("output", argument)


def mark_scalars(specs: list[TensorSpec], declared: list[TensorSpec]) -> None:
    """Only the file tells a scalar from an unknown rank. ONNX Runtime takes any shape for either, and broadcasts it."""
    scalars = {each["name"] for each in declared if each.get("shape") == []}
    for spec in specs:
        if spec["name"] in scalars:
            spec.setdefault("shape", [])


def as_text(name: str, values: NDArray[Any]) -> NDArray[Any]:
    """Given `bytes`, ONNX Runtime would compute on their repr."""
    try:
        return np.array([value.decode() for value in values.flat], dtype=object).reshape(values.shape)
    except UnicodeDecodeError:
        raise InputError(f"The input `{name}` holds bytes that are not UTF-8. An ONNX model takes only text.") from None


def as_tensor(spec: TensorSpec, value: Any) -> NDArray[Any]:
    dtype = NUMPY_NAMES[spec["datatype"]]
    if value is None or (isinstance(value, list) and not value):
        return np.empty([0] * len(spec.get("shape", [0])), dtype)
    if isinstance(value, list) and isinstance(value[0], dict):
        classes = sorted(value[0])
        return np.array([[row[each] for each in classes] for row in value], dtype)
    if isinstance(value, list):
        if len({part.shape for part in value}) > 1:
            raise InputError(
                f"The output `{spec['name']}` is a sequence of unequal shapes, which no tensor can hold. "
                "Name the other outputs in the request."
            )
        value = np.stack(value)
    if spec["datatype"] == "BYTES":
        return np.array([text.encode() for text in value.flat], dtype=object).reshape(value.shape)
    return np.asarray(value)


def _tensor(argument: Any) -> TensorSpec | None:
    if not (datatype := _element(TENSOR, argument)):
        return None
    spec: TensorSpec = {"name": argument.name, "datatype": datatype}
    if argument.shape:  # it is empty for a scalar and for an unknown rank alike
        spec["shape"] = [size if isinstance(size, int) and size >= 0 else ANY_SIZE for size in argument.shape]
    return spec


def _element(pattern: re.Pattern[str], argument: Any) -> Datatype | None:
    match = pattern.fullmatch(argument.type)
    return ELEMENTS.get(match[1]) if match else None


def _unfit(side: str, argument: Any) -> ModelError:
    return ModelError(
        f"The model's {side} `{argument.name}` is a {argument.type}, which the inference protocol cannot carry. "
        "Export it as a tensor of numbers or text, such as float32."
    )
