"""What PyTorch and TensorFlow really write is read in tests/serving/frameworks."""

import json
import pickle
import random
import subprocess
import sys
import zipfile

import joblib
import numpy as np
import onnx
import pytest
import xgboost
from onnx import TensorProto, helper
from sklearn.linear_model import LinearRegression

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.formats.inspecting import inspect
from tests.serving.samples import corrupt_onnx, linear_onnx, onnx_model

ROWS, TARGETS = np.arange(8.0).reshape(4, 2), np.arange(4.0)
SIGNATURE = {"inputs": [{"name": "in", "datatype": "FP32", "shape": [-1, 3]}], "outputs": []}


def zipped(path, *names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return path


def field(number, *parts):
    """Of Protocol Buffers: a small number, or a message or text of under 128 bytes."""
    if isinstance(parts[0], int):
        return bytes([number << 3]) + (b"\xff" * 9 + b"\x01" if parts[0] == -1 else bytes(parts))
    return bytes([number << 3 | 2, len(content := b"".join(parts))]) + content


def saved_model(folder):
    shape = field(3, field(2, field(1, -1)), field(2, field(1, 3)))
    tensor = field(1, field(1, b"in"), field(2, field(1, b"in:0"), field(2, 1), shape))
    graph = field(1, field(4, b"serve")), field(5, field(1, b"serving_default"), field(2, tensor))
    folder.mkdir(parents=True)
    (folder / "saved_model.pb").write_bytes(field(2, *graph))
    return folder


def booster(path):
    xgboost.train({"nthread": 1}, xgboost.DMatrix(ROWS, TARGETS, nthread=1), 1).save_model(path)
    return path


def test_an_onnx_signature_has_types_free_sizes_and_no_weights(tmp_path):
    inputs = {
        "ids": (TensorProto.INT64, ["batch", None, 7]),
        "文本": (TensorProto.STRING, None),
        "w": (TensorProto.FLOAT, []),
    }
    outputs = {"out": (TensorProto.BOOL, []), "odd": (TensorProto.COMPLEX64, [1])}
    found = inspect(
        onnx_model(tmp_path / "nameless", [helper.make_node("Identity", ["ids"], ["out"])], inputs, outputs, w=1.0)
    )

    assert found.framework == "onnx"
    assert found.signature == {
        "inputs": [{"name": "ids", "datatype": "INT64", "shape": [-1, -1, 7]}, {"name": "文本", "datatype": "BYTES"}],
        "outputs": [{"name": "out", "datatype": "BOOL", "shape": []}],
    }
    assert "The output 'odd'" in found.remarks[0]


def test_onnx_weights_that_were_left_behind_are_named(tmp_path):
    model = onnx.load(linear_onnx(path := tmp_path / "model.onnx"))
    onnx.save(model, path, save_as_external_data=True, location="weights.data", size_threshold=0)
    assert inspect(tmp_path).remarks == ()
    (tmp_path / "weights.data").unlink()
    assert "keeps weights in 'weights.data'" in inspect(tmp_path).remarks[0]


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_a_joblib_file_is_known_in_any_compression(tmp_path, compress):
    joblib.dump(LinearRegression().fit(ROWS, TARGETS), tmp_path / "nameless", compress=compress)
    assert (found := inspect(tmp_path / "nameless")).framework == "scikit-learn"
    assert found.remarks == ()


def test_a_pickle_is_never_carried_out(tmp_path):
    class Marking:
        def __reduce__(self):
            return open, (str(tmp_path / "mark"), "w")

    (file := tmp_path / "model.pkl").write_bytes(pickle.dumps(Marking()))
    assert "open" in inspect(file).remarks[0]
    assert not (tmp_path / "mark").exists()
    pickle.loads(file.read_bytes()).close()
    assert (tmp_path / "mark").exists()


def test_registering_imports_no_framework(tmp_path):
    joblib.dump(LinearRegression(), tmp_path / "m.joblib")
    files = (
        tmp_path / "m.joblib",
        linear_onnx(tmp_path / "m.onnx"),
        booster(tmp_path / "m.ubj"),
        saved_model(tmp_path / "tf"),
    )
    program = (
        "import sys, pathlib; from myapp.serving.registry.registering import inspect;"
        "print(*(inspect(pathlib.Path(each)).framework for each in sys.argv[1:]),"
        "*{'numpy', 'onnx', 'onnxruntime', 'sklearn', 'joblib', 'xgboost'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, *files], text=True)
    assert printed.split() == ["scikit-learn", "onnx", "xgboost", "tensorflow"]


def test_xgboost_s_json_is_known_after_an_editor_saved_it(tmp_path):
    document = json.loads(booster(file := tmp_path / "m.json").read_text())
    assert inspect(file).framework == "xgboost"
    file.write_text(json.dumps(dict(reversed(document.items())), indent=2), "utf-8-sig", newline="\r\n")
    assert inspect(file).framework == "xgboost"


@pytest.mark.parametrize(
    ("names", "framework", "advice"),
    [
        (["m/data.pkl", "m/constants.pkl"], "torchscript", ""),
        (["m/archive_format", "m/models/model.json"], "torch-export", ""),
        (["m/data.pkl"], "other", "torch.export.save"),
        (["config.json", "model.weights.h5"], "other", "model.export"),
    ],
)
def test_a_zip_is_known_by_its_content_and_not_its_name(tmp_path, names, framework, advice):
    found = inspect(zipped(tmp_path / "model.pt", *names))
    assert (found.framework, advice in " ".join(found.remarks)) == (framework, True)


def test_the_newest_of_numbered_saved_models_is_taken(tmp_path):
    for number in ("9", "10"):
        saved_model(tmp_path / number)
    assert (found := inspect(tmp_path)).entry == "10"
    assert (found.framework, found.signature) == ("tensorflow", SIGNATURE)


def test_an_adapter_names_its_base_or_its_damaged_file(tmp_path):
    config = {"base_model_name_or_path": "org/base", "r": 8, "rank_pattern": {"q": 16}}
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    assert inspect(tmp_path).adapter == {"base": "org/base", "revision": None, "rank": 16}
    (tmp_path / "adapter_config.json").write_text("{")
    assert inspect(tmp_path).remarks[0].startswith("adapter_config.json seems damaged: it is not JSON at line 1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_of_several_models_the_description_chooses(tmp_path, encoding):
    linear_onnx(tmp_path / "a.onnx")
    linear_onnx(tmp_path / "é.onnx")
    assert (found := inspect(tmp_path)).framework == "other"
    assert "several models: a.onnx, é.onnx" in found.remarks[0]

    described = {"entry": "e\u0301.onnx", "signature": SIGNATURE, "metrics": {"f1": 0.5, "loss": float("nan")}}
    (tmp_path / "cubeyard-model.json").write_text(json.dumps(described), encoding)
    found = inspect(tmp_path)
    assert (found.framework, found.entry, found.signature, found.metrics) == ("onnx", "é.onnx", SIGNATURE, {"f1": 0.5})
    assert found.remarks[0].endswith("were left out: 'loss'.")


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        ({"entry": "../model.onnx"}, "`entry` names no file"),
        ({"entry": "a\0b"}, "`entry` names no file"),
        ({"framework": "caffe"}, "`framework` is none of onnx"),
        ({"format": 2}, "a newer Cubeyard"),
        ({"signature": {"inputs": [{"name": "x", "datatype": "float"}], "outputs": []}}, "`datatype` of 'x'"),
        ([], "not a JSON object"),
    ],
)
def test_a_bad_description_is_named_and_nothing_is_guessed(tmp_path, described, cause):
    linear_onnx(tmp_path / "model.onnx")
    linear_onnx(tmp_path / "inner" / "model.onnx")
    (tmp_path / "inner" / "cubeyard-model.json").write_text(json.dumps(described))
    assert (found := inspect(tmp_path / "inner")).framework == "other"
    assert cause in found.remarks[0]


def test_what_is_no_model_says_what_it_is(tmp_path):
    assert "cut.onnx seems damaged" in inspect(corrupt_onnx(tmp_path / "cut.onnx")).remarks[0]
    for content, cause in (
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (pickle.dumps({"a": 1}), "plain data"),
    ):
        (tmp_path / "m.pkl").write_bytes(content)
        assert cause in inspect(tmp_path / "m.pkl").remarks[0]
    with pytest.raises(ModelError, match="There is no file or folder"):
        inspect(tmp_path / "missing")


def test_a_mangled_file_is_never_an_exception(tmp_path):
    chance = random.Random(9)
    joblib.dump(LinearRegression(), tmp_path / "m.joblib")
    graph, archive = (
        saved_model(tmp_path / "tf") / "saved_model.pb",
        zipped(tmp_path / "m.pt", "m/data.pkl", "m/constants.pkl"),
    )
    for file in (linear_onnx(tmp_path / "m.onnx"), tmp_path / "m.joblib", graph, archive):
        whole, remarks = file.read_bytes(), set()
        for _ in range(300):
            mangled = bytearray(whole[: chance.choice([len(whole), chance.randint(1, len(whole))])])
            for _ in range(3):
                mangled[chance.randrange(len(mangled))] = chance.randrange(256)
            file.write_bytes(mangled)
            remarks.update(inspect(file.parent if file == graph else file).remarks)
        assert any("seems damaged" in each for each in remarks)
