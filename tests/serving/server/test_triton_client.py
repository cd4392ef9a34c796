"""NVIDIA's client, as it is published."""

from contextlib import closing

import numpy as np
import pytest
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype, triton_to_np_dtype

from tests.harness import PATIENCE
from tests.serving.server.conftest import KINDS


def client_of(served):
    return closing(
        InferenceServerClient(served.address, concurrency=8, connection_timeout=PATIENCE, network_timeout=PATIENCE)
    )


@pytest.fixture
def client(doubling):
    with client_of(doubling) as client:
        yield client


def tensor(name, array, binary=True):
    return InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)).set_data_from_numpy(array, binary)


def extremes(datatype):
    dtype = np.dtype(triton_to_np_dtype(datatype))
    if datatype == "BYTES":
        return np.array([[b"", "naïve 模型".encode()], [b'"\\\n', b"null"]], object)
    if datatype == "BOOL":
        return np.array([[True, False], [False, False]])
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    return np.array([[limits.min, limits.max], [0.1, 1]], object).astype(dtype)


def test_health_and_metadata(client):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert client.is_model_ready("m")
    assert client.is_model_ready("m", "7")
    assert not client.is_model_ready("m", "8")
    assert not client.is_model_ready("other")
    assert client.get_server_metadata()["extensions"] == ["binary_tensor_data"]
    assert client.get_model_metadata("m") == {
        "name": "m",
        "versions": ["7"],
        "platform": "onnxruntime_onnx",
        "inputs": [{"name": "x", "datatype": "FP32", "shape": [-1, 4]}],
        "outputs": [{"name": "y", "datatype": "FP32", "shape": [-1, 4]}],
        "parameters": {"provider": "CPUExecutionProvider"},
    }


@pytest.mark.parametrize("binary_in", [True, False])
@pytest.mark.parametrize("binary_out", [True, False])
def test_every_datatype_comes_back_exactly(echo, binary_in, binary_out):
    arrays = {datatype: extremes(datatype) for datatype in KINDS}
    inputs = [tensor(name, array, binary_in) for name, array in arrays.items()]
    outputs = [InferRequestedOutput(f"{name}_out", binary_out) for name in arrays]
    with client_of(echo) as client:
        result = client.infer("m", inputs, outputs=outputs)
    for name, array in arrays.items():
        assert ("data" not in result.get_output(f"{name}_out")) == binary_out
        served = result.as_numpy(f"{name}_out")
        if name == "BYTES" and not binary_out:
            served = np.frompyfunc(str.encode, 1, 1)(served)
        np.testing.assert_array_equal(served, array, strict=True)


def test_binary_and_json_mix_and_only_the_outputs_asked_for_come(pair):
    inputs = [tensor("word", extremes("BYTES")), tensor("count", extremes("INT8"), binary=False)]
    with client_of(pair) as client:
        result = client.infer("m", inputs, outputs=[InferRequestedOutput("word_out")], request_id="call-1")
    assert result.get_response()["id"] == "call-1"
    assert result.as_numpy("count_out") is None
    np.testing.assert_array_equal(result.as_numpy("word_out"), extremes("BYTES"))


@pytest.mark.parametrize("binary", [True, False])
def test_nan_and_infinity_pass(client, binary):
    rows = np.array([[np.nan, np.inf, -np.inf, 1]], np.float32)
    result = client.infer("m", [tensor("x", rows, binary)], outputs=[InferRequestedOutput("y", binary)])
    np.testing.assert_array_equal(result.as_numpy("y"), 2 * rows)


@pytest.mark.parametrize("algorithm", [None, "gzip", "deflate"])
def test_a_megabyte_passes_with_either_compression_or_none(client, algorithm):
    rows = np.random.default_rng(0).normal(size=(2**16, 4)).astype(np.float32)
    compression = {"request_compression_algorithm": algorithm, "response_compression_algorithm": algorithm}
    result = client.infer("m", [tensor("x", rows)], model_version="7", **compression)
    np.testing.assert_array_equal(result.as_numpy("y"), 2 * rows)


def test_concurrent_calls_each_get_their_own_rows(client):
    arrays = [np.full((1 + number % 3, 4), number, np.float32) for number in range(24)]
    calls = [client.async_infer("m", [tensor("x", rows)]) for rows in arrays]
    for rows, call in zip(arrays, calls, strict=True):
        np.testing.assert_array_equal(call.get_result().as_numpy("y"), 2 * rows, strict=True)


def test_a_refusal_becomes_the_clients_exception(client):
    with pytest.raises(InferenceServerException, match=r"\[400\] The input 'x' must have the shape \[-1, 4\]"):
        client.infer("m", [tensor("x", np.zeros((1, 3), np.float32))])
    with pytest.raises(InferenceServerException, match=r"\[404\] There is no model 'other' here. This server has 'm'"):
        client.get_model_metadata("other")
