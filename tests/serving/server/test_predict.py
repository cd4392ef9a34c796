"""TensorFlow Serving's REST API."""

import pytest


def test_rows_of_one_input_need_no_name(doubling):
    doubled = {"predictions": [[2, 4, 6, 8], [0, 1, 0, -2]]}
    rows = [[1, 2, 3, 4], [0, 0.5, 0, -1]]
    assert doubling.predict({"instances": rows}).json() == doubled
    named = {"signature_name": "serving_default", "instances": [{"x": row} for row in rows]}
    assert doubling.http.post("/v1/models/m/versions/7:predict", json=named).json() == doubled


@pytest.mark.parametrize("inputs", [[[1, 2, 3, 4]], {"x": [[1, 2, 3, 4]]}])
def test_a_column_of_one_input_needs_no_name(doubling, inputs):
    assert doubling.predict({"inputs": inputs}).json() == {"outputs": [[2, 4, 6, 8]]}


def test_rows_of_several_inputs_give_rows_of_named_outputs(pair):
    rows = [{"count": [1, 2], "word": ["a", "模型"]}, {"word": [{"b64": "aGk="}, ""], "count": [3, 4]}]
    assert pair.predict({"instances": rows}).json() == {
        "predictions": [{"count_out": [1, 2], "word_out": ["a", "模型"]}, {"count_out": [3, 4], "word_out": ["hi", ""]}]
    }


def test_columns_of_several_inputs_give_named_columns(pair):
    answer = pair.predict({"inputs": {"count": [[1, 2]], "word": [["a", "b"]]}})
    assert answer.json() == {"outputs": {"count_out": [[1, 2]], "word_out": [["a", "b"]]}}


def test_status_and_metadata(doubling):
    [status] = doubling.http.get("/v1/models/m").json()["model_version_status"]
    assert (status["version"], status["state"]) == ("7", "AVAILABLE")
    signatures = doubling.http.get("/v1/models/m/metadata").json()["metadata"]["signature_def"]["signature_def"]
    described = signatures["serving_default"]["inputs"]["x"]
    assert described["dtype"] == "DT_FLOAT"
    assert [each["size"] for each in described["tensor_shape"]["dim"]] == ["-1", "4"]


ROW = {"count": [1, 2], "word": ["a", "b"]}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "needs either `instances`"),
        ({"instances": [ROW], "inputs": ROW}, "needs either `instances`"),
        ({"instances": []}, "at least one row"),
        ({"instances": [[1, 2]]}, "by name. The model's inputs are: 'count' (INT8 [-1, 2]), 'word' (BYTES [-1, 2])."),
        ({"instances": [ROW, {"count": [1, 2]}]}, "Instance 2: The input 'word' is missing."),
        ({"instances": [ROW, 5]}, "Instance 2 is 5"),
        ({"instances": [ROW, ROW | {"count": [1]}]}, "of the input 'count' differ in length"),
        ({"instances": [ROW | {"count": [1, 128]}]}, "whole numbers from -128 to 127, but it holds 128"),
        ({"instances": [ROW | {"count": [1, 1.5]}]}, "but it holds 1.5"),
        ({"instances": [ROW | {"word": ["a", 1]}]}, "takes strings, but it holds 1"),
        ({"instances": [ROW | {"word": ["a", {"b64": "?"}]}]}, "takes strings, or base64"),
        ({"inputs": ROW}, "must have the shape [-1, 2] (-1 is any size), not [2]"),
        ({"instances": [ROW], "signature_name": "other"}, "This server has 'serving_default'"),
    ],
)
def test_a_bad_request_is_told_what_was_expected(pair, body, said):
    answer = pair.predict(body)
    assert answer.status_code == 400
    assert said in answer.json()["error"]
