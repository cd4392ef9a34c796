"""The bodies of TensorFlow Serving's `:predict`: rows in `instances`, or whole tensors in `inputs`."""

import base64
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cubeyard.serving.protocols.expectations import Expectations
from cubeyard.serving.protocols.values import flatten, to_array
from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.server.documents import dump, parse_object

SIGNATURE = "serving_default"


class PredictRequest(NamedTuple):
    inputs: Tensors
    in_rows: bool


def read_request(body: bytes, expected: Expectations) -> PredictRequest:
    document = parse_object(body)
    if (signature := document.get("signature_name")) not in (None, "", SIGNATURE):
        raise InputError(f"There is no signature {quoted(signature)}. This server has '{SIGNATURE}'.")
    if (in_rows := "instances" in document) == ("inputs" in document):
        raise expected.refusal("The request needs either `instances`, a list of rows, or `inputs`, whole tensors.")
    columns = _from_rows(document["instances"], expected) if in_rows else _named(document["inputs"], expected)
    return PredictRequest({name: _tensor(name, data, expected) for name, data in columns.items()}, in_rows)


def write_answer(request: PredictRequest, outputs: Tensors) -> bytes:
    columns = {name: _nested(name, array) for name, array in outputs.items()}
    only = next(iter(columns.values())) if len(columns) == 1 else None
    if not request.in_rows:
        return dump({"outputs": columns if only is None else only})
    if len(sizes := {array.shape[:1] for array in outputs.values()}) != 1 or () in sizes:
        raise InputError("The model's outputs do not come in rows. Send `inputs` in place of `instances`.")
    if only is not None:
        return dump({"predictions": only})
    return dump({"predictions": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]})


def _from_rows(rows: object, expected: Expectations) -> dict[str, Any]:
    if type(rows) is not list or not rows:
        raise expected.refusal("`instances` must be a list of at least one row.")
    if not _has_names(rows[0]):
        return _named(rows, expected)
    for number, row in enumerate(rows, 1):
        if type(row) is not dict:
            raise expected.refusal(f"Instance {number} is {quoted(row)}, but the first is an object of named inputs.")
        if row.keys() != expected.inputs.keys():
            try:
                _named(row, expected)
            except InputError as error:
                raise InputError(f"Instance {number}: {error}") from None
            if not _has_names(row):
                raise expected.refusal(f"Instance {number} does not name its inputs, as the first does.")
    return {name: [row[name] for row in rows] for name in expected.inputs}


def _named(given: Any, expected: Expectations) -> dict[str, Any]:
    if _has_names(given):
        columns = {expected.input_named(name)["name"]: data for name, data in given.items()}
        expected.check_all_given(columns)
        return columns
    if len(expected.inputs) != 1:
        raise expected.refusal("The model has several inputs, so they must be given as an object, by name.")
    return dict.fromkeys(expected.inputs, given)


def _has_names(given: object) -> bool:
    return type(given) is dict and not (len(given) == 1 and "b64" in given)


def _tensor(name: str, data: object, expected: Expectations) -> NDArray[Any]:
    spec = expected.inputs[name]
    values, shape = flatten(name, data)
    expected.check_shape(spec, shape)
    if spec["datatype"] == "BYTES":
        values = [_decoded(name, value) if type(value) is dict else value for value in values]
    return to_array(name, values, spec["datatype"]).reshape(shape)


def _decoded(name: str, value: dict[str, Any]) -> bytes:
    try:
        text = "".join(value["b64"].split()).rstrip("=")
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except (KeyError, AttributeError, ValueError):
        raise InputError(f'The input {quoted(name)} takes strings, or base64 as {{"b64": "..."}}.') from None


def _nested(name: str, array: NDArray[Any]) -> Any:
    if array.dtype.kind != "O":
        return array.tolist()
    written = array.copy()
    for index, value in enumerate(array.flat):
        written.flat[index] = _text_or_base64(value, name.endswith("_bytes"))
    return written.tolist()


def _text_or_base64(value: bytes, is_binary: bool) -> str | dict[str, str]:
    if not is_binary and (text := value.decode(errors="replace")).encode() == value:
        return text
    return {"b64": base64.b64encode(value).decode()}
