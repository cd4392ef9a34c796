"""The inputs and outputs of an ONNX file. The numbers are the fields of onnx.proto."""

import os
from collections.abc import Iterator
from pathlib import Path

from cubeyard.serving.formats.found import Found
from cubeyard.serving.formats.tensors import MOST_TENSORS, Declared, at_most, declare, signature_of
from cubeyard.serving.formats.wire import DamageError, Message
from cubeyard.serving.signatures import Datatype

_GRAPH, _OPERATOR_SETS = 7, 8
_INITIALIZER, _INPUT, _OUTPUT, _SPARSE_INITIALIZER = 5, 11, 12, 15
_TENSOR_NAME, _EXTERNAL_DATA = 8, 13
_DATATYPES: dict[int | None, Datatype] = {
    1: "FP32",
    2: "UINT8",
    3: "INT8",
    4: "UINT16",
    5: "INT16",
    6: "INT32",
    7: "INT64",
    8: "BYTES",
    9: "BOOL",
    10: "FP16",
    11: "FP64",
    12: "UINT32",
    13: "UINT64",
}


def may_be_onnx(head: bytes) -> bool:
    """The format has no mark. It begins with its small version number, and then the producer, or else the graph."""
    return len(head) > 2 and head[0] == 0x08 and 0 < head[1] < 64 and head[2] in b"\x12\x1a\x22\x28\x32\x3a\x42"


def read_onnx(file: Path) -> Found:
    with file.open("rb") as stream:
        model = Message.whole(stream)
        has_operators = _OPERATOR_SETS in {number for number, _ in model.fields() if number == _OPERATOR_SETS}
        if (graph := model.child(_GRAPH)) is None or not has_operators:
            raise DamageError("it has no graph" if graph is None else "it names no set of operators")
        inputs = {each.text_of(1): each for each in at_most(20 * MOST_TENSORS, "inputs", graph.children(_INPUT))}
        missing = None
        for weights in _weights(graph):
            inputs.pop(weights.text_of(_TENSOR_NAME), None)  # older exporters list these among the inputs
            missing = missing or _missing_file(weights, file.parent)
        signature, remarks = signature_of(map(_declared, inputs.values()), map(_declared, graph.children(_OUTPUT)))
    if missing:
        remarks += (f"{file.name} keeps weights in {missing!r}, which is not beside it. Give the folder with both.",)
    return Found("onnx", file.name, signature, remarks=remarks)


def _weights(graph: Message) -> Iterator[Message]:
    for number, value in graph.fields():
        if isinstance(value, Message) and number == _INITIALIZER:
            yield value
        elif isinstance(value, Message) and number == _SPARSE_INITIALIZER:
            yield from value.children(1)


def _missing_file(weights: Message, folder: Path) -> str | None:
    for entry in weights.children(_EXTERNAL_DATA):
        if entry.text_of(1) == "location":
            name = entry.text_of(2)
            is_inside = not name.startswith("/") and ".." not in name.split("/")
            return None if is_inside and os.path.isfile(folder / name) else name
    return None


def _declared(value: Message) -> Declared:
    name = value.text_of(1)
    if (kind := value.child(2)) is None or (tensor := kind.child(1)) is None:
        return name
    shape = tensor.child(2)
    sizes = None if shape is None else (each.integer(1) for each in shape.children(1))
    return declare(name, _DATATYPES.get(tensor.integer(1)), sizes)
