import pytest
from onnx import TensorProto, helper

from tests.serving.samples import linear_onnx, onnx_model
from tests.serving.server.served import Served

BODY_LIMIT = 2**21
KINDS = {
    "BOOL": TensorProto.BOOL,
    "BYTES": TensorProto.STRING,
    "FP16": TensorProto.FLOAT16,
    "FP32": TensorProto.FLOAT,
    "FP64": TensorProto.DOUBLE,
    **{name: getattr(TensorProto, name) for bits in (8, 16, 32, 64) for name in (f"INT{bits}", f"UINT{bits}")},
}


def echo_onnx(path, **kinds):
    """Each input NAME, of the shape [-1, 2], comes back as `NAME_out`."""
    nodes = [helper.make_node("Identity", [name], [f"{name}_out"]) for name in kinds]
    inputs = {name: (kind, ["batch", 2]) for name, kind in kinds.items()}
    return onnx_model(path, nodes, inputs, {f"{name}_out": tensor for name, tensor in inputs.items()})


@pytest.fixture(scope="package")
def doubling(tmp_path_factory):
    path = linear_onnx(tmp_path_factory.mktemp("doubling") / "model.onnx")
    with Served(path, "--model-version", 7, "--max-body-bytes", BODY_LIMIT) as served:
        yield served


@pytest.fixture(scope="package")
def echo(tmp_path_factory):
    """It has an input of each datatype, named after that."""
    with Served(echo_onnx(tmp_path_factory.mktemp("echo") / "model.onnx", **KINDS)) as served:
        yield served


@pytest.fixture(scope="package")
def pair(tmp_path_factory):
    path = tmp_path_factory.mktemp("pair") / "model.onnx"
    with Served(echo_onnx(path, count=TensorProto.INT8, word=TensorProto.STRING)) as served:
        yield served
