import httpx
import numpy as np
import pytest

from cubeyard.client import InvalidInputError, RefusedError, ServerError
from cubeyard.client.predictions import failure_of, inference_outputs, inference_request, named_inputs

ONE = {"inputs": [{"name": "x", "datatype": "FP64"}]}
TWO = {"inputs": [{"name": "x", "datatype": "FP64"}, {"name": "mask", "datatype": "BOOL"}]}


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 1, 3), (2, 0)])
def test_an_array_comes_back_as_it_went(shape):
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    (tensor,) = inference_request(named_inputs(array, ONE), ONE)["inputs"]
    assert (tensor["shape"], tensor["datatype"], tensor["data"]) == (list(shape), "FP64", array.ravel().tolist())
    assert inference_outputs({"outputs": [tensor]}) == {"x": array.tolist()}


def test_without_a_signature_types_follow_the_values():
    inputs = {"ids": (2**62 + 1, np.int64(1)), "text": ["文"], "flags": [True], "mixed": [1, 0.5]}
    tensors = inference_request(named_inputs(inputs, None), None)["inputs"]
    assert [each["datatype"] for each in tensors] == ["INT64", "BYTES", "BOOL", "FP32"]
    assert tensors[0]["data"] == [2**62 + 1, 1]


def test_inputs_that_cannot_be_meant_are_refused():
    with pytest.raises(InvalidInputError, match="It takes x, mask"):
        named_inputs([[1]], TWO)
    for ragged in ([[1, 2], [3]], [[1], 2]):
        with pytest.raises(InvalidInputError, match="'x' differ in length"):
            inference_request({"x": ragged}, ONE)


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, '{"error": "Why."}', InvalidInputError),
        (429, '{"error": {"message": "Why.", "code": "too_many_requests"}}', RefusedError),
        (502, "Why.", ServerError),
    ],
)
def test_a_failure_quotes_the_service(status, body, kind):
    error = failure_of("churn", httpx.Response(status, text=body))
    assert (type(error), str(error)) == (kind, f"Service 'churn' answered {status}. Why.")


def test_rows_that_name_their_values_become_an_input_for_each_name():
    assert named_inputs([{"a": 1, "b": "x"}, {"b": "y", "a": 2}], TWO) == {"a": [1, 2], "b": ["x", "y"]}
    with pytest.raises(InvalidInputError, match="Row 2 has other names"):
        named_inputs([{"a": 1}, {"a": 2, "b": "y"}], TWO)
