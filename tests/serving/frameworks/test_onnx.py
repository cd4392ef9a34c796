"""ONNX models, compared with what ONNX Runtime itself makes of them."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.interface import InputError, LoadOptions
from cubeyard.serving.runtimes.onnx import load
from tests.serving.frameworks.cases import assert_same, infer, shapes_of
from tests.serving.samples import linear_onnx, lookup_onnx, onnx_model
from tests.serving.server.served import Served

RANDOM = np.random.default_rng(0)
ROWS = (TensorProto.FLOAT, ["rows", 4])
ON_CPU = LoadOptions(device="cpu")


def test_a_served_network_with_external_data_predicts_as_onnx_runtime_does(tmp_path):
    nodes = [
        helper.make_node("MatMul", ["x", "weights"], ["sums"]),
        helper.make_node("Softmax", ["sums"], ["scores"]),
        helper.make_node("ArgMax", ["scores"], ["best"], axis=1, keepdims=0),
        helper.make_node("Identity", ["note"], ["echo"]),
    ]
    texts = (TensorProto.STRING, ["rows"])
    outputs = {"scores": (TensorProto.FLOAT, ["rows", 3]), "best": (TensorProto.INT64, ["rows"]), "echo": texts}
    weights = RANDOM.normal(size=(4, 3)).astype(np.float32)
    path = onnx_model(tmp_path / "model.onnx", nodes, {"x": ROWS, "note": texts}, outputs, weights=weights)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    x, notes = RANDOM.normal(size=(100, 4)).astype(np.float32), np.array(["tea", "茶"] * 50, object)
    scores, best, echo = onnxruntime.InferenceSession(path).run(None, {"x": x, "note": notes})
    with Served(tmp_path, "--device", "cpu") as served:
        assert shapes_of(served, "inputs") == {"x": ("FP32", [-1, 4]), "note": ("BYTES", [-1])}
        assert served.http.get("/v2/models/m").json()["parameters"]["provider"] == "CPUExecutionProvider"
        found = infer(served, {"x": x, "note": notes})
    assert_same(found, {"scores": scores, "best": best, "echo": np.array([each.encode() for each in echo], object)})


def test_a_classifiers_maps_become_a_table_with_the_classes_in_order(tmp_path):
    node = helper.make_node("ZipMap", ["x"], ["y"], domain="ai.onnx.ml", classlabels_strings=["d", "c", "b", "a"])
    scores = helper.make_map_type_proto(TensorProto.STRING, helper.make_tensor_type_proto(TensorProto.FLOAT, None))
    output = helper.make_value_info("y", helper.make_sequence_type_proto(scores))
    graph = helper.make_graph([node], "maps", [helper.make_tensor_value_info("x", *ROWS)], [output])
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, opset_imports=sets, ir_version=9), path := tmp_path / "model.onnx")
    assert load(path, ON_CPU).predict({"x": np.float32([[1, 2, 3, 4]])}, ["y"])["y"].tolist() == [[4, 3, 2, 1]]


@pytest.mark.parametrize(("axis", "can_batch"), [(1, True), (0, False)])
def test_requests_are_joined_only_if_the_model_keeps_rows_apart(tmp_path, axis, can_batch):
    node = helper.make_node("Softmax", ["x"], ["y"], axis=axis)
    assert load(onnx_model(tmp_path / "model.onnx", [node], {"x": ROWS}, {"y": ROWS}), ON_CPU).can_batch == can_batch


def test_an_index_out_of_range_is_the_requests_fault(tmp_path):
    with pytest.raises(InputError, match=r"refuses the inputs: .*idx=10 .*\[-10,9\]"):
        load(lookup_onnx(tmp_path / "model.onnx"), ON_CPU).predict({"x": np.array([10])}, ["y"])


def test_inputs_that_disagree_on_a_dimension_are_named(tmp_path):
    node = helper.make_node("Add", ["a", "b"], ["y"])
    model = load(onnx_model(tmp_path / "model.onnx", [node], {"a": ROWS, "b": ROWS}, {"y": ROWS}), ON_CPU)
    with pytest.raises(InputError, match="`rows` is 2 in the input `a` and 3 in `b`"):
        model.predict({"a": np.ones((2, 4), np.float32), "b": np.ones((3, 4), np.float32)}, ["y"])


def test_a_model_whose_external_data_is_missing_is_refused(tmp_path):
    path = linear_onnx(tmp_path / "model.onnx")
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    (tmp_path / "weights.bin").unlink()
    with pytest.raises(ModelError, match=r"cannot load model\.onnx: .*keep any external data beside it"):
        load(path, ON_CPU)


def test_a_scalar_input_takes_no_list(tmp_path):
    scalar = (TensorProto.FLOAT, [])
    node = helper.make_node("Mul", ["x", "factor"], ["y"])
    with Served(onnx_model(tmp_path / "model.onnx", [node], {"x": ROWS, "factor": scalar}, {"y": ROWS})) as served:
        assert shapes_of(served, "inputs")["factor"] == ("FP32", [])
        taken, refused = (
            served.http.post("/v1/models/m:predict", json={"inputs": {"x": [[1, 2, 3, 4]], "factor": factor}})
            for factor in (2, [1, 2, 3, 4])
        )
    assert taken.json() == {"outputs": [[2, 4, 6, 8]]}
    assert (refused.status_code, refused.json()["error"]) == (
        400,
        "The input 'factor' must have the shape [], not [4].",
    )
