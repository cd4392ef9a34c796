"""The bodies of the Open Inference Protocol's `infer`, with the binary tensor extension."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cubeyard.serving.protocols.binary import from_bytes, to_bytes
from cubeyard.serving.protocols.expectations import Expectations
from cubeyard.serving.protocols.values import DATATYPES, DTYPES, MOST_DIMENSIONS, flatten, to_array
from cubeyard.serving.protocols.wording import described, quoted
from cubeyard.serving.runtimes.interface import InputError, Tensors
from cubeyard.serving.server.documents import dump, parse_object
from cubeyard.serving.signatures import ANY_SIZE, TensorSpec

_MOST_VALUES = 2**31
_UNSUPPORTED = ("classification", "shared_memory_region")
_NOTHING = memoryview(b"")


class InferRequest(NamedTuple):
    id: str | None
    inputs: Tensors
    outputs: dict[str, bool]
    """For each that is wanted, whether in binary."""


def read_request(body: bytes, json_length: bytes | None, expected: Expectations) -> InferRequest:
    if json_length == b"0":
        return _read_raw(body, expected)
    binary = _NOTHING
    if json_length is not None:
        length = int(json_length) if json_length.isdigit() and len(json_length) < 20 else 0
        if not 0 < length <= len(body):
            raise InputError(
                f"Inference-Header-Content-Length must be the length of the JSON with which the body's {len(body):,} "
                "bytes begin."
            )
        body, binary = body[:length], memoryview(body)[length:]
    document = parse_object(body)
    if (identifier := document.get("id")) is not None and type(identifier) is not str:
        raise InputError(f"The request's `id` must be a string, not {quoted(identifier)}.")
    return InferRequest(identifier, _inputs(document.get("inputs"), binary, expected), _outputs(document, expected))


def write_answer(heading: dict[str, Any], request: InferRequest, outputs: Tensors) -> tuple[bytes, int | None]:
    """With the length of its JSON, if binary data follows that."""
    entries, binary = [], []
    for name, in_binary in request.outputs.items():
        array = outputs[name]
        entry: dict[str, Any] = {"name": name, "datatype": DATATYPES[array.dtype], "shape": array.shape}
        if in_binary:
            binary.append(to_bytes(array))
            entry["parameters"] = {"binary_data_size": len(binary[-1])}
        else:
            entry["data"] = _texts(name, array) if array.dtype.kind == "O" else array.ravel().tolist()
        entries.append(entry)
    document = heading | ({"outputs": entries} if request.id is None else {"id": request.id, "outputs": entries})
    text = dump(document)
    return (b"".join([text, *binary]), len(text)) if binary else (text, None)


def _read_raw(body: bytes, expected: Expectations) -> InferRequest:
    """A body that is nothing but the model's one input, such as an image's file."""
    if len(expected.inputs) != 1:
        raise expected.refusal("Only a model with one input takes a body without JSON.")
    [(name, spec)] = expected.inputs.items()
    datatype, declared = spec["datatype"], spec.get("shape", [ANY_SIZE])
    if datatype == "BYTES":
        array = to_array(name, [body], datatype)
    else:
        array = from_bytes(name, memoryview(body), datatype, len(body) // DTYPES[datatype].itemsize)
    free, fixed = declared.count(ANY_SIZE), math.prod(size for size in declared if size != ANY_SIZE)
    shape = [1, *declared[1:]] if free > 1 and declared[0] == ANY_SIZE else declared  # one row is meant
    if shape.count(ANY_SIZE) > 1 or not fixed or (array.size % fixed if free else array.size != fixed):
        raise InputError(f"The body's {array.size:,} values make no clear shape for the input {described(spec)}.")
    return InferRequest(None, {name: array.reshape(shape)}, dict.fromkeys(expected.output_names, True))


def _inputs(entries: object, binary: memoryview, expected: Expectations) -> Tensors:
    if type(entries) is not list:
        raise expected.refusal("The request needs `inputs`: a list of objects with name, shape, datatype and data.")
    inputs = {}
    for entry in entries:
        if type(entry) is not dict:
            raise expected.refusal("Each of `inputs` must be an object with name, shape, datatype and data.")
        spec = expected.input_named(entry.get("name"))
        if (name := spec["name"]) in inputs:
            raise InputError(f"The input {quoted(name)} is given twice.")
        datatype = expected.checked_datatype(spec, entry.get("datatype"))
        expected.check_shape(spec, shape := _shape(spec, entry.get("shape")))
        if (size := _parameters(entry).get("binary_data_size")) is None:
            array = to_array(name, _values(name, entry.get("data"), shape), datatype)
        elif type(size) is not int or not 0 <= size <= len(binary):
            raise InputError(
                f"The binary_data_size of the input {quoted(name)} is {quoted(size)}, but {len(binary):,} bytes are "
                "left after the JSON, whose length Inference-Header-Content-Length must give."
            )
        elif entry.get("data"):
            raise InputError(f"The input {quoted(name)} has both `data` and a binary_data_size. Give one of them.")
        else:
            array, binary = from_bytes(name, binary[:size], datatype, math.prod(shape)), binary[size:]
        inputs[name] = array.reshape(shape)
    expected.check_all_given(inputs)
    if binary:
        raise InputError(f"The body ends with {len(binary):,} bytes that no input's binary_data_size accounts for.")
    return inputs


def _shape(spec: TensorSpec, shape: object) -> list[int]:
    if type(shape) is not list or len(shape) > MOST_DIMENSIONS:
        raise InputError(f"The input {described(spec)} needs a `shape`: a list of up to {MOST_DIMENSIONS} sizes.")
    for size in shape:
        if type(size) is not int or size < 0:
            raise InputError(
                f"The `shape` of the input {described(spec)} must give its real sizes, as whole numbers, "
                f"but it holds {quoted(size)}."
            )
    if math.prod(filter(None, shape)) > _MOST_VALUES:
        raise InputError(f"The shape of the input {described(spec)} is larger than {_MOST_VALUES:,} values.")
    return shape


def _values(name: str, data: object, shape: list[int]) -> list[Any]:
    if data is None:
        raise InputError(f"The input {quoted(name)} has no `data`.")
    values, nesting = flatten(name, data)
    if len(values) != (count := math.prod(shape)):
        raise InputError(
            f"By its shape {shape}, the input {quoted(name)} needs {count:,} values, but its data has {len(values):,}."
        )
    if len(nesting) > 1 and values:
        outer = [size for size in nesting if size != 1][:-1]  # the innermost lists may be flattened rows
        if outer != [size for size in shape if size != 1][: len(outer)]:
            raise InputError(f"The data of the input {quoted(name)} is nested as {nesting}, but its shape is {shape}.")
    return values


def _outputs(document: dict[str, Any], expected: Expectations) -> dict[str, bool]:
    in_binary = _parameters(document).get("binary_data_output") is True
    if (entries := document.get("outputs")) is None or entries == []:
        return dict.fromkeys(expected.output_names, in_binary)
    if type(entries) is not list or any(type(entry) is not dict for entry in entries):
        raise InputError("`outputs` must be a list of objects, each with the `name` of an output.")
    return {
        expected.output_named(entry.get("name")): _parameters(entry).get("binary_data", in_binary) is True
        for entry in entries
    }


def _parameters(holder: dict[str, Any]) -> dict[str, Any]:
    if (parameters := holder.get("parameters")) is None:
        return {}
    if type(parameters) is not dict:
        raise InputError(f"`parameters` must be an object, not {quoted(parameters)}.")
    for name in _UNSUPPORTED:
        if parameters.get(name):
            raise InputError(f"The parameter `{name}` is of an extension that this server lacks. Leave it out.")
    return parameters


def _texts(name: str, array: NDArray[Any]) -> list[str]:
    try:
        return [each.decode() for each in array.ravel().tolist()]
    except UnicodeDecodeError:
        raise InputError(
            f"The output {quoted(name)} holds bytes that are no UTF-8, so JSON cannot carry it. "
            "Ask for it with the parameter `binary_data`."
        ) from None
