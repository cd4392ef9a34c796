"""Turns nested lists and arrays into the bodies that model servers take, and their answers back."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from cubeyard.client import errors
from cubeyard.client.transport import Json
from cubeyard.wording import shortened

_GUESSED_TYPES = ((bool, "BOOL"), (str, "BYTES"), (int, "INT64"))
_QUOTED_LENGTH = 500


def named_inputs(inputs: Any, signature: Json | None) -> dict[str, Any]:
    """As nested lists. A model with one input needs no name for it."""
    if not isinstance(inputs, Mapping):
        names = [each["name"] for each in signature["inputs"]] if signature else []
        table = _columns_of(inputs)
        if table is not None and not (len(names) == 1 and hasattr(inputs, "columns")):  # that is one matrix
            inputs = table
        elif len(names) == 1:
            inputs = {names[0]: inputs}
        else:
            known = f"It takes {', '.join(names)}." if names else "Its signature is not known."
            raise errors.InvalidInputError(f"Give the model's inputs by their names. {known}")
    return {name: _as_lists(value) for name, value in inputs.items()}


def inference_request(inputs: Mapping[str, Any], signature: Json | None) -> Json:
    """Of the Open Inference Protocol. The server judges the names and shapes."""
    datatypes = {each["name"]: each["datatype"] for each in signature["inputs"]} if signature else {}
    tensors = []
    for name, value in inputs.items():
        shape, data = _flattened(name, value)
        tensors.append({"name": name, "shape": shape, "datatype": datatypes.get(name) or _guess(data), "data": data})
    return {"inputs": tensors}


def inference_outputs(answer: Json) -> dict[str, Any]:
    return {each["name"]: _nested(each["data"], each["shape"]) for each in answer["outputs"]}


def failure_of(service: str, response: httpx.Response) -> errors.CubeyardError:
    said, code = response.text, None
    with suppress(ValueError, KeyError, TypeError):
        body = response.json()
        error = body["error"]
        said, code = (error["message"], error.get("code")) if isinstance(error, dict) else (error, body.get("code"))
    message = f"Service {service!r} answered {response.status_code}. {shortened(str(said), _QUOTED_LENGTH)}".rstrip()
    if not response.is_client_error:
        return errors.ServerError(message)
    if response.status_code in (400, 413, 422):
        return errors.InvalidInputError(message, code=code)
    return (errors.UnauthenticatedError if response.status_code == 401 else errors.RefusedError)(message, code=code)


def _columns_of(table: Any) -> dict[str, Any] | None:
    """Of a DataFrame, or of rows that each name their values."""
    if hasattr(table, "columns"):
        return {str(name): table[name] for name in table.columns}
    if not (isinstance(table, list | tuple) and table and all(isinstance(row, Mapping) for row in table)):
        return None
    if odd := next((number for number, row in enumerate(table, 1) if row.keys() != table[0].keys()), None):
        raise errors.InvalidInputError(f"Row {odd} has other names than the first row. Give each the same ones.")
    return {name: [row[name] for row in table] for name in table[0]}


def _as_lists(value: Any) -> Any:
    if hasattr(value, "to_numpy"):  # a DataFrame has no `tolist`
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        return value.tolist()
    return [_as_lists(each) for each in value] if isinstance(value, list | tuple) else value


def _flattened(name: str, value: Any) -> tuple[list[int], list[Any]]:
    shape, level = [], [value]
    while any(isinstance(each, list) for each in level):
        if len({len(each) if isinstance(each, list) else None for each in level}) > 1:
            raise errors.InvalidInputError(f"The rows of the input {name!r} differ in length. Make them all alike.")
        shape.append(len(level[0]))
        level = [inner for each in level for inner in each]
    return shape, level


def _guess(data: list[Any]) -> str:
    return next((name for kind, name in _GUESSED_TYPES if data and all(type(each) is kind for each in data)), "FP32")


def _nested(data: list[Any], shape: list[int]) -> Any:
    if not shape:
        return data[0]
    if len(shape) == 1 or (data and isinstance(data[0], list)):
        return data
    step = math.prod(shape[1:])
    return [_nested(data[index * step : (index + 1) * step], shape[1:]) for index in range(shape[0])]
