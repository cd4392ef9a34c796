"""Requests for a prediction, opened just enough to read an input's values, remove one, and add others."""

import json
import struct
from collections.abc import Collection
from typing import Any, NamedTuple, Protocol

from cubeyard.serving.signatures import TensorSpec
from myapp.errors import InvalidInputError

JSON_LENGTH = b"inference-header-content-length"
_INTEGER_FORMATS = {"INT8": "b", "INT16": "h", "INT32": "i", "INT64": "q"}
_INTEGER_FORMATS |= {f"U{name}": code.upper() for name, code in _INTEGER_FORMATS.items()}


class Written(NamedTuple):
    body: bytes
    json_length: int | None = None
    """If binary tensors follow the JSON."""


class TensorBody(Protocol):
    names: Collection[str]
    """Of the inputs that it has."""

    def column(self, name: str) -> list[Any]:
        """One value for each row."""

    def remove(self, name: str) -> None: ...

    def add(self, spec: TensorSpec, rows: list[Any]) -> None: ...

    def write(self) -> Written: ...


def open_predict(body: bytes) -> TensorBody | None:
    """TensorFlow Serving's. None if it names no inputs."""
    document = _parse(body)
    if isinstance(rows := document.get("instances"), list) and rows and all(isinstance(row, dict) for row in rows):
        return _Rows(document)
    return _Columns(document) if isinstance(document.get("inputs"), dict) else None


class _Rows:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document, self._rows = document, document["instances"]
        self.names: Collection[str] = set(self._rows[0])
        if odd := next((number for number, row in enumerate(self._rows, 1) if row.keys() != self.names), None):
            raise InvalidInputError(f"Instance {odd} has other names than the first. Give each the same ones.")

    def column(self, name: str) -> list[Any]:
        return [_unwrapped(row[name]) for row in self._rows]

    def remove(self, name: str) -> None:
        for row in self._rows:
            del row[name]

    def add(self, spec: TensorSpec, rows: list[Any]) -> None:
        for row, value in zip(self._rows, rows, strict=True):
            row[spec["name"]] = value

    def write(self) -> Written:
        return Written(_dump(self._document))


class _Columns:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document, self._columns = document, document["inputs"]
        self.names: Collection[str] = set(self._columns)

    def column(self, name: str) -> list[Any]:
        return _values(self._columns[name])

    def remove(self, name: str) -> None:
        del self._columns[name]

    def add(self, spec: TensorSpec, rows: list[Any]) -> None:
        self._columns[spec["name"]] = rows

    def write(self) -> Written:
        return Written(_dump(self._document))


class InferBody:
    """The Open Inference Protocol's, with binary tensors too."""

    def __init__(self, body: bytes, json_length: bytes | None) -> None:
        end = int(json_length) if json_length and json_length.isdigit() and len(json_length) < 20 else len(body)
        self._document = _parse(body[:end])
        entries = self._document.get("inputs")
        if not (
            isinstance(entries, list) and all(isinstance(it, dict) and type(it.get("name")) is str for it in entries)
        ):
            raise InvalidInputError(
                "The request needs `inputs`: a list of objects with name, shape, datatype and data."
            )
        self._entries = {each["name"]: each for each in entries}
        if len(self._entries) < len(entries):
            raise InvalidInputError("The request gives an input twice.")
        self.names: Collection[str] = set(self._entries)
        self._binary: dict[str, bytes] = {}
        for name, entry in self._entries.items():
            parameters = entry.get("parameters")
            if isinstance(parameters, dict) and type(size := parameters.get("binary_data_size")) is int:
                self._binary[name], end = body[end : end + size], end + size
        if end != len(body):
            raise InvalidInputError("The length of the JSON and the binary_data_sizes do not add up to the body's.")

    def column(self, name: str) -> list[Any]:
        if name not in self._binary:
            return _values(self._entries[name].get("data"))
        try:
            return _unpack(self._binary[name], str(self._entries[name].get("datatype")))
        except (KeyError, ValueError, struct.error):
            raise InvalidInputError(f"The binary data of {name!r} holds neither integers nor texts in UTF-8.") from None

    def remove(self, name: str) -> None:
        del self._entries[name]
        self._binary.pop(name, None)

    def add(self, spec: TensorSpec, rows: list[Any]) -> None:
        shape = [len(rows), len(rows[0])] if isinstance(rows[0], list) else [len(rows)]
        data = [value for row in rows for value in row] if len(shape) > 1 else rows
        self._entries[spec["name"]] = {"name": spec["name"], "datatype": spec["datatype"], "shape": shape, "data": data}

    def write(self) -> Written:
        text = _dump(self._document | {"inputs": list(self._entries.values())})
        return Written(b"".join([text, *self._binary.values()]), len(text) if self._binary else None)


def _unpack(data: bytes, datatype: str) -> list[Any]:
    if datatype != "BYTES":
        return [value for (value,) in struct.iter_unpack(f"<{_INTEGER_FORMATS[datatype]}", data)]
    texts, end = [], 0
    while end < len(data):
        (length,) = struct.unpack_from("<I", data, end)
        texts.append(struct.unpack_from(f"{length}s", data, end + 4)[0].decode())
        end += 4 + length
    return texts


def _values(data: object) -> list[Any]:
    return [_unwrapped(each) for each in data] if isinstance(data, list) else [data]


def _unwrapped(value: object) -> object:
    """A column may have the shape [-1, 1]."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _parse(text: bytes) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"The request is not JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InvalidInputError("The request must be a JSON object.")
    return document


def _dump(document: dict[str, Any]) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()
