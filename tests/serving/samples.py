"""Tiny models, made in code. Each function writes `path` and returns it."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def onnx_model(path, nodes, inputs, outputs, **constants):
    """`inputs` and `outputs` map names to (a type of TensorProto, shape), with None for any size."""

    def declared(tensors):
        return [helper.make_tensor_value_info(name, kind, shape) for name, (kind, shape) in tensors.items()]

    weights = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "sample", declared(inputs), declared(outputs), weights)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)
    return path


def linear_onnx(path, factor=2.0, width=4):
    """y = factor * x, both FP32 [-1, width]."""
    tensor = (TensorProto.FLOAT, ["batch", width])
    node = helper.make_node("Mul", ["x", "factor"], ["y"])
    return onnx_model(path, [node], {"x": tensor}, {"y": tensor}, factor=np.float32(factor))


def lookup_onnx(path, size=10):
    """y = 10 * x for INT64 [-1]. It fails while computing if an x is `size` or more."""
    node = helper.make_node("Gather", ["table", "x"], ["y"])
    tensor = (TensorProto.INT64, ["batch"])
    return onnx_model(path, [node], {"x": tensor}, {"y": tensor}, table=np.arange(size, dtype=np.int64) * 10)


def corrupt_onnx(path):
    whole = linear_onnx(path).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    return path


def iris_classifier(path):
    """scikit-learn: `input` FP64 [-1, 4] gives `predict`, a species' name, and `predict_proba`."""
    import joblib
    from sklearn.datasets import load_iris
    from sklearn.linear_model import LogisticRegression

    iris = load_iris()
    path.parent.mkdir(parents=True, exist_ok=True)
    joblib.dump(LogisticRegression(max_iter=500).fit(iris.data, iris.target_names[iris.target]), path)
    return path


def infer_body(rows, name="x", datatype="FP32"):
    return {"inputs": [{"name": name, "datatype": datatype, "shape": list(np.shape(rows)), "data": rows}]}
