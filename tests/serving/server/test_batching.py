"""What waits while the model is busy is computed together, and each caller is answered as if alone."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cubeyard.serving.batching.batcher import IMPATIENCE_SECONDS
from cubeyard.serving.batching.joining import FIRST_CHECKS
from tests.harness import PATIENCE
from tests.serving.samples import infer_body, lookup_onnx
from tests.serving.server.gated import Gated, body_of, values_of
from tests.serving.server.gated_model import BREAKS, LEAKS_FROM, REFUSED
from tests.serving.server.served import Served

MOST_ROWS, MOST_WAITING = 8, 6


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    flags = ("--max-batch-size", MOST_ROWS, "--max-queue", MOST_WAITING)
    with Gated(tmp_path_factory.mktemp("gated"), *flags) as gated:
        for _ in range(FIRST_CHECKS):  # until the server trusts that rows stay apart
            together(gated, [1], [2])
        yield gated


def together(gated, *requests):
    with gated.held():
        futures = [gated.queue(body_of(*values)) for values in requests]
    return [future.result() for future in futures]


def test_waiting_requests_are_one_call_and_each_gets_its_own_rows(gated):
    batches = gated.metric("batches_total")
    answers = together(gated, [1], [2, 3, 4], [5, 6])
    assert [*map(values_of, answers)] == [[2], [4, 6, 8], [10, 12]]
    assert gated.rows_of_calls() == [6]
    assert gated.metric("batches_total") == batches + 2


def test_a_batch_keeps_to_its_size_and_a_larger_request_goes_alone(gated):
    requests = [[1] * 5, [2] * 4, [3] * 3, [4] * 20, [5]]
    answers = together(gated, *requests)
    assert [*map(values_of, answers)] == [[2 * value for value in values] for values in requests]
    assert gated.rows_of_calls() == [MOST_ROWS, 5, 20]


def test_a_wrong_shape_type_or_name_is_refused_without_waiting_and_the_batch_goes_on(gated):
    wrong = [
        (infer_body([[1, 2]], "input", "FP64"), "must have the shape [-1, 1]"),
        (infer_body([["a"]], "input", "BYTES"), "must have the datatype FP64"),
        (infer_body([[1]], "z", "FP64"), "The model's inputs are: 'input' (FP64 [-1, 1])"),
    ]
    with gated.held():
        futures = [gated.queue(body_of(1))]
        for body, said in wrong:
            answer = gated.infer(body)
            assert answer.status_code == 400
            assert said in answer.json()["error"]
        futures.append(gated.queue(body_of(2)))
    assert [values_of(future.result()) for future in futures] == [[2], [4]]
    assert gated.rows_of_calls() == [2]


def test_a_request_that_the_model_fails_on_fails_alone(gated):
    first, refused, broken, last = together(gated, [1], [REFUSED], [2, BREAKS], [3])
    assert (values_of(first), values_of(last)) == ([2], [6])
    assert (refused.status_code, broken.status_code) == (400, 500)
    assert "no such customer" in refused.json()["error"]
    assert "RuntimeError: out of order" in broken.json()["error"]


def test_a_full_queue_gets_429_while_the_model_is_still_busy(gated):
    refusals = gated.metric("requests_total", status="429")
    with gated.held():
        futures = [gated.queue(body_of(number)) for number in range(MOST_WAITING)]
        for answer in (gated.infer(body_of(1)), gated.predict({"instances": [[1]]})):
            assert (answer.status_code, answer.headers["Retry-After"]) == (429, "1")
            assert "overloaded" in answer.json()["error"]
        assert gated.http.get("/v2/health/ready").status_code == 200
    assert [values_of(future.result()) for future in futures] == [[2 * number] for number in range(MOST_WAITING)]
    assert gated.metric("requests_total", status="429") == refusals + 2
    assert values_of(gated.infer(body_of(1))) == [2]


def test_a_caller_who_hangs_up_on_a_slow_model_leaves_the_queue(gated):
    text = json.dumps(body_of(1))
    request = f"POST /v2/models/m/infer HTTP/1.1\r\nHost: m\r\nContent-Length: {len(text)}\r\n\r\n{text}"
    with gated.held():
        time.sleep(2 * IMPATIENCE_SECONDS)  # longer does no harm
        with socket.create_connection(("127.0.0.1", gated.http.base_url.port), PATIENCE) as caller:
            caller.sendall(request.encode())
            gated.until_waiting(1)
        gated.until_waiting(0)
    assert gated.rows_of_calls() == []


def test_a_model_whose_rows_affect_each_other_is_no_longer_batched(tmp_path):
    with Gated(tmp_path) as gated:
        for _ in range(2):
            answers = together(gated, [LEAKS_FROM], [LEAKS_FROM + 1])
            assert [*map(values_of, answers)] == [[2 * LEAKS_FROM], [2 * LEAKS_FROM + 2]]
        assert gated.rows_of_calls() == [1, 1]
        assert "one request at a time" in gated.output


def test_with_a_wait_an_onnx_batch_fills_and_a_bad_index_fails_alone(tmp_path):
    flags = ("--max-batch-size", 4, "--max-wait-ms", 60_000)
    with Served(lookup_onnx(tmp_path / "model.onnx"), *flags) as served, ThreadPoolExecutor(4) as callers:
        *good, bad = callers.map(lambda index: served.infer(infer_body([index], datatype="INT64")), [1, 2, 3, 99])
        assert (served.metric("batches_total"), served.metric("batched_requests_total")) == (1, 4)
    assert [*map(values_of, good)] == [[10], [20], [30]]
    assert bad.status_code == 400
    assert "99" in bad.json()["error"]


def test_a_request_that_nobody_joins_is_computed_after_the_wait(tmp_path):
    with Served(lookup_onnx(tmp_path / "model.onnx"), "--max-wait-ms", 20) as served:
        assert values_of(served.infer(infer_body([3], datatype="INT64"))) == [30]
        assert served.metric("request_seconds_sum") > 0.015
