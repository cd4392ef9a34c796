"""What a model takes and gives, in the words of the Open Inference Protocol. The keys are stored data."""

from typing import Literal, NotRequired, TypedDict

Framework = Literal[
    "onnx", "torchscript", "torch-export", "tensorflow", "scikit-learn", "xgboost", "transformers", "other"
]
"""`other` is kept in the registry, and only a plain service can use it."""
Datatype = Literal[
    "BOOL", "UINT8", "UINT16", "UINT32", "UINT64", "INT8", "INT16", "INT32", "INT64", "FP16", "FP32", "FP64", "BYTES"
]
ANY_SIZE = -1


class TensorSpec(TypedDict):
    name: str
    datatype: Datatype
    shape: NotRequired[list[int]]
    """With ANY_SIZE for a dimension that may vary. It is left out if not even the rank is known."""


class Signature(TypedDict):
    inputs: list[TensorSpec]
    outputs: list[TensorSpec]
