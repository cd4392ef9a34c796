"""Triton's repository. Its configuration is read with the schema that tritonclient ships."""

import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st
from tritonclient.grpc import model_config_pb2 as schema

from tests.serving.samples import linear_onnx
from tests.serving.servers.planned import GPU, planned, signature_of, version_of, version_with

ROWS = signature_of({"x": ("FP32", [-1, 4])}, {"y": ("FP32", [-1, 4])})


def config_for(signature, framework="onnx", **fields):
    plan = planned(version_with(framework, "model.bin", signature=signature), server="triton", **fields)
    return text_format.Parse(plan.generated["scores/config.pbtxt"], schema.ModelConfig())


def test_an_onnx_model_lies_under_its_number_with_its_external_data_and_is_batched(tmp_path):
    linear_onnx(tmp_path / "export" / "net.onnx").with_name("net.onnx.data").write_bytes(b"weights")
    plan = planned(version_of(tmp_path), server="triton", batching={"max_size": 16, "max_wait_ms": 1.5})
    assert plan.layout == {"scores/7/net.onnx": "export/net.onnx", "scores/7/net.onnx.data": "export/net.onnx.data"}
    config = text_format.Parse(plan.generated["scores/config.pbtxt"], schema.ModelConfig())
    assert (config.name, config.backend, config.default_model_filename) == ("scores", "onnxruntime", "net.onnx")
    assert (config.max_batch_size, config.dynamic_batching.max_queue_delay_microseconds) == (16, 1500)
    assert [(each.name, each.data_type, each.dims) for each in config.input] == [("x", schema.TYPE_FP32, [4])]
    assert [each.kind for each in config.instance_group] == [schema.ModelInstanceGroup.KIND_CPU]


@pytest.mark.parametrize("datatype", ["BOOL", "UINT8", "UINT64", "INT16", "INT64", "FP16", "FP64", "BYTES"])
def test_a_tensor_with_one_value_a_row_is_reshaped(datatype):
    [tensor] = config_for(signature_of({"x": (datatype, [-1])}, {"y": ("FP32", [-1, 2])})).input
    assert schema.DataType.Name(tensor.data_type) == "TYPE_" + datatype.replace("BYTES", "STRING")
    assert (tensor.dims, tensor.HasField("reshape"), tensor.reshape.shape) == ([1], True, [])


def test_a_model_with_a_fixed_first_dimension_is_not_batched():
    config = config_for(signature_of({"x": ("FP32", [2, 4])}, {"y": ("FP32", [-1])}), "torchscript")
    assert (config.backend, config.max_batch_size, config.HasField("dynamic_batching")) == ("pytorch", 0, False)
    assert (config.input[0].dims, config.output[0].dims) == ([2, 4], [-1])


def test_without_a_signature_triton_is_left_to_read_the_model():
    plan = planned(version_with("onnx", "model.onnx"), server="triton")
    assert "--disable-auto-complete-config" not in plan.arguments
    assert not config_for(None).input


def test_on_a_gpu_it_asks_for_tensorrt_with_a_cache_and_keeps_to_its_memory():
    config = config_for(ROWS, resources=GPU | {"cubeyard/accelerator-memory": "1Gi"})
    [accelerator] = config.optimization.execution_accelerators.gpu_execution_accelerator
    assert (accelerator.name, accelerator.parameters["trt_engine_cache_path"]) == ("tensorrt", "/cache")
    assert config.instance_group[0].kind == schema.ModelInstanceGroup.KIND_GPU
    assert config.parameters["gpu_mem_limit"].string_value == str(2**30)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1) | st.text("\"\\\n}#'", min_size=1))
def test_any_name_of_a_tensor_stays_that_name(name):
    assert config_for(signature_of({name: ("FP32", [-1, 4])}, {"y": ("FP32", [-1, 4])})).input[0].name == name


def test_a_versions_own_configuration_is_used_in_place_of_ours():
    plan = planned(version_with("torchscript", "model.pt", "config.pbtxt"), server="triton")
    assert plan.layout == {"scores/7/model.pt": "model.pt", "scores/config.pbtxt": "config.pbtxt"}
    assert not plan.generated


def test_a_folder_that_is_laid_out_for_any_backend_is_taken_as_it_is():
    plan = planned(version_with("other", "config.pbtxt", "1/model.plan", entry="."), server="triton")
    assert plan.layout == {"scores/config.pbtxt": "config.pbtxt", "scores/1/model.plan": "1/model.plan"}
    assert not plan.generated
