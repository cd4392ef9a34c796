"""Requests that are wrong, and the forms of right ones that callers differ in."""

import gzip
import json
import selectors
import socket
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.harness import PATIENCE, eventually
from tests.serving.samples import infer_body, linear_onnx
from tests.serving.server.conftest import BODY_LIMIT
from tests.serving.server.served import Served

INFER = "/v2/models/m/infer"
GOOD = infer_body([[1, 2, 3, 4]])
[X] = GOOD["inputs"]
TEXT = json.dumps(GOOD).encode()


def changed(**changes):
    return {"inputs": [X | changes]}


def error_of(answer, status=400):
    assert answer.status_code == status, answer.text
    return answer.json()["error"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (changed(name="z"), "There is no input 'z'. The model's inputs are: 'x' (FP32 [-1, 4])."),
        (changed(datatype="INT32"), "must have the datatype FP32, not 'INT32'"),
        (changed(shape=[2, 2]), "must have the shape [-1, 4] (-1 is any size), not [2, 2]"),
        (changed(shape=[-1, 4]), "its real sizes, as whole numbers, but it holds -1"),
        (changed(shape=None), "needs a `shape`"),
        (changed(shape=[2**40, 4]), "is larger than"),
        (changed(shape=[2, 4]), "needs 8 values, but its data has 4"),
        (changed(shape=[2, 4], data=[[1, 2]] * 4), "nested as [4, 2], but its shape is [2, 4]"),
        (changed(data=[1, 2, 3, "4"]), "is FP32 and takes numbers, but it holds '4'"),
        (changed(data=[1, 2, 3, None]), "but it holds null"),
        (changed(data=[1, 2, 3, True]), "but it holds true"),
        (changed(data=[1, 2, 3, 1e39]), "takes numbers from -3.4028e+38 to 3.4028e+38"),
        (changed(parameters={"shared_memory_region": "r"}), "an extension that this server lacks"),
        ({"inputs": []}, "The input 'x' is missing."),
        ({"inputs": [X, X]}, "is given twice"),
        ({"instances": [[1, 2, 3, 4]]}, "The request needs `inputs`"),
        (GOOD | {"outputs": [{"name": "z"}]}, "The model's outputs are: 'y' (FP32 [-1, 4])."),
    ],
)
def test_a_bad_request_is_told_what_was_expected(doubling, body, said):
    assert said in error_of(doubling.infer(body))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not JSON"),
        (TEXT[:-1], "not JSON: Expecting ',' delimiter at line 1"),
        (b"[1]", "must be a JSON object"),
        (b'{"id": "\xff"}', "not valid UTF-8"),
        (rb'{"id": "\ud800"}', "not valid UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_body_that_is_no_json_object(doubling, content, said):
    assert said in error_of(doubling.http.post(INFER, content=content))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it_is_read(doubling, encoding):
    answer = doubling.http.post(INFER, content=TEXT.decode().encode(encoding))
    assert answer.json()["outputs"][0]["data"] == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("declared", "sent", "said"),
    [(12, 12, "which take 16 bytes"), (16, 12, "but 12 bytes are left"), (16, 20, "ends with 4 bytes")],
)
def test_binary_data_must_have_its_size(doubling, declared, sent, said):
    text = json.dumps(changed(data=None, parameters={"binary_data_size": declared})).encode()
    headers = {"Inference-Header-Content-Length": str(len(text))}
    assert said in error_of(doubling.http.post(INFER, content=text + bytes(sent), headers=headers))


def test_a_body_may_be_nothing_but_the_one_input(doubling):
    rows, headers = np.arange(8, dtype="<f4"), {"Inference-Header-Content-Length": "0"}
    answer = doubling.http.post(INFER, content=rows.tobytes(), headers=headers)
    assert answer.content[int(answer.headers["Inference-Header-Content-Length"]) :] == (2 * rows).tobytes()
    assert "no clear shape" in error_of(doubling.http.post(INFER, content=rows[:5].tobytes(), headers=headers))


def test_an_oversized_body_gets_413_however_it_comes(doubling):
    fitting = TEXT.ljust(BODY_LIMIT)
    for content, encoding in [
        (fitting + b" ", "identity"),
        (iter([fitting, b" "]), "identity"),
        (gzip.compress(fitting + b" "), "gzip"),
    ]:
        answer = doubling.http.post(INFER, content=content, headers={"Content-Encoding": encoding})
        assert "larger than the limit of 2,097,152 bytes" in error_of(answer, 413)
    assert doubling.http.post(INFER, content=fitting).status_code == 200


def test_413_comes_before_the_body_is_sent(doubling):
    with socket.create_connection(("127.0.0.1", doubling.http.base_url.port), PATIENCE) as caller:
        caller.sendall(f"POST {INFER} HTTP/1.1\r\nHost: m\r\nContent-Length: {2**40}\r\n\r\n".encode())
        assert caller.recv(100).startswith(b"HTTP/1.1 413")


def test_bodies_that_together_fill_the_memory_get_429_until_their_callers_leave(tmp_path):
    head = f"POST {INFER} HTTP/1.1\r\nHost: m\r\nContent-Length: {BODY_LIMIT}\r\n\r\n".encode()
    with Served(linear_onnx(tmp_path / "model.onnx"), "--max-body-bytes", BODY_LIMIT) as served:
        address = ("127.0.0.1", served.http.base_url.port)
        with ExitStack() as stack, selectors.DefaultSelector() as answers:
            for _ in range(40):
                caller = stack.enter_context(socket.create_connection(address, PATIENCE))
                answers.register(caller, selectors.EVENT_READ)
                with suppress(ConnectionError):  # a refused caller is not listened to for ever
                    caller.sendall(head + bytes(BODY_LIMIT - 1))
            assert b"HTTP/1.1 429" in {key.fileobj.recv(12) for key, _ in answers.select(PATIENCE)}
        eventually(lambda: served.http.post(INFER, content=TEXT.ljust(BODY_LIMIT)).status_code == 200, "room")


def test_a_body_must_be_in_its_encoding(doubling):
    def post(content, encoding):
        return doubling.http.post(INFER, content=content, headers={"Content-Encoding": encoding})

    assert "not one whole gzip stream" in error_of(post(gzip.compress(TEXT)[:-4], "gzip"))
    assert "must be gzip or deflate" in error_of(post(TEXT, "br"), 415)


def test_an_answer_is_compressed_only_for_a_caller_who_names_one_encoding(doubling):
    def encoding_for(accepted):
        answer = doubling.http.post(INFER, json=infer_body([[1] * 4] * 500), headers={"Accept-Encoding": accepted})
        assert answer.json()["outputs"][0]["data"] == [2] * 2000
        return answer.headers.get("Content-Encoding")

    assert [*map(encoding_for, ["gzip", "deflate", "gzip, deflate"])] == ["gzip", "deflate", None]


def test_a_wrong_address_is_told_the_right_one(doubling):
    assert "This server has 'm'" in error_of(doubling.http.post("/v1/models/other:predict"), 404)
    assert "This server has 7" in error_of(doubling.http.post("/v2/models/m/versions/1/infer"), 404)
    assert f"at {INFER} and /v1/models/m:predict" in error_of(doubling.http.post("/predict"), 404)
    assert "takes POST, not GET" in error_of(doubling.http.get(INFER), 405)


_words = st.sampled_from(["x", "y", "FP32", "BYTES", "name", "b64", "binary_data", "binary_data_size", "NaN"])
_anything = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.integers() | st.floats() | _words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_words, inner, max_size=2),
    max_leaves=8,
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([*X, "parameters", "id", "inputs", "outputs", "instances"]), _anything)
def test_no_json_makes_the_server_fail(doubling, key, value):
    for path, body in [
        (INFER, changed(**{key: value})),
        (INFER, GOOD | {key: value}),
        ("/v1/models/m:predict", {key: value}),
    ]:
        answer = doubling.http.post(path, content=json.dumps(body))
        assert answer.status_code in (200, 400), answer.text
