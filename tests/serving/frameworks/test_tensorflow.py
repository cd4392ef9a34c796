"""SavedModels in the real server, asked by tritonclient."""

import shutil

import pytest

from tests.serving.frameworks.cases import assert_same, infer, recorded, run_in, served_in, shapes_of

pytestmark = pytest.mark.training

INPUTS = {
    "keras": {"features": ("FP32", [-1, 4])},
    "texts": {"size": ("INT32", [-1]), "word": ("BYTES", [-1])},
    "old": {"raw/x 1": ("FP32", [-1, 4])},
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    run_in("tensorflow", "make_tensorflow.py", folder := tmp_path_factory.mktemp("tensorflow"))
    return folder


@pytest.mark.parametrize("name", INPUTS)
def test_a_served_model_has_its_signature_and_predicts_as_tensorflow_does(models, name):
    inputs, expected = recorded(models, name)
    with served_in("tensorflow", models / name, "--device", "cpu") as served:
        assert shapes_of(served, "inputs") == INPUTS[name]
        assert served.http.get("/v2/models/m").json()["parameters"]["provider"] == "CPU:0"
        assert_same(infer(served, inputs), expected)


def test_an_index_out_of_range_is_a_400_that_names_the_range(models):
    with served_in("tensorflow", models / "texts") as served:
        refused = served.predict({"instances": [{"word": "tea", "size": 2}]})
    assert refused.status_code == 400
    assert refused.json()["error"] == "The model refuses the inputs: indices[0] = 2 is not in [0, 2)."


def test_a_keras_file_is_refused_with_how_to_export_it(models):
    with pytest.raises(AssertionError, match=r"model\.export"):
        served_in("tensorflow", models / "model.keras")


def test_a_model_without_its_variables_is_refused(models, tmp_path):
    shutil.copy(models / "keras" / "saved_model.pb", tmp_path)
    with pytest.raises(AssertionError, match=r"cannot load .*give its whole folder"):
        served_in("tensorflow", tmp_path)


def test_a_gpu_that_is_demanded_and_missing_is_refused(models):
    with pytest.raises(AssertionError, match="must run on a GPU, but this TensorFlow was built without CUDA"):
        served_in("tensorflow", models / "keras", "--device", "gpu")
