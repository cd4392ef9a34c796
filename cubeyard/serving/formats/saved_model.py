"""The serving signature of a TensorFlow SavedModel. The numbers are the fields of meta_graph.proto."""

from pathlib import Path

from cubeyard.serving.formats.found import Found
from cubeyard.serving.formats.tensors import MOST_TENSORS, Declared, at_most, declare, signature_of
from cubeyard.serving.formats.wire import DamageError, Message
from cubeyard.serving.signatures import Datatype

GRAPH_FILE = "saved_model.pb"
_DEFAULT = "serving_default"
_META_GRAPHS, _META_INFO, _TAGS, _SIGNATURES, _INPUTS, _OUTPUTS = 2, 1, 4, 5, 1, 2
_DATATYPES: dict[int | None, Datatype] = {
    1: "FP32",
    2: "FP64",
    3: "INT32",
    4: "UINT8",
    5: "INT16",
    6: "INT8",
    7: "BYTES",
    9: "INT64",
    10: "BOOL",
    17: "UINT16",
    19: "FP16",
    22: "UINT32",
    23: "UINT64",
}


def read_saved_model(folder: Path) -> Found:
    with (folder / GRAPH_FILE).open("rb") as stream:
        graph = next(filter(_is_for_serving, Message.whole(stream).children(_META_GRAPHS)), None)
        if graph is None:
            raise DamageError("it has no graph with the tag `serve`")
        declared = at_most(MOST_TENSORS, "signatures", graph.entries(_SIGNATURES))
        named = {name: each for name, each in declared if not name.startswith("__")}  # those are TensorFlow's own
        if (chosen := next(iter(named.values())) if len(named) == 1 else named.get(_DEFAULT)) is None:
            return Found("tensorflow", ".", remarks=(f"It has no signature `{_DEFAULT}`. Save it again with one.",))
        signature, remarks = signature_of(_tensors(chosen, _INPUTS), _tensors(chosen, _OUTPUTS))
    return Found("tensorflow", ".", signature, remarks=remarks)


def _is_for_serving(graph: Message) -> bool:
    return any(tag.text() == "serve" for info in graph.children(_META_INFO) for tag in info.children(_TAGS))


def _tensors(signature: Message, side: int) -> list[Declared]:
    """By name, since a map is written in any order."""
    entries = at_most(MOST_TENSORS, "tensors", signature.entries(side))
    return [_declared(name, info) for name, info in sorted(entries, key=lambda entry: entry[0])]


def _declared(name: str, info: Message) -> Declared:
    if info.child(1) is None:  # sparse and ragged tensors have no single name in the graph
        return name
    datatype, shape = _DATATYPES.get(info.integer(2)), info.child(3)
    if shape is None or shape.integer(3):
        return declare(name, datatype, None)
    return declare(name, datatype, (each.integer(1) or 0 for each in shape.children(2)))
