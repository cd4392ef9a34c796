"""The real clients, through both kinds of gateway, against the real model server."""

import subprocess
from contextlib import closing

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from tests.harness import PATIENCE, Cli
from tests.serving.rig import Rig
from tests.serving.samples import linear_onnx

ROWS = np.arange(40_000, dtype=np.float32).reshape(-1, 4)  # more than one read of a socket


@pytest.fixture(scope="module")
def deployed(shared_server, tmp_path_factory):
    rig = Rig(shared_server)
    model = rig.register("gated", linear_onnx(tmp_path_factory.mktemp("gated") / "model.onnx"))
    deployed = rig.create("gated", model=model)
    try:
        deployed.rolled_out(1)
        yield deployed
    finally:
        deployed.delete()


@pytest.fixture(scope="module", params=["web", "gateway"])
def address(request, shared_server, deployed):
    url = deployed.url
    with closing(Cli(shared_server.cli.home)) as cli:
        if request.param == "gateway":
            with cli.start("gateway", "--port=0", stdout=subprocess.PIPE, text=True).stdout as output:
                url = url.replace(shared_server.url, output.readline().split()[-1])
        yield url.removeprefix("http://")


@pytest.fixture
def client(address):
    with triton.InferenceServerClient(address, connection_timeout=PATIENCE, network_timeout=PATIENCE) as client:
        yield client


def tensor(rows, is_binary=True):
    return [triton.InferInput("x", rows.shape, "FP32").set_data_from_numpy(rows, is_binary)]


def test_tritonclient_works_unchanged(client, deployed):
    def keyed():
        return {"headers": dict(deployed.headers)}  # the client adds to the one that it is given

    assert client.is_server_ready(**keyed())
    assert client.is_model_ready("gated", **keyed())
    assert client.get_model_metadata("gated", **keyed())["inputs"][0]["shape"] == [-1, 4]
    compressed = {"request_compression_algorithm": "gzip", "response_compression_algorithm": "gzip"}
    answers = [
        client.infer("gated", tensor(ROWS), **keyed()),
        client.infer("gated", tensor(ROWS, False), outputs=[triton.InferRequestedOutput("y", False)], **keyed()),
        client.infer("gated", tensor(ROWS), **keyed(), **compressed),
        client.async_infer("gated", tensor(ROWS), **keyed()).get_result(),
    ]
    for answer in answers:
        np.testing.assert_array_equal(answer.as_numpy("y"), 2 * ROWS)


def test_tritonclient_is_told_what_was_wrong(client, deployed):
    for rows, headers, status, cause in [
        (ROWS[:, :3], dict(deployed.headers), "400", r"\[-1, 4\]"),
        (ROWS, None, "401", "Send one of the service's keys"),
        (np.zeros((2**20 + 1, 4), np.float32), dict(deployed.headers), "413", "16,777,216 bytes"),
    ]:
        with pytest.raises(InferenceServerException, match=cause) as refused:
            client.infer("gated", tensor(rows), headers=headers)
        assert refused.value.status() == status
    assert client.is_model_ready("gated", headers=deployed.headers)
