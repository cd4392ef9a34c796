"""TorchScript and exported programs in the real server, asked by tritonclient."""

import zipfile

import numpy as np
import pytest
from tritonclient.utils import InferenceServerException

from tests.serving.frameworks.cases import assert_same, infer, recorded, run_in, served_in, shapes_of

pytestmark = pytest.mark.training

TOKENS = {"ids": ("INT64", [-1, -1]), "mask": ("BOOL", [-1, -1])}
INPUTS = {
    "table": {"features": ("FP32", [-1, 4])},
    "recurrent": {"steps": ("FP32", [-1, -1, 3])},
    "picture": {"input": ("FP32", [-1, 1, 30, 30])},
    "words": TOKENS,
    "opaque": {"x": ("FP32", None)},
    "declared": {"readings": ("FP32", [-1, 77])},
    "exported": TOKENS,
    "fixed": {"input": ("FP32", [6, 4])},
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    run_in("torch", "make_torch.py", folder := tmp_path_factory.mktemp("torch"))
    return folder


@pytest.mark.parametrize("name", INPUTS)
def test_a_served_model_has_a_signature_and_predicts_as_torch_does(models, name):
    inputs, expected = recorded(models, name)
    with served_in("torch", models / name) as served:
        assert shapes_of(served, "inputs") == INPUTS[name]
        assert shapes_of(served, "outputs").keys() == expected.keys()
        assert_same(infer(served, inputs), expected)


@pytest.mark.parametrize("name", ["words", "exported"])
def test_what_the_model_cannot_take_is_a_400_without_its_source(models, name):
    def refusal(ids, mask):
        with pytest.raises(InferenceServerException) as caught:
            infer(served, {"ids": np.array(ids), "mask": np.array(mask, bool)})
        assert (caught.value.status(), "def forward" in caught.value.message()) == ("400", False)
        return caught.value.message()

    with served_in("torch", models / name) as served:
        assert "index out of range" in refusal([[1, 10]], [[1, 1]])
        assert "size" in refusal([[1, 2, 3]], [[1, 1]])
        if name == "exported":
            assert "`ids` is 13. The model expects at most 12" in refusal([[1] * 13], [[1] * 13])
        assert infer(served, {"ids": np.array([[1]]), "mask": np.array([[True]])})


def test_a_state_dict_is_refused_with_how_to_export_the_model(models):
    with pytest.raises(AssertionError, match=r"weights\.pt holds what torch\.save wrote.* torch\.export\.save"):
        served_in("torch", models / "weights.pt")


def test_an_archive_with_damaged_code_is_refused_with_the_cause(models, tmp_path):
    with zipfile.ZipFile(models / "table/model.pt") as whole, zipfile.ZipFile(tmp_path / "model.pt", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, b"def (" if name.endswith(".py") else whole.read(name))
    with pytest.raises(AssertionError, match=r"cannot load model\.pt: .*Save the model again"):
        served_in("torch", tmp_path / "model.pt")


def test_the_check_of_devices_passes():
    assert "All is well." in run_in("torch", "on_devices.py", "torch", "language")
