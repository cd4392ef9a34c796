"""What a module takes and returns, as the protocol's tensors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.probing import DATATYPES
from cubeyard.serving.signatures import Datatype


def datatype_of(dtype: Any, name: str) -> Datatype:
    """The protocol has no bfloat16, which travels as float32."""
    if not (datatype := DATATYPES.get(str(dtype).removeprefix("torch.").replace("bfloat16", "float32"))):
        raise ModelError(
            f"The model's `{name}` is of the type {dtype}, which the inference protocol cannot carry. "
            "Export it with whole or real numbers."
        )
    return datatype


def as_tensor(values: NDArray[Any], device: Any, dtype: Any = None) -> Any:
    """A copy, since a model may write to its input."""
    return torch.from_numpy(np.array(values, order="C")).to(device, dtype)


def as_array(value: Any) -> NDArray[Any]:
    if isinstance(value, torch.Tensor):
        # A copy, since it may be a buffer that the next call changes.
        dtype = torch.float32 if value.dtype == torch.bfloat16 else value.dtype
        return np.asarray(value.detach().to("cpu", dtype, copy=True).numpy())
    if isinstance(value, str):
        return np.array(value.encode(), dtype=object)
    if _is_texts(value):
        return np.array([text.encode() for text in value], dtype=object)
    return np.asarray(value)


def named_outputs(result: Any) -> dict[str, Any]:
    """By their keys or fields, or else as `output_0` and so on. The names of nested ones are joined by `.`."""
    if isinstance(result, Mapping) or hasattr(result, "_asdict"):
        return _leaves("", result)
    parts = result if isinstance(result, tuple | list) and not _is_texts(result) else [result]
    return _leaves("", {f"output_{place}": part for place, part in enumerate(parts)})


def _leaves(name: str, value: Any) -> dict[str, Any]:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, tuple | list) and not _is_texts(value) and not _is_numbers(value):
        value = dict(enumerate(value))
    if not isinstance(value, Mapping):
        return {} if value is None else {name: value}
    prefix = f"{name}." if name else ""
    return {path: leaf for key, part in value.items() for path, leaf in _leaves(f"{prefix}{key}", part).items()}


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, int | float) for each in value)
